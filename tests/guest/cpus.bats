#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Choosing CPUs, changing the choice, and CPUs that come and go.

load guest

@test "an unselected CPU gives no samples and has no timer" {
	guest <<-'EOF'
		load_latmon
		hold sleeper sleeper --count 100 --cpu 1
		start chosen.json latmon hist --json --period 1ms -C 0 -p ${pid[sleeper]}
		timers timers
		start control.json latmon hist --json -C 1 -p ${pid[sleeper]}
		play sleeper
		stop chosen control
	EOF
	check '$chosen | (wait_count | is(0)), (.cpus | is("0")), ([.per_cpu[].cpu] | is([0]))'
	check '$control | wait_count | is($sleeper_switches)'
	check '$timers | (.[0] | at_least(1)), (.[1] | is(0))'
}

@test "a wakeup from another CPU counts, though that CPU is not selected" {
	guest <<-'EOF'
		load_latmon
		start events.jsonl latmon events --json -C 1 --threshold 4ms
		latmon-load wait --time 5ms --prio 10 --cpu 1 --peer-cpu 0 >victim.json
		stop events
	EOF
	local wait='$events | wakeups_of($victim.tid) | map(select(.time_ns <= $victim.ran_ns)) | last'
	check "$wait"' | .cpu | is(1)'
	check "$wait"' | .wait_ns | agrees_with($victim.wait_ns)'
}

@test "latmon ctl changes the CPUs of a running cat" {
	guest <<-'EOF'
		wait_on_both() {
			latmon-load wait --time 30ms --prio 10 --cpu 0 >$1_0.json
			latmon-load wait --time 30ms --prio 10 --cpu 1 >$1_1.json
		}
		load_latmon
		exec 3</dev/latmon
		latmon ctl --fd 3 -C 0 --threshold 25ms --period 1ms
		start dump.txt sh -c 'exec cat <&3'
		wait_on_both before
		timers timers_before
		latmon ctl --fd 3 -C 1
		wait_on_both after
		timers timers_after
		stop_cat dump "cpu=1 .*comm=wait "
	EOF
	check '$dump | records | .[0] | [.type, .cpus, .wakeup_threshold_ns] | is(["start", 0, (25 | ms)])'
	check '$dump | records | waits | map(select(.comm == "wait") | [.cpu, .tid]) |
		is([[0, $before_0.tid], [1, $after_1.tid]])'
	check '$timers_before[1], $timers_after[0] | is(0)'
	check '$timers_before[0], $timers_after[1] | at_least(1)'
}

@test "a CPU that starts offline and is toggled 200 times is sampled only while online" {
	guest --clock parallel --timeout 400 <<-'EOF'
		online=/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/kernel/rcu_expedited
		echo 0 >$online
		load_latmon
		start hist.json latmon hist --json --period 10ms
		start events.jsonl latmon events --json --period 50ms --threshold 0 --kind tick
		(while :; do sleep 0.01; done) &
		for ((i = 0; i < 200; i++)); do
			echo 1 >$online
			echo 0 >$online
		done
		latmon-load sleeper --period 4s >offline.json
		echo 1 >$online
		latmon-load sleeper --period 10ms --count 50 --cpu 1 >back.json
		stop hist events
	EOF
	check '$events | ticks | map(select(.cpu == 1 and .time_ns > $back.start_ns)) | length | at_least(1)'
	check '$events | ticks | map(select(.cpu == 1) | select(.time_ns > $offline.start_ns)) |
		.[] | .time_ns - .late_ns | at_least($offline.start_ns + $offline.elapsed_ns)'
	check '$hist | ((.duration_ns - $offline.elapsed_ns) / .period_ns + 201) as $online | cpu(1) |
		(.tick | .count + .missed | between(49; $online)), (.wakeup.count | at_least(25))'
}

@test "a bad CPU list is refused by name, and changes nothing" {
	guest <<-'EOF'
		load_latmon
		exec 3</dev/latmon
		latmon ctl --fd 3 -C 1
		n=0
		for list in abc -1 3-1 9999 '' 0,x1; do
			attempt hist$n latmon hist -C "$list" --duration 1ms
			attempt ctl$((n++)) latmon ctl --fd 3 -C "$list"
		done
		head -n1 <&3 >header.txt
	EOF
	local n=0 part
	for part in abc -1 3-1 9999 empty x1; do
		check "\$hist$n, \$ctl$n | is(1)"
		check "\$hist${n}_err, \$ctl${n}_err | mentions(\"$part\")"
		check "\$hist${n}_out | is(\"\")"
		n=$((n + 1))
	done
	check '$header | records | only | .cpus | is(1)'
}

@test "a bad CPU list as a module parameter is refused by name" {
	guest <<-'EOF'
		n=0
		for list in abc -1 3-1 9999 ''; do
			attempt load$n insmod "$LATMON_KO" cpus=$list
			dmesg -c >log$n.txt
			n=$((n + 1))
			test ! -e /dev/latmon
		done
	EOF
	local n=0 part
	for part in abc -1 3-1 9999 cpus; do
		check "(\$load$n | is(1)), (\$log$n | mentions(\"$part\"))"
		n=$((n + 1))
	done
}
