/* SPDX-License-Identifier: GPL-2.0 */
/* A file or a pipe that is being read. A failed read counts as the end, until input_check(). */
#ifndef LATMON_SOURCE_INPUT_H
#define LATMON_SOURCE_INPUT_H

#include <errno.h>
#include <stdio.h>

#include "base/error.h"

struct input {
	FILE *file;
	uint64_t position; /* ftell() fails on a pipe */
};

/* Returns fewer than @size only at the end. */
static inline size_t input_read(struct input *input, void *bytes, size_t size)
{
	size = fread_unlocked(bytes, 1, size, input->file);
	input->position += size;
	return size;
}

static inline int input_byte(struct input *input)
{
	const int byte = getc_unlocked(input->file);

	input->position += byte != EOF;
	return byte;
}

/* After a power cut, a file can have its full length with zeros for what never reached the disk. */
static inline bool input_ends_in_zeros(struct input *input)
{
	int byte;

	do {
		byte = input_byte(input);
	} while (!byte);
	return byte == EOF;
}

/* Fails if the latest read has. */
static inline int input_check(const struct input *input, struct error *error)
{
	return ferror(input->file) ? error_set(error, errno, "cannot read it: %m") : 0;
}

#endif
