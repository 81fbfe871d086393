// SPDX-License-Identifier: GPL-2.0
#include "top/chart.h"

#include <string.h>

#include "base/yield.h"

#define OCTAVE	      32
#define LABEL_SPACING 8

#define MINUTE 60ULL
#define HOUR   (60 * MINUTE)
#define DAY    (24 * HOUR)

struct printed_text short_count(uint64_t count)
{
	const char *prefix = "kMGTPE";
	double value = count / 1000.0;

	if (count < 100000)
		return text_printf("%s", count_text(count).text);
	for (; value >= 999.95; value /= 1000)
		prefix++;
	return text_printf("%.1f%c", value, *prefix);
}

struct printed_text short_span(uint64_t ns)
{
	const unsigned long long seconds = ns / NS_PER_S;

	if (seconds >= DAY)
		return text_printf("%llud%02lluh", seconds / DAY, seconds % DAY / HOUR);
	if (seconds >= HOUR)
		return text_printf("%lluh%02llum", seconds / HOUR, seconds % HOUR / MINUTE);
	if (seconds >= MINUTE)
		return text_printf("%llum%02llus", seconds / MINUTE, seconds % MINUTE);
	return text_printf("%.*fs", seconds < 10, (double)ns / NS_PER_S);
}

/* The binary logarithm in 32nds, straight between powers of two just as the buckets are. */
static int log_position(uint64_t value)
{
	int zeros = __builtin_clzll(value | 1);

	return (63 - zeros) * OCTAVE + (value << zeros >> 58) % OCTAVE;
}

struct scale scale_for(const struct stats *stats)
{
	struct scale scale = { 10 * NS_PER_US, 10 * NS_PER_MS };

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		const struct hist_totals *totals = &stats->total.hist[series].totals;

		while (totals->count && totals->min_ns < scale.low_ns && scale.low_ns > 100)
			scale.low_ns /= 10;
		while (totals->max_ns > scale.high_ns && scale.high_ns < 10 * NS_PER_S)
			scale.high_ns *= 10;
	}
	return scale;
}

int scale_step(struct scale scale, uint64_t ns, int steps)
{
	int low = log_position(scale.low_ns), high = log_position(scale.high_ns);
	int step = (log_position(ns) - low) * steps / (high - low);

	return clamp(step, 0, steps - 1);
}

uint64_t scale_spread(struct scale scale, struct hist_view hist, uint64_t *counts, int steps)
{
	uint64_t peak = 0;

	memset(counts, 0, steps * sizeof(*counts));
	for (unsigned int bucket = 0; bucket < hist.bucket_count; bucket++) {
		int step, end;

		if (!hist.buckets[bucket])
			continue;
		/* A bucket wider than a step covers several, but none beyond the extremes. */
		step = scale_step(scale, MAX(hist_bucket_low(hist, bucket), hist.totals.min_ns),
				  steps);
		end = scale_step(scale, MIN(hist_bucket_high(hist, bucket), hist.totals.max_ns),
				 steps);
		do {
			counts[step] += hist.buckets[bucket];
			peak = MAX(peak, counts[step]);
		} while (++step < end);
	}
	return peak;
}

int first_late_step(struct scale scale, struct hist_view hist, uint64_t threshold_ns, int steps)
{
	return hist.totals.max_ns >= threshold_ns ? scale_step(scale, threshold_ns, steps) : steps;
}

int count_level(uint64_t count, uint64_t peak, int levels)
{
	if (!count)
		return 0;
	return 1 + log_position(count) * (levels - 1) / MAX(log_position(peak), 1);
}

const char *block_glyph(int eighths)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };

	return blocks[clamp(eighths, 0, 8)];
}

void draw_histogram(struct area area, struct scale scale, struct hist_view hist,
		    uint64_t threshold_ns)
{
	const int steps = MIN(area.width, CHART_MAX_STEPS);
	const int first_late = first_late_step(scale, hist, threshold_ns, steps);
	uint64_t counts[CHART_MAX_STEPS], peak;

	if (!steps || !area.height)
		return;
	peak = scale_spread(scale, hist, counts, steps);
	for (int x = 0; x < steps; x++) {
		/* Short of the top, so that the charts in the rows of a list do not touch. */
		int eighths = count_level(counts[x], peak, 8 * area.height - 2);

		for (int y = area.height - 1; eighths > 0; y--, eighths -= 8) {
			struct area cell = area_at(area, x, y);

			put(&cell, x >= first_late ? ROLE_LATE : ROLE_BAR, block_glyph(eighths));
		}
	}
}

/* Each label begins at its value. Without room for all, every second or third is shown. */
void draw_axis(struct area line, struct scale scale, uint64_t threshold_ns)
{
	int steps = MIN(line.width, CHART_MAX_STEPS),
	    decade = scale_step(scale, 10 * scale.low_ns, steps);
	uint64_t stride = decade >= LABEL_SPACING ? 10 : 2 * decade >= LABEL_SPACING ? 100 : 1000;
	uint64_t ns = NS_PER_MS;

	if (3 * decade < LABEL_SPACING / 2)
		return;
	while (ns / stride >= scale.low_ns)
		ns /= stride;
	for (; ns < scale.high_ns; ns *= stride) {
		struct area label = area_at(line, scale_step(scale, ns, steps), 0);

		put_whole(&label, ns >= threshold_ns ? ROLE_LATE : ROLE_FAINT,
			  duration_brief(ns).text);
	}
}

void draw_share(struct area line, enum role role, uint64_t part, uint64_t whole)
{
	int filled = whole ? (double)part / whole * line.width + 0.5 : 0;

	put_repeated(&line, role, "■", MAX(filled, part > 0));
	put_repeated(&line, ROLE_FAINT, "·", line.width);
}

struct area draw_heading(struct area *area, const char *title)
{
	struct area line = cut_top(area, 1), rule;

	yield_cpu(); /* each part of a frame begins here */
	put(&line, ROLE_TITLE, title);
	cut_left(&line, 1);
	rule = line;
	put_repeated(&line, ROLE_FAINT, "─", line.width);
	return rule;
}
