#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Waits, against the victim's own clock and the kernel's count of its switches.

load guest

# bats test_tags=core
@test "waits of 100 us, 5 ms and 50 ms agree with the victim's clock" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		for time in 100us 5ms 50ms; do
			hold victim wait --time $time --prio 10
			start hist.json latmon hist --json -p ${pid[victim]}
			start events.jsonl latmon events --json --threshold 90us -p ${pid[victim]}
			play victim
			stop hist events
			echo "{\"victim\":$(<victim.json),\"hist\":$(<hist.json),\"events\":[" >>runs.jsonl
			echo "$(paste -sd, events.jsonl)]}" >>runs.jsonl
		done
	EOF
	check '$runs | length | is(3)'
	check '$runs[] | .victim as $victim | .hist.wakeup.max_ns | agrees_with($victim.wait_ns)'
	check '$runs[] | .victim as $victim | .events | wakeups_of($victim.tid) |
		map(select(.time_ns > $victim.ran_ns - $victim.wait_ns and .time_ns <= $victim.ran_ns)) |
		only | (.wait_ns, .delay_ns, .time_ns - ($victim.ran_ns - $victim.wait_ns) |
			agrees_with($victim.wait_ns)), (.comm | is("wait")), (.cpu | is(0))'
}

@test "percentiles are those of the injected waits" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold short wait --time 1ms --count 100 --prio 10
		hold long wait --time 20ms --count 5 --prio 10
		start hist.json latmon hist --json -p ${pid[short]},${pid[long]}
		play short
		play long
		stop hist
	EOF
	check '$hist.wakeup | .count as $count | [.buckets[][2]] | add | is($count)'
	check '$hist | wait_count | is($short_switches + $long_switches)'
	check '$hist.wakeup | timing((.p90_ns | near($short.wait_ns; $short.wait_ns * 0.032 + (20 | us))),
		(.p99_ns | near($long.wait_ns; $long.wait_ns * 0.032)))'
}

# bats test_tags=core
@test "a lone sleeper has one wakeup a sleep, and the idle task never waits" {
	guest <<-'EOF'
		load_latmon
		hold sleeper sleeper --work 1ms --period 21ms --count 100 --cpu 0 --prio 10
		taskset -pc 1 $$ >/dev/null
		start events.jsonl latmon events --json -C 0 --threshold 0 --kind wakeup,preempted
		start hist.json latmon hist --json -C 0
		play sleeper
		stop events hist
	EOF
	check '$events | wakeups_of($sleeper.tid) | map(select(.time_ns | . > $sleeper.start_ns and
		. <= $sleeper.start_ns + $sleeper.elapsed_ns)) |
		(length | is(100)), (.[].wait_ns | below($sleeper.max_late_ns))'
	check '$events | waits | map(select(.tid == 0)) | is([])'
	check '$hist | .wakeup.max_ns, (.preempted.max_ns // 0) | below(10 | ms)'
}

@test "50,000 short threads with reused ids neither hide nor invent an outlier" {
	guest --cpus 1 --timeout 200 <<-'EOF'
		unreclaimable_kib() {
			[[ ! -e /sys/kernel/debug/kmemleak ]] || shrink_slabs
			awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
		}
		echo 1000 >/proc/sys/kernel/pid_max
		load_latmon
		start events.jsonl latmon events --json --threshold 40ms --kind wakeup,preempted
		start hist.json latmon hist --json
		latmon-load threads --count 5000 >/dev/null
		sleep 1
		unreclaimable_kib >before.json
		latmon-load threads --count 45000 >/dev/null
		sleep 1
		unreclaimable_kib >after.json
		latmon-load wait --time 50ms --prio 10 >victim.json
		stop events hist
	EOF
	check '$hist | (.wakeup.count | at_least(50000)), (.untracked | is(0))'
	check '$after - $before | below(1024)'
	# The hog delays whoever else wakes meanwhile, too.
	check '$events | waits | .[].time_ns | timing(near($victim.ran_ns; 10 | ms))'
	check '$events | wakeups_of($victim.tid) | only | .wait_ns | agrees_with($victim.wait_ns)'
}

@test "a wakeup that finds the task still running starts no wait" {
	guest --clock parallel <<-'EOF'
		load_latmon
		echo -1 >/proc/sys/kernel/sched_rt_runtime_us
		hold subject handoff --count 5000 --work 200us --time 1s --prio 10 --cpu 1 --peer-cpu 0
		start hist.json latmon hist --json -p ${pid[subject]}
		play subject
		stop hist
	EOF
	check '$hist | wait_count | is($subject_switches)'
	check '$hist.wakeup.sum_ns | below($subject.elapsed_ns - 5000 * (200 | us) - (1000 | ms))'
}

# bats test_tags=core
@test "preemption inside the kernel is counted" {
	guest --cpus 1 <<-'EOF'
		# Where it cannot be chosen, the kernel is PREEMPT_RT or too old.
		[[ ! -e /sys/kernel/debug/sched/preempt || -e /sys/kernel/realtime ]] ||
			preempt_model full
		load_latmon
		hold subject syscalls --time 300ms
		start hist.json latmon hist --json -p ${pid[subject]}
		latmon-load hog &
		play subject
		stop hist
	EOF
	check '$subject.involuntary | at_least(20)'
	check '$hist | wait_count | is($subject_switches)'
	check '$hist.preempted.count | at_least($subject.involuntary)'
	check '$hist.preempted.sum_ns | timing(between(100 | ms; 200 | ms))'
}

@test "sleeps that a signal cancels are counted as the kernel counts them" {
	guest --clock parallel <<-'EOF'
		load_latmon
		hold subject signals --time 2s --cpu 1 --peer-cpu 0
		start hist.json latmon hist --json -p ${pid[subject]}
		latmon-load hog --cpu 1 &
		play subject
		stop hist
	EOF
	check '$subject.signals | at_least(25), timing(at_least(100))'
	check '$hist | wait_count | is($subject_switches)'
}
