// SPDX-License-Identifier: GPL-2.0
#include <sched.h>

#include "sample_wait.h"

static const struct symbol *find_symbol(void *context __maybe_unused, uint64_t frame)
{
	static const struct symbol symbols[] = { { .function = "spin", .module = "stall" },
						 { .function = "vfs_write", .module = "" } };

	return frame < ARRAY_SIZE(symbols) ? &symbols[frame] : NULL;
}

static const char *find_path(void *context __maybe_unused, uint64_t id)
{
	if (id == ROOT_CGROUP)
		return "/";
	return id == BACKUP_CGROUP ? "/system.slice/backup.service" : NULL;
}

static bool find_quota(void *context __maybe_unused, uint64_t id, struct cpu_quota *quota)
{
	*quota = (struct cpu_quota){ 10000000, 100000000 };
	return id == BACKUP_CGROUP;
}

const struct names sample_names = { NULL, find_symbol, find_path, find_quota,
				    .architecture = "x86_64" };
const struct latmon_stack sample_stack = { offsetof(struct sample_wait, frames), 2 };

struct sample_wait sample_wait(void)
{
	struct sample_wait sample = { .frames = { 0, 1 } };

	sample.wait = (struct latmon_wait){
		.header = { LATMON_RECORD_WAIT, sizeof(sample), 0 },
		.wait_ns = 40100000,
		.task = { 139, 130, "audio-io", ROOT_CGROUP, 99 - 50, SCHED_FIFO, 0, 0 },
		.waker = { 138, 130, "mixer", LATMON_WAKER_TASK, 0 },
		.cause_offset = offsetof(struct sample_wait, causes),
		.cause_size = sizeof(struct latmon_cause),
		.cause_count = 2,
	};
	sample.causes[0] = (struct latmon_cause){
		.ns = 30080000,
		.task = { 140, 140, "backup", BACKUP_CGROUP, 99 - 80, SCHED_FIFO, 0, 0 },
		.type = LATMON_CAUSE_TASK,
	};
	sample.causes[1] = (struct latmon_cause){
		.ns = 10020000,
		.task = { 141, 141, "indexer", ROOT_CGROUP, 99 - 70, SCHED_FIFO, 0, 0 },
		.type = LATMON_CAUSE_TASK,
	};
	return sample;
}
