// SPDX-License-Identifier: GPL-2.0
/*
 * libdw finds and decodes the rules. dwfl_thread_getframes() cannot apply them here: it decodes
 * them again for each frame, and wants its own list of modules for each process.
 */
#include <dwarf.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "symbols/unwind.h"

/* DWARF's numbers. x86-64 has no link register, and its rules put the return address there. */
#ifdef __aarch64__
enum {
	FP = 29,
	LR = 30,
	SP = 31,
	IP = 32
};
#define RECORD_ENDS_FRAME false
#else
enum {
	FP = 6,
	SP = 7,
	IP = 16,
	LR = -1
};
#define RECORD_ENDS_FRAME true
#endif

#define MAX_OPERATIONS 10 /* the rule of a PLT has 9 */
#define MAX_VOTES      32
#define MAX_RULES      32768

struct expression {
	int count; /* 0 if the register keeps its value, and -1 if that is lost */
	struct operation {
		uint8_t atom;
		uint8_t reg;
		int32_t number;
	} operations[MAX_OPERATIONS];
};

struct frame_rule {
	uint64_t offset;
	bool known;
	bool outermost;
	bool signal; /* the caller was interrupted, and made no call */
	struct expression cfa, fp, return_address;
	UT_hash_handle hh;
};

bool stack_copy_fetch(struct stack_copy *copy, int fd)
{
	copy->taken.size = sizeof(copy->taken);
	copy->taken.buffer = (uintptr_t)copy->bytes;
	copy->taken.buffer_size = sizeof(copy->bytes);
	return !ioctl(fd, LATMON_IOC_GET_STACK, &copy->taken);
}

/* A stack pointer stands for its callers, as the instruction is the same. */
bool stack_copy_fetch_commonest(struct stack_copy *copy, int fd)
{
	struct latmon_stack_copy seen[MAX_VOTES], next = copy->taken;
	unsigned int count = 0, most = 0;

	next.size = sizeof(next);
	for (; count < MAX_VOTES && !ioctl(fd, LATMON_IOC_GET_STACK, &next); next.to_ns--) {
		unsigned int votes = 0;

		seen[count++] = next;
		for (unsigned int i = 0; i < count; i++)
			votes += seen[i].sp == next.sp;
		if (votes > most)
			copy->taken = next;
		most = MAX(most, votes);
	}
	copy->taken.from_ns = copy->taken.to_ns;
	return count && stack_copy_fetch(copy, fd);
}

void call_frames_clear(struct call_frames *frames)
{
	hash_free_all(frames->rules);
	eh_frame_close(&frames->eh);
}

static struct expression compile(const Dwarf_Op *ops, size_t count)
{
	struct expression result = { .count = count > MAX_OPERATIONS ? -1 : (int)count };

	for (int i = 0; i < result.count; i++) {
		const uint8_t atom = ops[i].atom;
		struct operation *operation = &result.operations[i];

		if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
			*operation = (struct operation){ DW_OP_bregx, atom - DW_OP_breg0,
							 (int32_t)ops[i].number };
		else if (atom == DW_OP_bregx || atom == DW_OP_regx)
			*operation =
				(struct operation){ atom, ops[i].number, (int32_t)ops[i].number2 };
		else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
			*operation = (struct operation){ DW_OP_consts, 0, atom - DW_OP_lit0 };
		else
			*operation = (struct operation){ atom, 0, (int32_t)ops[i].number };
	}
	return result;
}

static struct expression rule_of_register(Dwarf_Frame *frame, int reg)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, reg, room, &ops, &count) || (!count && ops))
		return (struct expression){ .count = -1 };
	return compile(ops, count);
}

static void decode(struct frame_rule *rule, struct call_frames *frames)
{
	Dwarf_Frame *frame = eh_frame_find(&frames->eh, rule->offset);
	Dwarf_Op *ops;
	size_t count;

	if (frame && !dwarf_frame_cfa(frame, &ops, &count) && count) {
		rule->known = true;
		rule->cfa = compile(ops, count);
		rule->fp = rule_of_register(frame, FP);
		rule->return_address =
			rule_of_register(frame, dwarf_frame_info(frame, NULL, NULL, &rule->signal));
		rule->outermost = rule->return_address.count < 0;
	}
	free(frame);
}

static const struct frame_rule *rule_at(struct call_frames *frames, uint64_t offset)
{
	struct frame_rule *rule;

	if (!frames || !frames->eh.cfi)
		return NULL;
	HASH_FIND(hh, frames->rules, &offset, sizeof(offset), rule);
	if (!rule) {
		if (HASH_COUNT(frames->rules) >= MAX_RULES)
			hash_free_all(frames->rules);
		rule = hash_get(frames->rules, offset, &offset, sizeof(offset));
		decode(rule, frames);
	}
	return rule->known ? rule : NULL;
}

/* Gives 0 unless @expression is a place near the CFA. */
static int16_t place_in_frame(const struct expression *expression)
{
	const struct operation *operations = expression->operations;

	if (expression->count != 2 || operations[0].atom != DW_OP_call_frame_cfa ||
	    operations[1].atom != DW_OP_plus_uconst ||
	    abs(operations[1].number / 2) > INT16_MAX / 4)
		return 0;
	return (int16_t)operations[1].number;
}

