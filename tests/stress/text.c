// SPDX-License-Identifier: GPL-2.0
/* A reader of text, as cat is. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stress.h"

/* @key is like " cpu=". A line without it gives 0. */
static uint64_t field(const char *line, const char *key)
{
	const char *found = strstr(line, key);

	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

static bool is_of_type(const char *line, const char *type)
{
	return !strncmp(line, type, strlen(type));
}

static uint64_t sum_of_causes(const char *line)
{
	uint64_t sum_ns = 0;
	char key[32];

	for (unsigned int i = 0;; i++) {
		snprintf(key, sizeof(key), " cause%u_ns=", i);
		line = strstr(line, key);
		if (!line)
			return sum_ns;
		sum_ns += field(line, key);
	}
}

static void take_line(struct monitor *monitor, const char *line)
{
	const uint64_t cpu = field(line, " cpu=");

	REQUIRE(is_of_type(line, "type=") && strchr(line, '\n') && cpu < board->cpus, "%s", line);
	if (is_of_type(line, "type=start "))
		return;
	if (is_of_type(line, "type=lost ")) {
		monitor->read[cpu].lost += field(line, " count=");
		monitor->read[cpu].produced += field(line, " count=");
		return;
	}
	monitor->read[cpu].produced++;
	board->counts[DELIVERED]++;
	if (!strstr(line, " delay_ns="))
		return;
	audit_length(monitor,
		     field(line, is_of_type(line, "type=wait ") ? " wait_ns=" : " delay_ns="),
		     line);
	audit_delay(field(line, " delay_ns="));
	if (monitor->flags & LATMON_CONFIG_CAUSES)
		REQUIRE(sum_of_causes(line) == field(line, " delay_ns="), "%s", line);
}

void read_text(struct monitor *monitor)
{
	static char buffer[16384];
	FILE *stream = fdopen(monitor->fd, "r");
	char *line = NULL;
	size_t size = 0;

	/* Reads of an odd size end in the middle of lines. */
	if (!stream || setvbuf(stream, buffer, _IOFBF, 200 + random_below(sizeof(buffer) - 200)))
		err(1, "opening a stream");
	while (getline(&line, &size, stream) > 0)
		take_line(monitor, line);
	if (ferror(stream))
		err(1, "read");
	free(line);
}
