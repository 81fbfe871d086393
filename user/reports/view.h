/* SPDX-License-Identifier: GPL-2.0 */
/* A view turns a source, live or saved, into a report. Each has a folder here, and a row in views[]. */
#ifndef LATMON_REPORTS_VIEW_H
#define LATMON_REPORTS_VIEW_H

#include "format/format.h"
#include "format/json.h"
#include "options/parser.h"
#include "record/record.h"
#include "record/stats.h"
#include "source/source.h"

#define RECORD_BITS	 32
#define RECORD_BIT(type) (1U << (type))
#define RECORDS_OUTLIERS                                                            \
	(RECORD_BIT(LATMON_RECORD_WAIT) | RECORD_BIT(LATMON_RECORD_STALL) |         \
	 RECORD_BIT(LATMON_RECORD_INTERRUPTION) | RECORD_BIT(LATMON_RECORD_CYCLE) | \
	 RECORD_BIT(LATMON_RECORD_TICK))
#define RECORDS_CULPRITS \
	(RECORD_BIT(LATMON_RECORD_WAIT_SAMPLE) | RECORD_BIT(LATMON_RECORD_THROTTLE))

/* What a view works from. It lasts until after destroy(), and so does all that it points to. */
struct view_env {
	const struct capture_info *info;
	const struct names *names; /* kernel frames, user frames and cgroups */
	const struct stats *stats; /* the intervals so far, added up */
	enum format format;
	FILE *out; /* any hook may write; the caller checks for errors. NULL if only json() is wanted */
	uint64_t row_limit;    /* --top, for text: 0 for all */
	uint64_t fail_over_ns; /* an unfinished wait over this is listed whatever the thresholds */
};

struct view {
	const char *name;
	const char *summary;  /* a few words for --help */
	unsigned int formats; /* FORMAT_BIT()s; the lowest is the default */
	unsigned int needs;   /* the LATMON_CONFIG_* streams without which it is refused */
	unsigned int records; /* RECORD_BIT()s of the types that add_record() gets */
	bool streams;	      /* it writes while it reads, so it has no json() */
	bool takes_top;	      /* its text heeds row_limit */

	/* Its own options. Views may share a table; no two tables may share a name. */
	struct option_group option_groups[2];

	/* May be NULL. Refuses what @needs cannot say, before anything is written. */
	int (*check)(const struct capture_info *info, enum format format, struct error *error);

	/* Returns the state that the other hooks get. */
	void *(*create)(const struct view_env *env);

	/* Either may be NULL, the first only without @records. See &struct sink for the order. */
	void (*add_record)(void *state, const struct latmon_record *record);
	void (*add_interval)(void *state, const struct interval *interval);

	/*
	 * After the last record, one of these two is called. json() gives the result as one object.
	 * It serves FORMAT_JSON, and whatever combines several views.
	 * finish() writes every other format, and JSON too if there is no json().
	 */
	json_t *(*json)(void *state);
	int (*finish)(void *state, struct error *error);

	void (*destroy)(void *state);
};

/* A view at work. Set @view, and of @env all from format on. It must not move afterwards. */
struct report {
	const struct view *view;
	struct view_env env;
	struct stats stats;
	void *state;
	struct error *error;
};

/* Feeds all of @source to the view. The report is the context of the source's callbacks. */
int report_read(struct report *report, struct source *source, struct error *error);
int report_write(struct report *report, struct error *error);
void report_restart(struct report *report); /* forgets what it has read so far */
void report_clear(struct report *report);

/* --top, for a group whose target begins with a struct report. */
int report_parse_top(void *target, const char *argument, struct error *error);

/* Refuses a --top that the format would ignore. */
int view_check_top(const struct view_env *env, struct error *error);

/* Fails if the source lacks a stream that @view needs, naming the option that records it. */
int view_check_streams(const struct view *view, const struct capture_info *info,
		       struct error *error);

/* These call the hooks, if the view has them and wants such a record. */
void view_add_record(const struct view *view, void *state, const struct latmon_record *record);
void view_add_interval(const struct view *view, void *state, const struct interval *interval);

enum breakdown {
	BY_CPU = 1 << 0,
	BY_TASK = 1 << 1,
	BY_PROCESS = 1 << 2,
	BY_CGROUP = 1 << 3,
};

#define BREAKDOWNS 4
#define BY_ROWS	   (BY_TASK | BY_PROCESS | BY_CGROUP) /* those that need LATMON_CONFIG_ROWS */

/* The word of --by for the first of @breakdowns, which is not 0. */
const char *breakdown_name(unsigned int breakdowns);

/* What --by asked for, as enum breakdown. Several views share it. */
extern unsigned int view_breakdowns;
extern const struct option_spec breakdown_options[]; /* for a group with that target */

extern const struct view summary_capture_view;
extern const struct view hist_capture_view;
extern const struct view syscalls_capture_view;
extern const struct view events_capture_view;
extern const struct view culprits_capture_view;
extern const struct view cycles_capture_view;
extern const struct view noise_view; /* only live */
extern const struct view copy_view;  /* only for --save */
extern const struct view page_view;
extern const struct view profile_view;
extern const struct view after_missed_tick_view;
extern const struct view after_wakeup_view;
extern const struct view blocked_view;
extern const struct view threads_view;
extern const struct view timeline_view;
extern const struct view scopes_view;

/* Writes the counts of repeats that the events view has due by @time_ns. Returns the next time, or 0. */
uint64_t events_write_counts(void *context, uint64_t time_ns);

/* Ends with NULL. The first is the default. */
extern const struct view *const views[];

#endif
