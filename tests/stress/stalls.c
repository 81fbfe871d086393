// SPDX-License-Identifier: GPL-2.0
/* Storms of stalls. Each step is a process of its own, which may be killed at any point. */
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

/* More than a chain of holders has room for. */
#define RIVALS	   (LATMON_MAX_HOLDERS + 2)
#define CGROUP	   "stalled"
#define CHUNK_SIZE (512 << 10)
#define HOST_FILE  "/host/usr/bin/bash"

static struct arena {
	pthread_mutex_t mutexes[RIVALS];
	pid_t tids[RIVALS];
	atomic_uint arrivals;
	uint64_t seed;
	bool ordered;
} * arena;

static struct timespec soon(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	time.tv_nsec += random_below(30 * MS);
	time.tv_sec += time.tv_nsec / SECOND;
	time.tv_nsec %= SECOND;
	return time;
}

/* Shared pages fault one by one, and mapping them contends for mmap_lock. */
static void touch_pages(void)
{
	char *memory = shared_memory(CHUNK_SIZE);

	madvise(memory, CHUNK_SIZE, MADV_DONTNEED);
	for (size_t offset = 0; offset < CHUNK_SIZE; offset += 16 << 10)
		memory[offset] = 1;
	mprotect(memory, CHUNK_SIZE, PROT_READ);
	munmap(memory, CHUNK_SIZE);
}

/* A fault on a file of the host's sleeps, and its pages can be reclaimed. */
static void fault_on_file(void)
{
	const int file = open(HOST_FILE, O_RDONLY);
	const volatile char *memory = mmap(NULL, CHUNK_SIZE, PROT_READ, MAP_PRIVATE, file, 0);

	if (memory == MAP_FAILED)
		err(1, "mapping " HOST_FILE);
	madvise((void *)memory, CHUNK_SIZE, MADV_RANDOM);
	posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	(void)memory[random_below(CHUNK_SIZE)];
	munmap((void *)memory, CHUNK_SIZE);
	close(file);
}

static void work_a_little(void)
{
	switch (random_below(8)) {
	case 0:
		touch_pages();
		break;
	case 1:
	case 2:
		fault_on_file();
		break;
	case 3:
		spin_for(random_below(MS));
		break;
	default:
		sleep_for(random_below(10 * MS));
	}
}

/* On x86 the stack and frame pointers are nonsense too. No signal handler could run meanwhile. */
static void call_futex(void *word, long operation, long value, const struct timespec *time)
{
#ifdef __x86_64__
	uintptr_t loop[2] = { (uintptr_t)loop, random_seed() };
	const uintptr_t places[] = { 0,	      1,	 (uintptr_t)loop,      (uintptr_t)word,
				     -4096UL, 1UL << 47, 0xffffffff81000000UL, random_seed() };
	const uintptr_t stack = PICK(places), frame = PICK(places);
	long result = SYS_futex;

	__asm__ volatile("mov %[time], %%r10; mov %%rsp, %%r12; mov %%rbp, %%r13\n"
			 "mov %[stack], %%rsp; mov %[frame], %%rbp; syscall\n"
			 "mov %%r12, %%rsp; mov %%r13, %%rbp"
			 : "+a"(result)
			 : "D"(word), "S"(operation),
			   "d"(value), [time] "b"(time), [stack] "r"(stack), [frame] "r"(frame)
			 : "rcx", "r10", "r11", "r12", "r13", "memory");
#else
	syscall(SYS_futex, word, operation, value, time, NULL, 0);
#endif
}

/* Words that are more or less like a mutex of glibc's, at times cut short by the end of a page. */
static void wait_on_nonsense(void)
{
	static const uint32_t kinds[] = { 0, 0, 1, 16, 128, 144, UINT32_MAX };
	const uint32_t owners[] = { PICK(arena->tids), PICK(arena->tids), getppid(), 0,
				    4000000,	       FUTEX_TID_MASK };
	const uint32_t owner = PICK(owners), values[] = { 2, 2, owner, FUTEX_WAITERS | owner };
	const uint32_t words[] = { PICK(values), 0, owner, 1, PICK(kinds) };
	const bool inherits = !random_below(3);
	const struct timespec time =
		inherits ? soon(CLOCK_REALTIME) : (struct timespec){ 0, random_below(10 * MS) };
	const size_t page = getpagesize(), room = random_below(4) ? 24 : 4 + 4 * random_below(4);
	char *memory = shared_memory(2 * page);

	mprotect(memory + page, page, PROT_NONE);
	memcpy(memory + page - room, words, room < sizeof(words) ? room : sizeof(words));
	call_futex(memory + page - room,
		   (inherits ? FUTEX_LOCK_PI : FUTEX_WAIT) | random_below(2) * FUTEX_PRIVATE_FLAG,
		   words[0], &time);
	munmap(memory, 2 * page);
}

