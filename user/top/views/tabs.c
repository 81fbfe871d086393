// SPDX-License-Identifier: GPL-2.0
/* The one list of tabs. Their keys, the bar, the help and --view follow it. */
#include "top/views/view.h"

extern const struct view histograms_view, cpus_view, tasks_view, cgroups_view, culprits_view,
	waiting_view, heat_view, events_view, syscalls_view, cycles_view;

const struct view *const tabs[] = {
	&summary_view, &histograms_view, &cpus_view,	&tasks_view,
	&cgroups_view, &culprits_view,	 &waiting_view, &heat_view,
	&events_view,  &syscalls_view,	 &cycles_view,
};
const int tab_count = ARRAY_SIZE(tabs);

_Static_assert(ARRAY_SIZE(tabs) <= MAX_TABS, "each tab needs a key in TAB_KEYS");
