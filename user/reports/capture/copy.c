// SPDX-License-Identifier: GPL-2.0
/* Writes what it reads as a new capture. A dump must come through a narrower. */
#include "base/alloc.h"
#include "reports/view.h"
#include "source/capture/writer.h"

struct copy {
	const struct view_env *env;
	struct capture_writer *writer;
	struct user_frames frames;
	struct error error;
	int err; /* the first */
};

/* A file's user frames are ids already. */
static void keep_frames(void *context __maybe_unused, struct latmon_sample *sample __maybe_unused,
			__u64 *frames __maybe_unused)
{
}

static void *create(const struct view_env *env)
{
	struct capture_description description = env->info->description;
	struct copy *copy = xcalloc(1, sizeof(*copy));

	/* That is how an older reader knows that the histograms hold only outliers. */
	if (capture_outliers_only(env->info))
		description.config.flags |= LATMON_CONFIG_OVERWRITE;
	copy->env = env;
	copy->frames = (struct user_frames){ env->names->context, keep_frames, env->names->symbol };
	copy->err = capture_writer_open(&copy->writer, fileno(env->out), &description, env->names,
					&copy->frames, &copy->error);
	return copy;
}

static void add_record(void *state, const struct latmon_record *record)
{
	struct copy *copy = state;

	copy->err = copy->err ?: capture_write_record(copy->writer, record, &copy->error);
}

static void add_interval(void *state, const struct interval *interval)
{
	struct copy *copy = state;

	copy->err = copy->err ?: capture_write_interval(copy->writer, interval, &copy->error);
}

/* The copy of a file that is not whole is cut short, so that it passes no gate either. */
static int finish(void *state, struct error *error)
{
	struct copy *copy = state;
	const struct capture_info *info = copy->env->info;

	if (info->cut || info->unended || info->headless || info->has_trailer || info->skipped)
		copy->err = copy->err ?: capture_writer_flush(copy->writer, &copy->error);
	else
		copy->err = copy->err ?: capture_writer_finish(copy->writer, &copy->error);
	if (copy->err)
		*error = copy->error;
	return copy->err;
}

static void destroy(void *state)
{
	struct copy *copy = state;

	capture_writer_free(copy->writer);
	free(copy);
}

const struct view copy_view = {
	.name = "saved capture",
	.formats = FORMAT_BIT(FORMAT_TEXT),
	.records = ~0U,
	.create = create,
	.add_record = add_record,
	.add_interval = add_interval,
	.finish = finish,
	.destroy = destroy,
};
