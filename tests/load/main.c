// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "load.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static const struct scene {
	const char *name;
	void (*play)(const struct settings *settings);
	const char *help;
} scenes[] = {
	{ "hog", scene_hog, "spin for --time, or for ever" },
	{ "sleeper", scene_sleeper,
	  "--work, then sleep --time, or out the --period; --count times" },
	{ "wait", scene_wait,
	  "wait --time behind a FIFO 80 hog, woken from --peer-cpu, --off-tick; --count times" },
	{ "stall", scene_stall, "have the test module stall the CPU for --time, by --kind" },
	{ "syscalls", scene_syscalls, "make long system calls for --time" },
	{ "calls", scene_calls,
	  "read a pipe that is ready, then --time late; make --count cheap calls" },
	{ "threads", scene_threads, "create --count short threads, one after another" },
	{ "handoff", scene_handoff,
	  "--count futex hand-offs, --work after each, then sleep --time" },
	{ "signals", scene_signals, "take short naps under a storm of signals for --time" },
	{ "pingpong", scene_pingpong, "pass a byte to a peer and back, --count times" },
	{ "queue", scene_queue, "wait behind three tasks that run 30 ms, 10 ms and 10 us" },
	{ "neighbours", scene_neighbours,
	  "wait --time behind one neighbour and a third of it behind another; --count times" },
	{ "moved", scene_moved, "wait --time behind a hog, which then moves it to --peer-cpu" },
	{ "stalled", scene_stalled, "sleep until 500 us into a stall of --time, by --kind" },
	{ "inherit", scene_inherit, "wait --time behind a FIFO 10 task that is boosted to 80" },
	{ "rescue", scene_rescue,
	  "boost a holder that is throttled for --time, and then free for --work" },
	{ "promote", scene_promote, "the same, but make the holder FIFO 80" },
	{ "starve", scene_starve,
	  "have a hog starve a task on --peer-cpu, and report after --time" },
	{ "crowd", scene_crowd, "wait behind --count yielding tasks, one of which runs --time" },
	{ "spinner", scene_spinner, "spin for --time, and report the longest gap" },
	{ "throttled", scene_throttled, "the same, and then until a gap of --work" },
	{ "overrun", scene_overrun, "be a spinner with a deadline runtime of --work a --period" },
	{ "jobs", scene_jobs, "with that runtime, work --time and yield; --count times" },
	{ "latecomer", scene_latecomer,
	  "be woken while the quota of --cgroup, a --period's, is used up" },
	{ "past", scene_past, "sleep on a timer that is then armed in the past" },
	{ "step", scene_step, "sleep on a timer that the wall clock then steps over" },
	{ "slack", scene_slack, "be a sleeper with a timer slack of --time" },
	{ "lively", scene_lively, "be a small busy machine for --time, or for ever" },
	{ "busy", scene_busy, "have --count processes spin for --time, or for ever" },
	{ "nice", scene_nice, "the same, and one more at nice 19" },
	{ "idle", scene_idle, "the same, and one more under SCHED_IDLE" },
	{ "quotas", scene_quotas, "the same, each in a cgroup with a quota of --work a --period" },
	{ "pairs", scene_pairs, "have --count pairs pass a byte after --work, for --time" },
	{ "herd", scene_herd, "wake --count threads at once, every --period for --time" },
	{ "pool", scene_pool, "be a spinner beside a process of --count busy threads" },
	{ "tangle", scene_tangle,
	  "have --count threads queue for mutexes, --work each, for --time" },
	{ "inversion", scene_inversion,
	  "want a --kind mutex whose holder has --work left, beside a hog of --time" },
	{ "chain", scene_chain, "want a mutex whose holder waits --time for a --kind of thing" },
	{ "convoy", scene_convoy,
	  "the same behind --count waiters, which each keep it for --work" },
	{ "deadlock", scene_deadlock, "have two threads take two mutexes in opposite orders" },
	{ "timeout", scene_timeout, "give up after --time on a mutex whose holder sleeps" },
	{ "mmap_lock", scene_mmap_lock, "map memory while another thread has the lock for that" },
	{ "nonsense", scene_nonsense, "wait --time on futexes that only look like mutexes" },
	{ "read", scene_read, "read /dev/nullb0 directly, --count times" },
	{ "fault", scene_fault, "load from an unread page of /dev/nullb0" },
	{ "grow", scene_grow, "touch --count MiB, of --kind anon or of /dev/nullb0" },
	{ "frozen", scene_frozen,
	  "be frozen for --time in --cgroup, while --kind busy, timer or idle" },
	{ "loop", scene_loop,
	  "do --count cycles of --work, one of --time, released by --kind each --period" },
	{ "xrun", scene_xrun, "the same, and fire the flight recorder at a miss" },
	{ "nagged", scene_nagged, "the same, under a stream of signals" },
	{ "distracted", scene_distracted,
	  "the same, and then leave its wait for a signal, and hang" },
	{ "hang", scene_hang, "the same, and then never finish the next cycle" },
	{ "pipeline", scene_pipeline,
	  "be the third stage of --count cycles; the second once waits --time" },
	{ "interrupted", scene_interrupted,
	  "be a spinner while a timer's callback runs for --time" },
	{ "poller", scene_poller, "be a hog while a thread on --peer-cpu unmaps --count pages" },
};

