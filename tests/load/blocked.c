// SPDX-License-Identifier: GPL-2.0
/* Scenes in which the subject is stalled by a disk, by memory or by the freezer. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "load.h"

#define PAGE	     4096
#define FREEZER_PRIO 90

static int open_disk(int flags)
{
	const int disk = open(DISK, O_RDONLY | flags);

	if (disk < 0)
		err(1, DISK);
	return disk;
}

static const char *map_disk(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ, MAP_SHARED, open_disk(0), 0);

	if (memory == MAP_FAILED || madvise(memory, size, MADV_RANDOM))
		err(1, "mapping " DISK);
	return memory;
}

void scene_read(const struct settings *settings)
{
	static char block[PAGE] __attribute__((aligned(PAGE)));
	const int disk = open_disk(O_DIRECT);
	int64_t start_ns;

	sleep_for(SETTLE_NS);
	start_ns = now_ns();
	for (long i = 0; i < settings->count; i++)
		if (pread(disk, block, sizeof(block), 0) < 0)
			err(1, DISK);
	report_delay(start_ns);
}

static __attribute__((noinline)) char look_up_table(const volatile char *table)
{
	return *table;
}

void scene_fault(const struct settings *settings)
{
	const char *table = map_disk(PAGE);
	int64_t start_ns;

	(void)settings;
	sleep_for(SETTLE_NS);
	start_ns = now_ns();
	look_up_table(table);
	report_delay(start_ns);
}

/* Anonymous memory cannot be reclaimed without swap, so it gets the delay of memory.high. */
void scene_grow(const struct settings *settings)
{
	const size_t size = settings->count << 20;
	const bool anonymous = !strcmp(settings->kind, "anon");
	char *memory = anonymous ? malloc(size) : NULL;
	const int disk = anonymous ? -1 : open_disk(0);
	const int64_t start_ns = now_ns();
	static char block[16 * PAGE];

	for (size_t offset = 0; offset < size; offset += anonymous ? PAGE : sizeof(block)) {
		if (anonymous)
			((volatile char *)memory)[offset] = 1;
		else if (read(disk, block, sizeof(block)) < 0)
			err(1, DISK);
	}
	report_delay(start_ns);
	free(memory);
}

static void pause_cgroup(const void *script)
{
	const struct settings *settings = script;

	sleep_for(2 * SETTLE_NS);
	write_cgroup_file(settings->role.cgroup, "cgroup.freeze", "1");
	sleep_for(settings->time_ns);
	write_cgroup_file(settings->role.cgroup, "cgroup.freeze", "0");
	pause();
}

/* A timer is due a third of the way into the freeze, or if it is idle, well after the thaw. */
void scene_frozen(const struct settings *settings)
{
	const struct role role = { "freezer", settings->peer_cpu, FREEZER_PRIO, "." };
	const pid_t freezer = start_actor(&role, pause_cgroup, settings);
	int64_t last_ns = now_ns();

	if (strcmp(settings->kind, "busy")) {
		last_ns += strcmp(settings->kind, "timer") ? 2 * settings->time_ns :
							     settings->time_ns / 3;
		sleep_until(last_ns);
	} else {
		for (int64_t ns = last_ns; ns - last_ns < settings->time_ns / 2; ns = now_ns())
			last_ns = ns;
	}
	report_delay(last_ns);
	stop_actor(freezer);
}
