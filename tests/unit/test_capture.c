// SPDX-License-Identifier: GPL-2.0
/* What goes into a capture comes out again, and a spoiled file never passes for a sound one. */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"
#include "reports/view.h"
#include "source/capture/blocks.h"
#include "source/capture/format.h"
#include "source/capture/writer.h"
#include "reading.h"
#include "sample_wait.h"

#define BINS 500

static const struct capture_description description = {
	.start_ns = 1000,
	.realtime_ns = 1700000000000000000,
	.config = { .size = sizeof(struct latmon_config),
		    .flags = LATMON_CONFIG_SWITCHES | LATMON_CONFIG_INTERRUPTIONS |
			     LATMON_CONFIG_CYCLES,
		    .period_ns = 1000000,
		    .threshold_ns = { 1, LATMON_NEVER, 3 },
		    .ring_size = 4096,
		    .microsecond_bins = BINS,
		    .deadline_ns = 5,
		    .loop_object = LATMON_NEVER,
		    .loop_syscall = 6 },
	.cpus.bits = { [0] = 5, [CPUSET_LIMIT / 8 - 1] = 0x80 },
	.host = "db7",
	.kernel = "6.12.0",
	.architecture = "aarch64",
	.preemption = "rt",
	.recorder = "0.1",
	.filter = "process 1",
	.command = "sleep \xff",
};

static struct capture_writer *writer;
static struct reading reading;
static struct error error;
static uint8_t *file;
static size_t file_size;
static int fd;

static void begin(const struct user_frames *hook)
{
	fd = memfd_create("capture", 0);
	assert_int_equal(
		capture_writer_open(&writer, fd, &description, &sample_names, hook, &error), 0);
}

static void put(const void *record)
{
	assert_int_equal(capture_write_record(writer, record, &error), 0);
}

static void end(void)
{
	assert_int_equal(capture_writer_finish(writer, &error), 0);
	free(file);
	file = take_contents(fd, &file_size);
	assert_int_equal(capture_writer_size(writer), file_size);
	capture_writer_free(writer);
}

static int reread(size_t size)
{
	reading_clear(&reading);
	read_bytes(&reading, file, size);
	return reading.result;
}

static uint64_t any_number(void)
{
	return ((uint64_t)random() << 33 ^ random_below(1ULL << 62)) >> random_below(64);
}

/* Far more tasks than slots, so that they evict each other. */
static struct latmon_task any_task(void)
{
	unsigned int id = random_below(random_below(2) ? 4 : 10 * CAPTURE_SLOTS);
	struct latmon_task task = { id % 7 ? id : LATMON_NONE, id / 2,		"", id % 9,
				    (__s16)(id % 141 - 1),     random_below(2), 0,  0 };

	snprintf(task.comm, sizeof(task.comm), "fifteen-b%06u", id);
	return task;
}

TEST(switches_come_back_exactly)
{
	static struct latmon_switch switches[100000];

	begin(NULL);
	for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
		bool moved = random_below(2);

		switches[i] = (struct latmon_switch){
			.header = { LATMON_RECORD_SWITCH, sizeof(*switches),
				    random_below(CPUSET_LIMIT) },
			.time_ns = any_number(),
			.wait_ns = any_number(),
			.off_cpu_ns = any_number(),
			.prev = i && random_below(2) ? switches[i - 1].next : any_task(),
			.next = any_task(),
			.waker_tid = any_task().tid,
			.waker_cpu = random_below(5) - 1,
			.flags = any_number(),
			.from_cpu = moved ? random_below(5) - 1 : 0,
			.moved_ns = moved ? any_number() | 1 : 0,
		};
		if (random_below(2))
			put(&switches[i]);
		else
			assert_int_equal(capture_write_live_switch(writer, &switches[i], &error),
					 0);
	}
	end();
	assert_int_equal(reread(file_size), 0);
	assert_int_equal(reading.count, ARRAY_SIZE(switches));
	for (size_t i = 0; i < reading.count; i++)
		assert_memory_equal(reading.records[i], &switches[i], sizeof(*switches));
	assert_memory_equal(&capture_info(reading.capture)->description, &description,
			    sizeof(description));
}

