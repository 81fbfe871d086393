// SPDX-License-Identifier: GPL-2.0
/* Valid settings of every kind, at random. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

static const uint64_t thresholds[] = { 0, 100 * US, MS, 20 * MS, 200 * MS, LATMON_NEVER };

bool try_ioctl(int fd, unsigned long command, void *argument, int excuse, const char *name)
{
	if (!ioctl(fd, command, argument))
		return true;
	if (errno != excuse)
		err(1, "%s", name);
	return false;
}

/* The shortest is rare, since it leaves an emulated CPU little time for anything else. */
static uint64_t random_period(void)
{
	static const uint64_t periods[] = { 0,	     0,	       LATMON_DEFAULT_PERIOD_NS, 7 * MS,
					    30 * MS, 100 * MS, LATMON_MAX_PERIOD_NS };

	return random_below(256) ? PICK(periods) : LATMON_MIN_PERIOD_NS;
}

static void vary(struct latmon_config *config)
{
	config->flags ^= random_below(2) ? LATMON_CONFIG_NOHZ_FULL : 0;
	config->period_ns = random_period();
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		LATMON_THRESHOLD(config, kind) = PICK(thresholds);
	config->rt_threshold_ns[LATMON_KIND_STALL] = PICK(thresholds);
	config->syscall_threshold_ns = PICK(thresholds);
}

static void change_config(const struct monitor *monitor)
{
	struct latmon_config config = SIZED(latmon_config);

	CALL(monitor->fd, GET_CONFIG, &config);
	vary(&config);
	board->counts[CHANGES] += TRY(monitor->fd, SET_CONFIG, &config, EDQUOT);
}

static void change_cpus(const struct monitor *monitor)
{
	const uint8_t mask = 1 + random_below((1U << board->cpus) - 1);
	struct latmon_cpus cpus = SIZED(latmon_cpus, .bitmap = (uintptr_t)&mask, .bitmap_size = 1);

	board->counts[CHANGES] += TRY(monitor->fd, SET_CPUS, &cpus, EDQUOT);
}

static void change_trigger(const struct monitor *monitor)
{
	struct latmon_trigger trigger = SIZED(latmon_trigger);

	trigger.threshold_ns = PICK(thresholds);
	trigger.floor_ns = random_below(2) * MS;
	trigger.after_ns = random_below(50 * MS);
	CALL(monitor->fd, SET_TRIGGER, &trigger);
}

void change_at_random(const struct monitor *monitor)
{
	if (random_below(2))
		change_config(monitor);
	else
		change_cpus(monitor);
	if (monitor->flags & LATMON_CONFIG_OVERWRITE)
		change_trigger(monitor);
}

static bool takes_cgroup(uint32_t type)
{
	return type == LATMON_RULE_CGROUP || type == LATMON_RULE_CGROUP_PATH;
}

static struct latmon_rule random_rule(void)
{
	const uint32_t type = random_below(LATMON_RULE_CGROUP_PATH + 1);
	char path[PATH_MAX];

	if (!takes_cgroup(type))
		return (struct latmon_rule){ type, PICK(board->storms) };
	snprintf(path, sizeof(path), CGROUP_ROOT "/%s", churned_cgroup(random_below(CGROUPS)));
	return (struct latmon_rule){ type, open(path, O_RDONLY | O_DIRECTORY) };
}

/* A cgroup may be gone by now, or go while the filter holds it. */
static void set_filter(const struct monitor *monitor)
{
	struct latmon_rule rules[4];
	struct latmon_filter filter = SIZED(latmon_filter, .rules = (uintptr_t)rules);

	filter.count = 1 + random_below(ARRAY_SIZE(rules));
	for (unsigned int i = 0; i < filter.count; i++)
		rules[i] = random_rule();
	if (!random_below(3))
		filter.traits =
			(struct latmon_traits){ { "*r[i-n]?*" }, .min_prio = random_below(2) };
	board->counts[FILTERS] += TRY(monitor->fd, SET_FILTER, &filter, EBADF);
	for (unsigned int i = 0; i < filter.count; i++)
		if (takes_cgroup(rules[i].type) && rules[i].value >= 0)
			close(rules[i].value);
}

static void configure(struct monitor *monitor)
{
	struct latmon_config config = SIZED(latmon_config);
	struct latmon_info info = SIZED(latmon_info);

	CALL(monitor->fd, GET_INFO, &info);
	/* Half of the monitors are sparing with flags, so that probes come and go. */
	config.flags = info.config_flags & random_seed();
	config.flags &= random_below(2) ? random_seed() | LATMON_CONFIG_CAUSES : UINT32_MAX;
	config.ring_size = getpagesize() << random_below(7);
	config.microsecond_bins = random_below(4) ? 0 : random_below(2000);
	config.deadline_ns = (1 + random_below(1000)) * (random_below(2) ? 10 * US : 200 * US);
	config.loop_syscall = random_below(2) ? SYS_futex : SYS_clock_nanosleep;
	config.loop_object = LATMON_NEVER;
	vary(&config);
	CALL(monitor->fd, SET_CONFIG, &config);
	monitor->flags = config.flags;
	monitor->ring_size = config.ring_size;
}

void start_at_random(struct monitor *monitor)
{
	do {
		configure(monitor);
		if (random_below(2))
			CALL(monitor->fd, KEEP_STACKS, NULL);
		while (!random_below(3))
			set_filter(monitor);
		if (random_below(2))
			change_at_random(monitor);
		monitor->start_ns = now_ns();
	} while (!TRY(monitor->fd, START, NULL, EDQUOT));
}
