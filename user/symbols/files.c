// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/duration.h"
#include "base/text.h"
#include "symbols/files.h"

#define MAX_SEGMENTS 1170 /* the kernel runs no program with more */

#define JOIN_STEP_MS 10
#define STUCK_MS     200
#define STARVED_MS   2000 /* for a thread that only waits for a CPU */

struct slow_read {
	pthread_t thread;
	atomic_bool shared; /* of the thread and its starter, the second to let go frees it */
	_Atomic pid_t tid;  /* 0 until it has run */
	char *text;
	int handle;
	char path[64];
};

Elf *open_elf(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	bool wide;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(&header, ELFMAG, SELFMAG) != 0)
		return NULL;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
#define FIELD(name) (wide ? header.wide.name : header.narrow.name)
	/* With an e_shnum of 0, the count of sections is elsewhere, and has 32 bits or more. */
	if (FIELD(e_phnum) > MAX_SEGMENTS || (!FIELD(e_shnum) && FIELD(e_shoff)))
		return NULL;
	elf_version(EV_CURRENT);
	/* Not mapped, because a file that is truncated meanwhile would raise SIGBUS. */
	return elf_begin(fd, ELF_C_READ, NULL);
}

bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

int keep_if(bool wanted, int fd)
{
	if (wanted)
		return fd;
	close_if_open(fd);
	return -1;
}

/* Takes @handle, which is from O_PATH, or -1. */
static int reopen_regular(int handle, struct stat *status)
{
	int fd = -1;

	if (handle < 0)
		return -1;
	/* Without O_NONBLOCK, another process's lease would hold this up. */
	if (!fstat(handle, status) && S_ISREG(status->st_mode))
		fd = open(text_printf("/proc/self/fd/%d", handle).text,
			  O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(handle);
	return fd;
}

int open_regular(int directory, const char *path, int flags, struct stat *status)
{
	const char *below = directory == AT_FDCWD ? path : path + strspn(path, "/");

	return reopen_regular(openat(directory, below, O_PATH | O_CLOEXEC | flags), status);
}

int open_root_of(uint32_t tid)
{
	return open(tid ? text_printf("/proc/%" PRIu32 "/root", tid).text : "/",
		    O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int start_thread(pthread_t *thread, void *(*run)(void *), void *context)
{
	sigset_t all, before;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(thread, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -err;
}

bool join_within(pthread_t thread, unsigned int ms)
{
	for (unsigned int waited = 0; waited < ms; waited += JOIN_STEP_MS) {
		const uint64_t ns = clock_ns(CLOCK_REALTIME) + JOIN_STEP_MS * NS_PER_MS;
		const struct timespec until = { ns / NS_PER_S, ns % NS_PER_S };

		if (!pthread_timedjoin_np(thread, NULL, &until))
			return true;
	}
	return !pthread_tryjoin_np(thread, NULL);
}

static void let_go(struct slow_read *read)
{
	if (atomic_exchange(&read->shared, false))
		return;
	free(read->text);
	close_if_open(read->handle);
	free(read);
}

static void *run_read(void *context)
{
	struct slow_read *read = context;
	size_t capacity = 0;
	FILE *file;

	read->tid = gettid();
	file = fopen(read->path, "re");
	if (file && getdelim(&read->text, &capacity, '\0', file) <= 0) {
		free(read->text);
		read->text = NULL;
	}
	if (file)
		fclose(file);
	let_go(read);
	return NULL;
}

static void *run_lookup(void *context)
{
	struct slow_read *read = context;

	read->tid = gettid();
	read->handle = open(read->path, O_PATH | O_CLOEXEC);
	let_go(read);
	return NULL;
}

static bool is_runnable(const struct slow_read *read)
{
	char state = 0;
	FILE *file;

	if (!read->tid)
		return true;
	file = fopen(text_printf("/proc/self/task/%d/stat", read->tid).text, "re");
	if (!file)
		return false;
	if (fscanf(file, "%*[^)]) %c", &state) != 1)
		state = 0;
	fclose(file);
	return state == 'R';
}

static bool join_unless_stuck(const struct slow_read *read)
{
	for (unsigned int ms = 0; ms < STARVED_MS; ms += STUCK_MS) {
		if (join_within(read->thread, STUCK_MS))
			return true;
		if (!is_runnable(read))
			break;
	}
	/* It is not runnable either if it has just ended. */
	return join_within(read->thread, JOIN_STEP_MS);
}

/* Returns what @run has filled in, to free(); or NULL. */
static struct slow_read *run_unless_stuck(struct slow_read **stuck, const char *path,
					  void *(*run)(void *))
{
	struct slow_read *read;

	if (*stuck && !join_within((*stuck)->thread, 0))
		return NULL;
	if (*stuck)
		let_go(*stuck);
	*stuck = NULL;
	read = xcalloc(1, sizeof(*read));
	read->shared = true;
	read->handle = -1;
	snprintf(read->path, sizeof(read->path), "%s", path);
	if (start_thread(&read->thread, run, read)) {
		free(read);
		return NULL;
	}
	if (join_unless_stuck(read))
		return read;
	*stuck = read;
	return NULL;
}

char *read_unless_stuck(struct slow_read **stuck, const char *path)
{
	struct slow_read *read = run_unless_stuck(stuck, path, run_read);
	char *text = read ? read->text : NULL;

	free(read);
	return text;
}

int open_unless_stuck(struct slow_read **stuck, const char *path, struct stat *status)
{
	struct slow_read *read = run_unless_stuck(stuck, path, run_lookup);
	int fd;

	if (!read)
		return -1;
	fd = reopen_regular(read->handle, status);
	free(read);
	return fd;
}

void slow_read_abandon(struct slow_read *read)
{
	if (!read)
		return;
	pthread_detach(read->thread);
	let_go(read);
}
