/* SPDX-License-Identifier: GPL-2.0 */
/* A small profile whose figures can be worked out by hand. */
#ifndef LATMON_UNIT_MADE_UP_SAMPLES_H
#define LATMON_UNIT_MADE_UP_SAMPLES_H

#include "record/names.h"
#include "record/record.h"

extern const struct names made_up_names;

/*
 * 100 ms of "app", 10 ms of a task with an awkward name and 50 ms idle. Also 7 ms lost to missed
 * ticks, 4 ms of first samples and 60 ms blocked. Returns what @handler does.
 */
int made_up_samples(record_handler handler, void *context);

/* One sample of 1 ms, with both stacks full and cut short. */
int made_up_deepest_sample(record_handler handler, void *context);

/* Frames without names, a name that is markup, and kernel threads that are idle or not. */
int made_up_odd_samples(record_handler handler, void *context);

/* 1 ms in recurse() for each of the threads t1 to t210000, and as much in woken() for app. */
int made_up_many_samples(record_handler handler, void *context);

#endif
