#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Tasks that were not allowed to run, against their own clocks and cpu.stat.

load guest

# bats test_tags=core
@test "a quota is blamed for the time that the kernel throttled, and neighbours for the rest" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		for group in alone beside sibling woken; do
			mkdir /sys/fs/cgroup/$group
			echo 10000 100000 >/sys/fs/cgroup/$group/cpu.max
		done
		echo +cpu >/sys/fs/cgroup/woken/cgroup.subtree_control
		start events.jsonl latmon events --json --threshold 50us --kind wakeup,preempted
		start screen.txt latmon events
		latmon-load spinner --time 150ms --cgroup alone >alone.json
		stop screen
		latmon-load latecomer --period 100ms --cgroup woken/child >woken.json
		latmon-load hog --name sibling --cgroup sibling &
		# Between equals, the quota can run out in the middle of the spinner's turn in every period.
		nice -n 10 latmon-load spinner --time 2s --cgroup sibling >sibling.json
		kill $!
		latmon-load hog &
		latmon-load spinner --time 80ms --cgroup beside >beside.json
		kill $!
		stop events
	EOF
	# A kernel that parks tasks lets the woken one run first, and hides which group has the quota.
	local woken='"quota", "/woken"' first='["wakeup", $woken.waker_tid]'
	[[ $KERNEL != 7.* ]] || woken='"quota_or_parent", "/woken/child"' first='["preempted", null]'
	# An ordinary task can be preempted again before it gets to read its clock.
	check '[$alone, "quota", "/alone"], [$beside, "quota", "/beside"],
		[$sibling, "quota", "/sibling"], [$woken, '"$woken"'] |
		. as [$victim, $name, $group] | $events | waits_seen_by($victim) |
		({delay_ns: map(.delay_ns) | add, causes: map(.causes[])} | explains($victim)),
		(max_by(.delay_ns).causes[0] | [.cause, .name, .cgroup] |
			is(["throttled", $name, $group]))'
	check '$events | waits_seen_by($woken) | first | [.kind, .waker.tid] |
		is('"$first"')'
	check '$events | waits | map(select(.tid == $beside.tid) | time_of(.comm == "hog")) |
		add | at_least(1 | ms)'
	# One turn, which lasts until a tick. 7.3 has a timer end it, after 700 us.
	local turn='1 | ms'
	[[ $KERNEL != 7.* ]] || turn='600 | us'
	check '$events | waits |
		map(select(.tid == $sibling.tid and .causes[0].cause == "throttled") |
		time_of(.comm == "sibling")) | max | at_least('"$turn"')'
	check '$screen | mentions("CPU quota of /alone"), mentions("nice level will not help"),
		mentions("remedy: raise the quota (cpu.max, now 10 ms in every 100 ms)")'
	check '$alone, $beside, $sibling | . as $victim | $events | waits |
		map(select(.tid == $victim.tid and (.time_ns - $victim.start_ns |
			. > 0 and . <= $victim.elapsed_ns)) | time_of(.cause == "throttled")) |
		add | accounts_for($victim.throttled_ns)'
}

@test "a deadline task's runtime and the real-time limit are named" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start events.jsonl latmon events --json --threshold 10ms
		start screen.txt latmon events --threshold 10ms
		set_rt_limit 20 50
		latmon-load overrun --work 10ms --period 100ms --time 50ms >deadline.json
		latmon-load hog &
		latmon-load spinner --time 100ms --prio 10 >rt_limit.json
		kill $!
		stop events screen
	EOF
	check '[$deadline, "deadline"], [$rt_limit, "rt_limit"] | . as [$victim, $limit] |
		$events | wait_of($victim) | explains($victim), (.delay_ns | at_least(10 | ms)),
		(.causes[0] | ([.cause, .name] | is(["throttled", $limit])),
			(.ns | accounts_for($victim.delay_ns)))'
	check '$screen | mentions("remedy: raise the task"),
		mentions("remedy: let real-time tasks")'
}

@test "of more spent quotas than an interrupt looks at, each is blamed, and all are let go" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		cd /sys/fs/cgroup
		echo +cpu >cgroup.subtree_control
		mkdir group{1..70}
		start "$OUT/all.jsonl" latmon events --json --threshold 900ms --period 0
		# That one thins so many outliers at once, so these two take half each.
		start "$OUT/low.jsonl" latmon events --json --threshold 900ms --period 0 --cgroup=/group{1..35}
		start "$OUT/high.jsonl" latmon events --json --threshold 900ms --period 0 --cgroup=/group{36..70}
		# Each overdraws its quota, and is kept waiting until it has paid that back.
		for group in group*; do
			echo 1000 1000000 >$group/cpu.max
			(
				echo 0 >$group/cgroup.procs
				spin_for 1500
			) &
			spinners+=($!)
		done
		wait "${spinners[@]}"
		stop "$OUT/low" "$OUT/high"
		rmdir group*
		await $$ grep -qx 'nr_dying_descendants 0' cgroup.stat
		stop "$OUT/all"
	EOF
	cat low.jsonl high.jsonl >events.jsonl
	check '$events | waits | (map(.tid) | unique | length | is(70)),
		(.[] | adds_up, (time_of(.cause == "idle") | below(1 | ms)))'
	check '$events | waits | map(.causes[0].cause) | unique | is(["throttled"])'
}

@test "a spent quota that could not be noted stays unknown after the others have ended" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		cd /sys/fs/cgroup
		echo +cpu >cgroup.subtree_control
		mkdir group{1..530} late
		# The others' waits are longer and come all at once, so this one could be thinned out.
		start "$OUT/events.jsonl" latmon events --json --threshold 10ms --period 0 --cgroup /late
		for group in group*; do
			set_tiny_quota $group
			(
				echo 0 >$group/cgroup.procs
				while :; do :; done
			) &
			spinners+=($!)
		done
		sleep 0.4
		set_tiny_quota late
		latmon-load spinner --time 10ms --cgroup late >"$OUT/late.json" &
		sleep 0.05
		kill "${spinners[@]}"
		for group in group*; do echo max >$group/cpu.max; done
		sleep 0.1
		echo max >late/cpu.max
		wait $!
		stop "$OUT/events"
	EOF
	# A slow kernel throttles it again, by when there may be room to note that.
	check '$events | waits | map(select(.tid == $late.tid and .delay_ns >= (100 | ms))) |
		first.causes | map(.cause) | is(["unknown"])'
}
