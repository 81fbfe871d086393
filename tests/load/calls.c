// SPDX-License-Identifier: GPL-2.0
/* Known numbers of system calls, with known outcomes. */
#include <err.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "load.h"

#define READS	     200
#define MIGRATIONS   10
#define COMPAT_CALLS 7

static void read_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		err(1, "read");
}

static void write_byte(int fd)
{
	if (write(fd, "", 1) != 1)
		err(1, "write");
}

static int64_t timed_read(int fd)
{
	const int64_t start = now_ns();

	read_byte(fd);
	return now_ns() - start;
}

/* The writer is not an actor, since starting one takes a read of its own. */
static void read_early_and_late(int64_t late_ns)
{
	int ends[2], hurried = 0;
	int64_t start, took, longest = 0;
	pid_t writer;

	if (pipe(ends))
		err(1, "pipe");
	for (int i = 0; i < READS; i++) {
		write_byte(ends[1]);
		took = timed_read(ends[0]);
		longest = took > longest ? took : longest;
	}
	report("longest_early_read_ns", longest);
	writer = fork();
	for (int i = 0; !writer && i < READS; i++) {
		sleep_for(late_ns);
		write_byte(ends[1]);
	}
	if (!writer)
		_exit(0);
	start = now_ns();
	for (int i = 0; i < READS; i++)
		hurried += timed_read(ends[0]) < late_ns * 9 / 10;
	report("late_reads_ns", now_ns() - start);
	report("hurried_reads", hurried);
	waitpid(writer, NULL, 0);
}

static void hop_between(int first, int second)
{
	for (int i = 0; i < MIGRATIONS; i++) {
		cpu_set_t set;

		CPU_ZERO(&set);
		CPU_SET(i % 2 ? first : second, &set);
		if (sched_setaffinity(0, sizeof(set), &set))
			err(1, "sched_setaffinity");
	}
}

static void call_32bit_getppid(void)
{
#ifdef __x86_64__
	for (int i = 0; i < COMPAT_CALLS; i++) {
		long nr = 64;

		__asm__ volatile("int $0x80" : "+a"(nr) : : "r8", "r9", "r10", "r11", "memory");
	}
#endif
}

void scene_calls(const struct settings *settings)
{
	read_early_and_late(settings->time_ns);
	for (long i = 0; i < settings->count; i++)
		syscall(SYS_getppid);
	call_32bit_getppid();
	hop_between(settings->role.cpu, settings->peer_cpu);
}
