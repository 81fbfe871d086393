// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing here has a deadline, since a kernel under sanitizers can be very slow. A run goes on
 * until every activity has happened; a hang is left to the guest's timeout.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define LONG_LIFE_NS  (3 * SECOND)
#define SHORT_LIFE_NS (200 * MS)
#define PROGRESS_NS   (60 * SECOND)

struct board *board;

static const char *const activity_names[ACTIVITIES] = {
	[ENDED_MAPPED] = "mapped",
	[ENDED_OVERWRITING] = "overwriting",
	[ENDED_TEXT] = "text",
	[KILLED] = "killed",
	[FILTERS] = "filters",
	[CHANGES] = "changes",
	[SNAPSHOTS] = "snapshots",
	[FREEZES] = "freezes",
	[DELIVERED] = "delivered",
	[LOST] = "lost",
	[EXPLAINED] = "explained",
	[THROTTLED] = "throttled",
	[HOTPLUGS] = "hotplugs",
	[FORKS] = "forks",
	[HANDOFFS] = "handoffs",
	[BURSTS] = "bursts",
	[CGROUPS_REMOVED] = "cgroups",
	[FIGHTS] = "fights",
	[CONFINEMENTS] = "confinements",
	[LOCK_STALLS] = "lock",
	[FAULT_STALLS] = "fault",
	[MEMORY_STALLS] = "memory",
	[FROZEN_STALLS] = "frozen",
	[CHAINS] = "chains",
	[UNFINISHED_STALLS] = "stalled",
	[INTERRUPTIONS] = "interruptions",
	[MISSES] = "misses",
	[OVERDUE] = "overdue",
	[STACKS] = "stacks",
};

struct plan {
	const char *round_name;
	void (*round)(void);
	unsigned int workers;
	unsigned int activities; /* how many of them must happen */
	int64_t length_ns;
	unsigned long long rounds;
	uint64_t seed;
};

static void run_monitor(void)
{
	const pid_t pid = start_monitor(LONG_LIFE_NS);

	if (random_below(3))
		await_success(pid);
	else
		kill_monitor(pid, LONG_LIFE_NS);
}

/* The unload comes right after the last close, while the module's deferred work is pending. */
static void load_and_unload(void)
{
	static const char *const parameters[] = { "", "max_tasks=32" /* too few */ };
	const int module = open(getenv("LATMON_KO") ?: "latmon.ko", O_RDONLY);
	pid_t survivor;

	if (module < 0 || syscall(SYS_finit_module, module, PICK(parameters), 0))
		err(1, "loading the module");
	close(module);
	survivor = start_monitor(SHORT_LIFE_NS);
	kill_monitor(start_monitor(SHORT_LIFE_NS), 2 * SHORT_LIFE_NS);
	await_success(survivor);
	if (syscall(SYS_delete_module, "latmon", O_NONBLOCK))
		err(1, "unloading the module");
}

static void work(const void *script)
{
	const struct plan *plan = script;

	seed_random(plan->seed);
	while (!board->closing) {
		plan->round();
		board->rounds++;
	}
}

static int64_t elapsed_ns(void)
{
	return now_ns() - board->start_ns;
}

static void print_counts(const struct plan *plan)
{
	printf("seconds=%lld %s=%llu", (long long)(elapsed_ns() / SECOND), plan->round_name,
	       board->rounds);
	for (unsigned int i = 0; i < ACTIVITIES; i++)
		printf(" %s=%llu", activity_names[i], board->counts[i]);
	putchar('\n');
	fflush(stdout);
}

static bool is_done(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->activities; i++)
		if (!board->counts[i])
			return false;
	return elapsed_ns() >= plan->length_ns && board->rounds >= plan->rounds;
}

static void supervise(const struct plan *plan)
{
	int64_t progress_ns = PROGRESS_NS;
	int status = 0;

	while (!is_done(plan)) {
		sleep_for(200 * MS);
		REQUIRE(!waitpid(-1, &status, WNOHANG), "a process ended with %#x", status);
		if (elapsed_ns() >= progress_ns) {
			print_counts(plan);
			progress_ns += PROGRESS_NS;
		}
	}
}

static void run(struct plan *plan)
{
	const struct role role = { "monitor", ANY_CPU, FAIR, NULL };
	pid_t workers[LATMON_MAX_MONITORS] = {};

	board->start_ns = now_ns();
	start_storms();
	for (unsigned int i = 0; i < plan->workers; i++) {
		plan->seed = random_seed();
		workers[i] = start_actor(&role, work, plan);
	}
	supervise(plan);
	board->closing = true;
	for (unsigned int i = 0; i < plan->workers; i++)
		await_success(workers[i]);
	board->over = true;
	for (unsigned int i = 0; i < STORMS; i++)
		await_success(board->storms[i]);
	print_counts(plan);
}

static unsigned int parse_number(const char *text)
{
	char *end;
	const unsigned long number = strtoul(text, &end, 10);

	if (end == text || *end || number > UINT32_MAX)
		errx(1, "bad number '%s'", text);
	return number;
}

int main(int argc, char **argv)
{
	struct plan plan;

	if (argc == 4 && !strcmp(argv[1], "monitors"))
		plan = (struct plan){ "monitors", run_monitor, LATMON_MAX_MONITORS, ACTIVITIES,
				      .length_ns = parse_number(argv[2]) * SECOND };
	else if (argc == 4 && !strcmp(argv[1], "loads"))
		plan = (struct plan){ "loads", load_and_unload, 1, LOCK_STALLS,
				      .rounds = parse_number(argv[2]) };
	else
		errx(1, "usage, in a test guest: latmon-stress monitors SECONDS|loads COUNT SEED");
	/* A chain of holders can take minutes to come up, so a short run does not wait for one. */
	if (plan.length_ns && plan.length_ns < 60 * SECOND)
		plan.activities = CHAINS;
	seed_random(parse_number(argv[3]));
	board = shared_memory(sizeof(*board));
	board->cpus = sysconf(_SC_NPROCESSORS_ONLN);
	REQUIRE(board->cpus >= 2 && board->cpus <= MAX_CPUS, "%u", board->cpus);
	run(&plan);
	return 0;
}
