// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/cgroupfs.h"
#include "lib/clock.h"
#include "lib/hash.h"

#define MAX_REMEMBERED 32768

/* Scanning may take one part in SCAN_SHARE of our time, plus a burst. */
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

/* Returns the first cgroup2 mount point, or NULL. */
static const char *find_mount(void)
{
	static char path[PATH_MAX];
	const struct mntent *entry;
	FILE *mounts;

	if (*path)
		return path;
	mounts = setmntent("/proc/self/mounts", "re");
	if (!mounts)
		return NULL;
	while (!*path && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2"))
			snprintf(path, sizeof(path), "%s", entry->mnt_dir);
	endmntent(mounts);
	return *path ? path : NULL;
}

static int open_below_mount(const char *path, const char *file, int flags)
{
	const char *mount = find_mount();
	char full[PATH_MAX];

	if (!mount || snprintf(full, sizeof(full), "%s/%s/%s", mount, path, file) >= PATH_MAX)
		return -1;
	return open(full, O_RDONLY | O_CLOEXEC | flags);
}

static int keep_if_cgroup2(int fd)
{
	if (fd < 0 || is_cgroup2(fd))
		return fd;
	close(fd);
	return -1;
}

int cgroup_open(const char *path, struct error *error)
{
	int fd;

	if (!*path)
		return error_set(error, EINVAL, "the cgroup path is empty");
	fd = keep_if_cgroup2(open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY));
	if (fd < 0)
		fd = keep_if_cgroup2(open_below_mount(path, "", O_DIRECTORY));
	if (fd >= 0)
		return fd;
	if (!find_mount())
		return error_set(
			error, ENOENT,
			"'%s' is not a cgroup v2 directory, as none is mounted; try 'mount -t cgroup2 none /sys/fs/cgroup'",
			path);
	return error_set(
		error, ENOENT,
		"'%s' is not a cgroup v2 directory; give a path below %s, as in /proc/PID/cgroup",
		path, find_mount());
}

static struct cgroup_entry *find_entry(const struct cgroup_paths *paths, uint64_t id)
{
	struct cgroup_entry *entry;

	HASH_FIND(hh, paths->index, &id, sizeof(id), entry);
	return entry;
}

/* Without memory the cgroup only stays nameless. */
static void remember(struct cgroup_paths *paths, uint64_t id, const char *path)
{
	struct cgroup_entry *entry = find_entry(paths, id);
	size_t size = strlen(path) + 1;

	if (entry) {
		entry->scan = paths->scans;
		return;
	}
	entry = malloc(sizeof(*entry) + size);
	if (!entry)
		return;
	entry->id = id;
	entry->scan = paths->scans;
	memcpy(entry->path, path, size);
	HASH_ADD(hh, paths->index, id, sizeof(id), entry);
	if (!hash_was_added(entry))
		free(entry);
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

static void scan(struct cgroup_paths *paths, const char *mount)
{
	char *const roots[] = { (char *)mount, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
	const FTSENT *node;

	if (!tree)
		return;
	while ((node = fts_read(tree)))
		if (node->fts_info == FTS_D)
			remember(paths, node->fts_ino,
				 node->fts_level ? node->fts_path + strlen(mount) : "/");
	fts_close(tree);
}

/* A host can make cgroups faster than they can be listed, so each scan is paid off in time. */
static bool may_scan(const struct cgroup_paths *paths, uint64_t now)
{
	return paths->paid_until_ns <= now + SCAN_SHARE * SCAN_BURST_NS;
}

static void look_for(struct cgroup_paths *paths, uint64_t id)
{
	uint64_t start = monotonic_ns();
	const char *mount;

	if (!may_scan(paths, start))
		return;
	mount = find_mount();
	paths->scans++;
	if (mount)
		scan(paths, mount);
	forget_oldest_removed(paths);
	/* Ids are not reused, so one that is missing now is missing for good. */
	remember(paths, id, "");
	paths->paid_until_ns =
		MAX(paths->paid_until_ns, start) + SCAN_SHARE * (monotonic_ns() - start);
}

const char *cgroup_paths_find(struct cgroup_paths *paths, uint64_t id)
{
	const struct cgroup_entry *entry = find_entry(paths, id);

	if (!entry) {
		look_for(paths, id);
		entry = find_entry(paths, id);
	}
	return entry && *entry->path ? entry->path : NULL;
}

bool cgroup_paths_quota(struct cgroup_paths *paths, uint64_t id, struct cpu_quota *quota)
{
	const char *path = cgroup_paths_find(paths, id);
	int fd = path ? open_below_mount(path, "cpu.max", 0) : -1;
	uint64_t quota_us, period_us;
	char text[64] = "";
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	if (length <= 0 || sscanf(text, "%" SCNu64 " %" SCNu64, &quota_us, &period_us) != 2)
		return false;
	*quota = (struct cpu_quota){ quota_us * NS_PER_US, period_us * NS_PER_US };
	return true;
}

void cgroup_paths_clear(struct cgroup_paths *paths)
{
	hash_free_all(paths->index);
	*paths = (struct cgroup_paths){};
}
