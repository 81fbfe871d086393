/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the callers in a copy of a stack, by the call frame information of ELF files. */
#ifndef LATMON_SYMBOLS_UNWIND_H
#define LATMON_SYMBOLS_UNWIND_H

#include <elfutils/libdw.h>
#include <latmon/uapi.h>

#include "base/base.h"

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
	Elf *elf;
	Dwarf_CFI *cfi;
	struct frame_rule *rules; /* those that were asked for */
};

/* Needs @fd no longer once it returns. A damaged file has none. See eh_frame_open(). */
void call_frames_read(struct call_frames *frames, int fd, size_t *total);
void call_frames_clear(struct call_frames *frames);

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

#endif
