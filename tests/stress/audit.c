// SPDX-License-Identifier: GPL-2.0
/* What must hold of every record and snapshot, whatever the machine was doing. */
#include <inttypes.h>

#include "stress.h"

void audit_length(const struct monitor *monitor, uint64_t length_ns, const char *what)
{
	const uint64_t run_ns = now_ns() - monitor->start_ns;

	REQUIRE(length_ns <= run_ns, "%s of %" PRIu64 " ns in a run of %" PRIu64, what, length_ns,
		run_ns);
}

/* A timer can have been due before the start of the monitor that counts the wait after it. */
void audit_delay(uint64_t delay_ns)
{
	const uint64_t run_ns = now_ns() - board->start_ns;

	REQUIRE(delay_ns <= run_ns, "%" PRIu64 " and %" PRIu64, delay_ns, run_ns);
}

static void audit_maximum(const struct monitor *monitor, enum latmon_series series, uint64_t max_ns)
{
	if (series == LATMON_SERIES_TIMER_DELAY)
		audit_delay(max_ns);
	else
		audit_length(monitor, max_ns, "a histogram's maximum");
}

static void audit_wait(const struct monitor *monitor, const struct latmon_wait *wait)
{
	const uint64_t delay_ns = wait->wait_ns + wait->timer_late_ns;
	const char *entry = (const char *)wait + wait->cause_offset;
	uint64_t sum_ns = 0;

	audit_length(monitor, wait->wait_ns, "a wait");
	audit_delay(delay_ns);
	REQUIRE(wait->task.tid, "the idle task waited %llu ns", wait->wait_ns);
	if (!(monitor->flags & LATMON_CONFIG_CAUSES))
		return;
	for (unsigned int i = 0; i < wait->cause_count; i++, entry += wait->cause_size) {
		const struct latmon_cause *cause = (const void *)entry;

		REQUIRE(cause->ns <= delay_ns, "%llu ns of cause %u", cause->ns, cause->type);
		sum_ns += cause->ns;
		board->counts[THROTTLED] += cause->type == LATMON_CAUSE_THROTTLED;
	}
	REQUIRE(sum_ns == delay_ns, "%" PRIu64 " and %" PRIu64, sum_ns, delay_ns);
	board->counts[EXPLAINED]++;
}

static void audit_stall(const struct monitor *monitor, const struct latmon_stall *stall)
{
	const struct latmon_task *holders = (const void *)stall + stall->holder_offset;

	REQUIRE(monitor->flags & LATMON_CONFIG_STALLS, "flags %#x", monitor->flags);
	audit_wait(monitor, &stall->wait);
	REQUIRE(stall->excused_ns <= stall->wait.wait_ns, "%llu and %llu", stall->excused_ns,
		stall->wait.wait_ns);
	REQUIRE(stall->holder_count <=
			(stall->reason == LATMON_CAUSE_LOCK ? LATMON_MAX_HOLDERS : 0),
		"%u holders for the reason %u", stall->holder_count, stall->reason);
	REQUIRE(!(stall->circle >> (1 + stall->holder_count)), "%#x with %u holders", stall->circle,
		stall->holder_count);
	for (unsigned int i = 0; i < stall->holder_count; i++)
		REQUIRE(holders[i].tid && holders[i].tid != stall->wait.task.tid, "holder %u is %u",
			i, holders[i].tid);
	board->counts[LOCK_STALLS] += stall->reason == LATMON_CAUSE_LOCK;
	board->counts[FAULT_STALLS] += stall->reason == LATMON_CAUSE_FAULT;
	board->counts[MEMORY_STALLS] += stall->reason == LATMON_CAUSE_MEMORY;
	board->counts[FROZEN_STALLS] += stall->reason == LATMON_CAUSE_FROZEN;
	board->counts[CHAINS] += stall->holder_count > 1;
	board->counts[UNFINISHED_STALLS] += !!(stall->wait.flags & LATMON_WAIT_UNFINISHED);
}

