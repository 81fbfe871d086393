// SPDX-License-Identifier: GPL-2.0
#include "top_rig.h"

#include <locale.h>
#include <regex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define CGROUP_ID 7

static const struct symbol *find_symbol(void *context __maybe_unused, uint64_t frame)
{
	static const struct symbol symbols[] = { { .function = "flush_all", .module = "slowdisk" },
						 { .function = "vfs_fsync", .module = "" } };

	return &symbols[frame];
}

static const char *find_cgroup(void *context __maybe_unused, uint64_t id)
{
	return id == CGROUP_ID ? "/system.slice/audio.service" : NULL;
}

static bool find_quota(void *context __maybe_unused, uint64_t id __maybe_unused,
		       struct cpu_quota *quota)
{
	*quota = (struct cpu_quota){ 10 * NS_PER_MS, 100 * NS_PER_MS };
	return true;
}

static bool is_kernel_thread(void *context __maybe_unused, const struct latmon_task *task)
{
	return task->pid == RIG_KERNEL_THREAD;
}

static int choose_cpus(struct ui *ui, const char *list, struct error *error)
{
	struct setup *setup = &ui->model->setup;
	int err = cpuset_parse(&setup->selected, list, &setup->online, error);

	setup->active = setup->selected;
	return err;
}

static void empty_interval(struct top_rig *rig)
{
	memset(rig->cpus, 0, sizeof(rig->cpus));
	for (unsigned int cpu = 0; cpu < RIG_CPUS; cpu++) {
		rig->cpus[cpu].cpu = cpu;
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			LATMON_HIST(&rig->cpus[cpu], series)->min_ns = LATMON_NEVER;
	}
	rig->interval.row_count = 0;
	rig->interval.unfinished_count = 0;
	rig->interval.snapshot.unfinished = 0;
	rig->interval.stalled_count = rig->interval.snapshot.stalled = 0;
	rig->interval.overdue_count = rig->interval.snapshot.overdue = 0;
	rig->interval.loop_count = 0;
	rig->interval.snapshot.start_ns = rig->interval.snapshot.end_ns;
	rig->interval.snapshot.end_ns += NS_PER_S;
}

void top_set_cpus(struct top_rig *rig, unsigned int count)
{
	struct setup *setup = &rig->model->setup;

	for (unsigned int cpu = 0; cpu < count; cpu++)
		cpuset_add(&setup->online, cpu);
	setup->selected = setup->active = setup->online;
	rig->interval.cpu_count = count;
}

int top_setup(void **state)
{
	static const struct names names = { NULL, find_symbol, find_cgroup,
					    .cgroup_quota = find_quota,
					    .is_kernel_thread = is_kernel_thread };
	struct top_rig *rig = *state = calloc(1, sizeof(*rig));

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	stats_keep_processes = true;
	rig->canvas.unicode = true;
	rig->width = 100;
	rig->height = 30;
	rig->model = calloc(1, sizeof(*rig->model));
	rig->model->names = &names;
	rig->model->setup.config = (struct latmon_config){
		.flags = LATMON_CONFIG_STALLS,
		.period_ns = NS_PER_MS,
		.later_threshold_ns[LATMON_KIND_STALL] = 20 * NS_PER_MS,
		.rt_threshold_ns[LATMON_KIND_STALL] = NS_PER_MS,
		.threshold_ns = { NS_PER_MS, 20 * NS_PER_MS, NS_PER_MS },
	};
	ui_init(&rig->ui, rig->model);
	rig->ui.controls = (struct controls){ .choose_cpus = choose_cpus };
	rig->interval = (struct interval){ .cpus = rig->cpus, .rows = rig->rows };
	rig->interval.snapshot.end_ns = 100 * NS_PER_S;
	top_set_cpus(rig, 4);
	empty_interval(rig);
	return 0;
}

int top_teardown(void **state)
{
	struct top_rig *rig = *state;

	ui_show_tab(&rig->ui, 0);
	model_reset(rig->model);
	while (rig->model->waiting_count)
		outlier_put(rig->model->waiting[--rig->model->waiting_count]);
	free(rig->model);
	free(rig->ui.table.rows);
	free(rig->canvas.cells);
	free(rig->screen);
	free(rig);
	return 0;
}

