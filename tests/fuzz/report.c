// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report.h"
#include "reports/view.h"
#include "source/reader.h"

int memory_file(const uint8_t *data, size_t size)
{
	int fd = memfd_create("fuzz", 0);

	if (fd < 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return fd;
}

static const struct view *choose_view(size_t choice, enum format *format)
{
	size_t count = 1;
	const struct view *view;

	while (views[count])
		count++;
	view = views[choice % count];
	for (choice /= count; !(view->formats & FORMAT_BIT(choice % FORMAT_COUNT));)
		choice++;
	*format = choice % FORMAT_COUNT;
	return view;
}

static const struct view *chosen;

/* The reader promises this to every view. */
static void check_record(void *state, const struct latmon_record *record)
{
	if (!record_is_valid(record, record->size) || record->cpu >= CPUSET_LIMIT)
		abort();
	view_add_record(chosen, state, record);
}

static int run_view(struct source *source, struct report *report, struct error *error)
{
	struct view checked;
	int err;

	if (view_check_streams(chosen, &source->info, error)) {
		chosen = views[0];
		report->env.format = FORMAT_TEXT;
	}
	checked = *chosen;
	checked.records = ~0U;
	checked.add_record = check_record;
	report->view = &checked;
	err = report_read(report, source, error) ?: report_write(report, error);
	report_clear(report);
	return err;
}

void report_on(const uint8_t *data, size_t size)
{
	struct report report = { .env = { .out = fopen("/dev/null", "we"), .row_limit = 3 } };
	int fd = memory_file(data, size), err;
	struct capture *capture = NULL;
	struct error error = {};

	chosen = choose_view(size, &report.env.format);
	err = capture_open(&capture, fd, &error);
	err = err ?: run_view(capture_source(capture), &report, &error);
	if (err && !*error.message)
		abort();
	capture_close(capture);
	fclose(report.env.out);
	close(fd);
}
