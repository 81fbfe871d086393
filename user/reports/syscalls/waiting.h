/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls whose sleep says how idle a program is, and not how slow. */
#ifndef LATMON_REPORTS_SYSCALLS_WAITING_H
#define LATMON_REPORTS_SYSCALLS_WAITING_H

#include <stdbool.h>

/* @name is as from syscall_name(), and may have more words after it. */
bool syscall_waits_for_work(const char *name);

#endif
