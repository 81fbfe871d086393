// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/nospec.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "core/log.h"
#include "monitor/filter.h"
#include "monitor/stack_copies.h"
#include "trace/stack.h"
#include "trace/tasks.h"

/* One entry for so many bytes. */
#define TYPICAL_SIZE SZ_2K

struct copy {
	u64 time_ns;
	u64 ip;
	u64 sp;
	u64 fp;
	u64 lr;
	u64 position; /* of its bytes, which wrap around */
	u32 size;
	u32 tid;
};

/* Its CPU writes it, and never waits. A reader finds out afterwards if it was overtaken. */
struct latmon_stack_copies {
	struct latmon_log log; /* of struct copy */
	u64 next;	       /* the position of the next copy */
	u64 reach;	       /* nothing has been written from this position on */
	u32 size;	       /* of the bytes; a power of two */
	u8 **pages;	       /* where the kernel's direct mapping has each page of the bytes */
	struct copy entries[];
};

static size_t bytes_size(const struct latmon_monitor *monitor)
{
	return monitor->config.flags & LATMON_CONFIG_SAMPLES ? SZ_4M : SZ_512K;
}

static size_t bytes_offset(size_t size)
{
	return PAGE_ALIGN(sizeof(struct latmon_stack_copies) +
			  size / TYPICAL_SIZE * sizeof(struct copy) +
			  size / PAGE_SIZE * sizeof(u8 *));
}

size_t latmon_stack_copies_memory(const struct latmon_monitor *monitor)
{
	return monitor->keeps_stacks ? bytes_offset(bytes_size(monitor)) + bytes_size(monitor) : 0;
}

struct latmon_stack_copies *latmon_stack_copies_create(const struct latmon_monitor *monitor,
						       unsigned int cpu)
{
	struct latmon_stack_copies *copies =
		vzalloc_node(latmon_stack_copies_memory(monitor), cpu_to_node(cpu));
	unsigned int i;

	if (!copies)
		return NULL;
	copies->size = bytes_size(monitor);
	copies->log = (struct latmon_log){ .entries = copies->entries,
					   .capacity = copies->size / TYPICAL_SIZE,
					   .entry_size = sizeof(struct copy) };
	copies->pages = (u8 **)&copies->entries[copies->log.capacity];
	/* Given an address from vmalloc, hardened usercopy takes a lock on some kernels. */
	for (i = 0; i < copies->size / PAGE_SIZE; i++)
		copies->pages[i] = page_address(vmalloc_to_page(
			(void *)copies + bytes_offset(copies->size) + i * PAGE_SIZE));
	return copies;
}

static u8 *byte_at(const struct latmon_stack_copies *copies, u64 position)
{
	return copies->pages[(position & (copies->size - 1)) / PAGE_SIZE] +
	       offset_in_page(position);
}

/* The first thread's stack ends at its arguments, and libc puts another's TLS on top of its own. */
static u32 size_to_copy(const struct task_struct *task, u64 sp)
{
	return min3((u64)LATMON_MAX_STACK_COPY, current->mm->start_stack - sp,
		    latmon_thread_pointer(task) - sp);
}

/* Stops at the first page that is not present. Returns the size. */
static u32 copy_bytes(struct latmon_stack_copies *copies, u64 sp, u32 size)
{
	u32 done, part;

	for (done = 0; done < size; done += part) {
		u8 *to = byte_at(copies, copies->next + done);

		part = min_t(u32, size - done,
			     PAGE_SIZE - max(offset_in_page(to), offset_in_page(sp + done)));
		if (!latmon_peek_user(to, u64_to_user_ptr(sp + done), part))
			break;
	}
	return done;
}

void latmon_stack_copies_add(struct latmon_monitor_cpu *mcpu, struct task_struct *task,
			     struct pt_regs *regs, u64 time_ns)
{
	struct latmon_stack_copies *copies = mcpu->stack_copies;
	const u64 sp = user_stack_pointer(regs);
	struct copy *copy;
	u32 tid, size;

