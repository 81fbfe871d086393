// SPDX-License-Identifier: GPL-2.0
/* What the machine goes through meanwhile. Each storm repeats a step that cleans up after itself. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "stress.h"

#define HANDOFFS_A_STEP 100

static void set_online(unsigned int cpu, bool online)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", cpu);
	write_file(path, online ? "1" : "0");
}

/*
 * Takes one CPU away, or at times all but the first. That keeps monitors from starting, stopping
 * and changing, so it then rests in proportion.
 */
static void replug(void)
{
	const unsigned int first = 1 + random_below(board->cpus - 1);
	const unsigned int end = random_below(4) ? first + 1 : board->cpus;
	const int64_t start_ns = now_ns();

	for (unsigned int cpu = first; cpu < end; cpu++)
		set_online(cpu, false);
	sleep_for(random_below(100 * MS));
	for (unsigned int cpu = first; cpu < end; cpu++)
		set_online(cpu, true);
	board->counts[HOTPLUGS] += end - first;
	sleep_for((now_ns() - start_ns) * random_below(8));
}

static pid_t spawn(void (*act)(void))
{
	const pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;
	act();
	_exit(0);
}

static void nap(void)
{
	sleep_for(100 * US);
}

static void fork_litter(void)
{
	pid_t litter[8];

	for (size_t i = 0; i < ARRAY_SIZE(litter); i++)
		litter[i] = spawn(nap);
	for (size_t i = 0; i < ARRAY_SIZE(litter); i++)
		await_success(litter[i]);
	board->counts[FORKS] += ARRAY_SIZE(litter);
}

static void *return_batons(void *argument)
{
	struct baton *batons = argument;

	for (int i = 0; i < HANDOFFS_A_STEP; i++) {
		await_baton(&batons[0]);
		pass_baton(&batons[1]);
	}
	return NULL;
}

static void hand_off(void)
{
	struct baton batons[4][2] = {};
	pthread_t threads[ARRAY_SIZE(batons)];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		REQUIRE(!pthread_create(&threads[i], NULL, return_batons, batons[i]), "%zu", i);
	for (int round = 0; round < HANDOFFS_A_STEP; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
			pass_baton(&batons[i][0]);
		for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
			await_baton(&batons[i][1]);
		board->counts[HANDOFFS] += 2 * ARRAY_SIZE(threads);
	}
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

/* At a real-time priority, which pushes waiting tasks from CPU to CPU. */
static void burst(void)
{
	spin_for(random_below(5 * MS));
	sleep_for(random_below(50 * MS));
	board->counts[BURSTS]++;
}

/* Parents come before their children. Those with an odd index are leaves. */
const char *churned_cgroup(unsigned int index)
{
	static const char *const names[CGROUPS] = { "a", "a/leaf", "b", "b/leaf" };

	return names[index];
}

static void work_for_ever(void)
{
	for (;;) {
		spin_for(5 * MS);
		nap();
	}
}

static void shuffle(pid_t worker)
{
	static const char *const quotas[] = { "1000 20000", "2000 50000", "5000 10000", "max" };
	char text[16];

	snprintf(text, sizeof(text), "%d", worker);
	write_cgroup_file(churned_cgroup(random_below(CGROUPS)), "cpu.max", PICK(quotas));
	write_cgroup_file(churned_cgroup(random_below(CGROUPS) | 1), "cgroup.procs", text);
	sleep_for(random_below(100 * MS));
}

/* Workers are moved and killed while they are throttled, and their cgroups removed. */
static void churn_cgroups(void)
{
	pid_t workers[3];
	char path[PATH_MAX];

	for (unsigned int i = 0; i < CGROUPS; i += 2)
		write_cgroup_file(churned_cgroup(i), "cgroup.subtree_control", "+cpu");
	for (unsigned int i = 1; i < CGROUPS; i += 2)
		write_cgroup_file(churned_cgroup(i), "cpu.max", "1000 20000");
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		workers[i] = spawn(work_for_ever);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(workers); i++)
		shuffle(workers[i % ARRAY_SIZE(workers)]);
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		stop_actor(workers[i]);
	for (unsigned int i = CGROUPS; i--;) {
		snprintf(path, sizeof(path), CGROUP_ROOT "/%s", churned_cgroup(i));
		if (rmdir(path))
			err(1, "removing %s", path);
	}
	board->counts[CGROUPS_REMOVED] += CGROUPS;
}

struct storm {
	struct role role;
	void (*step)(void);
	uint64_t seed;
};

static void rage(const void *script)
{
	const struct storm *storm = script;

	seed_random(storm->seed);
	while (!board->over)
		storm->step();
}

void start_storms(void)
{
	struct storm storms[STORMS] = {
		{ .role = { "hotplug", ANY_CPU, 20, NULL }, .step = replug },
		{ .role = { "forks", ANY_CPU, FAIR, NULL }, .step = fork_litter },
		{ .role = { "futexes", ANY_CPU, FAIR, NULL }, .step = hand_off },
		{ .role = { "bursts", ANY_CPU, 10, NULL }, .step = burst },
		{ .role = { "cgroups", ANY_CPU, FAIR, NULL }, .step = churn_cgroups },
		{ .role = { "locks", ANY_CPU, FAIR, NULL }, .step = fight_over_locks },
		{ .role = { "limits", ANY_CPU, FAIR, NULL }, .step = confine },
	};

	write_file(CGROUP_ROOT "/cgroup.subtree_control", "+cpu");
	for (size_t i = 0; i < STORMS; i++) {
		storms[i].seed = random_seed();
		board->storms[i] = start_actor(&storms[i].role, rage, &storms[i]);
	}
}
