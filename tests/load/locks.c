// SPDX-License-Identifier: GPL-2.0
/* Scenes in which the subject waits for a lock. Its holders are threads, on --peer-cpu. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "load.h"

#define LOGGER_PRIO 10
#define SECOND_PRIO 5
#define HOG_PRIO    50

/* Each keeps a frame of its own, for the tests of stacks. */
#define NAMED __attribute__((noinline))

static struct stage {
	pthread_mutex_t outer, inner;
	struct baton ready, go, hog;
	atomic_int tid;
	_Atomic int64_t began_ns, ended_ns; /* of what the last holder waited for */
	struct role role;
	void (*act)(void);
} * stage;

static const struct settings *script;

static bool kind_is(const char *kind)
{
	return !strcmp(script->kind, kind);
}

static void set_stage(const struct settings *settings)
{
	pthread_mutexattr_t attributes;

	script = settings;
	stage = shared_memory(sizeof(*stage));
	pthread_mutexattr_init(&attributes);
	if (kind_is("pi"))
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (kind_is("robust"))
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	if (kind_is("shared"))
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	if (pthread_mutex_init(&stage->outer, &attributes) ||
	    pthread_mutex_init(&stage->inner, &attributes))
		errx(1, "cannot make a %s mutex", settings->kind);
}

static void play_part(const void *unused)
{
	void (*act)(void) = stage->act;

	(void)unused;
	stage->tid = gettid();
	act();
}

static void *run_thread(void *unused)
{
	assume_role(&stage->role);
	play_part(unused);
	return NULL;
}

/* Returns its tid, once @act has passed stage->ready. The holder of a shared mutex is a process. */
static pid_t start_part(const char *name, int prio, void (*act)(void))
{
	pthread_attr_t attributes;
	pthread_t thread;

	stage->role = (struct role){ name, script->peer_cpu, prio, NULL };
	stage->act = act;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 128 << 10);
	if (kind_is("shared"))
		start_actor(&stage->role, play_part, NULL);
	else if (pthread_create(&thread, &attributes, run_thread, NULL))
		errx(1, "cannot start %s", name);
	await_baton(&stage->ready);
	return stage->tid;
}

static NAMED void push_sample(void)
{
	const int64_t start_ns = now_ns();
	const int result = pthread_mutex_lock(&stage->outer);

	report_delay(start_ns);
	if (result && result != EOWNERDEAD)
		errx(1, "cannot lock: %s", strerror(result));
}

static NAMED void control_loop(void)
{
	push_sample();
}

/* It counts only the time that it runs, and stays in this function while it does. */
static NAMED void format_log(void)
{
	int64_t last_ns = now_ns();

	for (int64_t left_ns = script->work_ns; left_ns > 0;) {
		int64_t ns;

		for (volatile int i = 0; i < 2000; i++)
			;
		ns = now_ns();
		left_ns -= ns - last_ns < 200 * US ? ns - last_ns : 0;
		last_ns = ns;
	}
}

static void hog(void)
{
	pass_baton(&stage->ready);
	await_baton(&stage->hog);
	spin_for(script->time_ns);
	pause();
}

/* A robust mutex is left to its holder's exit. */
static void work_with_lock(void)
{
	pthread_mutex_lock(&stage->outer);
	pass_baton(&stage->ready);
	await_baton(&stage->go);
	pass_baton(&stage->hog);
	format_log();
	if (kind_is("robust"))
		return;
	pthread_mutex_unlock(&stage->outer);
	pause();
}

void scene_inversion(const struct settings *settings)
{
	set_stage(settings);
	report("hog_tid", start_part("backup", HOG_PRIO, hog));
	report("holder_tid", start_part("logger", LOGGER_PRIO, work_with_lock));
	sleep_for(SETTLE_NS);
	pass_baton(&stage->go);
	control_loop();
}

static void hold_inner(void)
{
	pthread_mutex_lock(&stage->inner);
	pass_baton(&stage->ready);
	await_baton(&stage->hog);
	spin_for(script->time_ns);
	pthread_mutex_unlock(&stage->inner);
	pause();
}

static void wait_with_lock(void)
{
	static const char page[4096];
	const int disk = kind_is("fsync") ? open(DISK, O_WRONLY) : -1;

	if (kind_is("fsync") && write(disk, page, sizeof(page)) < 0)
		err(1, DISK);
	pthread_mutex_lock(&stage->outer);
	pass_baton(&stage->ready);
	await_baton(&stage->go);
	pass_baton(&stage->hog);
	stage->began_ns = now_ns();
	if (kind_is("fsync"))
		fsync(disk);
	else if (kind_is("mutex"))
		pthread_mutex_lock(&stage->inner);
	else
		sleep_for(script->time_ns);
	stage->ended_ns = now_ns();
	pthread_mutex_unlock(&stage->outer);
	pause();
}

void scene_chain(const struct settings *settings)
{
	set_stage(settings);
	if (kind_is("mutex"))
		report("second_tid", start_part("indexer", SECOND_PRIO, hold_inner));
	report("holder_tid", start_part("logger", LOGGER_PRIO, wait_with_lock));
	sleep_for(SETTLE_NS);
	pass_baton(&stage->go);
	control_loop();
	report("holder_waited_ns", stage->ended_ns - stage->began_ns);
}

static void pass_lock_on(void)
{
	pass_baton(&stage->ready);
	pthread_mutex_lock(&stage->outer);
	spin_for(script->work_ns);
	pthread_mutex_unlock(&stage->outer);
	pause();
}

