/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Monitors that come and go on a machine in turmoil. They know the module from its public header
 * alone. A broken promise ends the process that saw it, and with that the whole run.
 */
#ifndef STRESS_H
#define STRESS_H

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <sys/ioctl.h>

#include <latmon/uapi.h>

#include "load.h"

/* So that a set of CPUs is one byte. */
#define MAX_CPUS 8
#define CGROUPS	 4

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define SIZED(type, ...)  ((struct type){ .size = sizeof(struct type), __VA_ARGS__ })
#define PICK(array)	  ((array)[random_below(ARRAY_SIZE(array))])

#define REQUIRE(condition, format, ...) \
	((condition) ? (void)0 : errx(1, "not %s: " format, #condition, __VA_ARGS__))

/* TRY() is false if the ioctl fails with @excuse. Any other failure is fatal. */
#define TRY(fd, name, argument, excuse) try_ioctl(fd, LATMON_IOC_##name, argument, excuse, #name)
#define CALL(fd, name, argument)	((void)TRY(fd, name, argument, 0))

/* What must all happen in a run. */
enum activity {
	ENDED_MAPPED,
	ENDED_OVERWRITING,
	ENDED_TEXT,
	KILLED,
	FILTERS,
	CHANGES,
	SNAPSHOTS,
	FREEZES,
	DELIVERED,
	LOST,
	EXPLAINED,
	THROTTLED,
	HOTPLUGS,
	FORKS,
	HANDOFFS,
	BURSTS,
	CGROUPS_REMOVED,
	FIGHTS,
	CONFINEMENTS,
	LOCK_STALLS, /* from here on, what only monitors that live long are likely to see */
	FAULT_STALLS,
	MEMORY_STALLS,
	FROZEN_STALLS,
	CHAINS,
	UNFINISHED_STALLS,
	INTERRUPTIONS,
	MISSES,
	OVERDUE,
	STACKS,
	ACTIVITIES
};

#define STORMS 7

/* Shared by all processes. */
struct board {
	atomic_ullong counts[ACTIVITIES];
	atomic_ullong rounds;
	atomic_bool closing; /* no more monitors are to start */
	atomic_bool over;    /* they have all ended, so the storms can */
	pid_t storms[STORMS];
	unsigned int cpus;
	int64_t start_ns;
};

extern struct board *board;

struct tally {
	uint64_t produced, lost;
};

struct monitor {
	int fd;
	uint32_t flags, ring_size;
	int64_t start_ns, end_ns;
	uint64_t seed;
	struct tally counted[MAX_CPUS]; /* by its snapshots */
	struct tally read[MAX_CPUS];	/* by its reader, who adds up what was produced */
};

/* chance.c: each thread has a sequence of its own. */
void seed_random(uint64_t seed);
uint32_t random_below(uint32_t limit);
uint64_t random_seed(void);

/* settings.c */
bool try_ioctl(int fd, unsigned long command, void *argument, int excuse, const char *name);
void start_at_random(struct monitor *monitor);
void change_at_random(const struct monitor *monitor);

/* audit.c */
void audit_length(const struct monitor *monitor, uint64_t length_ns, const char *what);
void audit_delay(uint64_t delay_ns);
void audit_record(const struct monitor *monitor, const struct latmon_record *record);
void audit_snapshot(struct monitor *monitor);

/* mapped.c and text.c: these return once the monitor is stopped and drained. */
void read_mapped(struct monitor *monitor);
void read_text(struct monitor *monitor);

/* life.c: a process with a monitor, for up to @longest_ns. */
pid_t start_monitor(int64_t longest_ns);
void await_success(pid_t pid);
void kill_monitor(pid_t pid, int64_t longest_ns);

/* stalls.c: steps of storms. */
void fight_over_locks(void);
void confine(void);

/* storms.c */
const char *churned_cgroup(unsigned int index);
void start_storms(void);

#endif
