// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "load.h"

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "writing '%s' to %s", text, path);
	close(fd);
}

void write_cgroup_file(const char *cgroup, const char *file, const char *text)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), CGROUP_ROOT "/%s", cgroup);
	if (mkdir(path, 0755) && errno != EEXIST)
		err(1, "%s", path);
	snprintf(path, sizeof(path), CGROUP_ROOT "/%s/%s", cgroup, file);
	write_file(path, text);
}

void pin(pid_t pid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(pid, sizeof(set), &set))
		err(1, "moving to CPU %d", cpu);
}

void assume_role(const struct role *role)
{
	const struct sched_param param = { .sched_priority = role->prio };

	if (role->cgroup)
		write_cgroup_file(role->cgroup, "cgroup.procs", "0");
	if (role->cpu != ANY_CPU)
		pin(0, role->cpu);
	if (sched_setscheduler(0, role->prio == FAIR ? SCHED_OTHER : SCHED_FIFO, &param))
		err(1, "setting priority %d", role->prio);
	/* Page faults would add time, and sleeps, that no scene intends. */
	if (mlockall(MCL_CURRENT))
		err(1, "locking memory");
	prctl(PR_SET_NAME, role->name);
}

/* Returns once the actor is in its role. It lives no longer than its parent. */
pid_t start_actor(const struct role *role, void (*act)(const void *), const void *script)
{
	char byte = 0;
	int ready[2];
	pid_t pid;

	if (pipe(ready))
		err(1, "pipe");
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		assume_role(role);
		if (write(ready[1], &byte, 1) == 1)
			act(script);
		_exit(0);
	}
	close(ready[1]);
	if (read(ready[0], &byte, 1) != 1)
		errx(1, "%s did not start", role->name);
	close(ready[0]);
	return pid;
}

/* Its stack is small, since assume_role() locks all of it. */
void start_small_thread(void *(*act)(void *), const void *script)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 128 * 1024);
	if (pthread_create(&thread, &attributes, act, (void *)script))
		errx(1, "cannot create a thread");
}

void stop_actor(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}
