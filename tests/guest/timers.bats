#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Timer lateness: all that cyclictest sees, and none that nobody caused.

load guest

# bats test_tags=core
@test "a row reproduces cyclictest's count and maximum" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		lift_rt_limit
		# Aligned, so that no stall ends just before a deadline and spares it a sleep.
		latmon hist --json --by task -- cyclictest -q -m -N -p 95 -i 1000 -l 1000 \
			--secaligned=0 --json=cyclic.json >hist.json 2>/dev/null &
		until [[ -s hist.json ]]; do
			kill -0 $! || break
			stall irqs_off 5ms 0
			/boot/sleep 0.3
		done
		wait $!
	EOF
	# On a slow kernel a stall does end that late, and cyclictest has a cycle without a sleep.
	check '$cyclic.thread["0"] as $truth | $hist.per_task | map(select(.tid != .pid)) | only |
		.timer_delay | timing(.count | is($truth.cycles)),
		(.max_ns | at_least(3900 | us), timing(near($truth.max; 10 | us)))'
}

@test "a timer armed in the past, a clock step and timer slack invent no delay" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start events.jsonl latmon events --json --threshold 0 --kind wakeup --period 0
		kill -STOP ${pid[events]}
		latmon-load past --prio 90 >past.json
		latmon-load step --prio 90 >step.json
		latmon-load slack --time 20ms --period 50ms --count 10 >slack.json
		kill -CONT ${pid[events]}
		stop events
		# Newer kernels fire no timer that is armed in the past. Whoever arms it does the waking.
		attempt fires test ! -e /sys/kernel/tracing/events/timer/hrtimer_start_expired
	EOF
	# On PREEMPT_RT the victim then waits again, for a lock that the timer's callback holds.
	check '[$past, $fires == 0], [$step, true] | . as [$victim, $by_timer] | $events |
		waits_seen_by($victim) | first | adds_up,
		(.timer | is($by_timer)), (.delay_ns | below($victim.delay_ns))'
	check '$slack.max_late_ns | at_least(10 | ms)'
	check '$events | wakeups_of($slack.tid) | map(select(.timer)) | (length | is(10)),
		(.[].timer_late_ns | below(50 | us))'
}

# bats test_tags=core
@test "times stay those of CLOCK_MONOTONIC when its rate and its source change" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		sources=/sys/devices/system/clocksource/clocksource0
		first=$(<$sources/current_clocksource)
		start events.jsonl latmon events --json --period 0 --comm wait
		# A tick of 11,000 us makes the clock a tenth faster.
		/boot/busybox adjtimex -q -t 11000
		/boot/sleep 1
		latmon-load wait --time 20ms --prio 10 >faster.json
		# arm64 has only the one.
		for source in $(<$sources/available_clocksource); do
			echo "$source" >$sources/current_clocksource
		done
		/boot/busybox adjtimex -q -t 9000
		/boot/sleep 1
		latmon-load wait --time 20ms --prio 10 >other.json
		echo "$first" >$sources/current_clocksource
		/boot/sleep 1
		latmon-load wait --time 20ms --prio 10 >slower.json
		stop events
	EOF
	check '$faster, $other, $slower | (.delay_ns = .wait_ns) as $victim | $events | wait_of($victim) |
		(.delay_ns | accounts_for($victim.delay_ns)),
		(.time_ns | near($victim.ran_ns; 2 | ms), timing(near($victim.ran_ns; 200 | us)))'
}
