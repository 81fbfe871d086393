# SPDX-License-Identifier: GPL-2.0
# What a tick of the sampler takes from a spinning task, beside a cycle of cyclictest. Then what
# latmon adds to cyclictest's own figures. All on CPU 0, since a guest's CPUs share one clock.
# shellcheck disable=SC2154 # measure() sets $cost

PERIOD_US=200
CYCLES=6000
CYCLICTEST=(cyclictest --quiet --nsecs --mlockall --priority 80 --threads=1 --affinity=0)

has_two_threads() {
	status_field "$2" Threads && ((REPLY >= 2))
}

# tick_row LABEL: the spinner must have been interrupted about once a period.
tick_row() {
	events=0
	measure spin
	stop_tools
	saw "a task beside $1" $((events / RUNS)) $((900000 / PERIOD_US))
	cycle=${cycle:-$cost}
	printf '%-50s %7d %12d%%\n' "$1" "$cost" $((100 * cost / cycle))
}

# Sets $mean and $longest, from the middle of three runs by their maximum. Its interval drifts across
# the others' ticks, and meets each phase.
run_cyclictest() {
	read -r mean longest < <(
		for _ in 1 2 3; do "${CYCLICTEST[@]}" --interval 199 --loops $CYCLES; done |
			sed -n 's/.*Avg: *\([0-9]*\) Max: *\([0-9]*\).*/\1 \2/p' | sort -nk2 | sed -n 2p
	) || die 'cyclictest failed'
}

cyclictest_row() {
	run_cyclictest
	stop_tools
	printf '%-50s %+7d %+9d\n' "$1" $((mean - bare_mean)) $((longest - bare_longest))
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
echo "The latency that cyclictest reports over $CYCLES cycles, in $UNIT"
printf '%-50s %7s %9s\n' '' mean maximum
run_cyclictest
bare_mean=$mean bare_longest=$longest
printf '%-50s %7d %9d\n' untraced "$mean" "$longest"

launch out is_polling latmon hist --json -C 0
cyclictest_row 'latmon hist'
saw latmon "$(jq .timer_delay.count out)" $((3 * CYCLES))

launch out is_polling latmon-top -b -d 1 -C 0
cyclictest_row latmon-top
saw latmon-top "$(sed -n 's/^Timer delay[^=]*=\([0-9,]*\).*/\1/p' out | tr -d , | tail -n 1)" \
	$((3 * CYCLES))
