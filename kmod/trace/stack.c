// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/random.h>
#include <linux/security.h>
#include <linux/stacktrace.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

#include "compat.h"
#include "trace/stack.h"

/* Added to every address, so that CAP_PERFMON does not learn where the kernel is. */
static u64 frame_key __ro_after_init;

void (*latmon_stack_copier)(struct task_struct *task, struct pt_regs *regs, u64 time_ns);

void __init latmon_stack_init(void)
{
	frame_key = get_random_u64();
}

/* May log, so not for probes. */
bool latmon_stack_allowed(void)
{
	return !security_locked_down(LOCKDOWN_PERF);
}

u64 latmon_stack_frame(const void *function)
{
	return (uintptr_t)function + frame_key;
}

/*
 * From a hard interrupt: the stack of the kernel code that @regs says it interrupted. Some
 * interrupts save no @regs, and then it begins with their own frames. @frames has room
 * for LATMON_INTERRUPT_DEPTH more than @max_depth. Returns the depth.
 */
unsigned int latmon_stack_unwind(u64 *frames, unsigned int max_depth, struct pt_regs *regs,
				 bool *cut)
{
	const unsigned int room = max_depth + LATMON_INTERRUPT_DEPTH;
	unsigned int count = 0, depth = 0, i = 0;

	*cut = false;
	if (regs && user_mode(regs))
		return 0;
#ifdef CONFIG_STACKTRACE
	count = stack_trace_save((unsigned long *)frames, room, 0);
#endif
	if (regs) {
		while (i < count && frames[i] != instruction_pointer(regs))
			i++;
		*cut = i++ == count;
		frames[depth++] = instruction_pointer(regs) + frame_key;
	}
	/* A return address can lie past the end of the function that made the call. */
	while (i < count && depth < max_depth)
		frames[depth++] = frames[i++] - 1 + frame_key;
	*cut |= i < count || count == room;
	return depth;
}

bool latmon_has_user_stack(const struct task_struct *task, struct pt_regs *regs)
{
	return task->mm && user_mode(regs) &&
	       !(task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER | PF_EXITING));
}

/* The same on x86-64 and arm64. */
struct frame_record {
	u64 caller;
	u64 return_address;
};

/*
 * It takes no fault, so a page that is not present ends the walk, as does a @task whose memory is
 * not the current one. The task controls all that is read. Returns the depth, and sets *@cut unless the chain came to its end.
 */
unsigned int latmon_user_stack_unwind(u64 *frames, unsigned int max_depth,
				      const struct task_struct *task, struct pt_regs *regs,
				      bool *cut)
{
	struct frame_record record;
	unsigned int depth = 0;
	u64 floor;

	*cut = false;
	if (!latmon_has_user_stack(task, regs))
		return 0;
	frames[depth++] = instruction_pointer(regs);
	*cut = true;
	if (latmon_regs_are_32bit(regs) || task->mm != current->mm)
		return depth;

	floor = user_stack_pointer(regs);
	for (record.caller = frame_pointer(regs); record.caller; depth++) {
		const u64 address = record.caller;

		/* Stacks grow down, which also rules out a loop. */
		if (depth == max_depth || address < floor || !IS_ALIGNED(address, sizeof(u64)) ||
		    !latmon_peek_user(&record, u64_to_user_ptr(address), sizeof(record)) ||
		    !record.return_address)
			return depth;
		frames[depth] = latmon_strip_user_address(record.return_address) - 1;
		floor = address + sizeof(record);
	}
	/* Code without frame pointers may just have had 0 in the register. */
	*cut = depth == 1;
	return depth;
}

/* With @user, the user stack gets half of the room, or whatever the kernel's leaves. */
static void capture(struct latmon_frames *frames, struct pt_regs *regs, bool user)
{
	u64 all[LATMON_STACK_DEPTH + LATMON_INTERRUPT_DEPTH];
	bool cut;

	frames->depth = regs ? latmon_stack_unwind(all, LATMON_STACK_DEPTH >> user, regs, &cut) : 0;
	memcpy(frames->frame, all, frames->depth * sizeof(*all));
	frames->user_depth = 0;
	if (user)
		frames->user_depth = latmon_user_stack_unwind(frames->frame + frames->depth,
							      LATMON_STACK_DEPTH - frames->depth,
							      current, task_pt_regs(current), &cut);
}

#ifdef CONFIG_X86
/* An irq_work has no get_irq_regs() here, but the unwinder comes across them. */
static unsigned int unwind_interrupted(u64 *frames, unsigned int max_depth, bool *cut)
{
	struct unwind_state state;
	unsigned int depth = 0;

	unwind_start(&state, current, NULL, NULL);
	while (!unwind_done(&state) && !unwind_get_entry_regs(&state, NULL))
		unwind_next_frame(&state);
	for (; !unwind_done(&state) && depth < max_depth; unwind_next_frame(&state)) {
		const unsigned long address = unwind_get_return_address(&state);

		if (!address)
			break;
		frames[depth] = address - !!depth + frame_key;
		depth++;
	}
	*cut = depth == max_depth || unwind_error(&state);
	return depth;
}
#else
static unsigned int unwind_interrupted(u64 *frames, unsigned int max_depth, bool *cut)
{
	return latmon_stack_unwind(frames, max_depth, get_irq_regs(), cut);
}
#endif

