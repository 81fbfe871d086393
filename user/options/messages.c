// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "options/messages.h"

void print_notice(const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
}

int print_failure(const struct error *error)
{
	print_notice("%s", error->message);
	return STATUS_ERROR;
}

int flush_stream(FILE *out, struct error *error)
{
	if (fflush(out) || ferror(out))
		return error_set(error, errno ?: EIO, "cannot write the output: %m");
	return 0;
}

void exit_after_output(void)
{
	struct error error;

	exit(flush_output(&error) ? print_failure(&error) : STATUS_DONE);
}

void print_version(void)
{
	puts("latmon " LATMON_VERSION);
}
