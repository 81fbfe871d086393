#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Delays of real-time and deadline tasks, and causes that are nobody's fault.

load guest

# descendant_named PID PREFIX
descendant_named() {
	local child

	for child in $(pgrep -P "$1"); do
		[[ $(<"/proc/$child/comm") != "$2"* ]] || echo "$child"
		descendant_named "$child" "$2"
	done
}

# bats test_tags=core
@test "a deadline task that yields sleeps until its next period, as cyclicdeadline sees it" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon hist --json --by task --period 0 -- \
			sh -c 'cyclicdeadline -q -i 1000 -D 1 --json=truth.json >/dev/null' >hist.json
		start events.jsonl latmon events --json
		cyclicdeadline -q -i 1000 -D 1 >/dev/null
		stop events
	EOF
	check '$events | waits | map(select(.policy == "deadline")) | is([])'
	check '$truth.thread["0"] as $truth | $hist.per_task | map(select(.policy == "deadline")) | only |
		(.timer_delay.count | near($truth.cycles; 5)),
		timing((.preempted.sum_ns | below(1 | ms)), (.timer_delay.max_ns | below($truth.max + 50 | us)))'
}

# bats test_tags=core
@test "a deadline task that overruns and then yields is throttled for the periods that it loses" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start events.jsonl latmon events --json --threshold 100us
		latmon-load jobs --work 100us --period 1ms --time 600us --count 50 >victim.json
		stop events
	EOF
	check '$events | waits | map(select(.tid == $victim.tid and .policy == "deadline") |
		time_of(.name == "deadline")) | add | at_least(100 | ms),
		timing(near($victim.lost_ns; $victim.lost_ns / 20))'
}

# bats test_tags=core
@test "a real-time task that is preempted for 15 ms is an outlier, and an ordinary one is not" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		start dump.txt cat /dev/latmon
		for prio in 0 80; do
			hold burst sleeper --name burst --prio 90 --work 15ms --period 100ms --count 2
			kill -CONT ${pid[burst]}
			latmon-load spinner --name "spinner$prio" --prio $prio --time 150ms >"spinner$prio.json"
			kill -KILL ${pid[burst]}
		done
		stop_cat dump 'kind=preempted .* comm=spinner80 '
	EOF
	check '$dump | records | wait_of($spinner80) | [.kind, .cause0_comm] | is(["preempted", "burst"])'
	check '$dump | records | (wait_of($spinner80).delay_ns | accounts_for($spinner80.delay_ns)),
		(waits | map(select(.tid == $spinner0.tid and .kind == "preempted" and
			.delay_ns < (20 | ms))) | is([]))'
}

# bats test_tags=core
@test "a culprit that ran with an inherited priority shows that and its own" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		start dump.txt cat /dev/latmon
		latmon-load inherit --prio 50 --time 10ms >victim.json
		stop_cat dump ' comm=inherit .* cause0_comm=holder'
	EOF
	check '$dump | records | wait_of($victim) | [.cause0, .cause0_tid, .cause0_prio, .cause0_base_prio] |
		is(["task", $victim.holder_tid, 99 - 80, 99 - 10])'
	check '$dump | records | wait_of($victim).cause0_ns | accounts_for(10 | ms)'
}

# bats test_tags=core
@test "an ordinary task that keeps a real-time one waiting is in the kernel, with no interrupt to show it" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		start events.jsonl latmon events --json --period 0 --threshold 100us --kind wakeup
		for _ in {1..5}; do
			chrt -f 90 cat /sys/kernel/debug/latmon_test/await &
			await $! sleeps_in $! await_read
			latmon-load stall --kind wake_preempt_off --time 300us >/dev/null
			wait $!
		done
		stop events
	EOF
	check '$events | waits | map(select(.waker.comm == "stall" and .comm == "cat")) | (length | is(5)),
		(.[] | adds_up, (.causes[0] | [.cause, .comm] | is(["kernel", "stall"])))'
	check '$events | waits | map(select(.waker.comm == "stall" and .comm == "cat"))[] |
		time_of(.cause == "kernel") | accounts_for(300 | us)'
}

