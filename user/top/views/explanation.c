// SPDX-License-Identifier: GPL-2.0
/* One outlier in full. */
#include <string.h>

#include "reports/events/explain.h"
#include "top/views/view.h"

struct writer {
	const struct scene *scene;
	struct area *area;
	const struct latmon_record *record;
	unsigned int causes_written;
	bool remedy_written;
};

static void draw_fact(struct area *area, const char *name, const char *text)
{
	struct area line = cut_top(area, 1), label = cut_left(&line, 9);

	put(&label, ROLE_FAINT, name);
	put(&line, ROLE_TEXT, text);
}

static void draw_wait_facts(const struct writer *writer, const struct latmon_wait *wait)
{
	static const char *const beginnings[LATMON_ALL_KINDS] = {
		[LATMON_KIND_WAKEUP] = "its wakeup",
		[LATMON_KIND_PREEMPTED] = "its preemption",
		[LATMON_KIND_STALL] = "the stall's start",
	};
	const struct latmon_cycle *cycle = record_as_cycle(&wait->header);
	const bool earlier = wait->flags & LATMON_STALL_EARLIER;
	struct label label = { "" };

	if (wait->flags & LATMON_WAIT_TIMER)
		text_append(label.text, sizeof(label.text), "%s until its timer fired, then ",
			    duration_text(wait->timer_late_ns).text);
	text_append(
		label.text, sizeof(label.text), "%s from %s%s", duration_text(wait->wait_ns).text,
		earlier ? "latmon's start" : name_in(beginnings, wait->kind),
		wait->flags & LATMON_WAIT_UNFINISHED ? ", and had not run yet" : " until it ran");
	if (wait->kind < LATMON_ALL_KINDS && beginnings[wait->kind])
		draw_fact(writer->area, "Waited", label.text);
	else if (cycle)
		draw_fact(writer->area, "Loop",
			  text_printf("waits in %s", syscall_name(NULL, cycle->syscall, false).text)
				  .text);
	if (wait->task.cgroup_id)
		draw_fact(writer->area, "Cgroup",
			  cgroup_label(writer->scene->model->names, wait->task.cgroup_id).text);
}

static void draw_facts(const struct writer *writer)
{
	uint64_t age_ns = model_age(writer->scene->model, record_time(writer->record));

	cut_top(writer->area, 1);
	draw_fact(writer->area, "When", text_printf("%s ago", short_span(age_ns).text).text);
	if (record_as_delay(writer->record))
		draw_wait_facts(writer, record_as_delay(writer->record));
	cut_top(writer->area, 1);
	if (outlier_cause_count(writer->record)) {
		draw_heading(writer->area, "Where the time went");
		draw_causes(cut_top(writer->area, 1), writer->record);
		cut_top(writer->area, 1);
	}
}

static int bar_width(const struct area *area)
{
	return area->width / 8;
}

/* Writes @text beside the bars. What follows its first @indent bytes is wrapped under itself. */
static void draw_indented(struct area *area, enum role role, const char *text, int indent)
{
	struct area column = *area;

	cut_left(&column, bar_width(area));
	putf(&column, role, "%.*s", indent, text);
	put_wrapped(&column, role, text + indent);
	cut_top(area, MAX(column.y - area->y, 1));
}

static void draw_cause(struct writer *writer, const char *text)
{
	const struct latmon_record *record = writer->record;
	const char *words = text + strcspn(text, "%");

	words += strspn(words, "% ");
	if (writer->causes_written < outlier_cause_count(record)) {
		const struct latmon_cause *cause = outlier_cause(record, writer->causes_written++);
		struct area line = area_at(*writer->area, 0, 0);

		draw_share(cut_left(&line, bar_width(&line)), cause_role(cause->type), cause->ns,
			   record_delay(record));
	}
	draw_indented(writer->area, ROLE_TEXT, text, words - text);
}

static void draw_line(void *context, enum line_role role, const char *text)
{
	struct writer *writer = context;

	switch (role) {
	case LINE_HEADLINE:
		put_wrapped(writer->area, ROLE_STRONG, text);
		draw_facts(writer);
		break;
	case LINE_CAUSE:
		draw_cause(writer, text);
		break;
	case LINE_FRAME:
		draw_indented(writer->area, ROLE_FAINT, text, strspn(text, " "));
		break;
	case LINE_REMEDY:
		cut_top(writer->area, !writer->remedy_written);
		writer->remedy_written = true;
		put_wrapped(writer->area, ROLE_GOOD, text + strspn(text, " "));
		break;
	}
}

static void draw_explanation(const struct scene *scene, struct area *area)
{
	struct writer writer = { .scene = scene,
				 .area = area,
				 .record = scene->page->outlier->record };

	draw_heading(area, "Why it was late");
	explain_record(writer.record, scene->model->names, draw_line, &writer);
}

const struct view explanation_view = {
	.document = true,
	.draw = draw_explanation,
};
