// SPDX-License-Identifier: GPL-2.0
/* Lists of outliers: the latest, the worst of one row, and the tasks that are waiting or stalled now. */
#include "top/views/view.h"

static const struct column event_columns[] = {
	{ "AGO", COLUMN_AGO, 6, 3 },	      { "DELAY", COLUMN_TIME, 9, 0 },
	{ "CPU", COLUMN_NUMBER, 4, 5 },	      { "KIND", COLUMN_TEXT, 9, 4 },
	{ "TASK", COLUMN_TEXT, 12, 1 },	      { "PRIO", COLUMN_TEXT, 8, 3 },
	{ "MAIN CAUSE", COLUMN_TEXT, 26, 2 }, {},
};

static const struct column waiting_columns[] = {
	{ "SO FAR", COLUMN_TIME, 9, 0 },
	{ "CPU", COLUMN_NUMBER, 4, 3 },
	{ "KIND", COLUMN_TEXT, 9, 4 },
	{ "TASK", COLUMN_TEXT, 12, 1 },
	{ "PRIO", COLUMN_TEXT, 8, 3 },
	{ "MAIN CAUSE", COLUMN_TEXT, 26, 2 },
	{},
};

enum role cause_role(unsigned int type)
{
	return ROLE_CAUSE + latmon_cause_info(type)->role;
}

struct label cause_label(const struct scene *scene, const struct latmon_cause *cause, bool at_least)
{
	struct label label;

	explain_cause(label.text, sizeof(label.text), cause, at_least, scene->model->names);
	return label;
}

struct printed_text when_label(const struct scene *scene, uint64_t time_ns)
{
	return text_printf("%s %s", short_span(model_age(scene->model, time_ns)).text,
			   scene->model->file ? "before the end" : "ago");
}

const char *kind_label(const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);

	if (wait && (wait->flags & LATMON_WAIT_UNFINISHED))
		return record_as_stall(record) ? "stalled" :
		       record_as_cycle(record) ? "overdue" :
						 "waiting";
	/* Its full name would take room from the cause in every row. */
	if (record_as_interruption(record))
		return "interrupt";
	return kind_name(wait ? wait->kind : LATMON_KIND_TICK);
}

static bool are_namesakes(const struct latmon_cause *a, const struct latmon_cause *b)
{
	return a->type == LATMON_CAUSE_TASK && !memcmp(a->via, b->via, sizeof(a->via)) &&
	       subject_of_culprit(a).id == subject_of_culprit(b).id;
}

/* A wait that migrated can name one task twice. */
static bool is_new_task(const struct latmon_record *record, unsigned int index)
{
	const struct latmon_cause *cause = outlier_cause(record, index);

	for (unsigned int i = 0; i < index; i++)
		if (are_namesakes(outlier_cause(record, i), cause) &&
		    outlier_cause(record, i)->task.tid == cause->task.tid)
			return false;
	return !cause_is_merged(cause);
}

/* The cause at @first, with its namesakes after it. */
static struct latmon_cause with_namesakes(const struct latmon_record *record, unsigned int first)
{
	const struct latmon_cause *cause = outlier_cause(record, first);
	unsigned int singles = !cause_is_merged(cause);
	struct latmon_cause merged = *cause;

	for (unsigned int i = first + 1; i < outlier_cause_count(record); i++) {
		if (are_namesakes(cause, outlier_cause(record, i))) {
			singles += is_new_task(record, i);
			cause_add_namesake(&merged, outlier_cause(record, i), singles);
		}
	}
	return merged;
}

struct latmon_cause main_cause(const struct latmon_record *record)
{
	struct latmon_cause largest = with_namesakes(record, 0);

	for (unsigned int i = 1;
	     i < outlier_cause_count(record) && largest.ns <= record_delay(record) / 2; i++) {
		const struct latmon_cause merged = with_namesakes(record, i);

		if (merged.ns > largest.ns)
			largest = merged;
	}
	return largest;
}

