// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/module/live_names.h"
#include "source/module/machine.h"
#include "source/module/monitor.h"
#include "source/module/rings.h"
#include "source/module/snapshot.h"

struct monitor {
	int fd;
	uint32_t failed_cpus; /* at the stop, after which the module reports none */
	struct rings rings;
	struct snapshot snapshot;
	struct live_names names;
};

int module_check_loaded(struct error *error)
{
	if (machine_has("", "/sys/module/latmon"))
		return 0;
	if (machine_signature_enforcer(""))
		return error_set(
			error, ENOENT,
			"the latmon module is not loaded, and this kernel refuses modules without a trusted signature; try 'sudo modprobe latmon', and 'latmon doctor' if that fails");
	return error_set(
		error, ENOENT,
		"the latmon module is not loaded; load it with 'sudo modprobe latmon' or 'sudo insmod latmon.ko', or see 'latmon doctor'");
}

static int explain_missing_device(int code, struct error *error)
{
	const int err = module_check_loaded(error);

	if (err)
		return err;
	return error_set(
		error, code,
		"the latmon module is loaded, but %s is missing here; in a container, pass the device in, or see 'latmon doctor'",
		LATMON_DEVICE);
}

static int explain_open_failure(int code, struct error *error)
{
	switch (code) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return explain_missing_device(code, error);
	case EACCES:
	case EPERM:
		return error_set(
			error, code,
			"no permission to open %s; run as root, or with CAP_PERFMON and access to that file, outside any user namespace; 'latmon doctor' says what is missing",
			LATMON_DEVICE);
	case EUSERS:
		return error_set(
			error, code,
			"%d monitors are open, which is the limit; close one ('latmon status' lists them)",
			LATMON_MAX_MONITORS);
	default:
		return error_set(error, code, "cannot open %s: %m", LATMON_DEVICE);
	}
}

/* Reports errno from an ioctl that was to @purpose. */
static int refused(const char *purpose, struct error *error)
{
	if (errno == EDQUOT)
		return error_set(
			error, errno,
			"all monitors together would pass the tick rate limit of %d a second on a CPU; give a longer --period, or close another monitor",
			LATMON_MAX_TICK_RATE);
	if (errno == EOPNOTSUPP)
		return error_set(
			error, errno,
			"the module has turned alerts off, and 'dmesg' says why; leave out --alert");
	return error_set(error, errno, "cannot %s: %m", purpose);
}

static int check_abi(int fd, struct latmon_info *info, struct error *error)
{
	if (ioctl(fd, LATMON_IOC_GET_INFO, info))
		return error_set(error, errno, "descriptor %d is not an open %s (%m)", fd,
				 LATMON_DEVICE);
	if (info->abi_version != LATMON_ABI_VERSION)
		return error_set(
			error, EPROTO,
			"ABI mismatch: module %.16s has ABI %u and this program has %d; install both from one release, then reload the module",
			info->version, info->abi_version, LATMON_ABI_VERSION);
	if (!(info->config_flags & LATMON_CONFIG_CYCLES))
		return error_set(
			error, EPROTO,
			"the loaded module, %.16s, is older than this program; reload it: modprobe -r latmon && modprobe latmon",
			info->version);
	return 0;
}

int monitor_adopt(struct monitor **monitor, int fd, struct error *error)
{
	struct latmon_info info = { .size = sizeof(info) };
	int err = check_abi(fd, &info, error);

	if (err)
		return err;
	*monitor = xcalloc(1, sizeof(**monitor));
	(*monitor)->fd = fd;
	live_names_init(&(*monitor)->names, fd);
	return 0;
}

int monitor_open(struct monitor **monitor, struct error *error)
{
	int fd = open(LATMON_DEVICE, O_RDWR | O_CLOEXEC);
	int err;

	if (fd < 0)
		return explain_open_failure(errno, error);
	err = monitor_adopt(monitor, fd, error);
	if (err)
		close(fd);
	return err;
}

void monitor_close(struct monitor *monitor)
{
	if (!monitor)
		return;
	live_names_clear(&monitor->names);
	snapshot_clear(&monitor->snapshot);
	rings_unmap(&monitor->rings);
	close(monitor->fd);
	free(monitor);
}

