/* SPDX-License-Identifier: GPL-2.0 */
/* Running COMMAND, held back until measuring has started. */
#ifndef LATMON_OPTIONS_CHILD_H
#define LATMON_OPTIONS_CHILD_H

#include <sys/types.h>

#include "base/error.h"

/* All zeros is no child, for which every function here does nothing. */
struct child {
	pid_t pid;  /* 0 once it has been reaped */
	int status; /* from waitpid(), once it has */
	int socket; /* it blocks on the other end until its release, and sends execvp()'s errno */
	uint64_t released_ns; /* by monotonic_ns() */
	bool exec_failed;
	const char *name;
};

enum child_io {
	CHILD_IO_SHARED, /* our own input and output */
	CHILD_IO_STDERR, /* its output goes to standard error, as ours is for a program */
	CHILD_IO_NULL,	 /* all three are /dev/null, as the terminal is taken */
};

/* Whether execvp() would find an executable file. */
bool program_exists(const char *program);

/* Forks. The child has no signal blocked, and gets SIGTERM if we die. */
int child_spawn(struct child *child, char **command, enum child_io io, struct error *error);

/* Lets it exec unless it has already, and tells why if that fails. */
int child_release(struct child *child, struct error *error);

/* Reaps it without blocking. True if there was a child and it has ended. */
bool child_has_ended(struct child *child);

/* Waits for any number of children, while @is_running and for at most two seconds. */
void child_grant_grace(bool (*is_running)(void *context), void *context);

/* Gives it two seconds to end by itself. True if it is gone. */
bool child_linger(struct child *child);

/* Ends it if it still runs: SIGTERM, and SIGKILL two seconds later. */
void child_terminate(struct child *child);

/* Whether it ended with a signal or a status other than 0, which @error then tells. */
bool child_failed(const struct child *child, struct error *error);

#endif
