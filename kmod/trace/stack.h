/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel stacks, as frames that give no address away, and the names of those frames. User stacks
 * go by frame pointers, since the kernel's own walker is not exported.
 */
#ifndef _LATMON_STACK_H
#define _LATMON_STACK_H

#include <linux/compiler.h>
#include <linux/types.h>

#include <latmon/uapi.h>

#define LATMON_STACK_DEPTH 16
#define LATMON_KEPT_STACKS 64

/* The most that an interrupt and latmon itself add on top of the interrupted code. */
#define LATMON_INTERRUPT_DEPTH 20

struct pt_regs;
struct task_struct;

struct latmon_frames {
	unsigned int depth;
	unsigned int user_depth; /* these follow the kernel's */
	u64 frame[LATMON_STACK_DEPTH];
};

/* The latest stacks of one CPU, known by ids that count from 1. Any CPU may read them. */
struct latmon_stacks {
	u32 last_id;
	u32 runs[LATMON_KEPT_STACKS]; /* the index of the run that each was taken in */
	struct latmon_frames kept[LATMON_KEPT_STACKS];
};

/* Where a task blocked. */
struct latmon_stall_stacks {
	unsigned int kernel_depth;
	unsigned int user_depth;
	bool kernel_cut;
	bool user_cut;
	u64 kernel[LATMON_MAX_STALL_DEPTH + LATMON_INTERRUPT_DEPTH];
	u64 user[LATMON_MAX_STALL_DEPTH];
};

/* Set once a monitor keeps copies of user stacks, and never taken back. */
extern void (*latmon_stack_copier)(struct task_struct *task, struct pt_regs *regs, u64 time_ns);

/* Outside latmon_read_lock(), wherever a user stack is taken for more than one monitor. */
static inline void latmon_user_stack_copy(struct task_struct *task, struct pt_regs *regs,
					  u64 time_ns)
{
	if (READ_ONCE(latmon_stack_copier))
		latmon_stack_copier(task, regs, time_ns);
}

void latmon_stack_init(void);
bool latmon_has_user_stack(const struct task_struct *task, struct pt_regs *regs);
bool latmon_stack_allowed(void);
u64 latmon_stack_frame(const void *function);
unsigned int latmon_stack_unwind(u64 *frames, unsigned int max_depth, struct pt_regs *regs,
				 bool *cut);
unsigned int latmon_user_stack_unwind(u64 *frames, unsigned int max_depth,
				      const struct task_struct *task, struct pt_regs *regs,
				      bool *cut);
u32 latmon_stack_put(void *record, u32 offset, struct latmon_stack *stack, const u64 *frames,
		     unsigned int depth);
u32 latmon_stacks_keep(struct latmon_stacks *stacks, struct pt_regs *regs, u32 run, bool user);
unsigned int latmon_stacks_since(const struct latmon_stacks *stacks, u32 run, unsigned int most);
void latmon_stacks_copy(const struct latmon_stacks *stacks, u32 id, struct latmon_frames *frames);
void latmon_stack_of_current(struct latmon_stall_stacks *stacks);
void latmon_stack_of_sleeper(struct latmon_stall_stacks *stacks, struct task_struct *task,
			     struct pt_regs *user_regs);
int latmon_stack_symbol(struct latmon_symbol *symbol);

#endif /* _LATMON_STACK_H */
