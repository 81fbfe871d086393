// SPDX-License-Identifier: GPL-2.0
#include "source/capture/format.h"
#include "source/info.h"

/*
 * These follow the rules of kmod/core/fields.c. Each element of an array has its own line, so that
 * a new series or outcome fails the build until it has one too, with a new revision.
 */

/* clang-format off */
#define CONFIG_FIELDS(F, S)                                                          \
	F(S, flags,                NUMBER)                                           \
	F(S, period_ns,            NUMBER)                                           \
	F(S, threshold_ns[0],      NUMBER)                                           \
	F(S, threshold_ns[1],      NUMBER)                                           \
	F(S, threshold_ns[2],      NUMBER)                                           \
	F(S, ring_size,            NUMBER)                                           \
	F(S, microsecond_bins,     NUMBER)                                           \
	F(S, syscall_threshold_ns, NUMBER, .revision = 1)                            \
	F(S, rt_threshold_ns[1],   NUMBER, .revision = 1)                            \
	F(S, later_threshold_ns,   SPARSE, .revision = 2, .limit = LATMON_MAX_KINDS) \
	F(S, rt_threshold_ns,      SPARSE, .revision = 2, .limit = LATMON_MAX_KINDS) \
	F(S, deadline_ns,          NUMBER, .revision = 4)                            \
	F(S, loop_object,          NUMBER, .revision = 4)                            \
	F(S, loop_syscall,         NUMBER, .revision = 4)                            \
	F(S, reserved3,            UNUSED)                                           \
	F(S, size,                 UNUSED)                                           \
	F(S, reserved,             UNUSED)                                           \
	F(S, reserved2,            UNUSED)

#define DESCRIPTION_FIELDS(F, S)                                   \
	F(S, start_ns,     NUMBER)                                 \
	F(S, realtime_ns,  NUMBER)                                 \
	F(S, config,       STRUCT, .nested = &config_layout)       \
	F(S, cpus,         SPARSE, .limit = sizeof(struct cpuset)) \
	F(S, host,         STRING)                                 \
	F(S, kernel,       STRING)                                 \
	F(S, architecture, STRING)                                 \
	F(S, preemption,   STRING)                                 \
	F(S, recorder,     STRING)                                 \
	F(S, filter,       STRING)                                 \
	F(S, command,      STRING)                                 \
	F(S, all_cpus,     NUMBER)                                 \
	F(S, narrowed,     NUMBER, .revision = 5)                  \
	F(S, end_ns,       NUMBER, .revision = 5)                  \
	F(S, counted_ns,   NUMBER, .revision = 5)

#define SNAPSHOT_FIELDS(F, S)            \
	F(S, start_ns,           NUMBER) \
	F(S, end_ns,             NUMBER) \
	F(S, untracked,          NUMBER) \
	F(S, unfinished,         NUMBER) \
	F(S, failed_cpus,        NUMBER) \
	F(S, syscalls_unstarted, NUMBER) \
	F(S, syscalls_unended,   NUMBER) \
	F(S, syscalls_open,      NUMBER) \
	F(S, stalled,            NUMBER) \
	F(S, overdue,            NUMBER) \
	F(S, unfollowed,         NUMBER) \
	F(S, size,               UNUSED) \
	F(S, flags,              UNUSED)

#define HIST_FIELDS(F, S)     \
	F(S, sum_ns,  NUMBER) \
	F(S, min_ns,  NUMBER) \
	F(S, max_ns,  NUMBER) \
	F(S, buckets, SPARSE, .limit = ARRAY_SIZE(((S *)0)->buckets))

#define CALL_HIST_FIELDS(F, S)   \
	HIST_FIELDS(F, S)        \
	F(S, asleep_ns,  NUMBER) \
	F(S, waiting_ns, NUMBER)

#define LATER_FIGURES(F, S, layout)                                     \
	F(S, later_hist[0], STRUCT, .revision = 3, .nested = &(layout)) \
	F(S, later_hist[1], STRUCT, .revision = 4, .nested = &(layout)) \
	F(S, stall_ns,      SPARSE, .revision = 3, .limit = LATMON_REASONS)

