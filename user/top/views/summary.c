// SPDX-License-Identifier: GPL-2.0
/* The first screen: the verdict, who else was late, and in the room that is left, the background. */
#include "top/views/view.h"

#define TITLES_HEIGHT	  2 /* a heading, and the columns' titles */
#define MIN_LIST_HEIGHT	  (TITLES_HEIGHT + 8)
#define CULPRITS_SHOWN	  5
#define MIN_PANELS_HEIGHT 5
#define MAX_PANELS_HEIGHT 14

/* Takes @wanted rows from @spare, or what there is if that is at least @least, with a gap above. */
static int claim(int *spare, int least, int wanted)
{
	const int height = MIN(wanted, *spare - 1);

	if (!wanted || height < least)
		return 0;
	*spare -= height + 1;
	return height;
}

static struct area cut_part(struct area *area, int height)
{
	cut_top(area, !!height);
	return cut_top(area, height);
}

/* However long the list is, a high screen keeps some room for the rest. */
static void draw_summary(const struct scene *scene, struct area *area)
{
	const struct capture_info *file = scene->model->file;
	const int culprits = MIN(scene->window->waits.count, CULPRITS_SHOWN);
	int spare, list_height = 0, culprits_height, panels_height = 0;
	struct area list;

	cut_top(area, area->height > 2 * MIN_LIST_HEIGHT);
	draw_verdict(scene, area);
	spare = area->height;
	if (scene->row_count || *scene->page->filter)
		list_height = claim(&spare, TITLES_HEIGHT + 1,
				    MIN(TITLES_HEIGHT + MAX((int)scene->row_count, 1),
					MAX(MIN_LIST_HEIGHT, spare / 3)));
	culprits_height = claim(&spare, TITLES_HEIGHT + 1, culprits ? TITLES_HEIGHT + culprits : 0);
	if (!file || !capture_outliers_only(file))
		panels_height = claim(&spare, MIN_PANELS_HEIGHT, MAX_PANELS_HEIGHT);
	if (list_height)
		list_height = clamp(TITLES_HEIGHT + (int)scene->row_count, list_height,
				    list_height + spare);
	list = cut_part(area, list_height);
	draw_culprits_preview(scene, cut_part(area, culprits_height));
	draw_panels_preview(scene, cut_part(area, panels_height));
	*area = list;
	draw_heading(area, text_printf("Late, by %s", group_word(scene->group)).text);
}

const struct view summary_view = {
	.title = "Summary",
	.about = "whether anything is late, why, and what to do",
	.fills_screen = true,
	.grouped = true,
	.ranked = true,
	.draw = draw_summary,
	.list = list_late,
	.columns = late_columns,
	.empty = "",
};
