// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

#include "base/alloc.h"
#include "symbols/mappings.h"

#define RING_SIZE  (512 << 10) /* what perf_event_mlock_kb allows anyone on each CPU */
#define MAX_RECORD (PATH_MAX + 256)

/* The records, as perf_event_open(2) lays them out. Each ends in its time. */
union perf_record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, length, offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t protection, flags;
		char path[PATH_MAX];
	} map;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent, tid; /* only the first is also in PERF_RECORD_COMM */
	} task;
	uint64_t words[MAX_RECORD / sizeof(uint64_t)];
};

/* Removes the mark that the kernel puts after the path of an unlinked file. */
static void trim_path(char *path)
{
	static const char mark[] = " (deleted)";
	const size_t length = strlen(path);

	if (length > strlen(mark) && !strcmp(path + length - strlen(mark), mark))
		path[length - strlen(mark)] = '\0';
}

bool mapping_parse(struct mapping *mapping, char *line)
{
	unsigned int major_number, minor_number;
	char access[5] = "";
	uint64_t offset;
	int path_at = 0;

	*mapping = (struct mapping){ 0 };
	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &mapping->range.start, &mapping->range.end, access, &offset, &major_number,
		   &minor_number, &mapping->inode, &path_at) != 7)
		return false;
	trim_path(line + path_at);
	mapping->bias = mapping->range.start - offset;
	mapping->device = makedev(major_number, minor_number);
	mapping->path = line + path_at;
	return access[2] == 'x' && mapping->range.start < mapping->range.end;
}

bool mapping_is_anonymous(const struct mapping *mapping)
{
	static const char *const shared[] = { "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV" };

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (!strncmp(mapping->path, shared[i], strlen(shared[i])))
			return true;
	return !mapping->inode && strcmp(mapping->path, "[vdso]") != 0;
}

static size_t mapped_size(void)
{
	return getpagesize() + RING_SIZE;
}

static int open_ring(struct map_events *events, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	const int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	void *ring;
	int err;

	if (fd < 0)
		return -errno;
	ring = mmap(NULL, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	err = ring == MAP_FAILED ? -errno : 0;
	close(fd); /* the mapping keeps the event */
	if (!err)
		*array_append(events->rings, events->ring_count) = ring;
	return err;
}

int map_events_open(struct map_events *events)
{
	int err = 0;

	cpuset_read(&events->cpus, "online");
	if (!cpuset_count(&events->cpus))
		return -ENOENT;
	cpuset_for_each(cpu, &events->cpus)
		err = err ?: open_ring(events, cpu);
	if (err)
		map_events_close(events);
	return err;
}

void map_events_close(struct map_events *events)
{
	while (events->pending)
		free(map_events_take(events, UINT64_MAX));
	for (size_t i = 0; i < events->ring_count; i++)
		munmap(events->rings[i], mapped_size());
	free(events->rings);
	*events = (struct map_events){ 0 };
}

static struct map_event *add_event(struct map_events *events, const union perf_record *record,
				   const char *path)
{
	struct map_event *event = xcalloc(1, sizeof(*event) + strlen(path) + 1);

	event->type = record->header.type;
	event->pid = record->task.pid;
	event->parent = record->task.parent;
	event->mapping.time_ns = record->words[record->header.size / sizeof(uint64_t) - 1];
	event->mapping.path = memcpy(event->path, path, strlen(path) + 1);
	DL_APPEND(events->pending, event);
	return event;
}

static void add_mapping(struct map_events *events, const union perf_record *record)
{
	struct map_event *event = add_event(events, record, record->map.path);
	const uint64_t start = record->map.start;

	trim_path(event->path);
	event->mapping.range = (struct range){ start, start + record->map.length };
	event->mapping.bias = start - record->map.offset;
	event->mapping.device = makedev(record->map.major, record->map.minor);
	event->mapping.inode = record->map.inode;
	event->mapping.seen_ns = event->mapping.time_ns;
}

/* Neither a rename nor a new thread makes a new address space. */
static bool begins_or_ends_image(const union perf_record *record)
{
	if (record->header.type == PERF_RECORD_COMM)
		return record->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	if (record->header.type == PERF_RECORD_EXIT)
		return record->task.pid == record->task.tid;
	return record->header.type == PERF_RECORD_FORK && record->task.pid != record->task.parent;
}

static void copy_out(void *to, const char *data, uint64_t position, size_t size)
{
	const size_t start = position % RING_SIZE, first = MIN(size, RING_SIZE - start);

	memcpy(to, data + start, first);
	memcpy((char *)to + first, data, size - first);
}

static bool collect_ring(struct map_events *events, struct perf_event_mmap_page *ring)
{
	const uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	const char *data = (const char *)ring + ring->data_offset;
	/* The kernel tells of a loss only with the next record that fits. */
	bool whole = head - ring->data_tail < RING_SIZE - MAX_RECORD;
	union perf_record record;

	for (uint64_t at = ring->data_tail; whole && at < head; at += record.header.size) {
		copy_out(&record, data, at, sizeof(record.header));
		if (record.header.size < sizeof(record.task) || record.header.size > sizeof(record))
			return false;
		copy_out(&record, data, at, record.header.size);
		whole = record.header.type != PERF_RECORD_LOST;
		if (record.header.type == PERF_RECORD_MMAP2)
			add_mapping(events, &record);
		else if (begins_or_ends_image(&record))
			add_event(events, &record, "");
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	return whole;
}

static int by_time(const struct map_event *a, const struct map_event *b)
{
	return three_way(a->mapping.time_ns, b->mapping.time_ns);
}

bool map_events_collect(struct map_events *events, bool check_cpus)
{
	const struct map_event *last = events->pending ? events->pending->prev : NULL;
	struct cpuset online = events->cpus;

	for (size_t i = 0; i < events->ring_count; i++)
		if (!collect_ring(events, events->rings[i]))
			return false;
	if (!last || last->next)
		DL_SORT(events->pending, by_time);
	if (check_cpus)
		cpuset_read(&online, "online");
	return !memcmp(&online, &events->cpus, sizeof(online));
}

struct map_event *map_events_take(struct map_events *events, uint64_t time_ns)
{
	struct map_event *event = events->pending;

	if (!event || event->mapping.time_ns > time_ns)
		return NULL;
	DL_DELETE(events->pending, event);
	return event;
}
