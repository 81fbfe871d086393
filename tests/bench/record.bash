# SPDX-License-Identifier: GPL-2.0
# What recording every switch costs, in time and on disk. The workload is long, so that next to
# nothing is still waiting in a ring when it ends, but ends before the limit on real-time tasks.
# shellcheck disable=SC2154 # quietest() sets $cost

ROUNDS=40000
SWITCHES=$((2 * ROUNDS))

switch_cost() {
	latmon-load pingpong --count $ROUNDS --cpu 0 --peer-cpu 0 --prio "$prio" >pingpong.json
	echo "$SWITCHES $(jq .ns_per_switch pingpong.json)"
}

# record_row LABEL FILE COMMAND...: with $hold set, the reader is stopped meanwhile.
record_row() {
	local tenths

	launch out is_polling "${@:3}"
	events=0
	[[ ! ${hold:-} ]] || kill -STOP "${tools[@]}"
	quietest switch_cost
	kill -CONT "${tools[@]}"
	stop_tools
	tenths=$((10 * $(stat -c %s "$2") / events))
	printf '%-50s %12d %6d.%d\n' "$1" $((cost - bare_switch)) $((tenths / 10)) $((tenths % 10))
}

# latmon_row LABEL [OPTION]...
latmon_row() {
	record_row "$1" switches.latmon latmon record --switches -C 0 -o switches.latmon "${@:2}"
	saw latmon "$(latmon report switches.latmon --json | jq .capture.records)" "$events"
	rm switches.latmon
}

# record_table TITLE PRIORITY
record_table() {
	local prio=$2 bare_switch

	printf '%-50s %12s %8s\n' "$1" "$UNIT" bytes
	quietest switch_cost
	bare_switch=$cost

	record_row 'perf sched record' perf.data perf sched record -N -B -C 0 -o perf.data
	finish_perf

	latmon_row 'latmon record --switches'
	hold=1 RUNS=1 latmon_row 'of that, in the kernel' --ring-size 32M
}

echo "Added for each recorded switch, the reader's work included"
record_table '(FIFO tasks: a wakeup for each switch)' 10
echo
record_table '(fair tasks, which also preempt each other)' 0
