// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpuset.h"
#include "base/text.h"

#define BLANKS	   " \t"
#define SEPARATORS ", \t\r\n"

/* FIRST-LAST:USED/GROUP takes the first USED CPUs of every GROUP. */
struct range {
	unsigned long first, last, used, group;
};

bool cpuset_has(const struct cpuset *set, unsigned int cpu)
{
	return cpu < CPUSET_LIMIT && (set->bits[cpu / 8] & (1U << cpu % 8));
}

void cpuset_add(struct cpuset *set, unsigned int cpu)
{
	if (cpu < CPUSET_LIMIT)
		set->bits[cpu / 8] |= 1U << cpu % 8;
}

void cpuset_remove(struct cpuset *set, unsigned int cpu)
{
	if (cpu < CPUSET_LIMIT)
		set->bits[cpu / 8] &= ~(1U << cpu % 8);
}

void cpuset_subtract(struct cpuset *set, const struct cpuset *unwanted)
{
	for (size_t i = 0; i < sizeof(set->bits); i++)
		set->bits[i] &= ~unwanted->bits[i];
}

unsigned int cpuset_count(const struct cpuset *set)
{
	unsigned int count = 0;

	cpuset_for_each(cpu, set)
		count++;
	return count;
}

unsigned int cpuset_next(const struct cpuset *set, unsigned int cpu)
{
	for (; cpu < CPUSET_LIMIT; cpu = (cpu | 7) + 1) {
		unsigned int rest = set->bits[cpu / 8] >> cpu % 8;

		if (rest)
			return cpu + __builtin_ctz(rest);
	}
	return CPUSET_LIMIT;
}

unsigned int cpuset_last(const struct cpuset *set)
{
	unsigned int highest = 0;

	cpuset_for_each(cpu, set)
		highest = cpu;
	return highest;
}

static bool scan_number(const char **text, unsigned int highest, unsigned long *number)
{
	char *end;

	if (toupper((unsigned char)**text) == 'N') {
		*number = highest;
		++*text;
		return true;
	}
	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return true;
}

static bool scan_sign(const char **text, char sign)
{
	const char *next = *text + strspn(*text, BLANKS);

	if (*next != sign)
		return false;
	*text = next + 1 + strspn(next + 1, BLANKS);
	return true;
}

static bool scan_range(const char **text, unsigned int highest, struct range *range)
{
	*range = (struct range){ .last = highest, .used = 1, .group = 1 };
	if (!strncasecmp(*text, "all", 3)) {
		*text += 3;
	} else {
		if (!scan_number(text, highest, &range->first))
			return false;
		range->last = range->first;
		if (scan_sign(text, '-') && !scan_number(text, highest, &range->last))
			return false;
	}
	if (scan_sign(text, ':') &&
	    !(scan_number(text, highest, &range->used) && scan_sign(text, '/') &&
	      scan_number(text, highest, &range->group)))
		return false;
	return !**text || strchr(SEPARATORS, **text);
}

/* Adds the range at *@text, and moves past it. */
static int parse_range(struct cpuset *set, const char **text, const struct cpuset *possible,
		       struct error *error)
{
	const char *part = *text;
	bool all = !strncasecmp(part, "all", 3);
	struct range range;
	char list[64];
	int length;

	if (!scan_range(text, cpuset_last(possible), &range))
		return error_set(error, EINVAL,
				 "'%.*s' is not a CPU or a range; a list looks like 0-3,8",
				 (int)MIN(strcspn(part, ","), 64), part);
	length = MIN(*text - part, 64);
	if (range.first > range.last)
		return error_set(error, EINVAL, "the range '%.*s' runs backwards", length, part);
	if (!range.used || range.used > range.group)
		return error_set(error, EINVAL, "'%.*s' needs a USED/GROUP such as 2/4", length,
				 part);
	for (unsigned long cpu = range.first; cpu <= range.last; cpu++) {
		bool exists = cpu < CPUSET_LIMIT && cpuset_has(possible, cpu);

		if (!exists && !all)
			return error_set(error, ERANGE,
					 "'%.*s' names a CPU that this machine lacks; it has %s",
					 length, part, cpuset_format(possible, list, sizeof(list)));
		if (exists && (cpu - range.first) % range.group < range.used)
			cpuset_add(set, cpu);
	}
	return 0;
}

int cpuset_parse(struct cpuset *set, const char *text, const struct cpuset *possible,
		 struct error *error)
{
	struct cpuset parsed = {};

	while (*(text += strspn(text, SEPARATORS))) {
		int err = parse_range(&parsed, &text, possible, error);

		if (err)
			return err;
	}
	if (!cpuset_count(&parsed))
		return error_set(error, EINVAL, "the CPU list is empty; a list looks like 0-3,8");
	*set = parsed;
	return 0;
}

bool cpuset_read_file(struct cpuset *set, const char *path)
{
	FILE *file = fopen(path, "re");
	char text[CPUSET_TEXT_SIZE];
	struct cpuset any;
	struct error ignored;

	memset(set, 0, sizeof(*set));
	memset(&any, 0xff, sizeof(any));
	if (!file)
		return false;
	/* An empty set reads as a blank line or "(null)", and neither parses. */
	if (fgets(text, sizeof(text), file))
		cpuset_parse(set, text, &any, &ignored);
	fclose(file);
	return true;
}

void cpuset_read(struct cpuset *set, const char *name)
{
	cpuset_read_file(set, text_printf("/sys/devices/system/cpu/%s", name).text);
}

static int read_isolated(struct cpuset *set, struct error *error)
{
	struct cpuset isolated, tickless;

	cpuset_read(&isolated, "isolated");
	cpuset_read(&tickless, "nohz_full");
	cpuset_for_each(cpu, &tickless)
		cpuset_add(&isolated, cpu);
	if (!cpuset_count(&isolated))
		return error_set(
			error, ENODATA,
			"no CPU is isolated; boot with isolcpus= or nohz_full=, or list the CPUs");
	*set = isolated;
	return 0;
}

int cpuset_parse_local(struct cpuset *set, const char *text, struct error *error)
{
	struct cpuset possible;

	if (text_is_word(text, "isolated"))
		return read_isolated(set, error);
	cpuset_read(&possible, "possible");
	/* Without sysfs, leave it to the module to refuse CPUs that do not exist. */
	if (!cpuset_count(&possible))
		memset(&possible, 0xff, sizeof(possible));
	return cpuset_parse(set, text, &possible, error);
}

char *cpuset_format(const struct cpuset *set, char *buffer, size_t size)
{
	unsigned int first = cpuset_next(set, 0);
	size_t length = 0;

	buffer[0] = '\0';
	while (first < CPUSET_LIMIT && length < size) {
		unsigned int last = first;

		while (cpuset_has(set, last + 1))
			last++;
		length +=
			snprintf(buffer + length, size - length, last > first ? "%s%u-%u" : "%s%u",
				 length ? "," : "", first, last);
		first = cpuset_next(set, last + 1);
	}
	if (length >= size && size >= sizeof("..."))
		memcpy(buffer + size - sizeof("..."), "...", sizeof("..."));
	return buffer;
}
