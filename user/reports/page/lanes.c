// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "reports/page/lanes.h"
#include "reports/page/texts.h"

#define HISTORY_SPANS (1U << 18) /* 14 MiB */
#define MAX_SPANS     192	 /* of one timeline; past that, it keeps the longer half */
#define MAX_MARGIN_NS (20 * NS_PER_MS)

/* A culprit with a smaller share would only crowd the timeline. */
#define LANE_MIN_PERCENT 5

struct past_span {
	struct thread_span of;
	uint64_t latest_ns; /* the end of this or any earlier one, which are only nearly in order */
};

static void remember(struct threads *threads, const struct thread *thread, const struct span *span)
{
	struct span_history *history = (struct span_history *)threads;
	struct thread_span of = { .span = *span, .thread = thread };

	memcpy(of.comm, thread->holder.task.comm, sizeof(of.comm));
	history->ring = history->ring ?: xmalloc(HISTORY_SPANS * sizeof(*history->ring));
	history->latest_ns = MAX(history->latest_ns, span->end_ns);
	history->ring[history->count++ % HISTORY_SPANS] =
		(struct past_span){ of, history->latest_ns };
	if (span->start_ns < history->filled_until_ns)
		*array_append(history->late, history->late_count) = of;
}

void span_history_init(struct span_history *history, const struct capture_info *info)
{
	threads_init(&history->threads, info);
	history->threads.observe = remember;
	history->threads.observe_others = remember;
}

bool span_history_is_due(const struct span_history *history)
{
	return history->count - history->settled_count >= HISTORY_SPANS / 4;
}

void span_history_settle(struct span_history *history)
{
	history->settled_count = history->count;
	history->late_count = 0;
}

void span_history_clear(struct span_history *history)
{
	threads_clear(&history->threads);
	free(history->ring);
	free(history->late);
}

static bool has_task(const struct lanes *lanes, uint32_t tid)
{
	for (unsigned int i = 0; i < lanes->task_count; i++)
		if (lanes->tasks[i]->tid == tid)
			return true;
	return false;
}

static bool has_cpu(const struct lanes *lanes, uint32_t cpu)
{
	for (unsigned int i = 0; i < lanes->cpu_count; i++)
		if (lanes->cpus[i] == cpu)
			return true;
	return false;
}

static void add_task(struct lanes *lanes, const struct latmon_task *task)
{
	if (task && task_is_thread(task) && lanes->task_count < LANE_TASKS &&
	    !has_task(lanes, task->tid))
		lanes->tasks[lanes->task_count++] = task;
}

static void add_cpu(struct lanes *lanes, uint32_t cpu)
{
	if (cpu != LATMON_NONE && lanes->cpu_count < LANE_CPUS && !has_cpu(lanes, cpu))
		lanes->cpus[lanes->cpu_count++] = cpu;
}

void lanes_init(struct lanes *lanes, const struct latmon_record *outlier)
{
	const struct latmon_stall *stall = record_as_stall(outlier);
	const uint64_t delay_ns = record_delay(outlier);
	const uint64_t margin_ns = MIN(delay_ns / 5, MAX_MARGIN_NS);

	lanes->from_ns = earlier(earlier(record_end(outlier), delay_ns), margin_ns);
	lanes->to_ns = record_end(outlier) + margin_ns;
	if (record_as_delay(outlier))
		lanes->tasks[lanes->task_count++] = &record_as_delay(outlier)->task;
	add_cpu(lanes, outlier->cpu);
	for (unsigned int i = 0; stall && i < stall->holder_count; i++)
		add_task(lanes, stall_holder(stall, i));
	for (unsigned int i = 0; i < outlier_cause_count(outlier); i++) {
		const struct latmon_cause *cause = outlier_cause(outlier, i);

		if (cause->ns < delay_ns / 100 * LANE_MIN_PERCENT)
			continue;
		for (unsigned int step = 0; step < cause_via_count(cause); step++)
			add_task(lanes, record_find_holder(outlier, cause->via[step]));
		if (cause_names_task(cause))
			add_task(lanes, &cause->task);
		add_cpu(lanes, cause->cpu);
	}
}

static uint64_t length_of(const struct thread_span *of)
{
	return of->span.end_ns - of->span.start_ns;
}

static int longest_first(const void *one, const void *other)
{
	return three_way(length_of(other), length_of(one));
}

static bool is_of_task(const struct thread_span *of, const struct latmon_task *task)
{
	return task_is_thread(task) && of->thread->holder.task.tid == task->tid;
}