static bool take(pthread_mutex_t *mutex)
{
	const struct timespec until = soon(CLOCK_REALTIME);
	const int error = pthread_mutex_timedlock(mutex, &until);

	if (error == EOWNERDEAD)
		pthread_mutex_consistent(mutex);
	return !error || error == EOWNERDEAD;
}

/* Each takes its own mutex and then the next one's: a chain, or a circle. It may exit with both. */
static void *compete(void *unused)
{
	const unsigned int index = arena->arrivals++;
	const unsigned int next = arena->ordered ? index + 1 : (index + 1) % 3;
	pthread_mutex_t *own = &arena->mutexes[index];

	seed_random(arena->seed + index);
	arena->tids[index] = gettid();
	for (;;) {
		bool has_next;

		if (!random_below(4))
			wait_on_nonsense();
		if (!take(own))
			continue;
		work_a_little();
		has_next = next < RIVALS && take(&arena->mutexes[next]);
		if (!random_below(16))
			return unused;
		if (has_next)
			pthread_mutex_unlock(&arena->mutexes[next]);
		pthread_mutex_unlock(own);
	}
}

static void set_arena(void)
{
	arena = shared_memory(sizeof(*arena));
	arena->seed = random_seed();
	arena->ordered = random_below(2);
	for (unsigned int i = 0; i < RIVALS; i++) {
		pthread_mutexattr_t attributes;

		pthread_mutexattr_init(&attributes);
		/* glibc aborts if the kernel finds a circle of these, or one whose owner is gone. */
		if (arena->ordered && !random_below(2)) {
			pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
			pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
		} else if (!random_below(3)) {
			pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
		}
		pthread_mutexattr_setpshared(&attributes, (int)random_below(2));
		pthread_mutex_init(&arena->mutexes[i], &attributes);
	}
}

static void run_rivals(const void *unused)
{
	pthread_t thread;

	(void)unused;
	for (unsigned int i = 0; i < RIVALS / 2; i++)
		REQUIRE(!pthread_create(&thread, NULL, compete, NULL), "%u", i);
	pause();
}

/* The rivals are in two processes, so a private mutex between them is nonsense as well. */
static void with_rivals(const char *cgroup, void (*meanwhile)(void))
{
	pid_t processes[2];

	set_arena();
	for (size_t i = 0; i < ARRAY_SIZE(processes); i++) {
		const struct role role = { "rival", ANY_CPU, random_below(4) ? FAIR : 5, cgroup };

		processes[i] = start_actor(&role, run_rivals, NULL);
	}
	meanwhile();
	for (size_t i = 0; i < ARRAY_SIZE(processes); i++)
		stop_actor(processes[i]);
	munmap(arena, sizeof(*arena));
}

static void look_on(void)
{
	sleep_for(random_below(500 * MS));
}

void fight_over_locks(void)
{
	with_rivals(NULL, look_on);
	board->counts[FIGHTS]++;
}

/* They may be killed while they are frozen, or over the limit. */
static void squeeze_and_freeze(void)
{
	static const char *const limits[] = { "256K", "1M", "max" };

	for (unsigned int i = 1 + random_below(8); i--;) {
		write_cgroup_file(CGROUP, "memory.high", PICK(limits));
		sleep_for(random_below(100 * MS));
		write_cgroup_file(CGROUP, "cgroup.freeze", i % 2 ? "0" : "1");
		sleep_for(random_below(50 * MS));
	}
}

void confine(void)
{
	write_file(CGROUP_ROOT "/cgroup.subtree_control", "+memory");
	with_rivals(CGROUP, squeeze_and_freeze);
	if (rmdir(CGROUP_ROOT "/" CGROUP))
		err(1, "removing the cgroup " CGROUP);
	board->counts[CONFINEMENTS]++;
}
