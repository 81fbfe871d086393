#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Explaining on a CPU that hundreds of tasks want.

load guest

# is_blamed_on CROWD MILLISECONDS COMM: default monitors watch that load, whose tasks have that name.
is_blamed_on() {
	guest --cpus 1 <<-EOF
		. "\$SOURCE/tests/guest/crowds.bash"
		load_latmon
		start events.jsonl latmon events --json
		start hist.json latmon hist --json
		(crowd $1 $2) >/dev/null
		stop hist events
	EOF
	check '$events | waits | (length | at_least(100)), all(adds_up)'
	check '$events | waits | 100 * (map(time_of(.cause == "unknown" or .cause == "other")) | add) /
		(map(.delay_ns) | add) | between(0; 10)'
	check '$events | waits | max_by(.delay_ns).causes[0] | expect(
		.cause == "task" and .comm == "'"$3"'" and .tasks > 1 and .tid == null or
		.cause == "throttled" and (.cgroup | startswith("/crowd/")); "the crowd")'
	check '([$hist.wakeup.max_ns, $hist.preempted.max_ns] | max) as $longest |
		$events | waits | map(.wait_ns) | expect(any(. == $longest); "with \($longest)")'
	check '$events | last as $totals | $totals.produced | is($totals.delivered + $totals.lost)'
	check '$events | outliers | length | is($events | last.delivered)'
	check '$events | map(select(.type == "lost").count) | add // 0 | is($events | last.lost)'
}

@test "waits among 500 busy processes are blamed on them" {
	is_blamed_on busy 3000 busy
}

@test "waits under hackbench are blamed on it" {
	is_blamed_on hackbench 1000 hackbench
}

@test "waits among 200 cgroups with quotas are blamed on their tasks or a quota" {
	is_blamed_on quotas 2000 tenant
}

@test "waits among 200 pairs that pass a byte are blamed on them" {
	is_blamed_on pairs 1000 pair
}

@test "a pool of 64 threads is one cause, and the same for five monitors" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold victim pool --count 64 --time 1s --name victim
		for name in a b c d e; do
			start $name.jsonl latmon events --json -t ${pid[victim]} --kind preempted --threshold 100us
		done
		play victim
		stop a b c d e
	EOF
	# The victim can lose the CPU again before it has read its clock, and then sees two waits as one.
	check '$a | waits_seen_by($victim) | map(.delay_ns) | add | accounts_for($victim.delay_ns)'
	check '$a | waits_seen_by($victim) | longest | .delay_ns as $delay | has_known_causes($delay), (.causes[0] |
		([.cause, .pid, .tid, .comm] | is(["task", $victim.pool_pid, null, "pool"])),
		(.tasks | between(32; 64)), (.ns | at_least($delay / 2)))'
	check '[$a, $b, $c, $d, $e | waits_seen_by($victim) | longest.causes] | unique | length | is(1)'
}
