// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/sched.h>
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

static const char cpus_help[] = "measure these CPUs: 0-3,8, all (default) or isolated";

const struct option_spec cpu_list_options[] = {
	{ "cpus", 'C', "LIST", cpus_help, parse_cpus },
	{},
};

const struct option_spec cpu_options[] = {
	{ "cpus", 'C', "LIST", cpus_help, parse_cpus },
	{ "period", 0, "T",
	  "the sampler's period, or 0 for none (default 1ms; for\n"
	  "serve 10ms, for cycles and syscalls 0); if given, it\n"
	  "ticks on idle and nohz_full CPUs too",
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

/* The kernel cuts a name short, so a plain one is cut likewise. */
static int parse_comm(void *target, const char *argument, struct error *error)
{
	struct latmon_traits *traits = &((struct options *)target)->settings.traits;
	const bool plain = !strpbrk(argument, "*?[\\");
	const size_t length = strnlen(argument, plain ? LATMON_COMM_LEN - 1 : LATMON_GLOB_LEN);

	if (!length || length == LATMON_GLOB_LEN)
		return error_set(error, ERANGE, "give a name, or a glob of up to %d bytes",
				 LATMON_GLOB_LEN - 1);
	for (unsigned int i = 0; i < LATMON_MAX_GLOBS; i++) {
		if (!*traits->globs[i]) {
			memcpy(traits->globs[i], argument, length);
			return 0;
		}
	}
	return error_set(error, E2BIG, "give it at most %d times; a glob can match more names",
			 LATMON_MAX_GLOBS);
}

static const uint32_t policy_choices[] = {
	1U << SCHED_FIFO | 1U << SCHED_RR | 1U << SCHED_DEADLINE,
	1U << SCHED_FIFO,
	1U << SCHED_RR,
	1U << SCHED_DEADLINE,
	1U << SCHED_NORMAL,
	1U << SCHED_BATCH,
	1U << SCHED_IDLE,
	1U << SCHED_EXT,
};

static const char *policy_choice_name(unsigned int choice)
{
	return choice ? policy_name(__builtin_ctz(policy_choices[choice])) : "rt";
}

static int add_policy(void *target, const char *item, struct error *error)
{
	const char *name = item + (strncasecmp(item, "SCHED_", 6) ? 0 : 6);
	struct options *options = target;
	unsigned int choice;
	const int err =
		parse_choice(name, policy_choice_name, ARRAY_SIZE(policy_choices), &choice, error);

	options->settings.traits.policies |= err ? 0 : policy_choices[choice];
	return err;
}

static int parse_policies(void *target, const char *argument, struct error *error)
{
	return parse_list(argument, add_policy, target, error);
}

static int parse_min_prio(void *target, const char *argument, struct error *error)
{
	struct options *options = target;
	uint64_t prio = 0;
	const int err = parse_number(argument, 1, MAX_RT_PRIO - 1, &prio, error);

	options->settings.traits.min_prio = prio;
	return err;
}

static int parse_all_tasks(void *target, const char *argument, struct error *error)
{
	struct options *options = target;

	return parse_flag(&options->all_tasks, argument, error);
}

const struct option_spec filter_options[] = {
	{ "pid", 'p', "PID,...", "count the waits of these processes' threads", parse_processes },
	{ "tid", 't', "TID,...", "count the waits of these threads", parse_threads },
	{ "cgroup", 0, "NAME",
	  "count the waits in this cgroup and below it: a path,\n"
	  "a unit, docker:ID or pod:ID",
	  parse_cgroup },
	{ "comm", 0, "GLOB",
	  "count the waits of the threads with such a name,\ninstead of all of COMMAND's",
	  parse_comm },
	{ "policy", 0, "LIST",
	  "of those, only with these policies: fifo, rr, deadline,\n"
	  "rt for all three, other, batch, idle or ext",
	  parse_policies },
	{ "min-prio", 0, "N", "of those, only with a real-time priority of N or more",
	  parse_min_prio },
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
	  "report only these (the last two are measured only if\nnamed): wakeup, preempted, tick, stall, interruption",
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
	  "with --alert, send only these (the last two are\nmeasured only if named):\nwakeup, preempted, tick, stall, interruption",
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

static const char fail_over_help[] = "exit with 2 if any delay or late tick passed T,\n"
				     "finished or not, or a cycle missed its deadline";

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
	cycle_options_apply(options, config);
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
	const struct miss_words *worst = check->worst_overdue.ns > check->worst_miss.ns ?
						 &check->worst_overdue :
						 &check->worst_miss;
	const uint64_t misses = fail_over_misses(check);

	if (check->worst_ns > options->fail_over_ns) {
		print_notice("a delay of %s passed the limit of %s: %s",
			     duration_text(check->worst_ns).text,
			     duration_brief(options->fail_over_ns).text, check->worst);
		return STATUS_LIMIT_PASSED;
	}
	if (!options_judge_run(options))
		return STATUS_DONE;
	if (misses) {
		print_notice("%s cycle%s missed the deadline%s%s", count_text(misses).text,
			     plural(misses), worst->ns ? ": " : "", worst->ns ? worst->text : "");
		return STATUS_LIMIT_PASSED;
	}
	if (!fail_over_blind_spot(check))
		return STATUS_DONE;
	print_notice("%scannot pass: %s", options->judges_cycles ? "" : "--fail-over ",
		     fail_over_blind_spot(check));
	return STATUS_ERROR;
}

int options_finish(struct options *options, char **command, struct error *error)
{
	const struct latmon_traits *traits = &options->settings.traits;

	if (options->all_tasks && (options->settings.rule_count || *traits->globs[0]))
		return error_set(
			error, EINVAL,
			"-a counts every task, so it cannot go with -p, -t, --cgroup or --comm");
	if (traits->min_prio && traits->policies && !(traits->policies & *policy_choices))
		return error_set(error, EINVAL,
				 "--min-prio leaves only real-time tasks, and --policy has none");
	options->command = command;
	set_thresholds(options, &options->settings.config);
	for (unsigned int kind = 0; options->kinds && kind < LATMON_ALL_KINDS; kind++)
		if (!(options->kinds & (1U << kind)))
			options->settings.config.flags &= ~kind_flag(kind);
	/* The gate's message needs a record of whatever fails it. */
	if (options->threshold_ns == LATMON_NEVER && options->fail_over_ns != LATMON_NEVER)
		config_lower_thresholds(&options->settings.config, MAX(options->fail_over_ns, 1));
	return cycle_options_check(options, error);
}