int monitor_get_info(struct monitor *monitor, struct latmon_info *info, struct error *error)
{
	*info = (struct latmon_info){ .size = sizeof(*info) };
	if (ioctl(monitor->fd, LATMON_IOC_GET_INFO, info))
		return refused("ask the module about itself", error);
	return 0;
}

int monitor_get_config(struct monitor *monitor, struct latmon_config *config, struct error *error)
{
	*config = (struct latmon_config){ .size = sizeof(*config) };
	if (ioctl(monitor->fd, LATMON_IOC_GET_CONFIG, config))
		return refused("read the settings", error);
	return 0;
}

int monitor_set_config(struct monitor *monitor, const struct latmon_config *config,
		       struct error *error)
{
	if (!ioctl(monitor->fd, LATMON_IOC_SET_CONFIG, config))
		return 0;
	if (errno == EBUSY)
		return error_set(
			error, errno,
			"only the CPUs, period and thresholds can change once the monitor has started; open the device again");
	return refused("change the settings", error);
}

static int cpus_ioctl(const struct monitor *monitor, unsigned long command,
		      enum latmon_cpu_set which, const struct cpuset *cpus)
{
	struct latmon_cpus request = {
		.size = sizeof(request),
		.set = which,
		.bitmap = (uintptr_t)cpus->bits,
		.bitmap_size = sizeof(cpus->bits),
	};

	return ioctl(monitor->fd, command, &request);
}

int monitor_get_cpus(struct monitor *monitor, enum latmon_cpu_set which, struct cpuset *cpus,
		     struct error *error)
{
	*cpus = (struct cpuset){};
	if (cpus_ioctl(monitor, LATMON_IOC_GET_CPUS, which, cpus))
		return refused("read the CPUs", error);
	return 0;
}

int monitor_set_cpus(struct monitor *monitor, const struct cpuset *cpus, struct error *error)
{
	struct cpuset possible;
	char list[64];
	int err = monitor_get_cpus(monitor, LATMON_CPUS_POSSIBLE, &possible, error);

	if (err ||
	    !cpus_ioctl(monitor, LATMON_IOC_SET_CPUS, LATMON_CPUS_SELECTED, cpus ?: &possible))
		return err;
	if (errno == ENODATA)
		return error_set(error, errno, "choose at least one CPU");
	if (errno == ERANGE)
		return error_set(error, ERANGE, "this machine has only CPUs %s",
				 cpuset_format(&possible, list, sizeof(list)));
	return refused("choose the CPUs", error);
}

static bool task_exists(int id)
{
	return !kill(id, 0) || errno != ESRCH;
}

/* True for a process, whose id is that of its first thread. */
static bool leads_process(int id)
{
	return !tgkill(id, id, 0) || errno != ESRCH;
}

/* The module does not say which rule it refused. */
static int name_missing_task(const struct filter_rule *rules, unsigned int count,
			     struct error *error)
{
	for (const struct filter_rule *rule = rules; rule < rules + count; rule++) {
		bool thread = rule->type == LATMON_RULE_THREAD;

		if (rule->type == LATMON_RULE_CGROUP)
			continue;
		if (!task_exists(rule->id))
			return error_set(error, ESRCH,
					 "no such %s: %d; give an id that ps shows here",
					 thread ? "thread" : "process", rule->id);
		if (!thread && !leads_process(rule->id))
			return error_set(error, ESRCH,
					 "no such process: %d is a thread; give it with -t",
					 rule->id);
	}
	return error_set(error, ESRCH, "no such process: one in the filter has just ended");
}

static int explain_filter_failure(int code, const struct filter_rule *rules, unsigned int count,
				  struct error *error)
{
	if (code == ESRCH)
		return name_missing_task(rules, count, error);
	if (code == EBUSY)
		return error_set(
			error, code,
			"the filter cannot change once the monitor has started; open the device again");
	return error_set(error, code, "cannot set the filter: %m");
}

int monitor_set_filter(struct monitor *monitor, const struct settings *settings,
		       struct error *error)
{
	const struct filter_rule *rules = settings->rules;
	const unsigned int count = settings->rule_count;
	struct latmon_rule raw[LATMON_MAX_RULES];
	struct latmon_filter filter = { sizeof(filter), count, (uintptr_t)raw, settings->traits };
	unsigned int ready;
	int err = 0;

