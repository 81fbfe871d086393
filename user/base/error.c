// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

int error_set(struct error *error, int code, const char *format, ...)
{
	char raw[sizeof(error->message)];
	va_list arguments;

	errno = code;
	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	text_sanitize(error->message, sizeof(error->message), raw);
	return -code;
}