TEST(a_wait_keeps_its_causes_and_names)
{
	struct sample_wait sample = sample_wait();
	const struct names *names;
	struct cpu_quota quota;

	sample.causes[1].stack = sample_stack;
	sample.causes[0].tasks = 500;
	sample.causes[1].mixed = LATMON_MIXED_CPU;
	begin(NULL);
	put(&sample);
	end();
	assert_int_equal(reread(file_size), 0);
	names = capture_names(reading.capture);
	assert_memory_equal(reading.records[0], &sample, sizeof(sample));
	assert_string_equal(names_symbol(names, 0)->module, "stall");
	assert_string_equal(names_symbol(names, 1)->function, "vfs_write");
	assert_string_equal(names_cgroup(names, BACKUP_CGROUP), "/system.slice/backup.service");
	assert_true(names->cgroup_quota(names->context, BACKUP_CGROUP, &quota));
	assert_int_equal(quota.quota_ns, 10000000);
	assert_false(names->cgroup_quota(names->context, ROOT_CGROUP, &quota));
}

static const struct sample_stall {
	struct latmon_stall stall;
	struct latmon_task holders[2];
	__u64 frames[2];
	struct latmon_cause cause;
	__u64 holder_frame;
} sample_stall = {
	.stall = { .wait = { .header = { LATMON_RECORD_STALL, sizeof(sample_stall), 1 },
			     .time_ns = 7,
			     .wait_ns = 6,
			     .kind = LATMON_KIND_STALL,
			     .flags = LATMON_STALL_USER_LOCK,
			     .cause_offset = offsetof(struct sample_stall, cause),
			     .cause_size = sizeof(struct latmon_cause),
			     .cause_count = 1 },
		   .excused_ns = 2,
		   .limit_bytes = 3,
		   .syscall = LATMON_NONE,
		   .reason = LATMON_CAUSE_LOCK,
		   .circle = 5,
		   .kernel = { offsetof(struct sample_stall, frames), 1 },
		   .user = { offsetof(struct sample_stall, frames[1]), 1 },
		   .holder_offset = offsetof(struct sample_stall, holders),
		   .holder_size = sizeof(struct latmon_task),
		   .holder_count = 2 },
	.holders = { { .tid = 8, .comm = "logger", .boost = 70 }, { .tid = 9 } },
	.frames = { 0, 1 },
	.cause = { .ns = 6,
		   .type = LATMON_CAUSE_SLEEP,
		   .user_stack = { offsetof(struct sample_stall, holder_frame), 1 },
		   .syscall = 35,
		   .via = { 8, LATMON_NONE, 9 } },
	.holder_frame = 2,
};

TEST(a_stall_keeps_its_holders_and_stacks)
{
	struct sample_stall crowded = sample_stall;

	begin(NULL);
	put(&sample_stall);
	end();
	assert_int_equal(reread(file_size), 0);
	assert_memory_equal(reading.records[0], &sample_stall, sizeof(sample_stall));
	assert_true(names_symbol(capture_names(reading.capture), 2)->user);

	assert_true(record_is_valid(&crowded.stall.wait.header, sizeof(crowded)));
	crowded.stall.holder_size = 0;
	assert_false(record_is_valid(&crowded.stall.wait.header, sizeof(crowded)));
}

static const struct sample_cycle {
	struct latmon_cycle cycle;
	struct latmon_task stage;
	struct latmon_cause causes[2];
	__u64 frame;
} sample_cycle = {
	.cycle = { .wait = { .header = { LATMON_RECORD_CYCLE, sizeof(sample_cycle), 1 },
			     .time_ns = 1900,
			     .wait_ns = 8,
			     .task = { .tid = 7, .comm = "loop" },
			     .kind = LATMON_KIND_CYCLE,
			     .flags = LATMON_WAIT_UNFINISHED,
			     .cause_offset = offsetof(struct sample_cycle, causes),
			     .cause_size = sizeof(struct latmon_cause),
			     .cause_count = 2 },
		   .release_ns = 1800,
		   .deadline_ns = 5,
		   .syscall = 230,
		   .holder_offset = offsetof(struct sample_cycle, stage),
		   .holder_size = sizeof(struct latmon_task),
		   .holder_count = 1 },
	.stage = { .tid = 8, .comm = "reader" },
	.causes = { { .ns = 6,
		      .task = { .tid = 8, .comm = "reader" },
		      .type = LATMON_CAUSE_RUNNING,
		      .user_stack = { offsetof(struct sample_cycle, frame), 1 },
		      .syscall = LATMON_NONE,
		      .via = { 8 } },
		    { .ns = 2, .type = LATMON_CAUSE_SLACK, .syscall = LATMON_NONE } },
};

