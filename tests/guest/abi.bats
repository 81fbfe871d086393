#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The promises of uapi.h, through the cmocka programs in tests/abi.

load guest

# abi PROGRAMS CLOCK [MODULE_PARAMETER]...: the guest has CPUs 0 and 1 online, and CPU 2 offline.
abi() {
	guest --cpus 3 --clock "$2" <<-EOF
		echo 0 >/sys/devices/system/cpu/cpu2/online
		load_latmon ${*:3}
		for program in $1; do abi-\$program 2>&1 | tee report.txt; done
		/boot/rmmod latmon
	EOF
	grep -q 'PASSED.* [1-9][0-9]* test' report.txt
}

@test "every ioctl checks its size, pointers and reserved fields" {
	abi arguments icount
}

@test "states, settings, CPUs and filters give the errors that are promised" {
	abi control icount
}

@test "rings are mapped, filled, overwritten and polled as promised" {
	abi 'rings overwrite' icount
}

@test "copies of stacks go only to a reader that may trace, of tasks that it chose" {
	abi stacks icount
}

@test "records and symbols are well formed" {
	abi records icount
	run ! grep SKIPPED report.txt
}

@test "stalls come in rings, snapshots and alerts, and only to those who ask" {
	abi stalls icount
}

# bats test_tags=core
@test "records get their causes on one CPU, where the module's thread is starved" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		LATMON_THREAD=$(pgrep -x latmon) abi-pending 2>&1 | tee report.txt
	EOF
	grep -q 'PASSED.* [1-9][0-9]* test' report.txt
}

@test "netlink requests are checked whole, and a refusal says why" {
	abi netlink icount
}

@test "snapshots under load are consistent" {
	abi snapshots parallel
}

@test "snapshots under load are consistent when rows run out" {
	abi snapshots parallel task_rows=4 cgroup_rows=1
}
