// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"
#include "reading.h"

static int keep_record(void *context, const struct latmon_record *record)
{
	struct reading *reading = context;

	assert_true(record_is_valid(record, record->size));
	if (powerof2(reading->count)) {
		void *grown =
			reallocarray(reading->records, 2 * reading->count + 1, sizeof(void *));

		assert_non_null(grown);
		reading->records = grown;
	}
	reading->records[reading->count++] = record_copy(record);
	return 0;
}

static int keep_interval(void *context, const struct interval *interval)
{
	struct reading *reading = context;

	reading->intervals++;
	if (reading->check_interval)
		reading->check_interval(interval);
	stats_add_interval(&reading->stats, interval);
	return 0;
}

void read_bytes(struct reading *reading, const void *bytes, size_t size)
{
	const struct sink sink = { reading, NULL, keep_record, keep_interval };
	int fd = memfd_create("reading", 0);

	assert_int_equal(pwrite(fd, bytes, size, 0), size);
	reading->result = capture_open(&reading->capture, fd, &reading->error);
	if (!reading->result) {
		struct source *source = capture_source(reading->capture);

		reading->result = source->read(source, &sink, &reading->error);
	}
	close(fd);
}

void reading_clear(struct reading *reading)
{
	while (reading->count)
		free(reading->records[--reading->count]);
	free(reading->records);
	stats_clear(&reading->stats);
	capture_close(reading->capture);
	memset(reading, 0, sizeof(*reading));
}

uint8_t *take_contents(int fd, size_t *size)
{
	uint8_t *bytes;

	*size = lseek(fd, 0, SEEK_END);
	bytes = malloc(*size);
	assert_int_equal(pread(fd, bytes, *size, 0), *size);
	close(fd);
	return bytes;
}
