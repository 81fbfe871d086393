// SPDX-License-Identifier: GPL-2.0
/*
 * Loops that time their own cycles. Each waits --count times and once more, and its deadline is
 * half of its --period. The middle cycle computes for --time, and the others for --work.
 */
#include <err.h>
#include <latmon/scope.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "load.h"

struct loop {
	const struct settings *settings;
	void (*wake)(struct loop *loop);
	int64_t due_ns; /* the next release by a timer */
	_Atomic int64_t woken_ns;
	int fd, pipe[2];
	timer_t timer;
	struct baton baton, request, reply;
	sem_t semaphore;
	pthread_mutex_t mutex;
	pthread_cond_t condition;
	int items;
};

static struct itimerspec schedule(const struct loop *loop)
{
	const int64_t period = loop->settings->period_ns;

	return (struct itimerspec){ { period / SECOND, period % SECOND },
				    { loop->due_ns / SECOND, loop->due_ns % SECOND } };
}

static int64_t advance(struct loop *loop, int64_t periods)
{
	const int64_t release_ns = loop->due_ns;

	loop->due_ns += periods * loop->settings->period_ns;
	return release_ns;
}

/* Each wait_*() gives the time of the release. */
static int64_t wait_nanosleep(struct loop *loop)
{
	sleep_until(loop->due_ns);
	return advance(loop, 1);
}

static int64_t wait_timerfd(struct loop *loop)
{
	const struct itimerspec when = schedule(loop);
	uint64_t expiries;

	if (!loop->fd) {
		loop->fd = timerfd_create(CLOCK_MONOTONIC, 0);
		timerfd_settime(loop->fd, TFD_TIMER_ABSTIME, &when, NULL);
	}
	if (read(loop->fd, &expiries, sizeof(expiries)) < 0)
		err(1, "reading a timer");
	return advance(loop, (int64_t)expiries);
}

static int64_t wait_posix_timer(struct loop *loop)
{
	const struct itimerspec when = schedule(loop);
	siginfo_t info;
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	if (!loop->items++ && (sigprocmask(SIG_BLOCK, &alarm, NULL) ||
			       timer_create(CLOCK_MONOTONIC, NULL, &loop->timer) ||
			       timer_settime(loop->timer, TIMER_ABSTIME, &when, NULL)))
		err(1, "arming a timer");
	if (sigwaitinfo(&alarm, &info) < 0)
		err(1, "waiting for a timer");
	return advance(loop, 1 + info.si_overrun);
}

/* The kernel does not say when a period began. The task runs at once, having no rival. */
static int64_t wait_yield(struct loop *loop)
{
	struct settings reservation = *loop->settings;

	reservation.work_ns = reservation.period_ns * 9 / 10;
	if (!loop->items++)
		become_deadline_task(&reservation);
	syscall(SYS_sched_yield);
	return now_ns();
}

static void wake_pipe(struct loop *loop)
{
	if (write(loop->pipe[1], "", 1) != 1)
		err(1, "writing a pipe");
}

static int64_t read_pipe(struct loop *loop)
{
	char byte;

	if (read(loop->pipe[0], &byte, 1) != 1)
		err(1, "reading a pipe");
	return loop->woken_ns;
}

static int64_t wait_poll(struct loop *loop)
{
	poll(&(struct pollfd){ .fd = loop->pipe[0], .events = POLLIN }, 1, 1000);
	return read_pipe(loop);
}

static int64_t wait_epoll(struct loop *loop)
{
	struct epoll_event event = { .events = EPOLLIN };

	if (!loop->fd) {
		loop->fd = epoll_create1(0);
		epoll_ctl(loop->fd, EPOLL_CTL_ADD, loop->pipe[0], &event);
	}
	epoll_wait(loop->fd, &event, 1, -1);
	return read_pipe(loop);
}

static void wake_futex(struct loop *loop)
{
	pass_baton(&loop->baton);
}

static int64_t wait_futex(struct loop *loop)
{
	await_baton(&loop->baton);
	return loop->woken_ns;
}

static void wake_semaphore(struct loop *loop)
{
	sem_post(&loop->semaphore);
}

static int64_t wait_semaphore(struct loop *loop)
{
	sem_wait(&loop->semaphore);
	return loop->woken_ns;
}

static void wake_condition(struct loop *loop)
{
	pthread_mutex_lock(&loop->mutex);
	loop->items++;
	pthread_mutex_unlock(&loop->mutex);
	pthread_cond_signal(&loop->condition);
}

static int64_t wait_condition(struct loop *loop)
{
	pthread_mutex_lock(&loop->mutex);
	while (!loop->items)
		pthread_cond_wait(&loop->condition, &loop->mutex);
	loop->items--;
	pthread_mutex_unlock(&loop->mutex);
	return loop->woken_ns;
}

