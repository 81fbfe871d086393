// SPDX-License-Identifier: GPL-2.0
#include "analysis/explain.h"
#include "analysis/labels.h"
#include "export/plain.h"
#include "lib/duration.h"
#include "lib/text.h"

static void write_explanation_line(void *out, enum line_role role __maybe_unused, const char *text)
{
	fprintf(out, "%s\n", text);
}

void plain_write_record(FILE *out, const struct latmon_record *record, const struct names *names)
{
	explain_record(record, names, write_explanation_line, out);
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
	for (unsigned int kind = 0; kind < LATMON_KINDS; kind++) {
		uint64_t threshold = config->threshold_ns[kind];

		fprintf(out, "%s %s %s", kind ? "," : "", kind_name(kind),
			threshold == LATMON_NEVER ? "off" : duration_brief(threshold).text);
	}
	fputc('\n', out);
	if (config->ring_size)
		fprintf(out, "Ring: %u KiB for each CPU\n", config->ring_size >> 10);
}

void plain_write_start(FILE *out, const struct events_start *start)
{
	fputs("Watching ", out);
	plain_write_config(out, &start->config, &start->cpus);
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

void plain_write_end(FILE *out, const struct events_end *end)
{
	const struct stats *stats = end->stats;
	const struct cpu_stats *total = &stats->total;

	fprintf(out, "\n%s outlier%s in %s, %s lost.", count_text(total->produced).text,
		plural(total->produced), duration_text(stats->end_ns - stats->start_ns).text,
		count_text(total->lost).text);
	if (stats_worst(stats))
		fprintf(out, " The worst delay of any kind was %s.",
			duration_text(stats_worst(stats)).text);
	fputc('\n', out);
	if (total->lost)
		fputs("To lose fewer, raise --ring-size or --threshold.\n", out);
	if (total->unexplained)
		fprintf(out, "%s came too fast to be explained.\n",
			count_text(total->unexplained).text);
	plain_write_gaps(out, stats);
}

void plain_write_more(FILE *out, size_t hidden)
{
	fprintf(out, "and %s more; --top 0 lists them all\n", count_text(hidden).text);
}
