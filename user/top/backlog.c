// SPDX-License-Identifier: GPL-2.0
#include "top/backlog.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <utlist.h>

#include "base/alloc.h"
#include "base/text.h"
#include "flight/window.h"

/* Left to the umask, as for 'latmon record'. */
#define CAPTURE_MODE 0666
#define MAX_ATTEMPTS 100

struct backlog_entry {
	struct backlog_entry *prev, *next;
	struct latmon_record record[];
};

static void drop_oldest(struct backlog *backlog)
{
	struct backlog_entry *oldest = backlog->entries;

	backlog->bytes -= oldest->record->size;
	backlog->complete_ns = MAX(backlog->complete_ns, record_time(oldest->record) + 1);
	DL_DELETE(backlog->entries, oldest);
	free(oldest);
}

void backlog_add(struct backlog *backlog, const struct latmon_record *record)
{
	struct backlog_entry *entry;

	if (!record_is_outlier(record) && !record_as_lost(record))
		return;
	while (backlog->entries &&
	       (backlog->bytes + record->size > BACKLOG_BYTES ||
		record_time(backlog->entries->record) + BACKLOG_NS < record_time(record)))
		drop_oldest(backlog);
	entry = xmalloc(sizeof(*entry) + record->size);
	memcpy(entry->record, record, record->size);
	DL_APPEND(backlog->entries, entry);
	backlog->bytes += record->size;
}

void backlog_reset(struct backlog *backlog, uint64_t now_ns)
{
	while (backlog->entries)
		drop_oldest(backlog);
	backlog->complete_ns = now_ns;
}

/* Returns its descriptor, or -errno. */
static int create_file(char *path, size_t size, struct error *error)
{
	const time_t now = time(NULL);
	struct tm local = {};
	char directory[PATH_MAX], stamp[32];
	int fd = -1;

	if (!getcwd(directory, sizeof(directory)))
		return error_set(error, errno, "cannot save in the current directory: %m");
	localtime_r(&now, &local);
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", &local);
	for (unsigned int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
		*path = '\0';
		text_append(path, size, "%s/top-%s%s.latmon", directory[1] ? directory : "", stamp,
			    attempt > 1 ? text_printf("-%u", attempt).text : "");
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CAPTURE_MODE);
		if (fd >= 0 || errno != EEXIST)
			break;
	}
	return fd < 0 ? error_set(error, errno, "cannot save in %.300s: %m", directory) : fd;
}

/* Returns how many outliers it has given to @window. */
static uint64_t fill_window(struct window *window, const struct backlog *backlog)
{
	uint8_t *const records = xmalloc(backlog->bytes), *end = records;
	uint64_t outliers = 0;

	for (const struct backlog_entry *entry = backlog->entries; entry; entry = entry->next) {
		const uint64_t time_ns = record_time(entry->record);

		/* A later one is among the unfinished delays, if it had begun. */
		if (time_ns < window->start_ns || time_ns > window->end_ns)
			continue;
		end = mempcpy(end, entry->record, entry->record->size);
		outliers += record_is_outlier(entry->record);
	}
	window_add_records(window, records, end - records);
	return outliers;
}

int backlog_save(const struct backlog *backlog, const struct capture_description *run,
		 const struct interval *latest, const struct names *names,
		 struct saved_capture *saved, struct error *error)
{
	struct window window = { .end_ns = latest->snapshot.end_ns, .snapshot = latest };
	const int fd = create_file(saved->path, sizeof(saved->path), error);
	struct capture_description description = *run;
	int err;

	if (fd < 0)
		return fd;
	window.start_ns = clamp(MAX(run->start_ns, backlog->complete_ns),
				window.end_ns - MIN(window.end_ns, BACKLOG_NS), window.end_ns);
	saved->start_ns = window.start_ns;
	saved->outliers = fill_window(&window, backlog);
	description.start_ns = window.start_ns;
	description.realtime_ns = wall_time_ns(window.start_ns);
	/* That is how a reader knows that the histograms hold only outliers. */
	description.config.flags |= LATMON_CONFIG_OVERWRITE;
	description.config.flags &=
		~(LATMON_CONFIG_ROWS | LATMON_CONFIG_CULPRITS | LATMON_CONFIG_SYSCALLS);
	err = window_write_named(&window, fd, &description, names, error);
	window_free(&window);
	if (close(fd) && !err)
		err = error_set(error, errno, "cannot write the capture: %m");
	if (err)
		unlink(saved->path);
	return err;
}
