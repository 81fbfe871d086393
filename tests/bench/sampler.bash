# SPDX-License-Identifier: GPL-2.0
# What a tick of the sampler takes from a spinning task, beside a cycle of cyclictest. Then what
# latmon adds to cyclictest's mean. Both on CPU 0, since a guest's CPUs share one clock. Last, how
# often it wakes an idle CPU.
# shellcheck disable=SC2154 # measure() sets $cost

PERIOD_US=200
CYCLES=6000
CYCLICTEST=(cyclictest --quiet --nsecs --mlockall --priority 80 --threads=1 --affinity=0)

# tick_row LABEL: the spinner must have been interrupted about once a period.
tick_row() {
	events=0
	measure spin
	stop_tools
	saw "a task beside $1" $((events / RUNS)) $((900000 / PERIOD_US))
	cycle=${cycle:-$cost}
	printf '%-50s %7d %12d%%\n' "$1" "$cost" $((100 * cost / cycle))
}

# Sets $mean. Its interval drifts across the others' ticks, and meets each phase.
run_cyclictest() {
	mean=$("${CYCLICTEST[@]}" --interval 199 --loops $CYCLES | sed -n 's/.*Avg: *\([0-9]*\).*/\1/p')
}

cyclictest_row() {
	run_cyclictest
	stop_tools
	printf '%-50s %+7d\n' "$1" $((mean - bare_mean))
}

echo "Taken from a spinning task every $PERIOD_US us, in $UNIT"
printf '%-50s %7s %13s\n' '' each 'of cyclictest'
cycle=''

launch out has_two_threads "${CYCLICTEST[@]}" --interval $PERIOD_US
tick_row cyclictest
saw cyclictest "$(sed -n 's/.* C: *\([0-9]*\).*/\1/p' out)" 300

launch out is_polling latmon hist --json -C 0 --period ${PERIOD_US}us
tick_row 'latmon hist'
saw latmon "$(jq .tick.count out)" 300

launch out is_polling latmon events --json -C 0 --period ${PERIOD_US}us
tick_row 'latmon events'

echo
echo "The mean latency that cyclictest reports over $CYCLES cycles, in $UNIT"
run_cyclictest
bare_mean=$mean
printf '%-50s %7d\n' untraced "$mean"

launch out is_polling latmon hist --json -C 0
cyclictest_row 'latmon hist'
saw latmon "$(jq .timer_delay.count out)" $CYCLES

launch out is_polling latmon-top -b -d 1 -C 0
cyclictest_row latmon-top
saw latmon-top "$(sed -n 's/.*Timer delay[^=]*=\([0-9,]*\).*/\1/p' out | tr -d , | tail -n 1)" $CYCLES

# idle_row COMMAND...: the reader is on the other CPU.
idle_row() {
	launch out has_started "$@"
	printf '%-50s %+7d\n' "$*" $(($(interrupt_rate 1) - bare_rate))
	stop_tools
}

echo
echo 'Interrupts a second on an idle CPU; a default monitor may add 30'
bare_rate=$(interrupt_rate 1)
printf '%-50s %7d\n' untraced "$bare_rate"
idle_row cat /dev/latmon
idle_row latmon events
idle_row latmon-top -b
idle_row latmon serve
idle_row latmon events --period 1ms
