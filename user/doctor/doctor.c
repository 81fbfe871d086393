// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/duration.h"
#include "doctor/doctor.h"
#include "options/messages.h"
#include "record/labels.h"
#include "reports/json.h"

#define WIDTH	      80
#define TEXT_COLUMN   23
#define REMEDY_COLUMN 9

struct diagnosis {
	json_t *findings; /* NULL for text, which is printed as the checks run */
	size_t at_level[LEVEL_PROBLEM + 1];
	struct trial trials[TRIALS];
	size_t trial_count; /* 0 if no self-test ran */
	bool disagrees;
};

static const char *const level_names[] = { "ok", "unknown", "advice", "problem" };

void set_summary(struct finding *finding, enum level level, const char *summary)
{
	finding->level = level;
	snprintf(finding->summary, sizeof(finding->summary), "%s", summary);
}

void add_remedy(struct finding *finding, const char *line)
{
	text_append(finding->remedy, sizeof(finding->remedy), "%s%s", *finding->remedy ? "\n" : "",
		    line);
}

static const char *trial_result(const struct trial *trial)
{
	if (trial->skipped)
		return "skipped";
	return trial->disagreement ? "disagrees" : "agrees";
}

/* Continues a line at TEXT_COLUMN, and wraps it between words. */
static void write_wrapped(const char *text)
{
	char safe[TEXT_SAFE_SIZE(sizeof(((struct finding *)NULL)->summary))], *rest = safe;
	unsigned int column = TEXT_COLUMN;

	text_sanitize(safe, sizeof(safe), text);
	for (const char *word; (word = strsep(&rest, " "));) {
		if (column > TEXT_COLUMN && column + 1 + text_width(word) > WIDTH) {
			printf("\n%*s", TEXT_COLUMN, "");
			column = TEXT_COLUMN;
		}
		printf("%s%s", column > TEXT_COLUMN ? " " : "", word);
		column += (column > TEXT_COLUMN) + text_width(word);
	}
	putchar('\n');
}

static void write_finding(const struct finding *finding)
{
	char safe[TEXT_SAFE_SIZE(sizeof(finding->remedy))], *rest = strdupa(finding->remedy);

	printf("%-*s%-*s", REMEDY_COLUMN, level_names[finding->level], TEXT_COLUMN - REMEDY_COLUMN,
	       finding->check);
	write_wrapped(finding->summary);
	if (finding->why) {
		printf("%*s", TEXT_COLUMN, "");
		write_wrapped(finding->why);
	}
	/* Commands stay on one line, to be copied. */
	for (const char *line; (line = strsep(&rest, "\n")) && *line;)
		printf("%*s-> %s\n", REMEDY_COLUMN, "", text_sanitize(safe, sizeof(safe), line));
}

static void write_trial(const struct trial *trial)
{
	const struct measurement *measured = &trial->measured;

	printf("%-9s %-9s %-4s  ", trial_result(trial), trial->name,
	       trial->real_time ? "FIFO" : "fair");
	if (trial->skipped) {
		printf("%s\n", trial->skipped);
		return;
	}
	printf("%9s  %9s", duration_text(trial->reference.end_ns - trial->reference.begin_ns).text,
	       measured->waits ? duration_text(measured->delay_ns).text : "-");
	if (measured->delay_ns)
		printf("  %3.0f%% %s",
		       100.0 * (double)measured->main_ns / (double)measured->delay_ns,
		       measured->main_cause);
	putchar('\n');
	if (measured->holder.tid)
		printf("%10sstalled on a lock held by %s (%s)\n", "",
		       task_label(&measured->holder).text, priority_label(&measured->holder).text);
	if (trial->disagreement)
		printf("%10s%s; the hog held it up for %s\n", "", trial->disagreement,
		       duration_text(trial->reference.least_ns).text);
}

