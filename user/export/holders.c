// SPDX-License-Identifier: GPL-2.0
#include "export/culprit_table.h"
#include "export/holders.h"
#include "analysis/labels.h"
#include "export/json_parts.h"
#include "export/plain.h"
#include "lib/duration.h"
#include "lib/text.h"

#define NAMED_IN_TEXT 3
#define TASK_COLUMNS  24

static void write_share(FILE *out, bool *first, const char *name, uint64_t ns)
{
	if (!ns)
		return;
	fprintf(out, "%s %s (%s)", *first ? "" : ",", name, duration_text(ns).text);
	*first = false;
}

void holders_write_line(FILE *out, unsigned int indent, const struct holders *holders)
{
	uint64_t others_ns = holders->others_ns;
	bool first = true;

	if (!holders->count && !others_ns && !holders->unknown_ns)
		return;
	fprintf(out, "%*swaited behind", indent, "");
	for (unsigned int i = 0; i < holders->count; i++) {
		const struct share *share = &holders->shares[i];

		if (i < NAMED_IN_TEXT)
			write_share(out, &first, task_label(&share->holder->task).text, share->ns);
		else
			others_ns += share->ns;
	}
	write_share(out, &first, "others", others_ns);
	write_share(out, &first, "unknown", holders->unknown_ns);
	fputc('\n', out);
}

void holders_write_cells(struct csv *csv, const struct holders *holders)
{
	const struct share *share = holders->count ? holders->shares : NULL;

	csv_id(csv, share ? share->holder->task.tid : LATMON_NONE);
	csv_text(csv, share ? share->holder->task.comm : NULL);
	csv_number_if(csv, share, share ? share->ns : 0);
}

json_t *json_with_holders(json_t *object, const struct holders *holders, const struct names *names)
{
	json_t *shares = json_array();

	for (unsigned int i = 0; i < holders->count; i++)
		shares = json_append(shares, json_of_share(&holders->shares[i].holder->task,
							   holders->shares[i].ns, names));
	object = json_put(object, "holders", shares);
	object = json_put(object, "other_holders_ns", json_integer(holders->others_ns));
	return json_put(object, "unknown_holder_ns", json_integer(holders->unknown_ns));
}

static void write_holdup_start(FILE *out, const struct holdups *holdups, const char *name,
			       uint64_t ns)
{
	char fitted[sizeof(struct label)];

	fprintf(out, "%10s %5.1f%%  %s", duration_text(ns).text, 100.0 * ns / holdups->waiting_ns,
		text_fit(fitted, sizeof(fitted), name, TASK_COLUMNS));
}

static void write_holdup(FILE *out, const struct holdups *holdups, const struct holdup *holdup)
{
	bool first = true;

	write_holdup_start(out, holdups, task_label(&holdup->holder->task).text,
			   holdup->holder->caused_ns);
	for (unsigned int i = 0; i < MIN(holdup->victim_count, 2); i++)
		write_share(out, &first, task_label(&holdup->victims[i].task).text,
			    holdup->victims[i].ns);
	fputc('\n', out);
}

void holdups_write_text(FILE *out, const struct holdups *holdups, size_t limit)
{
	const size_t shown = MIN(holdups->count, limit ?: SIZE_MAX);

	if (!holdups->waiting_ns) {
		fputs("No watched thread waited for a CPU.\n", out);
		return;
	}
	fprintf(out, "Who held the CPU during all %s of waiting:\n\n%10s %6s  %-*s %s\n",
		duration_text(holdups->waiting_ns).text, "caused", "share", TASK_COLUMNS, "holder",
		"delayed most");
	for (size_t i = 0; i < shown; i++)
		write_holdup(out, holdups, &holdups->ranking[i]);
	if (holdups->unknown_ns) {
		write_holdup_start(out, holdups, "unknown", holdups->unknown_ns);
		fputc('\n', out);
	}
	if (shown < holdups->count)
		plain_write_more(out, holdups->count - shown);
}

static json_t *json_of_holdup(const struct holdup *holdup, const struct names *names)
{
	return json_put(json_of_share(&holdup->holder->task, holdup->holder->caused_ns, names),
			"victims", json_of_victims(holdup->victims, holdup->victim_count, names));
}

json_t *json_of_holdups(const struct holdups *holdups, const struct names *names)
{
	json_t *object = json_put(json_object(), "waiting_ns", json_integer(holdups->waiting_ns));
	json_t *holders = json_array();

	for (size_t i = 0; i < holdups->count; i++)
		holders = json_append(holders, json_of_holdup(&holdups->ranking[i], names));
	object = json_put(object, "unknown_ns", json_integer(holdups->unknown_ns));
	return json_put(object, "holders", holders);
}