struct quick_rule call_frames_quick_rule(struct call_frames *frames, uint64_t offset)
{
	const struct frame_rule *rule = rule_at(frames, offset);
	const struct operation *cfa = rule ? rule->cfa.operations : NULL;

	if (!rule || rule->signal || rule->cfa.count != 1 || cfa->atom != DW_OP_bregx ||
	    (cfa->reg != SP && cfa->reg != FP) ||
	    (rule->fp.count > 0 && !place_in_frame(&rule->fp)))
		return (struct quick_rule){};
	return (struct quick_rule){ cfa->number, place_in_frame(&rule->return_address),
				    place_in_frame(&rule->fp), cfa->reg == FP };
}

static bool read_register(const struct unwinding *from, int reg, uint64_t *value)
{
	*value = reg == SP ? from->sp : reg == FP ? from->fp : reg == IP ? from->ip : from->lr;
	return reg == SP || reg == FP || reg == IP || reg == LR;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	if (atom == DW_OP_plus)
		*left += right;
	else if (atom == DW_OP_and)
		*left &= right;
	else if (atom == DW_OP_ge)
		*left = (int64_t)*left >= (int64_t)right;
	else if (atom == DW_OP_shl)
		*left <<= right % 64;
	else
		return false;
	return true;
}

/* Knows the operations that compilers and libc use in these rules. @expression is not empty. */
static bool evaluate(const struct expression *expression, const struct unwinding *from,
		     uint64_t cfa, uint64_t *result)
{
	uint64_t stack[1 + MAX_OPERATIONS], *top = stack;

	*top = 0;
	for (int i = 0; i < expression->count; i++) {
		const struct operation *operation = &expression->operations[i];

		switch (operation->atom) {
		case DW_OP_call_frame_cfa:
			*++top = cfa;
			break;
		case DW_OP_consts:
			*++top = operation->number;
			break;
		case DW_OP_bregx:
		case DW_OP_regx:
			if (!read_register(from, operation->reg, ++top))
				return false;
			*top += operation->number;
			break;
		case DW_OP_plus_uconst:
			*top += operation->number;
			break;
		case DW_OP_deref:
			if (!stack_copy_load(from->copy, *top, top))
				return false;
			break;
		case DW_OP_stack_value:
			break;
		default:
			if (top < stack + 2 || !combine(operation->atom, top - 1, *top))
				return false;
			top--;
		}
	}
	*result = *top;
	return top > stack;
}

/* Leaves *@value alone if the register keeps its value, or if that cannot be had. */
static bool restore(const struct expression *expression, const struct unwinding *from, uint64_t cfa,
		    uint64_t *value)
{
	uint64_t result;
	uint8_t last;

	if (!expression->count || !evaluate(expression, from, cfa, &result))
		return !expression->count;
	last = expression->operations[expression->count - 1].atom;
	if (last != DW_OP_stack_value && last != DW_OP_regx)
		return stack_copy_load(from->copy, result, value);
	*value = result;
	return true;
}

static bool follow_rule(struct unwinding *caller, const struct unwinding *from,
			const struct frame_rule *rule)
{
	caller->ip = from->lr;
	if (!evaluate(&rule->cfa, from, 0, &caller->sp))
		return false;
	/* An epilogue has popped it, from where is now below the stack and not in the copy. */
	restore(&rule->fp, from, caller->sp, &caller->fp);
	return restore(&rule->return_address, from, caller->sp, &caller->ip);
}

static bool follow_frame_pointer(struct unwinding *caller, const struct unwinding *from)
{
	caller->sp = from->fp + 2 * sizeof(uint64_t);
	return from->fp >= from->sp && stack_copy_load(from->copy, from->fp, &caller->fp) &&
	       stack_copy_load(from->copy, from->fp + sizeof(uint64_t), &caller->ip);
}

struct unwinding unwind_begin(const struct stack_copy *copy)
{
	const struct latmon_stack_copy *taken = &copy->taken;

	return (struct unwinding){
		copy, taken->ip, taken->ip, taken->sp, taken->fp, .lr = taken->lr
	};
}

bool unwind_step(struct unwinding *unwinding, struct call_frames *frames, uint64_t offset)
{
	const struct frame_rule *rule = unwinding->lost_sp ? NULL : rule_at(frames, offset);
	struct unwinding caller = { unwinding->copy, .fp = unwinding->fp };

	unwinding->complete = rule && rule->outermost;
	if (!(rule ? follow_rule(&caller, unwinding, rule) :
		     follow_frame_pointer(&caller, unwinding)) ||
	    !caller.ip || caller.sp < unwinding->sp)
		return false;
	caller.lost_sp = !rule && !RECORD_ENDS_FRAME;
	caller.ip &= CODE_ADDRESS_MASK;
	caller.address = caller.ip - !(rule && rule->signal);
	*unwinding = caller;
	return true;
}
