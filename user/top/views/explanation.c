// SPDX-License-Identifier: GPL-2.0
/* One outlier in full. */
#include <string.h>

#include "top/views/view.h"

static void draw_fact(struct area *area, const char *name, const char *text)
{
	put_labelled(area, 9, ROLE_FAINT, name, text);
}

static void draw_wait_facts(const struct scene *scene, struct area *area,
			    const struct latmon_wait *wait)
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
		draw_fact(area, "Waited", label.text);
	else if (cycle)
		draw_fact(area, "Loop",
			  text_printf("waits in %s", syscall_name(scene->model->names->architecture,
								  cycle->syscall, false)
							     .text)
				  .text);
	if (wait->task.cgroup_id)
		draw_fact(area, "Cgroup",
			  cgroup_label(scene->model->names, wait->task.cgroup_id).text);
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

static void draw_cause(struct area *area, const struct latmon_record *record,
		       const struct explained_line *line)
{
	const struct latmon_cause *cause = outlier_cause(record, line->cause);
	struct area bar = area_at(*area, 0, 0);

	draw_share(cut_left(&bar, bar_width(&bar)), cause_role(cause->type), cause->ns,
		   record_delay(record));
	draw_indented(area, ROLE_TEXT, line->text, words_of_cause(line->text) - line->text);
}

static void draw_cause_list(struct area *area, const struct latmon_record *record,
			    const struct explained *explained)
{
	for (size_t i = 0; i < explained->count; i++) {
		const struct explained_line *line = &explained->lines[i];

		if (line->role == LINE_CAUSE)
			draw_cause(area, record, line);
		else if (line->role == LINE_FRAME && line->cause != OWN_STACK)
			draw_indented(area, ROLE_FAINT, line->text, strspn(line->text, " "));
	}
}

/* A late tick has a line for each frame. */
static void draw_own_stack(struct area *area, const struct explained *explained)
{
	const char *name = "Stack";

	for (size_t i = 0; i < explained->count; i++) {
		const struct explained_line *line = &explained->lines[i];

		if (line->cause != OWN_STACK)
			continue;
		draw_fact(area, name, line->text + strspn(line->text, " "));
		name = "";
	}
}

static void draw_explanation(const struct scene *scene, struct area *area)
{
	const struct latmon_record *record = scene->page->outlier->record;
	struct explained explained = explained_new(scene, record);

	draw_heading(area, "Why it was late");
	put_wrapped(area, ROLE_STRONG, explained_find(&explained, LINE_HEADLINE, 0));
	if (*explained_find(&explained, LINE_REMEDY, 0))
		put_wrapped(area, ROLE_GOOD, explained_find(&explained, LINE_REMEDY, 0));
	else
		put_wrapped(area, ROLE_TEXT,
			    text_printf("hint: %s", record_hint(record, scene->model->names).text)
				    .text);
	if (outlier_cause_count(record)) {
		cut_top(area, 1);
		draw_heading(area, "Where the time went");
		draw_causes(cut_top(area, 1), record);
		if (record_has_chain(record))
			draw_chain(area, record, &explained);
		else
			draw_cause_list(area, record, &explained);
	}
	cut_top(area, 1);
	draw_own_stack(area, &explained);
	draw_fact(area, "When", when_label(scene, record_time(record)).text);
	if (record_as_delay(record))
		draw_wait_facts(scene, area, record_as_delay(record));
	explained_free(&explained);
}

const struct view explanation_view = {
	.document = true,
	.draw = draw_explanation,
};