	for (ready = 0; ready < count; ready++) {
		const struct filter_rule *rule = &rules[ready];
		bool cgroup = rule->type == LATMON_RULE_CGROUP;
		int value = cgroup ? cgroup_open(rule->cgroup, error) : rule->id;

		if (cgroup && value < 0) {
			err = value;
			break;
		}
		raw[ready] = (struct latmon_rule){ cgroup ? LATMON_RULE_CGROUP_PATH : rule->type,
						   value };
	}
	if (!err && ioctl(monitor->fd, LATMON_IOC_SET_FILTER, &filter))
		err = explain_filter_failure(errno, rules, count, error);
	while (ready--)
		if (raw[ready].type == LATMON_RULE_CGROUP_PATH)
			close(raw[ready].value);
	return err;
}

int monitor_configure(struct monitor *monitor, const struct settings *settings, struct error *error)
{
	int err = monitor_set_cpus(monitor, settings->all_cpus ? NULL : &settings->cpus, error);

	if (!err)
		err = monitor_set_config(monitor, &settings->config, error);
	return err ?: monitor_set_filter(monitor, settings, error);
}

int monitor_start(struct monitor *monitor, struct error *error)
{
	return ioctl(monitor->fd, LATMON_IOC_START, 0) ? refused("start measuring", error) : 0;
}

/* The stop waits for a CPU that is coming online, so by then that has been seen or has failed. */
int monitor_stop(struct monitor *monitor, struct error *error)
{
	struct cpuset selected, online, seen;
	int err = monitor_get_cpus(monitor, LATMON_CPUS_ONLINE, &online, error);

	if (ioctl(monitor->fd, LATMON_IOC_STOP, 0))
		return refused("stop measuring", error);
	err = err ?: monitor_get_cpus(monitor, LATMON_CPUS_SELECTED, &selected, error);
	err = err ?: monitor_get_cpus(monitor, LATMON_CPUS_SEEN, &seen, error);
	if (err)
		return err;
	cpuset_subtract(&online, &seen);
	monitor->failed_cpus = cpuset_count(&online);
	cpuset_subtract(&online, &selected);
	monitor->failed_cpus -= cpuset_count(&online);
	return 0;
}

int monitor_fd(const struct monitor *monitor)
{
	return monitor->fd;
}

static int map_new_rings(struct monitor *monitor, struct error *error)
{
	struct latmon_config config;
	struct cpuset seen;
	int err = monitor_get_cpus(monitor, LATMON_CPUS_SEEN, &seen, error);

	if (err || !memcmp(&seen, &monitor->rings.mapped, sizeof(seen)))
		return err;
	err = monitor_get_config(monitor, &config, error);
	return err ?: rings_map(&monitor->rings, monitor->fd, &seen, config.ring_size, error);
}

int monitor_drain(struct monitor *monitor, unsigned int limit, record_handler handler,
		  void *context, struct error *error)
{
	/* Its ioctl also has the module finish the waits that are not explained yet. */
	int err = map_new_rings(monitor, error);

	return err ?: rings_drain(&monitor->rings, limit, handler, context, error);
}

int monitor_drain_all(struct monitor *monitor, record_handler handler, void *context,
		      struct error *error)
{
	const int count = monitor_drain(monitor, INT_MAX, handler, context, error);

	return MIN(count, 0);
}

int monitor_snapshot(struct monitor *monitor, const struct interval **interval, struct error *error)
{
	struct interval *taken = &monitor->snapshot.interval;
	int err = snapshot_take(&monitor->snapshot, monitor->fd, error);

	if (err)
		return err;
	for (size_t i = 0; i < taken->row_count; i++)
		names_cgroup(monitor_names(monitor), taken->rows[i].task.cgroup_id);
	taken->snapshot.failed_cpus = MAX(taken->snapshot.failed_cpus, monitor->failed_cpus);
	*interval = taken;
	return 0;
}

const struct names *monitor_names(const struct monitor *monitor)
{
	return &monitor->names.names;
}
