// SPDX-License-Identifier: GPL-2.0
/* The text of the device, whole and spoiled. */
#include <errno.h>

#include "cases.h"
#include "reading.h"
#include "record/labels.h"

#define START                                                                            \
	"type=start schema=1 time_ns=100 realtime_ns=5000 cpus=0,2-3 period_ns=1000000 " \
	"wakeup_threshold_ns=10 preempted_threshold_ns=- tick_threshold_ns=30 kernel=6.1.0\n"
#define WAIT                                                                                       \
	"type=wait kind=wakeup time_ns=9000 cpu=2 tid=- pid=- comm=a\\x20b\\x3d prio=-1 policy=6 " \
	"cgroup_id=7 wait_ns=700 timer_late_ns=50 delay_ns=750 timer=1 "                           \
	"waker=irq waker_tid=- waker_pid=- waker_name=eth0 "                                       \
	"cause0=kernel cause0_ns=740 cause0_cpu=2 cause0_tid=5 cause0_pid=4 cause0_comm=hog "      \
	"cause0_prio=120 cause0_policy=0 cause0_cgroup_id=1 cause0_stack=spin[stall];? "           \
	"cause1=unknown cause1_ns=10 cause1_cpu=-\n"
#define TICK                                                                                     \
	"type=tick time_ns=9500 cpu=0 tid=0 pid=0 comm=swapper/0 prio=120 policy=0 cgroup_id=1 " \
	"late_ns=3000000 missed=3 period_ns=1000000\n"
#define LOST "type=lost time_ns=9600 cpu=3 count=12\n"

#define CYCLES_START                                                                                  \
	"type=start schema=1 time_ns=100 realtime_ns=5000 cpus=0 period_ns=0 wakeup_threshold_ns=10 " \
	"preempted_threshold_ns=- tick_threshold_ns=- interruption_threshold_ns=20 deadline_ns=500\n"
#define LOOP " time_ns=9000 cpu=0 tid=7 pid=7 comm=loop prio=19 policy=1 cgroup_id=1"
#define MISS LOOP " delay_ns=900 release_ns=8000 deadline_ns=500 syscall=230"
#define CYCLE                                                                                   \
	"type=cycle kind=cycle" MISS " cause0=overrun cause0_ns=400 cause0_cpu=- "              \
	"cause1=running cause1_ns=300 cause1_cpu=- cause1_tid=7 cause1_pid=7 cause1_comm=loop " \
	"cause1_prio=19 cause1_policy=1 cause1_cgroup_id=1 cause1_user_stack=0x401000 "         \
	"cause2=slack cause2_ns=200 cause2_cpu=-\n"
#define INTERRUPTION                                                                       \
	"type=interruption kind=interruption" LOOP " delay_ns=60 cause0=irq cause0_ns=60 " \
	"cause0_cpu=0 cause0_name=local_timer cause0_stack=slow[driver]\n"
#define REQUEST "type=request" LOOP "\n"

static struct reading reading;

static const struct capture_info *read_text(const char *text, size_t length)
{
	reading_clear(&reading);
	read_bytes(&reading, text, length);
	assert_int_equal(reading.result, 0);
	return capture_info(reading.capture);
}

#define read_literal(text) read_text(text, sizeof(text) - 1)

TEST(lines_become_records_and_figures)
{
	const struct capture_info *info = read_literal(START WAIT TICK LOST);
	const struct latmon_wait *wait = record_as_wait(reading.records[0]);
	const __u64 *frames = record_frames(&wait->header, record_cause(wait, 0)->stack);
	const struct cpu_stats *total = &reading.stats.total;

	assert_true(info->is_dump && !info->cut && !info->skipped && info->lost == 12);
	assert_int_equal(info->description.config.threshold_ns[LATMON_KIND_PREEMPTED],
			 LATMON_NEVER);
	assert_int_equal(cpuset_count(&info->description.cpus), 3);
	assert_string_equal(wait->task.comm, "a b=");
	assert_true(wait->task.tid == LATMON_NONE && wait->task.prio == -1);
	assert_int_equal(record_cause(wait, 1)->type, LATMON_CAUSE_UNKNOWN);
	assert_string_equal(names_symbol(capture_names(reading.capture), frames[0])->module,
			    "stall");
	assert_string_equal(names_symbol(capture_names(reading.capture), frames[1])->function, "");
	assert_int_equal(total->hist[LATMON_SERIES_WAKEUP].totals.max_ns, 700);
	assert_int_equal(total->hist[LATMON_SERIES_TIMER_DELAY].totals.sum_ns, 750);
	assert_int_equal(total->missed, 3);
	assert_int_equal(reading.stats.tasks.count, 1);
	assert_int_equal(reading.stats.end_ns - reading.stats.start_ns, 9500);
}

TEST(a_cut_line_gives_no_wrong_figure)
{
	static const char text[] = START TICK WAIT;

	for (size_t length = sizeof(START TICK); length < sizeof(text) - 2; length++) {
		const struct capture_info *info = read_text(text, length);

		assert_true(reading.count == 1 ? info->cut : info->unended);
		if (reading.count == 2)
			assert_int_equal(record_delay(reading.records[1]), 750);
	}
}

