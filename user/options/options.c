// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/text.h"
#include "options/options.h"
#include "record/labels.h"

static int parse_cpus(void *target, const char *argument, struct error *error)
{
	struct options *options = target;

	options->cpus_given = true;
	options->settings.all_cpus = text_is_word(argument, "all");
	return cpuset_parse_local(&options->settings.cpus, argument, error);
}

static int parse_period(void *target, const char *argument, struct error *error)
{
	struct options *options = target;
	uint64_t ns;
	int err = duration_parse(argument, &ns, error);

	if (err)
		return err;
	if (ns && (ns < LATMON_MIN_PERIOD_NS || ns > LATMON_MAX_PERIOD_NS))
		return error_set(error, ERANGE, "'%s' is not from %s to %s, or 0 for no sampler",
				 argument, duration_brief(LATMON_MIN_PERIOD_NS).text,
				 duration_brief(LATMON_MAX_PERIOD_NS).text);
	options->period_given = true;
	options->settings.config.period_ns = ns;
	options->settings.config.flags |= LATMON_CONFIG_NOHZ_FULL;
	return 0;
}

static int parse_alert(void *target, const char *argument __maybe_unused,
		       struct error *error __maybe_unused)
{
	struct options *options = target;

	options->settings.config.flags |= LATMON_CONFIG_ALERT;
	return 0;
}

const struct option_spec cpu_options[] = {
	{ "cpus", 'C', "LIST", "measure these CPUs: 0-3,8, all (default) or isolated", parse_cpus },
	{ "period", 0, "T",
	  "the sampler's period, or 0 for none (default 1ms; for\n"
	  "serve 10ms, for syscalls 0); if given, it ticks on\n"
	  "idle and nohz_full CPUs too",
	  parse_period },
	{ "alert", 0, NULL, "also send the outliers to 'latmon alerts'", parse_alert },
	{},
};

static int add_task(struct options *options, enum latmon_rule_type type, const char *text,
		    struct error *error)
{
	uint64_t id;
	int err = parse_number(text, 1, INT_MAX, &id, error);

	return err   ?:
		       settings_add_rule(&options->settings, (struct filter_rule){ type, id, NULL },
					 error);
}

static int add_process(void *target, const char *item, struct error *error)
{
	return add_task(target, LATMON_RULE_PROCESS, item, error);
}

static int add_thread(void *target, const char *item, struct error *error)
{
	return add_task(target, LATMON_RULE_THREAD, item, error);
}

static int parse_processes(void *target, const char *argument, struct error *error)
{
	return parse_list(argument, add_process, target, error);
}

static int parse_threads(void *target, const char *argument, struct error *error)
{
	return parse_list(argument, add_thread, target, error);
}

static int parse_cgroup(void *target, const char *argument, struct error *error)
{
	const struct filter_rule rule = { .type = LATMON_RULE_CGROUP, .cgroup = argument };
	struct options *options = target;

	return settings_add_rule(&options->settings, rule, error);
}

static int parse_all_tasks(void *target, const char *argument, struct error *error)
{
	struct options *options = target;

	return parse_flag(&options->all_tasks, argument, error);
}

const struct option_spec filter_options[] = {
	{ "pid", 'p', "PID,...", "count the waits of these processes' threads", parse_processes },
	{ "tid", 't', "TID,...", "count the waits of these threads", parse_threads },
	{ "cgroup", 0, "PATH", "count the waits in this cgroup and below it", parse_cgroup },
	{ "all", 'a', NULL, "count every task's waits, even with a COMMAND", parse_all_tasks },
	{},
};

static int parse_threshold(void *target, const char *argument, struct error *error)
{
	struct options *options = target;

	return duration_parse(argument, &options->threshold_ns, error);
}

static int add_kind(void *target, const char *item, struct error *error)
{
	struct options *options = target;
	unsigned int kind;
	const int err = parse_choice(item, kind_name, LATMON_ALL_KINDS, &kind, error);

	options->kinds |= err ? 0 : 1U << kind;
	return err;
}

static int parse_kinds(void *target, const char *argument, struct error *error)
{
	return parse_list(argument, add_kind, target, error);
}

static int parse_ring_size(void *target, const char *argument, struct error *error)
{
	struct options *options = target;
	const uint64_t size = size_from_text(argument);

	if (size < LATMON_MIN_RING_SIZE || size > LATMON_MAX_RING_SIZE || !powerof2(size))
		return error_set(error, EINVAL, "'%s' is not a power of two from %uK to %uM",
				 argument, LATMON_MIN_RING_SIZE >> 10, LATMON_MAX_RING_SIZE >> 20);
	options->ring_size_given = true;
	options->settings.config.ring_size = MAX(size, (uint64_t)getpagesize());
	return 0;
}

const struct option_spec outlier_options[] = {
	{ "threshold", 0, "T",
	  "report delays of T or more (default 1ms, but 20ms\n"
	  "for ordinary tasks' stalls and preempted waits)",
	  parse_threshold },
	{ "kind", 0, "KIND,...",
	  "report only these (stalls are measured only if named):\nwakeup, preempted, tick, stall",
	  parse_kinds },
	{ "ring-size", 0, "SIZE",
	  "each CPU's buffer: a power of two from 4K to 256M\n"
	  "(default 512K; more when recording samples or switches)",
	  parse_ring_size },
	{},
};