static const struct latmon_request request = { { LATMON_RECORD_REQUEST, sizeof(request), 1 },
					       8,
					       { .tid = 7, .comm = "loop" } };

static struct sample_wait sample_interruption(void)
{
	struct sample_wait sample = sample_wait();

	sample.wait.header.type = LATMON_RECORD_INTERRUPTION;
	sample.wait.kind = LATMON_KIND_INTERRUPTION;
	sample.wait.time_ns = 4;
	sample.wait.waker = (struct latmon_waker){};
	sample.causes[1] = (struct latmon_cause){
		.ns = 1, .type = LATMON_CAUSE_IRQ, .name = "local_timer", .stack = sample_stack
	};
	return sample;
}

TEST(cycles_interruptions_and_requests_come_back_exactly)
{
	const struct sample_wait interruption = sample_interruption();

	begin(NULL);
	put(&sample_cycle);
	put(&request);
	end();
	assert_int_equal(reread(file_size), 0);
	assert_memory_equal(reading.records[0], &sample_cycle, sizeof(sample_cycle));
	assert_memory_equal(reading.records[1], &request, sizeof(request));
	begin(NULL);
	put(&interruption);
	end();
	assert_int_equal(reread(file_size), 0);
	assert_memory_equal(reading.records[0], &interruption, sizeof(interruption));
}

TEST(stolen_time_and_causes_of_a_later_module_come_back)
{
	struct sample_wait sample = sample_wait();

	sample.causes[0] = (struct latmon_cause){ .ns = 1, .type = LATMON_CAUSE_STOLEN };
	sample.causes[1].type = 200;
	sample.causes[1].stack = sample_stack;
	sample.wait.kind = LATMON_MAX_KINDS - 1;
	begin(NULL);
	put(&sample);
	end();
	assert_int_equal(reread(file_size), 0);
	assert_memory_equal(reading.records[0], &sample, sizeof(sample));
}

TEST(an_older_tick_has_its_stack_in_the_place_of_newer_fields)
{
	struct latmon_tick tick = { { LATMON_RECORD_TICK, sizeof(tick), 0 }, .late_ns = 9 };
	const struct latmon_tick *back;

	tick.stack = (struct latmon_stack){ offsetof(struct latmon_tick, cause_offset), 1 };
	tick.cause_count = 1; /* a part of its one frame */
	assert_true(record_is_valid(&tick.header, sizeof(tick)));
	assert_int_equal(outlier_cause_count(&tick.header), 0);
	begin(NULL);
	put(&tick);
	end();
	assert_int_equal(reread(file_size), 0);
	back = record_as_tick(reading.records[0]);
	assert_true(back->late_ns == 9 && back->stack.depth == 1 && !back->cause_count);
}

TEST(sampled_waits_throttlings_and_losses_of_either_length_come_back)
{
	const struct latmon_wait_sample share = {
		.header = { LATMON_RECORD_WAIT_SAMPLE, sizeof(share), 1 },
		.time_ns = 2,
		.task = any_task(),
		.cause = sample_wait().causes[0],
		.kind = LATMON_KIND_PREEMPTED,
	};
	const struct latmon_throttle throttle = {
		{ LATMON_RECORD_THROTTLE, sizeof(throttle), 1 }, 3, 4, ROOT_CGROUP
	};
	const struct latmon_lost lost = { { LATMON_RECORD_LOST, sizeof(lost), 1 }, 5, 7, 6 };
	struct latmon_lost older = lost;

	older.header.size = offsetof(struct latmon_lost, thinned);
	begin(NULL);
	put(&share);
	put(&throttle);
	put(&lost);
	put(&older);
	end();
	assert_int_equal(reread(file_size), 0);
	assert_memory_equal(reading.records[0], &share, sizeof(share));
	assert_memory_equal(reading.records[1], &throttle, sizeof(throttle));
	assert_memory_equal(reading.records[2], &lost, sizeof(lost));
	assert_int_equal(record_gap(reading.records[3]), 7);
	assert_non_null(names_cgroup(capture_names(reading.capture), BACKUP_CGROUP));
	assert_non_null(names_cgroup(capture_names(reading.capture), ROOT_CGROUP));
}

