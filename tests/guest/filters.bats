#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Whose waits count.

load guest

@test "-p takes in a process's later threads, and -t only the one thread" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold subject threads --count 100
		start process.jsonl latmon events --json --threshold 0 --period 0 -p ${pid[subject]}
		start thread.json latmon hist --json -t ${pid[subject]}
		latmon-load sleeper --count 100000 &
		play subject
		stop process thread
	EOF
	check '$process | waits | (map(.pid) | unique | is([$subject.tid])),
		(map(.tid) | unique | length | is(101))'
	check '$thread | wait_count | is($subject_switches)'
}

@test "--cgroup takes in its subtree and later arrivals, whoever wakes them" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		mkdir /sys/fs/cgroup/{a,b,ab}
		hold victim wait --time 5ms --count 10 --prio 10
		start a.json latmon hist --json --cgroup /sys/fs/cgroup/a
		start ab.json latmon hist --json --cgroup /sys/fs/cgroup/ab
		start b.jsonl latmon events --json --threshold 0 --period 0 --cgroup /sys/fs/cgroup/b
		hold neighbour sleeper --count 10 --cgroup b
		hold late sleeper --count 20
		mkdir /sys/fs/cgroup/a/child
		echo ${pid[late]} >/sys/fs/cgroup/a/child/cgroup.procs
		play late
		play neighbour
		play victim
		stop a ab b
	EOF
	check '$a | wait_count | is($late_switches)'
	check '$ab | wait_count | is(0)'
	check '$b | waits | map(.tid) | unique | is([$neighbour.tid])'
}

@test "--cgroup takes short names and follows a unit that restarts, but not its namesakes" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		slice=/sys/fs/cgroup/system.slice
		container=docker-$(printf '0123456789abcdef%.0s' 1 2 3 4).scope
		mkdir -p $slice/{redis.service,$container}
		start unit.json latmon hist --json --by process --cgroup redis
		start box.json latmon hist --json --cgroup docker:0123456789ab
		rmdir $slice/{redis.service,$container} $slice
		mkdir -p $slice/{redis.service/child,$container} /sys/fs/cgroup/user.slice/redis.service
		hold again sleeper --count 10
		hold boxed sleeper --count 20
		hold namesake sleeper --count 30
		echo ${pid[again]} >$slice/redis.service/child/cgroup.procs
		echo ${pid[boxed]} >$slice/$container/cgroup.procs
		echo ${pid[namesake]} >/sys/fs/cgroup/user.slice/redis.service/cgroup.procs
		play again
		play boxed
		play namesake
		latmon status >status.txt
		stop unit box
		attempt ambiguous latmon hist --duration 1ms --cgroup redis.service
		attempt unknown latmon hist --duration 1ms --cgroup docker:0123
	EOF
	check '$unit | (wait_count | is($again_switches)),
		(.per_process | only | (.pid | is($again.tid)), (wait_count | is($again_switches)))'
	check '$box | wait_count | is($boxed_switches)'
	check '$status | mentions("Tasks: in /system.slice/redis.service")'
	check '($ambiguous, $unknown | is(1)), ($unknown_err | mentions("docker:0123456789ab")),
		($ambiguous_err | mentions("/system.slice/redis.service, /user.slice/redis.service"))'
}

@test "-- COMMAND watches its descendants, orphans too, and nobody else" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon-load sleeper --name outsider --count 1000000 &
		latmon events --json --threshold 0 --period 0 -- sh -c '
			sh -c "latmon-load wait --time 5ms --prio 10 >grandchild.json; true"
			(latmon-load sleeper --count 10 --period 10ms >orphan.json &)
			until [ -s orphan.json ]; do sleep 0.1; done' >events.jsonl
		latmon events --json --threshold 0 --period 0 -a -- sleep 0.1 >all.jsonl
	EOF
	check '$events | wakeups_of($grandchild.tid) | map(select(.time_ns <= $grandchild.ran_ns)) |
		last | .wait_ns | agrees_with($grandchild.wait_ns)'
	check '$events | wakeups_of($orphan.tid) | length | at_least(10)'
	check '$events | waits | map(select(.comm == "outsider")) | is([])'
	check '$all | waits | map(select(.comm == "outsider")) | length | at_least(50)'
}

@test "inside a PID namespace, ids are those of the local ps" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon-load sleeper --name outsider --count 1000000 &
		cd "$SOURCE"
		unshare -pf --mount-proc bash -c '. tests/guest/scene.bash
			hold victim wait --time 5ms --prio 10
			start picked.jsonl latmon events --json --threshold 4ms -p ${pid[victim]}
			start all.jsonl latmon events --json --threshold 3ms
			play victim
			ps -C wait -o pid= >ps.json
			stop picked all'
	EOF
	check '$all | waits | map(select(.comm == "outsider") | [.tid, .pid]) | unique | is([[null, null]])'
	check '$picked, $all | wakeups_of($ps) | max_by(.wait_ns) | .pid | is($victim.tid)'
	check '$picked, $all | wakeups_of($ps) | max_by(.wait_ns) | .wait_ns | agrees_with($victim.wait_ns)'
}

@test "a filter that names nothing is refused" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		attempt process latmon hist --duration 1ms -p 31999
		attempt thread latmon hist --duration 1ms -t 31998
		attempt absent latmon hist --duration 1ms --cgroup /sys/fs/cgroup/absent
	EOF
	check '$process, $thread, $absent | is(1)'
	check '($process_err | mentions("31999")), ($thread_err | mentions("31998")),
		($absent_err | mentions("absent"))'
}

@test "--comm takes in tasks that are named so later, and --policy and --min-prio narrow the choice" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		watch() { start "$1.json" latmon hist --json --by task --top 0 "${@:2}"; }
		watch named --comm 'rt[!0]' --comm 'web*'
		watch real_time --comm 'rt*' --comm 'web*' --policy rt
		watch high --comm 'rt*' --min-prio 50
		watch cut --comm a-name-that-is-longer-than-a-comm
		for task in rt:0 rt0:10 rt1:50 web-1:0 a-name-that-is-longer-than-a-comm:0; do
			latmon-load sleeper --count 3 --name "${task%:*}" --prio "${task#*:}" >/dev/null
		done
		stop named real_time high cut
	EOF
	check '[$named, $real_time, $high, $cut | [.per_task[].comm] | sort] |
		is([["rt1", "web-1"], ["rt0", "rt1"], ["rt1"], ["a-name-that-is-"]])'
}
