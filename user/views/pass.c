// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <errno.h>
#include <limits.h>

#include "export/description.h"
#include "export/json_parts.h"
#include "lib/marks.h"
#include "views/pass.h"

static const struct stream {
	unsigned int flag;
	const char *name; /* and the option that records it */
} streams[] = {
	{ LATMON_CONFIG_SAMPLES, "samples" },
	{ LATMON_CONFIG_SWITCHES, "switches" },
	{ LATMON_CONFIG_SYSCALLS, "syscalls" },
	{ CAPTURE_SCOPES, "scopes" },
};

static const struct stream *missing_stream(const struct pass *pass, const struct view *view)
{
	unsigned int missing = view->needs & ~capture_info(pass->capture)->description.config.flags;

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++)
		if (missing & streams[i].flag)
			return &streams[i];
	return NULL;
}

int pass_check(const struct pass *pass, const struct view *view, struct error *error)
{
	const struct stream *stream = missing_stream(pass, view);

	if (!stream)
		return 0;
	return error_set(error, ENODATA,
			 "this %s has no %s, which the %s view needs; use 'latmon record --%s'",
			 capture_info(pass->capture)->is_dump ? "dump" : "capture", stream->name,
			 view->name, stream->name);
}

int pass_add(struct pass *pass, const struct view *view, const struct view_env *output,
	     struct error *error)
{
	struct pass_view *added = &pass->views[pass->count];
	int err = pass_check(pass, view, error);

	assert(pass->count < PASS_MAX_VIEWS);
	if (err)
		return err;
	*added = (struct pass_view){ .view = view, .env = *output };
	added->env.info = capture_info(pass->capture);
	added->env.names = capture_names(pass->capture);
	added->env.stats = &pass->stats;
	added->state = view->create(&added->env);
	if (!added->state)
		return error_no_memory(error);
	pass->count++;
	return 0;
}

/* A view that streams stops the reading once its output fails, as when head(1) has had enough. */
static int check_output(const struct pass_view *view, struct error *error)
{
	if (!view->env.out || !ferror(view->env.out))
		return 0;
	return error_set(error, errno ?: EIO, "cannot write the output: %m");
}

static int offer_record(void *context, const struct latmon_record *record)
{
	struct pass *pass = context;
	unsigned int bit = record->type < sizeof(bit) * CHAR_BIT ? RECORD_BIT(record->type) : 0;

	if (bit & RECORDS_OUTLIERS)
		pass->worst_ns = MAX(pass->worst_ns, record_delay(record));
	for (struct pass_view *view = pass->views; view < pass->views + pass->count; view++) {
		if (!(view->view->records & bit) || !view->view->record)
			continue;
		if (view->view->record(view->state, record))
			return error_no_memory(pass->error);
		if (view->view->streams && check_output(view, pass->error))
			return -(errno ?: EIO);
	}
	return 0;
}

static int offer_interval(void *context, const struct interval *interval)
{
	struct pass *pass = context;
	int err = stats_add_interval(&pass->stats, interval);

	if (!err)
		pass->worst_ns = MAX(pass->worst_ns, stats_worst(&pass->stats));
	for (struct pass_view *view = pass->views; view < pass->views + pass->count && !err; view++)
		if (view->view->interval)
			err = view->view->interval(view->state, interval);
	return err ? error_no_memory(pass->error) : 0;
}

static void show_progress(void *context, uint64_t bytes_read)
{
	struct pass *pass = context;

	if (pass->progress)
		pass->progress(pass->progress_context, bytes_read);
}

int pass_run(struct pass *pass, struct error *error)
{
	const struct capture_sink sink = { pass, offer_record, offer_interval, show_progress };

	pass->error = error;
	return capture_read(pass->capture, &sink, error);
}

int pass_write(struct pass_view *view, struct error *error)
{
	const struct view_env *env = &view->env;
	int err;

	if (env->format == FORMAT_JSON && view->view->json) {
		json_t *document = json_put(view->view->json(view->state), "capture",
					    json_of_capture(env->info));

		err = json_write_line(env->out, document) ? error_no_memory(error) : 0;
	} else {
		err = view->view->finish(view->state, error);
	}
	if (err)
		return err;
	fflush(env->out);
	return check_output(view, error);
}

void pass_clear(struct pass *pass)
{
	while (pass->count) {
		struct pass_view *view = &pass->views[--pass->count];

		view->view->destroy(view->state);
	}
	stats_clear(&pass->stats);
}
