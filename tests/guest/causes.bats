#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Delays with culprits that are known beforehand, against the clock of the victim.

load guest

# bats test_tags=core
@test "three tasks ahead share the blame by their time, in every kind of output" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		mkdir /sys/fs/cgroup/{a,backup.service}
		start dump.txt cat /dev/latmon
		start screen.txt latmon events
		start a.jsonl latmon events --json --cgroup /sys/fs/cgroup/a
		start culprits.jsonl latmon events --json --cgroup /sys/fs/cgroup/backup.service
		latmon-load queue --name victim --prio 50 --cgroup a/child >victim.json
		stop screen a culprits
		stop_cat dump ' comm=victim .* cause0_comm=first'
		cd "$SOURCE"
		unshare -pf --mount-proc bash -c '. tests/guest/scene.bash
			start inside.jsonl latmon events --json
			latmon-load queue --prio 50 >local.json
			stop inside'
	EOF
	check '$a | wait_of($victim) | explains($victim), (.cgroup | is("/a/child")),
		(.waker | [.type, .tid, .comm] | is(["task", $victim.first, "first"])),
		(.causes[:2] | map([.cause, .tid, .comm, .prio, .cgroup]) |
			is([["task", $victim.first, "first", 80, "/backup.service"],
			    ["task", $victim.second, "second", 70, "/backup.service"]]))'
	check '$culprits | waits | map(.tid) | (index($victim.tid) | is(null)),
		(index($victim.third) | at_least(0))'
	# A turn's length is by the clock, so it includes the interrupts meanwhile.
	check '$a | wait_of($victim) | (.causes[0].ns | accounts_for(30 | ms)),
		(.causes[1].ns | accounts_for(10 | ms))'
	check '$dump | records | wait_of($victim) | (.delay_ns | accounts_for($victim.delay_ns)),
		([.waker_tid, .cause0, .cause0_tid, .cause1, .cause1_tid] |
			is([$victim.first, "task", $victim.first, "task", $victim.second])),
		(.delay_ns as $delay | [to_entries[] | select(.key | test("^cause._ns")).value] |
			add | is($delay))'
	check 'def shows($ms; $first; $second): expect(test("victim \($victim.tid) .FIFO 50. ran \($ms) ms late " +
			"on CPU 0, woken by first \($victim.first)\n" +
			" +[0-9.]+ ms +\($first)% +task +first \($victim.first) .FIFO 80, .*backup.service.\n" +
			" +[0-9.]+ ms +\($second)% +task +second \($victim.second) .FIFO 70"); "the explanation");
		$screen | shows("[0-9.]+"; "[0-9]+"; "[0-9]+"), timing(shows("40[.].."; "7[45]"; "25"))'
	check '$inside | wait_of($local) | explains($local),
		([.waker.tid, .causes[0, 1].tid] | is([$local | .first, .first, .second]))'
	# The third is an outlier itself, and each monitor's record of that is made in its time.
	check '$inside | wait_of($local) | time_of(.tid == $local.third) |
		at_least(10 | us), accounts_for(10 | us)'
}

# bats test_tags=core
@test "a stall across a timer's deadline is named by its kind, task and function" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		load_test_module
		start events.jsonl latmon events --json --kind wakeup
		for kind in irqs_off preempt_off irq irq_work softirq; do
			latmon-load stalled --kind $kind --time 5ms --prio 90 >$kind.json
		done
		stop events
	EOF
	local led='def culprit($victim): wait_of($victim).causes[0];
		def led_by($victim; $cause): (wait_of($victim) | adds_up, (.waker.type | is("timer"))),
			(culprit($victim).cause | is($cause));'
	local stalled='$irqs_off, $preempt_off, $irq, $irq_work'

	check "$led"'$events | led_by($irqs_off; "irqs_off"),
		(culprit($irqs_off) | [.tid, .stack[0].function, .stack[0].module] |
			is([$irqs_off.staller_tid, "latmon_test_irqs_off", "latmon_test"]))'
	check "$led"'$events | led_by($preempt_off; "kernel"),
		(culprit($preempt_off) | (.tid | is($preempt_off.staller_tid)),
			(.stack | map(.function) | mentions(["latmon_test_preempt_off"])))'
	check "$led"'$events | led_by($irq; "irq"), (culprit($irq).name | is("latmon_test"))'
	# arm64 has one name for all its IPIs.
	local ipi=irq_work
	[[ $KERNEL != *-arm64 ]] || ipi=IPI
	check "$led"'$events | led_by($irq_work; "irq"), (culprit($irq_work).name | is("'$ipi'"))'
	if [[ $KERNEL == *-rt ]]; then
		# There the victim preempts a softirq.
		check '($softirq.delay_ns | below(1 | ms)), ($events | wakeups_of($softirq.tid) |
			map(select(.timer)) | is([]))'
	else
		check "$led"'$events | led_by($softirq; "softirq"),
			(culprit($softirq).name | is("TASKLET"))'
		stalled+=', $softirq'
	fi
	check "($stalled)"' as $victim | $events | wait_of($victim) | explains($victim),
		(.delay_ns | timing(at_least(4400 | us))), (.causes[0].ns | accounts_for($victim.delay_ns))'
	check '$events | wait_of($irqs_off).timer_late_ns | accounts_for($irqs_off.delay_ns)'
}

# bats test_tags=core
@test "a wait that is moved to an idle CPU stays whole, and names the hog that it left" {
	guest <<-'EOF'
		load_latmon
		lift_rt_limit
		taskset -pc 0 $$ >/dev/null
		# CPUs take turns, so a reader at work would come between the victim and its clock.
		# It stops on CPU 1, whose idle task would otherwise keep a dead process's mm. The victim
		# frees that in finish_task_switch(), which can drain the CPU's page lists for 0.7 ms.
		measure() {
			start $1.jsonl taskset -c 1 latmon events --json "${@:3}"
			kill -STOP ${pid[$1]}
			await ${pid[$1]} is_stopped ${pid[$1]}
			latmon-load moved --time 30ms --prio 10 --cpu 0 --peer-cpu 1 >$2.json
			kill -CONT ${pid[$1]}
			stop $1
		}
		measure all first
		measure one second -C 1
	EOF
	local waits='[$all, $first], [$one, $second] | .[1] as $victim | .[0] | wait_of($victim)'
	check "$waits"' | adds_up, (.cpu | is(1)), (.delay_ns | at_least(30 | ms)),
		(.causes[0] | [.cause, .tid, .cpu] | is(["task", $victim.hog_tid, 0]))'
	check "$waits"' | explains($victim), (.causes[0].ns | accounts_for(30 | ms))'
}

@test "in a storm the worst outlier is explained, and those that are not are counted" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		hold victim crowd --count 200 --time 30ms --prio 10 --cgroup crowd
		start events.jsonl latmon events --json --threshold 0 --kind preempted --period 0 \
			--ring-size 2M --cgroup /sys/fs/cgroup/crowd
		play victim
		stop events
	EOF
	check '$events | wait_of($victim) | explains($victim),
		(time_of(.tid == $victim.hog_tid) | at_least(27 | ms), accounts_for(30 | ms)),
		(.causes | map(select(.cause != "other")) | first.tid | timing(is($victim.hog_tid)))'
	check '$events | waits | map(select(.time_ns <= $victim.ran_ns)) | max_by(.delay_ns).tid |
		is($victim.tid)'
	check '$events | waits | (length | at_least(1400)), all(adds_up)'
	check '$events | last as $totals | waits |
		map(select(.causes | map(.cause) == ["unknown"])) | length |
		at_least(1000), is($totals.unexplained), ($totals.lost | is(0))'
}
