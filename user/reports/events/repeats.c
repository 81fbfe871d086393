// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "base/alloc.h"
#include "base/duration.h"
#include "reports/culprits/occupancy.h"
#include "reports/events/repeats.h"

#define WORSE_FACTOR 2

/* A count is held for as long as its trouble has lasted, so that a night of it takes few lines. */
#define MIN_HOLD_NS (5 * NS_PER_S)
#define MAX_HOLD_NS (600 * NS_PER_S)

/* After this long without one, the next is another incident. */
#define QUIET_NS (60 * NS_PER_S)

/* Past this many sorts, those that have not repeated are forgotten. */
#define MAX_SORTS 4096

struct repeat {
	uint64_t key;
	uint64_t first_ns, latest_ns;
	uint64_t shown_ns; /* the longest delay that was shown */

	/* Those that no line has told of yet. */
	uint64_t count, total_ns, worst_ns, due_ns;
	struct latmon_record header; /* this and the next three are of the first of them */
	struct latmon_task victim;
	uint32_t culprit_tid;
	char cause[512];
	bool several_victims, several_culprits;
	UT_hash_handle hh;
};

/* The threads of a pool differ only in the numbers that end their names. */
static int stem_length(const char *comm)
{
	int length = (int)strlen(comm);

	while (length && isdigit((unsigned char)comm[length - 1]))
		length--;
	return length;
}

static const struct latmon_cause *main_cause(const struct latmon_record *record)
{
	return outlier_cause_count(record) ? outlier_cause(record, 0) : NULL;
}

/* A task's threads are one culprit. Any other is told from the rest by its words. */
static void append_cause(struct printed_text *text, const struct latmon_record *record, bool as_key,
			 const struct names *names)
{
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_cause *cause = main_cause(record);
	const size_t size = sizeof(text->text);
	char words[512];

	if (stall) {
		const struct latmon_cause culprit = stall_culprit(stall);

		if (as_key && stall->holder_count && culprit.task.pid != LATMON_NONE)
			text_append(text->text, size, "%u %u", stall->reason, culprit.task.pid);
		else
			text_append(text->text, size, " on %s",
				    stall_culprit_label(&culprit, names).text);
		/* Most often the main cause is the reason again. */
		if (cause && cause->type == stall->reason && !*cause->via)
			return;
	}
	if (!cause)
		return;
	if (as_key && cause->type == LATMON_CAUSE_TASK && cause->task.pid != LATMON_NONE)
		text_append(text->text, size, " %u", cause->task.pid);
	else if (as_key && cause->type == LATMON_CAUSE_TASK)
		text_append(text->text, size, " %s %llu", cause_comm(cause), cause->task.cgroup_id);
	else
		text_append(text->text, size, ", mainly for %s",
			    explain_first_cause(words, sizeof(words), record, names));
}

static uint64_t key_of(const struct latmon_record *record, const struct names *names)
{
	const struct latmon_wait *wait = record_as_delay(record);
	struct printed_text text =
		wait ? text_printf("%u %u %d %.*s/", record->type, wait->task.pid, wait->task.prio,
				   stem_length(wait->task.comm), wait->task.comm) :
		       text_printf("tick %u/", record->cpu);

	append_cause(&text, record, true, names);
	return hash_bytes(text.text, strlen(text.text));
}

static uint32_t culprit_tid(const struct latmon_record *record)
{
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_cause *cause = main_cause(record);

	if (cause && cause->type == LATMON_CAUSE_TASK)
		return cause->task.tid;
	return stall && stall->holder_count ? stall_holder(stall, 0)->tid : LATMON_NONE;
}

