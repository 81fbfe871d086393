// SPDX-License-Identifier: GPL-2.0
/* Counting each interruption, and its sources. It has few pieces, so it is explained at once. */
#include <linux/tick.h>

#include "compat.h"
#include "monitor/alerts.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "monitor/rows.h"
#include "monitor/worker.h"
#include "trace/interrupted.h"
#include "trace/stall.h"

/* What a record costs, in the steps of core/budget.h. */
#define RECORD_STEPS 4

static bool is_isolated(unsigned int cpu)
{
	return !housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN) || tick_nohz_full_cpu(cpu);
}

static void name_piece(char name[LATMON_NAME_LEN], const struct latmon_piece *piece)
{
	const struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));

	latmon_names_copy(trace ? &trace->names : NULL, piece->name, name, LATMON_NAME_LEN);
}

static u64 frame_of(const struct latmon_monitor *monitor, const struct latmon_piece *piece)
{
	return piece->callback && READ_ONCE(monitor->stacks) ? latmon_stack_frame(piece->callback) :
							       0;
}

static unsigned int find_source(struct latmon_sources *sources,
				const struct latmon_monitor_cpu *mcpu,
				const struct latmon_piece *piece)
{
	const u64 frame = frame_of(mcpu->monitor, piece);
	struct latmon_source *row;
	unsigned int i;

	for (i = 0; i < LATMON_SOURCE_ROWS - 1 && sources->rows[i].count; i++)
		if (sources->names[i] == piece->name && sources->rows[i].callback == frame)
			return i;
	row = &sources->rows[i];
	row->cpu = mcpu->cpu;
	row->type = LATMON_CAUSE_OTHER;
	if (i < LATMON_SOURCE_ROWS - 1) {
		sources->names[i] = piece->name;
		row->type = piece->type;
		row->callback = frame;
		name_piece(row->name, piece);
	}
	return i;
}

/* A task that has sent over half of them keeps its place, as in Boyer and Moore's majority vote. */
static void note_sender(struct latmon_sources *sources, unsigned int i,
			const struct latmon_task *sender, struct pid_namespace *ns)
{
	struct latmon_source *row = &sources->rows[i];

	if (!sources->votes[i] && sources->senders[i] != sender->tid) {
		sources->senders[i] = sender->tid;
		row->sender = *sender;
		row->sent = 0;
		latmon_identity_export(&row->sender, ns, latmon_now());
	}
	row->sent += sources->senders[i] == sender->tid;
	sources->votes[i] += sources->senders[i] == sender->tid ? 1 : -1;
}

static void count_noise(const struct latmon_noise *noise)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_monitor_cpu *mcpu;

	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu) {
		struct latmon_sources *sources = READ_ONCE(mcpu->counters)->sources;
		struct latmon_source *row;

		if (!sources ||
		    !latmon_filter_passes_user(mcpu->filter, current, latmon_current_slot()))
			continue;
		row = &sources->rows[find_source(sources, mcpu, &noise->piece)];
		row->count += noise->count;
		row->sum_ns += noise->piece.ns;
		row->max_ns = max(row->max_ns, noise->max_ns);
		if (noise->sender)
			note_sender(sources, row - sources->rows, noise->sender,
				    mcpu->monitor->pid_ns);
	}
	latmon_read_unlock(cpu);
}

static u64 length_of(const struct latmon_interruption *interruption)
{
	return interruption->end_ns - interruption->start_ns;
}

/* Each piece may have a frame, and what did not fit among them is one more cause. */
static u32 record_size(const struct latmon_monitor *monitor,
		       const struct latmon_interruption *interruption)
{
	const u32 causes = monitor->causes ? interruption->count + 1 : 0;

	return sizeof(struct latmon_wait) + causes * (sizeof(struct latmon_cause) + sizeof(u64));
}

static void fill_causes(struct latmon_wait *record, const struct latmon_monitor *monitor,
			const struct latmon_interruption *interruption)
{
	struct latmon_cause *causes = (void *)(record + 1), *cause = causes;
	u64 frames[ARRAY_SIZE(interruption->pieces) + 1] = {};
	u64 left_ns = record->wait_ns;
	unsigned int i;
	u32 offset;

	for (i = 0; i < interruption->count && left_ns; i++) {
		const struct latmon_piece *piece = &interruption->pieces[i];

		if (!piece->ns)
			break;
		cause->ns = min(piece->ns, left_ns);
		cause->type = piece->type;
		cause->cpu = record->header.cpu;
		name_piece(cause->name, piece);
		frames[i] = frame_of(monitor, piece);
		left_ns -= cause++->ns;
	}
	if (left_ns)
		*cause++ = (struct latmon_cause){ left_ns, .cpu = LATMON_NONE,
						  .type = LATMON_CAUSE_OTHER };
	record->cause_count = cause - causes;
	/* The pieces are in order, so only the last cause can be out of place. */
	for (i = record->cause_count; i-- > 1 && causes[i - 1].ns < causes[i].ns;) {
		swap(causes[i - 1], causes[i]);
		swap(frames[i - 1], frames[i]);
	}
	offset = (void *)cause - (void *)record;
	for (i = 0; i < record->cause_count; i++) {
		causes[i].task.tid = LATMON_NONE;
		causes[i].task.pid = LATMON_NONE;
		offset =
			latmon_stack_put(record, offset, &causes[i].stack, &frames[i], !!frames[i]);
	}
}

