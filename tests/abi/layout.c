// SPDX-License-Identifier: GPL-2.0
/* Programs already built rely on these numbers. A size may grow; nothing else here may change. */
#include <latmon/uapi.h>

#define SIZE(type, bytes) _Static_assert(sizeof(struct type) >= (bytes), #type " shrank")
#define AT(type, field, offset)                                            \
	_Static_assert(__builtin_offsetof(struct type, field) == (offset), \
		       #type "." #field " moved")

SIZE(latmon_task, 40);
AT(latmon_task, pid, 4);
AT(latmon_task, comm, 8);
AT(latmon_task, cgroup_id, 24);
AT(latmon_task, prio, 32);
AT(latmon_task, policy, 34);
AT(latmon_task, boost, 36);

SIZE(latmon_record, 8);
AT(latmon_record, size, 2);
AT(latmon_record, cpu, 4);

SIZE(latmon_stack, 4);
AT(latmon_stack, depth, 2);

SIZE(latmon_lost, 32);
AT(latmon_lost, time_ns, 8);
AT(latmon_lost, count, 16);
AT(latmon_lost, thinned, 24);

SIZE(latmon_cause, 112);
AT(latmon_cause, task, 8);
AT(latmon_cause, name, 48);
AT(latmon_cause, cpu, 72);
AT(latmon_cause, type, 76);
AT(latmon_cause, mixed, 78);
AT(latmon_cause, stack, 80);
AT(latmon_cause, tasks, 84);
AT(latmon_cause, user_stack, 88);
AT(latmon_cause, syscall, 92);
AT(latmon_cause, via, 96);

SIZE(latmon_wait_sample, 176);
AT(latmon_wait_sample, task, 16);
AT(latmon_wait_sample, kind, 56);
AT(latmon_wait_sample, cause, 64);

SIZE(latmon_throttle, 32);
AT(latmon_throttle, duration_ns, 16);
AT(latmon_throttle, cgroup_id, 24);

SIZE(latmon_waker, 40);
AT(latmon_waker, pid, 4);
AT(latmon_waker, name, 8);
AT(latmon_waker, type, 32);

SIZE(latmon_wait, 128);
AT(latmon_wait, time_ns, 8);
AT(latmon_wait, wait_ns, 16);
AT(latmon_wait, timer_late_ns, 24);
AT(latmon_wait, task, 32);
AT(latmon_wait, waker, 72);
AT(latmon_wait, kind, 112);
AT(latmon_wait, flags, 114);
AT(latmon_wait, cause_offset, 116);
AT(latmon_wait, cause_size, 118);
AT(latmon_wait, cause_count, 120);

SIZE(latmon_stall, 168);
AT(latmon_stall, excused_ns, 128);
AT(latmon_stall, limit_bytes, 136);
AT(latmon_stall, syscall, 144);
AT(latmon_stall, reason, 148);
AT(latmon_stall, circle, 150);
AT(latmon_stall, kernel, 152);
AT(latmon_stall, user, 156);
AT(latmon_stall, holder_offset, 160);
AT(latmon_stall, holder_size, 162);
AT(latmon_stall, holder_count, 164);

SIZE(latmon_tick, 96);
AT(latmon_tick, time_ns, 8);
AT(latmon_tick, late_ns, 16);
AT(latmon_tick, missed, 24);
AT(latmon_tick, period_ns, 32);
AT(latmon_tick, task, 40);
AT(latmon_tick, stack, 80);
AT(latmon_tick, flags, 84);
AT(latmon_tick, cause_offset, 88);
AT(latmon_tick, cause_size, 90);
AT(latmon_tick, cause_count, 92);

SIZE(latmon_ring_header, 120);
AT(latmon_ring_header, cpu, 4);
AT(latmon_ring_header, data_offset, 8);
AT(latmon_ring_header, data_size, 12);
AT(latmon_ring_header, period_ns, 16);
AT(latmon_ring_header, head, 64);
AT(latmon_ring_header, produced, 72);
AT(latmon_ring_header, lost, 80);
AT(latmon_ring_header, overwritten, 88);
AT(latmon_ring_header, oldest, 96);
AT(latmon_ring_header, crowded_out, 104);
AT(latmon_ring_header, thinned, 112);

SIZE(latmon_ring_reader, 8);

SIZE(latmon_hist, 8216);
AT(latmon_hist, min_ns, 8);
AT(latmon_hist, max_ns, 16);
AT(latmon_hist, buckets, 24);

SIZE(latmon_row_hist, 240);
AT(latmon_row_hist, min_ns, 8);
AT(latmon_row_hist, max_ns, 16);
AT(latmon_row_hist, buckets, 24);

SIZE(latmon_cpu_stats, 41176);
AT(latmon_cpu_stats, missed, 8);
AT(latmon_cpu_stats, produced, 16);
AT(latmon_cpu_stats, lost, 24);
AT(latmon_cpu_stats, unexplained, 32);
AT(latmon_cpu_stats, hist, 40);
AT(latmon_cpu_stats, stall_ns, 32904);
AT(latmon_cpu_stats, unexcused_ns, 32952);
AT(latmon_cpu_stats, later_hist, 32960);

SIZE(latmon_row, 1056);
AT(latmon_row, task, 8);
AT(latmon_row, hist, 48);
AT(latmon_row, stall_ns, 768);
AT(latmon_row, later_hist, 816);

SIZE(latmon_cycle, 160);
AT(latmon_cycle, release_ns, 128);
AT(latmon_cycle, deadline_ns, 136);
AT(latmon_cycle, syscall, 144);
AT(latmon_cycle, holder_offset, 148);
AT(latmon_cycle, holder_size, 150);
AT(latmon_cycle, holder_count, 152);

SIZE(latmon_request, 56);
AT(latmon_request, time_ns, 8);
AT(latmon_request, task, 16);

SIZE(latmon_cycle_hist, 1048);
AT(latmon_cycle_hist, min_ns, 8);
AT(latmon_cycle_hist, max_ns, 16);
AT(latmon_cycle_hist, buckets, 24);

SIZE(latmon_loop, 1152);
AT(latmon_loop, task, 8);
AT(latmon_loop, last_ns, 48);
AT(latmon_loop, object, 56);
AT(latmon_loop, deadline_ns, 64);
AT(latmon_loop, period_ns, 72);
AT(latmon_loop, periodic, 80);
AT(latmon_loop, missed, 88);
AT(latmon_loop, syscall, 96);
AT(latmon_loop, flags, 100);
AT(latmon_loop, hist, 104);

SIZE(latmon_source, 112);
AT(latmon_source, type, 4);
AT(latmon_source, name, 8);
AT(latmon_source, callback, 32);
AT(latmon_source, count, 40);
AT(latmon_source, sum_ns, 48);
AT(latmon_source, max_ns, 56);
AT(latmon_source, sender, 64);
AT(latmon_source, sent, 104);

SIZE(latmon_traits, 264);
AT(latmon_traits, policies, 256);
AT(latmon_traits, min_prio, 260);

SIZE(latmon_info, 72);
AT(latmon_info, abi_version, 4);
AT(latmon_info, version, 8);
AT(latmon_info, cpu_limit, 24);
AT(latmon_info, config_flags, 28);
AT(latmon_info, id, 32);
AT(latmon_info, state, 36);
AT(latmon_info, monitors, 40);
AT(latmon_info, max_tasks, 44);
AT(latmon_info, task_rows, 48);
AT(latmon_info, cgroup_rows, 52);
AT(latmon_info, memory, 56);
AT(latmon_info, shared_memory, 64);

SIZE(latmon_config, 48);
AT(latmon_config, flags, 4);
AT(latmon_config, period_ns, 8);
AT(latmon_config, threshold_ns, 16);
AT(latmon_config, ring_size, 40);
AT(latmon_config, later_threshold_ns, 64);
AT(latmon_config, rt_threshold_ns, 128);
AT(latmon_config, deadline_ns, 192);
AT(latmon_config, loop_object, 200);
AT(latmon_config, loop_syscall, 208);

SIZE(latmon_cpus, 24);
AT(latmon_cpus, set, 4);
AT(latmon_cpus, bitmap, 8);
AT(latmon_cpus, bitmap_size, 16);

SIZE(latmon_rule, 8);
AT(latmon_rule, value, 4);

SIZE(latmon_filter, 16);
AT(latmon_filter, count, 4);
AT(latmon_filter, rules, 8);
AT(latmon_filter, traits, 16);

SIZE(latmon_snapshot, 40);
AT(latmon_snapshot, flags, 4);
AT(latmon_snapshot, start_ns, 8);
AT(latmon_snapshot, end_ns, 16);
AT(latmon_snapshot, untracked, 24);
AT(latmon_snapshot, unfinished, 32);
AT(latmon_snapshot, failed_cpus, 36);
AT(latmon_snapshot, stalled, 60);
AT(latmon_snapshot, overdue, 64);
AT(latmon_snapshot, unfollowed, 68);

SIZE(latmon_fetch, 40);
AT(latmon_fetch, part, 4);
AT(latmon_fetch, buffer, 8);
AT(latmon_fetch, buffer_size, 16);
AT(latmon_fetch, first, 20);
AT(latmon_fetch, count, 24);
AT(latmon_fetch, total, 28);
AT(latmon_fetch, entry_size, 32);

SIZE(latmon_symbol, 208);
AT(latmon_symbol, frame, 8);
AT(latmon_symbol, function, 16);
AT(latmon_symbol, module, 144);

SIZE(latmon_trigger, 32);
AT(latmon_trigger, threshold_ns, 8);
AT(latmon_trigger, floor_ns, 16);
AT(latmon_trigger, after_ns, 24);

SIZE(latmon_spike, 40);
AT(latmon_spike, until_ns, 8);
AT(latmon_spike, time_ns, 16);
AT(latmon_spike, delay_ns, 24);
AT(latmon_spike, skipped, 32);

SIZE(latmon_stack_copy, 72);
AT(latmon_stack_copy, buffer, 8);
AT(latmon_stack_copy, cpu, 20);
AT(latmon_stack_copy, from_ns, 32);
AT(latmon_stack_copy, lr, 64);

_Static_assert(LATMON_IOC_KEEP_STACKS == 0xb950 && LATMON_IOC_GET_STACK == 0xb951, "ioctls moved");
_Static_assert(LATMON_IOC_GET_INFO == 0xb940 && LATMON_IOC_GET_SYMBOL == 0xb94a, "ioctls moved");
_Static_assert(LATMON_IOC_SET_TRIGGER == 0xb94b && LATMON_IOC_FIRE == 0xb94f, "ioctls moved");
_Static_assert(LATMON_MMAP_RING(5) == 0x140100000, "rings moved");