static void audit_cycle(const struct monitor *monitor, const struct latmon_cycle *cycle)
{
	const struct latmon_wait *wait = &cycle->wait;

	audit_wait(monitor, wait);
	REQUIRE(wait->wait_ns > cycle->deadline_ns &&
			cycle->release_ns + wait->wait_ns <= wait->time_ns,
		"%llu ns from %llu, at %llu", wait->wait_ns, cycle->release_ns, wait->time_ns);
	board->counts[wait->flags & LATMON_WAIT_UNFINISHED ? OVERDUE : MISSES]++;
}

static void audit_loop(const struct monitor *monitor, const struct latmon_loop *loop)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < LATMON_SYSCALL_BUCKETS; i++)
		count += loop->hist.buckets[i];
	audit_length(monitor, loop->hist.max_ns, "a cycle");
	REQUIRE(loop->missed <= count && loop->hist.min_ns * count <= loop->hist.sum_ns &&
			loop->hist.sum_ns <= loop->hist.max_ns * count,
		"%llu misses in %" PRIu64 " cycles of %llu ns", loop->missed, count,
		loop->hist.sum_ns);
}

static void audit_syscall(const struct monitor *monitor, const struct latmon_syscall *call)
{
	audit_length(monitor, call->duration_ns, "a system call");
	REQUIRE(call->asleep_ns + call->waiting_ns <= call->duration_ns, "%llu, %llu and %llu",
		call->asleep_ns, call->waiting_ns, call->duration_ns);
}

/* Its CPU may be overwriting the copy meanwhile. */
static void audit_stack(const struct monitor *monitor, const struct latmon_sample *sample)
{
	static char bytes[LATMON_MAX_STACK_COPY];
	struct latmon_stack_copy copy = SIZED(
		latmon_stack_copy, .tid = sample->task.tid, .buffer = (uintptr_t)bytes,
		.buffer_size = sizeof(bytes), .cpu = sample->header.cpu, .to_ns = LATMON_NEVER);

	if (!sample->user.depth)
		return;
	copy.ip = *(const uint64_t *)((const char *)sample + sample->user.offset);
	board->counts[STACKS] += TRY(monitor->fd, GET_STACK, &copy, ENOENT);
}

void audit_record(const struct monitor *monitor, const struct latmon_record *record)
{
	const void *body = record;

	switch (record->type) {
	case LATMON_RECORD_WAIT:
		audit_wait(monitor, body);
		break;
	case LATMON_RECORD_STALL:
		audit_stall(monitor, body);
		break;
	case LATMON_RECORD_INTERRUPTION:
		audit_wait(monitor, body);
		board->counts[INTERRUPTIONS]++;
		break;
	case LATMON_RECORD_CYCLE:
		audit_cycle(monitor, body);
		break;
	case LATMON_RECORD_TICK:
		audit_length(monitor, ((const struct latmon_tick *)body)->late_ns, "a late tick");
		break;
	case LATMON_RECORD_SAMPLE:
	case LATMON_RECORD_BLOCK:
		audit_length(monitor, ((const struct latmon_sample *)body)->off_cpu_ns, "a sleep");
		audit_stack(monitor, body);
		break;
	case LATMON_RECORD_SWITCH:
		audit_length(monitor, ((const struct latmon_switch *)body)->wait_ns,
			     "a switch's wait");
		break;
	case LATMON_RECORD_THROTTLE:
		audit_length(monitor, ((const struct latmon_throttle *)body)->duration_ns,
			     "a throttling");
		break;
	case LATMON_RECORD_SYSCALL:
		audit_syscall(monitor, body);
		break;
	default:
		break;
	}
}

/* The entry at @index of a part, until the next call, or NULL past its end. */
static const void *fetch(const struct monitor *monitor, enum latmon_part part, uint32_t index)
{
	static uint64_t buffer[2 * sizeof(struct latmon_cpu_stats) / sizeof(uint64_t)];
	struct latmon_fetch request = SIZED(latmon_fetch, .part = part, .first = index);

	CALL(monitor->fd, FETCH, &request);
	REQUIRE(request.entry_size <= sizeof(buffer), "part %d", part);
	request.buffer = (uintptr_t)buffer;
	request.buffer_size = request.entry_size;
	CALL(monitor->fd, FETCH, &request);
	return request.count ? buffer : NULL;
}

