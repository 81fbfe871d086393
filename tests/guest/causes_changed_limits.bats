#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Tasks whose cgroup or class changes while they wait, and with it the limits that apply to them.

load guest

@test "a task that became real-time while it was throttled leaves no quota to blame" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		group=/sys/fs/cgroup/lifted
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		mkdir $group
		echo 1000 1000000 >$group/cpu.max
		chrt -f -p 50 $$
		start events.jsonl latmon events --json --threshold 40ms --period 0
		chrt -o 0 latmon-load hog --cgroup lifted &
		echo $! >hog.json
		await $! grep -q '^nr_throttled [1-9]' $group/cpu.stat
		chrt -f -p 10 $!
		echo max >$group/cpu.max
		sleep 0.1
		# The first refill comes at a random time, so the throttled wait can have any length.
		read -r uptime _ </proc/uptime
		echo $uptime >lifted.json
		# It waits behind this shell, and is an ordinary task again by the time that it runs.
		spin_for 50
		chrt -o -p 0 $!
		sleep 0.1
		stop events
		kill $!
	EOF
	check '$events | waits | map(select(.tid == $hog and .time_ns > $lifted * 1e9)) |
		(length | at_least(1)), (.[] | time_of(.cause == "throttled") | is(0))'
}

# The end of a throttling shows at the next interrupt, so within a tick. If a refill cuts the holder's
# first wait short, the scene times its next, from heartbeat_ns.
@test "a throttled task that inherits a priority keeps the quota as its cause, before or after the refill" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		start events.jsonl latmon events --json --threshold 90ms --period 0
		latmon-load rescue --prio 50 --time 100ms --work 0us >before.json
		echo max >/sys/fs/cgroup/limited/cpu.max
		latmon-load rescue --prio 50 --time 100ms --work 20ms >after.json
		stop events
	EOF
	check '($before, $after) as $scene | $events | waits |
		map(select(.tid == $scene.holder_tid and .time_ns > $scene.heartbeat_ns)) | first |
		adds_up, (time_of(.cause == "idle") | below(1 | ms)),
		(time_of(.cause == "throttled") | timed_near($scene.throttled_ns; 5 | ms))'
}

@test "a throttled task that is made real-time after the refill does not blame the idle CPU" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		start events.jsonl latmon events --json --threshold 90ms --period 0
		latmon-load promote --prio 50 --time 100ms --work 20ms >scene.json
		stop events
	EOF
	check '$events | waits |
		map(select(.tid == $scene.holder_tid and .time_ns > $scene.heartbeat_ns)) | first |
		adds_up, (time_of(.cause == "idle") | below(1 | ms)),
		(time_of(.cause == "throttled" or .cause == "unknown") |
			timed_near($scene.throttled_ns; 5 | ms))'
}

@test "tasks that are moved out of a throttled cgroup do not blame the idle CPU" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		start events.jsonl latmon events --json --threshold 90ms --period 0
		start_hog first --cgroup limited
		start_hog second --cgroup limited
		chrt -f -p 60 $BASHPID
		set_tiny_quota limited
		nap 0.2
		for name in first second; do echo ${pid[$name]} >/sys/fs/cgroup/cgroup.procs; done
		nap 0.05
		kill ${pid[first]} ${pid[second]}
		stop events
	EOF
	check '$events | waits | map(select(.comm == "first" or .comm == "second")) |
		(map(.comm) | unique | length | is(2)), (.[] | adds_up, (time_of(.cause == "idle") | below(1 | ms)))'
}

@test "a quota is not blamed for the wait before a task joined its cgroup or became ordinary" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		favor_cgroup_moves
		start events.jsonl latmon events --json --threshold 90ms --period 0
		start_hog joiner
		start_hog sibling --cgroup limited
		start_hog demoted --cgroup limited
		chrt -f -p 60 $BASHPID
		set_tiny_quota limited
		nap 0.05
		chrt -f -p 10 ${pid[demoted]}
		nap 0.01
		# Both wait behind this shell, and the quota applies to them only for the last moment.
		spin_for 200
		echo ${pid[joiner]} >/sys/fs/cgroup/limited/cgroup.procs
		chrt -o -p 0 ${pid[demoted]}
		echo max >/sys/fs/cgroup/limited/cpu.max
		nap 0.05
		stop events
		kill $(</sys/fs/cgroup/limited/cgroup.procs)
	EOF
	check '("joiner", "demoted") as $name | $events | waits | map(select(.comm == $name)) | last |
		(.delay_ns | at_least(200 | ms)), adds_up, (time_of(.cause == "throttled") | below(100 | ms))'
}

@test "waiting tasks that are moved into a cgroup whose quota is spent do not blame the idle CPU" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		start_hog sibling --cgroup limited
		start_hog joiner
		start_hog promoted
		chrt -f -p 60 $BASHPID
		set_tiny_quota limited
		nap 0.05
		# Tracing begins with the quota spent, so no switch shows that.
		start events.jsonl latmon events --json --threshold 90ms --period 0
		nap 0.01
		for name in joiner promoted; do echo ${pid[$name]} >/sys/fs/cgroup/limited/cgroup.procs; done
		nap 0.2
		chrt -f -p 10 ${pid[promoted]}
		nap 0.01
		kill ${pid[promoted]}
		echo max >/sys/fs/cgroup/limited/cpu.max
		nap 0.05
		stop events
		kill $(</sys/fs/cgroup/limited/cgroup.procs)
	EOF
	check '("joiner", "promoted") as $name | $events | waits | map(select(.comm == $name)) | last |
		(.delay_ns | at_least(200 | ms)), adds_up, (time_of(.cause == "idle") | below(1 | ms))'
}

