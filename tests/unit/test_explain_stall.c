// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cases.h"
#include "base/clock.h"
#include "base/text.h"
#include "reports/events/explain.h"
#include "sample_wait.h"
#include "symbols/files.h"
#include "symbols/namer.h"

#define FUTEX 202

struct sample_stall {
	struct latmon_stall stall;
	struct latmon_cause causes[2];
	struct latmon_task holder;
	__u64 frames[2];
};

/* control waits for logger, which backup keeps off its CPU. */
static struct sample_stall inversion(void)
{
	const struct latmon_task logger = { 415, 412, "logger", ROOT_CGROUP, 89, SCHED_FIFO, 0, 0 };

	return (struct sample_stall){
		.stall = {
			.wait = { .header = { LATMON_RECORD_STALL, sizeof(struct sample_stall), 0 },
				  .wait_ns = 21000000,
				  .task = { 412, 412, "control", ROOT_CGROUP, 19, SCHED_FIFO, 0, 0 },
				  .kind = LATMON_KIND_STALL,
				  .flags = LATMON_STALL_USER_LOCK,
				  .cause_offset = offsetof(struct sample_stall, causes),
				  .cause_size = sizeof(struct latmon_cause),
				  .cause_count = 2 },
			.syscall = FUTEX,
			.reason = LATMON_CAUSE_LOCK,
			.user = { offsetof(struct sample_stall, frames), 2 },
			.holder_offset = offsetof(struct sample_stall, holder),
			.holder_size = sizeof(logger),
			.holder_count = 1,
		},
		.causes = { { .ns = 20000000,
			      .task = { 420, 420, "backup", ROOT_CGROUP, 49, SCHED_FIFO, 0, 0 },
			      .type = LATMON_CAUSE_TASK,
			      .via = { 415 } },
			    { .ns = 1000000, .task = logger, .type = LATMON_CAUSE_LOCK, .syscall = LATMON_NONE } },
		.holder = logger,
		.frames = { 0, 1 },
	};
}

static void keep_line(void *context, enum line_role role __maybe_unused, const char *text)
{
	struct printed_text *lines = context;

	text_append(lines->text, sizeof(lines->text), "%s\n", text);
}

static struct remedy remedy_of(const struct sample_stall *sample)
{
	return record_remedy(&sample->stall.wait.header, &sample_names);
}

TEST(an_inversion_names_the_holder_and_the_hog)
{
	const struct sample_stall sample = inversion();
	struct printed_text lines = { "" };

	assert_true(record_is_valid(&sample.stall.wait.header, sizeof(sample)));
	explain_record(&sample.stall.wait.header, &sample_names, keep_line, &lines);
	assert_string_equal(
		lines.text,
		"control 412 (FIFO 80) stalled 21.00 ms on a lock held by logger 415 (FIFO 10)\n"
		"  20.00 ms  95%  task  backup 420 (FIFO 50), which kept logger off its CPU\n"
		"   1.00 ms   5%  lock  logger 415 ran while holding it\n"
		"  in spin < vfs_write\n"
		"  remedy: priority inversion; give the mutex PTHREAD_PRIO_INHERIT\n");
}

TEST(inheritance_is_advised_only_where_it_would_help)
{
	struct sample_stall samples[6];

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		samples[i] = inversion();
	samples[0].stall.wait.flags |= LATMON_STALL_INHERITS;
	samples[1].stall.wait.flags = 0;
	samples[2].causes[0].task.prio = samples[2].stall.wait.task.prio;
	samples[3].causes[0].via[0] = 0;
	samples[4].causes[0].via[1] = 416;
	samples[5].stall.wait.task.prio = 110;
	samples[5].causes[0].task.prio = 120;
	samples[5].holder.prio = 130;
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		assert_string_equal(remedy_of(&samples[i]).text, "");
}

TEST(faults_limits_and_the_freezer_have_remedies)
{
	struct sample_stall sample = inversion();

	sample.causes[0] = (struct latmon_cause){ .ns = 20000000, .type = LATMON_CAUSE_FAULT };
	assert_non_null(strstr(remedy_of(&sample).text, "mlockall"));
	sample.stall.wait.task.prio = 120;
	assert_string_equal(remedy_of(&sample).text, "");
	sample.causes[0].type = LATMON_CAUSE_FROZEN;
	sample.causes[0].task.cgroup_id = BACKUP_CGROUP;
	assert_non_null(strstr(remedy_of(&sample).text, "freezes /system.slice/backup.service"));
	sample.causes[0].type = LATMON_CAUSE_MEMORY;
	assert_string_equal(remedy_of(&sample).text, "");
	memcpy(sample.causes[0].name, "memory.max", sizeof("memory.max"));
	sample.stall.limit_bytes = 8 << 20;
	assert_string_equal(
		remedy_of(&sample).text,
		"raise memory.max of /system.slice/backup.service (now 8 MiB), or use less memory there");
}

