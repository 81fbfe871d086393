/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's side of the memory that latmon/scope.h writes to. Nothing in it is trusted. */
#ifndef LATMON_SOURCE_MODULE_COLLECTOR_H
#define LATMON_SOURCE_MODULE_COLLECTOR_H

#include "base/error.h"
#include "record/marks.h"
#include "record/record.h"

#define COLLECTOR_MIN_RING_SIZE (64U << 10) /* the largest page */
#define COLLECTOR_MAX_RING_SIZE (64U << 20)

struct collector;

/* @ring_size is the bytes for each thread: a power of two. Children inherit the memory. */
int collector_open(struct collector **result, size_t ring_size, struct error *error);

/* The value for LATMON_SCOPE_VARIABLE. */
const char *collector_address(const struct collector *collector);

/*
 * Hands over the new marks as records, and frees the slots of threads that are gone. @last stops
 * every slot. Returns 0, or what @handler failed with.
 */
int collector_drain(struct collector *collector, bool last, record_handler handler, void *context);

struct collector_counts {
	uint64_t marks;
	uint64_t lost; /* to full buffers and tables, or damaged */
};

struct collector_counts collector_counts(const struct collector *collector);

/* Takes NULL too. */
void collector_close(struct collector *collector);

#endif
