// SPDX-License-Identifier: GPL-2.0
#include "reports/culprits/threads.h"

#define HOTPLUG_THREAD "cpuhp/"

/* More switches than a machine makes between a throttling's end and the next interrupt. */
#define HELD_RECORDS 8192

union held_record {
	struct latmon_record header;
	struct latmon_switch change;
	struct latmon_lost lost;
};

struct threads_cpu {
	struct occupancy occupancy;
	struct thread *current; /* NULL before the first switch, and after a loss */
	uint64_t first_ns;	/* of its first switch; 0 before that */
	uint64_t since_ns;	/* of its latest */
	bool lost;		/* since then */
};

/* NULL if no record has come from it yet. */
static struct threads_cpu *find_cpu(const struct threads *threads, uint32_t number)
{
	return number < threads->cpu_count ? &threads->cpus[number] : NULL;
}

/* Like occupancy_lookup(), with the current task as the holder since the latest switch. */
static void look_up(const struct threads_cpu *cpu, struct holders *victim, uint64_t start_ns,
		    uint64_t end_ns)
{
	const uint64_t split_ns = MIN(MAX(cpu->since_ns, start_ns), end_ns);

	occupancy_lookup(&cpu->occupancy, victim, start_ns, split_ns);
	holders_add(victim, cpu->current ? &cpu->current->holder : NULL, end_ns - split_ns);
}

void threads_split_wait(struct threads *threads, const struct thread *thread,
			struct holders *victim, const struct span *span, bool charge)
{
	const struct time_range wait = { span->start_ns, span->end_ns };
	struct threads_cpu *cpu = find_cpu(threads, span->cpu);

	for (uint64_t from_ns = wait.start_ns; from_ns < wait.end_ns;) {
		const struct time_range throttled = throttles_find(
			&threads->throttles, &thread->holder.task, span->cpu, wait, from_ns);

		if (!cpu || from_ns == throttled.start_ns)
			victim->unknown_ns += throttled.start_ns - from_ns;
		else if (charge)
			occupancy_charge(&cpu->occupancy, victim, from_ns, throttled.start_ns);
		else
			look_up(cpu, victim, from_ns, throttled.start_ns);
		victim->throttled_ns += throttled.end_ns - throttled.start_ns;
		from_ns = throttled.end_ns;
	}
}

static void account(struct threads *threads, struct thread *thread, struct span span)
{
	if (span.end_ns <= span.start_ns || !task_is_thread(&thread->holder.task))
		return;
	thread->first_ns = MIN(thread->first_ns, span.start_ns);
	thread->ns[span.state] += span.end_ns - span.start_ns;
	if (thread->in_filter && state_is_waiting(span.state))
		threads_split_wait(threads, thread, &thread->holders, &span, true);
	if (threads->observe)
		threads->observe(threads, thread, &span);
}

uint64_t threads_running_ns(const struct threads *threads, const struct thread *thread,
			    uint64_t time_ns)
{
	const struct threads_cpu *cpu = find_cpu(threads, thread->cpu);

	return thread->ns[THREAD_RUNNING] +
	       (cpu && cpu->current == thread ? earlier(time_ns, cpu->since_ns) : 0);
}

/* Measuring stops and resumes inside this thread, so its slice can hide a time offline. */
static bool is_hotplug_thread(const struct thread *thread)
{
	return !memcmp(thread->holder.task.comm, HOTPLUG_THREAD, strlen(HOTPLUG_THREAD));
}

/* @thread has held the CPU since its latest switch; NULL if that is not known. */
static void end_slice(struct threads *threads, uint32_t number, struct thread *thread,
		      uint64_t end_ns)
{
	struct threads_cpu *cpu = &threads->cpus[number];
	const struct span span = { cpu->since_ns, end_ns, THREAD_RUNNING, number };
	const bool known = thread && !is_hotplug_thread(thread);

	cpu->since_ns = end_ns;
	occupancy_advance(&cpu->occupancy, known ? &thread->holder : NULL, end_ns);
	if (known && task_is_thread(&thread->holder.task))
		account(threads, thread, span);
	else if (known && threads->observe_others && span.start_ns < end_ns)
		threads->observe_others(threads, thread, &span);
}

static void enter_state(struct thread *thread, const struct latmon_task *task,
			enum thread_state state, const struct latmon_switch *change)
{
	if (change->time_ns < thread->last_ns)
		return;
	thread->holder.task = *task;
	thread->last_ns = change->time_ns;
	thread->state = state;
	thread->cpu = change->header.cpu;
}

