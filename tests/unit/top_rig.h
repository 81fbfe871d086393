/* SPDX-License-Identifier: GPL-2.0 */
/* latmon-top without a device or a terminal: made-up waits go in, and screens come out as text. */
#ifndef LATMON_TESTS_TOP_RIG_H
#define LATMON_TESTS_TOP_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "source/source.h"
#include "top/ui.h"

#define RIG_CPUS 128
#define RIG_ROWS 64

#define RIG_KERNEL_THREAD 19 /* the id of the only one */

struct made_wait {
	struct latmon_wait wait;
	struct latmon_cause causes[2];
	__u64 frames[2];
};

struct made_stall {
	struct latmon_stall stall;
	struct latmon_task holder;
	struct latmon_cause causes[2];
	__u64 frames[2];
};

struct top_rig {
	struct source source;
	struct model *model;
	struct ui ui;
	struct canvas canvas;
	char *screen;
	int width, height; /* for top_shows(); at first 100x30 */

	/* The interval being made. */
	struct interval interval;
	struct latmon_cpu_stats cpus[RIG_CPUS];
	struct latmon_row rows[RIG_ROWS];
	struct made_wait unfinished;
	struct made_stall stalled;
};

/* With 4 CPUs and a UTF-8 locale. */
int top_setup(void **state);
int top_teardown(void **state);
#define top_test(test) cmocka_unit_test_setup_teardown(test, top_setup, top_teardown)

void top_set_cpus(struct top_rig *rig, unsigned int count);

/* A wakeup wait: 75% behind task "hog" 900, and 25% with interrupts off in "flusher" 901. */
struct made_wait top_make_wait(const char *comm, unsigned int tid, unsigned int cpu, uint64_t ns);
struct made_wait top_with_fifo(struct made_wait made, int priority);
/* These count such a wait as the kernel would. A wakeup is an outlier from 1 ms on. */
void top_count(struct top_rig *rig, struct made_wait made);
void top_wait(struct top_rig *rig, const char *comm, unsigned int tid, unsigned int cpu,
	      uint64_t ns);
/* Has such a wait unfinished at the next snapshot. */
void top_starve(struct top_rig *rig, const char *comm, uint64_t ns);
/*
 * Counts an inversion, which is an outlier: "control" 412 (FIFO 80) wants a lock of "logger" 415,
 * which "hog" 900 keeps off the CPU for 75% of the time.
 */
void top_stall(struct top_rig *rig, uint64_t ns);
/* Has such a stall unfinished at the next snapshot. */
void top_stall_on(struct top_rig *rig, uint64_t ns);
/* Each lets a second pass. */
void top_snapshot(struct top_rig *rig);
void top_publish(struct top_rig *rig);

void top_press(struct top_rig *rig, const char *keys);
const char *top_draw(struct top_rig *rig, int width, int height);
/* Whether the screen matches an extended regular expression. */
bool top_shows(struct top_rig *rig, const char *pattern);

#define assert_shown(rig, pattern)                                               \
	do {                                                                     \
		if (!top_shows(rig, pattern))                                    \
			fail_msg("/%s/ is not on:\n%s", pattern, (rig)->screen); \
	} while (0)

#endif
