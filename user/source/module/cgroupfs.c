// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "record/labels.h"
#include "source/module/cgroupfs.h"

#define MAX_REMEMBERED 32768

/* Scanning may take one part in SCAN_SHARE of a CPU, plus a burst. */
#define SCAN_SHARE    20
#define SCAN_BURST_NS (200 * NS_PER_MS)

struct cgroup_entry {
	uint64_t id;
	unsigned int scan; /* the last that saw it */
	UT_hash_handle hh;
	char path[]; /* empty if it was gone before any scan */
};

static bool is_cgroup2(int fd)
{
	struct statfs status;

	return !fstatfs(fd, &status) && status.f_type == CGROUP2_SUPER_MAGIC;
}

static bool is_hierarchy(const struct mntent *entry, bool v1)
{
	return v1 ? !strcmp(entry->mnt_type, "cgroup") && hasmntopt(entry, "cpu") :
		    !strcmp(entry->mnt_type, "cgroup2");
}

/* Returns the first mount point of cgroup v2, or of v1's cpu hierarchy, or NULL. */
static const char *find_mount(bool v1)
{
	static char paths[2][PATH_MAX];
	char *path = paths[v1];
	const struct mntent *entry;
	FILE *mounts;

	if (*path)
		return path;
	mounts = setmntent("/proc/self/mounts", "re");
	if (!mounts)
		return NULL;
	while (!*path && (entry = getmntent(mounts)))
		if (is_hierarchy(entry, v1))
			snprintf(path, PATH_MAX, "%s", entry->mnt_dir);
	endmntent(mounts);
	return *path ? path : NULL;
}

static int open_below(const char *mount, const char *path, const char *file, int flags)
{
	char full[PATH_MAX];

	if (!mount || snprintf(full, sizeof(full), "%s/%s/%s", mount, path, file) >= PATH_MAX)
		return -1;
	return open(full, O_RDONLY | O_CLOEXEC | flags);
}

/* Scans the start of a file. Returns how many items matched, or -1 if it cannot be read. */
static __attribute__((format(scanf, 4, 5))) int
scan_below(const char *mount, const char *path, const char *file, const char *format, ...)
{
	const int fd = open_below(mount, path, file, 0);
	char text[64] = "";
	va_list arguments;
	ssize_t length;
	int count;

	if (fd < 0)
		return -1;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	va_start(arguments, format);
	count = vsscanf(text, format, arguments);
	va_end(arguments);
	return length < 0 ? -1 : MAX(count, 0);
}

static struct cgroup_entry *find_entry(const struct cgroup_paths *paths, uint64_t id)
{
	struct cgroup_entry *entry;

	HASH_FIND(hh, paths->index, &id, sizeof(id), entry);
	return entry;
}

static void remember(struct cgroup_paths *paths, uint64_t id, const char *path)
{
	struct cgroup_entry *entry = find_entry(paths, id);

	if (!entry) {
		entry = xmalloc(sizeof(*entry) + strlen(path) + 1);
		entry->id = id;
		stpcpy(entry->path, path);
		HASH_ADD(hh, paths->index, id, sizeof(id), entry);
	}
	entry->scan = paths->scans;
}

static void forget_oldest_removed(struct cgroup_paths *paths)
{
	struct cgroup_entry *entry, *next;

	HASH_ITER(hh, paths->index, entry, next) {
		if (HASH_COUNT(paths->index) <= MAX_REMEMBERED)
			break;
		if (entry->scan != paths->scans) {
			HASH_DEL(paths->index, entry);
			free(entry);
		}
	}
}

static void scan(struct cgroup_paths *paths, bool v1)
{
	const char *mount = find_mount(v1);
	char *const roots[] = { (char *)mount, NULL };
	FTS *tree =
		mount ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL) :
			NULL;
	const FTSENT *node;

	if (!tree)
		return;
	while ((node = fts_read(tree)))
		if (node->fts_info == FTS_D)
			remember(paths, node->fts_ino | (v1 ? LATMON_CGROUP_V1 : 0),
				 node->fts_level ? node->fts_path + strlen(mount) : "/");
	fts_close(tree);
}

static int keep_if_cgroup2(int fd)
{
	if (fd < 0 || is_cgroup2(fd))
		return fd;
	close(fd);
	return -1;
}

static int open_by_name(const char *name, struct error *error)
{
	struct cgroup_paths all = {};
	const char **paths = NULL;
	char *path = NULL;
	size_t count = 0;
	int result;

	scan(&all, false);
	for_each_entry(entry, all.index)
		*array_append(paths, count) = entry->path;
	result = cgroup_match(name, paths, count, &path, error);
	if (!result) {
		result = open_below(find_mount(false), path, "", O_DIRECTORY);
		if (result < 0)
			result = error_set(error, errno, "cannot open the cgroup %s: %m", path);
	}
	free(path);
	free(paths);
	cgroup_paths_clear(&all);
	return result;
}