/* The bytes of @record's entry, after @before if that is not NULL. */
static struct wire_out entry_after(const void *before, const void *record)
{
	struct input input = {};
	struct block_reader blocks = { .input = &input };
	struct wire_in payload = {}, entry = {};
	struct wire_out copy = {};
	uint32_t type = 0;

	begin(NULL);
	if (before)
		put(before);
	put(record);
	end();
	input.file = fmemopen(file, file_size, "r");
	assert_int_equal(block_read_signature(&blocks, &error), 0);
	while (type != BLOCK_RECORDS)
		assert_int_equal(block_read(&blocks, &type, &error), 1);
	assert_int_equal(block_unpack(&blocks, &payload, &error), 0);
	while (wire_get(&payload))
		entry = wire_get_bytes(&payload);
	wire_put_bytes(&copy, entry.at, wire_left(&entry));
	block_reader_clear(&blocks);
	fclose(input.file);
	return copy;
}

TEST(a_reader_that_skips_the_newer_entries_keeps_the_time)
{
	const struct latmon_wait_sample share = {
		.header = { LATMON_RECORD_WAIT_SAMPLE, sizeof(share), 0 }, .time_ns = 5
	};
	const struct latmon_throttle throttle = {
		{ LATMON_RECORD_THROTTLE, sizeof(throttle), 0 }, 6, 1, 0
	};
	const struct latmon_period period = { { LATMON_RECORD_PERIOD, sizeof(period), 0 }, 9, 0 };
	const struct sample_wait interruption = sample_interruption();
	const void *const newer[] = { &share,	     &throttle,	    &sample_stall,
				      &interruption, &sample_cycle, &request };
	struct wire_out alone = entry_after(NULL, &period);

	for (size_t i = 0; i < ARRAY_SIZE(newer); i++) {
		struct wire_out later = entry_after(newer[i], &period);

		assert_memory_equal(later.bytes, alone.bytes, alone.length);
		wire_out_clear(&later);
	}
	wire_out_clear(&alone);
}

static void keep_the_leaf(void *context __maybe_unused, struct latmon_sample *sample, __u64 *frames)
{
	frames[0] = 1; /* also the number of a kernel frame */
	sample->user.depth = 1;
	sample->flags |= LATMON_SAMPLE_USER_CUT;
}

static const struct symbol *name_the_leaf(void *context __maybe_unused, uint64_t id __maybe_unused)
{
	static const struct symbol leaf = { "hot", "/bin/app", "abcd", "app.c", 0x1234, 56, false };

	return &leaf;
}

TEST(user_frames_pass_through_the_hook)
{
	const struct user_frames hook = { .rewrite = keep_the_leaf, .symbol = name_the_leaf };
	const struct {
		struct latmon_sample sample;
		__u64 frames[3];
	} block = { { { LATMON_RECORD_BLOCK, sizeof(block), 1 },
		      2,
		      3,
		      4,
		      5,
		      6,
		      any_task(),
		      { sizeof(block.sample), 1 },
		      { sizeof(block.sample) + 8, 2 },
		      0,
		      0 },
		    { 1, 0x401000, 0x402000 } };
	const struct symbol *kernel, *user;
	const struct latmon_sample *back;

	begin(&hook);
	put(&block);
	end();
	assert_int_equal(reread(file_size), 0);
	back = record_as_sample(reading.records[0]);
	assert_int_equal(back->header.type, LATMON_RECORD_BLOCK);
	assert_memory_equal(&back->time_ns, &block.sample.time_ns,
			    5 * sizeof(__u64) + sizeof(back->task));
	assert_int_equal(back->flags, LATMON_SAMPLE_USER_CUT);
	assert_int_equal(back->user.depth, 1);
	kernel = names_symbol(capture_names(reading.capture),
			      *record_frames(&back->header, back->kernel));
	user = names_symbol(capture_names(reading.capture),
			    *record_frames(&back->header, back->user));
	assert_string_equal(kernel->function, "vfs_write");
	assert_string_equal(user->function, "hot");
	assert_string_equal(user->build_id, "abcd");
	assert_true(user->user && !kernel->user && user->address == 0x1234 && user->line == 56);
}

