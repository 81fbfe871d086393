/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names the user frames of live stalls and cycles. A thread does that, as it can take a lock or a
 * disk that is the very trouble. Meanwhile the record is held back, with those behind it, and the
 * reader goes on. What takes too long comes out without names.
 */
#ifndef LATMON_SYMBOLS_NAMER_H
#define LATMON_SYMBOLS_NAMER_H

#include "record/names.h"
#include "record/record.h"

/* All zeros is ready, and has no thread until it needs one. */
struct namer {
	/* Gets the records in their order, with ids in the place of stalls' user addresses. */
	record_handler deliver;
	void *context;
	bool disabled; /* the records' task ids are not those of this PID namespace */
	bool unwinds;  /* set by namer_unwind(), as are the next two */
	bool refused;  /* for lack of a capability */
	int monitor;
	bool saw_cut;		  /* a stack was cut short */
	struct held_record *held; /* NULL unless some are */

	/* Private. */
	struct naming_thread *thread;
	size_t held_size;
	struct lookup *unfinished; /* for the latest interval */
};

static inline bool stalls_have_stacks(const struct latmon_config *config)
{
	return config->flags & (LATMON_CONFIG_STALLS | LATMON_CONFIG_CYCLES) &&
	       config->flags & LATMON_CONFIG_CAUSES;
}

static inline bool wants_user_stacks(const struct latmon_config *config)
{
	return stalls_have_stacks(config) || config->flags & LATMON_CONFIG_SAMPLES;
}

/* Before the monitor with @fd starts, and before namer_follow(): has it copy stacks, if it will. */
void namer_unwind(struct namer *namer, int fd);

/* What to tell the user if it was @refused, and a stack was cut short. */
#define UNWINDING_HINT \
	"user stacks without frame pointers are cut short; to unwind them, run with CAP_SYS_PTRACE"

/* @names, for records from a namer. Their symbols last until namer_clear(). */
struct names namer_names(const struct names *names);

/*
 * Notes what programs that start from now on map, to have names after they have exited. Before COMMAND's
 * release. A record may be offered up to about @age_ns after its time.
 */
void namer_follow(struct namer *namer, uint64_t age_ns);

/* A record_handler for a struct namer. These three return 0 or a failure of deliver(). */
int namer_offer(void *context, const struct latmon_record *record);

/* Delivers what is ready. */
int namer_poll(struct namer *namer);

/* Delivers the rest, which can take two seconds. */
int namer_flush(struct namer *namer);

/* When namer_poll() is due, by monotonic_ns(); UINT64_MAX if no record is held. */
uint64_t namer_deadline(const struct namer *namer);

/* @time_ns, or that of the first record that is held if it is earlier. */
uint64_t namer_delivered_until(const struct namer *namer, uint64_t time_ns);

/*
 * Puts ids into the unfinished delays of @interval, in place. Unless it may @wait, as at the end of
 * a run, one that is an outlier by @config has its names from its second interval on.
 */
void namer_rewrite_interval(struct namer *namer, const struct interval *interval,
			    const struct latmon_config *config, bool wait);

/* Drops what is held, as after a failure. */
void namer_drop(struct namer *namer);

/* Does so, and frees the symbols. It can be used again. */
void namer_clear(struct namer *namer);

#endif
