// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/duration.h"
#include "options/placement.h"

/* Over the usual slice, of 3 ms at most, by more than a frame or a snapshot takes. */
#define SLICE_NS (10 * NS_PER_MS)

/* Most of a larger number are asleep, and get no row. */
#define MAX_PREFAULT_TASKS 4096
#define MASK_SIZE	   CPU_ALLOC_SIZE(CPUSET_LIMIT)

struct mask {
	cpu_set_t sets[CPUSET_LIMIT / CPU_SETSIZE];
};

static void remove_unless_all(struct mask *mask, const struct cpuset *unwanted)
{
	struct mask rest = *mask;

	cpuset_for_each(cpu, unwanted)
		CPU_CLR_S(cpu, MASK_SIZE, rest.sets);
	if (CPU_COUNT_S(MASK_SIZE, rest.sets))
		*mask = rest;
}

/* What fails for a thread only leaves it as it was. */
static void change_threads(void (*change)(pid_t tid, const void *context), const void *context)
{
	DIR *threads = opendir("/proc/self/task");
	const struct dirent *entry;

	change(0, context);
	if (!threads)
		return;
	while ((entry = readdir(threads))) {
		const pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		/* The ids are those of another PID namespace if /proc is. */
		if (tid && !tgkill(getpid(), tid, 0))
			change(tid, context);
	}
	closedir(threads);
}

static void set_affinity(pid_t tid, const void *mask)
{
	sched_setaffinity(tid, MASK_SIZE, mask);
}

void avoid_cpus(const struct cpuset *selected)
{
	static struct mask allowed, current;
	struct cpuset isolated;
	struct error ignored;
	struct mask wanted;

	if (!CPU_COUNT_S(MASK_SIZE, allowed.sets)) {
		sched_getaffinity(0, MASK_SIZE, allowed.sets);
		current = allowed;
	}
	wanted = allowed;
	if (!cpuset_parse_local(&isolated, "isolated", &ignored))
		remove_unless_all(&wanted, &isolated);
	if (selected)
		remove_unless_all(&wanted, selected);
	/* The mask that was read lacks offline CPUs, which setting it would forbid for good. */
	if (memcmp(&wanted, &current, sizeof(wanted)) != 0)
		change_threads(set_affinity, wanted.sets);
	current = wanted;
}

static void set_slice(pid_t tid, const void *unused __maybe_unused)
{
	/* The first version of struct sched_attr, whose header clashes with older libraries'. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
	} attributes = {};

	if (syscall(SYS_sched_getattr, tid, &attributes, sizeof(attributes), 0) ||
	    (attributes.policy != SCHED_OTHER && attributes.policy != SCHED_BATCH))
		return;
	attributes.runtime_ns = SLICE_NS;
	syscall(SYS_sched_setattr, tid, &attributes, 0);
}

void lengthen_slice(void)
{
	change_threads(set_slice, NULL);
}

void prefault_heap(size_t bytes_per_task)
{
	struct sysinfo machine = {};
	size_t size;
	void *heap;

	/* khugepaged collapses a huge page in one long stretch with preemption off. */
	prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
	sysinfo(&machine);
	size = MIN(machine.procs, MAX_PREFAULT_TASKS) * bytes_per_task;
	/* So that malloc() takes such sizes from the heap, and free() leaves that much there. */
	mallopt(M_MMAP_THRESHOLD, (int)size);
	mallopt(M_TOP_PAD, (int)size);
	heap = malloc(size - bytes_per_task);
	if (heap)
		explicit_bzero(heap, size - bytes_per_task);
	free(heap);
}
