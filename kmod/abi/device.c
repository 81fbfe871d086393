// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "abi/defaults.h"
#include "abi/device.h"
#include "abi/ioctl.h"
#include "abi/stream.h"
#include "compat.h"
#include "monitor/monitor.h"

/* read() trusts the rings' tails, so user space must never have been able to map them. */
enum ring_access {
	ACCESS_READ = 1,
	ACCESS_MMAP = -1,
};

struct latmon_file {
	struct latmon_monitor *monitor;
	/* The sum of the claims. No lock will do: mmap() holds mmap_lock, and read() may take it. */
	atomic_t claims;
	atomic_t decided; /* one claim has been kept for good */
	struct latmon_stream stream;
};

static bool claim_access(struct latmon_file *state, enum ring_access access)
{
	return access == ACCESS_READ ? atomic_inc_unless_negative(&state->claims) :
				       atomic_dec_unless_positive(&state->claims);
}

/* The first call that reached the rings keeps its claim. One that was refused decides nothing. */
static void end_access(struct latmon_file *state, enum ring_access access, bool reached)
{
	if (!reached || atomic_xchg(&state->decided, true))
		atomic_sub(access, &state->claims);
}

static int device_open(struct inode *inode, struct file *file)
{
	struct latmon_monitor *monitor;
	struct latmon_file *state;

	if (!perfmon_capable())
		return -EPERM;
	state = kzalloc(sizeof(*state), GFP_KERNEL);
	if (!state)
		return -ENOMEM;
	monitor = latmon_monitor_create(latmon_defaults_get);
	if (IS_ERR(monitor)) {
		kfree(state);
		return PTR_ERR(monitor);
	}
	state->monitor = monitor;
	latmon_stream_init(&state->stream, monitor);
	file->private_data = state;
	return stream_open(inode, file);
}

/* Each mapping holds the file, so the rings are unmapped by now. */
static int device_release(struct inode *inode, struct file *file)
{
	struct latmon_file *state = file->private_data;

	latmon_stream_destroy(&state->stream);
	latmon_monitor_destroy(state->monitor);
	kfree(state);
	return 0;
}

/* Lockdown can be raised at any time but tells nobody, and a probe may not ask. */
static void notice_lockdown(struct latmon_monitor *monitor)
{
	if (READ_ONCE(monitor->stacks) && !latmon_stack_allowed())
		WRITE_ONCE(monitor->stacks, false);
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	const struct latmon_file *state = file->private_data;

	notice_lockdown(state->monitor);
	latmon_finish_pending(state->monitor);
	return latmon_ioctl(state->monitor, command, (void __user *)argument);
}

static ssize_t device_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct latmon_file *state = file->private_data;
	ssize_t ret;

	if (!size)
		return 0;
	if (!claim_access(state, ACCESS_READ))
		return -EBUSY;
	ret = latmon_stream_read(&state->stream, buffer, size, file->f_flags & O_NONBLOCK);
	end_access(state, ACCESS_READ, latmon_stream_has_begun(&state->stream));
	return ret;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	const struct latmon_file *state = file->private_data;
	struct latmon_monitor *monitor = state->monitor;
	__poll_t events = 0;

	notice_lockdown(monitor);
	poll_wait(file, &monitor->notify.readers, table);
	latmon_notify_arm(&monitor->notify);
	latmon_finish_pending(monitor);
	if (latmon_monitor_is_stopped(monitor))
		events |= EPOLLHUP;
	if (latmon_monitor_has_records(monitor) || latmon_stream_has_text(&state->stream))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	const unsigned long cpu = vma->vm_pgoff / (LATMON_MMAP_STRIDE >> PAGE_SHIFT);
	const u64 offset = (u64)(vma->vm_pgoff % (LATMON_MMAP_STRIDE >> PAGE_SHIFT)) << PAGE_SHIFT;
	const bool is_ring = offset == LATMON_MMAP_RING(0);
	struct latmon_file *state = file->private_data;
	const struct latmon_monitor_cpu *mcpu = NULL;
	int err;

	if (cpu < nr_cpu_ids)
		mcpu = latmon_monitor_cpu_of(state->monitor, array_index_nospec(cpu, nr_cpu_ids));
	if (!mcpu)
		return -ENXIO;
	if ((!is_ring && offset != LATMON_MMAP_READER(0)) || !(vma->vm_flags & VM_MAYSHARE) ||
	    vma->vm_end - vma->vm_start > PAGE_SIZE + (is_ring ? mcpu->ring.size : 0))
		return -EINVAL;
	if (is_ring && (vma->vm_flags & VM_WRITE))
		return -EACCES;
	if (!claim_access(state, ACCESS_MMAP))
		return -EBUSY;
	/* Or mprotect() could make it writable. */
	if (is_ring)
		vm_flags_clear(vma, VM_MAYWRITE);
	/* The reader's is a single page, so a failure has exposed nothing that can be written. */
	err = remap_vmalloc_range(vma, is_ring ? (void *)mcpu->ring.header : mcpu->ring.reader, 0);
	end_access(state, ACCESS_MMAP, !err);
	return err;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.read = device_read,
	.poll = device_poll,
	.mmap = device_mmap,
};

/* The capability is the guard, not the mode: a service with CAP_PERFMON need not be root. */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "latmon",
	.fops = &device_operations,
	.mode = 0666,
};

int __init latmon_device_init(void)
{
	return misc_register(&device);
}

void latmon_device_exit(void)
{
	misc_deregister(&device);
}
