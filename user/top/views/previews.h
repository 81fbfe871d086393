/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of other views that the summary shows. */
#ifndef LATMON_TOP_VIEWS_PREVIEWS_H
#define LATMON_TOP_VIEWS_PREVIEWS_H

#include "top/views/view.h"

void draw_cpus_preview(const struct scene *scene, struct area area);
void draw_culprits_preview(const struct scene *scene, struct area area);

/* Fills @area with a panel for each series, up to @most_across of them side by side. */
void draw_panels(const struct scene *scene, struct area area, int most_across);

#endif
