// SPDX-License-Identifier: GPL-2.0
/* A stall or a cycle as a tree: each holder is a branch, with what its own time went to. */
#include "top/views/view.h"

#define MAX_PATH_LENGTH (LATMON_MAX_HOLDERS + 1)
#define FIGURES_WIDTH	16 /* " 20.01 ms  95%  " */

/* The holders that lead from the victim to the task whose time a cause is. */
struct path {
	uint32_t tids[MAX_PATH_LENGTH];
	unsigned int length;
};

struct tree {
	const struct latmon_record *record;
	const struct explained *explained;
	struct area *area;
};

static struct path path_of(const struct tree *tree, unsigned int index)
{
	const struct latmon_cause *cause = outlier_cause(tree->record, index);
	struct path path = { .length = cause_via_count(cause) };

	memcpy(path.tids, cause->via, sizeof(cause->via));
	/* A holder that ran is not in its own via. */
	if (cause->type == LATMON_CAUSE_LOCK && record_find_holder(tree->record, cause->task.tid))
		path.tids[path.length++] = cause->task.tid;
	return path;
}

static bool begins_with(struct path path, struct path start)
{
	return path.length >= start.length &&
	       !memcmp(path.tids, start.tids, start.length * sizeof(*path.tids));
}

/* The branch of @node that leads to a cause below it, or @node itself if that is its own. */
static struct path branch_to(const struct tree *tree, struct path node, unsigned int index)
{
	struct path path = path_of(tree, index);

	path.length = MIN(path.length, node.length + 1);
	return path;
}

/* A branch takes the place of its largest cause. */
static bool begins_child(const struct tree *tree, struct path node, unsigned int index)
{
	const struct path branch = branch_to(tree, node, index);

	if (!begins_with(branch, node))
		return false;
	for (unsigned int i = 0; branch.length > node.length && i < index; i++)
		if (begins_with(path_of(tree, i), branch))
			return false;
	return true;
}

/* The number of causes if there is none from @index on. */
static unsigned int next_child(const struct tree *tree, struct path node, unsigned int index)
{
	while (index < outlier_cause_count(tree->record) && !begins_child(tree, node, index))
		index++;
	return index;
}

/* Wraps @text after @lead. The rows after the first begin with @stems. */
static void draw_wrapped(struct area *area, const char *lead, const char *stems, enum role role,
			 const char *text)
{
	struct area column = *area, line;

	cut_left(&column, shown_width(area->canvas, lead));
	put_wrapped(&column, role, text);
	line = cut_top(area, 1);
	put_whole(&line, ROLE_FAINT, lead);
	while (area->y < column.y) {
		line = cut_top(area, 1);
		put_whole(&line, ROLE_FAINT, stems);
	}
}

static void draw_child(const struct tree *tree, const char *fork, const char *stems, uint64_t ns,
		       enum role role, const char *words)
{
	const double percent = 100.0 * ns / MAX(record_delay(tree->record), 1);
	struct area figures = area_at(*tree->area, shown_width(tree->area->canvas, fork), 0);

	draw_wrapped(tree->area, text_printf("%s%*s", fork, FIGURES_WIDTH, "").text, stems, role,
		     words);
	put_whole(&figures, ROLE_TEXT,
		  text_printf("%9s %3s%%", duration_text(ns).text,
			      percent < 0.5 ? "<1" : text_printf("%.0f", percent).text)
			  .text);
}

static void draw_cause(const struct tree *tree, const char *fork, const char *stems,
		       unsigned int index)
{
	const struct latmon_cause *cause = outlier_cause(tree->record, index);
	const char *calls = explained_find(tree->explained, LINE_FRAME, index);

	draw_child(tree, fork, stems, cause->ns, cause_role(cause->type),
		   words_of_cause(explained_find(tree->explained, LINE_CAUSE, index)));
	if (*calls)
		draw_wrapped(tree->area, text_printf("%s%*s", stems, FIGURES_WIDTH, "").text, stems,
			     ROLE_FAINT, calls);
}

static struct printed_text with_priority(const struct latmon_task *task)
{
	if (!task)
		return text_printf("another task");
	return text_printf("%s (%s)", task_label(task).text, priority_label(task).text);
}

static void draw_holder(const struct tree *tree, const char *fork, const char *stems,
			struct path branch)
{
	const struct latmon_task *holder =
		record_find_holder(tree->record, branch.tids[branch.length - 1]);
	uint64_t ns = 0;

	for (unsigned int i = 0; i < outlier_cause_count(tree->record); i++)
		if (begins_with(path_of(tree, i), branch))
			ns += outlier_cause(tree->record, i)->ns;
	/* In a cycle it may be an earlier stage as well as a holder. */
	draw_child(tree, fork, stems, ns, ROLE_STRONG,
		   text_printf("%s %s", record_as_stall(tree->record) ? "lock held by" : "via",
			       with_priority(holder).text)
			   .text);
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes MAX_PATH_LENGTH deep. */
static void draw_children(const struct tree *tree, struct path node, const char *stems)
{
	const unsigned int count = outlier_cause_count(tree->record);
	unsigned int next;

	for (unsigned int index = next_child(tree, node, 0); index < count; index = next) {
		const struct path branch = branch_to(tree, node, index);
		struct printed_text fork, inner;

		next = next_child(tree, node, index + 1);
		fork = text_printf("%s%s", stems, next < count ? "├─ " : "└─ ");
		inner = text_printf("%s%s", stems, next < count ? "│  " : "   ");
		if (branch.length == node.length) {
			draw_cause(tree, fork.text, inner.text, index);
			continue;
		}
		draw_holder(tree, fork.text, inner.text, branch);
		draw_children(tree, branch, inner.text);
	}
}

void draw_chain(struct area *area, const struct latmon_record *record,
		const struct explained *explained)
{
	const struct tree tree = { record, explained, area };

	put_wrapped(area, ROLE_STRONG, with_priority(&record_as_delay(record)->task).text);
	draw_children(&tree, (struct path){}, "");
}
