/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the callers in a copy of a stack, by the call frame information of ELF files. */
#ifndef LATMON_SYMBOLS_UNWIND_H
#define LATMON_SYMBOLS_UNWIND_H

#include <latmon/uapi.h>
#include <string.h>

#include "base/base.h"
#include "symbols/eh_frame.h"

/* It can hold secrets, and must never be written anywhere. */
struct stack_copy {
	struct latmon_stack_copy taken;
	uint8_t bytes[LATMON_MAX_STACK_COPY];
};

/* Asks the monitor with @fd for the one that @copy->taken describes. Returns whether it has that. */
bool stack_copy_fetch(struct stack_copy *copy, int fd);

/* The same where it describes several. */
bool stack_copy_fetch_commonest(struct stack_copy *copy, int fd);

/* The .eh_frame of one file. All zeros has none. */
struct call_frames {
	struct eh_frame eh;
	struct frame_rule *rules; /* those that were asked for */
};

void call_frames_clear(struct call_frames *frames);

/* The rules of nearly all code, for a caller to keep: where things are, from the CFA. */
struct quick_rule {
	int32_t cfa;		/* from the stack pointer */
	int16_t return_address; /* 0 if the rules are not of this kind */
	int16_t fp;		/* 0 if it keeps its value */
	bool by_fp;		/* @cfa is from the frame pointer instead */
};

/* For the code at @offset in the file with @frames. */
struct quick_rule call_frames_quick_rule(struct call_frames *frames, uint64_t offset);

/* One frame of a stack. */
struct unwinding {
	const struct stack_copy *copy;
	uint64_t address; /* within the instruction that it is at, which for a caller is the call */
	uint64_t ip, sp, fp, lr;
	bool lost_sp;  /* only frame pointers lead on from here */
	bool complete; /* it has no caller */
};

struct unwinding unwind_begin(const struct stack_copy *copy);

/*
 * Moves on to the caller, or returns false. The address is at @offset in the file with @frames.
 * Where that is NULL or silent, as for a JIT's code, it follows the frame pointer.
 */
bool unwind_step(struct unwinding *unwinding, struct call_frames *frames, uint64_t offset);

#ifdef __aarch64__
#define CODE_ADDRESS_MASK ((1ULL << 48) - 1) /* without a pointer authentication code */
#else
#define CODE_ADDRESS_MASK UINT64_MAX
#endif

static inline bool stack_copy_load(const struct stack_copy *copy, uint64_t address, uint64_t *value)
{
	const uint64_t offset = address - copy->taken.sp;

	if (offset >= copy->taken.buffer_size || copy->taken.buffer_size - offset < sizeof(*value))
		return false;
	memcpy(value, copy->bytes + offset, sizeof(*value));
	return true;
}

/* As unwind_step(), which is left to try if this returns false. */
static inline bool unwind_quickly(struct unwinding *unwinding, const struct quick_rule *rule)
{
	const uint64_t cfa = (rule->by_fp ? unwinding->fp : unwinding->sp) + rule->cfa;
	uint64_t ip;

	if (!rule->return_address || unwinding->lost_sp || cfa < unwinding->sp ||
	    !stack_copy_load(unwinding->copy, cfa + rule->return_address, &ip) || !ip)
		return false;
	if (rule->fp)
		stack_copy_load(unwinding->copy, cfa + rule->fp, &unwinding->fp);
	unwinding->ip = ip & CODE_ADDRESS_MASK;
	unwinding->address = unwinding->ip - 1;
	unwinding->sp = cfa;
	unwinding->lr = 0;
	return true;
}

#endif
