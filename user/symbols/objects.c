// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/yield.h"
#include "symbols/files.h"
#include "symbols/objects.h"

/* A time in the future comes from a file server's clock, so it is no evidence of a change. */
static bool is_after_mapping(struct timespec time, const struct mapping *mapping)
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

/* Whether @fd has the inode of @mapping, and did not change after the mmap(). */
static bool is_mapped(int fd, const struct stat *status, struct timespec changed, bool own,
		      const struct mapping *mapping)
{
	return (status->st_dev == mapping->device || (own && has_virtual_devices(fd))) &&
	       status->st_ino == mapping->inode && !is_after_mapping(changed, mapping);
}

int open_mapped_path(int root, bool own, const struct mapping *mapping)
{
	struct stat status;
	const int fd = open_regular(root, mapping->path, 0, &status);

	/* By ctime: a new file can have the inode number of the old one, and cp -p its mtime. */
	return keep_if(fd >= 0 && is_mapped(fd, &status, status.st_ctim, own, mapping), fd);
}

/* By its path below @root, through the map_files of @tid, or else below this process's root. */
static int open_mapped(uint32_t tid, struct slow_read **stuck, int root,
		       const struct mapping *mapping)
{
	const struct printed_text path =
		text_printf("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, tid,
			    mapping->range.start, mapping->range.end);
	struct stat status;
	/* First the one way that is both certain and free of the task's mmap_lock. */
	int fd = open_mapped_path(root, false, mapping);

	if (fd >= 0)
		return fd;
	fd = open_unless_stuck(stuck, path.text, &status);
	fd = keep_if(fd >= 0 && is_mapped(fd, &status, status.st_mtim, true, mapping), fd);
	if (fd < 0)
		fd = open_mapped_path(root, true, mapping);
	return fd < 0 ? open_mapped_path(AT_FDCWD, false, mapping) : fd;
}

/* A copy of this process's vDSO, which all processes of its kind share. */
static int open_vdso(void)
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

static struct object_key key_of(int fd)
{
	struct stat status = { 0 };

	fstat(fd, &status);
	return (struct object_key){ status.st_dev, status.st_ino, status.st_size,
				    timespec_to_ns(status.st_mtim),
				    timespec_to_ns(status.st_ctim) };
}

static void close_files(const struct object *object)
{
	close_if_open(object->fd);
	close_if_open(object->root);
}

static void load(struct object *object)
{
	yield_cpu();
	elf_functions_read(&object->functions, object->fd, object->root, object->path);
	/* Better no names than those of a file that was overwritten meanwhile. */
	if (key_of(object->fd).modified_ns != object->key.modified_ns)
		functions_clear(&object->functions);
	close_files(object);
}

static void *run_loader(void *context)
{
	struct objects *objects = context;
	struct object *object = NULL;

	/* The recorder may be real-time, and this work must not delay what it measures. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	while (!TEMP_FAILURE_RETRY(sem_wait(&objects->added)) && !objects->stopping) {
		object = object ? object->hh.next : objects->index;
		load(object);
		object->loaded = true;
		sem_post(&objects->loaded);
	}
	return NULL;
}

int objects_start(struct objects *objects)
{
	sem_init(&objects->added, 0, 0);
	sem_init(&objects->loaded, 0, 0);
	return start_thread(&objects->loader, run_loader, objects);
}

void objects_stop(struct objects *objects)
{
	objects->stopping = true;
	sem_post(&objects->added);
	pthread_join(objects->loader, NULL);
	for_each_entry(object, objects->index) {
		if (!object->loaded)
			close_files(object);
		functions_clear(&object->functions);
		call_frames_clear(&object->frames);
		free(object->path);
	}
	hash_free_all(objects->index);
}

/* Takes both descriptors. The debug file may be below @root. Gives NULL if @fd is -1. */
static struct object *get_object(struct objects *objects, int fd, int root, const char *path)
{
	const struct object_key key = key_of(fd);
	struct object *object = fd < 0 ? NULL : hash_get(objects->index, key, &key, sizeof(key));

	if (!object || object->path) {
		close_if_open(fd);
		close_if_open(root);
		return object;
	}
	object->path = xstrdup(path);
	if (objects->with_frames)
		eh_frame_open(&object->frames.eh, fd, &objects->frames_size);
	object->fd = fd;
	object->root = root;
	sem_post(&objects->added);
	return object;
}

struct object *objects_open(struct objects *objects, uint32_t tid, struct slow_read **stuck,
			    const struct mapping *mapping)
{
	if (mapping->inode) {
		const int root = open_root_of(tid);

		return get_object(objects, open_mapped(tid, stuck, root, mapping), root,
				  mapping->path);
	}
	/* A process with addresses of another width has another vDSO. */
	if ((mapping->range.start > UINT32_MAX) != (sizeof(long) > sizeof(uint32_t)))
		return NULL;
	objects->vdso = objects->vdso ?: get_object(objects, open_vdso(), -1, mapping->path);
	return objects->vdso;
}

void objects_await(struct objects *objects, const struct object *object)
{
	while (!object->loaded)
		sem_wait(&objects->loaded);
}
