// SPDX-License-Identifier: GPL-2.0
#include "monitor/waiting_calls.h"

enum {
	PLAIN = 1,
	ON_FD,
	READ_FD,
	POLL,
	EPOLL,
	SELECT,
	SLEEP,
	CLOCK_SLEEP,
	FUTEX,
	YIELD,
	SIGNAL_WAIT,
	SUSPEND,
};

/* Not wait4(): a shell that runs one program after another is no loop. */
const u8 latmon_waiting_calls[NR_syscalls] = {
	[__NR_read] = READ_FD,
	[__NR_readv] = ON_FD,
	[__NR_write] = ON_FD,
	[__NR_writev] = ON_FD,
	[__NR_ioctl] = ON_FD,
	[__NR_recvfrom] = ON_FD,
	[__NR_recvmsg] = ON_FD,
	[__NR_recvmmsg] = ON_FD,
	[__NR_accept] = ON_FD,
	[__NR_accept4] = ON_FD,
	[__NR_mq_timedreceive] = ON_FD,
	[__NR_io_uring_enter] = ON_FD,
	[__NR_msgrcv] = PLAIN,
	[__NR_semop] = PLAIN,
	[__NR_semtimedop] = PLAIN,
	[__NR_io_getevents] = PLAIN,
	[__NR_restart_syscall] = PLAIN,
	[__NR_ppoll] = POLL,
	[__NR_epoll_pwait] = EPOLL,
	[__NR_pselect6] = SELECT,
	[__NR_nanosleep] = SLEEP,
	[__NR_clock_nanosleep] = CLOCK_SLEEP,
	[__NR_futex] = FUTEX,
	[__NR_sched_yield] = YIELD,
	[__NR_rt_sigtimedwait] = SIGNAL_WAIT,
	[__NR_rt_sigsuspend] = SUSPEND,
#ifdef __NR_poll
	[__NR_poll] = POLL,
	[__NR_epoll_wait] = EPOLL,
	[__NR_select] = SELECT,
	[__NR_pause] = SUSPEND,
#endif
#ifdef __NR_epoll_pwait2
	[__NR_epoll_pwait2] = EPOLL,
#endif
#ifdef __NR_futex_waitv
	[__NR_futex_waitv] = PLAIN,
#endif
};

static bool identify_futex(struct latmon_call_id *id, const unsigned long args[6])
{
	const int command = args[1] & FUTEX_CMD_MASK;

	id->flags = LATMON_LOOP_FUTEX;
	/* glibc's condition variables wait on each of two adjacent words in turn. */
	id->object = command == FUTEX_WAIT ? args[0] : round_down(args[0], sizeof(u64));
	return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET ||
	       command == FUTEX_WAIT_REQUEUE_PI;
}

/* By its first descriptor. The task has just written that, so its page is there. */
static void identify_poll(struct latmon_call_id *id, const unsigned long args[6])
{
	u32 fd;

	id->flags = LATMON_CALL_ALWAYS;
	if (!args[1]) {
		id->flags = LATMON_CALL_SLEEP;
	} else if (latmon_peek_user(&fd, (const void __user *)args[0], sizeof(fd))) {
		id->flags |= LATMON_LOOP_FD;
		id->object = fd;
	}
}

bool latmon_call_identify(struct latmon_call_id *id, struct pt_regs *regs, unsigned int nr)
{
	const u8 type = latmon_call_type(nr);
	unsigned long args[6];

	syscall_get_arguments(current, regs, args);
	*id = (struct latmon_call_id){ .nr = nr };
	switch (type) {
	case EPOLL:
		id->flags = LATMON_CALL_ALWAYS | LATMON_CALL_QUICK;
		fallthrough;
	case READ_FD:
	case ON_FD:
		id->flags |= LATMON_LOOP_FD | (type == READ_FD ? LATMON_CALL_ONE_FILE : 0);
		id->object = (u32)args[0];
		break;
	case POLL:
		identify_poll(id, args);
		break;
	case SELECT:
		id->flags = (u32)args[0] ? LATMON_CALL_ALWAYS : LATMON_CALL_SLEEP;
		break;
	case CLOCK_SLEEP:
		/* usleep() in mid-cycle is this call too, with a relative time. */
		id->object = args[1] & TIMER_ABSTIME;
		fallthrough;
	case SLEEP:
		id->flags = LATMON_CALL_SLEEP | (id->object ? LATMON_CALL_TIMER : 0);
		break;
	case FUTEX:
		return identify_futex(id, args);
	case YIELD:
		id->flags = LATMON_CALL_ALWAYS | LATMON_CALL_TIMER;
		return current->policy == SCHED_DEADLINE;
	case SIGNAL_WAIT:
	case SUSPEND:
		id->flags = LATMON_CALL_ONE_FILE | (type == SUSPEND ? LATMON_CALL_SIGNAL : 0);
		break;
	}
	return type;
}

/*
 * A periodic one is armed again, for a fixed time, as its expiry is read or its signal is taken.
 * The timer that a quota can start as the task goes to sleep there is @relative.
 */
bool latmon_call_sets_timers(bool relative)
{
	const unsigned long nr = syscall_get_nr(current, task_pt_regs(current));
	const u8 type = relative ? 0 : latmon_call_type(nr);

	return type == READ_FD || type == SIGNAL_WAIT || type == SUSPEND ||
	       nr == __NR_timerfd_settime || nr == __NR_timer_settime || nr == __NR_setitimer;
}
