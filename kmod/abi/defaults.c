// SPDX-License-Identifier: GPL-2.0
/* A value that is refused changes nothing, and the kernel log or the ack says why. */
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "abi/defaults.h"
#include "compat.h"
#include "monitor/monitor.h"
#include "monitor/rows.h"
#include "trace/tasks.h"

/* How much of a bad value is repeated. */
#define QUOTED_LENGTH 24

/* Under the module's parameter lock. Static, since parameters are set before any init. */
static struct cpumask default_cpus; /* empty for all */
static unsigned int period_us = LATMON_DEFAULT_PERIOD_NS / NSEC_PER_USEC;
static bool period_given;
static unsigned int threshold_us = 1000;
static unsigned int preempted_threshold_us = 20000;
static unsigned int ring_kb = 512;

/* Whoever may load the module may give it parameters. */
static bool may_set(void)
{
	return THIS_MODULE->state != MODULE_STATE_LIVE || capable(CAP_SYS_ADMIN);
}

static __printf(2, 3) int refuse(struct latmon_refusal *refusal, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(refusal->text, sizeof(refusal->text), format, arguments);
	va_end(arguments);
	return -EINVAL;
}

static int log_refusal(int err, const struct latmon_refusal *refusal)
{
	if (err == -EINVAL)
		pr_err("%s\n", refusal->text);
	return err;
}

static int parse_cpu_part(const char *part, struct cpumask *cpus, struct latmon_refusal *refusal)
{
	if (!strcasecmp(part, "all")) {
		cpumask_copy(cpus, cpu_possible_mask);
	} else if (!strcasecmp(part, "isolated")) {
		cpumask_andnot(cpus, cpu_possible_mask, housekeeping_cpumask(HK_TYPE_DOMAIN));
		if (cpumask_empty(cpus))
			return refuse(refusal, "cpus: \"%s\": this machine has no isolated CPU",
				      part);
	} else if (cpulist_parse(part, cpus) || !cpumask_subset(cpus, cpu_possible_mask)) {
		return refuse(refusal,
			      "cpus: \"%*pE\" is not a CPU or a rising range of CPUs among %*pbl",
			      (int)strnlen(part, QUOTED_LENGTH), part,
			      cpumask_pr_args(cpu_possible_mask));
	}
	return 0;
}

struct cpu_list_parser {
	struct cpumask all;
	struct cpumask part;
	char text[];
};

static int parse_cpu_parts(struct cpu_list_parser *parser, struct latmon_refusal *refusal)
{
	char *rest = parser->text, *part;

	while ((part = strsep(&rest, ", \t\r\n"))) {
		const int err = *part ? parse_cpu_part(part, &parser->part, refusal) : 0;

		if (err)
			return err;
		cpumask_or(&parser->all, &parser->all, &parser->part);
	}
	if (!cpumask_empty(&parser->all))
		return 0;
	return refuse(refusal, "cpus: the list is empty; give CPUs such as 0,2-3, or \"all\"");
}

/* A list that is refused leaves @cpus alone. */
static int parse_cpu_list(const char *list, struct cpumask *cpus, struct latmon_refusal *refusal)
{
	const size_t size = strlen(list) + 1;
	struct cpu_list_parser *parser = kvzalloc(struct_size(parser, text, size), GFP_KERNEL);
	int err;

	if (!parser)
		return -ENOMEM;
	memcpy(parser->text, list, size);
	err = parse_cpu_parts(parser, refusal);
	if (!err)
		cpumask_copy(cpus, &parser->all);
	kvfree(parser);
	return err;
}

static int set_cpus(const char *value, const struct kernel_param *param)
{
	struct latmon_refusal refusal;

	if (!may_set())
		return -EPERM;
	return log_refusal(parse_cpu_list(value, &default_cpus, &refusal), &refusal);
}

static const struct cpumask *chosen_cpus(void)
{
	return cpumask_empty(&default_cpus) ? cpu_possible_mask : &default_cpus;
}

static int get_cpus(char *buffer, const struct kernel_param *param)
{
	if (cpumask_equal(chosen_cpus(), cpu_possible_mask))
		return sysfs_emit(buffer, "all\n");
	return sysfs_emit(buffer, "%*pbl\n", cpumask_pr_args(&default_cpus));
}

static const struct kernel_param_ops cpus_ops = { .set = set_cpus, .get = get_cpus };

module_param_cb(cpus, &cpus_ops, NULL, 0644);
MODULE_PARM_DESC(cpus, "CPUs to measure: a list such as 0,2-3, isolated or all (the default)");

struct number {
	const char *name;
	unsigned int *value;
	unsigned int min;
	unsigned int max;
	bool (*is_valid)(unsigned int value); /* a test to pass instead of the range, if any */
	const char *wanted;		      /* and what passes it within the range */
};

static int parse_number(const struct number *number, const char *text, unsigned int *value,
			struct latmon_refusal *refusal)
{
	if (!kstrtouint(text, 10, value) &&
	    (number->is_valid ? number->is_valid(*value) :
				*value >= number->min && *value <= number->max))
		return 0;
	return refuse(refusal, "%s: \"%*pE\" is not %s from %u to %u", number->name,
		      (int)min_t(size_t, strcspn(text, "\n"), QUOTED_LENGTH), text,
		      number->wanted ?: "a whole number", number->min, number->max);
}