static struct latmon_task make_task(const char *comm, unsigned int tid)
{
	struct latmon_task task = { .tid = tid, .pid = tid, .prio = 120 };

	snprintf(task.comm, sizeof(task.comm), "%s", comm);
	return task;
}

struct made_wait top_make_wait(const char *comm, unsigned int tid, unsigned int cpu, uint64_t ns)
{
	struct made_wait made = {
		.wait = { .header = { LATMON_RECORD_WAIT, sizeof(made), cpu },
			  .wait_ns = ns,
			  .task = make_task(comm, tid),
			  .waker = { 138, 138, "mixer", LATMON_WAKER_TASK, 0 },
			  .cause_offset = offsetof(struct made_wait, causes),
			  .cause_size = sizeof(struct latmon_cause),
			  .cause_count = 2 },
		.causes = { { ns - ns / 4, make_task("hog", 900), .cpu = cpu,
			      .type = LATMON_CAUSE_TASK },
			    { ns / 4, make_task("flusher", 901), .cpu = cpu,
			      .type = LATMON_CAUSE_IRQS_OFF,
			      .stack = { offsetof(struct made_wait, frames), 2 } } },
		.frames = { 0, 1 },
	};

	made.wait.task.cgroup_id = CGROUP_ID;
	return made;
}

static void count_on_cpu(struct latmon_hist *hist, uint64_t ns)
{
	unsigned int bucket = LATMON_BUCKETS - 1;

	while (LATMON_BUCKET_LOW(bucket) > ns)
		bucket--;
	hist->buckets[bucket]++;
	hist->sum_ns += ns;
	hist->min_ns = MIN(hist->min_ns, ns);
	hist->max_ns = MAX(hist->max_ns, ns);
}

static struct latmon_row *count_in_row(struct top_rig *rig, const struct latmon_task *task,
				       unsigned int series, uint64_t ns)
{
	unsigned int bucket = LATMON_ROW_BUCKETS - 1;
	struct latmon_row *row = &rig->rows[rig->interval.row_count++];

	assert_in_range(rig->interval.row_count, 1, RIG_ROWS);
	while (LATMON_ROW_BUCKET_LOW(bucket) > ns)
		bucket--;
	*row = (struct latmon_row){ .task_key = task->tid, .task = *task };
	*LATMON_HIST(row, series) = (struct latmon_row_hist){ ns, ns, ns, {} };
	LATMON_HIST(row, series)->buckets[bucket] = 1;
	return row;
}

void top_count(struct top_rig *rig, struct made_wait made)
{
	const unsigned int cpu = made.wait.header.cpu, series = series_of_kind(made.wait.kind);

	made.wait.time_ns = rig->interval.snapshot.start_ns + rig->interval.row_count;
	count_on_cpu(&rig->cpus[cpu].hist[series], made.wait.wait_ns);
	count_in_row(rig, &made.wait.task, series, made.wait.wait_ns);
	if (!wait_is_outlier(&made.wait, &rig->model->setup.config))
		return;
	rig->cpus[cpu].produced++;
	model_add_record(rig->model, &made.wait.header);
}

void top_wait(struct top_rig *rig, const char *comm, unsigned int tid, unsigned int cpu,
	      uint64_t ns)
{
	top_count(rig, top_make_wait(comm, tid, cpu, ns));
}

struct made_wait top_with_fifo(struct made_wait made, int priority)
{
	made.wait.task.policy = SCHED_FIFO;
	made.wait.task.prio = (__s16)(99 - priority);
	return made;
}

void top_starve(struct top_rig *rig, const char *comm, uint64_t ns)
{
	rig->unfinished = top_make_wait(comm, 500, 1, ns);
	rig->unfinished.wait.flags = LATMON_WAIT_UNFINISHED;
	rig->unfinished.wait.time_ns = rig->interval.snapshot.end_ns;
	rig->interval.unfinished[0] = &rig->unfinished.wait;
	rig->interval.unfinished_count = rig->interval.snapshot.unfinished = 1;
}