# bats test_tags=core
@test "the real-time limit is named when it sets in while the task sleeps" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		set_rt_limit 10 20
		start events.jsonl latmon events --json --threshold 1500us
		start_hog hog
		# The limit soon falls into step with a loop, and may then always find it running.
		for work in {450..800..50}; do
			latmon-load sleeper --prio 50 --work "${work}us" --time 300us --count 60 >/dev/null
		done
		kill $!
		stop events
	EOF
	check '$events | waits | map(select(.kind == "wakeup" and .comm == "sleeper" and .prio == 50)) |
		(length | at_least(1)),
		(map(.causes[0] | [.cause, .name]) | unique | (any(. == ["throttled", "rt_limit"]) | is(true)),
			timing(length | is(1)))'
}

@test "a pause of the virtual machine is stolen time, and not the running task's doing" {
	local runner qemu

	guest --cpus 1 --clock parallel <<-'EOF' >"$BATS_TEST_TMPDIR/console" &
		. "$SOURCE/tests/guest/serve.bash"
		load_latmon
		lift_rt_limit
		start dump.txt cat /dev/latmon
		start record.txt latmon record -o run.cap
		start serve.txt latmon serve
		latmon-load hog --name tenant --cgroup tenant &
		latmon-load sleeper --prio 90 --period 50ms --count 100000 >/dev/null &
		echo ready
		until (($(grep -cE 'comm=sleeper .* delay_ns=[2-9][0-9]{8} ' dump.txt || :) >= 8)); do sleep 1; done
		scrape page
		stop record serve
		stop_cat dump 'type=tick '
		kill $(jobs -p)
	EOF
	runner=$!
	cd "$BATS_TEST_TMPDIR"
	until grep -qs ready console; do
		kill -0 $runner
		sleep 0.1
	done
	qemu=$(descendant_named $runner qemu-system)
	# Some pauses find the guest in its kernel, and the last one may find QEMU exiting.
	while sleep 0.2 && kill -STOP "$qemu" && sleep 0.3 && kill -CONT "$qemu"; do :; done 2>/dev/null
	wait $runner
	check '$dump | records | (waits | map(select(.comm == "sleeper" and .delay_ns > (200 | ms)))),
		(ticks | map(select(.late_ns > (200 | ms)))) | map(select(.cause0 == "stolen")) |
		(length | at_least(4)), (.[] | (.cause0_ns | at_least(200 | ms)), (.cause0_tid | is(null)))'
	cp page.prom page.txt
	report run.cap --view culprits --format json >saved.json
	report dump.txt --view culprits --format json >dumped.json
	check '$saved, $dumped | .culprits | map(select(.cause == "stolen")) | only |
		(.ns | at_least(800 | ms)), ([.tid, .cgroup] | is([null, null]))'
	check '$page | capture("outlier_delay_seconds_total.cause=.stolen.. (?<s>[0-9.]+)").s | tonumber |
		at_least(0.8)'
}

@test "an interrupt that hands its softirq to a thread is the waker, not the task that it interrupted" {
	[[ $KERNEL == *-rt ]] || skip "only PREEMPT_RT hands every softirq to a thread"
	guest --cpus 1 <<-'EOF'
		load_latmon
		start events.jsonl latmon events --json --threshold 0 --kind wakeup --ring-size 4M
		latmon-load sleeper --period 5ms --count 40 >/dev/null &
		latmon-load spinner --time 300ms >spinner.json
		stop events
	EOF
	check '$events | waits | map(select(.comm | test("^(ksoftirqd|ktimers)/")).waker) |
		(map(select(.type == "irq")) | length | at_least(30)),
		(map(select(.tid == $spinner.tid)) | length | below(3))'
}

# bats test_tags=core
@test "a late tick has causes that add up" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		start dump.txt cat /dev/latmon
		for kind in irqs_off irq; do
			stall $kind 5ms 0
			mv stall.json $kind.json
		done
		stop_cat dump 'type=tick .* cause0_name=latmon_test'
	EOF
	local of='def of($stall): ticks | map(select(.time_ns > $stall.start_ns)) | first;'
	check "$of"'$dump | records | (of($irqs_off) | [.cause0, .cause0_comm] | is(["irqs_off", "stall"])),
		(of($irq) | [.cause0, .cause0_name] | is(["irq", "latmon_test"])),
		(ticks[] | .late_ns as $late |
			[to_entries[] | select(.key | test("^cause._ns")).value] | add | is($late))'
}
