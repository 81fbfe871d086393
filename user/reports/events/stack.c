// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "reports/events/stack.h"

#define MAX_SHOWN 8 /* of each part, in a line of text */

struct call_stack call_stack_of(const struct latmon_record *record, struct latmon_stack kernel,
				struct latmon_stack user, const struct names *names)
{
	return (struct call_stack){ names, record_frames(record, kernel),
				    record_frames(record, user), kernel.depth,
				    kernel.depth + user.depth };
}

const struct symbol *call_stack_symbol(const struct call_stack *stack, unsigned int index)
{
	if (index < stack->kernel_depth)
		return names_symbol(stack->names, stack->kernel[index]);
	return names_user_symbol(stack->names, stack->user[index - stack->kernel_depth]);
}

unsigned int call_stack_find(const struct call_stack *stack, const char *const *globs)
{
	for (unsigned int i = 0; i < stack->kernel_depth; i++) {
		const struct symbol *symbol = call_stack_symbol(stack, i);

		for (const char *const *glob = globs; symbol && *glob; glob++)
			if (!fnmatch(*glob, symbol->function, 0))
				return i;
	}
	return stack->kernel_depth;
}

struct call_stack stall_stack(const struct latmon_stall *stall, const struct names *names)
{
	static const char *const scheduler[] = {
		"__switch_to*",	     "finish_task_switch*", "__schedule", "schedule",
		"rt_mutex_schedule", "schedule_rtlock",	    NULL
	};
	struct call_stack stack =
		call_stack_of(&stall->wait.header, stall->kernel, stall->user, names);
	unsigned int found;

	while ((found = call_stack_find(&stack, scheduler)) < stack.kernel_depth) {
		stack.kernel += found + 1;
		stack.kernel_depth -= found + 1;
		stack.depth -= found + 1;
	}
	return stack;
}

static bool is_known(const struct symbol *symbol)
{
	return symbol && (*symbol->function || *symbol->module);
}

void call_stack_describe_frame(char *buffer, size_t size, const struct call_stack *stack,
			       unsigned int index)
{
	const struct symbol *symbol = call_stack_symbol(stack, index);

	if (!is_known(symbol))
		text_append(buffer, size, "?");
	else if (*symbol->function)
		text_append(buffer, size, "%s", symbol->function);
	else
		text_append(buffer, size, "%s+0x%" PRIx64, basename(symbol->module),
			    symbol->address);
}

static void describe_frames(char *buffer, size_t size, const struct call_stack *stack,
			    unsigned int first, unsigned int end)
{
	bool in_gap = false;

	for (unsigned int i = first; i < MIN(end, first + MAX_SHOWN); i++) {
		const bool known = is_known(call_stack_symbol(stack, i));

		if (known || !in_gap) {
			text_append(buffer, size, "%s", *buffer ? " < " : "");
			call_stack_describe_frame(buffer, size, stack, i);
		}
		in_gap = !known;
	}
	if (end > first + MAX_SHOWN)
		text_append(buffer, size, " < ...");
}

void call_stack_describe(char *buffer, size_t size, const struct call_stack *stack,
			 bool user_is_enough)
{
	/* From these on, all calls and all faults look alike. */
	static const char *const entries[] = {
		"x64_sys_call", "do_syscall_64",   "entry_SYS*",	 "invoke_syscall*",
		"el0*",		"*exc_page_fault", "do_user_addr_fault", NULL
	};

	if (!user_is_enough || stack->depth == stack->kernel_depth ||
	    !is_known(call_stack_symbol(stack, stack->kernel_depth)))
		describe_frames(buffer, size, stack, 0,
				call_stack_find(stack, entries) ?: stack->kernel_depth);
	describe_frames(buffer, size, stack, stack->kernel_depth, stack->depth);
}
