// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "base/duration.h"
#include "reports/hist/hist.h"

enum figure {
	TOTAL,
	MINIMUM,
	AVERAGE,
	MAXIMUM,
	OVERFLOWS,
	FIGURES
};

static const struct latmon_microseconds *bins_of(const struct microseconds *bins,
						 const struct cpu_stats *cpu)
{
	return cpu->cpu < CPUSET_LIMIT ? bins->cpus[cpu->cpu] : NULL;
}

static uint64_t figure_of(const struct microseconds *bins, const struct cpu_stats *cpu,
			  enum figure figure)
{
	const struct hist_view view = hist_view(&cpu->hist[LATMON_SERIES_TIMER_DELAY]);
	const uint64_t overflows = bins_of(bins, cpu) ? bins_of(bins, cpu)->overflows : 0;
	const uint64_t figures[FIGURES] = {
		[TOTAL] = view.totals.count - overflows, /* cyclictest adds up only its rows */
		[MINIMUM] = view.totals.min_ns / NS_PER_US, [AVERAGE] = hist_mean(view) / NS_PER_US,
		[MAXIMUM] = view.totals.max_ns / NS_PER_US, [OVERFLOWS] = overflows,
	};

	return figures[figure];
}

static void write_bin(FILE *out, const struct stats *stats, const struct microseconds *bins,
		      uint32_t bin)
{
	fprintf(out, "%06u ", bin);
	for (size_t i = 0; i < stats->cpu_count; i++) {
		const struct latmon_microseconds *cpu = bins_of(bins, &stats->cpus[i]);

		fprintf(out, "%s%06" PRIu64, i ? "\t" : "", cpu ? (uint64_t)cpu->bins[bin] : 0);
	}
	fputc('\n', out);
}

void cyclictest_write(FILE *out, const struct stats *stats, const struct microseconds *bins)
{
	static const char *const titles[FIGURES] = {
		"Total", "Min Latencies", "Avg Latencies", "Max Latencies", "Histogram Overflows",
	};

	fputs("# Histogram\n", out);
	for (uint32_t bin = 0; bin < bins->bin_count; bin++)
		write_bin(out, stats, bins, bin);
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		fprintf(out, "# %s:", titles[figure]);
		for (size_t i = 0; i < stats->cpu_count; i++)
			fprintf(out, " %0*" PRIu64, figure == TOTAL ? 9 : 5,
				figure_of(bins, &stats->cpus[i], figure));
		fputc('\n', out);
	}
	fputs("# CPUs:", out);
	for (size_t i = 0; i < stats->cpu_count; i++)
		fprintf(out, " %u", stats->cpus[i].cpu);
	fputs("\n\n", out);
}
