/* SPDX-License-Identifier: GPL-2.0 */
/* The record stream: what a live monitor and a saved capture both deliver. */
#ifndef LATMON_LIB_RECORD_H
#define LATMON_LIB_RECORD_H

#include <latmon/uapi.h>

#include "lib/base.h"

/*
 * Receives each record, which has passed record_is_valid() and lasts only for the call. Skip
 * unknown types. Returns 0, or -errno to stop the stream.
 */
typedef int (*record_handler)(void *context, const struct latmon_record *record);

/* Whether @record fits in @available bytes, with all its parts inside and its names ended. */
bool record_is_valid(const struct latmon_record *record, size_t available);

/* When it happened; 0 if it does not say. */
static inline uint64_t record_time(const struct latmon_record *record)
{
	bool has_time = record->type != LATMON_RECORD_PAD &&
			record->size >= sizeof(*record) + sizeof(__u64);

	return has_time ? *(const __u64 *)(record + 1) : 0;
}

/* A wait's delay or a tick's lateness; otherwise 0. */
uint64_t record_delay(const struct latmon_record *record);

/* Whether it is at or over its threshold, which an unfinished wait need not be. */
bool wait_is_outlier(const struct latmon_wait *wait, const struct latmon_config *config);

/* A copy to free(), or NULL. */
struct latmon_record *record_copy(const struct latmon_record *record);

/* The record as its own type, or NULL if it has another. */
static inline const struct latmon_wait *record_as_wait(const struct latmon_record *record)
{
	return record->type == LATMON_RECORD_WAIT ? (const void *)record : NULL;
}

static inline const struct latmon_tick *record_as_tick(const struct latmon_record *record)
{
	return record->type == LATMON_RECORD_TICK ? (const void *)record : NULL;
}

static inline const struct latmon_lost *record_as_lost(const struct latmon_record *record)
{
	return record->type == LATMON_RECORD_LOST ? (const void *)record : NULL;
}

static inline const struct latmon_period *record_as_period(const struct latmon_record *record)
{
	return record->type == LATMON_RECORD_PERIOD ? (const void *)record : NULL;
}

/* Or a BLOCK. */
static inline const struct latmon_sample *record_as_sample(const struct latmon_record *record)
{
	bool matches = record->type == LATMON_RECORD_SAMPLE || record->type == LATMON_RECORD_BLOCK;

	return matches ? (const void *)record : NULL;
}

static inline const struct latmon_switch *record_as_switch(const struct latmon_record *record)
{
	return record->type == LATMON_RECORD_SWITCH ? (const void *)record : NULL;
}

/* True of nearly every switch, and a quick way to know that record_is_valid() is too. */
static inline bool record_is_plain_switch(const struct latmon_record *record, size_t available)
{
	const struct latmon_switch *change = (const void *)record;

	return available >= sizeof(*change) && record->type == LATMON_RECORD_SWITCH &&
	       record->size == sizeof(*change) && !change->prev.comm[LATMON_COMM_LEN - 1] &&
	       !change->next.comm[LATMON_COMM_LEN - 1];
}

static inline const struct latmon_syscall *record_as_syscall(const struct latmon_record *record)
{
	return record->type == LATMON_RECORD_SYSCALL ? (const void *)record : NULL;
}

/* @index is below @wait->cause_count. */
const struct latmon_cause *record_cause(const struct latmon_wait *wait, unsigned int index);

/* The @stack.depth frames of one of @record's stacks, leaf first. */
const __u64 *record_frames(const struct latmon_record *record, struct latmon_stack stack);

#endif
