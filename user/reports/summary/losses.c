// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "base/duration.h"
#include "reports/culprits/report.h"
#include "reports/summary/losses.h"

/* Past this many processes, the half that lost least is forgotten. */
#define MAX_PROCESSES 2048

#define CULPRITS_NAMED	  3
#define NAMED_MIN_PERCENT 10

/* Has no padding. A process in another namespace has no id, and goes by its name. */
struct loss_key {
	uint32_t pid;
	char comm[LATMON_COMM_LEN];
};

struct loss {
	struct loss_key key;
	struct latmon_task task; /* the main thread, or else the first that lost time */
	bool several_threads, estimated;
	struct culprits culprits;
	uint64_t recorded_ns[LATMON_REASONS]; /* of the stalls that ended and have a record */
	struct latmon_record *worst_stall;
	UT_hash_handle hh;
};

static void forget(struct loss *loss)
{
	culprits_clear(&loss->culprits);
	free(loss->worst_stall);
	free(loss);
}

static int compare_losses(const struct loss *a, const struct loss *b)
{
	return three_way(b->culprits.total_ns, a->culprits.total_ns);
}

static void keep_largest(struct losses *losses, size_t count)
{
	struct loss *loss, *next;

	HASH_SORT(losses->index, compare_losses);
	loss = losses->index;
	HASH_CLEAR(hh, losses->index);
	for (size_t rank = 0; loss; loss = next, rank++) {
		next = loss->hh.next;
		if (rank < count)
			HASH_ADD(hh, losses->index, key, sizeof(loss->key), loss);
		else
			forget(loss);
	}
}

static struct loss *loss_of(struct losses *losses, const struct latmon_task *task)
{
	struct loss_key key = { .pid = task->pid };
	struct loss *loss;

	if (task->pid == LATMON_NONE)
		memcpy(key.comm, task->comm, strlen(task->comm));
	if (HASH_COUNT(losses->index) > MAX_PROCESSES)
		keep_largest(losses, MAX_PROCESSES / 2);
	loss = hash_get(losses->index, key, &key, sizeof(key));
	loss->several_threads |= loss->task.tid && loss->task.tid != task->tid;
	if (!loss->task.tid || task->tid == task->pid)
		loss->task = *task;
	return loss;
}

static void add_stall(struct loss *loss, const struct latmon_stall *stall)
{
	const struct latmon_record *record = &stall->wait.header;
	const unsigned int reason = stall->reason - LATMON_FIRST_REASON;
	struct latmon_cause culprit = stall_culprit(stall);

	/* A row counts until the waking, so also a timer's lateness, which is a part of a wait. */
	if (reason < LATMON_REASONS && !(stall->wait.flags & LATMON_WAIT_UNFINISHED))
		loss->recorded_ns[reason] += stall->wait.waker.type == LATMON_WAKER_TIMER ?
						     stall->wait.wait_ns :
						     culprit.ns;
	/* A start-up is not the news. */
	culprit.ns = MIN(culprit.ns, record_unexcused(record));
	if (!culprit.ns)
		return;
	culprits_add_outlier(&loss->culprits, &stall->wait, &culprit);
	if (!loss->worst_stall || record_unexcused(record) > record_unexcused(loss->worst_stall)) {
		free(loss->worst_stall);
		loss->worst_stall = record_copy(record);
	}
}

void losses_add(struct losses *losses, const struct latmon_record *record)
{
	const struct latmon_wait_sample *sample = record_as_wait_sample(record);
	const struct latmon_wait *wait = record_as_delay(record);
	struct latmon_cause cause = { .type = LATMON_CAUSE_UNKNOWN, .cpu = LATMON_NONE };
	struct loss *loss;

	if ((!wait && !sample) || record_as_cycle(record))
		return;
	loss = loss_of(losses, wait ? &wait->task : &sample->task);
	loss->estimated |= !!sample;
	if (record_as_stall(record)) {
		add_stall(loss, record_as_stall(record));
	} else if (wait && !wait->cause_count) {
		cause.ns = record_delay(record);
		culprits_add_outlier(&loss->culprits, wait, &cause);
	} else if (record_as_interruption(record)) {
		for (unsigned int i = 0; i < wait->cause_count; i++)
			culprits_add_outlier(&loss->culprits, wait, record_cause(wait, i));
	} else {
		culprits_add_record(&loss->culprits, record);
	}
}

