// SPDX-License-Identifier: GPL-2.0
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "abi/ioctl.h"
#include "monitor/filter.h"
#include "monitor/monitor.h"
#include "monitor/stack_copies.h"
#include "monitor/rows.h"
#include "trace/tasks.h"

#define MAX_ARGUMENT_SIZE 4096
#define MAX_BITMAP_SIZE	  65536

union argument {
	u32 size;
	struct latmon_info info;
	struct latmon_config config;
	struct latmon_cpus cpus;
	struct latmon_filter filter;
	struct latmon_snapshot snapshot;
	struct latmon_fetch fetch;
	struct latmon_symbol symbol;
	struct latmon_trigger trigger;
	struct latmon_spike spike;
	struct latmon_stack_copy stack;
};

static int get_info(struct latmon_monitor *monitor, struct latmon_info *info)
{
	*info = (struct latmon_info){
		.abi_version = LATMON_ABI_VERSION,
		.version = LATMON_VERSION,
		.cpu_limit = nr_cpu_ids,
		.max_tasks = latmon_max_tasks,
		.task_rows = latmon_task_rows,
		.cgroup_rows = latmon_cgroup_rows,
	};
	latmon_monitor_describe(monitor, info);
	return 0;
}

static int cpus_to_user(const struct cpumask *cpus, const struct latmon_cpus *request)
{
	u8 *bytes = kzalloc(request->bitmap_size, GFP_KERNEL);
	unsigned long left;
	unsigned int cpu;

	if (!bytes)
		return -ENOMEM;
	for_each_cpu(cpu, cpus)
		bytes[cpu / 8] |= BIT(cpu % 8);
	left = copy_to_user(u64_to_user_ptr(request->bitmap), bytes, request->bitmap_size);
	kfree(bytes);
	return left ? -EFAULT : 0;
}

static int cpus_from_user(struct cpumask *cpus, const struct latmon_cpus *request)
{
	u8 *bytes = vmemdup_user(u64_to_user_ptr(request->bitmap), request->bitmap_size);
	unsigned int cpu;
	int err = 0;

	if (IS_ERR(bytes))
		return PTR_ERR(bytes);
	for (cpu = 0; cpu < 8 * request->bitmap_size && !err; cpu++) {
		if (!(bytes[cpu / 8] & BIT(cpu % 8)))
			continue;
		if (cpu < nr_cpu_ids)
			cpumask_set_cpu(cpu, cpus);
		else
			err = -ERANGE;
	}
	kvfree(bytes);
	return err;
}

static int get_cpus(struct latmon_monitor *monitor, const struct latmon_cpus *request)
{
	cpumask_var_t cpus;
	int err;

	if (request->reserved || request->bitmap_size > MAX_BITMAP_SIZE)
		return -EINVAL;
	if (8 * request->bitmap_size < nr_cpu_ids)
		return -EOVERFLOW;
	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	err = latmon_monitor_get_cpus(monitor, request->set, cpus) ?: cpus_to_user(cpus, request);
	free_cpumask_var(cpus);
	return err;
}

static int set_cpus(struct latmon_monitor *monitor, const struct latmon_cpus *request)
{
	cpumask_var_t cpus;
	int err;

	if (request->reserved || request->set != LATMON_CPUS_SELECTED ||
	    request->bitmap_size > MAX_BITMAP_SIZE)
		return -EINVAL;
	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	err = cpus_from_user(cpus, request) ?: latmon_monitor_select(monitor, cpus);
	free_cpumask_var(cpus);
	return err;
}

static int set_filter(struct latmon_monitor *monitor, const struct latmon_filter *request)
{
	struct latmon_task_filter *filter;
	struct latmon_rule *rules = NULL;

	if (monitor->state != LATMON_STATE_NEW)
		return -EBUSY;
	if (request->count > LATMON_MAX_RULES)
		return -E2BIG;
	if (request->count)
		rules = memdup_user(u64_to_user_ptr(request->rules),
				    request->count * sizeof(*rules));
	if (IS_ERR(rules))
		return PTR_ERR(rules);
	filter = latmon_filter_create(rules, request->count, &request->traits, monitor->index);
	kfree(rules);
	if (IS_ERR(filter))
		return PTR_ERR(filter);
	latmon_filter_destroy(monitor->filter);
	monitor->filter = filter;
	return 0;
}

