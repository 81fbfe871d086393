# SPDX-License-Identifier: GPL-2.0
# The kernel memory that a monitor takes, by the kernel's own account of its allocations.
# shellcheck disable=SC2154 # ./run sets $cpu_count

held_kib() {
	awk '/\[latmon\]/ { sub(/.*pages=/, ""); pages += $1 } END { print pages * size / 1024 }' \
		size="$(getconf PAGESIZE)" /proc/vmallocinfo
}

# memory_row LABEL COMMAND...
memory_row() {
	# Shared memory is freed a moment after the last monitor stops; unloading waits for that.
	rmmod latmon
	insmod "$LATMON_KO"
	launch out is_polling "${@:2}"
	printf '%-50s %7d\n' "$1" "$(held_kib)"
	stop_tools
}

echo "Kernel memory in KiB; the limit for $cpu_count CPUs is $((36 * 1024 + 1280 * cpu_count))"
memory_row 'latmon hist' latmon hist
memory_row 'latmon events' latmon events
memory_row latmon-top latmon-top -b -d 60
