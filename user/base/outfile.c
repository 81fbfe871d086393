// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/outfile.h"

#define MAX_LINKS    40
#define MAX_ATTEMPTS 100
#define ACL_NAME     "system.posix_acl_access"

static int cannot_write(const struct outfile *file, struct error *error)
{
	return error_set(error, errno, "cannot write %.200s: %m", file->path);
}

static int fail_to_open(struct outfile *file, struct error *error)
{
	const int err = cannot_write(file, error);

	outfile_close(file);
	return err;
}

/* Sets the end of a path. Like the next few, it returns -1 with errno. */
static int set_path(char path[PATH_MAX], size_t at, const char *text)
{
	if (at + strlen(text) >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return -1;
	}
	stpcpy(path + at, text);
	return 0;
}

static size_t directory_length(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 - path : 0;
}

/* Returns 1 for a link such as /dev/stdout, which means an open file and not its name. */
static int follow_links(char path[PATH_MAX])
{
	struct stat link, proc;
	char next[PATH_MAX];

	for (int i = 0; i < MAX_LINKS && !lstat(path, &link) && S_ISLNK(link.st_mode); i++) {
		const ssize_t length = readlink(path, next, sizeof(next) - 1);

		if (length < 0)
			return -1;
		if (!stat("/proc/self", &proc) && link.st_dev == proc.st_dev)
			return 1;
		next[length] = '\0';
		if (set_path(path, *next == '/' ? 0 : directory_length(path), next))
			return -1;
	}
	return 0;
}

/* Its name has another ending, so that whatever collects such files ignores it. */
static int create_draft(struct outfile *file, mode_t mode)
{
	const size_t start = directory_length(file->target);
	char draft[PATH_MAX], name[NAME_MAX];

	stpcpy(draft, file->target);
	/* Not mkstemp(), whose mode would defeat the umask and the directory's default ACL. */
	for (int i = 0; i < MAX_ATTEMPTS; i++) {
		snprintf(name, sizeof(name), "%.200s.%06x", file->target + start,
			 (unsigned int)(monotonic_ns() + i) & 0xffffff);
		if (set_path(draft, start, name))
			return -1;
		file->fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (file->fd >= 0)
			return set_path(file->draft, 0, draft);
		if (errno != EEXIST)
			break;
	}
	return -1;
}

/* As far as this user and this file system allow. Another group gets no more than anyone had. */
static void copy_permissions(const struct outfile *file, const struct stat *old)
{
	char acl[4096];
	const ssize_t size = fgetxattr(file->old_fd, ACL_NAME, acl, sizeof(acl));
	mode_t mode = old->st_mode & 0777;

	if (fchown(file->fd, old->st_uid, old->st_gid) && fchown(file->fd, -1, old->st_gid))
		mode &= ~0070 | (mode & 0007) << 3;
	if (size > 0)
		fsetxattr(file->fd, ACL_NAME, acl, size, 0);
	else
		fremovexattr(file->fd, ACL_NAME);
	fchmod(file->fd, mode);
}

static int create_successor(struct outfile *file, const struct stat *old)
{
	if (!create_draft(file, 0600)) {
		copy_permissions(file, old);
		return 0;
	}
	if (errno != EACCES && errno != EPERM && errno != EROFS)
		return -1;
	/* The file may be written, but not its directory. */
	file->fd = open(getenv("TMPDIR") ?: P_tmpdir, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
	return MIN(file->fd, 0);
}

static int open_any(struct outfile *file)
{
	struct stat old = {};
	int is_descriptor;

	/* This leaves it to the kernel which links may be followed, and who may write. */
	file->old_fd = open(file->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	if (file->old_fd < 0 ? errno != ENOENT || !*file->path : fstat(file->old_fd, &old))
		return -1;
	is_descriptor = set_path(file->target, 0, file->path) ?: follow_links(file->target);
	if (is_descriptor < 0)
		return -1;
	if (file->old_fd < 0)
		return create_draft(file, 0666);
	if (S_ISREG(old.st_mode) && !is_descriptor)
		return create_successor(file, &old);
	file->fd = file->old_fd;
	file->old_fd = -1;
	return S_ISREG(old.st_mode) ? ftruncate(file->fd, 0) : 0;
}

int outfile_open(struct outfile *file, const char *path, struct error *error)
{
	*file = (struct outfile){ .path = path, .fd = -1, .old_fd = -1 };
	return open_any(file) ? fail_to_open(file, error) : 0;
}

int outfile_open_plain(struct outfile *file, const char *path, mode_t mode, struct error *error)
{
	*file = (struct outfile){ .path = path, .fd = -1, .old_fd = -1 };
	if (set_path(file->target, 0, path) || create_draft(file, mode) || fchmod(file->fd, mode))
		return fail_to_open(file, error);
	return 0;
}

int copy_file(int to, int from, off_t size)
{
	errno = EIO; /* sendfile() sets none if @from ends early */
	for (off_t offset = 0; offset < size;)
		if (sendfile(to, from, &offset, size - offset) <= 0)
			return -1;
	return 0;
}

/* For a file that no rename can replace. Room is reserved before the first byte changes. */
static int copy_over(const struct outfile *file)
{
	const off_t size = lseek(file->fd, 0, SEEK_END);

	if (size && fallocate(file->old_fd, FALLOC_FL_KEEP_SIZE, 0, size) && errno != EOPNOTSUPP)
		return -1;
	return copy_file(file->old_fd, file->fd, size) ?:
		       ftruncate(file->old_fd, size)   ?:
							 fsync(file->old_fd);
}

static int copy_over_without_signals(const struct outfile *file)
{
	sigset_t all, usual;
	int result;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	result = copy_over(file);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return result;
}

static int put_in_place(struct outfile *file)
{
	const bool replaces = file->old_fd >= 0;
	const int copy = dup(file->fd);

	/* Some failures, such as a full network disk, show only at a close or a sync. */
	if (copy < 0 || close(copy) || (replaces && fsync(file->fd) && errno != EINVAL))
		return -1;
	if (*file->draft && !rename(file->draft, file->target)) {
		*file->draft = '\0';
		return 0;
	}
	/* A mount point, or another user's file in a sticky directory. */
	if (*file->draft && (!replaces || (errno != EBUSY && errno != EPERM)))
		return -1;
	return replaces ? copy_over_without_signals(file) : 0;
}

int outfile_commit(struct outfile *file, struct error *error)
{
	return put_in_place(file) ? cannot_write(file, error) : 0;
}

void outfile_close(struct outfile *file)
{
	if (*file->draft)
		unlink(file->draft);
	*file->draft = '\0';
	if (file->fd >= 0)
		close(file->fd);
	if (file->old_fd >= 0)
		close(file->old_fd);
}