/* The task that leaves at a CPU's first switch has been there from the start. */
static void begin_cpu(struct threads *threads, struct threads_cpu *cpu, struct thread *prev,
		      uint64_t time_ns)
{
	cpu->first_ns = time_ns;
	cpu->since_ns = MIN(threads->start_ns, time_ns);
	if (!cpu->lost && (prev->first_ns == time_ns || !task_is_thread(&prev->holder.task)))
		cpu->current = prev;
	occupancy_advance(&cpu->occupancy, NULL, cpu->since_ns);
}

/* A thread's id changes under it when it calls exec, and goes in a PID namespace as it exits. */
static bool changed_id(const struct thread *thread, const struct latmon_task *task)
{
	const struct latmon_task *was = &thread->holder.task;

	return was->tid == LATMON_NONE ? task->tid == LATMON_NONE :
					 task->tid == LATMON_NONE || was->pid == task->pid;
}

static void leave_cpu(struct threads *threads, const struct latmon_switch *change,
		      struct thread *prev)
{
	struct threads_cpu *cpu = &threads->cpus[change->header.cpu];
	struct thread *ran;

	if (!cpu->occupancy.count)
		begin_cpu(threads, cpu, prev, change->time_ns);
	ran = cpu->current;
	if (ran && ran != prev && changed_id(ran, &change->prev)) {
		ran->last_ns = MAX(ran->last_ns, change->time_ns);
		ran->exited = true;
	} else if (ran != prev) {
		ran = NULL;
		threads->lost_until_ns = MAX(threads->lost_until_ns, change->time_ns);
	}
	cpu->lost = false;
	end_slice(threads, change->header.cpu, ran, change->time_ns);
}

static void switch_out(struct threads *threads, const struct latmon_switch *change)
{
	const bool runnable = change->flags & LATMON_SWITCH_PREV_RUNNABLE;
	struct thread *prev = threads->cpus[change->header.cpu].current;

	if (!prev || prev->holder.task.tid != change->prev.tid || change->prev.tid == LATMON_NONE)
		prev = thread_table_get(&threads->table, &change->prev, change->time_ns);
	if (task_is_thread(&change->prev)) {
		prev->in_filter |= !!(change->flags & LATMON_SWITCH_PREV_WATCHED);
		prev->exited |= !!(change->flags & LATMON_SWITCH_PREV_DEAD);
		prev->preemptions += runnable;
		prev->blocks += !runnable;
		enter_state(prev, &change->prev, runnable ? THREAD_PREEMPTED : THREAD_ASLEEP,
			    change);
	}
	leave_cpu(threads, change, prev);
}

/* The sleep and the wait that end with @change. The wait has two parts if the thread migrated. */
static void account_off_cpu(struct threads *threads, struct thread *thread,
			    const struct latmon_switch *change)
{
	const bool woken = change->flags & LATMON_SWITCH_NEXT_WOKEN;
	const enum thread_state state = woken ? THREAD_WOKEN : THREAD_PREEMPTED;
	const uint64_t left_ns = earlier(change->time_ns, change->off_cpu_ns);
	const uint64_t queued_ns = earlier(change->time_ns, change->wait_ns);
	const uint64_t moved_ns = queued_ns + MIN(change->moved_ns, change->time_ns - queued_ns);

	if (!woken && !(change->flags & LATMON_SWITCH_NEXT_PREEMPTED))
		return;
	thread->max_wait_ns = MAX(thread->max_wait_ns, change->time_ns - queued_ns);
	if (woken)
		account(threads, thread,
			(struct span){ left_ns, queued_ns, THREAD_ASLEEP, LATMON_NONE });
	account(threads, thread, (struct span){ queued_ns, moved_ns, state, change->from_cpu });
	account(threads, thread,
		(struct span){ moved_ns, change->time_ns, state, change->header.cpu });
}

/* The kernel has never seen this task run, but its id has run before: the exit was not recorded. */
static bool is_id_reused(const struct threads_cpu *cpu, const struct thread *thread,
			 const struct latmon_switch *change)
{
	return !change->off_cpu_ns && (change->flags & LATMON_SWITCH_NEXT_WOKEN) &&
	       thread->last_ns >= cpu->first_ns &&
	       thread->last_ns < earlier(change->time_ns, change->wait_ns);
}

