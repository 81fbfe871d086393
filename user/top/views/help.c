// SPDX-License-Identifier: GPL-2.0
#include "top/ui.h"

#define NAME_WIDTH 14

static const struct {
	const char *name;
	const char *meaning;
} terms[] = {
	{ "Wakeup wait", "from the moment a task is woken until it runs" },
	{ "Preempted", "from the moment a runnable task loses the CPU until it has it back" },
	{ "Timer delay", "from a timer's deadline until the task that it wakes runs" },
	{ "Tick lateness", "how late latmon's own periodic timer fires" },
	{ "Stall", "time lost on a lock, a disk, a page fault, memory or the freezer" },
	{ "Outlier", "a delay at or over its threshold, or a missed tick" },
	{ "Others", "the first of the delays that do not count for the verdict" },
	{ "lost", "records that did not fit in a ring; the histograms still count them" },
};

static void draw_entry(struct area *area, const char *name, const char *text)
{
	put_labelled(area, NAME_WIDTH + 1, ROLE_KEY, name, text);
}

static void draw_help(const struct scene *scene __maybe_unused, struct area *area)
{
	draw_heading(area, "Keys");
	for (const struct binding *binding = bindings; binding->act; binding++)
		if (binding->help)
			draw_entry(area, binding->label, binding->help);
	cut_top(area, 1);
	draw_heading(area, "Views");
	for (int tab = 0; tab < tab_count; tab++)
		draw_entry(area, text_printf("%c %s", TAB_KEYS[tab], tabs[tab]->title).text,
			   tabs[tab]->about);
	cut_top(area, 1);
	draw_heading(area, "Terms");
	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		draw_entry(area, terms[i].name, terms[i].meaning);
}

const struct view help_view = {
	.document = true,
	.draw = draw_help,
};
