#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Rows for tasks and cgroups, against the count that the kernel keeps of their switches.

load guest

@test "a task's row has each of its waits, and a cgroup's row those of its tasks" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		container=docker-$(printf '0123456789abcdef%.0s' 1 2 3 4).scope
		hold napper sleeper --count 30 --cgroup web.service
		hold busy spinner --time 40ms --cgroup web.service
		hold boxed sleeper --count 50 --period 10ms --prio 10 --cgroup $container
		hold parent threads --count 100 --cgroup pool
		start hist.json latmon hist --json --by task,cgroup
		play napper
		play boxed
		play parent
		latmon-load hog &
		play busy
		kill $!
		stop hist
	EOF
	check '[$napper, $napper_switches], [$busy, $busy_switches], [$boxed, $boxed_switches],
		[$parent, $parent_switches] | . as [$task, $switches] |
		$hist.per_task | map(select(.tid == $task.tid)) | only | wait_count | is($switches)'
	check '$hist.per_task[] | select(.tid == $busy.tid) | (.cgroup | is("/web.service")),
		(.preempted.count | at_least(2))'
	check '$hist.per_task | map(select(.pid == $parent.tid)) | length | is(101)'
	check '$hist.per_cgroup | map(select(.cgroup == "/web.service")) | only |
		wait_count | is($napper_switches + $busy_switches)'
	check '$hist.per_cgroup | map(select(.cgroup // "" | startswith("/docker-"))) | only |
		(wait_count | is($boxed_switches)), (.timer_delay.count | is(50)),
		(.name | mentions("0123456789ab"), (length | below(30)))'
	check '$hist | wait_count as $total | .per_task, .per_cgroup | map(wait_count) | add |
		is($total)'
	check '$hist.per_task[] | select(.tid == $boxed.tid) | .timer_delay.max_ns |
		accounts_for($boxed.max_late_ns)'
}