static void switch_in(struct threads *threads, const struct latmon_switch *change)
{
	struct threads_cpu *cpu = &threads->cpus[change->header.cpu];
	struct thread *next = thread_table_get(&threads->table, &change->next, change->time_ns);
	const bool is_thread = task_is_thread(&change->next);

	if (is_thread && is_id_reused(cpu, next, change))
		next = thread_table_add(&threads->table, &change->next, change->time_ns);
	cpu->current = next;
	if (!is_thread)
		return;
	next->in_filter |= !!(change->flags & LATMON_SWITCH_NEXT_WATCHED);
	next->migrations += next->cpu != LATMON_NONE && next->cpu != change->header.cpu;
	enter_state(next, &change->next, THREAD_RUNNING, change);
	account_off_cpu(threads, next, change);
}

void threads_init(struct threads *threads, const struct capture_info *info)
{
	threads->start_ns = info->description.start_ns;
	threads->all_cpus = info->description.all_cpus;
	/* No snapshot says who was waiting at --to. */
	if (info->description.narrowed & NARROWED_BY_TIME)
		threads->lost_until_ns = LATMON_NEVER;
}

void threads_add(struct threads *threads, const struct latmon_record *record)
{
	const struct latmon_switch *change = record_as_switch(record);
	const uint64_t lost = record_gap(record);

	if ((!change && !lost) || record->cpu >= CPUSET_LIMIT)
		return;
	while (record->cpu >= threads->cpu_count)
		array_append(threads->cpus, threads->cpu_count);
	if (lost) {
		threads->lost += lost;
		threads->cpus[record->cpu].lost = true;
		threads->cpus[record->cpu].current = NULL;
		return;
	}
	threads->switches++;
	threads->latest_ns = MAX(threads->latest_ns, change->time_ns);
	switch_out(threads, change);
	switch_in(threads, change);
}

void threads_read(struct threads *threads, const struct latmon_record *record)
{
	union held_record *place;

	if (!record_as_switch(record) && !record_as_lost(record)) {
		throttles_add(&threads->throttles, record);
		return;
	}
	threads->held = threads->held ?: xmalloc(HELD_RECORDS * sizeof(*place));
	place = &threads->held[threads->held_count % HELD_RECORDS];
	if (threads->held_count++ >= HELD_RECORDS)
		threads_add(threads, &place->header);
	memcpy(place, record, MIN(record->size, sizeof(*place)));
}

/* After each thread's last switch, only the last snapshot can account for its time. */
static void end_cpus(struct threads *threads, uint64_t end_ns)
{
	for (uint32_t number = 0; number < threads->cpu_count; number++) {
		const struct threads_cpu *cpu = &threads->cpus[number];
		struct thread *thread = cpu->current;

		if (cpu->lost)
			threads->lost_until_ns = MAX(threads->lost_until_ns, end_ns);
		if (!thread || (task_is_thread(&thread->holder.task) && thread->cpu != number))
			continue;
		thread->last_ns = end_ns;
		end_slice(threads, number, thread, end_ns);
	}
}

static bool was_seen_throughout(const struct threads *threads, const struct thread *thread)
{
	return threads->all_cpus && thread->last_ns >= threads->lost_until_ns;
}

/* The one CPU in whose queue all of it was spent, as far as its causes tell. */
static uint32_t queue_of(const struct latmon_wait *wait)
{
	for (unsigned int i = 0; i < wait->cause_count; i++) {
		const uint32_t cpu = record_cause(wait, i)->cpu;

		if (cpu != LATMON_NONE && cpu != wait->header.cpu)
			return LATMON_NONE;
	}
	return wait->header.cpu;
}

static void account_unfinished(struct threads *threads, struct thread *thread, struct span span)
{
	thread->unfinished = true;
	thread->max_wait_ns = MAX(thread->max_wait_ns, span.end_ns - span.start_ns);
	account(threads, thread, span);
}

static void add_unfinished(struct threads *threads, const struct latmon_wait *wait, uint64_t end_ns)
{
	const bool woken = wait->kind == LATMON_KIND_WAKEUP;
	const uint64_t start_ns = earlier(wait->time_ns, wait->wait_ns);
	struct thread *thread = thread_table_get(&threads->table, &wait->task, start_ns);
	const struct span span = { MAX(start_ns, thread->last_ns), end_ns,
				   woken ? THREAD_WOKEN : THREAD_PREEMPTED, queue_of(wait) };

	throttles_add(&threads->throttles, &wait->header);
	if (thread->exited || span.start_ns >= end_ns || !task_is_thread(&wait->task))
		return;
	if (woken && thread->state == THREAD_ASLEEP && was_seen_throughout(threads, thread))
		account(threads, thread,
			(struct span){ thread->last_ns, span.start_ns, THREAD_ASLEEP,
				       LATMON_NONE });
	thread->in_filter = true;
	thread->last_ns = end_ns;
	account_unfinished(threads, thread, span);
}

