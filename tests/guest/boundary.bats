#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The fuzzer of tests/boundary. BOUNDARY_SEED and BOUNDARY_STEPS choose another run.

load guest

@test "random calls get only the answers that are promised, with no stray byte" {
	local steps=${BOUNDARY_STEPS:-3000} lacking=''

	# LATMON_TRIGGER() is not heard with CONFIG_DEBUG_OBJECTS_TIMERS.
	[[ $KERNEL != debug ]] || lacking=--no-requests
	guest --cpus 3 --clock parallel --timeout $((300 + steps / 20)) <<-EOF
		echo 0 >/sys/devices/system/cpu/cpu2/online
		load_latmon max_tasks=1024 task_rows=8 cgroup_rows=2 ring_kb=64 period_us=2000
		boundary-fuzz --seed ${BOUNDARY_SEED:-1} --steps $steps $lacking | tee report.txt
		/boot/rmmod latmon
	EOF
	grep -q '^passed' report.txt
}