static void add_to_count(struct repeat *repeat, const struct latmon_record *record,
			 const struct names *names)
{
	const uint64_t age_ns = earlier(repeat->latest_ns, repeat->first_ns);
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_task victim = wait ? wait->task : (struct latmon_task){};

	if (!repeat->count++) {
		struct printed_text cause = { "" };

		append_cause(&cause, record, false, names);
		snprintf(repeat->cause, sizeof(repeat->cause), "%.511s", cause.text);
		repeat->header = *record;
		repeat->victim = victim;
		repeat->culprit_tid = culprit_tid(record);
		repeat->due_ns = repeat->latest_ns + MIN(MAX(age_ns, MIN_HOLD_NS), MAX_HOLD_NS);
	}
	repeat->several_victims |=
		victim.tid != repeat->victim.tid || strcmp(victim.comm, repeat->victim.comm) != 0;
	repeat->several_culprits |= culprit_tid(record) != repeat->culprit_tid;
	repeat->total_ns += record_delay(record);
	repeat->worst_ns = MAX(repeat->worst_ns, record_delay(record));
}

static void make_room(struct repeats *repeats)
{
	hash_free_unless(repeats->index, count);
	/* The rest can go once they have been told. */
	if (HASH_COUNT(repeats->index) < MAX_SORTS / 2)
		return;
	for_each_entry(pending, repeats->index)
		pending->due_ns = 1;
	repeats->due_ns = 1;
}

bool repeats_fold(struct repeats *repeats, const struct latmon_record *record, bool is_news,
		  const struct names *names)
{
	const uint64_t key = key_of(record, names), time_ns = record_time(record);
	struct repeat *repeat;
	bool is_first;

	if (HASH_COUNT(repeats->index) >= MAX_SORTS)
		make_room(repeats);
	repeat = hash_get(repeats->index, key, &key, sizeof(key));
	is_first = !repeat->shown_ns || earlier(time_ns, repeat->latest_ns) > QUIET_NS;
	repeat->latest_ns = time_ns;
	if (is_first) {
		repeat->first_ns = time_ns;
		repeat->shown_ns = 1;
	}
	if (is_first || is_news || record_delay(record) / WORSE_FACTOR >= repeat->shown_ns) {
		repeat->shown_ns = MAX(repeat->shown_ns, record_delay(record));
		return false;
	}
	add_to_count(repeat, record, names);
	repeats->due_ns = MIN(repeats->due_ns ?: LATMON_NEVER, repeat->due_ns);
	repeats->folded++;
	return true;
}

static void write_count(FILE *out, const struct repeat *repeat)
{
	const struct latmon_record *header = &repeat->header;

	fprintf(out, "%s more %s%s%s ", count_text(repeat->count).text,
		record_as_tick(header)	? "late " :
		record_as_cycle(header) ? "missed " :
					  "",
		record_layout(header->type)->name, plural(repeat->count));
	if (record_as_tick(header))
		fprintf(out, "on CPU %u", header->cpu);
	else
		fprintf(out, "of %s%s", task_label(&repeat->victim).text,
			repeat->several_victims ? " and threads like it" : "");
	fprintf(out, "%s%s: %s", repeat->cause, repeat->several_culprits ? " or tasks like it" : "",
		duration_text(repeat->total_ns).text);
	if (repeat->count > 1)
		fprintf(out, " %s, at worst %s",
			repeat->several_victims ? "summed over threads" : "in total",
			duration_text(repeat->worst_ns).text);
	fputc('\n', out);
}

void repeats_write(struct repeats *repeats, FILE *out, uint64_t time_ns)
{
	repeats->due_ns = 0;
	for_each_entry(repeat, repeats->index) {
		if (!repeat->count)
			continue;
		if (repeat->due_ns > time_ns) {
			repeats->due_ns = MIN(repeats->due_ns ?: LATMON_NEVER, repeat->due_ns);
			continue;
		}
		write_count(out, repeat);
		repeat->count = 0;
		repeat->total_ns = 0;
		repeat->worst_ns = 0;
		repeat->several_victims = false;
		repeat->several_culprits = false;
	}
}

void repeats_clear(struct repeats *repeats)
{
	hash_free_all(repeats->index);
}
