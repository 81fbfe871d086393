// SPDX-License-Identifier: GPL-2.0
/*
 * Stalls of a known length and kind, for test guests only.
 *
 * Writing "KIND MICROSECONDS [START_NS]" to latmon_test/stall in debugfs stalls the writer's CPU,
 * at once or at the CLOCK_MONOTONIC time START_NS, and returns when the stall is over. The writer
 * should be pinned. Reading the file gives the last stall's CPU and true times as JSON.
 *
 * Reading latmon_test/await sleeps until a stall of the kind wake_preempt_off begins.
 *
 * Writing to latmon_test/warn raises a kernel warning. Writing to latmon_test/bug commits the
 * error of that number in enum bug, for the sanitizers to find.
 */
#include <linux/completion.h>
#include <linux/debugfs.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#define MAX_STALL_US (2 * USEC_PER_SEC)
/* How long before a timed start the writer wakes, so that its own wakeup cannot make it late. */
#define HEAD_START_NS (200 * NSEC_PER_USEC)

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(callback) \
	{                            \
		.func = (callback)   \
	}
#endif

/* Protected by stall_lock, which the writer holds until stall_done. */
static struct {
	u64 length_ns;
	u64 start_ns;
	u64 end_ns;
	int cpu;
} stall;
static DEFINE_MUTEX(stall_lock);
static DECLARE_COMPLETION(stall_done);
static DECLARE_COMPLETION(stall_begun);

static struct dentry *directory;
static int test_irq;

/*
 * arm64 unwinds by frame pointers, so an interrupt in the prologue or epilogue of ktime_get() finds
 * a stack without the stalling function. Masked, it comes an instant later, in that function.
 */
static __always_inline u64 read_clock_ns(void)
{
	unsigned long flags;
	u64 now_ns;

	if (!IS_ENABLED(CONFIG_ARM64))
		return ktime_get_ns();
	local_irq_save(flags);
	now_ns = ktime_get_ns();
	local_irq_restore(flags);
	return now_ns;
}

static __always_inline void spin_until(u64 time_ns)
{
	while (read_clock_ns() < time_ns)
		cpu_relax();
}

/* Inlined, so that stacks show the caller's telling name. */
static __always_inline void spin(void)
{
	stall.cpu = raw_smp_processor_id();
	stall.start_ns = ktime_get_ns();
	spin_until(stall.start_ns + stall.length_ns);
	stall.end_ns = ktime_get_ns();
}

static noinline void latmon_test_irqs_off(void)
{
	local_irq_disable();
	spin();
	local_irq_enable();
	complete(&stall_done);
}

static noinline void latmon_test_preempt_off(void)
{
	preempt_disable();
	spin();
	preempt_enable();
	complete(&stall_done);
}

static noinline void latmon_test_wake_preempt_off(void)
{
	preempt_disable();
	complete(&stall_begun);
	spin();
	preempt_enable();
	complete(&stall_done);
}

static noinline irqreturn_t latmon_test_irq_handler(int irq, void *unused)
{
	spin();
	complete(&stall_done);
	return IRQ_HANDLED;
}

static noinline void latmon_test_irq_work(struct irq_work *work)
{
	spin();
	complete(&stall_done);
}

static noinline void latmon_test_tasklet(struct tasklet_struct *tasklet)
{
	spin();
	complete(&stall_done);
}

static noinline enum hrtimer_restart latmon_test_timer(struct hrtimer *timer)
{
	spin();
	complete(&stall_done);
	return HRTIMER_NORESTART;
}

/* No device stands behind the interrupt: an irq_work supplies the hard interrupt context. */
static void deliver_irq(struct irq_work *work)
{
	generic_handle_irq(test_irq);
}

static struct irq_work delivering_work = IRQ_WORK_INIT_HARD(deliver_irq);
static struct irq_work spinning_work = IRQ_WORK_INIT_HARD(latmon_test_irq_work);
static DECLARE_TASKLET(spinning_tasklet, latmon_test_tasklet);

static struct hrtimer spinning_timer;

/* Late enough for the writer to be asleep, and another task to have its CPU. */
static void start_timer(void)
{
	hrtimer_start(&spinning_timer, 10 * NSEC_PER_MSEC, HRTIMER_MODE_REL_PINNED_HARD);
}

static void raise_irq(void)
{
	irq_work_queue(&delivering_work);
}

static void raise_irq_work(void)
{
	irq_work_queue(&spinning_work);
}

/* Enabling bottom halves runs the tasklet here and now, instead of in ksoftirqd. */
static void raise_tasklet(void)
{
	local_bh_disable();
	tasklet_schedule(&spinning_tasklet);
	local_bh_enable();
}

static const struct stall_kind {
	const char *name;
	void (*begin)(void);
} kinds[] = {
	{ "irqs_off", latmon_test_irqs_off },
	{ "preempt_off", latmon_test_preempt_off },
	{ "wake_preempt_off", latmon_test_wake_preempt_off },
	{ "irq", raise_irq },
	{ "irq_work", raise_irq_work },
	{ "softirq", raise_tasklet },
	{ "timer", start_timer },
};

static const struct stall_kind *find_kind(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(name, kinds[i].name))
			return &kinds[i];
	return NULL;
}

