/* SPDX-License-Identifier: GPL-2.0 */
/* A file that is being written, and takes an old one's place only once it is whole. */
#ifndef LATMON_BASE_OUTFILE_H
#define LATMON_BASE_OUTFILE_H

#include <limits.h>
#include <sys/types.h>

#include "base/error.h"

struct outfile {
	int fd;		      /* to write to */
	char draft[PATH_MAX]; /* the name of that file, if it is to be renamed; or empty */

	/* Private. */
	const char *path;
	char target[PATH_MAX]; /* the path, past its symbolic links */
	int old_fd;	       /* the regular file to replace, or -1 */
};

/*
 * Takes what a redirection would: devices and pipes are written directly, symbolic links stay, a
 * file keeps its permissions, and one without write permission is refused.
 */
int outfile_open(struct outfile *file, const char *path, struct error *error);

/* Instead: replaces whatever has that name by a file with @mode, and never waits for the disk. */
int outfile_open_plain(struct outfile *file, const char *path, mode_t mode, struct error *error);

/* Puts the new file in place. If that fails, the old one is as it was. */
int outfile_commit(struct outfile *file, struct error *error);

/* Always call it after a successful open. Removes a draft that was not committed. */
void outfile_close(struct outfile *file);

/* Writes the first @size bytes of the file @from to @to. Returns 0, or -1 with errno. */
int copy_file(int to, int from, off_t size);

#endif