static void *drive(void *script)
{
	struct loop *loop = script;

	assume_role(&(struct role){ "driver", loop->settings->peer_cpu, 95, NULL });
	for (;;) {
		wait_nanosleep(loop);
		loop->woken_ns = now_ns();
		loop->wake(loop);
	}
	return NULL;
}

static void *help(void *script)
{
	struct loop *loop = script;

	assume_role(&(struct role){ "helper", loop->settings->peer_cpu, 10, NULL });
	for (;;) {
		await_baton(&loop->request);
		spin_for(loop->settings->period_ns / 4);
		pass_baton(&loop->reply);
	}
	return NULL;
}

static const struct kind {
	const char *name;
	int64_t (*wait)(struct loop *loop);
	void (*wake)(struct loop *loop); /* by a thread that stands for a device */
	bool helped;
} kinds[] = {
	{ "nanosleep", wait_nanosleep, NULL, false },
	{ "timerfd", wait_timerfd, NULL, false },
	{ "posix_timer", wait_posix_timer, NULL, false },
	{ "yield", wait_yield, NULL, false },
	{ "poll", wait_poll, wake_pipe, false },
	{ "epoll", wait_epoll, wake_pipe, false },
	{ "futex", wait_futex, wake_futex, false },
	{ "semaphore", wait_semaphore, wake_semaphore, false },
	{ "condition", wait_condition, wake_condition, false },
	{ "helped", wait_nanosleep, NULL, true },
	{ "helped_futex", wait_futex, wake_futex, true },
	{},
};

/* Returns the time for which it was kept from that work. */
static __always_inline int64_t compute(int64_t length_ns)
{
	int64_t last_ns = now_ns(), lost_ns = 0;

	for (const int64_t end_ns = last_ns + length_ns; last_ns < end_ns + lost_ns;) {
		for (int i = 0; i < 2000; i++)
			__asm__ volatile("");

		const int64_t ns = now_ns();

		lost_ns += ns - last_ns > 100 * US ? ns - last_ns : 0;
		last_ns = ns;
	}
	return lost_ns;
}

static __attribute__((noinline)) int64_t plan_path(int64_t length_ns)
{
	return compute(length_ns);
}

/* Returns when its last wait is over. */
static void run_loop(const struct settings *settings, bool triggers)
{
	static struct loop loop;
	const struct kind *kind = kinds;
	int64_t release_ns, worst_ns = 0, worst_lost_ns = 0, missed = 0;

	while (kind->name && strcmp(kind->name, settings->kind))
		kind++;
	if (!kind->name)
		errx(1, "no loop of the kind '%s'", settings->kind);
	loop = (struct loop){ settings, kind->wake, .due_ns = now_ns() + 10 * SETTLE_NS };
	if (pipe(loop.pipe) || sem_init(&loop.semaphore, 0, 0))
		err(1, "pipe");
	if (kind->wake)
		start_small_thread(drive, &loop);
	if (kind->helped)
		start_small_thread(help, &loop);

	release_ns = kind->wait(&loop);
	for (long i = 0; i < settings->count; i++) {
		const bool slow = i == settings->count / 2 && settings->time_ns;

		if (kind->helped) {
			pass_baton(&loop.request);
			await_baton(&loop.reply);
		}

		const int64_t lost_ns =
			slow ? plan_path(settings->time_ns) : compute(settings->work_ns);
		const int64_t ns = now_ns() - release_ns;

		missed += ns > settings->period_ns / 2;
		if (ns > settings->period_ns / 2 && triggers)
			LATMON_TRIGGER();
		if (ns > worst_ns) {
			worst_ns = ns;
			worst_lost_ns = lost_ns;
		}
		release_ns = kind->wait(&loop);
	}
	report("cycles", settings->count);
	report("missed", missed);
	report("worst_ns", worst_ns);
	report("worst_lost_ns", worst_lost_ns);
}

void scene_loop(const struct settings *settings)
{
	run_loop(settings, false);
}

void scene_xrun(const struct settings *settings)
{
	run_loop(settings, true);
}

static void do_nothing(int signal __attribute__((unused)))
{
}

void scene_nagged(const struct settings *settings)
{
	const suseconds_t us = settings->period_ns / US * 2 / 7;

	signal(SIGALRM, do_nothing);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, us }, { 0, us } }, NULL);
	run_loop(settings, false);
}

void scene_distracted(const struct settings *settings)
{
	const int64_t due_ns = now_ns() + 1000 * SECOND;

	run_loop(settings, false);
	signal(SIGALRM, do_nothing);
	alarm(1);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){ due_ns / SECOND, 0 },
			NULL);
	linger();
}

void scene_hang(const struct settings *settings)
{
	run_loop(settings, false);
	linger();
}