/* The others outrank the subject, so they get the lock first. */
void scene_convoy(const struct settings *settings)
{
	set_stage(settings);
	report("holder_tid", start_part("logger", LOGGER_PRIO, wait_with_lock));
	for (long i = 0; i < settings->count; i++)
		start_part("reader", settings->role.prio + 1, pass_lock_on);
	sleep_for(SETTLE_NS);
	pass_baton(&stage->go);
	control_loop();
	report("holder_waited_ns", stage->ended_ns - stage->began_ns);
}

void scene_timeout(const struct settings *settings)
{
	struct timespec until;
	int64_t start_ns;

	set_stage(settings);
	report("holder_tid", start_part("logger", LOGGER_PRIO, work_with_lock));
	sleep_for(SETTLE_NS);
	start_ns = now_ns();
	until.tv_sec = (start_ns + settings->time_ns) / SECOND;
	until.tv_nsec = (start_ns + settings->time_ns) % SECOND;
	if (pthread_mutex_clocklock(&stage->outer, CLOCK_MONOTONIC, &until) != ETIMEDOUT)
		errx(1, "the lock did not time out");
	report_delay(start_ns);
}

static NAMED void lock_left(void)
{
	pthread_mutex_lock(&stage->outer);
	pass_baton(&stage->ready);
	await_baton(&stage->go);
	pthread_mutex_lock(&stage->inner);
}

static NAMED void lock_right(void)
{
	pthread_mutex_lock(&stage->inner);
	pass_baton(&stage->ready);
	pass_baton(&stage->go);
	pthread_mutex_lock(&stage->outer);
}

/* The two stay stuck until the process is killed. */
void scene_deadlock(const struct settings *settings)
{
	set_stage(settings);
	report("left_tid", start_part("left", FAIR, lock_left));
	report("right_tid", start_part("right", FAIR, lock_right));
	sleep_for(SETTLE_NS);
	linger();
}

static void populate(void)
{
	const size_t size = 64 << 20;
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	/* A kernel without huge pages refuses this. */
	madvise(memory, size, MADV_NOHUGEPAGE);
	memset(memory, 1, size);
	pass_baton(&stage->ready);
	await_baton(&stage->go);
	stage->began_ns = now_ns();
	if (kind_is("reader"))
		madvise(memory, size, MADV_COLD);
	else
		mprotect(memory, size, PROT_READ);
	pause();
}

/* mprotect() has mmap_lock for writing while it goes over the pages, and madvise() for reading. */
void scene_mmap_lock(const struct settings *settings)
{
	int64_t start_ns;

	set_stage(settings);
	report("holder_tid", start_part("mapper", LOGGER_PRIO, populate));
	sleep_for(SETTLE_NS);
	pass_baton(&stage->go);
	sleep_for(100 * US);
	start_ns = now_ns();
	shared_memory(4096);
	report_delay(start_ns);
}

static void idle(void)
{
	pass_baton(&stage->ready);
	pause();
}

/* Waits out --time on words that are laid out like a mutex of glibc's. Returns whether it could. */
static bool wait_on_words(int operation, uint32_t word, uint32_t owner, uint32_t users,
			  uint32_t kind)
{
	const uint32_t words[] __attribute__((aligned(8))) = { word, 0, owner, users, kind };
	uint32_t *futex = memcpy(&stage->outer, words, sizeof(words));
	struct timespec time = {};

	/* FUTEX_LOCK_PI takes a time of day. */
	if ((operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI)
		clock_gettime(CLOCK_REALTIME, &time);
	time.tv_sec += (time.tv_nsec + script->time_ns) / SECOND;
	time.tv_nsec = (time.tv_nsec + script->time_ns) % SECOND;
	errno = 0;
	syscall(SYS_futex, futex, operation, word, &time, NULL, 0);
	/* Newer kernels refuse a private futex whose owner is in another process. */
	if (errno != ETIMEDOUT && (errno != EPERM || operation != FUTEX_LOCK_PI_PRIVATE))
		err(1, "futex %d with the owner %u did not time out", operation, owner);
	return errno == ETIMEDOUT;
}

void scene_nonsense(const struct settings *settings)
{
	const uint32_t stranger = getppid();
	const uint32_t owners[] = { gettid(), stranger, 2, 4000000, ~0U, 0 };
	uint32_t sibling;
	int locks;

	set_stage(settings);
	sibling = start_part("sibling", FAIR, idle);
	for (size_t i = 0; i < sizeof(owners) / sizeof(*owners); i++) {
		wait_on_words(FUTEX_WAIT_PRIVATE, 2, owners[i], 1, 0);
		wait_on_words(FUTEX_WAIT, 2, owners[i], 1, 128);
	}
	wait_on_words(FUTEX_WAIT_PRIVATE, 2, sibling, 0, 0);
	wait_on_words(FUTEX_WAIT_PRIVATE, 2, sibling, 1, 0x12345);
	wait_on_words(FUTEX_WAIT_PRIVATE, 1, sibling, 1, 0);
	/* The kernel itself takes these three for locks. */
	locks = wait_on_words(FUTEX_LOCK_PI_PRIVATE, stranger, 0, 0, 0);
	locks += wait_on_words(FUTEX_LOCK_PI, stranger, 0, 0, 0);
	locks += wait_on_words(FUTEX_WAIT, FUTEX_WAITERS | stranger, 0, 1, 16);
	report("locks", locks);
}
