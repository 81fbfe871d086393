// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "base/duration.h"
#include "made_up_samples.h"

#define APP	"app", 10
#define WATCHED LATMON_SAMPLE_WATCHED
#define CUT	(LATMON_SAMPLE_WATCHED | LATMON_SAMPLE_USER_CUT)

/* A letter is a frame: capitals are the kernel's. */
static const struct symbol symbols[] = {
	['m'] = { .function = "main", .module = "/bin/app" },
	['r'] = { .function = "recurse", .module = "/bin/app" },
	['w'] = { .function = "woken", .module = "/bin/app" },
	['j'] = { .function = "Lfoo;run 3", .module = "[jit]" },
	['u'] = { .function = "", .module = "/lib/libz.so", .address = 0x1a2b },
	['v'] = { .function = "", .module = "/lib/libz.so", .address = 0x3c4d },
	['x'] = { .function = "</text><script>f(&a)]]>\xef\xbf\xbf", .module = "/lib/<b>.so" },
	['R'] = { .function = "ret_from_fork", .module = "" },
	['K'] = { .function = "kthread", .module = "" },
	['W'] = { .function = "worker_thread", .module = "" },
	['G'] = { .function = "rcu_gp_kthread", .module = "" },
	['Q'] = { .function = "rcu_gp_fqs_loop", .module = "" },
	['O'] = { .function = "schedule_timeout", .module = "" },
	['I'] = { .function = "some_interrupt", .module = "" },
	['S'] = { .function = "__schedule", .module = "" },
	['T'] = { .function = "schedule", .module = "" },
	['N'] = { .function = "do_nanosleep", .module = "" },
	['U'] = { .function = "_raw_spin_unlock_irqrestore", .module = "" },
	['F'] = { .function = "flush", .module = "disk" },
};

static const struct row {
	unsigned int count, type, cpu;
	const char *comm;
	uint32_t tid, flags;
	const char *kernel, *user; /* leaf first */
	uint64_t period_ms, late_ms, off_cpu_ms;
} rows[] = {
	{ 40, LATMON_RECORD_SAMPLE, 0, APP, CUT, "", "rrrm", 1, 0, 0 },
	{ 10, LATMON_RECORD_SAMPLE, 1, APP, WATCHED, "", "rm", 4, 0, 0 },
	{ 4, LATMON_RECORD_SAMPLE, 0, APP, WATCHED, "", "wm", 1, 0, 20 },
	{ 6, LATMON_RECORD_SAMPLE, 0, APP, WATCHED, "", "wm", 1, 0, 0 },
	{ 9, LATMON_RECORD_SAMPLE, 0, APP, CUT, "", "u", 1, 0, 0 },
	{ 1, LATMON_RECORD_SAMPLE, 0, APP, WATCHED, "UF", "m", 1, 5, 0 },
	{ 1, LATMON_RECORD_SAMPLE, 1, "other", 30, 0, "I", "", 1, 2, 0 },
	{ 10, LATMON_RECORD_SAMPLE, 1, "=a;\n\033[1m\xff", 20, WATCHED, "", "j", 1, 0, 0 },
	{ 50, LATMON_RECORD_SAMPLE, 1, "swapper/1", 0, WATCHED, "", "", 1, 0, 0 },
	{ 3, LATMON_RECORD_BLOCK, 0, APP, WATCHED, "ISTN", "m", 1, 0, 20 },
};

static const struct row odd_rows[] = {
	{ 2, LATMON_RECORD_SAMPLE, 0, APP, WATCHED, "", "um", 1, 0, 0 },
	{ 3, LATMON_RECORD_SAMPLE, 0, APP, WATCHED, "", "vuvm", 1, 0, 0 },
	{ 1, LATMON_RECORD_SAMPLE, 0, APP, WATCHED, "", "xvm", 1, 0, 0 },
	{ 1, LATMON_RECORD_BLOCK, 0, "kworker/0:1", 5, WATCHED, "ISTWKR", "", 1, 0, 900 },
	{ 1, LATMON_RECORD_BLOCK, 0, "rcu_preempt", 6, WATCHED, "STOQGKR", "", 1, 0, 100 },
	{ 1, LATMON_RECORD_BLOCK, 0, "kworker/0:1", 5, WATCHED, "STOFWKR", "", 1, 0, 7 },
	{ 1, LATMON_RECORD_BLOCK, 0, APP, WATCHED, "", "m", 1, 0, 5 },
};

