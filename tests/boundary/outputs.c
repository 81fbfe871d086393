// SPDX-License-Identifier: GPL-2.0
/* Every byte that the kernel gives out is part of a field that has a meaning, or is zero. */
#include "fuzz.h"

/* What CONFIG_INIT_STACK_ALL_PATTERN puts in a variable that has no value yet. */
#define UNSET 0xfe

#define REPEATED(byte) (0x0101010101010101ULL * (byte))

bool is_zero(const void *bytes, size_t size)
{
	return !size || (!*(const char *)bytes && !memcmp(bytes, bytes + 1, size - 1));
}

/* This finds a field that was never set. Fewer than 8 bytes could match by chance. */
void check_clean(const void *bytes, size_t size)
{
	for (size_t offset = 0; offset + sizeof(uint64_t) <= size; offset += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, bytes + offset, sizeof(word));
		require_that(word != REPEATED(DIRT) && word != REPEATED(UNSET),
			     "byte %zu of %zu was never set", offset, size);
	}
}

void check_name(const char *name, size_t size)
{
	const size_t length = strnlen(name, size - 1);

	require(is_zero(name + length, size - length));
}

void check_config(const struct latmon_config *config)
{
	require(!config->reserved && !config->reserved2 && !config->reserved3);
}

void check_symbol(const struct latmon_symbol *symbol)
{
	require(!symbol->reserved && symbol->function[0]);
	check_name(symbol->function, sizeof(symbol->function));
	check_name(symbol->module, sizeof(symbol->module));
}

static void check_task(const struct latmon_task *task)
{
	require(!task->reserved);
	check_name(task->comm, sizeof(task->comm));
}

/* A stack leaves no gap after what comes before it, which ends at @end. Returns its own end. */
static size_t check_stack(const struct latmon_record *record, struct latmon_stack stack, size_t end)
{
	require(stack.offset == (stack.depth ? end : 0));
	end += stack.depth * sizeof(uint64_t);
	require(end <= record->size);
	return end;
}

static size_t check_kernel_stack(const struct latmon_record *record, struct latmon_stack stack,
				 size_t end)
{
	end = check_stack(record, stack, end);
	if (stack.depth)
		worker.frame = *(const uint64_t *)((const void *)record + stack.offset);
	return end;
}

static void check_any_cause(const struct latmon_cause *cause)
{
	require(cause->tasks != 1 && cause->mixed < 2 * LATMON_MIXED_CPU);
	require(cause->type <= LATMON_CAUSE_SLACK);
	check_task(&cause->task);
	check_name(cause->name, sizeof(cause->name));
}

static void check_cause(const struct latmon_cause *cause)
{
	check_any_cause(cause);
	require(cause->type < LATMON_FIRST_REASON && !cause->user_stack.depth);
	require(is_zero(cause->via, sizeof(cause->via)));
}

static size_t check_wait_sample(const struct latmon_wait_sample *sample)
{
	require(is_zero(sample->reserved, sizeof(sample->reserved)) && !sample->cause.stack.depth);
	check_task(&sample->task);
	check_cause(&sample->cause);
	return sizeof(*sample);
}

static void check_delay(const struct latmon_wait *wait)
{
	require(wait->cause_size == sizeof(struct latmon_cause));
	require(is_zero(wait->reserved, sizeof(wait->reserved)) && !wait->waker.reserved);
	check_task(&wait->task);
	check_name(wait->waker.name, sizeof(wait->waker.name));
}

static size_t check_wait(const struct latmon_wait *wait)
{
	const struct latmon_cause *causes = (const void *)(wait + 1);
	size_t end = sizeof(*wait) + wait->cause_count * sizeof(*causes);

	require(wait->cause_offset == sizeof(*wait));
	require(end <= wait->header.size);
	require(wait->header.type == LATMON_RECORD_WAIT ? wait->kind <= LATMON_KIND_PREEMPTED :
							  wait->kind == LATMON_KIND_INTERRUPTION);
	check_delay(wait);
	for (const struct latmon_cause *cause = causes; cause < causes + wait->cause_count;
	     cause++) {
		check_cause(cause);
		end = check_kernel_stack(&wait->header, cause->stack, end);
	}
	return end;
}