/* Whether the count of tasks in its main_cause() may be too low. */
static bool is_lower_bound(const struct latmon_record *record)
{
	for (unsigned int i = 0; i < outlier_cause_count(record); i++)
		if (cause_is_merged(outlier_cause(record, i)))
			return true;
	return record_is_estimated(record);
}

/* "lock held by logger 415 (FIFO 10)", "io in fsync" */
static struct printed_text stall_reason_label(const struct scene *scene,
					      const struct latmon_stall *stall,
					      struct latmon_cause cause)
{
	if (cause_names_task(&cause))
		cause.syscall = LATMON_NONE;
	else if (cause.type == stall->reason)
		cause = stall_culprit(stall);
	return stall_culprit_label(&cause, scene->model->names);
}

static struct printed_text main_cause_label(const struct scene *scene,
					    const struct latmon_record *record)
{
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_cause cause = main_cause(record);
	struct printed_text words;

	if (cause.ns != outlier_cause(record, 0)->ns)
		words = text_printf("%s", cause_label(scene, &cause, is_lower_bound(record)).text);
	else if (stall && cause.type >= LATMON_FIRST_REASON &&
		 cause.type < LATMON_FIRST_REASON + LATMON_REASONS)
		words = stall_reason_label(scene, stall, cause);
	else
		explain_first_cause(words.text, sizeof(words.text), record, scene->model->names);
	return text_printf("%3.0f%% %s", 100.0 * cause.ns / MAX(record_delay(record), 1),
			   words.text);
}

struct label reason_label(const struct scene *scene, const struct latmon_record *record)
{
	const struct latmon_tick *tick = record_as_tick(record);
	struct label label = { "" };

	if (outlier_cause_count(record)) {
		text_append(label.text, sizeof(label.text), "%s",
			    main_cause_label(scene, record).text);
	} else if (tick) {
		if (tick->missed)
			text_append(label.text, sizeof(label.text), "%s missed, ",
				    count_text(tick->missed).text);
		text_append(label.text, sizeof(label.text), "interrupted %s",
			    task_label(&tick->task).text);
	}
	return label;
}

void draw_causes(struct area line, const struct latmon_record *record)
{
	/* Neighbours differ in texture as well, for screens without colour. */
	static const char *const textures[] = { "█", "▓", "▒", "░" };
	uint64_t delay_ns = MAX(record_delay(record), 1), sum_ns = 0;
	const struct area whole = line;

	for (unsigned int i = 0; i < outlier_cause_count(record); i++) {
		const struct latmon_cause *cause = outlier_cause(record, i);
		int end;

		sum_ns += cause->ns;
		end = whole.x + (double)sum_ns / delay_ns * whole.width + 0.5;
		put_repeated(&line, cause_role(cause->type), textures[i % ARRAY_SIZE(textures)],
			     end - line.x);
	}
}

void row_add_priority(struct row *row, const struct latmon_task *task)
{
	row_add_text(row, task && task_is_real_time(task) ? ROLE_STRONG : ROLE_TEXT,
		     task ? priority_label(task).text : "");
}

void row_add_reason(struct row *row, const struct scene *scene)
{
	const struct latmon_record *record = row->outlier->record;

	row_add_text(row,
		     outlier_cause_count(record) ? cause_role(main_cause(record).type) : ROLE_TEXT,
		     reason_label(scene, record).text);
}

static void add_event_row(const struct scene *scene, struct table *table, struct outlier *outlier)
{
	const struct latmon_record *record = outlier->record;
	struct row *row = table_add(table, outlier->serial);
	const struct latmon_wait *wait = record_as_delay(record);

	row->outlier = outlier;
	row_add(row, ROLE_FAINT, model_age(scene->model, record_time(record)));
	row_add(row, ROLE_STRONG, record_delay(record));
	row_add(row, ROLE_TEXT, record->cpu);
	row_add_text(row, ROLE_TEXT, kind_label(record));
	row_add_text(row, ROLE_TEXT, wait ? task_label(&wait->task).text : "(tick)");
	row_add_priority(row, wait ? &wait->task : NULL);
	row_add_reason(row, scene);
}