static void write_verdict(const struct diagnosis *diagnosis)
{
	if (diagnosis->trial_count)
		printf("\n%-26s%9s  %9s  %s\n", "Self-test", "own clock", "latmon", "main cause");
	for (size_t i = 0; i < diagnosis->trial_count; i++)
		write_trial(&diagnosis->trials[i]);
	if (diagnosis->at_level[LEVEL_PROBLEM])
		puts("\nlatmon cannot work here yet: fix the problems from the top down.");
	else if (diagnosis->disagrees)
		puts("\nlatmon disagrees with this machine's clock: do not rely on its figures.");
	else
		printf("\nNo problem found (%zu advice, %zu unknown).\n",
		       diagnosis->at_level[LEVEL_ADVICE], diagnosis->at_level[LEVEL_UNKNOWN]);
}

static json_t *json_of_finding(const struct finding *finding)
{
	return json_pack("{ss, ss, so, so, so}", "check", finding->check, "level",
			 level_names[finding->level], "summary", json_text(finding->summary), "why",
			 json_text(finding->why), "remedy", json_text(finding->remedy));
}

static json_t *json_of_trial(const struct trial *trial)
{
	const struct reference *reference = &trial->reference;
	const struct measurement *measured = &trial->measured;
	json_t *object = json_pack("{ss sb ss so si}", "wait", trial->name, "real_time",
				   trial->real_time, "result", trial_result(trial), "reason",
				   json_text(trial->skipped ?: trial->disagreement), "rounds",
				   trial->rounds);

	json_put(object, "victim_ns",
		 json_integer_if(trial->rounds, reference->end_ns - reference->begin_ns));
	json_put(object, "least_ns", json_integer_if(trial->rounds, reference->least_ns));
	json_put(object, "delay_ns", json_integer_if(measured->waits, measured->delay_ns));
	json_put(object, "hog_ns", json_integer_if(measured->waits, measured->hog_ns));
	json_put(object, "main_cause", json_text(measured->main_cause));
	return json_put(
		object, "lock_holder",
		json_text(measured->holder.tid ? task_label(&measured->holder).text : NULL));
}

static json_t *json_of_diagnosis(const struct diagnosis *diagnosis)
{
	json_t *trials = diagnosis->trial_count ? json_array() : json_null();

	for (size_t i = 0; i < diagnosis->trial_count; i++)
		json_array_append_new(trials, json_of_trial(&diagnosis->trials[i]));
	return json_pack("{si, si, so, so}", "schema", JSON_SCHEMA, "problems",
			 (int)diagnosis->at_level[LEVEL_PROBLEM], "findings", diagnosis->findings,
			 "self_test", trials);
}

static void run_checks(struct diagnosis *diagnosis, const struct host *host,
		       const struct check *check)
{
	for (; check->name; check++) {
		struct finding finding = { .check = check->name };

		check->run(host, &finding);
		if (!*finding.summary)
			continue;
		if (diagnosis->findings)
			json_append(diagnosis->findings, json_of_finding(&finding));
		else
			write_finding(&finding);
		diagnosis->at_level[finding.level]++;
	}
}

/* The findings are shown even if the self-test cannot run, since they may say why. */
int doctor_run(const struct host *host, bool self_test, bool json)
{
	struct diagnosis diagnosis = { .findings = json ? json_array() : NULL };
	struct error error, test_error;

	run_checks(&diagnosis, host, setup_checks);
	run_checks(&diagnosis, host, tuning_checks);
	if (self_test && !self_test_run(diagnosis.trials, &test_error))
		diagnosis.trial_count = TRIALS;
	for (size_t i = 0; i < diagnosis.trial_count; i++)
		diagnosis.disagrees |= !!diagnosis.trials[i].disagreement;
	if (json)
		json_write_line(stdout, json_of_diagnosis(&diagnosis));
	else
		write_verdict(&diagnosis);
	if (flush_output(&error))
		return print_failure(&error);
	if (self_test && !diagnosis.trial_count) {
		print_notice("no self-test: %s", test_error.message);
		return STATUS_ERROR;
	}
	return diagnosis.at_level[LEVEL_PROBLEM] || diagnosis.disagrees ? STATUS_ERROR :
									  STATUS_DONE;
}
