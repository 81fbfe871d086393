/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Workloads that cause known delays. The main process is a scene's subject, and measures itself
 * with its own clock; the other actors are its children. Any failure ends the program.
 */
#ifndef LOAD_H
#define LOAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define US	INT64_C(1000)
#define MS	(1000 * US)
#define SECOND	(1000 * MS)
#define ANY_CPU (-1)
#define FAIR	0

#define DISK	    "/dev/nullb0"
#define CGROUP_ROOT "/sys/fs/cgroup"
/* Long enough for every other actor to have gone to sleep. */
#define SETTLE_NS (2 * MS)

/* Who a task is and where it runs. */
struct role {
	const char *name;
	int cpu;
	int prio;	    /* SCHED_FIFO priority, or FAIR */
	const char *cgroup; /* below the cgroup2 mount, made if need be; NULL to stay put */
};

struct settings {
	struct role role;
	int peer_cpu;
	long count;
	int64_t time_ns;
	int64_t period_ns;
	int64_t work_ns;
	const char *kind;
	bool off_tick;
};

/* clock.c: CLOCK_MONOTONIC */
int64_t now_ns(void);
void spin_until(int64_t time_ns);
void spin_for(int64_t length_ns);
void sleep_until(int64_t time_ns);
void sleep_for(int64_t length_ns);

/* actor.c */
void pin(pid_t pid, int cpu);
void assume_role(const struct role *role);
pid_t start_actor(const struct role *role, void (*act)(const void *), const void *script);
void start_small_thread(void *(*act)(void *), const void *script);
void stop_actor(pid_t pid);
void *shared_memory(size_t size);
void write_file(const char *path, const char *text);
void write_cgroup_file(const char *cgroup, const char *file, const char *text);

/* pipes.c: the caller stops *@peer. */
int64_t time_pingpong(const struct role *peer_role, long rounds, pid_t *peer);

/* baton.c: a binary semaphore between two processes, in shared memory. */
struct baton {
	atomic_int passed;
};

void pass_baton(struct baton *baton);
void await_baton(struct baton *baton);

/* main.c: adds a number to the JSON object that is printed when the scene is over. */
void report(const char *key, int64_t value);

/* main.c: prints that object now, and sleeps until it is killed. */
_Noreturn void linger(void);

/* culprits.c: reports that the subject runs now, and could have since @since_ns. */
void report_delay(int64_t since_ns);

/* solo.c: when a scene that starts now is over. */
int64_t end_time(const struct settings *settings);

/* solo.c: has the test module stall this CPU from @start_ns, and returns when that is over. */
void request_stall(const struct settings *settings, int64_t start_ns);

/* limits.c: with a runtime of work_ns in every period_ns. */
void become_deadline_task(const struct settings *settings);

void scene_hog(const struct settings *settings);
void scene_sleeper(const struct settings *settings);
void scene_calls(const struct settings *settings);
void scene_syscalls(const struct settings *settings);
void scene_threads(const struct settings *settings);
void scene_stall(const struct settings *settings);
void scene_wait(const struct settings *settings);
void scene_handoff(const struct settings *settings);
void scene_signals(const struct settings *settings);
void scene_pingpong(const struct settings *settings);
void scene_lively(const struct settings *settings);
void scene_queue(const struct settings *settings);
void scene_moved(const struct settings *settings);
void scene_stalled(const struct settings *settings);
void scene_neighbours(const struct settings *settings);
void scene_inherit(const struct settings *settings);
void scene_rescue(const struct settings *settings);
void scene_promote(const struct settings *settings);
void scene_starve(const struct settings *settings);
void scene_crowd(const struct settings *settings);
void scene_spinner(const struct settings *settings);
void scene_throttled(const struct settings *settings);
void scene_overrun(const struct settings *settings);
void scene_jobs(const struct settings *settings);
void scene_latecomer(const struct settings *settings);
void scene_past(const struct settings *settings);
void scene_step(const struct settings *settings);
void scene_slack(const struct settings *settings);
void scene_busy(const struct settings *settings);
void scene_nice(const struct settings *settings);
void scene_idle(const struct settings *settings);
void scene_quotas(const struct settings *settings);
void scene_pairs(const struct settings *settings);
void scene_herd(const struct settings *settings);
void scene_pool(const struct settings *settings);
void scene_tangle(const struct settings *settings);
void scene_inversion(const struct settings *settings);
void scene_chain(const struct settings *settings);
void scene_deadlock(const struct settings *settings);
void scene_convoy(const struct settings *settings);
void scene_timeout(const struct settings *settings);
void scene_mmap_lock(const struct settings *settings);
void scene_nonsense(const struct settings *settings);
void scene_read(const struct settings *settings);
void scene_fault(const struct settings *settings);
void scene_grow(const struct settings *settings);
void scene_frozen(const struct settings *settings);
void scene_loop(const struct settings *settings);
void scene_xrun(const struct settings *settings);
void scene_nagged(const struct settings *settings);
void scene_distracted(const struct settings *settings);
void scene_hang(const struct settings *settings);
void scene_pipeline(const struct settings *settings);
void scene_interrupted(const struct settings *settings);
void scene_poller(const struct settings *settings);

#endif
