#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Cycles of loops of every kind, against each loop's own clock and count.

load guest

# "timed NAME SCENE [OPTION]..." plays a 10 ms loop under "latmon cycles $options". NAME.json is its
# report, NAME_seen.jsonl latmon's, and NAME_status.json how that exited.
TIMED='load_latmon
lift_rt_limit
timed() {
	attempt "$1_status" latmon cycles --json --deadline 5ms ${options:-} -- \
		/boot/sh -c "exec latmon-load $2 --name $1 --prio 80 --period 10ms --work 1ms --count 40 ${*:3} >$1.json"
	mv "$1_status_out.txt" "$1_seen.jsonl"
}'

# agree NAME...
agree() {
	local name

	for name; do
		check "\$${name}_seen | counts_cycles_of(\$$name)"
	done
}

# bats test_tags=core
@test "one slow cycle of any kind of loop is one miss, spent running in its function" {
	local name calls=(nanosleep:clock_nanosleep timerfd:read posix_timer:rt_sigtimedwait
		yield:sched_yield poll:poll epoll:epoll_ futex:futex semaphore:futex condition:futex)

	guest --cpus 1 <<-EOF
		$TIMED
		for kind in ${calls[*]%:*}; do timed \$kind loop --kind \$kind --time 7ms; done
	EOF
	for name in "${calls[@]}"; do
		check "\$${name%:*}_seen | loop_of(\$${name%:*}).syscall | mentions(\"${name#*:}\")"
	done
	for name in "${calls[@]%:*}"; do
		agree "$name"
		check "(\$${name}_status | is(2)), (\$${name}_seen | (loop_of(\$$name).period_ns | timing(near(10 | ms; 20 | us))),
			(misses_of(\$$name) | timing(length | is(1)), (longest | (.deadline_ns | is(5 | ms)), (.causes[0] |
				(.cause | is(\"running\")), (.ns | accounts_for(7 | ms)), (functions | mentions(\"plan_path\"))))))"
	done
}

@test "a loop that is too late to sleep misses every cycle that it is behind in" {
	guest --cpus 1 <<-EOF
		$TIMED
		for kind in nanosleep timerfd posix_timer; do timed \$kind loop --kind \$kind --time 36ms; done
		timed hopeless loop --kind nanosleep --work 12ms
	EOF
	agree nanosleep timerfd posix_timer hopeless
	check '[$nanosleep.missed, $timerfd.missed, $hopeless.missed] | timing(is([4, 2, 40]))'
	check '$nanosleep_seen | misses_of($nanosleep)[1].causes[0] | (.cause | is("overrun")),
		(.ns | accounts_for(26 | ms))'
}

@test "a wait for a helper is part of the cycle, unless --call says that it is the loop's" {
	guest --cpus 1 <<-EOF
		$TIMED
		timed helped loop --kind helped --time 4ms
		timed futexes loop --kind helped_futex --time 4ms
		options='--call futex' timed forced loop --kind helped
	EOF
	check '($helped_seen | loop_of($helped).syscall | is("clock_nanosleep")),
		($forced_seen | loop_of($forced).syscall | is("futex"))'
	agree helped futexes
	check '$helped_seen | misses_of($helped) | timing(length | is(1)),
		(longest | time_of(.cause == "sleep") | at_least(1), accounts_for(2500 | us))'
}

@test "short preemptions within a cycle are summed under the hog" {
	guest --cpus 1 <<-EOF
		$TIMED
		latmon-load sleeper --name hog --prio 90 --work 900us --period 2ms --count 100000 &
		echo \$! >hog.json
		timed victim loop --kind nanosleep --work 500us --time 4500us
		kill \$!
	EOF
	agree victim
	check '$victim.worst_lost_ns | at_least(3 * (900 | us))'
	# Outside plan_path(), the loop can lose two more turns of the hog.
	check '$victim_seen | misses_of($victim) | timing(length | is(1)), (longest |
		(.causes | map(select(.tid == $hog)) | only.ns |
			timing(between($victim.worst_lost_ns * 0.98; $victim.worst_ns - (4400 | us)))),
		(time_of(.cause == "running") | accounts_for(4500 | us)))'
}

# bats test_tags=core
@test "a pipeline's last stage is timed from its first, and has the hog that held up the second" {
	guest --cpus 1 <<-EOF
		$TIMED
		options=--pipeline timed third pipeline --prio 65 --period 30ms --time 15ms
		timed alone pipeline --prio 65 --period 30ms --time 15ms
	EOF
	check '$third_seen | misses_of($third) | timing(length | is(1)),
		(longest | (.delay_ns | accounts_for($third.worst_ns)), adds_up, (.causes[0] |
			([.tid, .via] | is([$third.hog_tid, [$third.second_tid]])), (.ns | accounts_for(15 | ms))))'
	check '$alone_seen | loop_of($alone) | (.cycles | is(40)), timing(.missed | is(0))'
}

@test "timer slack is a cause of its own, with a remedy" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		# Any other timer that expires within the slack ends it early.
		latmon record -o run.cap --period 0 --deadline 1ms -- /boot/sh -c \
			'echo 5000000 >/proc/$$/timerslack_ns
			exec latmon-load loop --kind nanosleep --period 10ms --count 40 >victim.json'
	EOF
	report run.cap --view cycles --json >seen.jsonl
	report run.cap --view cycles >text.txt
	check '$text | test("% +slack"), mentions("PR_SET_TIMERSLACK")'
	check '$seen | misses_of($victim) | (length | at_least(10)), (max_by(.delay_ns) | adds_up,
		(.causes[0].cause | is("slack")), (.causes[0].ns | accounts_for($victim.worst_ns)))'
}

@test "a hung loop cannot pass, and neither can a selection without a loop" {
	guest --cpus 1 <<-EOF
		$TIMED
		options='--duration 1s' timed hung hang --kind nanosleep
		attempt spinner latmon cycles --deadline 5ms -- latmon-load hog --time 50ms
		attempt nobody latmon cycles --deadline 5ms --comm nobody --duration 100ms
		attempt undue latmon cycles -- latmon-load loop --kind nanosleep --count 20
	EOF
	check '($hung_status | is(2)), ($hung_status_err | mentions("unfinished cycle of hung")),
		($hung_seen | misses_of($hung) | max_by(.delay_ns) | (.unfinished | is(true)),
			(.causes[0].cause | is("sleep")), (.delay_ns | at_least(100 | ms)))'
	check '([$spinner, $nobody, $undue] | is([1, 1, 1])),
		($spinner_err, $nobody_err, $undue_err | mentions("no loop was found"))'
}

@test "a wait that is retried after a signal is the same wait, and one that is left cannot hide a hang" {
	guest --cpus 1 <<-EOF
		$TIMED
		timed nagged nagged --kind nanosleep --time 7ms
		options='--duration 3s' timed distracted distracted --kind nanosleep
	EOF
	check '($distracted_status | is(2)),
		($distracted_seen | misses_of($distracted) | last | [.unfinished, .causes[0].cause] | is([true, "sleep"]))'
	agree nagged
}

@test "a deadline task is held to its own deadline" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon cycles --json -- sh -c 'exec latmon-load loop --kind yield --period 10ms --time 7ms \
			--count 20 >victim.json' >seen.jsonl
	EOF
	check '$seen | loop_of($victim) | [.deadline_ns, .cycles, .missed] | is([(10 | ms), 20, 0])'
}

@test "a healthy loop has no miss in 100,000 cycles, from its start to its exit" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		attempt gate latmon cycles --json --deadline 500us -- \
			sh -c 'exec latmon-load loop --kind nanosleep --prio 80 --count 100000 >victim.json'
		mv gate_out.txt seen.jsonl
	EOF
	check '$seen | (last | (.cycles | is(100000)), (if .missed > 0 then 2 else 0 end | is($gate))),
		timing(counts_cycles_of($victim), (last.missed | is(0)))'
}
