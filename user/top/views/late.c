// SPDX-License-Identifier: GPL-2.0
/* The summary's list: each thread, process or cgroup that was late, with its first outlier by rank. */
#include "base/alloc.h"
#include "top/views/view.h"

const struct column late_columns[] = {
	{ "NAME", COLUMN_TEXT, 16, 0 },	      { "PRIO", COLUMN_TEXT, 8, 1 },
	{ "LATE", COLUMN_COUNT, 6, 3 },	      { "DELAY", COLUMN_TIME, 9, 0 },
	{ "AGO", COLUMN_AGO, 6, 5 },	      { "KIND", COLUMN_TEXT, 9, 4 },
	{ "MAIN CAUSE", COLUMN_TEXT, 32, 2 }, {},
};

static void add_row(const struct scene *scene, struct table *table, struct subject subject,
		    struct outlier *first, uint64_t count)
{
	const struct latmon_wait *wait = record_as_delay(first->record);
	struct row *row = table_add(table, hash_bytes(&subject, sizeof(subject)));
	const enum role role = first->rank.class >= CLASS_TICK ? ROLE_TEXT : ROLE_FAINT;

	row->subject = subject;
	row->outlier = first;
	row_add_text(row, first->rank.class == CLASS_REAL_TIME ? ROLE_STRONG : role,
		     wait ? group_label(scene, scene->group, &wait->task).text : "(tick)");
	row_add_priority(row, wait ? &wait->task : NULL);
	row_add(row, role, count);
	row_add(row, role == ROLE_TEXT ? ROLE_LATE : role, record_delay(first->record));
	row_add(row, ROLE_FAINT, model_age(scene->model, record_time(first->record)));
	row_add_text(row, role, kind_label(first->record));
	row_add_reason(row, scene);
}

static bool is_overdue_of(const struct scene *scene, const struct outlier *unfinished,
			  struct subject subject)
{
	const struct subject own = subject_of_victim(unfinished->record, scene->group);

	return own.type == subject.type && own.id == subject.id &&
	       model_is_overdue(scene->model, unfinished);
}

/* With its unfinished delays. */
static void add_subject(const struct scene *scene, struct table *table, struct subject subject,
			const struct worst_list *worst)
{
	const struct model *model = scene->model;
	struct outlier *first = worst->first;
	uint64_t count = worst->seen;

	for (unsigned int i = 0; i < model->waiting_count; i++) {
		if (is_overdue_of(scene, model->waiting[i], subject)) {
			first = outlier_first(first, model->waiting[i]);
			count++;
		}
	}
	if (first)
		add_row(scene, table, subject, first, count);
}

static bool has_row(const struct table *table, struct subject subject)
{
	for (size_t i = 0; i < table->count; i++)
		if (!memcmp(&table->rows[i].subject, &subject, sizeof(subject)))
			return true;
	return false;
}

void list_late(const struct scene *scene, struct table *table)
{
	const struct worst_index *index = &scene->window->worst;
	const struct worst_entry *position = NULL;
	const struct worst_list *worst;
	struct subject subject;

	while ((worst = worst_next(index, &position, &subject)))
		if (subject.type == scene->group || subject.type == SUBJECT_TICKS)
			add_subject(scene, table, subject, worst);
	for (unsigned int i = 0; i < scene->model->waiting_count; i++) {
		subject = subject_of_victim(scene->model->waiting[i]->record, scene->group);
		if (!has_row(table, subject))
			add_subject(scene, table, subject, worst_find(index, subject));
	}
}
