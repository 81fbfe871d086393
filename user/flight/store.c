// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/duration.h"
#include "base/outfile.h"
#include "flight/store.h"
#include "options/messages.h"
#include "source/reader.h"

/* As in spike-20260131T235959.123456Z-40123us.latmon: when, in UTC, and how bad. */
#define NAME_PATTERN "spike-+([0-9])T+([0-9]).+([0-9])Z-+([0-9])us.latmon"

/* One name, so that a crash leaves at most one of these behind. */
#define UNFINISHED_NAME ".latmon-unfinished"

#define FIRST_RETRY_NS NS_PER_S

uint64_t holdoff_floor(const struct holdoff *holdoff, uint64_t now)
{
	return holdoff->holding || now < holdoff->next_ns ? holdoff->worst_ns + 1 : 0;
}

uint64_t holdoff_deadline(const struct holdoff *holdoff, uint64_t now)
{
	return holdoff_floor(holdoff, now) ? holdoff->next_ns : UINT64_MAX;
}

bool holdoff_may_save(const struct holdoff *holdoff, uint64_t now)
{
	return holdoff->holding && now >= holdoff->next_ns;
}

void holdoff_note_taken(struct holdoff *holdoff, uint64_t delay_ns)
{
	holdoff->worst_ns = delay_ns;
	holdoff->holding = true;
}

void holdoff_note_saved(struct holdoff *holdoff, bool failed, uint64_t now)
{
	holdoff->retry_ns =
		failed ? MIN(MAX(2 * holdoff->retry_ns, FIRST_RETRY_NS), holdoff->gap_ns) : 0;
	holdoff->next_ns = now + (failed ? holdoff->retry_ns : holdoff->gap_ns);
	holdoff->holding = false;
}

void holdoff_note_lost(struct holdoff *holdoff, uint64_t delay_ns, uint64_t now)
{
	const uint64_t next_ns = holdoff->next_ns;

	holdoff->worst_ns = delay_ns;
	if (holdoff->holding)
		return;
	holdoff_note_saved(holdoff, true, now);
	holdoff->next_ns = MAX(holdoff->next_ns, next_ns);
}

static int worst_first(const void *left, const void *right)
{
	const struct stored_capture *a = left, *b = right;

	if (a->aged || b->aged)
		return a->aged - b->aged ?: strcmp(b->name, a->name);
	return three_way(b->delay_us, a->delay_us) ?: strcmp(a->name, b->name);
}

void keep_worst(struct stored_capture *all, size_t count, uint64_t max_count, uint64_t max_bytes)
{
	qsort(all, count, sizeof(*all), worst_first);
	for (struct stored_capture *each = all; each < all + count; each++) {
		each->keep = max_count && each->size <= max_bytes;
		if (each->keep) {
			max_count--;
			max_bytes -= each->size;
		}
	}
}

/* Anew for each capture, since it may have been removed or mounted over. */
static int open_directory(struct store *store, struct error *error)
{
	const char *path = store->directory;

	if (store->fd >= 0)
		close(store->fd);
	store->fd = -1;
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

int store_open(struct store *store, const char *directory, struct error *error)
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

static void name_capture(struct stored_capture *capture, uint64_t realtime_ns)
{
	const time_t second = (time_t)(realtime_ns / NS_PER_S);
	char when[sizeof("20260131T235959")] = "";
	struct tm utc;

	strftime(when, sizeof(when), "%Y%m%dT%H%M%S", gmtime_r(&second, &utc));
	snprintf(capture->name, sizeof(capture->name),
		 "spike-%s.%06" PRIu64 "Z-%" PRIu64 "us.latmon", when,
		 (uint64_t)(realtime_ns % NS_PER_S / NS_PER_US), capture->delay_us);
}

void store_hold(struct store *store, int fd, uint64_t delay_ns, uint64_t realtime_ns)
{
	store->pending_fd = fd;
	store->pending_realtime_ns = realtime_ns;
	store->pending = (struct stored_capture){ .delay_us = delay_ns / NS_PER_US,
						  .size = lseek(fd, 0, SEEK_CUR) };
	name_capture(&store->pending, realtime_ns);
}

/* By their names, as a copy or a restore changes a file's times. */
static void mark_aged(const struct store *store, struct stored_capture *all, size_t count)
{
	const uint64_t now = store->pending_realtime_ns;
	struct stored_capture oldest = {};

	name_capture(&oldest, now - MIN(now, store->age_out_ns));
	for (size_t i = 0; i < count; i++)
		all[i].aged = strcmp(all[i].name, oldest.name) < 0;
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
static bool recognize(int directory, const char *name, struct stored_capture *stored)
{
	struct stat status;

	if (strlen(name) >= sizeof(stored->name) || fnmatch(NAME_PATTERN, name, FNM_EXTMATCH) ||
	    fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
	    !is_from_flight_recorder(directory, name))
		return false;
	*stored = (struct stored_capture){ .delay_us = strtoull(strrchr(name, '-') + 1, NULL, 10),
					   .size = status.st_size };
	stpcpy(stored->name, name);
	return true;
}

/* Returns 0 or an errno, as does save_among(). */
static int write_file(const struct store *store)
{
	const char *name = store->pending.name;
	const int directory = store->fd;
	int fd, code = 0;

	if (!faccessat(directory, name, F_OK, AT_SYMLINK_NOFOLLOW))
		return EEXIST;
	unlinkat(directory, UNFINISHED_NAME, 0);
	fd = openat(directory, UNFINISHED_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return errno;
	/* The spike may be the prelude to a crash, hence the fsync(). */
	if (copy_file(fd, store->pending_fd, store->pending.size) || (fsync(fd) && errno != EINVAL))
		code = errno;
	if (close(fd) && !code)
		code = errno;
	if (!code && renameat(directory, UNFINISHED_NAME, directory, name))
		code = errno;
	if (code)
		unlinkat(directory, UNFINISHED_NAME, 0);
	return code;
}

static void delete_capture(const struct store *store, const char *name)
{
	if (!unlinkat(store->fd, name, 0))
		print_notice("deleted %s, to stay within --max-captures and --max-disk", name);
	else if (errno != ENOENT)
		print_notice("cannot delete %s: %m", name);
}

static int save_among(struct store *store, struct stored_capture *all, size_t count)
{
	int code;

	keep_worst(all, count, store->max_captures, store->max_bytes);
	for (size_t i = 0; i < count; i++)
		if (!all[i].keep && !strcmp(all[i].name, store->pending.name))
			return 0;
	code = write_file(store);
	if (code)
		return code;
	store->pending.keep = true;
	for (size_t i = 0; i < count; i++)
		if (!all[i].keep)
			delete_capture(store, all[i].name);
	return 0;
}

int store_save(struct store *store, struct error *error)
{
	const int err = open_directory(store, error);
	DIR *entries = err ? NULL : opendir(store->directory);
	struct stored_capture *all = NULL, found;
	size_t count = 0;
	int code;

	if (!entries)
		return err ?: error_set(error, errno, "cannot list %s: %m", store->directory);
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (recognize(store->fd, entry->d_name, &found))
			*array_append(all, count) = found;
	closedir(entries);
	mark_aged(store, all, count);
	*array_append(all, count) = store->pending;
	code = save_among(store, all, count);
	free(all);
	return code ? error_set(error, code, "cannot write to %s: %m", store->directory) : 0;
}