#define CPU_STATS_FIELDS(F, S)                            \
	F(S, cpu,         NUMBER, .limit = CPUSET_LIMIT)  \
	F(S, missed,      NUMBER)                         \
	F(S, produced,    NUMBER)                         \
	F(S, lost,        NUMBER)                         \
	F(S, unexplained, NUMBER)                         \
	F(S, hist[0],     STRUCT, .nested = &hist_layout) \
	F(S, hist[1],     STRUCT, .nested = &hist_layout) \
	F(S, hist[2],     STRUCT, .nested = &hist_layout) \
	F(S, hist[3],     STRUCT, .nested = &hist_layout) \
	LATER_FIGURES(F, S, hist_layout)                  \
	F(S, unexcused_ns, NUMBER, .revision = 3)         \
	F(S, reserved,    UNUSED)

#define ROW_FIELDS(F, S)                                      \
	F(S, task_key, NUMBER)                                \
	F(S, task,     STRUCT, .nested = &latmon_task_layout) \
	F(S, hist[0],  STRUCT, .nested = &row_hist_layout)    \
	F(S, hist[1],  STRUCT, .nested = &row_hist_layout)    \
	F(S, hist[2],  STRUCT, .nested = &row_hist_layout)    \
	LATER_FIGURES(F, S, row_hist_layout)

#define LOOP_FIELDS(F, S)                                        \
	F(S, task_key,    NUMBER)                                \
	F(S, task,        STRUCT, .nested = &latmon_task_layout) \
	F(S, last_ns,     NUMBER)                                \
	F(S, object,      NUMBER)                                \
	F(S, deadline_ns, NUMBER)                                \
	F(S, period_ns,   NUMBER)                                \
	F(S, periodic,    NUMBER)                                \
	F(S, missed,      NUMBER)                                \
	F(S, syscall,     NUMBER)                                \
	F(S, flags,       NUMBER)                                \
	F(S, hist,        STRUCT, .nested = &cycle_hist_layout)

#define CALL_STATS_FIELDS(F, S)                             \
	F(S, nr,       NUMBER)                              \
	F(S, cpu,      NUMBER)                              \
	F(S, flags,    NUMBER)                              \
	F(S, hist[0],  STRUCT, .nested = &call_hist_layout) \
	F(S, hist[1],  STRUCT, .nested = &call_hist_layout) \
	F(S, hist[2],  STRUCT, .nested = &call_hist_layout) \
	F(S, reserved, UNUSED)
/* clang-format on */

#define STORED_TWICE sizeof(__u64) /* rt_threshold_ns[1], which older readers know */

static LATMON_DEFINE_LAYOUT(config_layout, struct latmon_config, -STORED_TWICE, CONFIG_FIELDS);
static LATMON_DEFINE_LAYOUT(hist_layout, struct latmon_hist, 0, HIST_FIELDS);
static LATMON_DEFINE_LAYOUT(row_hist_layout, struct latmon_row_hist, 0, HIST_FIELDS);
static LATMON_DEFINE_LAYOUT(call_hist_layout, struct latmon_syscall_hist, 0, CALL_HIST_FIELDS);
static LATMON_DEFINE_LAYOUT(cycle_hist_layout, struct latmon_cycle_hist, 0, HIST_FIELDS);
LATMON_DEFINE_LAYOUT(description_layout, struct capture_description, 0, DESCRIPTION_FIELDS);
LATMON_DEFINE_LAYOUT(snapshot_layout, struct latmon_snapshot, 0, SNAPSHOT_FIELDS);
LATMON_DEFINE_LAYOUT(cpu_stats_layout, struct latmon_cpu_stats, 0, CPU_STATS_FIELDS);
LATMON_DEFINE_LAYOUT(row_layout, struct latmon_row, 0, ROW_FIELDS);
LATMON_DEFINE_LAYOUT(syscall_stats_layout, struct latmon_syscall_stats, 0, CALL_STATS_FIELDS);
LATMON_DEFINE_LAYOUT(loop_layout, struct latmon_loop, 0, LOOP_FIELDS);