# The hog never sleeps, and --kind leaves stalls out, so only its switches show that it is real-time.
@test "a real-time hog keeps its culprit while the rest of its cgroup is throttled" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		start events.jsonl latmon events --json --kind preempted
		hold burst sleeper --name burst --prio 90 --work 15ms --period 100ms --count 2
		start_hog sibling --cgroup limited
		start_hog hog --cgroup limited
		echo "${pid[hog]}" >hog.json
		chrt -f -p 60 $BASHPID
		echo 1000 1000000 >/sys/fs/cgroup/limited/cpu.max
		nap 0.05
		chrt -f -p 50 "${pid[hog]}"
		nap 0.05
		play burst
		kill -KILL "${pid[hog]}"
		stop events
	EOF
	check '$events | waits | map(select(.tid == $hog and .causes[0].comm == "burst")) | length | is(2)'
}

@test "a task that runs before its move to another cgroup is complete does not blame the idle CPU" {
	guest --cpus 2 <<-'EOF'
		load_latmon
		lift_rt_limit
		[[ ! -e /sys/kernel/debug/sched/preempt ]] || preempt_model full
		taskset -p 1 $BASHPID >/dev/null
		echo +cpu +cpuset >/sys/fs/cgroup/cgroup.subtree_control
		mkdir /sys/fs/cgroup/{limited,elsewhere}
		echo 0 >/sys/fs/cgroup/limited/cpuset.cpus
		echo 1 >/sys/fs/cgroup/elsewhere/cpuset.cpus
		favor_cgroup_moves
		start events.jsonl latmon events --json --threshold 90ms --period 0
		start_hog hog --cgroup limited
		taskset 2 chrt -i 0 sh -c "kill -STOP \$\$; echo ${pid[hog]} >/sys/fs/cgroup/elsewhere/cgroup.procs" &
		mover=$!
		await $mover is_stopped $mover
		chrt -f -p 60 $BASHPID
		set_tiny_quota limited
		nap 0.2
		# It still waits behind this shell. cpuset attaches first, and has it preempt the mover.
		echo max >/sys/fs/cgroup/limited/cpu.max
		kill -CONT $mover
		while kill -0 $mover 2>/dev/null; do :; done
		stop events
		kill ${pid[hog]}
	EOF
	check '$events | waits | map(select(.comm == "hog")) | first |
		(.delay_ns | at_least(150 | ms)), adds_up, (time_of(.cause == "idle") | below(1 | ms))'
}

@test "a deadline task that becomes FIFO while it is throttled does not blame its runtime any more" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		start events.jsonl latmon events --json --threshold 90ms --period 0
		start_hog hog
		chrt -f -p 60 $BASHPID
		chrt -d --sched-runtime 1000000 --sched-period 1000000000 -p 0 ${pid[hog]}
		nap 0.02
		chrt -f -p 10 ${pid[hog]}
		spin_for 200
		kill ${pid[hog]}
		stop events
	EOF
	check '$events | waits | map(select(.comm == "hog")) | last |
		(.delay_ns | at_least(200 | ms)), adds_up, (time_of(.cause == "throttled") | below(100 | ms))'
}

@test "a FIFO task in a cgroup keeps its culprit when it becomes a deadline task" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		start events.jsonl latmon events --json --threshold 90ms --period 0
		start_hog hog --cgroup unlimited
		echo $BASHPID >shell.json
		chrt -f -p 60 $BASHPID
		chrt -f -p 10 ${pid[hog]}
		nap 0.01
		spin_for 200
		# It dies when it next runs, long before it could be throttled.
		kill ${pid[hog]}
		chrt -d --sched-runtime 900000000 --sched-period 1000000000 -p 0 ${pid[hog]}
		stop events
	EOF
	check '$events | waits | map(select(.comm == "hog")) | first |
		adds_up, (time_of(.cause == "task" and .tid == $shell) | at_least(150 | ms))'
}

@test "the real-time limit is not blamed for the wait before a task inherited a priority" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		set_rt_limit 20 50
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		# After one slice the holder waits behind the hog, whenever the limit stops the subject.
		mkdir /sys/fs/cgroup/limited
		echo 1 >/sys/fs/cgroup/limited/cpu.weight
		start events.jsonl latmon events --json --threshold 90ms --period 0
		start_hog hog
		latmon-load rescue --prio 50 --time 10ms --work 400ms >scene.json
		stop events
		kill ${pid[hog]}
	EOF
	check '$events | waits | map(select(.tid == $scene.holder_tid)) | (length | at_least(1)),
		(.[] | adds_up, (time_of(.name == "rt_limit") | below(25 | ms)))'
}
