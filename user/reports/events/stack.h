/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel stack and the user stack below it, as one. */
#ifndef LATMON_REPORTS_EVENTS_STACK_H
#define LATMON_REPORTS_EVENTS_STACK_H

#include "record/names.h"
#include "record/record.h"

struct call_stack {
	const struct names *names;
	const __u64 *kernel, *user;
	unsigned int kernel_depth, depth; /* the second is that of both */
};

struct call_stack call_stack_of(const struct latmon_record *record, struct latmon_stack kernel,
				struct latmon_stack user, const struct names *names);

/* Where it blocked, without the scheduler's own frames. */
struct call_stack stall_stack(const struct latmon_stall *stall, const struct names *names);

/* Leaf first. NULL, or as from names_symbol(). */
const struct symbol *call_stack_symbol(const struct call_stack *stack, unsigned int index);

/* The first kernel frame that matches one of the @globs, which end in NULL; or kernel_depth. */
unsigned int call_stack_find(const struct call_stack *stack, const char *const *globs);

/* Appends "parse", "libc.so.6+0x1a2b" or "?". Unsanitized. */
void call_stack_describe_frame(char *buffer, size_t size, const struct call_stack *stack,
			       unsigned int index);

/* Writes "a < b < c" to an empty @buffer, with the first few frames of each part. Unsanitized. */
void call_stack_describe(char *buffer, size_t size, const struct call_stack *stack,
			 bool user_is_enough);

#endif