static void store_number(const struct number *number, const unsigned int *value)
{
	if (!value)
		return;
	*number->value = *value;
	if (number->value == &period_us)
		period_given = true;
}

static int set_number(const char *text, const struct kernel_param *param)
{
	struct latmon_refusal refusal;
	unsigned int value;
	int err;

	if (!may_set())
		return -EPERM;
	err = parse_number(param->arg, text, &value, &refusal);
	if (!err)
		store_number(param->arg, &value);
	return log_refusal(err, &refusal);
}

static int get_number(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%u\n", *((const struct number *)param->arg)->value);
}

static const struct kernel_param_ops number_ops = { .set = set_number, .get = get_number };

#define NUMBER_PARAM(name, mode, description, ...)                  \
	static struct number name##_param = { #name, __VA_ARGS__ }; \
	module_param_cb(name, &number_ops, &name##_param, mode);    \
	MODULE_PARM_DESC(name, description)

static bool is_period(unsigned int us)
{
	return latmon_period_is_valid((u64)us * NSEC_PER_USEC);
}

static bool is_ring_size(unsigned int kb)
{
	return latmon_ring_size_is_valid((u64)kb << 10);
}

NUMBER_PARAM(period_us, 0644, "The sampler's period, or 0 for none (default 1000)", &period_us,
	     LATMON_MIN_PERIOD_NS / NSEC_PER_USEC, LATMON_MAX_PERIOD_NS / NSEC_PER_USEC, is_period,
	     "0 or a whole number");
NUMBER_PARAM(threshold_us, 0644,
	     "The least delay to report, but for preempted_threshold_us (default 1000)",
	     &threshold_us, 0, UINT_MAX);
NUMBER_PARAM(preempted_threshold_us, 0644,
	     "The least preempted wait or stall of an ordinary task to report (default 20000)",
	     &preempted_threshold_us, 0, UINT_MAX);
NUMBER_PARAM(ring_kb, 0644, "The size of each CPU's ring (default 512)", &ring_kb, PAGE_SIZE >> 10,
	     LATMON_MAX_RING_SIZE >> 10, is_ring_size, "a power of two");
NUMBER_PARAM(max_tasks, 0444, "Tasks tracked at once, at 240 bytes each (default 65536)",
	     &latmon_max_tasks, 16, PID_MAX_LIMIT);
NUMBER_PARAM(task_rows, 0444, "Task rows of a monitor in one interval (default 6144)",
	     &latmon_task_rows, 1, U16_MAX);
NUMBER_PARAM(cgroup_rows, 0444, "Cgroup rows for the tasks beyond those (default 1024)",
	     &latmon_cgroup_rows, 1, U16_MAX);

void latmon_defaults_get(struct latmon_config *config, struct cpumask *cpus)
{
	kernel_param_lock(THIS_MODULE);
	*config = (struct latmon_config){
		.size = sizeof(*config),
		.flags = LATMON_CONFIG_CAUSES | (period_given ? LATMON_CONFIG_NOHZ_FULL : 0),
		.period_ns = (u64)period_us * NSEC_PER_USEC,
		.threshold_ns = {
			[LATMON_KIND_WAKEUP] = (u64)threshold_us * NSEC_PER_USEC,
			[LATMON_KIND_PREEMPTED] = (u64)preempted_threshold_us * NSEC_PER_USEC,
			[LATMON_KIND_TICK] = (u64)threshold_us * NSEC_PER_USEC,
		},
		.ring_size = ring_kb << 10,
		.syscall_threshold_ns = LATMON_NEVER,
		.later_threshold_ns[LATMON_KIND_STALL] = (u64)preempted_threshold_us * NSEC_PER_USEC,
		.later_threshold_ns[LATMON_KIND_INTERRUPTION] = (u64)threshold_us * NSEC_PER_USEC,
		.rt_threshold_ns[LATMON_KIND_STALL] = (u64)threshold_us * NSEC_PER_USEC,
		.rt_threshold_ns[LATMON_KIND_PREEMPTED] = (u64)threshold_us * NSEC_PER_USEC,
	};
	cpumask_copy(cpus, chosen_cpus());
	kernel_param_unlock(THIS_MODULE);
}

static int check_number(const struct number *number, const u32 *value,
			struct latmon_refusal *refusal)
{
	unsigned int parsed;
	char text[12];

	if (!value)
		return 0;
	snprintf(text, sizeof(text), "%u", *value);
	return parse_number(number, text, &parsed, refusal);
}

int latmon_defaults_set(const struct latmon_defaults_change *change, struct latmon_refusal *refusal)
{
	const struct {
		const struct number *number;
		const u32 *value;
	} numbers[] = {
		{ &period_us_param, change->period_us },
		{ &threshold_us_param, change->threshold_us },
		{ &preempted_threshold_us_param, change->preempted_threshold_us },
		{ &ring_kb_param, change->ring_kb },
	};
	unsigned int i;
	int err = 0;

	kernel_param_lock(THIS_MODULE);
	for (i = 0; i < ARRAY_SIZE(numbers) && !err; i++)
		err = check_number(numbers[i].number, numbers[i].value, refusal);
	/* The last thing that can fail, and the first that changes anything. */
	if (!err && change->cpus)
		err = parse_cpu_list(change->cpus, &default_cpus, refusal);
	for (i = 0; i < ARRAY_SIZE(numbers) && !err; i++)
		store_number(numbers[i].number, numbers[i].value);
	kernel_param_unlock(THIS_MODULE);
	return err;
}
