/* SPDX-License-Identifier: GPL-2.0 */
/* A failure in words, for the caller to show. Functions that take one return -errno. */
#ifndef LATMON_BASE_ERROR_H
#define LATMON_BASE_ERROR_H

#include "base/base.h"

struct error {
	char message[512]; /* cause and remedy: one line, safe for a terminal, no full stop */
};

/* Sets the message and returns -@code. "%m" is the text of @code. */
int error_set(struct error *error, int code, const char *format, ...) __printf(3, 4);

#endif
