# SPDX-License-Identifier: GPL-2.0
# What each tool adds to the worst latency of a real-time task, on an overloaded CPU.
# shellcheck disable=SC2154 # overload.sh sets $load and $longest

# shellcheck source=tests/bench/overload.sh
. "$HERE/overload.sh"

PREEMPT=/sys/kernel/debug/sched/preempt

launch_tool() {
	case $1 in
	runqlat) launch_fair out has_said_tracing stdbuf -oL runqlat ;;
	hist) launch_fair out has_started latmon hist --json ;;
	events) launch_fair out has_started latmon events ;;
	record) launch_fair out has_started latmon record -f -o capture ;;
	serve) launch_fair out has_started latmon serve --textfile page --interval 1s ;;
	top) launch_fair out has_started latmon-top -b --view tasks ;;
	cat) launch_fair out has_started cat /dev/latmon ;;
	*) die "no tool '$1'" ;;
	esac
}

# Those that count must have counted the cycles, and the others must name the load.
check_tool() {
	case $1 in
	runqlat) saw runqlat "$(awk '/->/ { sum += $5 } END { print sum + 0 }' out)" "$CYCLES" ;;
	hist) saw hist "$(jq .timer_delay.count out)" "$CYCLES" ;;
	serve) saw serve "$(sed -n 's/^latmon_timer_delay_seconds_count //p' page)" "$CYCLES" ;;
	record) latmon report capture --view events &>out ;;&
	*) saw "$1" "$(grep -cwm1 "${victim[$load]}" out)" 1 ;;
	esac
}

# load_row TOOL...
load_row() {
	local bare tool

	run_cyclictest
	bare=$longest
	printf '%-12s %9d' "$load" "$bare"
	for tool; do
		launch_tool "$tool"
		run_cyclictest
		# A wait that the freeze has just ended reaches cat some milliseconds later.
		sleep 0.1
		stop_tools
		check_tool "$tool"
		printf ' %+9d' $((longest - bare))
	done
	echo
}

# table MODEL LOADS TOOL...
table() {
	local name

	echo "The maximum of $CYCLES cycles of cyclictest in $UNIT, and what each tool adds, $1"
	printf '%-12s' ''
	printf ' %9s' untraced "${@:3}"
	echo
	for name in $2; do
		with_load "$name" load_row "${@:3}"
	done
}

# The scheduler can dequeue all the sleepers that it has put off in one go, with interrupts off. In a
# crowd that takes up to a millisecond, and hides what any tool adds.
echo NO_DELAY_DEQUEUE >/sys/kernel/debug/sched/features
read -ra picked <<<"${BENCH_TOOLS:-runqlat hist events record serve top cat}"
model='on PREEMPT_RT'
if [[ ! -e /sys/kernel/realtime ]]; then
	usual_model=$(sed 's/.*(\(.*\)).*/\1/' $PREEMPT)
	table "with preempt=$usual_model" 'nice idle' runqlat events
	echo
	preempt_model full
	model='with preempt=full'
fi
table "$model" 'nice idle herd quotas busy hackbench pairs' "${picked[@]}"
[[ -e /sys/kernel/realtime ]] || preempt_model "$usual_model"
echo DELAY_DEQUEUE >/sys/kernel/debug/sched/features
