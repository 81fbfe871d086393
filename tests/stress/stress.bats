#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The module among storms, on parallel CPUs. latmon-stress checks every record and snapshot itself.

load ../guest/guest

# Under the sanitizers, 500 loads would take hours.
[[ $KERNEL != debug ]] || : "${STRESS_LOADS:=30}"
: "${STRESS_SECONDS:=1800}" "${STRESS_LOADS:=500}" "${STRESS_SEED:=1}"
export LATMON_VM_THREADS=${LATMON_VM_THREADS:-multi}

# stress TIMEOUT <<EOF: the timeout is for hangs.
stress() {
	local checks=()

	# KFENCE also finds reads, but samples too few allocations to be of use in a short test.
	[[ $KERNEL != *-sanitized ]] || checks=(--append kfence.sample_interval=10)
	set -o pipefail
	{
		# Short grace periods leave a late reader of freed memory less time to get away.
		echo '. "$SOURCE/tests/stress/memory.bash"; echo 1 >/sys/kernel/rcu_expedited'
		echo '. "$SOURCE/tests/stress/patching.bash"; avoid_code_patching'
		# A slow machine makes the kernel warn of short quota periods, under a scheduler lock.
		# Sending that to the console is a lock inversion of its own, which ends lockdep's work.
		echo 'echo 4 >/proc/sys/kernel/printk'
		cat
	} | guest --clock parallel --cpus 3 --timeout "$1" "${checks[@]}" |
		sed -u "s/^/# $KERNEL: /" >&"${PROGRESS_FD:-3}"
}

@test "16 monitors come, change and go, and account for every record" {
	stress $((STRESS_SECONDS + 1800)) <<-EOF
		load_latmon
		latmon alerts >/dev/null &
		without_leak latmon-stress monitors $STRESS_SECONDS $STRESS_SEED
		kill \$!
		wait \$!
		rmmod latmon
		scan_for_leaks
	EOF
}

@test "the module is loaded, measures and is unloaded, over and over" {
	stress $((STRESS_LOADS * 30 + 1800)) <<-EOF
		without_leak latmon-stress loads $STRESS_LOADS $STRESS_SEED
		scan_for_leaks
	EOF
}
