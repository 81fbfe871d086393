# SPDX-License-Identifier: GPL-2.0
# For scenes on QEMU's parallel threads, where one can keep running code that another has patched.
# The kernel then dies of a breakpoint that is no longer there.

# The kernel patches itself for a tracepoint's first and second probe, and for the first CPU quota.
# So give it those beforehand, from tracers that are switched off. Under KVM this does nothing.
avoid_code_patching() {
	local tracer cpu

	grep -q Nehalem /proc/cpuinfo || return 0
	# This patches too, so the other CPUs must not be running meanwhile.
	for cpu in /sys/devices/system/cpu/cpu[1-9]*/online; do echo 0 >"$cpu"; done
	for tracer in /sys/kernel/tracing/instances/{first,second}; do
		mkdir "$tracer"
		echo 0 >"$tracer/tracing_on"
		echo 4 >"$tracer/buffer_size_kb"
		echo sched_{waking,wakeup,wakeup_new,switch,migrate_task} hrtimer_start \
			hrtimer_expire_{entry,exit} {irq,irq_vectors,raw_syscalls}:'*' >"$tracer/set_event"
		echo sched_{process_exec,process_exit,pi_setprio} {vmscan,compaction}:'*' >>"$tracer/set_event"
		[[ ! -e $tracer/events/lock/contention_begin ]] ||
			echo contention_{begin,end} >>"$tracer/set_event"
	done
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/first-quota
	echo 50000 >/sys/fs/cgroup/first-quota/cpu.max
	for cpu in /sys/devices/system/cpu/cpu[1-9]*/online; do echo 1 >"$cpu"; done
}
