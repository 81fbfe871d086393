/* SPDX-License-Identifier: GPL-2.0 */
/* Records as the key=value lines that uapi.h specifies. */
#ifndef _LATMON_TEXT_H
#define _LATMON_TEXT_H

#include <linux/cpumask.h>
#include <linux/sizes.h>

#include <latmon/uapi.h>

/* More than the longest line: six full stacks of the longest names, or 8,192 scattered CPUs. */
#define LATMON_TEXT_SIZE SZ_32K

struct latmon_text {
	char *buffer;
	size_t length;
};

/* Each replaces the text with one whole line. */
void latmon_text_header(struct latmon_text *text, const struct latmon_config *config,
			const struct cpumask *cpus, u64 start_ns);
void latmon_text_record(struct latmon_text *text, const struct latmon_record *record);

#endif /* _LATMON_TEXT_H */
