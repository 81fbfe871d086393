// SPDX-License-Identifier: GPL-2.0
/*
 * Times each way into latmon with interrupts off, for the bench, on one x86 CPU. Distribution
 * kernels have no irqsoff tracer, and that would not tell latmon's time from the scheduler's.
 *
 * Load it once the monitors run, with latmon's address and size from /proc/modules. Each line of
 * latmon_timing in debugfs has a name, the longest time without taking a stack, and the longest with.
 * The times include those of the probes here, so they are upper bounds.
 */
#include <linux/debugfs.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/tracepoint.h>

#define MAX_STRETCHES 64

static unsigned long address, size;
module_param(address, ulong, 0);
module_param(size, ulong, 0);

struct stretch {
	const char *name;
	struct tracepoint *entry, *exit;
	void *begin; /* the probe for @entry */
	u64 start_ns;
	unsigned long stacks_before;
	u64 longest_ns[2];
};

/* The first is for the locks that latmon takes from a task. */
static struct stretch stretches[MAX_STRETCHES] = { { .name = "raw_spin_lock_irq" } };
static unsigned int stretch_count = 1;
static unsigned long held_lock, stacks;
static struct dentry *file;

static bool is_latmon(unsigned long code)
{
	return code - address < size;
}

static int note_stack(struct kprobe *probe, struct pt_regs *regs)
{
	stacks++;
	return 0;
}

static struct kprobe unwinders[] = {
	{ .symbol_name = "stack_trace_save", .pre_handler = note_stack },
	{ .symbol_name = "latmon_user_stack_unwind", .pre_handler = note_stack },
};

/* A kprobe is missed in an interrupt that comes during another. */
static unsigned long stack_count(void)
{
	return stacks + unwinders[0].nmissed + unwinders[1].nmissed;
}

static void start(struct stretch *stretch)
{
	stretch->stacks_before = stack_count();
	stretch->start_ns = ktime_get_mono_fast_ns();
}

static void begin(void *stretch)
{
	/* This came between note_lock() and the masking. */
	if (in_interrupt())
		stretches[0].start_ns = 0;
	if (irqs_disabled())
		start(stretch);
}

static void begin_timer(void *stretch, const struct hrtimer *timer)
{
	if (is_latmon((unsigned long)ACCESS_PRIVATE(timer, function)))
		begin(stretch);
}

static void begin_call(void *stretch, smp_call_func_t function)
{
	if (is_latmon((unsigned long)function))
		begin(stretch);
}

static void end(void *data)
{
	struct stretch *stretch = data;
	u64 *longest_ns = &stretch->longest_ns[stack_count() != stretch->stacks_before];

	if (stretch->start_ns)
		*longest_ns = max(*longest_ns, ktime_get_mono_fast_ns() - stretch->start_ns);
	stretch->start_ns = 0;
}

static int note_lock(struct kprobe *probe, struct pt_regs *regs)
{
	if (regs->flags & X86_EFLAGS_IF && is_latmon(regs_get_kernel_stack_nth(regs, 0))) {
		held_lock = regs_get_kernel_argument(regs, 0);
		start(stretches);
	}
	return 0;
}

static int note_unlock(struct kprobe *probe, struct pt_regs *regs)
{
	if (regs_get_kernel_argument(regs, 0) == held_lock)
		end(stretches);
	return 0;
}

/* Here and below, each end is attached before its beginning. */
static struct kprobe *kprobes[] = {
	&unwinders[0],
	&unwinders[1],
	&(struct kprobe){ .symbol_name = "_raw_spin_unlock_irq", .pre_handler = note_unlock },
	&(struct kprobe){ .symbol_name = "_raw_spin_unlock_irqrestore",
			  .pre_handler = note_unlock },
	&(struct kprobe){ .symbol_name = "_raw_spin_lock_irq", .pre_handler = note_lock },
	&(struct kprobe){ .symbol_name = "_raw_spin_lock_irqsave", .pre_handler = note_lock },
};

static void add_if_probed(struct tracepoint *tracepoint, void *unused)
{
	const struct tracepoint_func *probe = rcu_dereference_raw(tracepoint->funcs);

	while (probe && probe->func && !is_latmon((unsigned long)probe->func))
		probe++;
	if (probe && probe->func && !WARN_ON(stretch_count == MAX_STRETCHES))
		stretches[stretch_count++] =
			(struct stretch){ tracepoint->name, tracepoint, tracepoint, begin };
}

static void find_entry_and_exit(struct tracepoint *tracepoint, void *data)
{
	struct stretch *stretch = data;
	const size_t length = str_has_prefix(tracepoint->name, stretch->name);

	if (length && !strcmp(tracepoint->name + length, "_entry"))
		stretch->entry = tracepoint;
	if (length && !strcmp(tracepoint->name + length, "_exit"))
		stretch->exit = tracepoint;
}

static void add_callbacks(const char *name, void *probe)
{
	struct stretch *stretch = &stretches[stretch_count++];

	*stretch = (struct stretch){ .name = name, .begin = probe };
	for_each_kernel_tracepoint(find_entry_and_exit, stretch);
}

static int attach(struct stretch *stretch)
{
	int err;

	if (!stretch->entry || !stretch->exit)
		return -EOPNOTSUPP;
	err = tracepoint_probe_register_prio(stretch->exit, end, stretch, INT_MIN);
	if (err)
		return err;
	err = tracepoint_probe_register_prio(stretch->entry, stretch->begin, stretch, INT_MAX);
	if (err)
		tracepoint_probe_unregister(stretch->exit, end, stretch);
	return err;
}

static void detach_below(unsigned int index)
{
	while (--index) {
		struct stretch *stretch = &stretches[index];

		tracepoint_probe_unregister(stretch->entry, stretch->begin, stretch);
		tracepoint_probe_unregister(stretch->exit, end, stretch);
	}
	tracepoint_synchronize_unregister();
	unregister_kprobes(kprobes, ARRAY_SIZE(kprobes));
}

static int timing_show(struct seq_file *out, void *unused)
{
	const struct stretch *stretch;

	for (stretch = stretches; stretch < stretches + stretch_count; stretch++)
		seq_printf(out, "%s %llu %llu\n", stretch->name, stretch->longest_ns[0],
			   stretch->longest_ns[1]);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(timing);

static int __init latmon_timing_init(void)
{
	unsigned int i;
	int err;

	if (num_online_cpus() > 1)
		return -EOPNOTSUPP;
	add_callbacks("hrtimer_expire", begin_timer);
	add_callbacks("csd_function", begin_call);
	add_callbacks("irq_work", begin);
	for_each_kernel_tracepoint(add_if_probed, NULL);
	err = register_kprobes(kprobes, ARRAY_SIZE(kprobes));
	if (err)
		return err;
	for (i = 1; i < stretch_count; i++) {
		err = attach(&stretches[i]);
		if (err) {
			detach_below(i);
			return err;
		}
	}
	file = debugfs_create_file("latmon_timing", 0400, NULL, NULL, &timing_fops);
	return 0;
}

static void __exit latmon_timing_exit(void)
{
	debugfs_remove(file);
	detach_below(stretch_count);
}

module_init(latmon_timing_init);
module_exit(latmon_timing_exit);
MODULE_DESCRIPTION("How long latmon runs with interrupts off");
MODULE_LICENSE("GPL");