/* Figures that were torn between two intervals would not fit together. */
static void audit_hist(const struct latmon_hist *hist)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < LATMON_BUCKETS; i++) {
		count += hist->buckets[i];
		REQUIRE(!hist->buckets[i] || LATMON_BUCKET_LOW(i) <= hist->max_ns, "bucket %u", i);
	}
	REQUIRE(hist->min_ns * count <= hist->sum_ns && hist->sum_ns <= hist->max_ns * count,
		"%" PRIu64 " from %llu to %llu make %llu", count, hist->min_ns, hist->max_ns,
		hist->sum_ns);
}

/* A reason's time ends at the waking, and so is only part of its stall. */
static void audit_reasons(const struct latmon_cpu_stats *stats)
{
	const struct latmon_hist *hist = LATMON_HIST(stats, LATMON_SERIES_STALL);
	uint64_t sum_ns = 0;

	for (unsigned int i = 0; i < LATMON_REASONS; i++)
		sum_ns += stats->stall_ns[i];
	REQUIRE(sum_ns <= hist->sum_ns && stats->unexcused_ns <= hist->max_ns,
		"%" PRIu64 " of %llu, %llu of %llu", sum_ns, hist->sum_ns, stats->unexcused_ns,
		hist->max_ns);
}

static void audit_rows(const struct monitor *monitor, const uint64_t cpus_ns[LATMON_ALL_SERIES])
{
	uint64_t rows_ns[LATMON_ALL_SERIES] = {};
	const struct latmon_row *row;

	for (uint32_t i = 0; (row = fetch(monitor, LATMON_PART_ROWS, i)); i++) {
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
			if (series == LATMON_SERIES_TICK)
				continue;
			audit_maximum(monitor, series, LATMON_HIST(row, series)->max_ns);
			rows_ns[series] += LATMON_HIST(row, series)->sum_ns;
		}
	}
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		REQUIRE(series == LATMON_SERIES_TICK || rows_ns[series] == cpus_ns[series],
			"%" PRIu64 " and %" PRIu64, rows_ns[series], cpus_ns[series]);
}

void audit_snapshot(struct monitor *monitor)
{
	uint64_t sums_ns[LATMON_ALL_SERIES] = {};
	const struct latmon_cpu_stats *stats;
	const struct latmon_stall *stall;
	const struct latmon_cycle *cycle;
	const struct latmon_wait *wait;
	const struct latmon_loop *loop;

	CALL(monitor->fd, SNAPSHOT, &SIZED(latmon_snapshot));
	for (uint32_t i = 0; (stats = fetch(monitor, LATMON_PART_CPUS, i)); i++) {
		monitor->counted[stats->cpu].produced += stats->produced;
		monitor->counted[stats->cpu].lost += stats->lost;
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
			const struct latmon_hist *hist = LATMON_HIST(stats, series);

			audit_hist(hist);
			audit_maximum(monitor, series, hist->max_ns);
			sums_ns[series] += hist->sum_ns;
		}
		audit_reasons(stats);
	}
	if (monitor->flags & LATMON_CONFIG_ROWS)
		audit_rows(monitor, sums_ns);
	for (uint32_t i = 0; (wait = fetch(monitor, LATMON_PART_UNFINISHED, i)); i++)
		audit_wait(monitor, wait);
	for (uint32_t i = 0; (stall = fetch(monitor, LATMON_PART_STALLED, i)); i++)
		audit_stall(monitor, stall);
	for (uint32_t i = 0; (cycle = fetch(monitor, LATMON_PART_OVERDUE, i)); i++)
		audit_cycle(monitor, cycle);
	for (uint32_t i = 0; (loop = fetch(monitor, LATMON_PART_LOOPS, i)); i++)
		audit_loop(monitor, loop);
	board->counts[SNAPSHOTS]++;
}
