# SPDX-License-Identifier: GPL-2.0
# Whether a wakeup and switch costs more among many threads. "make bench" repeats the first row on
# ten times the CPUs. Without the sampler, since a guest's CPUs share one clock.
# shellcheck disable=SC2154 # ./run sets $cpu_count

# run_laps: sets $events and $cost.
run_laps() {
	echo >&"${relay[1]}"
	read -r events cost <&"${relay[0]}"
}

# added_by COMMAND...: prints what the tool adds to $bare.
added_by() {
	launch out is_polling "$@" --period 0
	run_laps
	latmon-load wait --time 50ms --prio 10 >/dev/null
	stop_tools
	if [[ $2 == hist ]]; then
		saw latmon "$(jq '.wakeup.count' out)" "$events"
	else
		saw "$1" "$(grep -cE '"comm":"wait"| wait ' out)" 1
	fi
	printf ' %7d' $((cost - bare))
}

# scale_row THREADS
scale_row() {
	local bare

	run_laps
	bare=$cost
	printf '%-42s %7d' "$1 threads, $cpu_count CPUs" "$bare"
	added_by latmon hist --json
	added_by latmon events --json --threshold 40ms
	added_by latmon-top -b -d 60 --threshold 40ms
	echo
}

with_relay() {
	local input

	allow_threads "$1"
	coproc relay { exec latmon-relay "$1"; }
	run_laps || die "cannot start $1 threads; see pids.max of this cgroup"
	scale_row "$1"
	input=${relay[1]}
	exec {input}>&-
	wait
}

echo "A wakeup and switch in $UNIT, and what each tool adds"
printf '%-42s %7s %7s %7s %7s\n' '' whole hist events top
for threads in ${SCALE_THREADS:-2000 20000}; do
	with_relay "$threads"
done