TEST(period_changes_losses_and_unknown_records_are_kept)
{
	const struct latmon_lost lost = { { LATMON_RECORD_LOST, sizeof(lost), 2 }, 9000, 17, 0 };
	const struct latmon_lost unknown = { { 200, sizeof(unknown), 2 }, 9500, 0xfeed, 0 };
	const struct capture_info *info;

	begin(NULL);
	for (unsigned int cpu = 0; cpu < 3; cpu++)
		put(&(struct latmon_period){
			{ LATMON_RECORD_PERIOD, sizeof(struct latmon_period), cpu },
			5000 + cpu,
			250000 });
	put(&lost);
	put(&unknown);
	end();
	assert_int_equal(reread(file_size), 0);
	info = capture_info(reading.capture);
	assert_int_equal(info->period_change_count, 1);
	assert_int_equal(info->period_changes[0].time_ns, 5000);
	assert_int_equal(info->period_ns, 250000);
	assert_int_equal(info->lost, 17);
	assert_int_equal(info->end_ns, 9500);
	assert_memory_equal(reading.records[4], &unknown, sizeof(unknown));
}

static const struct latmon_cpu_stats cpu_stats = {
	3,
	0,
	4,
	5,
	6,
	7,
	{ [0] = { 8, 9, 10, { [0] = 1, [LATMON_BUCKETS - 1] = UINT64_MAX / 2 } },
	  [3].min_ns = LATMON_NEVER },
	{ 22, [LATMON_REASONS - 1] = 23 },
	24,
	{ { 25, 26, 27, { [5] = 28 } }, { 35, 36, 37, { [7] = 38 } } },
};
static const struct latmon_row row = {
	11,
	{ .tid = 12, .comm = "row" },
	{ [2] = { 13, 14, 15, { [LATMON_ROW_BUCKETS - 1] = UINT32_MAX } } },
	{ [1] = 29 },
	{ { 30, 31, 32, { [6] = 33 } }, { 39, 40, 41, { [8] = 42 } } },
};
static const struct latmon_loop loop = {
	43,
	{ .tid = 7, .comm = "loop" },
	44,
	UINT64_MAX,
	45,
	46,
	47,
	48,
	230,
	LATMON_LOOP_FUTEX,
	{ 49, 50, 51, { [LATMON_SYSCALL_BUCKETS - 1] = UINT32_MAX } },
};
static const struct {
	__u32 cpu, count;
	__u64 overflows, bins[BINS];
} microseconds = { 3, BINS, 16, { [7] = 17, [BINS - 1] = 18 } };
static const struct latmon_snapshot snapshot = {
	.size = sizeof(snapshot),
	.start_ns = 1000,
	.end_ns = 2000,
	.untracked = 19,
	.unfinished = 20,
	.failed_cpus = 21,
	.stalled = 34,
	.overdue = 52,
	.unfollowed = 53,
};

static void put_interval(void)
{
	const struct sample_wait unfinished = sample_wait();
	const struct interval interval = {
		.snapshot = snapshot,
		.cpus = &cpu_stats,
		.cpu_count = 1,
		.rows = &row,
		.row_count = 1,
		.unfinished = { &unfinished.wait },
		.unfinished_count = 1,
		.stalled = { &sample_stall.stall.wait },
		.stalled_count = 1,
		.overdue = { &sample_cycle.cycle.wait },
		.overdue_count = 1,
		.loops = &loop,
		.loop_count = 1,
		.microseconds = &microseconds,
		.microseconds_count = 1,
		.microseconds_stride = sizeof(microseconds),
	};

	assert_int_equal(capture_write_interval(writer, &interval, &error), 0);
}

static void check_interval(const struct interval *interval)
{
	assert_memory_equal(&interval->snapshot, &snapshot, sizeof(snapshot));
	assert_true(interval->cpu_count == 1 && interval->row_count == 1);
	assert_true(interval->unfinished_count == 1 && interval->microseconds_count == 1);
	assert_memory_equal(interval->cpus, &cpu_stats, sizeof(cpu_stats));
	assert_memory_equal(interval->rows, &row, sizeof(row));
	assert_memory_equal(interval_microseconds(interval, 0), &microseconds,
			    sizeof(microseconds));
	assert_string_equal(record_cause(interval->unfinished[0], 1)->task.comm, "indexer");
	assert_true(interval->stalled_count == 1 && interval->stalled[0]->wait_ns == 6);
	assert_true(interval->overdue_count == 1 && interval->loop_count == 1);
	assert_memory_equal(interval->overdue[0], &sample_cycle.cycle, sizeof(sample_cycle.cycle));
	assert_memory_equal(interval->loops, &loop, sizeof(loop));
}

