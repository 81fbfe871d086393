// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the capture of made_up_samples.h to standard output, for tests without a kernel. With the
 * argument "deepest", "odd" or "many" it holds those samples instead.
 */
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "../unit/made_up_samples.h"
#include "source/capture/writer.h"

static void keep_frames(void *context __maybe_unused, struct latmon_sample *sample __maybe_unused,
			__u64 *frames __maybe_unused)
{
}

static struct error error;

static int write_record(void *writer, const struct latmon_record *record)
{
	return capture_write_record(writer, record, &error);
}

static int write_samples(const char *which, struct capture_writer *writer)
{
	if (!strcmp(which, "deepest"))
		return made_up_deepest_sample(write_record, writer);
	if (!strcmp(which, "odd"))
		return made_up_odd_samples(write_record, writer);
	if (!strcmp(which, "many"))
		return made_up_many_samples(write_record, writer);
	return made_up_samples(write_record, writer);
}

int main(int argc, char **argv)
{
	const struct user_frames frames = { NULL, keep_frames, made_up_names.symbol };
	struct capture_description description = {
		.config = { .flags = LATMON_CONFIG_SAMPLES, .period_ns = 1000000 },
		.cpus = { { 3 } },
	};
	struct capture_writer *writer;

	if (capture_writer_open(&writer, STDOUT_FILENO, &description, &made_up_names, &frames,
				&error) ||
	    write_samples(argc > 1 ? argv[1] : "", writer) || capture_writer_finish(writer, &error))
		errx(1, "%s", error.message);
	capture_writer_free(writer);
	return 0;
}