static const struct option options[] = {
	{ "name", required_argument, NULL, 'N' },
	{ "cpu", required_argument, NULL, 'c' },
	{ "prio", required_argument, NULL, 'r' },
	{ "cgroup", required_argument, NULL, 'g' },
	{ "peer-cpu", required_argument, NULL, 'P' },
	{ "count", required_argument, NULL, 'n' },
	{ "time", required_argument, NULL, 't' },
	{ "period", required_argument, NULL, 'p' },
	{ "work", required_argument, NULL, 'w' },
	{ "kind", required_argument, NULL, 'k' },
	{ "hold", no_argument, NULL, 'H' },
	{ "off-tick", no_argument, NULL, 'O' },
	{},
};

static _Noreturn void usage(void)
{
	fputs("Usage: latmon-load SCENE [OPTION]...\n"
	      "Cause known delays, in a test guest, and print what the subject saw as JSON.\n\n",
	      stderr);
	for (size_t i = 0; i < COUNT(scenes); i++)
		fprintf(stderr, "  %-9s %s\n", scenes[i].name, scenes[i].help);
	fputs("\nThe subject takes --name (the scene's), --cpu (0), --prio (FIFO; 0 is fair) and\n"
	      "--cgroup. With --hold it stops itself before and after the scene, until SIGCONT.\n"
	      "Times are like 100us, 5ms or 2s.\n",
	      stderr);
	exit(1);
}

static const struct scene *find_scene(const char *name)
{
	for (size_t i = 0; name && i < COUNT(scenes); i++)
		if (!strcmp(name, scenes[i].name))
			return &scenes[i];
	usage();
}

static int parse_number(const char *text)
{
	char *end;
	const long number = strtol(text, &end, 10);

	if (end == text || *end || number < 0 || number > INT32_MAX)
		errx(1, "bad number '%s'", text);
	return (int)number;
}

static int64_t parse_time(const char *text)
{
	char *unit;
	const int64_t number = strtoll(text, &unit, 10);

	if (!strcmp(unit, "us"))
		return number * US;
	if (!strcmp(unit, "ms"))
		return number * MS;
	if (!strcmp(unit, "s"))
		return number * SECOND;
	errx(1, "bad time '%s'", text);
}

static void apply_option(struct settings *settings, int option, const char *value)
{
	switch (option) {
	case 'N':
		settings->role.name = value;
		break;
	case 'c':
		settings->role.cpu = parse_number(value);
		break;
	case 'r':
		settings->role.prio = parse_number(value);
		break;
	case 'g':
		settings->role.cgroup = value;
		break;
	case 'P':
		settings->peer_cpu = parse_number(value);
		break;
	case 'n':
		settings->count = parse_number(value);
		break;
	case 't':
		settings->time_ns = parse_time(value);
		break;
	case 'p':
		settings->period_ns = parse_time(value);
		break;
	case 'w':
		settings->work_ns = parse_time(value);
		break;
	case 'k':
		settings->kind = value;
		break;
	case 'O':
		settings->off_tick = true;
		break;
	default:
		usage();
	}
}

void report(const char *key, int64_t value)
{
	printf(",\"%s\":%" PRId64, key, value);
}

void linger(void)
{
	puts("}");
	fflush(stdout);
	for (;;)
		pause();
}

static void play(const struct scene *scene, const struct settings *settings)
{
	struct rusage before, after;
	int64_t start;

	/* Nothing may be written while the scene runs, not even to a terminal. */
	setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
	printf("{\"tid\":%d", getpid());
	getrusage(RUSAGE_THREAD, &before);
	start = now_ns();
	scene->play(settings);
	report("elapsed_ns", now_ns() - start);
	getrusage(RUSAGE_THREAD, &after);
	report("start_ns", start);
	report("voluntary", after.ru_nvcsw - before.ru_nvcsw);
	report("involuntary", after.ru_nivcsw - before.ru_nivcsw);
	puts("}");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	const struct scene *scene = find_scene(argv[1]);
	struct settings settings = {
		.role = { .name = scene->name },
		.peer_cpu = ANY_CPU,
		.count = 1,
		.period_ns = MS,
		.kind = "irqs_off",
	};
	bool hold = false;
	int option;

	optind = 2;
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'H')
			hold = true;
		else
			apply_option(&settings, option, optarg);
	}
	if (optind < argc || !settings.count || settings.period_ns <= 0)
		usage();
	if (settings.peer_cpu == ANY_CPU)
		settings.peer_cpu = settings.role.cpu;

	assume_role(&settings.role);
	if (hold)
		raise(SIGSTOP);
	play(scene, &settings);
	if (hold)
		raise(SIGSTOP);
	return 0;
}
