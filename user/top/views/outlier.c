// SPDX-License-Identifier: GPL-2.0
#include "top/views/outlier.h"

#include "analysis/explain.h"
#include "top/figures.h"

enum {
	AGO = EVENT_AGO,
	DELAY = EVENT_DELAY,
	CPU,
	KIND,
	TASK,
	REASON
};
enum {
	TASK_TEXT,
	KIND_TEXT,
	REASON_TEXT
};

const struct column event_columns[] = {
	[AGO] = { "AGO", FORMAT_AGO, 6, 3, 0 },
	[DELAY] = { "DELAY", FORMAT_TIME, 9, 0, 0 },
	[CPU] = { "CPU", FORMAT_NUMBER, 4, 4, 0 },
	[KIND] = { "KIND", FORMAT_TEXT, 9, 5, KIND_TEXT },
	[TASK] = { "TASK", FORMAT_TEXT, 12, 1, TASK_TEXT },
	[REASON] = { "MAIN CAUSE", FORMAT_TEXT, 32, 2, REASON_TEXT },
	{},
};

enum role cause_role(unsigned int type)
{
	switch (type) {
	case LATMON_CAUSE_TASK:
		return ROLE_CAUSE_TASK;
	case LATMON_CAUSE_KERNEL:
	case LATMON_CAUSE_IRQS_OFF:
		return ROLE_CAUSE_KERNEL;
	case LATMON_CAUSE_IRQ:
	case LATMON_CAUSE_SOFTIRQ:
		return ROLE_CAUSE_IRQ;
	case LATMON_CAUSE_THROTTLED:
		return ROLE_CAUSE_QUOTA;
	default:
		return ROLE_FAINT;
	}
}

struct label cause_label(const struct scene *scene, const struct latmon_cause *cause)
{
	struct label label;

	explain_cause(label.text, sizeof(label.text), cause, scene->model->names);
	return label;
}

struct label reason_label(const struct scene *scene, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_wait(record);
	const struct latmon_tick *tick = record_as_tick(record);
	struct label label = { "" };

	if (wait && wait->cause_count) {
		const struct latmon_cause *cause = record_cause(wait, 0);

		text_append(label.text, sizeof(label.text), "%3.0f%% %s",
			    100.0 * cause->ns / MAX(record_delay(record), 1),
			    cause_label(scene, cause).text);
	} else if (tick) {
		if (tick->missed)
			text_append(label.text, sizeof(label.text), "%s missed, ",
				    count_text(tick->missed).text);
		text_append(label.text, sizeof(label.text), "interrupted %s",
			    task_label(&tick->task).text);
	}
	return label;
}

void draw_causes(struct area line, const struct latmon_wait *wait)
{
	/* Neighbours differ in texture as well, for screens without colour. */
	static const char *const textures[] = { "█", "▓", "▒", "░" };
	uint64_t delay_ns = MAX(record_delay(&wait->header), 1), sum_ns = 0;
	const struct area whole = line;

	for (unsigned int i = 0; i < wait->cause_count; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);
		int end;

		sum_ns += cause->ns;
		end = whole.x + (double)sum_ns / delay_ns * whole.width + 0.5;
		put_repeated(&line, cause_role(cause->type), textures[i % ARRAY_SIZE(textures)],
			     end - line.x);
	}
}

static void describe_wait(struct row *row, const struct latmon_wait *wait)
{
	row_set_text(row, TASK_TEXT, "%s", task_label(&wait->task).text);
	row_set_text(row, KIND_TEXT, "%s",
		     wait->flags & LATMON_WAIT_UNFINISHED ? "waiting" : kind_name(wait->kind));
	if (wait->cause_count)
		row->roles[REASON] = cause_role(record_cause(wait, 0)->type);
}

void add_event_row(const struct scene *scene, struct rows *rows, struct outlier *outlier)
{
	const struct latmon_record *record = outlier->record;
	struct row *row = rows_add(rows, outlier->serial);

	row->outlier = outlier;
	row->values[AGO] = time_since(record_time(record), scene->model->now_ns);
	row->values[DELAY] = record_delay(record);
	row->values[CPU] = record->cpu;
	row->roles[AGO] = ROLE_FAINT;
	row->roles[DELAY] = ROLE_STRONG;
	row_set_text(row, REASON_TEXT, "%s", reason_label(scene, record).text);
	if (record_as_wait(record)) {
		describe_wait(row, record_as_wait(record));
	} else {
		row_set_text(row, TASK_TEXT, "(tick)");
		row_set_text(row, KIND_TEXT, "%s", kind_name(LATMON_KIND_TICK));
	}
}

void list_recent(const struct scene *scene, struct rows *rows)
{
	const struct recent *recent = &scene->window->recent;

	for (unsigned int age = 0; recent_at(recent, age); age++)
		add_event_row(scene, rows, recent_at(recent, age));
}