static bool is_wanted(const struct lanes *lanes, const struct thread_span *of)
{
	for (unsigned int i = 0; i < lanes->task_count; i++)
		if (is_of_task(of, lanes->tasks[i]))
			return true;
	return of->span.state == THREAD_RUNNING && has_cpu(lanes, of->span.cpu);
}

static void offer(struct lanes *lanes, const struct thread_span *whole)
{
	struct thread_span of;

	if (whole->span.start_ns >= lanes->to_ns || whole->span.end_ns <= lanes->from_ns)
		return;
	of = *whole;
	of.span.start_ns = MAX(of.span.start_ns, lanes->from_ns);
	of.span.end_ns = MIN(of.span.end_ns, lanes->to_ns);
	if (length_of(&of) <= lanes->least_ns || !is_wanted(lanes, &of))
		return;
	*array_append(lanes->spans, lanes->span_count) = of;
	if (lanes->span_count < MAX_SPANS)
		return;
	qsort(lanes->spans, lanes->span_count, sizeof(of), longest_first);
	lanes->span_count /= 2;
	lanes->least_ns = length_of(&lanes->spans[lanes->span_count]);
}

void lanes_fill(struct lanes *lanes, struct span_history *history)
{
	if (lanes->filled) {
		for (size_t i = 0; i < history->late_count; i++)
			offer(lanes, &history->late[i]);
		return;
	}
	for (uint64_t i = history->count; i > earlier(history->count, HISTORY_SPANS); i--) {
		const struct past_span *past = &history->ring[(i - 1) % HISTORY_SPANS];

		if (past->latest_ns <= lanes->from_ns)
			break;
		offer(lanes, &past->of);
	}
	lanes->filled = true;
	history->filled_until_ns = MAX(history->filled_until_ns, lanes->to_ns);
}

/* [start_ns, end_ns, what], with the number of a name for the last. */
static json_t *span_array(const struct span *span, uint64_t zero_ns, json_t *what)
{
	return json_pack("[IIo]", (json_int_t)(span->start_ns - zero_ns),
			 (json_int_t)(span->end_ns - zero_ns), what);
}

static json_t *task_lane(const struct lanes *lanes, const struct latmon_task *task,
			 uint64_t zero_ns, json_t *names)
{
	json_t *spans = json_array();

	for (size_t i = 0; i < lanes->span_count; i++) {
		const struct span *span = &lanes->spans[i].span;
		const char *state = span->state == THREAD_RUNNING ? "running" :
				    state_is_waiting(span->state) ? "waiting" :
								    "asleep";

		if (is_of_task(&lanes->spans[i], task))
			json_append(spans,
				    span_array(span, zero_ns, json_name_number(names, state)));
	}
	return json_pack("{so so so}", "name", json_text(task_label(task).text), "priority",
			 json_text(priority_label(task).text), "spans", spans);
}

static json_t *cpu_lane(const struct lanes *lanes, uint32_t cpu, uint64_t zero_ns, json_t *names)
{
	json_t *spans = json_array();

	for (size_t i = 0; i < lanes->span_count; i++) {
		const struct thread_span *of = &lanes->spans[i];
		struct latmon_task task;

		if (of->span.state != THREAD_RUNNING || of->span.cpu != cpu)
			continue;
		task = of->thread->holder.task;
		memcpy(task.comm, of->comm, sizeof(task.comm));
		json_append(spans, span_array(&of->span, zero_ns,
					      json_name_number(names, task_label(&task).text)));
	}
	return json_pack("{sI so}", "cpu", (json_int_t)cpu, "spans", spans);
}

json_t *json_of_lanes(const struct lanes *lanes, uint64_t zero_ns, json_t *names)
{
	json_t *tasks = json_array(), *cpus = json_array();

	for (unsigned int i = 0; i < lanes->task_count; i++)
		json_append(tasks, task_lane(lanes, lanes->tasks[i], zero_ns, names));
	for (unsigned int i = 0; i < lanes->cpu_count; i++)
		json_append(cpus, cpu_lane(lanes, lanes->cpus[i], zero_ns, names));
	return json_pack("{sI sI sI so so}", "from_ns", (json_int_t)(lanes->from_ns - zero_ns),
			 "to_ns", (json_int_t)(lanes->to_ns - zero_ns), "least_ns",
			 (json_int_t)lanes->least_ns, "tasks", tasks, "cpus", cpus);
}

void lanes_clear(struct lanes *lanes)
{
	free(lanes->spans);
}
