// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <signal.h>
#include <utlist.h>

#include "lib/clock.h"
#include "lib/word_hash.h"
#include "symbols/elf_functions.h"
#include "symbols/files.h"
#include "symbols/objects.h"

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
	/* Better no names than those of a file that was overwritten meanwhile. */
	if (elf_functions_read(&object->functions, object->fd, object->root, object->path) ||
	    key_of(object->fd).modified_ns != object->key.modified_ns)
		functions_clear(&object->functions);
	close_files(object);
}

static void *run_loader(void *context)
{
	struct objects *objects = context;

	/* The recorder may be real-time, and this work must not delay what it measures. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	pthread_mutex_lock(&objects->lock);
	while (!objects->stopping) {
		struct object *object = objects->to_load;

		if (!object) {
			pthread_cond_wait(&objects->changed, &objects->lock);
			continue;
		}
		objects->to_load = object->next_to_load;
		pthread_mutex_unlock(&objects->lock);
		load(object);
		pthread_mutex_lock(&objects->lock);
		object->loaded = true;
		pthread_cond_broadcast(&objects->changed);
	}
	pthread_mutex_unlock(&objects->lock);
	return NULL;
}

int objects_start(struct objects *objects)
{
	sigset_t all, before;
	int err;

	*objects = (struct objects){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .changed = PTHREAD_COND_INITIALIZER };
	/* Signals are for the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(&objects->loader, NULL, run_loader, objects);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -err;
}

void objects_stop(struct objects *objects)
{
	struct object *object, *next;

	pthread_mutex_lock(&objects->lock);
	objects->stopping = true;
	pthread_cond_broadcast(&objects->changed);
	pthread_mutex_unlock(&objects->lock);
	pthread_join(objects->loader, NULL);
	HASH_ITER(hh, objects->index, object, next) {
		if (!object->loaded)
			close_files(object);
		functions_clear(&object->functions);
	}
	hash_free_all(objects->index);
}

static struct object *add_object(struct objects *objects, struct object_key key, const char *path)
{
	struct object *object = calloc(1, sizeof(*object) + strlen(path) + 1);

	if (!object)
		return NULL;
	object->key = key;
	memcpy(object->path, path, strlen(path) + 1);
	HASH_ADD(hh, objects->index, key, sizeof(key), object);
	if (hash_was_added(object))
		return object;
	free(object);
	return NULL;
}

struct object *objects_get(struct objects *objects, int fd, int root, const char *path)
{
	const struct object_key key = key_of(fd);
	struct object *known, *object;

	HASH_FIND(hh, objects->index, &key, sizeof(key), known);
	object = known ? NULL : add_object(objects, key, path);
	if (!object) {
		close_if_open(fd);
		close_if_open(root);
		return known;
	}
	object->fd = fd;
	object->root = root;
	pthread_mutex_lock(&objects->lock);
	LL_APPEND2(objects->to_load, object, next_to_load);
	pthread_cond_broadcast(&objects->changed);
	pthread_mutex_unlock(&objects->lock);
	return object;
}

void objects_await(struct objects *objects, const struct object *object)
{
	pthread_mutex_lock(&objects->lock);
	while (!object->loaded)
		pthread_cond_wait(&objects->changed, &objects->lock);
	pthread_mutex_unlock(&objects->lock);
}
