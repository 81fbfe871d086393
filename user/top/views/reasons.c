// SPDX-License-Identifier: GPL-2.0
/* Stalled time by reason. */
#include "top/views/view.h"

#define NAME_WIDTH 8
#define TIME_WIDTH 9

static unsigned int main_reason(const uint64_t stall_ns[LATMON_REASONS])
{
	unsigned int largest = 0;

	for (unsigned int reason = 1; reason < LATMON_REASONS; reason++)
		if (stall_ns[reason] > stall_ns[largest])
			largest = reason;
	return largest;
}

static enum role reason_role(unsigned int reason)
{
	return cause_role(LATMON_FIRST_REASON + reason);
}

void row_add_stalls(struct row *row, const uint64_t stall_ns[LATMON_REASONS])
{
	const unsigned int reason = main_reason(stall_ns);

	row_add(row, ROLE_TEXT, stalled_ns(stall_ns) ?: NO_VALUE);
	if (stall_ns[reason])
		row_add_text(row, reason_role(reason), reason_name(reason));
	else
		row_add(row, ROLE_TEXT, NO_VALUE);
}

void put_main_reason(struct area *rule, const uint64_t stall_ns[LATMON_REASONS])
{
	const unsigned int reason = main_reason(stall_ns);

	if (stall_ns[reason])
		putf_right(rule, reason_role(reason), " %.0f%% %s ",
			   100.0 * stall_ns[reason] / stalled_ns(stall_ns), reason_name(reason));
}

/* Largest first, as a low panel has no room for all. */
void draw_reasons(const struct scene *scene, struct area area)
{
	const uint64_t *stall_ns = scene->window->stats.total.stall_ns;
	const uint64_t sum_ns = stalled_ns(stall_ns);
	struct area rule = draw_heading(&area, "Stalled time");
	uint64_t left_ns[LATMON_REASONS];

	if (!sum_ns) {
		put(&area, ROLE_FAINT, "No stall has ended.");
		return;
	}
	putf_right(&rule, ROLE_FAINT, " %s", duration_text(sum_ns).text);
	memcpy(left_ns, stall_ns, sizeof(left_ns));
	while (stalled_ns(left_ns)) {
		const unsigned int reason = main_reason(left_ns);
		struct area line = cut_top(&area, 1),
			    figure = cut_left(&line, NAME_WIDTH + TIME_WIDTH);

		put_right(&figure, ROLE_TEXT, duration_text(left_ns[reason]).text);
		put(&figure, reason_role(reason), reason_name(reason));
		cut_left(&line, 2);
		draw_share(line, reason_role(reason), left_ns[reason], sum_ns);
		left_ns[reason] = 0;
	}
}
