// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "base/text.h"
#include "reports/events/explain.h"
#include "reports/events/text.h"

static void write_explanation_line(void *out, enum line_role role __maybe_unused, const char *text)
{
	fprintf(out, "%s\n", text);
}

void plain_write_record(FILE *out, const struct latmon_record *record, const struct names *names)
{
	explain_record(record, names, write_explanation_line, out);
}

static void write_unless_remedy(void *out, enum line_role role, const char *text)
{
	if (role != LINE_REMEDY)
		write_explanation_line(out, role, text);
}

void plain_write_brief_record(FILE *out, const struct latmon_record *record,
			      const struct names *names, struct remedies *given)
{
	const struct remedy remedy = record_remedy(record, names);

	explain_record_briefly(
		record, names,
		remedy_give(given, &remedy) ? write_explanation_line : write_unless_remedy, out);
}

void plain_write_heading(FILE *out, time_t *latest, uint64_t wall_ns)
{
	time_t second = (time_t)(wall_ns / NS_PER_S);
	struct tm local;
	char text[32];

	if (!second || second == *latest || !localtime_r(&second, &local))
		return;
	*latest = second;
	strftime(text, sizeof(text), "%F %T", &local);
	fprintf(out, "\n[%s]\n", text);
}

void plain_write_scope(FILE *out, const struct cpuset *cpus, uint64_t period_ns)
{
	char list[CPUSET_TEXT_SIZE];

	if (cpuset_count(cpus))
		fprintf(out, "CPU%s %s", plural(cpuset_count(cpus)),
			cpuset_format(cpus, list, sizeof(list)));
	else
		fputs("no online CPU", out);
	if (period_ns)
		fprintf(out, ", with a tick every %s\n", duration_brief(period_ns).text);
	else
		fputs(", with no sampler\n", out);
}

void plain_write_config(FILE *out, const struct latmon_config *config, const struct cpuset *cpus)
{
	plain_write_scope(out, cpus, config->period_ns);
	fputs("Thresholds:", out);
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		const uint64_t threshold = LATMON_THRESHOLD(config, kind);

		if (!kind_is_measured(config, kind))
			continue;
		fprintf(out, "%s %s %s", kind ? "," : "", kind_name(kind),
			threshold == LATMON_NEVER ? "off" : duration_brief(threshold).text);
		if (latmon_rt_threshold(config, kind) != threshold)
			fprintf(out, " (real-time %s)",
				duration_brief(latmon_rt_threshold(config, kind)).text);
	}
	fputc('\n', out);
	if (kind_is_measured(config, LATMON_KIND_CYCLE))
		fprintf(out, "Deadline: %s\n",
			config->deadline_ns ? duration_brief(config->deadline_ns).text :
					      "each task's own");
	if (config->ring_size)
		fprintf(out, "Ring: %u KiB for each CPU\n", config->ring_size >> 10);
}

void plain_write_gaps(FILE *out, const struct stats *stats)
{
	if (stats->untracked)
		fprintf(out,
			"%s wait%s could not be timed, as when the module's task table is full.\n",
			count_text(stats->untracked).text, plural(stats->untracked));
	if (stats->failed_cpus)
		fprintf(out, "%u CPU%s could not be measured, for lack of memory.\n",
			stats->failed_cpus, plural(stats->failed_cpus));
}

void plain_write_more(FILE *out, size_t hidden)
{
	fprintf(out, "and %s more; --top 0 lists them all\n", count_text(hidden).text);
}
