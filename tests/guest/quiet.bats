#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the live text of latmon events counts instead of printing.

load guest

@test "live, repeats get their count without a further outlier, and a filter keeps ticks out" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		lift_rt_limit
		mkdir /sys/fs/cgroup/{limited,empty}
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		echo 10000 100000 >/sys/fs/cgroup/limited/cpu.max
		start text.txt latmon events --cgroup /limited --threshold 50ms
		start all.jsonl latmon events --cgroup /limited --threshold 50ms --json
		latmon-load spinner --name web --time 600ms --cgroup limited >/dev/null
		await ${pid[text]} grep -q ' more wait' text.txt
		stop text all

		start filtered.txt latmon events --cgroup /empty
		start asked.txt latmon events --cgroup /empty --kind wakeup,preempted,tick
		start data.jsonl latmon events --cgroup /empty --json
		stall irq 5ms 0
		stop filtered asked data
	EOF
	check '$text | ([scan("remedy")] | length | is(1)),
		(([scan(" late on ")] | length) + ([scan("([0-9]+) more wait")[] | tonumber] | add) |
			is($all | waits | length))'
	check '$filtered | (contains("tick ran") | not), test("late ticks? w[a-z]+ left out")'
	check '($asked | mentions("tick ran")), ($data | ticks | length | at_least(1))'
}
