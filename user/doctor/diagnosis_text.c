// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "doctor/diagnosis.h"
#include "lib/duration.h"
#include "lib/text.h"

#define WIDTH	      80
#define TEXT_COLUMN   23
#define REMEDY_COLUMN 9

/* Continues a line at TEXT_COLUMN, and breaks it between words. */
static void write_wrapped(FILE *out, const char *text)
{
	char safe[TEXT_SAFE_SIZE(sizeof(((struct finding *)NULL)->summary))], *rest = safe;
	unsigned int column = TEXT_COLUMN;

	text_sanitize(safe, sizeof(safe), text);
	for (const char *word; (word = strsep(&rest, " "));) {
		if (column > TEXT_COLUMN && column + 1 + text_width(word) > WIDTH) {
			fprintf(out, "\n%*s", TEXT_COLUMN, "");
			column = TEXT_COLUMN;
		}
		fprintf(out, "%s%s", column > TEXT_COLUMN ? " " : "", word);
		column += (column > TEXT_COLUMN) + text_width(word);
	}
	fputc('\n', out);
}

/* Commands stay on one line, to be copied. */
static void write_remedy(FILE *out, struct finding finding)
{
	char safe[TEXT_SAFE_SIZE(sizeof(finding.remedy))], *rest = finding.remedy;

	for (const char *line; (line = strsep(&rest, "\n")) && *line;)
		fprintf(out, "%*s-> %s\n", REMEDY_COLUMN, "",
			text_sanitize(safe, sizeof(safe), line));
}

static void write_finding(FILE *out, const struct finding *finding)
{
	fprintf(out, "%-*s%-*s", REMEDY_COLUMN, level_name(finding->level),
		TEXT_COLUMN - REMEDY_COLUMN, finding->check);
	write_wrapped(out, finding->summary);
	if (finding->why) {
		fprintf(out, "%*s", TEXT_COLUMN, "");
		write_wrapped(out, finding->why);
	}
	write_remedy(out, *finding);
}

static void write_trial(FILE *out, const struct trial *trial)
{
	const struct reading *reading = &trial->reading;

	fprintf(out, "%-9s %-9s %-4s  ", trial_result(trial), trial->name,
		trial->real_time ? "FIFO" : "fair");
	if (trial->skipped) {
		fprintf(out, "%s\n", trial->skipped);
		return;
	}
	fprintf(out, "%9s  %9s",
		duration_text(trial->witness.end_ns - trial->witness.begin_ns).text,
		reading->waits ? duration_text(reading->delay_ns).text : "-");
	if (reading->delay_ns)
		fprintf(out, "  %3.0f%% %s",
			100.0 * (double)reading->main_ns / (double)reading->delay_ns,
			reading->main_cause);
	fputc('\n', out);
	if (trial->disagreement)
		fprintf(out, "%10s%s; the hog held it up for %s\n", "", trial->disagreement,
			duration_text(trial->witness.least_ns).text);
}

static void write_verdict(FILE *out, const struct findings *findings, const struct self_test *test)
{
	if (findings_at(findings, LEVEL_PROBLEM))
		fputs("latmon cannot work here yet: fix the problems from the top down.\n", out);
	else if (test && self_test_disagrees(test))
		fputs("latmon disagrees with this machine's clock: do not rely on its figures.\n",
		      out);
	else
		fprintf(out, "No problem found (%zu advice, %zu unknown).\n",
			findings_at(findings, LEVEL_ADVICE), findings_at(findings, LEVEL_UNKNOWN));
}

void plain_write_diagnosis(FILE *out, const struct findings *findings, const struct self_test *test)
{
	for (size_t i = 0; i < findings->count; i++)
		write_finding(out, &findings->list[i]);
	if (test) {
		fprintf(out, "\n%-26s%9s  %9s  %s\n", "Self-test", "own clock", "latmon",
			"main cause");
		for (size_t i = 0; i < TRIALS; i++)
			write_trial(out, &test->trials[i]);
	}
	fputc('\n', out);
	write_verdict(out, findings, test);
}
