// SPDX-License-Identifier: GPL-2.0
/* A program to profile. Its arguments are steps, which it takes in order. */
#include <dlfcn.h>
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

#define SEPARATE __attribute__((noinline))
#define JIT_SIZE 64

static SEPARATE void hot(int64_t length_ns)
{
	burn(length_ns);
}

static SEPARATE void after_wait(void)
{
	burn(2 * MS);
}

static SEPARATE void nap(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = 20 * MS }, NULL);
}

static SEPARATE void take_turns(const char *rounds)
{
	for (long i = strtol(rounds, NULL, 10); i > 0; i--) {
		hot(20 * MS);
		nap();
		after_wait();
	}
}

static void burn_for(const char *milliseconds)
{
	hot(strtol(milliseconds, NULL, 10) * MS);
}

static SEPARATE void quarter(int64_t length_ns)
{
	burn(length_ns);
}

static SEPARATE void remainder_of_period(int64_t length_ns)
{
	burn(length_ns);
}

/* Keeps to a grid for 3 s, and prints what each part took by its own clock. */
static void run_loop(const char *milliseconds, bool sleeps)
{
	const int64_t period_ns = strtol(milliseconds, NULL, 10) * MS, start_ns = clock_ns();
	int64_t quarter_ns = 0;

	for (int64_t due_ns = start_ns + period_ns; due_ns <= start_ns + 3000 * MS;
	     due_ns += period_ns) {
		const struct timespec due = { due_ns / (1000 * MS), due_ns % (1000 * MS) };
		const int64_t before_ns = clock_ns();

		quarter(period_ns / 4);
		quarter_ns += clock_ns() - before_ns;
		if (sleeps)
			clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		else
			remainder_of_period(due_ns - clock_ns());
	}
	printf("{\"quarter_ns\":%" PRId64 ",\"rest_ns\":%" PRId64 "}\n", quarter_ns,
	       clock_ns() - start_ns - quarter_ns);
}

static void busy_loop(const char *milliseconds)
{
	run_loop(milliseconds, false);
}

static void sleeping_loop(const char *milliseconds)
{
	run_loop(milliseconds, true);
}

static void *in_thread(void *milliseconds)
{
	burn_for(milliseconds);
	return NULL;
}

static void burn_in_thread(const char *milliseconds)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, in_thread, (void *)milliseconds))
		errx(1, "cannot start a thread");
	pthread_join(thread, NULL);
}

static SEPARATE void descend(const char *levels)
{
	if (*levels)
		descend(levels + 1);
	else
		hot(30 * MS);
}

static void run_plugin(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*run)(void) = library ? dlsym(library, "plugin_run") : NULL;

	if (!run)
		errx(1, "%s", dlerror());
	printf("%" PRIuPTR "\n", (uintptr_t)run);
	run();
	dlclose(library);
}

static void ask_the_time(const char *milliseconds)
{
	const int64_t end_ns = clock_ns() + strtol(milliseconds, NULL, 10) * MS;

	while (clock_ns() < end_ns)
		for (int i = 0; i < 500; i++)
			time(NULL);
}

/* Refers to nothing, so a copy of it runs anywhere. */
static SEPARATE void count_down(long count)
{
	while (count--)
		__asm__ volatile("");
}

static void run_jit_code(const char *name)
{
	void *code = mmap(NULL, JIT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int64_t end_ns = clock_ns() + 40 * MS;
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (code == MAP_FAILED || !map)
		err(1, "cannot set up JIT code");
	fprintf(map, "%p %x replaced\n%p %x %s\n", code, JIT_SIZE, code, JIT_SIZE, name);
	fclose(map);
	memcpy(code, count_down, JIT_SIZE);
	__builtin___clear_cache(code, (char *)code + JIT_SIZE);
	while (clock_ns() < end_ns)
		((void (*)(long))code)(10000);
}

static void stop(const char *unused)
{
	(void)unused;
	raise(SIGSTOP);
}

static const struct step {
	const char *name;
	void (*take)(const char *value);
} steps[] = {
	{ "turns", take_turns },
	{ "burn", burn_for },
	{ "thread", burn_in_thread },
	{ "descend", descend },
	{ "plugin", run_plugin },
	{ "time", ask_the_time },
	{ "jit", run_jit_code },
	{ "stop", stop },
	{ "busy_loop", busy_loop },
	{ "sleeping_loop", sleeping_loop },
	{ NULL, NULL },
};

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const char *name = strsep(&argv[i], "=");
		const struct step *step = steps;

		if (!strcmp(name, "exec") && execv(argv[i], argv + i))
			err(1, "%s", argv[i]);
		while (step->name && strcmp(step->name, name) != 0)
			step++;
		if (!step->name)
			errx(1, "no step '%s'", name);
		step->take(argv[i] ?: "");
	}
	return 0;
}
