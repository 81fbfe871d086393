// SPDX-License-Identifier: GPL-2.0
/* The top of the first screen: who is late, why, and what to do about it. */
#include "top/verdict.h"
#include "top/views/view.h"

#define LABEL_WIDTH 10

/* Takes from @area the rows that @text needs, up to @most_rows. An empty text takes none. */
static void draw_entry(struct area *area, enum role label_role, const char *label, enum role role,
		       const char *text, int most_rows)
{
	struct area rest = *area, column = cut_top(&rest, most_rows);
	struct area margin = cut_left(&column, LABEL_WIDTH);

	if (!*text)
		return;
	put_whole(&margin, label_role, label);
	put_wrapped(&column, role, text);
	cut_top(area, column.y - area->y);
}

static void draw_why(const struct scene *scene, struct area *area,
		     const struct latmon_record *record)
{
	const struct latmon_cause cause = main_cause(record);
	struct printed_text text = text_printf("%s", reason_label(scene, record).text), words;

	/* A row has no room to say what a cause meant for the holder. */
	if (cause.ns == outlier_cause(record, 0)->ns &&
	    (*cause.via || (cause.type == LATMON_CAUSE_LOCK && cause_names_task(&cause))))
		text = text_printf(
			"%.0f%% %s%s %s", 100.0 * cause.ns / MAX(record_delay(record), 1),
			cause_name(cause.type), cause.type == LATMON_CAUSE_TASK ? "" : ":",
			explain_share(words.text, sizeof(words.text), record, &cause,
				      scene->model->names));
	draw_entry(area, ROLE_TITLE, "Why", ROLE_TEXT, text.text + strspn(text.text, " "), 2);
}

static void draw_outlier(const struct scene *scene, struct area *area, enum role label_role,
			 const char *label, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	struct explained explained = explained_new(scene, record);
	struct printed_text headline =
		text_printf("%s", explained_find(&explained, LINE_HEADLINE, 0));
	const struct remedy remedy = record_remedy(record, scene->model->names);
	/* Stacks and hints are about the first cause, which namesakes together can outweigh. */
	const bool outweighed = outlier_cause_count(record) &&
				main_cause(record).type != outlier_cause(record, 0)->type;
	const char *calls = outweighed ? "" : explained_find(&explained, LINE_FRAME, 0);

	if (!wait || !(wait->flags & LATMON_WAIT_UNFINISHED))
		text_append(headline.text, sizeof(headline.text), ", %s",
			    when_label(scene, record_time(record)).text);
	if (!*calls && record_as_stall(record))
		calls = explained_find(&explained, LINE_FRAME, OWN_STACK);
	draw_entry(area, label_role, label, label_role == ROLE_BADGE_LATE ? ROLE_STRONG : ROLE_TEXT,
		   headline.text, 3);
	if (outlier_cause_count(record))
		draw_why(scene, area, record);
	draw_entry(area, ROLE_TITLE, "Where", ROLE_TEXT, calls, 2);
	if (*remedy.text)
		draw_entry(area, ROLE_TITLE, "Remedy", ROLE_GOOD, remedy.text, 3);
	else if (label_role == ROLE_BADGE_LATE && !outweighed)
		draw_entry(area, ROLE_TITLE, "Hint", ROLE_TEXT,
			   record_hint(record, scene->model->names).text, 3);
	explained_free(&explained);
}

static void draw_on_time(struct area *area, const char *text)
{
	draw_entry(area, ROLE_BADGE_GOOD, " ON TIME ", ROLE_STRONG, text, 2);
}

static void draw_real_time(struct area *area, const struct real_time_tasks *tasks)
{
	struct printed_text text = text_printf("%s (%s)", task_label(tasks->highest).text,
					       priority_label(tasks->highest).text);

	if (tasks->count > 1)
		text_append(text.text, sizeof(text.text), " and %s more real-time thread%s",
			    count_text(tasks->count - 1).text, plural(tasks->count - 1));
	if (!tasks->reached_threshold)
		text_append(text.text, sizeof(text.text), ": no delay over %s",
			    duration_text(tasks->worst_ns).text);
	draw_on_time(area, text.text);
}

static void draw_calm(const struct scene *scene, struct area *area, const struct verdict *verdict)
{
	const uint64_t worst_ns = stats_worst(&scene->window->stats);

	if (verdict->unsure)
		draw_entry(area, ROLE_BADGE_WARNING, " UNKNOWN ", ROLE_STRONG,
			   "Records were lost, and may have been outliers", 2);
	else if (verdict->on_time.count)
		draw_real_time(area, &verdict->on_time);
	else if (verdict->first)
		draw_on_time(area, "Only kernel threads or background tasks reached a threshold");
	else if (scene->window->own_outliers)
		draw_on_time(area, "Nothing but latmon itself reached its threshold");
	else if (scene->window->new_threshold)
		draw_on_time(area, "No outlier since the threshold changed");
	else if (worst_ns)
		draw_on_time(area,
			     text_printf("Nothing reached its threshold; the longest delay was %s",
					 duration_text(worst_ns).text)
				     .text);
	else
		draw_on_time(area, "Nothing reached its threshold");
}

void draw_verdict(const struct scene *scene, struct area *area)
{
	const struct verdict verdict = verdict_of(scene->model, scene->window);
	const struct outlier *first = verdict.first;

	if (verdict.late) {
		const bool starved =
			first->rank.progress == PROGRESS_STARVED && record_as_wait(first->record);

		draw_outlier(scene, area, ROLE_BADGE_LATE, starved ? " STARVED " : "  LATE   ",
			     first->record);
		if (verdict.on_time.count)
			draw_real_time(area, &verdict.on_time);
	} else if (!scene->model->file && !scene->window->stats.end_ns) {
		draw_entry(area, ROLE_FAINT, "", ROLE_FAINT, "Measuring…", 1);
	} else {
		draw_calm(scene, area, &verdict);
		if (first)
			draw_outlier(scene, area, ROLE_TITLE, "Others", first->record);
	}
}
