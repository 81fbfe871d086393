// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "record/marks.h"
#include "reports/description.h"
#include "reports/view.h"

const struct view *const views[] = {
	&summary_capture_view,
	&hist_capture_view,
	&events_capture_view,
	&culprits_capture_view,
	&cycles_capture_view,
	&page_view,
	&profile_view,
	&after_missed_tick_view,
	&after_wakeup_view,
	&blocked_view,
	&threads_view,
	&timeline_view,
	&syscalls_capture_view,
	&scopes_view,
	NULL,
};

unsigned int view_breakdowns;

static const char *name_of_bit(unsigned int bit)
{
	static const char *const names[] = { "cpu", "task", "process", "cgroup" };

	return names[bit];
}

const char *breakdown_name(unsigned int breakdowns)
{
	return name_of_bit(__builtin_ctz(breakdowns));
}

static int add_breakdown(void *target, const char *item, struct error *error)
{
	unsigned int *breakdowns = target, bit;
	const int err = parse_choice(item, name_of_bit, BREAKDOWNS, &bit, error);

	*breakdowns |= err ? 0 : 1U << bit;
	return err;
}

static int parse_by(void *target, const char *argument, struct error *error)
{
	const int err = parse_list(argument, add_breakdown, target, error);

	stats_keep_processes = *(unsigned int *)target & BY_PROCESS;
	return err;
}

const struct option_spec breakdown_options[] = {
	{ "by", 0, "WHAT,...", "break the figures down by cpu, task, process or cgroup", parse_by },
	{},
};

void view_add_record(const struct view *view, void *state, const struct latmon_record *record)
{
	if (record->type < RECORD_BITS && (view->records & RECORD_BIT(record->type)))
		view->add_record(state, record);
}

void view_add_interval(const struct view *view, void *state, const struct interval *interval)
{
	if (view->add_interval)
		view->add_interval(state, interval);
}

int view_check_streams(const struct view *view, const struct capture_info *info,
		       struct error *error)
{
	static const struct {
		unsigned int flag;
		const char *name;
		const char *option; /* that records it; NULL if that has its name */
	} streams[] = {
		{ LATMON_CONFIG_SAMPLES, "samples", NULL },
		{ LATMON_CONFIG_SWITCHES, "switches", NULL },
		{ LATMON_CONFIG_SYSCALLS, "syscalls", NULL },
		{ CAPTURE_SCOPES, "scopes", NULL },
		{ LATMON_CONFIG_CYCLES, "cycles", "deadline T" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++)
		if (view->needs & ~info->description.config.flags & streams[i].flag)
			return error_set(
				error, ENODATA,
				"this %s has no %s, which the %s view needs; use 'latmon record --%s'",
				info->is_dump ? "dump" : "capture", streams[i].name, view->name,
				streams[i].option ?: streams[i].name);
	return 0;
}

int view_check_top(const struct view_env *env, struct error *error)
{
	if (option_given("top") && env->row_limit && env->format != FORMAT_TEXT)
		return error_set(error, EINVAL, "--top is for text; %s always has all rows",
				 format_name(env->format));
	return 0;
}

int report_parse_top(void *target, const char *argument, struct error *error)
{
	struct report *report = target;

	return parse_number(argument, 0, UINT32_MAX, &report->env.row_limit, error);
}

static int begin(void *context)
{
	struct report *report = context;

	report->state = report->view->create(&report->env);
	return 0;
}

/* A view that streams stops the reading once its output fails, as when head(1) has had enough. */
static int add_record(void *context, const struct latmon_record *record)
{
	const struct report *report = context;

	view_add_record(report->view, report->state, record);
	if (report->view->streams && ferror(report->env.out))
		return flush_stream(report->env.out, report->error);
	return 0;
}

static int add_interval(void *context, const struct interval *interval)
{
	struct report *report = context;

	stats_add_interval(&report->stats, interval);
	view_add_interval(report->view, report->state, interval);
	return 0;
}

int report_read(struct report *report, struct source *source, struct error *error)
{
	/* Left in the rings, the outliers that alerts and the gate need would count as lost. */
	const bool takes_records = report->view->records || source->fail_over.judges ||
				   (source->info.description.config.flags & LATMON_CONFIG_ALERT);
	const struct sink sink = { report, begin, takes_records ? add_record : NULL, add_interval };

	report->env.info = &source->info;
	report->env.names = source->names;
	report->env.stats = &report->stats;
	report->error = error;
	return source->read(source, &sink, error);
}

int report_write(struct report *report, struct error *error)
{
	const struct view_env *env = &report->env;
	int err = 0;

	if (env->format == FORMAT_JSON && report->view->json)
		json_write_line(env->out,
				json_with_capture(report->view->json(report->state), env->info));
	else
		err = report->view->finish(report->state, error);
	return err ?: flush_stream(env->out, error);
}

void report_clear(struct report *report)
{
	if (report->state)
		report->view->destroy(report->state);
	report->state = NULL;
	stats_clear(&report->stats);
}

void report_restart(struct report *report)
{
	report_clear(report);
	begin(report);
}
