#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The limits of the tables, made small, and of memory. tests/slow/limits.bats has the full sizes.

load guest

@test "tables hold what their parameters say, and a default monitor keeps to its memory" {
	guest --cpus 1 <<-'EOF'
		load_latmon max_tasks=256 task_rows=20 cgroup_rows=5
		abi-limits 2>&1 | tee report.txt
		/boot/rmmod latmon

		for parameter in max_tasks={15,4194305} {task,cgroup}_rows={0,65536}; do
			load_latmon $parameter 2>/dev/null && echo $parameter
		done >accepted.txt || true
		load_latmon max_tasks=4194304 task_rows=65535 cgroup_rows=65535
		/boot/rmmod latmon
		load_latmon max_tasks=16 task_rows=1 cgroup_rows=1
		latmon hist --json --by task --duration 10ms >smallest.json
		/boot/rmmod latmon

		load_latmon
		start top.txt latmon-top -b -d 60
		held_pages >pages.json
	EOF
	check '($report | mentions("PASSED  ] 2 test")), ($accepted | is(""))'
	check '$smallest.tick.count | at_least(1)'
	check '$pages * 4 / 1024 | between(10; 36 + 1.25)'
}