	/* What a flight recorder has frozen is still to be read. */
	if (!copies || time_ns > READ_ONCE(mcpu->monitor->trigger.until_ns) ||
	    !latmon_has_user_stack(task, regs) || latmon_regs_are_32bit(regs) ||
	    task->mm != current->mm ||
	    !latmon_filter_passes(mcpu->filter, task, latmon_table_find(&latmon_tasks, task)))
		return;
	tid = task_pid_nr_ns(task, mcpu->monitor->pid_ns);
	if (!tid)
		return;
	size = size_to_copy(task, sp);
	WRITE_ONCE(copies->reach, max(copies->reach, copies->next + size));
	/* Its barrier also puts @reach before the bytes. Pairs with that in give(). */
	copy = latmon_log_append(&copies->log);
	*copy = (struct copy){
		.time_ns = time_ns,
		.ip = instruction_pointer(regs),
		.sp = sp,
		.fp = frame_pointer(regs),
		.lr = latmon_link_register(regs),
		.position = copies->next,
		.size = copy_bytes(copies, sp, size),
		.tid = tid,
	};
	copies->next += copy->size;
	latmon_log_commit(&copies->log);
}

static void add_to_all(struct task_struct *task, struct pt_regs *regs, u64 time_ns)
{
	struct latmon_monitor_cpu *mcpu;
	struct latmon_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&latmon_cpus);
	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu)
		latmon_stack_copies_add(mcpu, task, regs, time_ns);
	latmon_read_unlock(cpu);
	local_irq_restore(flags);
}

/* Asked at each call, since the file can be passed on, and capabilities dropped. */
static bool may_read_stacks(const struct latmon_monitor *monitor)
{
	return task_active_pid_ns(current) == monitor->pid_ns &&
	       (ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE) ||
		ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN));
}

int latmon_stack_copies_keep(struct latmon_monitor *monitor)
{
	if (!may_read_stacks(monitor))
		return -EPERM;
	if (monitor->state != LATMON_STATE_NEW)
		return -EBUSY;
	monitor->keeps_stacks = true;
	WRITE_ONCE(latmon_stack_copier, add_to_all);
	return 0;
}

static int give(const struct latmon_stack_copies *copies, const struct copy *copy,
		struct latmon_stack_copy *request)
{
	const u32 size = min(copy->size, request->buffer_size);
	u8 __user *buffer = u64_to_user_ptr(request->buffer);
	u32 done, part;

	for (done = 0; done < size; done += part) {
		const u8 *from = byte_at(copies, copy->position + done);

		part = min_t(u32, size - done, PAGE_SIZE - offset_in_page(from));
		if (copy_to_user(buffer + done, from, part))
			return -EFAULT;
	}
	/* Whatever overwrote them was this reader's to see, too. Pairs with latmon_log_append(). */
	smp_rmb();
	if (READ_ONCE(copies->reach) - copy->position > copies->size)
		return -ENOENT;
	request->buffer_size = size;
	request->to_ns = copy->time_ns;
	request->sp = copy->sp;
	request->fp = copy->fp;
	request->lr = copy->lr;
	return 0;
}

static bool matches(const struct copy *copy, const struct latmon_stack_copy *request)
{
	return copy->time_ns <= request->to_ns && copy->time_ns >= request->from_ns &&
	       copy->tid == request->tid && copy->ip == request->ip;
}

static int find(const struct latmon_monitor_cpu *mcpu, struct latmon_stack_copy *request)
{
	const struct latmon_stack_copies *copies = mcpu ? mcpu->stack_copies : NULL;
	const u64 count = copies ? latmon_log_count(&copies->log) : 0;
	struct copy copy;
	u64 index;

	/* The copies are nearly in order of time, and a profile asks for each by its own. */
	if (count && request->from_ns == request->to_ns) {
		index = latmon_log_find(&copies->log, count, request->to_ns);
		if (index < count && latmon_log_read(&copies->log, index, &copy, sizeof(copy)) &&
		    matches(&copy, request))
			return give(copies, &copy, request);
	}
	for (index = count; index-- && latmon_log_read(&copies->log, index, &copy, sizeof(copy));)
		if (matches(&copy, request))
			return give(copies, &copy, request);
	return -ENOENT;
}

int latmon_stack_copies_get(struct latmon_monitor *monitor, struct latmon_stack_copy *request)
{
	const struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;
	int err;

	if (!may_read_stacks(monitor))
		return -EPERM;
	if (request->cpu < nr_cpu_ids)
		return find(latmon_monitor_cpu_of(monitor,
						  array_index_nospec(request->cpu, nr_cpu_ids)),
			    request);
	if (request->cpu != LATMON_NONE)
		return -ENOENT;
	latmon_for_each_seen_cpu(mcpu, monitor, cpu) {
		err = find(mcpu, request);
		if (err != -ENOENT)
			return err;
		cond_resched();
	}
	return -ENOENT;
}
