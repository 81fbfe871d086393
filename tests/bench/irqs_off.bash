# SPDX-License-Identifier: GPL-2.0
# The longest that latmon runs at a time with interrupts off, by tests/kmod/latmon_timing.c.
# cyclictest runs too, so that the long waits span the whole history.
# shellcheck disable=SC2154 # overload.sh sets $load

# shellcheck source=tests/bench/overload.sh
. "$HERE/overload.sh"

TIMES=/sys/kernel/debug/latmon_timing

# timed_row LABEL: while the launched tools run, which are then stopped.
timed_row() {
	# shellcheck disable=SC2046 # two parameters
	insmod "$LATMON_TIMING_KO" $(awk '$1 == "latmon" { print "address=" $6, "size=" $2 }' /proc/modules)
	run_cyclictest
	saw 'the timing of switches' "$(awk '$1 == "sched_switch" { print $2 }' $TIMES)" 1
	awk -v label="$load: $1" '$2 > longest { longest = $2; name = $1 } $3 > stack { stack = $3 }
		END { printf "%-44s %9d  %-20s %12s\n", label, longest, name, stack ? stack : "-" }' $TIMES
	rmmod latmon_timing
	stop_tools
}

# record_row [OPTION]...: of all the tools, it asks the most of the module.
record_row() {
	launch_fair out has_started latmon record -f -o capture "$@"
	timed_row "latmon record ${label:-$*}"
	saw latmon "$(latmon report capture --view events 2>/dev/null | grep -cwm1 "${victim[$load]}")" 1
}

storm_rows() {
	local i

	record_row
	record_row --alert
	launch_fair out is_polling latmon record --trigger 10ms -o spikes
	timed_row 'latmon record --trigger 10ms'
	saw 'the flight recorder' "$(find spikes -name '*.latmon' | grep -c .)" 1
	rm -r spikes
	for i in {1..16}; do
		launch_fair "out$i" has_started latmon record -f -o "capture$i"
	done
	timed_row '16 of latmon record'
}

# The one rule that matches comes last.
filter_rows() {
	local rules=() i

	record_row
	for i in {1..255}; do
		mkdir "$CROWD/empty$i"
		rules+=(--cgroup "$CROWD/empty$i")
	done
	label='with 256 rules' record_row "${rules[@]}" --cgroup $CROWD
}

stack_rows() {
	record_row
	record_row --samples --switches --syscalls
}

# Its stacks are those of stalls, with full user stacks and chains of holders.
lock_rows() {
	label="(stalls' stacks)" record_row
	saw 'the stacks of stalls' "$(latmon report capture --view events --json 2>/dev/null |
		jq -n 'first(inputs | select(.reason == "lock").stack | length | select(. > 24))')" 1
	record_row --alert
}

echo "The longest stretch with interrupts off, in $UNIT; the limit for one monitor is 10000"
printf '%-44s %9s  %-20s %12s\n' '' longest in 'with a stack'
with_load idle record_row
with_load busy record_row
with_load quotas filter_rows
with_load herd storm_rows
with_load pairs storm_rows
with_load locks lock_rows
with_load hackbench stack_rows
