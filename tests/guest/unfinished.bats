#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Waits that have not ended.

load guest

@test "a starved task is shown while it waits, and fails the run though it never runs" {
	guest <<-'EOF'
		load_latmon
		taskset -pc 0 $$ >/dev/null
		lift_rt_limit
		# On PREEMPT_RT the hog would also starve the threads that bring the host's files.
		for thread in $(pgrep '^irq/.*virtio'); do chrt -f -p 99 $thread; done
		hold scene starve --time 500ms --cpu 0 --peer-cpu 1 --cgroup scene
		watch=(--json --cgroup /sys/fs/cgroup/scene)
		start live.jsonl latmon hist "${watch[@]}" --interval 100ms
		start hist.json latmon hist "${watch[@]}" --fail-over 100ms
		# The victim can also wait a few milliseconds for its first turn, before it takes its role.
		start events.jsonl latmon events "${watch[@]}" --fail-over 100ms --threshold 100ms
		play scene
		stop live
		for reader in hist events; do
			kill -INT ${pid[$reader]}
			attempt ${reader}_status wait ${pid[$reader]}
		done
	EOF
	check '$hist_status, $events_status | is(2)'
	check '$hist | .wakeup.max_ns, (.preempted.max_ns // 0) | below(100 | ms)'
	check '$live | map(.unfinished[] | select(.tid == $scene.victim_tid)) |
		(length | at_least(4)),
		(.[] | .time_ns as $now | .delay_ns | accounts_for($now - $scene.woken_ns))'
	check '$hist.unfinished, ($events | waits) | map(select(.tid == $scene.victim_tid)) | only |
		.time_ns as $now | (.unfinished | is(true)),
		(.delay_ns | at_least(499 | ms), accounts_for($now - $scene.woken_ns))'
	check '$events | wakeups_of($scene.victim_tid) | only | adds_up,
		(.causes[0] | [.cause, .tid, .cpu] | is(["task", $scene.hog_tid, 1]))'
}