static struct made_stall make_stall(uint64_t ns)
{
	const struct made_wait like = top_make_wait("control", 412, 1, ns);
	struct made_stall made = {
		.stall = { like.wait, .syscall = LATMON_NONE, .reason = LATMON_CAUSE_LOCK,
			   .kernel = { offsetof(struct made_stall, frames), 2 },
			   .holder_offset = offsetof(struct made_stall, holder),
			   .holder_size = sizeof(made.holder), .holder_count = 1 },
		.holder = make_task("logger", 415),
		.causes = { like.causes[0],
			    { ns / 4, make_task("logger", 415), .cpu = LATMON_NONE,
			      .type = LATMON_CAUSE_LOCK, .syscall = LATMON_NONE } },
		.frames = { 0, 1 },
	};
	struct latmon_wait *wait = &made.stall.wait;

	wait->header = (struct latmon_record){ LATMON_RECORD_STALL, sizeof(made), 1 };
	wait->kind = LATMON_KIND_STALL;
	wait->flags = LATMON_STALL_USER_LOCK;
	wait->cause_offset = offsetof(struct made_stall, causes);
	wait->task.policy = made.holder.policy = made.causes[0].task.policy = SCHED_FIFO;
	wait->task.prio = 99 - 80;
	made.causes[0].task.prio = 99 - 50;
	made.holder.prio = 99 - 10;
	made.causes[0].via[0] = made.holder.tid;
	made.causes[1].task = made.holder;
	return made;
}

void top_stall(struct top_rig *rig, uint64_t ns)
{
	const unsigned int reason = LATMON_CAUSE_LOCK - LATMON_FIRST_REASON;
	struct made_stall made = make_stall(ns);

	made.stall.wait.time_ns = rig->interval.snapshot.start_ns;
	count_on_cpu(LATMON_HIST(&rig->cpus[1], LATMON_SERIES_STALL), ns);
	count_in_row(rig, &made.stall.wait.task, LATMON_SERIES_STALL, ns)->stall_ns[reason] = ns;
	rig->cpus[1].stall_ns[reason] += ns;
	rig->cpus[1].produced++;
	model_add_record(rig->model, &made.stall.wait.header);
}

void top_stall_on(struct top_rig *rig, uint64_t ns)
{
	rig->stalled = make_stall(ns);
	rig->stalled.stall.wait.flags |= LATMON_WAIT_UNFINISHED;
	rig->stalled.stall.wait.time_ns = rig->interval.snapshot.end_ns;
	rig->interval.stalled[0] = &rig->stalled.stall.wait;
	rig->interval.stalled_count = rig->interval.snapshot.stalled = 1;
}

static int add_snapshot(void *model, const struct interval *interval)
{
	model_add_snapshot(model, interval);
	return 0;
}

void top_snapshot(struct top_rig *rig)
{
	const struct sink sink = { rig->model, .interval = add_snapshot };

	assert_int_equal(source_deliver_interval(&rig->source, &sink, &rig->interval), 0);
	empty_interval(rig);
}

void top_publish(struct top_rig *rig)
{
	top_snapshot(rig);
	model_publish(rig->model);
}

void top_press(struct top_rig *rig, const char *keys)
{
	while (*keys)
		handle_key(&rig->ui, (unsigned char)*keys++);
}

const char *top_draw(struct top_rig *rig, int width, int height)
{
	size_t size;
	FILE *out;

	free(rig->screen);
	out = open_memstream(&rig->screen, &size);
	draw_frame(&rig->canvas, width, height, &rig->ui);
	canvas_print(&rig->canvas, out);
	fclose(out);
	return rig->screen;
}

bool top_shows(struct top_rig *rig, const char *pattern)
{
	regex_t regex;
	bool found;

	assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
	found = !regexec(&regex, top_draw(rig, rig->width, rig->height), 0, NULL, 0);
	regfree(&regex);
	return found;
}