int cgroup_open(const char *name, struct error *error)
{
	int fd;

	if (!*name)
		return error_set(error, EINVAL, "the cgroup's name is empty");
	fd = keep_if_cgroup2(open(name, O_RDONLY | O_CLOEXEC | O_DIRECTORY));
	if (fd < 0)
		fd = keep_if_cgroup2(open_below(find_mount(false), name, "", O_DIRECTORY));
	if (fd >= 0)
		return fd;
	if (!find_mount(false))
		return error_set(
			error, ENOENT,
			"'%s' is not a cgroup v2 directory, as none is mounted; try 'mount -t cgroup2 none /sys/fs/cgroup'",
			name);
	return open_by_name(name, error);
}

/* A host can make cgroups faster than they can be listed, so scans are rate-limited. */
static bool may_scan(const struct cgroup_paths *paths, uint64_t now)
{
	return paths->next_scan_ns <= now + SCAN_SHARE * SCAN_BURST_NS;
}

static void look_for(struct cgroup_paths *paths, uint64_t id)
{
	const uint64_t start = monotonic_ns();
	uint64_t cpu_ns;

	if (!may_scan(paths, start))
		return;
	/* On a crowded CPU, a scan can take seconds and cost nothing. */
	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	paths->scans++;
	scan(paths, false);
	scan(paths, true);
	forget_oldest_removed(paths);
	/* Ids are not reused, so one that is missing now is missing for good. */
	remember(paths, id, "");
	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	paths->next_scan_ns = MAX(paths->next_scan_ns, start) + SCAN_SHARE * cpu_ns;
}

const char *cgroup_paths_find(void *paths, uint64_t id)
{
	const struct cgroup_entry *entry = find_entry(paths, id);

	if (!entry) {
		look_for(paths, id);
		entry = find_entry(paths, id);
	}
	return entry && *entry->path ? entry->path : NULL;
}

bool cgroup_paths_quota(void *paths, uint64_t id, struct cpu_quota *quota)
{
	const bool v1 = id & LATMON_CGROUP_V1;
	const char *path = cgroup_paths_find(paths, id), *mount = find_mount(v1);
	int64_t quota_us = 0, period_us = 0;

	if (path && v1) {
		scan_below(mount, path, "cpu.cfs_quota_us", "%" SCNd64, &quota_us);
		scan_below(mount, path, "cpu.cfs_period_us", "%" SCNd64, &period_us);
	} else if (path) {
		scan_below(mount, path, "cpu.max", "%" SCNd64 " %" SCNd64, &quota_us, &period_us);
	}
	if (quota_us <= 0 || period_us <= 0)
		return false;
	*quota = (struct cpu_quota){ quota_us * NS_PER_US, period_us * NS_PER_US };
	return true;
}

/* For a task that no cgroup's cpu controller has, since only those get an autogroup. */
static struct task_group find_autogroup(const struct latmon_task *task)
{
	struct task_group group = { TASK_GROUP_ROOT, 0 };
	int enabled = 0, count;
	char pid[16];

	scan_below("/proc", "sys/kernel", "sched_autogroup_enabled", "%d", &enabled);
	if (!enabled)
		return group;
	snprintf(pid, sizeof(pid), "%u", task->pid);
	count = scan_below("/proc", pid, "autogroup", "/autogroup-%" SCNu64, &group.id);
	if (count)
		group.type = count > 0 ? TASK_GROUP_AUTOGROUP : TASK_GROUP_UNKNOWN;
	return group;
}

struct task_group cgroup_paths_task_group(void *paths, const struct latmon_task *task)
{
	const char *path = cgroup_paths_find(paths, task->cgroup_id), *mount = find_mount(false);
	char directory[PATH_MAX], controllers[64];
	struct stat status;
	int weight;

	if (!path || snprintf(directory, sizeof(directory), "%s%s", mount, path) >= PATH_MAX)
		return (struct task_group){};
	/* The nearest cgroup that has the cpu controller. */
	for (;; *strrchr(directory, '/') = '\0') {
		if (stat(directory, &status))
			return (struct task_group){};
		if (scan_below(directory, "", "cpu.weight", "%d", &weight) > 0)
			return (struct task_group){ TASK_GROUP_CGROUP, status.st_ino };
		if (strlen(directory) <= strlen(mount))
			break;
	}
	/* That controller may be above a cgroup namespace's root, or in cgroup v1. */
	if (status.st_ino != ROOT_CGROUP_ID ||
	    scan_below(mount, "", "cgroup.controllers", "%63[^\n]", controllers) < 1 ||
	    !(strstr(controllers, "cpu ") || !strcmp(controllers, "cpu")))
		return (struct task_group){};
	return find_autogroup(task);
}

void cgroup_paths_clear(struct cgroup_paths *paths)
{
	hash_free_all(paths->index);
	*paths = (struct cgroup_paths){};
}