const struct option_spec alert_threshold_options[] = {
	{ "threshold", 0, "T",
	  "with --alert, send delays of T or more (default 1ms, but\n"
	  "20ms for ordinary tasks' stalls and preempted waits)",
	  parse_threshold },
	{ "kind", 0, "KIND,...",
	  "with --alert, send only these (stalls are measured\nonly if named): wakeup, preempted, tick, stall",
	  parse_kinds },
	{},
};

const struct option_spec default_options[] = {
	{ "cpus", 'C', "LIST", "measure these CPUs: 0-3,8, all or isolated", parse_cpus },
	{ "period", 0, "T", "the sampler's period on every CPU, or 0 for none", parse_period },
	{ "ring-size", 0, "SIZE", "each CPU's buffer: a power of two from 4K to 256M",
	  parse_ring_size },
	{ "threshold", 0, "T", "report delays of T or more, of every kind", parse_threshold },
	{},
};

static int parse_duration(void *target, const char *argument, struct error *error)
{
	struct options *options = target;

	return duration_parse(argument, &options->duration_ns, error);
}

static int parse_fail_over(void *target, const char *argument, struct error *error)
{
	struct options *options = target;

	return duration_parse(argument, &options->fail_over_ns, error);
}

static const char fail_over_help[] = "exit with 2 if any wait, stall or late tick passed T,\n"
				     "finished or not";

const struct option_spec run_options[] = {
	{ "duration", 0, "T", "stop after T, such as 500ms, 2s or 10m", parse_duration },
	{ "fail-over", 0, "T", fail_over_help, parse_fail_over },
	{},
};

const struct option_spec fail_over_options[] = {
	{ "fail-over", 0, "T", fail_over_help, parse_fail_over },
	{},
};

const struct option_spec json_options[] = {
	{ "json", 0, NULL, "print JSON", parse_flag },
	{},
};

void options_init(struct options *options)
{
	*options = (struct options){ .threshold_ns = LATMON_NEVER, .fail_over_ns = LATMON_NEVER };
	settings_init(&options->settings);
}

/*
 * Without --kind, the kinds stay as they are. A kind that --kind brings back gets @options'
 * own threshold.
 */
static void set_thresholds(const struct options *options, struct latmon_config *config)
{
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		__u64 *threshold = &LATMON_THRESHOLD(config, kind);
		bool wanted =
			options->kinds ? options->kinds & (1U << kind) : *threshold != LATMON_NEVER;

		if (!wanted)
			*threshold = LATMON_NEVER;
		else if (options->threshold_ns != LATMON_NEVER)
			*threshold = options->threshold_ns;
		else if (*threshold == LATMON_NEVER ||
			 (options->kinds && kind_flag(kind) && !*threshold))
			*threshold = LATMON_THRESHOLD(&options->settings.config, kind);
	}
	if (options->threshold_ns != LATMON_NEVER)
		memset(config->rt_threshold_ns, 0, sizeof(config->rt_threshold_ns));
}

void options_change_config(const struct options *options, struct latmon_config *config)
{
	const struct latmon_config *given = &options->settings.config;

	if (options->period_given) {
		config->period_ns = given->period_ns;
		config->flags |= LATMON_CONFIG_NOHZ_FULL;
	}
	if (options->ring_size_given)
		config->ring_size = given->ring_size;
	config->flags |= given->flags & LATMON_CONFIG_ALERT;
	set_thresholds(options, config);
	/* To read(), 0 is the mark of a program that does not know the kind. */
	for (unsigned int kind = LATMON_KINDS; kind < LATMON_ALL_KINDS; kind++)
		if (!options->threshold_ns && !LATMON_THRESHOLD(config, kind))
			LATMON_THRESHOLD(config, kind) = 1;
}

bool options_alert(const struct options *options)
{
	return options->settings.config.flags & LATMON_CONFIG_ALERT;
}

enum exit_status options_judge(const struct options *options, const struct fail_over *check)
{
	if (check->worst_ns > options->fail_over_ns) {
		print_notice("a delay of %s passed the limit of %s: %s",
			     duration_text(check->worst_ns).text,
			     duration_brief(options->fail_over_ns).text, check->worst);
		return STATUS_LIMIT_PASSED;
	}
	if (options->fail_over_ns == LATMON_NEVER || !fail_over_blind_spot(check))
		return STATUS_DONE;
	print_notice("--fail-over cannot pass: %s", fail_over_blind_spot(check));
	return STATUS_ERROR;
}

int options_finish(struct options *options, char **command, struct error *error)
{
	if (options->all_tasks && options->settings.rule_count)
		return error_set(error, EINVAL,
				 "-a counts every task, so it cannot go with -p, -t or --cgroup");
	options->command = command;
	set_thresholds(options, &options->settings.config);
	for (unsigned int kind = 0; options->kinds && kind < LATMON_ALL_KINDS; kind++)
		if (!(options->kinds & (1U << kind)))
			options->settings.config.flags &= ~kind_flag(kind);
	/* The gate's message needs a record of whatever fails it. */
	if (options->threshold_ns == LATMON_NEVER && options->fail_over_ns != LATMON_NEVER)
		config_lower_thresholds(&options->settings.config, MAX(options->fail_over_ns, 1));
	return 0;
}