/* A task's row has all its stalls, of which only the reason is known. */
static void add_unrecorded_stalls(struct losses *losses, const struct stats_row *row)
{
	struct loss *loss = loss_of(losses, &row->task);

	for (unsigned int reason = 0; reason < LATMON_REASONS; reason++) {
		const struct latmon_cause cause = {
			.type = LATMON_FIRST_REASON + reason,
			.ns = earlier(row->stall_ns[reason], loss->recorded_ns[reason]),
			.cpu = LATMON_NONE,
			.syscall = LATMON_NONE,
			.task = { .tid = LATMON_NONE, .pid = LATMON_NONE },
		};

		loss->recorded_ns[reason] -= row->stall_ns[reason] - cause.ns;
		if (cause.ns)
			culprits_add_time(&loss->culprits, &row->task, &cause);
	}
}

void losses_finish(struct losses *losses, const struct view_env *env)
{
	const struct row_table *tasks = &env->stats->tasks;

	for_each_unfinished(wait, env->stats)
		if (wait_is_outlier(wait, &env->info->description.config))
			losses_add(losses, &wait->header);
	for (size_t i = 0; i < tasks->count; i++)
		if (stalled_ns(tasks->rows[i]->stall_ns))
			add_unrecorded_stalls(losses, tasks->rows[i]);
	for_each_entry(loss, losses->index)
		if (comm_is_own(loss->task.comm))
			loss->culprits.total_ns = 0;
	keep_largest(losses, 1);
	if (!losses->index || !losses->index->culprits.total_ns)
		return;
	losses->most = losses->index;
	culprits_finish(&losses->most->culprits, 0);
}

/* That of the largest culprit that has one. A stall's depends on more than its culprit. */
static struct remedy remedy_of(const struct loss *loss, const struct names *names)
{
	const struct latmon_stall *stall =
		loss->worst_stall ? record_as_stall(loss->worst_stall) : NULL;
	const struct culprits *culprits = &loss->culprits;
	struct remedy remedy = { "" };

	for (size_t i = 0; i < culprits->ranked && !*remedy.text; i++) {
		const struct culprit *culprit = culprits->ranking[i];

		if (culprit->cause.ns < culprits->total_ns / 100 * NAMED_MIN_PERCENT)
			break;
		remedy = stall && stall->reason == culprit->cause.type ?
				 record_remedy(loss->worst_stall, names) :
				 culprit_remedy(culprit, culprits->total_ns, names);
	}
	return remedy;
}

static struct printed_text describe(const struct loss *loss, const struct names *names)
{
	const struct culprits *culprits = &loss->culprits;
	struct latmon_task task = loss->task;
	struct printed_text text;

	if (loss->several_threads)
		task.tid = task.pid;
	text = text_printf("%s%s lost the most: %s%s %s", loss->several_threads ? "Process " : "",
			   task_label(&task).text, loss->estimated ? "about " : "",
			   duration_text(culprits->total_ns).text,
			   loss->several_threads ? "summed over its threads" : "in total");
	for (size_t i = 0; i < MIN(culprits->ranked, CULPRITS_NAMED); i++) {
		const struct culprit *culprit = culprits->ranking[i];
		const double percent = 100.0 * culprit->cause.ns / culprits->total_ns;
		const bool unrecorded =
			culprit->cause.type >= LATMON_FIRST_REASON && !culprit->count;

		if (i && percent < NAMED_MIN_PERCENT)
			break;
		text_append(text.text, sizeof(text.text), "%s %.0f%% to %s%s", i ? ";" : ",",
			    percent, culprit_label(culprit, names).text,
			    unrecorded ? " in shorter stalls" : "");
	}
	text_append(text.text, sizeof(text.text), ".");
	return text;
}

void losses_write_text(const struct losses *losses, const struct view_env *env,
		       struct remedies *given)
{
	struct remedy remedy;

	if (!losses->most)
		return;
	remedy = remedy_of(losses->most, env->names);
	fprintf(env->out, "%s\n", describe(losses->most, env->names).text);
	if (remedy_give(given, &remedy))
		fprintf(env->out, "  remedy: %s\n", remedy.text);
}

json_t *json_of_losses(const struct losses *losses, const struct names *names)
{
	const struct loss *loss = losses->most;
	json_t *object;

	if (!loss)
		return json_null();
	object = json_with_task(json_object(), &loss->task, true, names);
	json_put(object, "text", json_text(describe(loss, names).text));
	json_put(object, "ns", json_integer(loss->culprits.total_ns));
	json_put(object, "several_threads", json_boolean(loss->several_threads));
	json_put(object, "estimated", json_boolean(loss->estimated));
	json_put(object, "remedy", json_text(remedy_of(loss, names).text));
	return json_put(object, "culprits",
			json_of_culprits(&loss->culprits, CULPRITS_NAMED, names));
}

void losses_clear(struct losses *losses)
{
	keep_largest(losses, 0);
	losses->most = NULL;
}