static bool is_listed(const struct table *table, const struct outlier *outlier)
{
	for (size_t i = 0; i < table->count; i++)
		if (table->rows[i].outlier == outlier)
			return true;
	return false;
}

static void add_worst(const struct scene *scene, struct table *table, struct subject subject)
{
	const struct worst_list *worst = worst_find(&scene->window->worst, subject);

	for (unsigned int i = 0; i < worst->count; i++)
		if (!is_listed(table, worst->outliers[i]))
			add_event_row(scene, table, worst->outliers[i]);
	if (worst->first && !is_listed(table, worst->first))
		add_event_row(scene, table, worst->first);
}

static void list_events(const struct scene *scene, struct table *table)
{
	const struct recent *recent = &scene->window->recent;

	for (unsigned int age = 0; recent_at(recent, age); age++)
		add_event_row(scene, table, recent_at(recent, age));
	add_worst(scene, table, WHOLE_MACHINE);
}

const struct view events_view = {
	.title = "Events",
	.about = "the latest outliers, and the worst",
	.heading = "The latest outliers, and the worst",
	.list = list_events,
	.columns = event_columns,
	.empty = "No outliers.",
};

static void list_worst(const struct scene *scene, struct table *table)
{
	const struct model *model = scene->model;

	add_worst(scene, table, scene->page->subject);
	for (unsigned int i = 0; i < model->waiting_count; i++) {
		const struct latmon_record *record = model->waiting[i]->record;

		if (record_delay(record) >= STARVED_NS &&
		    outlier_concerns(model->waiting[i], scene->page->subject))
			add_event_row(scene, table, model->waiting[i]);
	}
}

static void draw_worst(const struct scene *scene, struct area *area)
{
	const char *relation = scene->page->subject.type == SUBJECT_CULPRIT ? "caused by" : "of";

	draw_heading(area, text_printf("Worst outliers %s %s", relation, scene->page->name).text);
}

const struct view worst_view = {
	.draw = draw_worst,
	.list = list_worst,
	.columns = event_columns,
	.sort = "DELAY",
	.empty = "No outliers are kept for it. A lower threshold would give some.",
};

static void list_waiting(const struct scene *scene, struct table *table)
{
	for (unsigned int i = 0; i < scene->model->waiting_count; i++) {
		struct outlier *outlier = scene->model->waiting[i];
		const struct latmon_wait *wait = record_as_delay(outlier->record);
		struct row *row = table_add(table, outlier->serial);

		row->outlier = outlier;
		row_add_time(row, record_delay(outlier->record), STARVED_NS);
		row_add(row, ROLE_TEXT, wait->header.cpu);
		row_add_text(row, ROLE_TEXT, kind_name(wait->kind));
		row_add_text(row, ROLE_TEXT, task_label(&wait->task).text);
		row_add_priority(row, &wait->task);
		row_add_reason(row, scene);
	}
}

static void draw_waiting(const struct scene *scene, struct area *area)
{
	const struct model *model = scene->model;
	const bool stalls = kind_is_measured(&model->setup.config, LATMON_KIND_STALL);
	char title[80] = "";

	text_append(title, sizeof(title), "Waiting for a CPU%s %s", stalls ? " or stalled" : "",
		    model->file ? "at the end" : "now");
	if (model->waiting_total > model->waiting_count)
		text_append(title, sizeof(title), ": the longest %u of %u", model->waiting_count,
			    model->waiting_total);
	draw_heading(area, title);
}

const struct view waiting_view = {
	.title = "Waiting",
	.about = "tasks that are waiting for a CPU or stalled right now",
	.live = true,
	.draw = draw_waiting,
	.list = list_waiting,
	.columns = waiting_columns,
	.empty = "No task is waiting.",
};
