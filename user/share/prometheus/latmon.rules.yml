# SPDX-License-Identifier: GPL-2.0
# The limits suit a general server. Lower them for real-time work.
groups:
  - name: latmon.recording
    rules:
      - record: instance_kind:latmon_wait_seconds:p99_5m
        expr: histogram_quantile(0.99, rate(latmon_wait_seconds_bucket[5m]))
      - record: instance:latmon_timer_delay_seconds:p99_5m
        expr: histogram_quantile(0.99, rate(latmon_timer_delay_seconds_bucket[5m]))
      - record: job_kind:latmon_wait_seconds:p99_5m
        expr: histogram_quantile(0.99, sum by (job, kind, le) (rate(latmon_wait_seconds_bucket[5m])))
      - record: instance_cause:latmon_outlier_delay_seconds:rate5m
        expr: rate(latmon_outlier_delay_seconds_total[5m])

  - name: latmon.alerts
    rules:
      - alert: LatmonSlowWakeups
        expr: instance_kind:latmon_wait_seconds:p99_5m{kind="wakeup"} > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: over 1% of wakeups wait more than 10 ms for a CPU"
          description: latmon_outlier_delay_seconds_total has the causes.

      - alert: LatmonCpuStalled
        expr: max_over_time(latmon_recent_max_seconds{kind="tick"}[5m]) > 0.1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: a CPU took no timer for {{ $value | humanizeDuration }}"
          description: Interrupts were off, or firmware or a hypervisor had the CPU.

      - alert: LatmonTaskStarved
        expr: latmon_longest_unfinished_wait_seconds > 5
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: a task has waited {{ $value | humanizeDuration }} for a CPU"
          description: A real-time task may be spinning.

      - alert: LatmonCgroupThrottled
        expr: rate(latmon_cgroup_throttled_seconds_total[5m]) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: {{ $labels.name }} keeps being throttled"
          description: Raise its CPU limit, or give it fewer threads.

      # Stalled time adds up over tasks, so this is half a task that is always stalled.
      - alert: LatmonCgroupStalled
        expr: rate(latmon_cgroup_stalled_seconds_total[5m]) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: tasks of {{ $labels.name }} keep stalling ({{ $labels.reason }})"
          description: latmon events --kind stall --cgroup {{ $labels.cgroup }} has the stacks and holders.

      # A stall is in the other figures only once it ends. The limit is that of the kernel's hung task check.
      - alert: LatmonTaskHung
        expr: latmon_longest_unfinished_stall_seconds{reason!="frozen"} > 120
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: a task has been stalled for {{ $value | humanizeDuration }} ({{ $labels.reason }})"
          description: latmon events --kind stall names it, and the holder of its lock.

      # Only with serve --deadline. A loop's counter can be above zero when it first appears, and a
      # cycle is in it only once it ends.
      - alert: LatmonMissedDeadlines
        expr: >
          increase(latmon_missed_cycles_total[5m]) > 0
          or (latmon_missed_cycles_total > 0 unless latmon_missed_cycles_total offset 5m)
          or latmon_overdue_cycles > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }}: {{ or $labels.comm "a loop" }} missed its deadline'
          description: latmon cycles has each miss with its causes.

      # Thinned outliers are no loss to the totals, since their waits are sampled instead.
      - alert: LatmonLosingData
        expr: >
          increase((latmon_lost_records_total - latmon_thinned_records_total)[5m:1m]) > 0
          or rate(latmon_untracked_waits_total[5m]) > 0
          or latmon_failed_cpus > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }}: latmon's figures are incomplete"
          description: Raise --ring-size, --threshold, or the module's max_tasks.

      - alert: LatmonDown
        expr: up == 0 and on (job, instance) max_over_time(latmon_build_info[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: latmon cannot be scraped"
          description: After a kernel upgrade, check that the module was built for it.
