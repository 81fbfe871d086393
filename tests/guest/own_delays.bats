#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What latmon itself does to the machine that it measures.

load guest

needs_slices() {
	[[ $KERNEL != @(5.10|6.1|6.1-rt) ]] || skip "before 6.12 a tool cannot give way by a longer slice"
}

@test "no tool trips the gate on a healthy loop that shares its CPU" {
	needs_slices
	guest --cpus 1 <<-'EOF'
		load_latmon
		gate() {
			attempt "$1" "${@:2}" --fail-over 1ms -- \
				latmon-load sleeper --period 1ms --work 200us --count 300
		}
		gate hist latmon hist
		gate events latmon events
		gate record latmon record -o plain.latmon
		gate streams latmon record -o streams.latmon --switches --samples
		gate flight latmon record -o spikes --trigger 1s
		gate serve latmon serve --textfile page --trigger 1s --capture-dir spikes
		gate top latmon-top -b
	EOF
	check '[$hist, $events, $record, $streams, $flight, $serve, $top][] | expect(. == 0 or . == 2; "a verdict"),
		timing(is(0))'
}

# The loop outruns its slice, so the recorder gets the CPU at a tick, with files still to read.
@test "reading a program's symbols does not hold up a busy loop that shares the CPU" {
	needs_slices
	guest --cpus 1 <<-'EOF'
		load_latmon
		for run in 1 2 3 4 5; do
			attempt gate latmon record -o $run.latmon --switches --samples --fail-over 1ms -- \
				latmon-load sleeper --period 10ms --work 6ms --count 8
			cat gate_err.txt >&2
			cat gate.json >>gates.jsonl
		done
	EOF
	check '($gates | length | is(5)), ($gates[] | expect(. == 0 or . == 2; "a verdict"), timing(is(0)))'
}

@test "latmon-top on a terminal does not make an audio server late" {
	needs_slices
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/top.bash"
		load_latmon
		latmon-load sleeper --name audio --prio 80 --period 2ms --work 100us --count 999999 &
		audio=$!
		latmon-load sleeper --name client --period 1ms --work 50us --count 999999 &
		attempt top on_terminal latmon-top -p $audio,$! --duration 3s --fail-over 1ms
	EOF
	check '$top_out | mentions("\u001b[?1049h")'
	check 'timing(($top | is(0)), ($top_out | mentions("ON TIME")))'
}

@test "a COMMAND that cannot start costs no capture and leaves none" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		echo precious >old.txt
		attempt replace latmon record -f -o old.txt -- no-such-program
		attempt create latmon record -o new.latmon -- /dev/null
		attempt left test -e new.latmon
		attempt events latmon events -- no-such-program
	EOF
	check '[$replace, $create, $left, $events, $old, $events_out] | is([3, 3, 1, 3, "precious\n", ""])'
}

@test "the tools leave the selected CPUs where they can, and COMMAND stays as it was" {
	guest --cpus 3 --clock parallel <<-'EOF'
		. "$SOURCE/tests/guest/top.bash"
		load_latmon
		# The CPUs of each of the tool's threads, and then COMMAND's own. A thread may end meanwhile.
		report='cat /proc/$PPID/task/*/status /proc/$$/status |
			sed -n "s/^Cpus_allowed_list:\t//p" >$0.txt'
		latmon hist -C 1 -- sh -c "$report" hist >/dev/null
		latmon record -C 1-2 --samples -o capture -- sh -c "$report" record
		latmon record -C 0 --trigger 1h -o spikes -- sh -c "$report" flight
		latmon events -- sh -c "$report" all >/dev/null
		taskset -c 1-2 latmon events -C 2 -- sh -c "$report" narrowed >/dev/null
		taskset -c 1 latmon events -C 1 -- sh -c "$report" cornered >/dev/null

		runs_on() { status_field "$(pgrep -x latmon-top)" Cpus_allowed_list && [[ $REPLY == "$1" ]]; }
		open_terminal 100 30
		run_top -C 0
		runs_on 1-2
		for choice in 2:0-1 all:0-2; do
			press c
			enter "${choice%:*}"
			await $$ runs_on "${choice#*:}"
		done
	EOF
	check '[$hist, $record, $flight, $all, $narrowed, $cornered | split("\n")[:-1] |
			(.[:-1] | unique) + [last] | join(" ")] |
		is(["0,2 0-2", "0 0-2", "1-2 0-2", "0-2 0-2", "1 1-2", "1 1"])'
}

# A hog keeps whatever works for latmon waiting, again and again.
has_no_own_victims() {
	guest --cpus "$1" <<-'EOF'
		load_latmon
		echo 1 >/sys/devices/virtual/workqueue/cpumask
		for thread in $(pgrep -xP 2 latmon); do
			taskset -pc 0 "$thread" >/dev/null
		done
		start events.jsonl latmon events --json --alert --threshold 0 --ring-size 4M
		latmon-load wait --time 5ms --prio 10 --count 20 >victim.json
		stop events
	EOF
	check '$events | wakeups_of($victim.tid) | length | at_least(20)'
	check '$events | waits | map(select(.comm == "latmon" and .prio == -20 or
		(.comm | startswith("kworker")) and .waker.name == "irq_work").comm) | is([])'
}

@test "no kernel thread of latmon's is a victim, on one CPU" {
	has_no_own_victims 1
}

@test "no kernel thread of latmon's is a victim, on two CPUs" {
	has_no_own_victims 2
}

@test "a default monitor lets an idle CPU sleep, and one with --period does not" {
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/top.bash"
		load_latmon
		interrupt_rate 0 >bare.json
		start cat.txt cat /dev/latmon
		interrupt_rate 0 >with_cat.json
		stop_cat cat type=start
		start out.txt latmon events
		interrupt_rate 0 >with_events.json
		stop out
		start out.txt latmon events --period 1ms
		interrupt_rate 0 >with_period.json
		stop out
		on_terminal latmon-top >/dev/null &
		await $! pgrep -x latmon-top >top.pid
		await $! is_measuring "$(<top.pid)"
		# Until its first frames are drawn, the CPU is not idle.
		/boot/sleep 2
		status_field "$(<top.pid)" voluntary_ctxt_switches
		before=$REPLY
		interrupt_rate 0 >with_top.json
		status_field "$(<top.pid)" voluntary_ctxt_switches
		echo $(((REPLY - before) / 10)) >top_wakeups.json
	EOF
	check '$with_period | at_least(990)'
	# latmon-top's own wakeups, for its snapshots and frames, are counted apart.
	check '$with_cat, $with_events, $with_top - $top_wakeups | . - $bare | timing(between(-30; 30))'
	check '$top_wakeups | at_least(1), timing(below(8))'
}