static const struct symbol *find_symbol(void *context __maybe_unused, uint64_t frame)
{
	return &symbols[frame];
}

const struct names made_up_names = { .symbol = find_symbol };

struct made_up {
	struct latmon_sample sample;
	__u64 frames[2 * LATMON_MAX_SAMPLE_DEPTH];
};

static struct made_up make_up(const struct row *row)
{
	const size_t kernel = strlen(row->kernel), user = strlen(row->user);
	struct made_up made = { .sample = {
					.header = { row->type, sizeof(made), row->cpu },
					.period_ns = row->period_ms * NS_PER_MS,
					.late_ns = row->late_ms * NS_PER_MS,
					.missed = row->late_ms / row->period_ms,
					.off_cpu_ns = row->off_cpu_ms * NS_PER_MS,
					.task = { .tid = row->tid, .pid = row->tid },
					.kernel = { sizeof(made.sample), kernel },
					.user = { sizeof(made.sample) + kernel * sizeof(__u64),
						  user },
					.flags = row->flags,
				} };

	memcpy(made.sample.task.comm, row->comm, strlen(row->comm));
	for (size_t i = 0; i < kernel + user; i++)
		made.frames[i] = i < kernel ? row->kernel[i] : row->user[i - kernel];
	return made;
}

static int play(const struct row *script, size_t count, record_handler handler, void *context)
{
	uint64_t time_ns = 0;
	int err = 0;

	for (size_t i = 0; i < count; i++) {
		struct made_up made = make_up(&script[i]);

		for (unsigned int n = 0; !err && n < script[i].count; n++) {
			time_ns += made.sample.period_ns;
			made.sample.time_ns = time_ns;
			err = handler(context, &made.sample.header);
		}
	}
	return err;
}

int made_up_samples(record_handler handler, void *context)
{
	return play(rows, ARRAY_SIZE(rows), handler, context);
}

int made_up_odd_samples(record_handler handler, void *context)
{
	return play(odd_rows, ARRAY_SIZE(odd_rows), handler, context);
}

int made_up_many_samples(record_handler handler, void *context)
{
	char name[LATMON_COMM_LEN];
	struct row pair[] = {
		{ 1, LATMON_RECORD_SAMPLE, 0, name, 0, WATCHED, "", "rm", 1, 0, 0 },
		{ 1, LATMON_RECORD_SAMPLE, 0, APP, WATCHED, "", "wm", 1, 0, 0 },
	};
	int err = 0;

	for (pair[0].tid = 1; !err && pair[0].tid <= 210000; pair[0].tid++) {
		snprintf(name, sizeof(name), "t%u", pair[0].tid);
		err = play(pair, ARRAY_SIZE(pair), handler, context);
	}
	return err;
}

int made_up_deepest_sample(record_handler handler, void *context)
{
	char kernel[LATMON_MAX_SAMPLE_DEPTH + 1] = "", user[LATMON_MAX_SAMPLE_DEPTH + 1] = "";
	const struct row row = {
		1, LATMON_RECORD_SAMPLE, 0, APP, CUT | LATMON_SAMPLE_KERNEL_CUT, kernel, user, 1, 0,
		0
	};
	struct made_up made;

	memset(kernel, 'F', LATMON_MAX_SAMPLE_DEPTH);
	memset(user, 'r', LATMON_MAX_SAMPLE_DEPTH);
	made = make_up(&row);
	made.sample.time_ns = made.sample.period_ns;
	return handler(context, &made.sample.header);
}
