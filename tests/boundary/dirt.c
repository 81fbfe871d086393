// SPDX-License-Identifier: GPL-2.0
/* What goes on around the calls: memory that the kernel will reuse is soiled, and tasks wait. */
#include <latmon/scope.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>

#include "fuzz.h"

#define SOILED_PAGES_SIZE (128 << 10)

static char dirt[16 << 10];
static int sockets[2];

void set_up_dirt(void)
{
	memset(dirt, DIRT, sizeof(dirt));
	require(!socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, sockets));
}

/* Datagrams use the slabs of netlink's replies. */
static void dirty_slabs(void)
{
	for (size_t size = 32; size <= sizeof(dirt); size *= 2)
		send(sockets[0], dirt, size - size / 4, 0);
	while (recv(sockets[1], NULL, 0, MSG_TRUNC) > 0)
		;
}

static void dirty_pages(void)
{
	void *pages = mmap(NULL, SOILED_PAGES_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	require(pages != MAP_FAILED);
	munmap(memset(pages, DIRT, SOILED_PAGES_SIZE), SOILED_PAGES_SIZE);
}

/* poll() copies its first entries to the stack and the rest to a slab, and skips negative ones. */
static void dirty_stack(void)
{
	struct pollfd entries[256];

	poll(memset(entries, DIRT, sizeof(entries)), 32 + below(ARRAY_SIZE(entries) - 32), 0);
}

void dirty_kernel(struct file *file __attribute__((unused)))
{
	dirty_pages();
	dirty_slabs();
	dirty_stack();
}

/* A kernel may leave the end of a long name behind a shorter one. */
void make_records(struct file *file __attribute__((unused)))
{
	char name[LATMON_COMM_LEN] = {};

	for (size_t i = below(sizeof(name)); i--;)
		name[i] = 1 + below(255);
	require(!prctl(PR_SET_NAME, "the-longest-name") && !prctl(PR_SET_NAME, name));
	usleep(PICK(50, 500, 3000));
}

/* Leaves the caller in mid-cycle, where a snapshot may find it overdue. */
void make_cycles(struct file *file __attribute__((unused)))
{
	struct timespec now;

	for (int i = 0; i < 4; i++) {
		clock_gettime(CLOCK_MONOTONIC, &now);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &now, NULL);
	}
	LATMON_TRIGGER();
}

static pid_t start_contender(unsigned int hold_us)
{
	const pid_t child = fork();

	if (!child) {
		contend(hold_us);
		_exit(0);
	}
	require(child > 0);
	return child;
}

void make_stall(struct file *file __attribute__((unused)))
{
	const pid_t child = start_contender(PICK(2000, 20000));

	require(waitpid(child, NULL, 0) == child);
}

/* A process that a snapshot may find stalled, as it is once it uses no more CPU time. */
pid_t start_staller(void)
{
	const pid_t child = start_contender(UINT32_MAX);
	struct timespec used = {}, before;
	clockid_t clock;

	require(!clock_getcpuclockid(child, &clock));
	do {
		before = used;
		usleep(5000);
		require(!clock_gettime(clock, &used));
	} while (used.tv_nsec != before.tv_nsec);
	return child;
}

/* A process that is stopped in mid-cycle. A reader's own cycles count only if its filter names it. */
pid_t start_looper(void)
{
	const pid_t child = fork();

	if (!child) {
		make_cycles(NULL);
		raise(SIGSTOP);
		_exit(0);
	}
	require(child > 0 && waitpid(child, NULL, WUNTRACED) == child);
	return child;
}

/* A process that does not preempt the caller, so that a snapshot may find it waiting. */
pid_t start_waiter(void)
{
	const pid_t child = fork();

	if (!child)
		for (;;)
			sched_yield();
	require(child > 0 && !sched_setscheduler(child, SCHED_IDLE, &(struct sched_param){}));
	return child;
}

void end_waiter(pid_t waiter)
{
	if (waiter)
		require(!kill(waiter, SIGKILL) && waitpid(waiter, NULL, 0) == waiter);
}