/* They lie between @end and the causes, and the room that they do not use is zero. */
static void check_holders(const struct latmon_wait *wait, size_t end, size_t offset, size_t count)
{
	const struct latmon_task *holders = (const void *)wait + offset;

	require(count <= LATMON_MAX_HOLDERS);
	if (count) {
		require(end <= offset && is_zero((const void *)wait + end, offset - end));
		end = offset + count * sizeof(*holders);
		saw(SAW_HOLDER);
	}
	require(end <= wait->cause_offset);
	require(is_zero((const void *)wait + end, wait->cause_offset - end));
	check_clean(holders, count * sizeof(*holders));
	for (unsigned int i = 0; i < count; i++)
		check_task(&holders[i]);
}

/* Of a stall or a cycle. */
static size_t check_chained_causes(const struct latmon_wait *wait)
{
	const struct latmon_cause *causes = (const void *)wait + wait->cause_offset;
	size_t end = wait->cause_offset + wait->cause_count * sizeof(*causes);

	require(end <= wait->header.size && !wait->timer_late_ns);
	check_delay(wait);
	check_clean(causes, wait->cause_count * sizeof(*causes));
	for (unsigned int i = 0; i < wait->cause_count; i++) {
		check_any_cause(&causes[i]);
		end = check_kernel_stack(&wait->header, causes[i].stack, end);
		end = check_stack(&wait->header, causes[i].user_stack, end);
	}
	return end;
}

static size_t check_stall(const struct latmon_stall *stall)
{
	const struct latmon_wait *wait = &stall->wait;
	const size_t end = check_kernel_stack(&wait->header, stall->kernel, sizeof(*stall));

	require(wait->kind == LATMON_KIND_STALL && !stall->reserved);
	require(stall->reason >= LATMON_FIRST_REASON &&
		stall->reason < LATMON_FIRST_REASON + LATMON_REASONS);
	require(stall->excused_ns <= wait->wait_ns && stall->holder_size == sizeof(wait->task));
	require(!stall->holder_count || stall->reason == LATMON_CAUSE_LOCK);
	check_clean(stall, end);
	check_holders(wait, check_stack(&wait->header, stall->user, end), stall->holder_offset,
		      stall->holder_count);
	return check_chained_causes(wait);
}

static size_t check_cycle(const struct latmon_cycle *cycle)
{
	const struct latmon_wait *wait = &cycle->wait;

	require(wait->kind == LATMON_KIND_CYCLE && wait->wait_ns > cycle->deadline_ns);
	require(is_zero(cycle->reserved, sizeof(cycle->reserved)));
	check_clean(cycle, sizeof(*cycle));
	check_holders(wait, sizeof(*cycle), cycle->holder_offset, cycle->holder_count);
	return check_chained_causes(wait);
}

static size_t check_tick(const struct latmon_tick *tick)
{
	const struct latmon_cause *causes = (const void *)(tick + 1);
	const size_t end = sizeof(*tick) + tick->cause_count * sizeof(*causes);

	require(tick->cause_offset == sizeof(*tick) && tick->cause_size == sizeof(*causes));
	require(end <= tick->header.size && !tick->reserved);
	check_task(&tick->task);
	for (unsigned int i = 0; i < tick->cause_count; i++)
		check_cause(&causes[i]);
	return check_kernel_stack(&tick->header, tick->stack, end);
}

static size_t check_sample(const struct latmon_sample *sample)
{
	require(!sample->reserved);
	if (sample->user.depth) {
		worker.stack.tid = sample->task.tid;
		worker.stack.ip = *(const uint64_t *)((const void *)sample + sample->user.offset);
	}
	check_task(&sample->task);
	return check_stack(&sample->header, sample->user,
			   check_kernel_stack(&sample->header, sample->kernel, sizeof(*sample)));
}