static void fill_record(struct latmon_wait *record, struct latmon_recipient recipient,
			const struct latmon_interruption *interruption, u64 now)
{
	record->time_ns = now;
	record->wait_ns = length_of(interruption);
	record->kind = LATMON_KIND_INTERRUPTION;
	record->waker.tid = LATMON_NONE;
	record->waker.pid = LATMON_NONE;
	record->cause_offset = sizeof(*record);
	record->cause_size = sizeof(struct latmon_cause);
	latmon_identity_capture(&record->task, current);
	latmon_identity_export(&record->task, latmon_recipient_ns(recipient), now);
	if (recipient.monitor->causes)
		fill_causes(record, recipient.monitor, interruption);
}

static noinline void alert_outlier(const struct latmon_monitor_cpu *mcpu,
				   const struct latmon_interruption *interruption, u64 now)
{
	const struct latmon_monitor *monitor = mcpu->monitor;
	const struct latmon_record header = { LATMON_RECORD_INTERRUPTION,
					      record_size(monitor, interruption), mcpu->cpu };
	struct latmon_wait *record;

	if (!monitor->alerts || !latmon_alerts_want(monitor->alerts, length_of(interruption), now))
		return;
	record = latmon_alerts_reserve(monitor->alerts, header, length_of(interruption), now);
	if (!record)
		return;
	fill_record(record, (struct latmon_recipient){ monitor, true }, interruption, now);
	latmon_alerts_commit(&record->header);
	latmon_worker_kick(true);
}

static noinline void record_outlier(struct latmon_monitor_cpu *mcpu,
				    struct latmon_counters *counters,
				    const struct latmon_interruption *interruption, u64 now)
{
	const u64 ns = length_of(interruption);
	const bool thin =
		READ_ONCE(mcpu->interruption_threshold_ns) &&
		latmon_budget_choose(&mcpu->interruption_budget, LATMON_KIND_INTERRUPTION, ns, now,
				     latmon_ring_pressure(mcpu, true)) == LATMON_THIN;
	struct latmon_wait *record;

	if (!latmon_trigger_offer(mcpu, ns, thin, now) && thin) {
		latmon_ring_thin(&mcpu->ring);
		latmon_count_record(counters, NULL);
		return;
	}
	latmon_budget_spend(&mcpu->interruption_budget, RECORD_STEPS, now);
	record = latmon_output_reserve(mcpu, counters, LATMON_RECORD_INTERRUPTION,
				       record_size(mcpu->monitor, interruption), now);
	if (!record)
		return;
	fill_record(record, (struct latmon_recipient){ mcpu->monitor }, interruption, now);
	latmon_output_commit(mcpu);
}

/* Under latmon_read_lock(). */
static void count_one(struct latmon_monitor_cpu *mcpu, struct latmon_slot *slot,
		      const struct latmon_interruption *interruption)
{
	const struct latmon_value value = latmon_value_of(length_of(interruption));
	struct latmon_counters *counters = READ_ONCE(mcpu->counters);
	u64 now;

	latmon_counters_add(counters, LATMON_SERIES_INTERRUPTION, value);
	if (counters->rows)
		latmon_rows_add_later(counters->rows, &slot->row[mcpu->monitor_index], current,
				      LATMON_SERIES_INTERRUPTION, value);
	if (likely(value.ns < READ_ONCE(mcpu->interruption_threshold_ns)))
		return;
	/* The task can have made a record of its own before this was seen to be over. */
	now = max(interruption->end_ns, mcpu->latest_record_ns);
	record_outlier(mcpu, counters, interruption, now);
	alert_outlier(mcpu, interruption, now);
}

static void count_interruption(const struct latmon_interruption *interruption)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_slot *slot =
		likely(cpu->task == current) ? cpu->slot : latmon_table_get(&latmon_tasks, current);
	struct latmon_monitor_cpu *mcpu;

	/* As for its waits: it could have no row, and rows add up to their CPUs. */
	if (unlikely(!slot)) {
		if (latmon_task_can_stall(current))
			latmon_count_untracked(cpu);
		return;
	}
	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu)
		if (mcpu->interruptions && interruption->start_ns >= mcpu->since_ns &&
		    (mcpu->interrupts_any || current->prio < MAX_RT_PRIO) &&
		    latmon_filter_passes_user(mcpu->filter, current, slot))
			count_one(mcpu, slot, interruption);
	latmon_read_unlock(cpu);
}

void latmon_interruptions_init(struct latmon_monitor_cpu *mcpu)
{
	const u32 flags = mcpu->monitor->config.flags;

	mcpu->interruptions = flags & LATMON_CONFIG_INTERRUPTIONS;
	mcpu->interrupts_any = flags & LATMON_CONFIG_NOISE || is_isolated(mcpu->cpu);
}

void latmon_interruptions_update(unsigned int cpu)
{
	static const struct latmon_interruption_sink sink = { count_noise, count_interruption };
	struct latmon_interruption_wish wish = { .threshold_ns = LATMON_NEVER };
	const struct latmon_monitor_cpu *mcpu;

	latmon_for_each_monitor_cpu(mcpu, per_cpu_ptr(&latmon_cpus, cpu)) {
		if (!mcpu->interruptions)
			continue;
		wish.sink = &sink;
		wish.threshold_ns = min(wish.threshold_ns, mcpu->interruption_threshold_ns);
		wish.any_task |= mcpu->interrupts_any;
		wish.noise |= !!(mcpu->monitor->config.flags & LATMON_CONFIG_NOISE);
	}
	latmon_interruptions_wish(cpu, &wish);
}
