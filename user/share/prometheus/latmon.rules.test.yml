# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". Each alert has a host that deserves it and one that nearly does.
rule_files: [latmon.rules.yml]
group_eval_order: [latmon.recording, latmon.alerts]

tests:
  - name: percentiles
    interval: 1m
    input_series:
      - { series: 'latmon_wait_seconds_bucket{job="j", instance="bad", kind="wakeup", le="0.0078125"}', values: 0+0x30 }
      - { series: 'latmon_wait_seconds_bucket{job="j", instance="bad", kind="wakeup", le="0.015625"}', values: 0+6000x30 }
      - { series: 'latmon_wait_seconds_bucket{job="j", instance="bad", kind="wakeup", le="+Inf"}', values: 0+6000x30 }
      - { series: 'latmon_wait_seconds_bucket{job="j", instance="good", kind="wakeup", le="0.0078125"}', values: 0+6000x30 }
      - { series: 'latmon_wait_seconds_bucket{job="j", instance="good", kind="wakeup", le="0.015625"}', values: 0+6000x30 }
      - { series: 'latmon_wait_seconds_bucket{job="j", instance="good", kind="wakeup", le="+Inf"}', values: 0+6000x30 }
      - { series: 'latmon_timer_delay_seconds_bucket{instance="bad", le="1"}', values: 0+6000x30 }
      - { series: 'latmon_timer_delay_seconds_bucket{instance="bad", le="+Inf"}', values: 0+6000x30 }
      - { series: 'latmon_outlier_delay_seconds_total{instance="bad", cause="irq"}', values: 0+30x30 }
    promql_expr_test:
      # 99% of the way through the second bucket, and 99% of the way through the first.
      - expr: round(instance_kind:latmon_wait_seconds:p99_5m * 1e6)
        eval_time: 10m
        exp_samples:
          - { labels: '{job="j", instance="bad", kind="wakeup"}', value: 15547 }
          - { labels: '{job="j", instance="good", kind="wakeup"}', value: 7734 }
      # Half of all the waits are in the second bucket, so 98% of the way through it.
      - expr: round(job_kind:latmon_wait_seconds:p99_5m * 1e6)
        eval_time: 10m
        exp_samples: [{ labels: '{job="j", kind="wakeup"}', value: 15469 }]
      - expr: round(instance:latmon_timer_delay_seconds:p99_5m * 1e3)
        eval_time: 10m
        exp_samples: [{ labels: '{instance="bad"}', value: 990 }]
      - expr: round(instance_cause:latmon_outlier_delay_seconds:rate5m * 1e3)
        eval_time: 10m
        exp_samples: [{ labels: '{instance="bad", cause="irq"}', value: 500 }]
    alert_rule_test:
      - { alertname: LatmonSlowWakeups, eval_time: 5m }
      - alertname: LatmonSlowWakeups
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: j, instance: bad, kind: wakeup }
            exp_annotations:
              summary: "bad: over 1% of wakeups wait more than 10 ms for a CPU"
              description: latmon_outlier_delay_seconds_total has the causes.

  - name: stalls and starvation
    interval: 1m
    input_series:
      - { series: 'latmon_recent_max_seconds{instance="bad", kind="tick"}', values: 0 0.25 0x20 }
      - { series: 'latmon_recent_max_seconds{instance="good", kind="tick"}', values: 0.09x20 }
      - { series: 'latmon_recent_max_seconds{instance="good", kind="preempted"}', values: 1x20 }
      - { series: 'latmon_longest_unfinished_wait_seconds{instance="bad"}', values: 0 30 0x20 }
      - { series: 'latmon_longest_unfinished_wait_seconds{instance="good"}', values: 4x20 }
    alert_rule_test:
      - alertname: LatmonCpuStalled
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warning, instance: bad, kind: tick }
            exp_annotations:
              summary: "bad: a CPU took no timer for 250ms"
              description: Interrupts were off, or firmware or a hypervisor had the CPU.
      - { alertname: LatmonCpuStalled, eval_time: 8m }
      - alertname: LatmonTaskStarved
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, instance: bad }
            exp_annotations:
              summary: "bad: a task has waited 30s for a CPU"
              description: A real-time task may be spinning.
      - { alertname: LatmonTaskStarved, eval_time: 2m }

  - name: throttling
    interval: 1m
    input_series:
      - { series: 'latmon_cgroup_throttled_seconds_total{instance="a", name="web"}', values: 0+9x30 }
      - { series: 'latmon_cgroup_throttled_seconds_total{instance="a", name="db"}', values: 0+5x30 }
    alert_rule_test:
      - { alertname: LatmonCgroupThrottled, eval_time: 10m }
      - alertname: LatmonCgroupThrottled
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, name: web }
            exp_annotations:
              summary: "a: web keeps being throttled"
              description: Raise its CPU limit, or give it fewer threads.

  - name: stalled tasks
    interval: 1m
    input_series:
      - { series: 'latmon_cgroup_stalled_seconds_total{instance="a", cgroup="/web", name="web", reason="memory"}', values: 0+33x30 }
      - { series: 'latmon_cgroup_stalled_seconds_total{instance="a", cgroup="/web", name="web", reason="io"}', values: 0+27x30 }
      - { series: 'latmon_longest_unfinished_stall_seconds{instance="bad", reason="lock"}', values: 0+60x3 0x20 }
      - { series: 'latmon_longest_unfinished_stall_seconds{instance="good", reason="io"}', values: 110x20 }
      - { series: 'latmon_longest_unfinished_stall_seconds{instance="paused", reason="frozen"}', values: 600x20 }
    alert_rule_test:
      - { alertname: LatmonCgroupStalled, eval_time: 10m }
      - alertname: LatmonCgroupStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, cgroup: /web, name: web, reason: memory }
            exp_annotations:
              summary: "a: tasks of web keep stalling (memory)"
              description: latmon events --kind stall --cgroup /web has the stacks and holders.
      - alertname: LatmonTaskHung
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, instance: bad, reason: lock }
            exp_annotations:
              summary: "bad: a task has been stalled for 3m 0s (lock)"
              description: latmon events --kind stall names it, and the holder of its lock.
      - { alertname: LatmonTaskHung, eval_time: 4m }

  - name: deadlines
    interval: 1m
    input_series:
      - { series: 'latmon_missed_cycles_total{instance="a", comm="once"}', values: 0x8 1x20 }
      - { series: 'latmon_missed_cycles_total{instance="a", comm="new"}', values: _x9 3x20 }
      - { series: 'latmon_missed_cycles_total{instance="a", comm="earlier"}', values: 7x30 }
      - { series: 'latmon_missed_cycles_total{instance="a", comm="healthy"}', values: _x9 0x20 }
      - { series: 'latmon_overdue_cycles{instance="a"}', values: 0x30 }
      - { series: 'latmon_overdue_cycles{instance="hung"}', values: 1x12 0x20 }
    alert_rule_test:
      - alertname: LatmonMissedDeadlines
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, comm: once }
            exp_annotations:
              summary: "a: once missed its deadline"
              description: &causes latmon cycles has each miss with its causes.
          - exp_labels: { severity: warning, instance: a, comm: new }
            exp_annotations: { summary: "a: new missed its deadline", description: *causes }
          - exp_labels: { severity: warning, instance: hung }
            exp_annotations: { summary: "hung: a loop missed its deadline", description: *causes }
      - { alertname: LatmonMissedDeadlines, eval_time: 15m }

  - name: losses
    interval: 1m
    input_series:
      - { series: 'latmon_lost_records_total{instance="rings"}', values: 0+1x30 }
      - { series: 'latmon_untracked_waits_total{instance="tasks"}', values: 0+1x30 }
      - { series: 'latmon_failed_cpus{instance="cpus"}', values: 1x30 }
      - { series: 'latmon_lost_records_total{instance="once"}', values: 0 500x30 }
      - { series: 'latmon_lost_records_total{instance="storm"}', values: 7+900x30 }
      - { series: 'latmon_thinned_records_total{instance="rings"}', values: 0x30 }
      - { series: 'latmon_thinned_records_total{instance="once"}', values: 0x30 }
      - { series: 'latmon_thinned_records_total{instance="storm"}', values: 0+900x30 }
    alert_rule_test:
      - alertname: LatmonLosingData
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: info, instance: rings }
            exp_annotations:
              summary: "rings: latmon's figures are incomplete"
              description: &remedy Raise --ring-size, --threshold, or the module's max_tasks.
          - exp_labels: { severity: info, instance: tasks }
            exp_annotations: { summary: "tasks: latmon's figures are incomplete", description: *remedy }
          - exp_labels: { severity: info, instance: cpus }
            exp_annotations: { summary: "cpus: latmon's figures are incomplete", description: *remedy }

  - name: a target that is down, whatever its job is called
    interval: 1m
    input_series:
      - { series: 'up{job="j", instance="bad"}', values: 1 1 0x30 }
      - { series: 'latmon_build_info{job="j", instance="bad", version="1"}', values: 1 1 stale }
      - { series: 'up{job="j", instance="good"}', values: 1x30 }
      - { series: 'latmon_build_info{job="j", instance="good", version="1"}', values: 1x30 }
      - { series: 'up{job="database", instance="bad"}', values: 0x30 }
    alert_rule_test:
      - alertname: LatmonDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: j, instance: bad }
            exp_annotations:
              summary: "bad: latmon cannot be scraped"
              description: After a kernel upgrade, check that the module was built for it.