/* A snapshot lists only the longest unfinished waits. Any other began after this time. */
static uint64_t unlisted_since(const struct stats *stats)
{
	uint64_t shortest_ns = stats->end_ns;

	if (stats->unfinished_total <= stats->unfinished_count)
		return stats->end_ns;
	for (size_t i = 0; i < stats->unfinished_count; i++)
		shortest_ns = MIN(shortest_ns, stats->unfinished[i]->wait_ns);
	return stats->end_ns - shortest_ns;
}

static void add_unlisted(struct threads *threads, struct thread *thread, uint64_t since_ns,
			 uint64_t end_ns)
{
	const uint64_t last_ns = thread->last_ns;

	if (thread->exited || last_ns >= end_ns || !was_seen_throughout(threads, thread))
		return;
	if (thread->state == THREAD_ASLEEP)
		account(threads, thread,
			(struct span){ last_ns, since_ns, THREAD_ASLEEP, LATMON_NONE });
	else if (thread->state == THREAD_PREEMPTED && last_ns >= since_ns)
		account_unfinished(threads, thread,
				   (struct span){ last_ns, end_ns, THREAD_PREEMPTED, LATMON_NONE });
}

static void add_last_snapshot(struct threads *threads, const struct stats *stats)
{
	const uint64_t since_ns = unlisted_since(stats);

	end_cpus(threads, stats->end_ns);
	for (size_t i = 0; i < stats->unfinished_count; i++)
		add_unfinished(threads, stats->unfinished[i], stats->end_ns);
	for (size_t i = 0; i < threads->table.count; i++)
		add_unlisted(threads, threads->table.threads[i], since_ns, stats->end_ns);
}

static void settle(struct thread *thread, uint64_t end_ns)
{
	uint64_t known_ns = 0;

	for (enum thread_state state = 0; state < THREAD_UNKNOWN; state++)
		known_ns += thread->ns[state];
	if (!thread->exited)
		thread->last_ns = end_ns;
	/* The kernel's fast clock can step back by nanoseconds, so that two spans overlap. */
	thread->last_ns = MAX(thread->last_ns, thread->first_ns + known_ns);
	thread->ns[THREAD_UNKNOWN] = thread->last_ns - thread->first_ns - known_ns;
	holders_sort(&thread->holders);
}

static int compare_threads(const void *a, const void *b)
{
	const struct thread *const *left = a, *const *right = b;

	return three_way(thread_waiting_ns(*right), thread_waiting_ns(*left)) ?:
		       three_way((*left)->first_ns, (*right)->first_ns);
}

void threads_finish(struct threads *threads, const struct stats *stats)
{
	for (uint64_t i = earlier(threads->held_count, HELD_RECORDS); i < threads->held_count; i++)
		threads_add(threads, &threads->held[i % HELD_RECORDS].header);
	/* In a capture that was cut short, the last snapshot is from before the last switch. */
	if (stats->end_ns >= threads->latest_ns)
		add_last_snapshot(threads, stats);
	for (uint32_t i = 0; i < threads->cpu_count; i++)
		occupancy_flush(&threads->cpus[i].occupancy);
	threads->ranking = xcalloc(threads->table.count, sizeof(*threads->ranking));
	for (size_t i = 0; i < threads->table.count; i++) {
		struct thread *thread = threads->table.threads[i];

		settle(thread, MAX(stats->end_ns, threads->latest_ns));
		if (thread->in_filter)
			threads->ranking[threads->ranked++] = thread;
	}
	qsort(threads->ranking, threads->ranked, sizeof(*threads->ranking), compare_threads);
}

void threads_blame(const struct threads *threads, struct culprits *culprits)
{
	uint64_t waiting_ns = 0;

	for (size_t i = 0; i < threads->table.count; i++)
		culprits_add_holder(culprits, &threads->table.threads[i]->holder);
	for (size_t i = 0; i < threads->ranked; i++) {
		const struct thread *thread = threads->ranking[i];

		culprits_add_waiter(culprits, &thread->holder.task, &thread->holders);
		waiting_ns += thread_waiting_ns(thread);
	}
	culprits_finish(culprits, waiting_ns);
}

void threads_clear(struct threads *threads)
{
	for (uint32_t i = 0; i < threads->cpu_count; i++)
		occupancy_clear(&threads->cpus[i].occupancy);
	free(threads->cpus);
	free(threads->held);
	free(threads->ranking);
	throttles_clear(&threads->throttles);
	thread_table_clear(&threads->table);
}
