# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154 # ./run sets $tools and $cpu_count
# What latmon serve takes of an idle machine, by the kernel's own accounts. The process's time leaves
# out the sampler's interrupts; the machine's has them, and the client too.

SCRAPES=8
SCRAPE_SECONDS=${SCRAPE_SECONDS:-15}

scrape() {
	busybox wget -qO page http://127.0.0.1:9747/metrics
}

# Prints the uptime, all CPUs' busy time and the running tool's time on a CPU, in seconds.
clocks() {
	awk -v cpus="$cpu_count" 'NR == 1 { up = $1; busy = cpus * $1 - $2 } NR > 1 { used += $1 / 1e9 }
		END { printf "%.2f %.2f %.6f\n", up, busy, used }' \
		/proc/uptime ${tools[0]:+"/proc/${tools[0]}/task/"*/schedstat}
}

# idle_row LABEL COMMAND: stay idle, but for running COMMAND now and then.
idle_row() {
	local before resident=0 i

	"$2"
	before=$(clocks)
	for ((i = 0; i < SCRAPES; i++)); do
		sleep "$SCRAPE_SECONDS"
		"$2"
	done
	((${#tools[@]} == 0)) || resident=$(awk '/^VmHWM/ { print $2 }' "/proc/${tools[0]}/status")
	awk -v label="$1" -v resident="$resident" '{ percent = 100 / ($4 - $1)
		printf "%-40s %9.3f%% %9.2f%% %13d\n", label, ($6 - $3) * percent, ($5 - $2) * percent,
			resident }' <<<"$before $(clocks)"
}

# serve_row OPTION...
serve_row() {
	launch out is_polling latmon serve "$@"
	idle_row "latmon serve ${*:1:2}" scrape
	stop_tools
	# The sampler stops on an idle CPU, and each scrape starts it again.
	saw latmon "$(sed -n 's/^latmon_tick_lateness_seconds_count //p' page)" $SCRAPES
}

echo "Of one CPU, when idle but for a scrape every $SCRAPE_SECONDS s; the limits are 0.2% and 20 MB"
printf '%-40s %10s %10s %13s\n' '' process machine 'resident KiB'
idle_row 'Without latmon' true
serve_row
serve_row --trigger 1s --capture-dir .
