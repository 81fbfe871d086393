# SPDX-License-Identifier: GPL-2.0

obj-m := latmon.o

latmon-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c)))

latmon-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)

# $(call latmon-probe,NAME,WORD,HEADER) defines LATMON_HAVE_NAME for kmod/compat.h if the kernel's
# header has the word. Distributions backport, so a version number says little.
latmon-probe = $(shell grep -qsw '$(2)' $(srctree)/include/linux/$(3) && echo -DLATMON_HAVE_$(1))

latmon-features := \
	$(call latmon-probe,TASK_STATE,__state,sched.h) \
	$(call latmon-probe,DELAYED_DEQUEUE,sched_delayed,sched.h) \
	$(call latmon-probe,BLOCKED_ON_QUEUE,is_blocked,sched.h) \
	$(call latmon-probe,PARKING_QUOTA,sched_throttle_work,sched.h) \
	$(call latmon-probe,HRTIMER_BASES,hrtimer_cpu_base,hrtimer_bases.h) \
	$(call latmon-probe,HRTIMER_SETUP,hrtimer_setup,hrtimer.h) \
	$(call latmon-probe,VM_FLAGS_CLEAR,vm_flags_clear,mm.h) \
	$(call latmon-probe,EXTACK_FORMAT,NL_SET_ERR_MSG_FMT,netlink.h) \
	$(call latmon-probe,GROUP_FLAGS,GENL_MCAST_CAP_SYS_ADMIN,../net/genetlink.h) \
	$(call latmon-probe,GROUP_BITFIELD,cap_sys_admin,../net/genetlink.h) \
	$(call latmon-probe,CONTENTION,contention_begin,../trace/events/lock.h) \
	$(call latmon-probe,TIMER_SETUP_EVENT,hrtimer_setup,../trace/events/timer.h) \
	$(call latmon-probe,IPI_SENDERS,ipi_send_cpu,../trace/events/ipi.h) \
	$(call latmon-probe,IPI_FUNCTIONS,csd_function_entry,../trace/events/csd.h) \
	$(call latmon-probe,IRQ_COUNTS,IRQ_COUNT_TLB,../../arch/$(SRCARCH)/include/asm/hardirq.h) \
	$(call latmon-probe,HK_TYPE,HK_TYPE_DOMAIN,sched/isolation.h)
latmon-features += $(shell grep -qsw stack_trace_save_tsk $(objtree)/Module.symvers && \
	echo -DLATMON_HAVE_TASK_STACK_TRACE)

# As for the kernel's own tracers: each call would begin with ftrace's hook.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

ccflags-y := -I$(src)/include -I$(src)/kmod $(latmon-features)
ccflags-y += -DLATMON_VERSION='"$(latmon-version)"'
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
