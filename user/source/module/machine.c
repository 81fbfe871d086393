// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "source/module/machine.h"

struct machine_path machine_path(const char *root, const char *format, ...)
{
	struct machine_path path = {};
	va_list arguments;
	size_t length;

	text_append(path.text, sizeof(path.text), "%s", root);
	length = strlen(path.text);
	va_start(arguments, format);
	vsnprintf(path.text + length, sizeof(path.text) - length, format, arguments);
	va_end(arguments);
	return path;
}

bool machine_has(const char *root, const char *path)
{
	return !access(machine_path(root, "%s", path).text, F_OK);
}

static struct machine_line known_line(const char *text, size_t length)
{
	struct machine_line line = { .known = true };

	memcpy(line.text, text, MIN(length, sizeof(line.text) - 1));
	return line;
}

struct machine_line machine_field(const char *root, const char *path, const char *prefix)
{
	FILE *file = fopen(machine_path(root, "%s", path).text, "re");
	struct machine_line line = {};
	size_t length = strlen(prefix), size = 0;
	char *text = NULL;

	if (!file)
		return line;
	while (!line.known && getline(&text, &size, file) >= 0)
		if (!strncmp(text, prefix, length))
			line = known_line(text + length, strcspn(text + length, "\r\n"));
	free(text);
	fclose(file);
	return line;
}

struct machine_line machine_read(const char *root, const char *path)
{
	return machine_field(root, path, "");
}

/* Of a file that lists the choices, with the one in force between the two @brackets. */
static struct machine_line read_choice(const char *root, const char *path, const char *brackets)
{
	const struct machine_line line = machine_read(root, path);
	const char *choice = strchr(line.text, brackets[0]);

	if (!choice)
		return (struct machine_line){};
	return known_line(choice + 1, strcspn(choice + 1, brackets));
}

struct machine_line machine_preemption(const char *root, const char *version)
{
	struct machine_line choice;

	if (strstr(version, "PREEMPT_RT"))
		return (struct machine_line){ true, "rt" };
	/* A kernel built for "none" or "voluntary" does not say which. */
	if (!strstr(version, "PREEMPT"))
		return (struct machine_line){ true, "none/voluntary" };
	if (!strstr(version, "PREEMPT_DYNAMIC"))
		return (struct machine_line){ true, "full" };
	choice = read_choice(root, "/sys/kernel/debug/sched/preempt", "()");
	return choice.known ? choice : (struct machine_line){ false, "dynamic" };
}

struct machine_line machine_lockdown(const char *root)
{
	return read_choice(root, "/sys/kernel/security/lockdown", "[]");
}

const char *machine_signature_enforcer(const char *root)
{
	const struct machine_line lockdown = machine_lockdown(root);

	if (lockdown.known && strcmp(lockdown.text, "none") != 0)
		return "lockdown";
	if (machine_read(root, "/sys/module/module/parameters/sig_enforce").text[0] == 'Y')
		return "module.sig_enforce";
	return NULL;
}
