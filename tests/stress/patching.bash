# SPDX-License-Identifier: GPL-2.0
# For scenes on QEMU's parallel threads, where one can keep running code that another has patched.
# The kernel then dies of a breakpoint that is no longer there.

# The kernel patches itself for a tracepoint's first and second probe, and for the first CPU quota.
# So give it those beforehand, from tracers that are switched off. Under KVM this does nothing.
avoid_code_patching() {
	local tracer

	grep -q Nehalem /proc/cpuinfo || return 0
	for tracer in /sys/kernel/tracing/instances/{first,second}; do
		mkdir "$tracer"
		echo 0 >"$tracer/tracing_on"
		echo 4 >"$tracer/buffer_size_kb"
		echo sched_{waking,wakeup,wakeup_new,switch,migrate_task} hrtimer_start \
			hrtimer_expire_{entry,exit} {irq,irq_vectors,raw_syscalls}:'*' >"$tracer/set_event"
	done
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/first-quota
	echo 50000 >/sys/fs/cgroup/first-quota/cpu.max
}
