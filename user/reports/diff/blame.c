// SPDX-License-Identifier: GPL-2.0
/* Which culprits are new in the second run, and which grew. */
#include "base/text.h"
#include "reports/diff/diff.h"

static struct label name_cause(const struct latmon_cause *cause, const struct names *names)
{
	const bool nameless = cause_is_merged(cause) && !*cause_comm(cause);
	const bool of_cgroup = cause->type == LATMON_CAUSE_THROTTLED ||
			       cause->type == LATMON_CAUSE_FROZEN ||
			       cause->type == LATMON_CAUSE_MEMORY;
	struct label label;

	if ((of_cgroup || nameless) && cause->task.cgroup_id)
		return cgroup_label(names, cause->task.cgroup_id);
	text_sanitize(label.text, sizeof(label.text),
		      cause_has_task(cause->type) ? cause_comm(cause) : cause->name);
	return label;
}

/* Digits are left out, so that kworker/0:1 and kworker/3:2 are one culprit. */
static size_t make_key(char *key, unsigned int type, const char *name)
{
	size_t length = 0;

	key[length++] = (char)type;
	for (; *name; name++)
		if (*name < '0' || *name > '9')
			key[length++] = *name;
	return length;
}

void comparison_blame(struct comparison *comparison, enum side side, enum evidence evidence,
		      const struct latmon_cause *cause, const struct names *names)
{
	const struct label name = name_cause(cause, names);
	char key[sizeof(name.text) + 1];
	const size_t length = make_key(key, cause->type, name.text);
	struct diff_culprit *culprit;

	if (cause->type == LATMON_CAUSE_OTHER || cause->type == LATMON_CAUSE_UNKNOWN)
		return;
	culprit = hash_get(comparison->culprits, key, key, length);
	culprit->type = cause->type;
	if (!*culprit->name.text)
		culprit->name = name;
	culprit->caused_ns[side][evidence] += cause->ns;
}

/* One wait can be both an outlier and inside a scope, so the two sums must not be added. */
uint64_t culprit_delay(const struct diff_culprit *culprit, enum side side)
{
	return MAX(culprit->caused_ns[side][EVIDENCE_OUTLIERS],
		   culprit->caused_ns[side][EVIDENCE_SCOPES]);
}

static int by_novelty(const struct diff_culprit *one, const struct diff_culprit *other)
{
	return three_way(other->new_ns, one->new_ns);
}

static void find_new_culprits(struct comparison *comparison)
{
	for_each_entry(culprit, comparison->culprits) {
		if (culprit_delay(culprit, SIDE_OLD) ||
		    culprit_delay(culprit, SIDE_NEW) <= comparison->tolerance.ns)
			continue;
		culprit->new_ns = culprit_delay(culprit, SIDE_NEW);
		comparison->new_culprits++;
	}
	HASH_SORT(comparison->culprits, by_novelty);
}

/* 0 unless it has more than doubled, beyond what a longer run explains: less is often noise. */
static double growth_ns(const struct comparison *comparison, const struct diff_culprit *culprit)
{
	const uint64_t *length_ns = comparison->length_ns;
	const double longer = (double)length_ns[SIDE_NEW] / (double)MAX(length_ns[SIDE_OLD], 1);
	const double expected_ns = (double)culprit_delay(culprit, SIDE_OLD) * MAX(longer, 1);
	const double excess_ns = (double)culprit_delay(culprit, SIDE_NEW) - expected_ns;

	return excess_ns > expected_ns ? excess_ns : 0;
}

/*
 * Every long wait has some interrupts in it. If OLD saw the real culprit even once, only those
 * would be new, so a known culprit that grew by more comes before them.
 */
static void find_grown_culprit(struct comparison *comparison)
{
	double most_ns = (double)(comparison->new_culprits ? comparison->culprits->new_ns :
							     comparison->tolerance.ns);

	for_each_entry(culprit, comparison->culprits) {
		if (growth_ns(comparison, culprit) > most_ns) {
			most_ns = growth_ns(comparison, culprit);
			comparison->grown = culprit;
		}
	}
}

/* A holder's waits have culprits of their own, which must not hide the lock. */
static void find_stall_culprit(struct comparison *comparison)
{
	double most_ns = (double)comparison->tolerance.ns;

	for_each_entry(culprit, comparison->culprits) {
		if (culprit->type >= LATMON_FIRST_REASON &&
		    growth_ns(comparison, culprit) > most_ns) {
			most_ns = growth_ns(comparison, culprit);
			comparison->stall_culprit = culprit;
		}
	}
}

void comparison_rank_culprits(struct comparison *comparison)
{
	find_new_culprits(comparison);
	find_grown_culprit(comparison);
	find_stall_culprit(comparison);
}

struct label diff_culprit_label(const struct diff_culprit *culprit)
{
	const char *link = cause_has_task(culprit->type) && culprit->type >= LATMON_FIRST_REASON ?
				   " held by " :
				   " ";
	struct label label = { "" };

	text_append(label.text, sizeof(label.text), "%s%s%s", cause_name(culprit->type),
		    *culprit->name.text ? link : "", culprit->name.text);
	return label;
}
