/* SPDX-License-Identifier: GPL-2.0 */
/* Figures, histograms and bars in few characters. */
#ifndef LATMON_TOP_CHART_H
#define LATMON_TOP_CHART_H

#include "base/duration.h"
#include "record/stats.h"
#include "top/canvas.h"

#define CHART_MAX_STEPS 512

/* At most 6 columns: "99,999", "123.4k", "12.3M". */
struct printed_text short_count(uint64_t count);

/* At most 7 columns for years: "0.4s", "59s", "12m05s", "3h20m", "12d03h". */
struct printed_text short_span(uint64_t ns);

/* A logarithmic axis of time between two powers of ten. What lies beyond is drawn at its ends. */
struct scale {
	uint64_t low_ns;
	uint64_t high_ns;
};

/* One that holds every series, so that charts can be compared. */
struct scale scale_for(const struct stats *stats);
/* Which of @steps equal parts of the axis holds @ns. */
int scale_step(struct scale scale, uint64_t ns, int steps);
/* Counts the samples in each of 1 to CHART_MAX_STEPS parts, and returns the largest count. */
uint64_t scale_spread(struct scale scale, struct hist_view hist, uint64_t *counts, int steps);
/* The part from which samples are drawn as late, or @steps if none is. */
int first_late_step(struct scale scale, struct hist_view hist, uint64_t threshold_ns, int steps);

/* @count on a logarithmic scale from 1 to @levels, where @peak is the top. Only 0 gives 0. */
int count_level(uint64_t count, uint64_t peak, int levels);
/* A block that is from 0 to 8 eighths high. */
const char *block_glyph(int eighths);

/* Heights are logarithmic too, so that one outlier shows beside a million quick waits. */
void draw_histogram(struct area area, struct scale scale, struct hist_view hist,
		    uint64_t threshold_ns);
void draw_axis(struct area line, struct scale scale, uint64_t threshold_ns);
/* Fills @part / @whole of the line. */
void draw_share(struct area line, enum role role, uint64_t part, uint64_t whole);

/* Takes a row from @area for a title and a rule. Returns the rule, to write a note over. */
struct area draw_heading(struct area *area, const char *title);

#endif
