// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/base.h"
#include "reports/syscalls/waiting.h"

/* Not read() or recvfrom(), which as often wait for a disk or an answer. Locks show as stalls. */
static const char *const waiting_calls[] = {
	"accept",	   "accept4",	    "clock_nanosleep", "epoll_pwait",
	"epoll_pwait2",	   "epoll_wait",    "futex",	       "futex_wait",
	"futex_waitv",	   "io_getevents",  "io_pgetevents",   "io_uring_enter",
	"mq_timedreceive", "msgrcv",	    "nanosleep",       "_newselect",
	"pause",	   "poll",	    "ppoll",	       "pselect6",
	"restart_syscall", "rt_sigsuspend", "rt_sigtimedwait", "select",
	"sigsuspend",	   "wait4",	    "waitid",	       "waitpid",
};

bool syscall_waits_for_work(const char *name)
{
	const char *wide = strstr(name, "_time64");
	const size_t length = wide ? (size_t)(wide - name) : strcspn(name, " ");

	for (size_t i = 0; i < ARRAY_SIZE(waiting_calls); i++)
		if (!strncmp(name, waiting_calls[i], length) && !waiting_calls[i][length])
			return true;
	return false;
}