/* Three seconds of one wait each. @ends gets the file's size after each. */
static void write_seconds(size_t ends[3])
{
	const struct sample_wait sample = sample_wait();

	begin(NULL);
	for (int i = 0; i < 3; i++) {
		put(&sample);
		put_interval();
		ends[i] = capture_writer_size(writer);
	}
	end();
}

TEST(intervals_come_back_exactly)
{
	size_t ends[3];

	write_seconds(ends);
	reading_clear(&reading);
	reading.check_interval = check_interval;
	read_bytes(&reading, file, file_size);
	assert_int_equal(reading.intervals, 3);
	assert_false(capture_info(reading.capture)->cut);
}

TEST(every_cut_gives_the_whole_blocks_before_it)
{
	size_t ends[3];

	write_seconds(ends);
	for (size_t size = 1; size < file_size; size++) {
		size_t whole = (size >= ends[0]) + (size >= ends[1]) + (size >= ends[2]);

		if (reread(size)) {
			assert_false(reading.capture || whole);
			assert_mentions(reading.error.message, "cut short");
			continue;
		}
		assert_true(capture_info(reading.capture)->cut);
		assert_int_equal(reading.count, whole);
		assert_int_equal(reading.intervals, whole);
	}
}

TEST(a_tail_of_zeros_is_a_cut)
{
	size_t ends[3];

	write_seconds(ends);
	for (size_t from = ends[2] - 8; from >= ends[1]; from--) {
		memset(file + from, 0, file_size - from);
		assert_int_equal(reread(file_size), 0);
		assert_true(capture_info(reading.capture)->cut);
		assert_int_equal(reading.count, 2);
	}
}

TEST(every_changed_byte_is_noticed)
{
	size_t ends[3];

	write_seconds(ends);
	for (size_t at = 0; at < file_size; at++) {
		uint8_t bit = 1 << random_below(8);

		file[at] ^= bit;
		assert_true(reread(file_size) ||
			    (at >= ends[2] && capture_info(reading.capture)->cut));
		file[at] ^= bit;
	}
	memmove(file + ends[0], file + ends[1], file_size - ends[1]);
	assert_int_equal(reread(file_size - (ends[1] - ends[0])), -EBADMSG);
	assert_mentions(reading.error.message, "missing");
}

/* A capture with an empty description, a block of @type, and an end. */
static int read_block_of(uint32_t type, const void *payload, size_t size)
{
	struct block_writer blocks = { .fd = memfd_create("blocks", 0) };
	struct wire_out out = {};

	assert_int_equal(block_write(&blocks, BLOCK_DESCRIPTION, &out, &error), 0);
	memcpy(wire_append_zeros(&out, size), payload, size);
	assert_int_equal(block_write(&blocks, type, &out, &error), 0);
	assert_int_equal(block_write(&blocks, BLOCK_END, &out, &error), 0);
	block_writer_clear(&blocks);
	wire_out_clear(&out);
	free(file);
	file = take_contents(blocks.fd, &file_size);
	return reread(file_size);
}

TEST(what_a_later_release_adds_is_skipped)
{
	static const uint8_t entries[] = { 99, 2, 0xff, 0xff, LATMON_RECORD_LOST, 5, 1,
					   20, 7, 42,	42 };

	assert_int_equal(read_block_of(BLOCK_RECORDS, entries, sizeof(entries)), 0);
	assert_int_equal(record_time(reading.records[0]), 10);
	assert_int_equal(capture_info(reading.capture)->lost, 7);
	assert_int_equal(read_block_of(77, entries, sizeof(entries)), 0);
	assert_int_equal(reading.count, 0);
	assert_int_equal(capture_info(reading.capture)->skipped, 1);
	file[CAPTURE_MAGIC_SIZE]++;
	assert_int_equal(reread(file_size), -EPROTONOSUPPORT);
	assert_mentions(reading.error.message, "version 2");
}