/* From an irq_work: the stacks that it interrupted, without the frames of a probe that queued it. */
void latmon_stack_of_current(struct latmon_stall_stacks *stacks)
{
	const unsigned int depth =
		unwind_interrupted(stacks->kernel, LATMON_MAX_STALL_DEPTH, &stacks->kernel_cut);
	unsigned int own = 0;

	while (own < depth && within_module(stacks->kernel[own] - frame_key, THIS_MODULE))
		own++;
	stacks->kernel_depth = depth - own;
	memmove(stacks->kernel, stacks->kernel + own, stacks->kernel_depth * sizeof(u64));
	stacks->user_depth = latmon_user_stack_unwind(stacks->user, LATMON_MAX_STALL_DEPTH, current,
						      task_pt_regs(current), &stacks->user_cut);
}

/* Older kernels do not export stack_trace_save_tsk(), and only x86 has another way. */
static unsigned int save_sleeper(unsigned long *frames, unsigned int room, struct task_struct *task)
{
#if defined(LATMON_HAVE_TASK_STACK_TRACE)
	return stack_trace_save_tsk(task, frames, room, 0);
#elif defined(CONFIG_X86)
	struct unwind_state state;
	unsigned int count = 0;

	/* Nor put_task_stack(). A sleeper's stack stays for as long as it cannot be woken. */
	raw_spin_lock_irq(&task->pi_lock);
	if (latmon_task_is_asleep(task)) {
		unwind_start(&state, task, NULL, NULL);
		/* The last step gives 0 for user mode, which as a frame would give frame_key away. */
		while (count < room && (frames[count] = unwind_get_return_address(&state))) {
			count++;
			unwind_next_frame(&state);
		}
	}
	raw_spin_unlock_irq(&task->pi_lock);
	return count;
#else
	return 0;
#endif
}

/* The caller checks afterwards that @task has not run meanwhile. */
void latmon_stack_of_sleeper(struct latmon_stall_stacks *stacks, struct task_struct *task,
			     struct pt_regs *user_regs)
{
	const unsigned int count =
		save_sleeper((unsigned long *)stacks->kernel, LATMON_MAX_STALL_DEPTH + 1, task);
	unsigned int i;

	stacks->kernel_cut = count > LATMON_MAX_STALL_DEPTH;
	stacks->kernel_depth = count - stacks->kernel_cut;
	for (i = 0; i < stacks->kernel_depth; i++)
		stacks->kernel[i] += frame_key - 1;
	stacks->user_depth = latmon_user_stack_unwind(stacks->user, LATMON_MAX_STALL_DEPTH, task,
						      user_regs, &stacks->user_cut);
}

/* Puts frames at @offset in a record, with @stack pointing to them. Returns the offset after. */
u32 latmon_stack_put(void *record, u32 offset, struct latmon_stack *stack, const u64 *frames,
		     unsigned int depth)
{
	if (depth) {
		stack->offset = offset;
		stack->depth = depth;
		memcpy(record + offset, frames, depth * sizeof(*frames));
	}
	return offset + depth * sizeof(*frames);
}

u32 latmon_stacks_keep(struct latmon_stacks *stacks, struct pt_regs *regs, u32 run, bool user)
{
	const u32 id = stacks->last_id + 1;

	WRITE_ONCE(stacks->runs[id % LATMON_KEPT_STACKS], run);
	WRITE_ONCE(stacks->last_id, id);
	/* Condemn the old stack before overwriting it. Pairs with latmon_stacks_copy(). */
	smp_wmb();
	capture(&stacks->kept[id % LATMON_KEPT_STACKS], regs, user);
	/* And finish it before the caller hands out its id. Pairs with the same. */
	smp_wmb();
	return id;
}

/* How many stacks were taken in @run or later, up to @most. */
unsigned int latmon_stacks_since(const struct latmon_stacks *stacks, u32 run, unsigned int most)
{
	const u32 last_id = READ_ONCE(stacks->last_id);
	unsigned int count = 0;

	while (count < min(most, last_id) &&
	       (s32)(READ_ONCE(stacks->runs[(last_id - count) % LATMON_KEPT_STACKS]) - run) >= 0)
		count++;
	return count;
}

/* Gives an empty stack for id 0, and for one that has been overwritten. */
void latmon_stacks_copy(const struct latmon_stacks *stacks, u32 id, struct latmon_frames *frames)
{
	/* Pairs with the second barrier in latmon_stacks_keep(). */
	smp_rmb();
	*frames = stacks->kept[id % LATMON_KEPT_STACKS];
	/* Pairs with the first. */
	smp_rmb();
	if (!id || READ_ONCE(stacks->last_id) - id >= LATMON_KEPT_STACKS)
		frames->depth = frames->user_depth = 0;
}

/* Fills in the names for @symbol->frame. The caller has asked latmon_stack_allowed(). */
int latmon_stack_symbol(struct latmon_symbol *symbol)
{
	char text[KSYM_SYMBOL_LEN];
	char *rest = text;

	/* This gives "function [module]", or the address if it knows no name. */
	sprint_symbol_no_offset(text, symbol->frame - frame_key);
	if (!text[0] || str_has_prefix(text, "0x"))
		return -ENOENT;
	strscpy_pad(symbol->function, strsep(&rest, " "), sizeof(symbol->function));
	strsep(&rest, "[");
	strscpy_pad(symbol->module, strsep(&rest, "]") ?: "", sizeof(symbol->module));
	return 0;
}
