#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# System calls, against programs that make known numbers of them.

load guest

CALL='def call($name): .syscalls | map(select(.name == $name and .bits == 64)) | only;
	def counts: [.no_switch.count, .blocked.count, .preempted.count];'

@test "calls are counted exactly, apart by outcome, live and in a capture" {
	guest <<-'EOF'
		load_latmon
		lift_rt_limit
		hold scene calls --count 100000 --time 5ms --prio 90 --peer-cpu 1
		start all.json latmon syscalls --json --threshold 4ms -p ${pid[scene]}
		start second.json latmon syscalls --json -C 1 -p ${pid[scene]}
		start top.txt latmon-top -b -d 3600 --period 0 --view syscalls -p ${pid[scene]}
		start record.log latmon record -o calls.latmon --period 0 --syscalls --slow-call 4ms \
			--switches --threshold 0 -p ${pid[scene]}
		play scene
		stop all second top record
	EOF
	"$ROOT/${BUILD:-build}/latmon" report calls.latmon --view syscalls --format json >saved.json
	"$ROOT/${BUILD:-build}/latmon" report calls.latmon --view syscalls >saved_text.txt
	check "$CALL"'$all, $saved | (call("getppid") | counts | add | is(100000)),
		(call("sched_setaffinity") | (counts | add | is(10)), (.no_switch.count | is(0)))'
	check '$all, $saved | .syscalls | map(select(.bits == 32) | [.name, .nr, .no_switch.count]) |
		is([["getppid", 64, 7]])'
	check "$CALL"'$second | [.syscalls[] | [.name, (counts | add)]] | is([["sched_setaffinity", 5]])'
	check '$all, $saved | (.slow_count | at_least(100)), (.slowest | length | is(100)),
		(.slowest | map(select(.name == "read"))[0] | [.tid, .outcome, .result] |
			is([$scene.tid, "blocked", 1]))'
	check '$top, $saved_text | expect(test("read +(no_switch|blocked) +200 "); "a row of 200 reads")'
	check "$CALL"'$all, $saved | call("read") | counts | is([200, 200, 0])'
	report calls.latmon --format chrome >trace.json
	check '$trace | is_valid_trace, (.traceEvents | map(select(.cat == "syscall")) |
		(length | is($saved.slow_count)), (map(select(.name == "read")) |
			(map([.ph, .tid, .args.outcome, .args.result]) | unique |
				is([["X", $scene.tid, "blocked", 1]]))))'
	# A read that begins over 1 ms after the previous write has less than the threshold to wait.
	check '$all, $saved | .slow_count | at_least(200 - $scene.hurried_reads)'
	check '$all, $saved | .slow_count | timing(at_least(200))'
	check '[$trace.traceEvents[] | select(.name == "read").dur * 1000] | add |
		timing(near($scene.late_reads_ns; $scene.late_reads_ns / 100))'
	check "$CALL"'$all, $saved | call("read") |
		timing((.no_switch | (.p90_ns | below(100 | us)), (.max_ns | below($scene.longest_early_read_ns))),
		(.blocked.p50_ns | near(5 | ms; 400 | us)),
		(.blocked | .sum_ns, .asleep_ns | near($scene.late_reads_ns; $scene.late_reads_ns / 100)))'
}

@test "long reads beside a spinner are preempted, and calls that were cut are counted" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold reader syscalls --time 100ms
		/boot/sleep 100000000 &
		sleeper=$!
		await $sleeper sleeps_in $sleeper nanosleep
		start reads.json latmon syscalls --json -p ${pid[reader]}
		start cut.json latmon syscalls --json -p $sleeper
		# With lazy preemption a fair task would take its turn only after the call's exit.
		latmon-load sleeper --name hog --prio 10 --work 2ms --time 2ms --count 1000000 >/dev/null &
		await $! grep -qx hog /proc/$!/comm
		play reader
		kill $!
		kill -STOP $sleeper
		await $sleeper is_stopped $sleeper
		kill -CONT $sleeper
		await $sleeper grep -q sleeping /proc/$sleeper/status
		stop reads cut
		latmon syscalls --json -- /boot/true >exits.json
	EOF
	check "$CALL"'$reads | call("read") | (.blocked.count | is(0)), (.preempted |
		(.count | between(1; $reader.involuntary)), (.asleep_ns | is(0)),
		(.waiting_ns | at_least($reader.elapsed_ns / 5)))'
	check '$cut | [.unstarted, .unended, .in_progress] | is([1, 0, 1])'
	# An exit counts at the task's last switch, which a slow kernel can put after the report.
	check '$exits.unended | timing(is(1))'
}