static int run(struct latmon_monitor *monitor, unsigned int number, union argument *arg)
{
	switch (number) {
	case LATMON_IOC_GET_INFO:
		return get_info(monitor, &arg->info);
	case LATMON_IOC_GET_CONFIG:
		arg->config = monitor->config;
		return 0;
	case LATMON_IOC_SET_CONFIG:
		return latmon_monitor_configure(monitor, &arg->config);
	case LATMON_IOC_GET_CPUS:
		return get_cpus(monitor, &arg->cpus);
	case LATMON_IOC_SET_CPUS:
		return set_cpus(monitor, &arg->cpus);
	case LATMON_IOC_SET_FILTER:
		return set_filter(monitor, &arg->filter);
	case LATMON_IOC_START:
		return latmon_monitor_start(monitor);
	case LATMON_IOC_STOP:
		return latmon_monitor_stop(monitor);
	case LATMON_IOC_SNAPSHOT:
		if (arg->snapshot.flags)
			return -EINVAL;
		return latmon_snapshot_take(monitor, &arg->snapshot);
	case LATMON_IOC_FETCH:
		return arg->fetch.reserved ? -EINVAL : latmon_snapshot_fetch(monitor, &arg->fetch);
	case LATMON_IOC_GET_SYMBOL:
		if (arg->symbol.reserved)
			return -EINVAL;
		return latmon_stack_allowed() ? latmon_stack_symbol(&arg->symbol) : -EPERM;
	case LATMON_IOC_SET_TRIGGER:
		return latmon_trigger_set(monitor, &arg->trigger);
	case LATMON_IOC_GET_SPIKE:
		return arg->spike.reserved ? -EINVAL :
					     latmon_trigger_describe(monitor, &arg->spike);
	case LATMON_IOC_FREEZE:
		return latmon_trigger_freeze(monitor);
	case LATMON_IOC_THAW:
		return latmon_trigger_thaw(monitor);
	case LATMON_IOC_FIRE:
		return latmon_trigger_fire(monitor);
	case LATMON_IOC_KEEP_STACKS:
		return latmon_stack_copies_keep(monitor);
	case LATMON_IOC_GET_STACK:
		return latmon_stack_copies_get(monitor, &arg->stack);
	}
	return -ENOTTY;
}

/* How an ioctl's structure is copied. */
struct command {
	u32 size;     /* 0 if it takes no structure */
	u32 min_size; /* what the first release that had it took */
	bool answers;
};

#define FIRST_COMMAND LATMON_IOC_GET_INFO
#define STRUCTURE(name, first_last_field) \
	.size = sizeof(struct name), .min_size = offsetofend(struct name, first_last_field)

static const struct command commands[] = {
#define AT(command) [LATMON_IOC_##command - FIRST_COMMAND]
	AT(GET_INFO) = { STRUCTURE(latmon_info, shared_memory), .answers = true },
	AT(GET_CONFIG) = { STRUCTURE(latmon_config, syscall_threshold_ns), .answers = true },
	AT(SET_CONFIG) = { STRUCTURE(latmon_config, syscall_threshold_ns) },
	AT(GET_CPUS) = { STRUCTURE(latmon_cpus, reserved) },
	AT(SET_CPUS) = { STRUCTURE(latmon_cpus, reserved) },
	AT(SET_FILTER) = { STRUCTURE(latmon_filter, rules) },
	AT(START) = {},
	AT(STOP) = {},
	AT(SNAPSHOT) = { STRUCTURE(latmon_snapshot, stalled), .answers = true },
	AT(FETCH) = { STRUCTURE(latmon_fetch, reserved), .answers = true },
	AT(GET_SYMBOL) = { STRUCTURE(latmon_symbol, module), .answers = true },
	AT(SET_TRIGGER) = { STRUCTURE(latmon_trigger, after_ns) },
	AT(GET_SPIKE) = { STRUCTURE(latmon_spike, skipped), .answers = true },
	AT(FREEZE) = {},
	AT(THAW) = {},
	AT(FIRE) = {},
	AT(KEEP_STACKS) = {},
	AT(GET_STACK) = { STRUCTURE(latmon_stack_copy, lr), .answers = true },
#undef AT
};

static int copy_out(const struct command *command, union argument *argument, void __user *user,
		    u32 user_size)
{
	argument->size = user_size;
	return copy_to_user(user, argument, min(command->size, user_size)) ? -EFAULT : 0;
}

/* Returns the caller's size. Any bytes of its that the kernel does not know are zero. */
static int copy_in(const struct command *command, union argument *argument, void __user *user)
{
	u32 user_size;
	int err;

	if (!command->size)
		return user ? -EINVAL : 0;
	if (get_user(user_size, (u32 __user *)user))
		return -EFAULT;
	if (user_size < command->min_size)
		return -EINVAL;
	if (user_size > MAX_ARGUMENT_SIZE)
		return -E2BIG;
	err = copy_struct_from_user(argument, min_t(size_t, command->size, sizeof(*argument)), user,
				    user_size);
	/* Find out now if the answer cannot be delivered, before an interval is spent on it. */
	if (!err && command->answers)
		err = copy_out(command, argument, user, user_size);
	/* What is kept of it, and shown to others, has the kernel's size. */
	argument->size = command->size;
	return err ?: user_size;
}

long latmon_ioctl(struct latmon_monitor *monitor, unsigned int number, void __user *user)
{
	const unsigned int index = number - FIRST_COMMAND;
	const struct command *command;
	union argument argument;
	int user_size, err;

	if (index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];
	user_size = copy_in(command, &argument, user);
	if (user_size < 0)
		return user_size;
	if (mutex_lock_killable(&monitor->lock))
		return -EINTR;
	err = run(monitor, number, &argument);
	mutex_unlock(&monitor->lock);
	return !err && command->answers ? copy_out(command, &argument, user, user_size) : err;
}
