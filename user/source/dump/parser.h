/* SPDX-License-Identifier: GPL-2.0 */
/* One line of a dump into a record or a description. The reverse of kmod/abi/text.c. */
#ifndef LATMON_SOURCE_DUMP_PARSER_H
#define LATMON_SOURCE_DUMP_PARSER_H

#include "source/builder.h"
#include "source/info.h"
#include "source/name_store.h"

#define DUMP_MAX_PAIRS 512

/* Start with zeros and @names. */
struct dump_parser {
	struct name_store *names;
	bool damaged; /* the latest line lacks a key, or has a bad value */
	size_t count;
	size_t cursor; /* keys are mostly asked for in the order that they come */
	struct {
		const char *key;
		char *value;
	} pairs[DUMP_MAX_PAIRS];
	union record_builder record;
};

/* Both cut @line up in place. The first returns the dump's schema. */
uint64_t dump_parse_start(struct dump_parser *parser, char *line,
			  struct capture_description *description);
void dump_parse_record(struct dump_parser *parser, char *line, enum latmon_record_type type);

#endif
