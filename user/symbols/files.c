// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/clock.h"
#include "symbols/files.h"

void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

static int keep_if(bool wanted, int fd)
{
	if (wanted)
		return fd;
	close_if_open(fd);
	return -1;
}

int open_regular(int directory, const char *path, int flags, struct stat *status)
{
	const char *below = directory == AT_FDCWD ? path : path + strspn(path, "/");
	const int handle = openat(directory, below, O_PATH | O_CLOEXEC | flags);
	char link[32];
	int fd = -1;

	if (handle < 0)
		return -1;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	/* Without O_NONBLOCK, another process's lease would hold this up. */
	if (!fstat(handle, status) && S_ISREG(status->st_mode))
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(handle);
	return fd;
}

int open_root_of(uint32_t tid)
{
	char path[32] = "/";

	if (tid)
		snprintf(path, sizeof(path), "/proc/%" PRIu32 "/root", tid);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* A time in the future is a file server's clock, and says nothing. */
static bool is_since_mapping(struct timespec time, const struct mapping *mapping)
{
	const uint64_t ns = timespec_to_ns(time);

	return ns > wall_time_ns(mapping->seen_ns) && ns <= wall_time_ns(record_clock_ns());
}

/* On these, stat() gives another device than a mapping shows. */
static bool has_virtual_devices(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) && ((uint32_t)system.f_type == OVERLAYFS_SUPER_MAGIC ||
					 (uint32_t)system.f_type == BTRFS_SUPER_MAGIC);
}

static bool is_inode_of(int fd, const struct stat *status, bool own, const struct mapping *mapping)
{
	return fd >= 0 && status->st_ino == mapping->inode &&
	       (status->st_dev == mapping->device || (own && has_virtual_devices(fd)));
}

int open_mapped(uint32_t tid, const struct mapping *mapping, struct stat *status)
{
	char path[80];
	int fd;

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, tid,
		 mapping->range.start, mapping->range.end);
	fd = open_regular(AT_FDCWD, path, 0, status);
	return keep_if(is_inode_of(fd, status, true, mapping) &&
			       !is_since_mapping(status->st_mtim, mapping),
		       fd);
}

int open_mapped_path(int root, bool own, const struct mapping *mapping, struct stat *status)
{
	const int fd = open_regular(root, mapping->path, 0, status);

	/* A new file can have the inode number of the old one, and cp -p its mtime. */
	return keep_if(is_inode_of(fd, status, own, mapping) &&
			       !is_since_mapping(status->st_ctim, mapping),
		       fd);
}

int open_vdso(void)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	ssize_t size;
	int fd;

	if (!image)
		return -1;
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	return keep_if(fd >= 0 && write(fd, image, size) == size, fd);
}