/* Returns the size that its fields account for. */
static size_t check_fields(const struct latmon_record *record)
{
	switch (record->type) {
	case LATMON_RECORD_LOST:
		return sizeof(struct latmon_lost);
	case LATMON_RECORD_PERIOD:
		return sizeof(struct latmon_period);
	case LATMON_RECORD_WAIT:
	case LATMON_RECORD_INTERRUPTION:
		return check_wait((const void *)record);
	case LATMON_RECORD_CYCLE:
		return check_cycle((const void *)record);
	case LATMON_RECORD_REQUEST:
		check_task(&((const struct latmon_request *)record)->task);
		return sizeof(struct latmon_request);
	case LATMON_RECORD_STALL:
		return check_stall((const void *)record);
	case LATMON_RECORD_WAIT_SAMPLE:
		return check_wait_sample((const void *)record);
	case LATMON_RECORD_TICK:
		return check_tick((const void *)record);
	case LATMON_RECORD_SAMPLE:
	case LATMON_RECORD_BLOCK:
		return check_sample((const void *)record);
	case LATMON_RECORD_SWITCH:
		check_task(&((const struct latmon_switch *)record)->prev);
		check_task(&((const struct latmon_switch *)record)->next);
		return sizeof(struct latmon_switch);
	case LATMON_RECORD_SYSCALL:
		check_task(&((const struct latmon_syscall *)record)->task);
		return sizeof(struct latmon_syscall);
	default:
		return 0;
	}
}

/* A user stack is whatever the task's memory held, the fuzzer's own dirt included. */
static size_t user_stack_size(const struct latmon_record *record)
{
	if (record->type != LATMON_RECORD_SAMPLE && record->type != LATMON_RECORD_BLOCK)
		return 0;
	return ((const struct latmon_sample *)record)->user.depth * sizeof(uint64_t);
}

void check_record(const struct latmon_record *record, size_t room)
{
	size_t used;

	require(record->size >= sizeof(*record) && record->size <= room && !(record->size % 8));
	if (record->type == LATMON_RECORD_PAD) {
		require(record->size == room);
		return;
	}
	used = check_fields(record);
	require_that(used && used <= record->size &&
			     is_zero((const void *)record + used, record->size - used),
		     "a record of type %u has %u bytes", record->type, record->size);
	if (record->type != LATMON_RECORD_STALL && record->type != LATMON_RECORD_CYCLE)
		check_clean(record, record->size - user_stack_size(record));
}

void check_entry(enum latmon_part part, const void *entry, size_t size)
{
	static const uint16_t types[] = { [LATMON_PART_UNFINISHED] = LATMON_RECORD_WAIT,
					  [LATMON_PART_STALLED] = LATMON_RECORD_STALL,
					  [LATMON_PART_OVERDUE] = LATMON_RECORD_CYCLE };
	const struct latmon_microseconds *microseconds = entry;
	const struct latmon_source *source = entry;
	const struct latmon_record *record = entry;

	if (part != LATMON_PART_STALLED && part != LATMON_PART_OVERDUE)
		check_clean(entry, size);
	switch (part) {
	case LATMON_PART_CPUS:
		require(!((const struct latmon_cpu_stats *)entry)->reserved);
		break;
	case LATMON_PART_ROWS:
		check_task(&((const struct latmon_row *)entry)->task);
		break;
	case LATMON_PART_UNFINISHED:
	case LATMON_PART_STALLED:
	case LATMON_PART_OVERDUE:
		require(record->type == types[part]);
		check_record(record, size);
		require(is_zero(entry + record->size, size - record->size));
		break;
	case LATMON_PART_MICROSECONDS:
		require(size == sizeof(*microseconds) + microseconds->count * sizeof(uint64_t));
		break;
	case LATMON_PART_LOOPS:
		check_task(&((const struct latmon_loop *)entry)->task);
		break;
	case LATMON_PART_SOURCES:
		require(source->count ? source->sent <= source->count : is_zero(entry, size));
		check_name(source->name, sizeof(source->name));
		check_task(&source->sender);
		break;
	case LATMON_PART_SYSCALLS:
		require(!((const struct latmon_syscall_stats *)entry)->reserved);
		break;
	}
}
