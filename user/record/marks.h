/* SPDX-License-Identifier: GPL-2.0 */
/* The records that the recorder makes of a program's marks. They join the module's in a capture. */
#ifndef LATMON_RECORD_MARKS_H
#define LATMON_RECORD_MARKS_H

#define LATMON_SCOPE_DISABLE /* only the layout is wanted */
#include <latmon/scope.h>
#include <latmon/uapi.h>

#include "base/base.h"

#define RECORD_SITE LATMON_RECORD_USER
#define RECORD_MARK (LATMON_RECORD_USER + 1)

/* In a capture's description, beside the LATMON_CONFIG_* flags. */
#define CAPTURE_SCOPES LATMON_CONFIG_USER

/* Kinds beside enum latmon_scope_kind. Like its START, they have no site. */
#define MARK_STOP     0x80 /* the thread is gone, or the recording over */
#define MARK_UNPLACED 0x81 /* @lost marks of threads that got no slot */
#define MARK_DAMAGED  0x82 /* @lost marks of this slot that made no sense */

#define SITE_TAG_SIZE  sizeof(((struct latmon_scope_site *)NULL)->tag)
#define SITE_FILE_SIZE sizeof(((struct latmon_scope_site *)NULL)->file)

/* Comes once, before the first mark that names it. */
struct site_record {
	struct latmon_record header;
	uint64_t time_ns;
	uint32_t site;
	uint32_t line;
	char tag[SITE_TAG_SIZE];
	char file[SITE_FILE_SIZE];
};

/* Those of one slot come in order of time, but later than the module's records of that time. */
struct mark_record {
	struct latmon_record header;
	uint64_t time_ns;
	uint32_t tid, pid; /* LATMON_NONE in another PID namespace */
	uint32_t lost;	   /* marks that were dropped just before it */
	uint16_t slot;	   /* stands for its thread, from a START to a STOP */
	uint16_t site;
	uint16_t kind;
	uint16_t important;
	uint32_t reserved;
};

static inline const struct site_record *record_as_site(const struct latmon_record *record)
{
	return record->type == RECORD_SITE ? (const void *)record : NULL;
}

static inline const struct mark_record *record_as_mark(const struct latmon_record *record)
{
	return record->type == RECORD_MARK ? (const void *)record : NULL;
}

#endif
