#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the live gates make of runs that they did not see whole, and whom they count.

load guest

@test "no live gate passes a run that measured no task, or that lost its reader" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold idle sleeper
		gate() {
			attempt "$1" "${@:2}" --fail-over 1s --duration 50ms -p ${pid[idle]}
		}
		gate hist latmon hist
		gate events latmon events
		gate syscalls latmon syscalls
		gate record latmon record -o run.latmon
		gate flight latmon record -o spikes --trigger 1s
		gate serve latmon serve --textfile page
		gate top latmon-top -b
		attempt report latmon report run.latmon --fail-over 1s
		attempt ungated latmon hist --duration 50ms -p ${pid[idle]}
		attempt piped bash -o pipefail -c 'latmon events --fail-over 9s -- sleep 999999 | head -n1'
	EOF
	check '[$hist, $events, $syscalls, $record, $flight, $serve, $top, $report, $piped, $ungated] |
		is([1, 1, 1, 1, 1, 1, 1, 1, 1, 0])'
	check '$hist_err, $events_err, $syscalls_err, $record_err, $flight_err, $serve_err, $top_err,
		$report_err | mentions("no task was measured")'
	check '$piped_err | mentions("cut short")'
}

@test "no live gate passes a run whose CPU came online without memory to measure it" {
	guest --clock parallel <<-'EOF'
		echo 0 >/sys/devices/system/cpu/cpu1/online
		load_latmon
		start events.jsonl latmon events --json --ring-size 256M --fail-over 1h 2>said.txt
		/boot/mkdir /tmp/ballast
		/boot/mount -t tmpfs -o size=100% none /tmp/ballast
		fallocate -l "$(awk '/MemAvailable/ { print $2 - 200000 }' /proc/meminfo)K" /tmp/ballast/file
		echo 1 >/sys/devices/system/cpu/cpu1/online
		kill -INT ${pid[events]}
		attempt status wait ${pid[events]}
	EOF
	check '($status | is(1)), ($events | last.failed_cpus | is(1))'
	check '$said | mentions("1 CPU could not be measured")'
}

@test "a full task table fails a live gate, and a full ring does not" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		attempt lossy latmon record -o small --switches --ring-size 4K --fail-over 1s -- \
			latmon-load pingpong --count 2000 --prio 10 --peer-cpu 0
		/boot/rmmod latmon
		load_latmon max_tasks=16
		attempt full latmon hist --fail-over 9s -- bash -c 'for _ in {1..40}; do /boot/sleep 9 & done; wait'
	EOF
	check '($lossy | is(0)), ($lossy_err | mentions("--ring-size"))'
	check '($full | is(1)), ($full_err | mentions("max_tasks"))'
}

@test "several pids after -p all count, quoted or not" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold one sleeper --count 20
		hold two sleeper --count 30
		pids="${pid[one]} ${pid[two]}"
		start bare.json latmon hist -p $pids --json
		start quoted.json latmon hist -p "$pids" --json
		start threads.json latmon hist --json -t $pids
		play one
		play two
		stop bare quoted threads
	EOF
	check '$bare, $quoted, $threads | wait_count | is($one_switches + $two_switches)'
}