TEST(cycles_interruptions_and_requests_are_read)
{
	const struct capture_info *info = read_literal(CYCLES_START CYCLE INTERRUPTION REQUEST);
	const struct latmon_config *config = &info->description.config;
	const struct latmon_record *interruption = reading.records[1];
	const struct latmon_cycle *cycle = record_as_cycle(reading.records[0]);

	assert_true(reading.count == 3 && !info->skipped);
	assert_int_equal(config->flags, LATMON_CONFIG_CYCLES | LATMON_CONFIG_INTERRUPTIONS);
	assert_int_equal(config->deadline_ns, 500);
	assert_int_equal(LATMON_THRESHOLD(config, LATMON_KIND_INTERRUPTION), 20);
	assert_int_equal(cycle->wait.kind, LATMON_KIND_CYCLE);
	assert_true(cycle->deadline_ns == 500 && cycle->syscall == 230);
	assert_int_equal(record_end(&cycle->wait.header), 8900);
	assert_int_equal(record_cause(&cycle->wait, 0)->type, LATMON_CAUSE_OVERRUN);
	assert_int_equal(record_cause(&cycle->wait, 1)->type, LATMON_CAUSE_RUNNING);
	assert_int_equal(record_cause(&cycle->wait, 1)->user_stack.depth, 1);
	assert_int_equal(record_cause(&cycle->wait, 2)->type, LATMON_CAUSE_SLACK);
	assert_int_equal(record_cause(&cycle->wait, 2)->syscall, LATMON_NONE);
	assert_string_equal(cause_callback(interruption, outlier_cause(interruption, 0),
					   capture_names(reading.capture)),
			    "slow");
	assert_int_equal(record_as_request(reading.records[2])->task.tid, 7);
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		assert_int_equal(reading.stats.total.hist[series].totals.sum_ns,
				 series == LATMON_SERIES_INTERRUPTION ? 60 : 0);
}

TEST(a_cut_cycle_gives_no_wrong_figure)
{
	static const char text[] = CYCLES_START CYCLE;

	for (size_t length = sizeof(CYCLES_START); length < sizeof(text) - 2; length++) {
		const struct capture_info *info = read_text(text, length);
		const struct latmon_cycle *cycle =
			reading.count ? record_as_cycle(*reading.records) : NULL;

		assert_true(cycle ? info->unended : info->cut);
		assert_true(!cycle || (cycle->wait.wait_ns == 900 && cycle->deadline_ns == 500));
	}
}

TEST(a_kind_that_is_not_its_types_or_causes_that_do_not_add_up_are_damage)
{
	const struct capture_info *info = read_literal(
		CYCLES_START "type=cycle kind=cycle" MISS "\n"
			     "type=cycle kind=wakeup" MISS "\n"
			     "type=cycle kind=future" MISS "\n"
			     "type=cycle kind=cycle" MISS
			     " cause0=slack cause0_ns=899 cause0_cpu=-\n"
			     "type=interruption kind=cycle" MISS "\n"
			     "type=wait kind=cycle" MISS " wait_ns=900 timer_late_ns=0\n"
			     "type=request time_ns=1 cpu=0\n");

	assert_int_equal(reading.count, 1);
	assert_int_equal(info->skipped, 6);
}

TEST(a_kernel_message_can_land_anywhere_in_a_line)
{
	static const char text[] = START WAIT TICK, message[] = "[   12.345678] usb 1-1: reset\r\n";
	char mixed[sizeof(text) + sizeof(message)];
	struct latmon_record *clean;

	read_literal(text);
	clean = record_copy(reading.records[0]);
	for (size_t at = sizeof(START) - 1; at < sizeof(text); at++) {
		stpcpy(stpcpy(mempcpy(mixed, text, at), message), text + at);
		assert_int_equal(read_text(mixed, strlen(mixed))->skipped, 0);
		assert_int_equal(reading.count, 2);
		assert_memory_equal(reading.records[0], clean, clean->size);
	}
	free(clean);
}

TEST(damaged_lines_are_counted_and_new_types_are_not)
{
	const struct capture_info *info =
		read_literal("$ grep type=wait log\n" START "type=lost time_ns=1 cpu=0 count=1x\n"
			     "type=lost time_ns=1 cpu=99999 count=1\ntype=tick time_ns=1 cpu=" TICK
			     "type=future time_ns=1\ntype=lost time_ns=2 cpu=0 count=4 future=1\n");

	assert_int_equal(info->skipped, 3);
	assert_int_equal(reading.count, 2);
	assert_int_equal(info->lost, 4);
}

TEST(the_first_line_may_be_missing_but_not_newer)
{
	static const char newer[] = "type=start schema=2\n" WAIT;
	const struct capture_info *info = read_literal(WAIT TICK);

	assert_true(info->headless);
	assert_int_equal(info->period_ns, 1000000);
	assert_int_equal(reading.count, 2);
	reading_clear(&reading);
	read_bytes(&reading, newer, strlen(newer));
	assert_int_equal(reading.result, -EPROTONOSUPPORT);
	reading_clear(&reading);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_become_records_and_figures),
		cmocka_unit_test(a_cut_line_gives_no_wrong_figure),
		cmocka_unit_test(cycles_interruptions_and_requests_are_read),
		cmocka_unit_test(a_cut_cycle_gives_no_wrong_figure),
		cmocka_unit_test(
			a_kind_that_is_not_its_types_or_causes_that_do_not_add_up_are_damage),
		cmocka_unit_test(a_kernel_message_can_land_anywhere_in_a_line),
		cmocka_unit_test(damaged_lines_are_counted_and_new_types_are_not),
		cmocka_unit_test(the_first_line_may_be_missing_but_not_newer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