static struct remedy hint_of(const struct sample_stall *sample)
{
	return record_hint(&sample->stall.wait.header, &sample_names);
}

TEST(a_hint_is_about_the_task_that_was_held_up_and_claims_no_rank_it_cannot_know)
{
	struct sample_stall sample = inversion();

	assert_mentions(hint_of(&sample).text,
			"logger 415 (FIFO 10) ranks below backup 420 (FIFO 50)");
	sample.causes[0].mixed = LATMON_MIXED_PRIO;
	assert_mentions(hint_of(&sample).text, "keep backup 420 off the CPUs of logger 415");
	sample.causes[0].mixed = 0;
	sample.causes[0].via[0] = 0;
	assert_mentions(hint_of(&sample).text, "keep backup 420 off the CPUs of control 412");
	sample.stall.circle = 0x3;
	assert_mentions(hint_of(&sample).text, "deadlock");
}

TEST(a_hint_sends_nobody_to_the_wrong_stack_or_to_retune_around_latmon)
{
	struct sample_stall sample = inversion();

	sample.causes[0].type = LATMON_CAUSE_BLOCKED;
	assert_mentions(hint_of(&sample).text, "look at the stall of logger 415");
	sample.causes[0].type = LATMON_CAUSE_TASK;
	memcpy(sample.causes[0].task.comm, "latmon", sizeof("latmon"));
	assert_mentions(hint_of(&sample).text, "latmon's own work");
}

TEST(every_known_cause_has_a_hint_of_its_own)
{
	struct sample_stall sample = inversion();

	for (unsigned int type = 0; type <= CAUSE_TYPES; type++) {
		const bool known = type < CAUSE_TYPES && type != LATMON_CAUSE_OTHER &&
				   type != LATMON_CAUSE_UNKNOWN;

		sample.causes[0].type = type;
		assert_int_equal(!strstr(hint_of(&sample).text, "no single cause is known"), known);
	}
}

static int note_record(void *context, const struct latmon_record *record)
{
	const struct names names = namer_names(&sample_names);
	const struct latmon_stall *stall = record_as_stall(record);
	struct printed_text *seen = context;

	for (unsigned int i = 0; stall && i < stall->user.depth; i++) {
		const struct symbol *symbol =
			names_user_symbol(&names, record_frames(record, stall->user)[i]);

		text_append(seen->text, sizeof(seen->text), "%s ", symbol ? symbol->function : "?");
	}
	text_append(seen->text, sizeof(seen->text), "%s ", record_layout(record->type)->name);
	return 0;
}

TEST(the_namer_keeps_the_order_and_distrusts_a_task_with_another_name)
{
	const struct latmon_lost lost = { .header = { LATMON_RECORD_LOST, sizeof(lost), 0 } };
	struct sample_stall sample = inversion();
	struct latmon_wait *wait = &sample.stall.wait;
	struct printed_text seen = { "" };
	struct namer namer = { .deliver = note_record, .context = &seen };

	wait->time_ns = record_clock_ns();
	wait->task.pid = getpid();
	wait->task.tid = getpid();
	sample.frames[0] = (uintptr_t)note_record + 1;
	sample.frames[1] = (uintptr_t)&sample;
	namer_offer(&namer, &wait->header);
	prctl(PR_GET_NAME, wait->task.comm);
	namer_offer(&namer, &wait->header);
	namer_offer(&namer, &lost.header);
	namer_flush(&namer);
	assert_string_equal(seen.text, "? stall note_record stall lost ");
	namer_clear(&namer);
}

TEST(a_read_that_is_stuck_is_not_repeated)
{
	struct slow_read *stuck = NULL;
	char *text = NULL;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	assert_null(read_unless_stuck(&stuck, text_printf("/proc/self/fd/%d", ends[0]).text));
	assert_null(read_unless_stuck(&stuck, "/proc/self/comm"));
	assert_int_equal(write(ends[1], "", 1), 1);
	while (!text)
		text = read_unless_stuck(&stuck, "/proc/self/comm");
	assert_null(stuck);
	free(text);
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_inversion_names_the_holder_and_the_hog),
		cmocka_unit_test(inheritance_is_advised_only_where_it_would_help),
		cmocka_unit_test(faults_limits_and_the_freezer_have_remedies),
		cmocka_unit_test(
			a_hint_is_about_the_task_that_was_held_up_and_claims_no_rank_it_cannot_know),
		cmocka_unit_test(a_hint_sends_nobody_to_the_wrong_stack_or_to_retune_around_latmon),
		cmocka_unit_test(every_known_cause_has_a_hint_of_its_own),
		cmocka_unit_test(the_namer_keeps_the_order_and_distrusts_a_task_with_another_name),
		cmocka_unit_test(a_read_that_is_stuck_is_not_repeated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
