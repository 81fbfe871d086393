/* SPDX-License-Identifier: GPL-2.0 */
/* Names user stacks on their way from a monitor to a capture. */
#ifndef LATMON_SYMBOLS_SYMBOLIZER_H
#define LATMON_SYMBOLS_SYMBOLIZER_H

#include "base/error.h"
#include "record/names.h"
#include "record/record.h"
#include "symbols/unwind.h"

/* Past this many bytes of records that wait for a file to load, the recorder waits too. */
#define SYMBOLIZER_MAX_BACKLOG (64 << 20)

struct symbolizer;

/*
 * Records that are offered come out at @deliver, in the same order, as soon as their files have
 * been read. @deliver gives them to a writer that has symbolizer_frames().
 */
int symbolizer_open(struct symbolizer **symbolizer, record_handler deliver, void *context,
		    struct error *error);

/* Begins to follow mappings as they change; until then it only has /proc. Before any sample. */
void symbolizer_follow_mappings(struct symbolizer *symbolizer);

/* Instead, for symbolizer_name_stack(): only those of programs that start from now on. */
void symbolizer_follow_execs(struct symbolizer *symbolizer);

/* Unwinds copies of stacks. Those of samples come from the monitor with @fd. Before any stack. */
void symbolizer_unwind(struct symbolizer *symbolizer, int fd);

/* One user stack of a stall or a cycle. */
struct stalled_stack {
	struct latmon_task task; /* a thread of its process */
	uint64_t start_ns, end_ns;
	unsigned int depth;
	bool cut;
	__u64 frames[LATMON_MAX_STALL_DEPTH]; /* by frame pointers */
	struct stack_copy *copy;	      /* or NULL */
};

/*
 * Waits for the files. Gives how many @symbols it has set, which last as long as the symbolizer,
 * and whether they are *@cut short.
 */
unsigned int symbolizer_name_stack(struct symbolizer *symbolizer, const struct stalled_stack *stack,
				   const struct symbol **symbols, bool *cut);

const struct user_frames *symbolizer_frames(const struct symbolizer *symbolizer);

/* These three return 0 or a failure of @deliver. */
int symbolizer_offer(struct symbolizer *symbolizer, const struct latmon_record *record);

/* Call it several times a second, once all records from before @done_ns have been offered. */
int symbolizer_poll(struct symbolizer *symbolizer, uint64_t done_ns);

/* Waits for the files, and delivers all that is left. */
int symbolizer_flush(struct symbolizer *symbolizer);

/* Whether names may be missing for a reason that the user should hear, which @notice gets. */
bool symbolizer_notice(const struct symbolizer *symbolizer, struct error *notice);

/* The same for code that was made at run time. */
bool symbolizer_jit_notice(const struct symbolizer *symbolizer, struct error *notice);

/* Whether any stack of a sample was cut short. */
bool symbolizer_saw_cut(const struct symbolizer *symbolizer);

/* Takes NULL too. */
void symbolizer_close(struct symbolizer *symbolizer);

#endif
