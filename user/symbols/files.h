/* SPDX-License-Identifier: GPL-2.0 */
/* Opening files whose names come from the monitored processes. */
#ifndef LATMON_SYMBOLS_FILES_H
#define LATMON_SYMBOLS_FILES_H

#include <libelf.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/base.h"

/* Each returns a descriptor or -1. None opens a FIFO or a device, which could block or act. */

/* @path is below @directory, even if absolute, unless that is AT_FDCWD. @flags is 0 or O_NOFOLLOW. */
int open_regular(int directory, const char *path, int flags, struct stat *status);

/* The root directory of a task, which may be in a container; 0 is this process. */
int open_root_of(uint32_t tid);

/* To elf_end(). NULL if @fd is -1 or no ELF file, or if its tables of headers could take gigabytes. */
Elf *open_elf(int fd);

/* A new PID namespace may still have the /proc of its parent, where the ids mean other tasks. */
bool proc_is_ours(void);

/* Takes -1 too. */
void close_if_open(int fd);

/* Returns @fd if @wanted. Otherwise closes it, and returns -1. */
int keep_if(bool wanted, int fd);

/* Starts a thread that takes no signal, as those are for the main one. Returns 0 or -errno. */
int start_thread(pthread_t *thread, void *(*run)(void *), void *context);

/* Whether @thread ended, and is joined, within about @ms. Time in which nothing ran is not counted. */
bool join_within(pthread_t thread, unsigned int ms);

/* A file of /proc whose reading needs a lock that a measured task may hold for ever. */
struct slow_read;

/*
 * The text of @path, to free(); or NULL if it is empty or does not come soon. *@stuck, at first
 * NULL, keeps a read that has not ended, and no other is begun until it has.
 */
char *read_unless_stuck(struct slow_read **stuck, const char *path);

/* Likewise open_regular(), for a path whose lookup needs that lock. */
int open_unless_stuck(struct slow_read **stuck, const char *path, struct stat *status);

/* Takes NULL too. */
void slow_read_abandon(struct slow_read *read);

#endif