TEST(nonsense_under_a_good_checksum_is_refused)
{
	static const uint8_t past_the_end[] = { LATMON_RECORD_LOST, 9, 0 };
	static const uint8_t no_such_cpu[] = { LATMON_RECORD_LOST, 3, 0xff, 0xff, 0x7f };
	static const uint8_t no_such_frame[] = {
		LATMON_RECORD_SAMPLE, 10, 0, 0, 0, 0, 0, 0, 0, 0, 1, 5
	};

	assert_int_equal(read_block_of(BLOCK_RECORDS, past_the_end, sizeof(past_the_end)),
			 -EBADMSG);
	assert_int_equal(read_block_of(BLOCK_RECORDS, no_such_cpu, sizeof(no_such_cpu)), -EBADMSG);
	assert_int_equal(read_block_of(BLOCK_RECORDS, no_such_frame, sizeof(no_such_frame)),
			 -EBADMSG);
}

TEST(too_many_loops_or_stages_are_refused)
{
	static uint8_t loops[2 * (CAPTURE_MAX_LOOPS + 1)];
	struct sample_cycle crowded = sample_cycle;

	for (size_t i = 0; i < sizeof(loops); i += 2)
		loops[i] = ENTRY_LOOP;
	assert_int_equal(read_block_of(BLOCK_RECORDS, loops, sizeof(loops) - 2), 0);
	assert_int_equal(read_block_of(BLOCK_RECORDS, loops, sizeof(loops)), -EBADMSG);
	assert_true(record_is_valid(&crowded.cycle.wait.header, sizeof(crowded)));
	crowded.cycle.holder_count = LATMON_MAX_HOLDERS + 1;
	assert_false(record_is_valid(&crowded.cycle.wait.header, sizeof(crowded)));
}

static void report_in(const struct view *view, enum format format)
{
	struct report report = { .view = view, .env = { .out = tmpfile(), .format = format } };
	const int input = memfd_create("capture", 0);
	struct capture *capture;

	assert_int_equal(pwrite(input, file, file_size, 0), file_size);
	assert_int_equal(capture_open(&capture, input, &error), 0);
	if (!view_check_streams(view, capture_info(capture), &error))
		assert_int_equal(report_read(&report, capture_source(capture), &error) ?:
					 report_write(&report, &error),
				 0);
	report_clear(&report);
	capture_close(capture);
	fclose(report.env.out);
	close(input);
}

TEST(no_view_trips_over_a_kind_that_is_not_its_types)
{
	struct sample_wait wait = sample_wait(), interruption = sample_interruption();
	struct sample_cycle cycle = sample_cycle;

	begin(NULL);
	for (unsigned int kind = 0; kind <= LATMON_MAX_KINDS; kind++) {
		wait.wait.kind = interruption.wait.kind = cycle.cycle.wait.kind = kind;
		cycle.cycle.wait.flags = 0;
		cycle.cycle.release_ns = any_number();
		put(&wait);
		put(&interruption);
		put(&cycle);
	}
	put_interval();
	end();
	for (const struct view *const *view = views; *view; view++)
		for (enum format format = 0; format < FORMAT_COUNT; format++)
			if ((*view)->formats & FORMAT_BIT(format))
				report_in(*view, format);
}

static int clean_up(void **state __maybe_unused)
{
	reading_clear(&reading);
	free(file);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(switches_come_back_exactly),
		cmocka_unit_test(a_wait_keeps_its_causes_and_names),
		cmocka_unit_test(a_stall_keeps_its_holders_and_stacks),
		cmocka_unit_test(cycles_interruptions_and_requests_come_back_exactly),
		cmocka_unit_test(stolen_time_and_causes_of_a_later_module_come_back),
		cmocka_unit_test(an_older_tick_has_its_stack_in_the_place_of_newer_fields),
		cmocka_unit_test(sampled_waits_throttlings_and_losses_of_either_length_come_back),
		cmocka_unit_test(a_reader_that_skips_the_newer_entries_keeps_the_time),
		cmocka_unit_test(user_frames_pass_through_the_hook),
		cmocka_unit_test(period_changes_losses_and_unknown_records_are_kept),
		cmocka_unit_test(intervals_come_back_exactly),
		cmocka_unit_test(every_cut_gives_the_whole_blocks_before_it),
		cmocka_unit_test(a_tail_of_zeros_is_a_cut),
		cmocka_unit_test(every_changed_byte_is_noticed),
		cmocka_unit_test(what_a_later_release_adds_is_skipped),
		cmocka_unit_test(nonsense_under_a_good_checksum_is_refused),
		cmocka_unit_test(too_many_loops_or_stages_are_refused),
		cmocka_unit_test(no_view_trips_over_a_kind_that_is_not_its_types),
	};

	return cmocka_run_group_tests(tests, NULL, clean_up);
}
