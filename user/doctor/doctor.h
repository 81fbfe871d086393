/* SPDX-License-Identifier: GPL-2.0 */
/* "latmon doctor": the facts about a machine, the checks on them, and the self-test. */
#ifndef LATMON_DOCTOR_DOCTOR_H
#define LATMON_DOCTOR_DOCTOR_H

#include "base/cpuset.h"
#include "base/text.h"
#include "record/record.h"
#include "source/module/machine.h"

#define CPU_DIRECTORY	  "/sys/devices/system/cpu"
#define MODULE_FIELD_SIZE 128

/* A built latmon.ko, as modinfo describes it. */
struct module_file {
	char path[PATH_MAX]; /* empty if there is none */
	bool installed;	     /* among a kernel's modules, where modprobe looks */
	bool described;	     /* modinfo gave the rest */
	bool is_signed;
	char release[MODULE_FIELD_SIZE]; /* of the kernel that it was built for */
	char signer[MODULE_FIELD_SIZE];
};

struct host {
	const char *root;	     /* "" for this machine */
	struct machine_line release; /* "uname -r" */
	struct cpuset online;	     /* empty if unknown */
	struct cpuset isolated;	     /* from the scheduler's balancing */
	struct cpuset tickless;
	bool in_container;
	bool module_loaded;
	struct module_file module;
	bool device_tried; /* only this machine's is */
	int device_errno;  /* from opening a monitor, or 0 */
	struct error device_error;
};

/* Changes nothing on the machine. @module_path is a latmon.ko, or NULL to look for one. */
int host_init(struct host *host, const char *root, const char *module_path, struct error *error);

/* Each takes a path below the host's root, as printf() would. */
#define host_has(host, ...)  machine_has(machine_path((host)->root, __VA_ARGS__).text, "")
#define host_read(host, ...) machine_read(machine_path((host)->root, __VA_ARGS__).text, "")
#define host_read_cpus(host, cpus, ...) \
	cpuset_read_file(cpus, machine_path((host)->root, __VA_ARGS__).text)

/* Whether it is known to have been built for another kernel than @release. */
bool module_file_is_foreign(const struct module_file *module, const char *release);

/* False if @release is empty. */
bool kernel_is_before(const char *release, unsigned long major, unsigned long minor);

/* Whether @release was built with CONFIG_@name=y: 1, 0, or -ENOENT without its configuration. */
int kernel_option(const struct host *host, const char *release, const char *name);

enum level {
	LEVEL_OK,
	LEVEL_UNKNOWN, /* it could not be read */
	LEVEL_ADVICE,  /* latmon works, but this causes or hides latency, or will get in the way */
	LEVEL_PROBLEM, /* latmon cannot work */
};

/* The texts quote files and are not yet safe for a terminal. */
struct finding {
	const char *check;
	enum level level;
	char summary[1024];
	const char *why;   /* why it matters, or NULL */
	char remedy[1024]; /* a command or an action on each line; may be empty */
};

/* It only reads. One that does not apply concludes nothing. */
struct check {
	const char *name; /* NULL ends a table */
	void (*run)(const struct host *host, struct finding *finding);
};

extern const struct check setup_checks[], tuning_checks[];

void set_summary(struct finding *finding, enum level level, const char *summary);
void add_remedy(struct finding *finding, const char *line);

#define conclude(finding, level, ...) set_summary(finding, level, text_printf(__VA_ARGS__).text)
#define suggest(finding, ...)	      add_remedy(finding, text_printf(__VA_ARGS__).text)

#define TRIALS 7

/* One known delay: a hog keeps a victim from their CPU, and both note the times. */
enum workload_kind {
	WORKLOAD_WAKEUP,    /* the hog wakes the victim */
	WORKLOAD_TIMER,	    /* the victim's timer expires while the hog runs */
	WORKLOAD_PREEMPTED, /* the hog takes the CPU from the running victim */
	WORKLOAD_INVERSION, /* the hog takes it from the holder of a mutex that the victim wants */
};

/*
 * What the two threads know without latmon. The wait lies between two bounds, which hold whatever
 * else the machine or its host does. Times are CLOCK_MONOTONIC.
 */
struct reference {
	bool valid;	/* the hog did hold the victim up */
	bool disturbed; /* the victim left its CPU more than once */
	uint32_t victim, hog;
	uint32_t holder;	   /* 0 without a lock */
	uint64_t begin_ns, end_ns; /* by the victim's clock: the wait lies within these */
	uint64_t least_ns;	   /* by the hog's: the victim was kept waiting for this long */
	uint64_t hog_ran_ns;	   /* of that, what the hog saw itself running */
};

/* What latmon said about the wait or stall of one workload. */
struct measurement {
	unsigned int waits; /* records for it */
	uint64_t delay_ns;
	uint64_t hog_ns; /* the causes that name the hog */
	/* Those that may rightly cover its share: "other", and a late timer that outlasted it. */
	uint64_t covering_ns;
	uint64_t main_ns;
	char main_cause[128];	   /* the largest, in words */
	struct latmon_task holder; /* all zeros for none */
};

struct trial {
	const char *name;
	bool real_time;
	const char *skipped;	  /* why, or NULL */
	const char *disagreement; /* or NULL */
	unsigned int rounds;	  /* that were judged */
	/* The round that disagreed, or else the one with the closest bounds. */
	struct reference reference;
	struct measurement measured;
};

int self_test_run(struct trial trials[TRIALS], struct error *error);

/*
 * Runs for under 50 ms on the caller's CPU, with the lowest FIFO priorities if @real_time, as an
 * inversion has to be. @attempt varies the timing. Fails with -EPERM without the right to those
 * priorities.
 */
int workload_run(enum workload_kind kind, bool real_time, unsigned int attempt,
		 struct reference *reference);

/* How @measured contradicts @reference, or NULL. */
const char *self_test_compare(const struct reference *reference,
			      const struct measurement *measured);

/* Runs the checks and the self-test, and prints the results. Returns the exit status. */
int doctor_run(const struct host *host, bool self_test, bool json);

#endif