static int wait_for_start(u64 start_ns)
{
	ktime_t wake = ns_to_ktime(start_ns - HEAD_START_NS);

	while (ktime_get_ns() + HEAD_START_NS < start_ns) {
		if (signal_pending(current))
			return -EINTR;
		set_current_state(TASK_INTERRUPTIBLE);
		schedule_hrtimeout(&wake, HRTIMER_MODE_ABS);
	}
	spin_until(start_ns);
	return 0;
}

static ssize_t stall_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	const struct stall_kind *kind;
	char line[64] = "", name[24];
	u64 length_us, start_ns = 0;
	int err;

	if (size >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, text, size))
		return -EFAULT;
	if (sscanf(line, "%23s %llu %llu", name, &length_us, &start_ns) < 2)
		return -EINVAL;
	kind = find_kind(name);
	if (!kind || length_us > MAX_STALL_US)
		return -EINVAL;

	mutex_lock(&stall_lock);
	err = wait_for_start(start_ns);
	if (!err) {
		stall.length_ns = length_us * NSEC_PER_USEC;
		kind->begin();
		wait_for_completion(&stall_done);
	}
	mutex_unlock(&stall_lock);
	return err ?: size;
}

static int stall_show(struct seq_file *out, void *unused)
{
	mutex_lock(&stall_lock);
	seq_printf(out, "{\"cpu\":%d,\"start_ns\":%llu,\"end_ns\":%llu}\n", stall.cpu,
		   stall.start_ns, stall.end_ns);
	mutex_unlock(&stall_lock);
	return 0;
}

static int stall_open(struct inode *inode, struct file *file)
{
	return single_open(file, stall_show, NULL);
}

static const struct file_operations stall_fops = {
	.owner = THIS_MODULE,
	.open = stall_open,
	.read = seq_read,
	.write = stall_write,
	.release = single_release,
};

static ssize_t await_read(struct file *file, char __user *text, size_t size, loff_t *pos)
{
	return wait_for_completion_interruptible(&stall_begun) ? -EINTR : 0;
}

static const struct file_operations await_fops = {
	.owner = THIS_MODULE,
	.read = await_read,
};

static ssize_t warn_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	WARN(1, "latmon_test: warning on request\n");
	return size;
}

static const struct file_operations warn_fops = {
	.owner = THIS_MODULE,
	.write = warn_write,
};

enum bug {
	BUG_USE_AFTER_KFREE,
	BUG_KMALLOC_OVERFLOW,
	BUG_USE_AFTER_VFREE,
	BUG_ARRAY_INDEX
};

static int commit_bug(void *data, u64 bug)
{
	static struct {
		char array[8];
		char neighbour[8];
	} pair;
	size_t size = sizeof(pair.array);
	char *memory = bug == BUG_USE_AFTER_VFREE ? vmalloc(size) : kmalloc(size, GFP_KERNEL);
	char *alias = memory;

	if (!memory)
		return -ENOMEM;
	/* The compiler would warn of each, or leave it out. */
	OPTIMIZER_HIDE_VAR(alias);
	OPTIMIZER_HIDE_VAR(size);
	if (bug == BUG_KMALLOC_OVERFLOW)
		WRITE_ONCE(alias[size], 1);
	if (bug == BUG_ARRAY_INDEX)
		pair.array[size] = READ_ONCE(pair.neighbour[0]);
	kvfree(memory);
	if (bug == BUG_USE_AFTER_KFREE || bug == BUG_USE_AFTER_VFREE)
		WRITE_ONCE(alias[0], 1);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(bug_fops, NULL, commit_bug, "%llu\n");

static int __init latmon_test_init(void)
{
	int err;

	/* With an owner, as irq_alloc_desc() gives it, the interrupt would pin this module. */
	test_irq = __irq_alloc_descs(-1, 0, 1, NUMA_NO_NODE, NULL, NULL);
	if (test_irq < 0)
		return test_irq;
	irq_set_chip_and_handler(test_irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(test_irq, IRQ_NOREQUEST);
	err = request_irq(test_irq, latmon_test_irq_handler, IRQF_NO_THREAD, "latmon_test", NULL);
	if (err) {
		irq_free_desc(test_irq);
		return err;
	}
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(&spinning_timer, latmon_test_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(&spinning_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	spinning_timer.function = latmon_test_timer;
#endif
	directory = debugfs_create_dir("latmon_test", NULL);
	debugfs_create_file("stall", 0600, directory, NULL, &stall_fops);
	debugfs_create_file("await", 0400, directory, NULL, &await_fops);
	debugfs_create_file("warn", 0200, directory, NULL, &warn_fops);
	debugfs_create_file_unsafe("bug", 0200, directory, NULL, &bug_fops);
	return 0;
}

static void __exit latmon_test_exit(void)
{
	debugfs_remove_recursive(directory);
	irq_work_sync(&delivering_work);
	irq_work_sync(&spinning_work);
	hrtimer_cancel(&spinning_timer);
	tasklet_kill(&spinning_tasklet);
	free_irq(test_irq, NULL);
	irq_free_desc(test_irq);
}

module_init(latmon_test_init);
module_exit(latmon_test_exit);
MODULE_DESCRIPTION("Stalls of a known length and kind, for testing latmon");
MODULE_LICENSE("GPL");
