// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli/flight_store.h"
#include "lib/array.h"
#include "lib/capture/reader.h"
#include "lib/duration.h"
#include "options/messages.h"

/* As in spike-20260131T235959.123456Z-40123us.latmon: when, in UTC, and how bad. */
#define NAME_PATTERN "spike-+([0-9])T+([0-9]).+([0-9])Z-+([0-9])us.latmon"

/* One name, so that a crash leaves at most one of these behind. */
#define UNFINISHED_NAME ".latmon-unfinished"

struct candidates {
	struct candidate *all;
	size_t count, capacity;
};

/* Anew for each capture, since it may have been removed or mounted over. */
static int open_directory(struct flight_store *store, struct error *error)
{
	const char *path = store->directory;

	flight_store_close(store);
	if (mkdir(path, 0777) && errno != EEXIST)
		return error_set(error, errno, "cannot make the directory %s: %m", path);
	store->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (store->fd < 0 || faccessat(store->fd, ".", W_OK, AT_EACCESS))
		return error_set(error, errno, "cannot save captures in %s: %m", path);
	/* Some file systems have no locks, which is no reason to record nothing. */
	if (flock(store->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return error_set(error, EBUSY,
				 "another flight recorder is using %s; give each its own directory",
				 path);
	return 0;
}

int flight_store_open(struct flight_store *store, const char *directory, struct error *error)
{
	int err;

	if (strlen(directory) >= sizeof(store->directory))
		return error_set(error, ENAMETOOLONG, "cannot use that directory: %m");
	snprintf(store->directory, sizeof(store->directory), "%s", directory);
	err = open_directory(store, error);
	if (!err && !realpath(directory, store->directory))
		return error_set(error, errno, "cannot save captures in %s: %m", directory);
	return err;
}

static struct candidate candidate_of(const struct flight_capture *capture)
{
	struct candidate candidate = { .delay_us = capture->delay_ns / NS_PER_US,
				       .size = capture->size };
	const time_t second = (time_t)(capture->realtime_ns / NS_PER_S);
	char when[sizeof("20260131T235959")] = "";
	struct tm utc;

	strftime(when, sizeof(when), "%Y%m%dT%H%M%S", gmtime_r(&second, &utc));
	snprintf(candidate.name, sizeof(candidate.name),
		 "spike-%s.%06" PRIu64 "Z-%" PRIu64 "us.latmon", when,
		 (uint64_t)(capture->realtime_ns % NS_PER_S / NS_PER_US), candidate.delay_us);
	return candidate;
}

static bool is_from_flight_recorder(int directory, const char *name)
{
	const int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct capture *capture = NULL;
	struct error ignored;
	bool ours;

	if (fd < 0)
		return false;
	ours = !capture_open(&capture, fd, &ignored) &&
	       capture_info(capture)->description.config.flags & LATMON_CONFIG_OVERWRITE;
	capture_close(capture);
	close(fd);
	return ours;
}

/* Only a file with both the name and the contents of one of ours can ever be deleted. */
static bool recognize(int directory, const char *name, struct candidate *candidate)
{
	struct stat status;

	if (strlen(name) >= sizeof(candidate->name) || fnmatch(NAME_PATTERN, name, FNM_EXTMATCH) ||
	    fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
	    !is_from_flight_recorder(directory, name))
		return false;
	*candidate = (struct candidate){ .delay_us = strtoull(strrchr(name, '-') + 1, NULL, 10),
					 .size = status.st_size };
	stpcpy(candidate->name, name);
	return true;
}

static int add_candidate(struct candidates *list, const struct candidate *candidate,
			 struct error *error)
{
	if (!array_make_room(list->all, list->count, list->capacity))
		return error_no_memory(error);
	list->all[list->count++] = *candidate;
	return 0;
}

static int list_captures(const struct flight_store *store, struct candidates *list,
			 struct error *error)
{
	DIR *entries = opendir(store->directory);
	const struct dirent *entry;
	struct candidate candidate;
	int err = 0;

	if (!entries)
		return error_set(error, errno, "cannot list %s: %m", store->directory);
	while (!err && (entry = readdir(entries)))
		if (recognize(store->fd, entry->d_name, &candidate))
			err = add_candidate(list, &candidate, error);
	closedir(entries);
	return err;
}

/* Returns 0 or an errno, like the next. */
static int copy_to_disk(int fd, const struct flight_capture *capture)
{
	off_t offset = 0;

	while ((uint64_t)offset < capture->size) {
		const ssize_t length = sendfile(fd, capture->fd, &offset, capture->size - offset);

		if (length <= 0)
			return length ? errno : EIO;
	}
	/* The spike may be the prelude to a crash. */
	return fsync(fd) && errno != EINVAL ? errno : 0;
}

static int write_file(int directory, const char *name, const struct flight_capture *capture)
{
	int fd, code;

	if (!faccessat(directory, name, F_OK, AT_SYMLINK_NOFOLLOW))
		return EEXIST;
	unlinkat(directory, UNFINISHED_NAME, 0);
	fd = openat(directory, UNFINISHED_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return errno;
	code = copy_to_disk(fd, capture);
	if (close(fd) && !code)
		code = errno;
	if (!code && renameat(directory, UNFINISHED_NAME, directory, name))
		code = errno;
	if (code)
		unlinkat(directory, UNFINISHED_NAME, 0);
	return code;
}

static void delete_capture(const struct flight_store *store, const char *name)
{
	if (!unlinkat(store->fd, name, 0))
		print_notice("deleted %s, to stay within --max-captures and --max-disk", name);
	else if (errno != ENOENT)
		print_notice("cannot delete %s: %m", name);
}

static int save_among(struct flight_store *store, const struct flight_capture *capture,
		      const char *name, const struct candidates *list, struct error *error)
{
	struct candidate *all = list->all;
	const size_t count = list->count;
	int code;

	keep_worst(all, count, store->max_captures, store->max_bytes);
	for (size_t i = 0; i < count; i++)
		if (!all[i].keep && !strcmp(all[i].name, name))
			return 0;
	code = write_file(store->fd, name, capture);
	if (code)
		return error_set(error, code, "cannot write to %s: %m", store->directory);
	snprintf(store->latest, sizeof(store->latest), "%s/%s", store->directory, name);
	for (size_t i = 0; i < count; i++)
		if (!all[i].keep)
			delete_capture(store, all[i].name);
	return 1;
}

int flight_store_save(struct flight_store *store, const struct flight_capture *capture,
		      struct error *error)
{
	const struct candidate new = candidate_of(capture);
	struct candidates list = {};
	int result = open_directory(store, error);

	if (!result)
		result = list_captures(store, &list, error) ?: add_candidate(&list, &new, error);
	if (!result)
		result = save_among(store, capture, new.name, &list, error);
	free(list.all);
	return result;
}

void flight_store_close(struct flight_store *store)
{
	if (store->fd >= 0)
		close(store->fd);
	store->fd = -1;
}
