// SPDX-License-Identifier: GPL-2.0
/*
 * First two threads share the monitors, and pass them to a second process. Then one has them to
 * itself. A seed fixes the choices, but not the timing of what the kernel does with them.
 */
#include <err.h>
#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "fuzz.h"

/* When its steps are taken, a run goes on until it has covered everything, or for this many more. */
#define MAX_EXTRA_STEPS 100000
#define STEPS_A_FILE	20

_Thread_local struct worker worker = { .name = "setup" };

static uint32_t seed;
static unsigned long steps = 10000;
static bool has_requests = true;
static int sockets[2];

void give_up(const char *file, int line, const char *format, ...)
{
	const int error = errno;
	va_list arguments;

	fprintf(stderr, "%s:%d: seed %u, step %lu of %s%s, errno %d: ", file, line, seed,
		worker.step, worker.name, worker.compat ? " (32-bit)" : "", error);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	_exit(1);
}

static void pass_file(struct file *file)
{
	if (sockets[0])
		send_file(sockets[0], file);
}

static const struct action {
	void (*take)(struct file *file);
	unsigned int weight;
} actions[] = {
	{ fuzz_ioctl, 80 }, { fuzz_unknown_ioctl, 2 }, { fuzz_interval, 6 }, { reopen, 6 },
	{ fuzz_read, 12 },  { open_too_many, 1 },      { fuzz_poll, 4 },     { fuzz_mmap, 12 },
	{ check_ring, 16 }, { tamper_with_ring, 4 },   { fuzz_tail, 6 },     { fuzz_netlink, 24 },
	{ pass_file, 3 },   { check_alerts, 4 },       { dirty_kernel, 6 },  { make_records, 4 },
	{ make_stall, 2 },  { make_cycles, 4 },
};

static const struct action *any_action(void)
{
	const struct action *action = actions;
	unsigned int total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		total += actions[i].weight;
	for (total = below(total); total >= action->weight; action++)
		total -= action->weight;
	return action;
}

static void take_steps(unsigned long count)
{
	while (count--) {
		struct file *file = &files[below(FILES)];

		worker.step++;
		worker.spoilt = false;
		worker.compat = one_in(4) && has_32_bit_calls();
		any_action()->take(file);
	}
}

static void become(const char *name, uint16_t stream)
{
	worker = (struct worker){ .name = name };
	seed_worker(seed, stream);
	set_up_regions();
	set_up_interruptions();
	set_up_netlink();
}

static void *run_thread(void *unused)
{
	become("the second thread", 1);
	pin(1);
	take_steps(steps / 4);
	return unused;
}

static _Noreturn void run_receiver(void)
{
	close(sockets[0]);
	sockets[0] = 0;
	become("the second process", 2);
	pin(1);
	while (receive_file(sockets[1], &files[below(FILES)]))
		take_steps(STEPS_A_FILE);
	_exit(0);
}

static void share(void)
{
	pthread_t thread;
	pid_t receiver;
	int status;

	require(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	receiver = fork();
	if (!receiver)
		run_receiver();
	close(sockets[1]);
	require(receiver > 0 && !pthread_create(&thread, NULL, run_thread, NULL));
	pass_file(files);
	take_steps(steps / 4);
	require(!pthread_join(thread, NULL));
	close(sockets[0]);
	sockets[0] = 0;
	require(waitpid(receiver, &status, 0) == receiver && !status);
}

static void work_alone(void)
{
	for (size_t i = 0; i < FILES; i++)
		close(files[i].fd);
	set_up_files();
	worker.alone = true;
	take_steps(steps / 2);
	for (unsigned long i = 0; i < MAX_EXTRA_STEPS && find_uncovered(); i++) {
		/* So that a timeout has its reason. */
		if (!(i % 1000))
			warnx("step %lu has not covered %s", worker.step, find_uncovered());
		take_steps(1);
	}
}

static unsigned long parse_number(const char *text)
{
	char *end;
	const unsigned long number = strtoul(text, &end, 10);

	if (end == text || *end || number > UINT32_MAX)
		errx(1, "bad number '%s'", text);
	return number;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "seed", required_argument, NULL, 's' },
		{ "steps", required_argument, NULL, 'n' },
		{ "no-requests", no_argument, NULL, 'r' },
		{},
	};
	int option;

	seed = now_ns();
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1 && option != '?') {
		if (option == 's')
			seed = parse_number(optarg);
		else if (option == 'n')
			steps = parse_number(optarg);
		else
			has_requests = false;
	}
	if (option != -1 || optind < argc)
		errx(1, "usage: boundary-fuzz [--seed N] [--steps N] [--no-requests]");
}

int main(int argc, char **argv)
{
	parse_options(argc, argv);
	if (!getenv("LATMON_KO"))
		errx(1, "this changes the module's defaults, so run it only through tests/vm/run");
	/* Outside a test, cmocka's assertions would fail without a word. */
	setenv("CMOCKA_TEST_ABORT", "1", 1);
	printf("seed %u\n", seed);
	fflush(stdout);
	set_up_tally(has_requests);
	set_up_dirt();
	set_up_files();
	become("the first thread", 0);
	pin(0);
	share();
	work_alone();
	print_tally();
	fflush(stdout);
	require_that(!find_uncovered(), "the run did not cover %s", find_uncovered());
	printf("passed, after %lu steps of the first thread\n", worker.step);
	return 0;
}
