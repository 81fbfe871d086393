// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/comparison.h"
#include "lib/text.h"

static struct measure *get_measure(struct measure **table, const char *name)
{
	const size_t length = strlen(name);
	struct measure *measure;

	HASH_FIND(hh, *table, name, length, measure);
	if (measure)
		return measure;
	measure = calloc(1, sizeof(*measure) + length + 1);
	if (!measure)
		return NULL;
	memcpy(measure->name, name, length + 1);
	HASH_ADD_KEYPTR(hh, *table, measure->name, length, measure);
	if (hash_was_added(measure))
		return measure;
	free(measure);
	return NULL;
}

int comparison_add(struct comparison *comparison, enum side side, enum measure_group group,
		   const char *name, struct hist_view view)
{
	struct hist more = { .totals = view.totals };
	struct measure *measure;

	if (!view.totals.count || !(comparison->groups & (1U << group)))
		return 0;
	measure = get_measure(&comparison->measures[group], name);
	if (!measure)
		return -ENOMEM;
	memcpy(more.buckets, view.buckets, view.bucket_count * sizeof(*view.buckets));
	hist_add(&measure->hist[side], &more);
	measure->bucket_count = view.bucket_count;
	return 0;
}

static struct label name_cause(const struct latmon_cause *cause, const struct names *names)
{
	struct label label;

	if (cause->type == LATMON_CAUSE_THROTTLED && cause->task.cgroup_id)
		return cgroup_label(names, cause->task.cgroup_id);
	text_sanitize(label.text, sizeof(label.text),
		      cause_has_task(cause->type) ? cause->task.comm : cause->name);
	return label;
}

/* Digits are left out, so that kworker/0:1 is no news beside kworker/3:2. */
static size_t make_key(char *key, unsigned int type, const char *name)
{
	size_t length = 0;

	key[length++] = (char)type;
	for (; *name; name++)
		if (*name < '0' || *name > '9')
			key[length++] = *name;
	return length;
}

int comparison_blame(struct comparison *comparison, enum side side, enum evidence evidence,
		     const struct latmon_cause *cause, const struct names *names)
{
	const struct label name = name_cause(cause, names);
	char key[sizeof(name.text) + 1];
	const size_t length = make_key(key, cause->type, name.text);
	struct suspect *suspect;

	if (cause->type == LATMON_CAUSE_OTHER || cause->type == LATMON_CAUSE_UNKNOWN)
		return 0;
	HASH_FIND(hh, comparison->suspects, key, length, suspect);
	if (!suspect) {
		suspect = calloc(1, sizeof(*suspect) + length);
		if (!suspect)
			return -ENOMEM;
		suspect->cause = cause_name(cause->type);
		suspect->name = name;
		memcpy(suspect->key, key, length);
		HASH_ADD_KEYPTR(hh, comparison->suspects, suspect->key, length, suspect);
		if (!hash_was_added(suspect)) {
			free(suspect);
			return -ENOMEM;
		}
	}
	suspect->caused_ns[side][evidence] += cause->ns;
	return 0;
}

static struct hist_view side_view(const struct measure *measure, enum side side)
{
	const struct hist *hist = &measure->hist[side];

	return (struct hist_view){ hist->totals, hist->buckets, measure->bucket_count };
}

static void judge_measure(struct comparison *comparison, struct measure *measure)
{
	for (unsigned int i = 0; i < comparison->percentile_count; i++) {
		measure->changes[i] =
			change_between(side_view(measure, SIDE_OLD), side_view(measure, SIDE_NEW),
				       comparison->percentiles[i], comparison->tolerance);
		comparison->verdicts[measure->changes[i].verdict]++;
	}
}

/* One wait can be both an outlier and inside a scope, so the two sums must not be added. */
uint64_t suspect_delay(const struct suspect *suspect, enum side side)
{
	return MAX(suspect->caused_ns[side][EVIDENCE_OUTLIERS],
		   suspect->caused_ns[side][EVIDENCE_SCOPES]);
}

static int by_novelty(const struct suspect *one, const struct suspect *other)
{
	return (one->new_ns < other->new_ns) - (one->new_ns > other->new_ns);
}

static void find_new_suspects(struct comparison *comparison)
{
	for_each_entry(suspect, comparison->suspects) {
		if (suspect_delay(suspect, SIDE_OLD) ||
		    suspect_delay(suspect, SIDE_NEW) <= comparison->tolerance.ns)
			continue;
		suspect->new_ns = suspect_delay(suspect, SIDE_NEW);
		comparison->new_suspects++;
	}
	HASH_SORT(comparison->suspects, by_novelty);
}

/* 0 unless it has more than doubled, beyond what a longer run explains: less is often noise. */
static double growth_ns(const struct comparison *comparison, const struct suspect *suspect)
{
	const uint64_t *length_ns = comparison->length_ns;
	const double stretch = (double)length_ns[SIDE_NEW] / (double)MAX(length_ns[SIDE_OLD], 1);
	const double expected_ns = (double)suspect_delay(suspect, SIDE_OLD) * MAX(stretch, 1);
	const double excess_ns = (double)suspect_delay(suspect, SIDE_NEW) - expected_ns;

	return excess_ns > expected_ns ? excess_ns : 0;
}

/*
 * Every long wait has some interrupts in it. So beside a hog that OLD saw even once, the only new
 * culprits are bystanders.
 */
static void find_grown_suspect(struct comparison *comparison)
{
	double most_ns = (double)(comparison->new_suspects ? comparison->suspects->new_ns :
							     comparison->tolerance.ns);

	for_each_entry(suspect, comparison->suspects) {
		if (growth_ns(comparison, suspect) > most_ns) {
			most_ns = growth_ns(comparison, suspect);
			comparison->grown = suspect;
		}
	}
}

void comparison_finish(struct comparison *comparison)
{
	for (unsigned int group = 0; group < GROUPS; group++)
		for_each_entry(measure, comparison->measures[group])
			judge_measure(comparison, measure);
	find_new_suspects(comparison);
	find_grown_suspect(comparison);
	if (!(comparison->groups & (1U << GROUP_WAITS)) ||
	    !tolerance_is_passed(comparison->tolerance, comparison->old_worst_ns,
				 comparison->starved_ns))
		comparison->starved_ns = 0;
}

void comparison_clear(struct comparison *comparison)
{
	for (unsigned int group = 0; group < GROUPS; group++)
		hash_free_all(comparison->measures[group]);
	hash_free_all(comparison->suspects);
}

bool comparison_fails(const struct comparison *comparison)
{
	return comparison->verdicts[VERDICT_WORSE] || comparison->starved_ns;
}

unsigned int comparison_count(const struct comparison *comparison)
{
	const unsigned int *verdicts = comparison->verdicts;

	return verdicts[VERDICT_SAME] + verdicts[VERDICT_UNSURE] + verdicts[VERDICT_BETTER] +
	       verdicts[VERDICT_WORSE];
}

const char *group_name(enum measure_group group)
{
	static const char *const names[GROUPS] = { "waits", "syscalls", "scopes" };

	return names[group];
}
