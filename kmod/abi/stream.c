// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "abi/stream.h"
#include "monitor/monitor.h"

void latmon_stream_init(struct latmon_stream *stream, struct latmon_monitor *monitor)
{
	mutex_init(&stream->lock);
	stream->monitor = monitor;
}

void latmon_stream_destroy(struct latmon_stream *stream)
{
	kvfree(stream->line.buffer);
	mutex_destroy(&stream->lock);
}

static int start_with_all_kinds(struct latmon_monitor *monitor)
{
	struct latmon_config config = monitor->config;
	const u32 flags = config.flags;
	int err;

	config.flags |= latmon_implied_flags(&config);
	err = latmon_monitor_configure(monitor, &config) ?: latmon_monitor_start(monitor);
	if (err) {
		config.flags = flags;
		latmon_monitor_configure(monitor, &config);
	}
	return err;
}

static int start_and_make_header(struct latmon_stream *stream, struct cpumask *cpus)
{
	struct latmon_monitor *monitor = stream->monitor;
	int err = 0;

	if (mutex_lock_killable(&monitor->lock))
		return -EINTR;
	if (monitor->config.flags & LATMON_CONFIG_OVERWRITE)
		err = -EOPNOTSUPP;
	else if (monitor->state == LATMON_STATE_NEW)
		err = start_with_all_kinds(monitor);
	if (!err) {
		WRITE_ONCE(monitor->knows_stolen, true);
		cpumask_and(cpus, monitor->cpus, cpu_online_mask);
		latmon_text_header(&stream->line, &monitor->config, cpus,
				   READ_ONCE(monitor->since_ns));
	}
	mutex_unlock(&monitor->lock);
	return err;
}

static int begin(struct latmon_stream *stream)
{
	cpumask_var_t cpus;
	int err;

	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	stream->line.buffer = kvmalloc(LATMON_TEXT_SIZE, GFP_KERNEL);
	err = stream->line.buffer ? start_and_make_header(stream, cpus) : -ENOMEM;
	if (err) {
		kvfree(stream->line.buffer);
		stream->line.buffer = NULL;
	}
	WRITE_ONCE(stream->begun, !err);
	free_cpumask_var(cpus);
	return err;
}

/* Every record but padding has its time at the same place. */
static u64 time_of(const struct latmon_record *record)
{
	return ((const struct latmon_lost *)record)->time_ns;
}

static bool take_oldest_record(struct latmon_stream *stream)
{
	const struct latmon_record *oldest = NULL;
	struct latmon_ring *oldest_ring = NULL;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct latmon_monitor_cpu *mcpu = latmon_monitor_cpu_of(stream->monitor, cpu);
		const struct latmon_record *record = mcpu ? latmon_ring_peek(&mcpu->ring) : NULL;

		if (record && (!oldest || time_of(record) < time_of(oldest))) {
			oldest = record;
			oldest_ring = &mcpu->ring;
		}
	}
	if (!oldest)
		return false;
	latmon_text_record(&stream->line, oldest);
	latmon_ring_consume(oldest_ring, oldest);
	return true;
}

/* A text reader cannot see the rings' headers, so it is told of drops that no record followed. */
static bool take_last_drops(struct latmon_stream *stream)
{
	while (stream->next_cpu < nr_cpu_ids) {
		const unsigned int cpu = stream->next_cpu++;
		const struct latmon_monitor_cpu *mcpu = latmon_monitor_cpu_of(stream->monitor, cpu);
		const struct latmon_lost lost = {
			.header = { .type = LATMON_RECORD_LOST, .cpu = cpu },
			.time_ns = stream->monitor->intervals.stop_ns,
			.count = mcpu ? mcpu->ring.unreported + mcpu->ring.unreported_thinned : 0,
			.thinned = mcpu ? mcpu->ring.unreported_thinned : 0,
		};

		if (lost.count) {
			latmon_text_record(&stream->line, &lost.header);
			return true;
		}
	}
	return false;
}

/* Returns 1 if there is text to send, 0 at the end, or -EAGAIN. */
static int next_line(struct latmon_stream *stream)
{
	const bool stopped = latmon_monitor_is_stopped(stream->monitor);

	if (latmon_stream_has_text(stream))
		return 1;
	if (take_oldest_record(stream) || (stopped && take_last_drops(stream))) {
		WRITE_ONCE(stream->sent, 0);
		return 1;
	}
	return stopped ? 0 : -EAGAIN;
}

static ssize_t read_ready_lines(struct latmon_stream *stream, char __user *buffer, size_t size)
{
	int ret = stream->begun ? 0 : begin(stream);
	size_t done = 0;

	if (ret)
		return ret;
	latmon_finish_pending(stream->monitor);
	while (done < size && (ret = next_line(stream)) > 0) {
		const size_t length = min(stream->line.length - stream->sent, size - done);

		if (copy_to_user(buffer + done, stream->line.buffer + stream->sent, length))
			return done ?: -EFAULT;
		WRITE_ONCE(stream->sent, stream->sent + length);
		done += length;
		if (signal_pending(current))
			break;
		cond_resched();
	}
	return done ?: ret;
}

static bool is_worth_reading(struct latmon_stream *stream)
{
	latmon_notify_arm(&stream->monitor->notify);
	return latmon_monitor_is_stopped(stream->monitor) ||
	       latmon_monitor_has_pending(stream->monitor) ||
	       latmon_monitor_has_records(stream->monitor) || latmon_stream_has_text(stream);
}

ssize_t latmon_stream_read(struct latmon_stream *stream, char __user *buffer, size_t size,
			   bool nonblock)
{
	for (;;) {
		ssize_t ret;

		if (mutex_lock_interruptible(&stream->lock))
			return -ERESTARTSYS;
		ret = read_ready_lines(stream, buffer, size);
		mutex_unlock(&stream->lock);
		if (ret != -EAGAIN || nonblock)
			return ret;
		if (wait_event_interruptible(stream->monitor->notify.readers,
					     is_worth_reading(stream)))
			return -ERESTARTSYS;
	}
}
