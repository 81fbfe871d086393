#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Several readers at once: their independence, their limits and what they leave behind.

load guest

@test "cat and two tools with different settings each get all of their own" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold short wait --time 2ms --count 20 --prio 10
		hold long wait --time 8ms --count 10 --prio 10 --name long
		start dump.txt cat /dev/latmon
		start events.jsonl latmon events --json --threshold 6ms --period 0
		start hist.json latmon hist --json --period 5ms -p ${pid[short]}
		play short
		play long
		latmon-load wait --time 2ms --prio 10 --name last >/dev/null
		stop events hist
		stop_cat dump comm=last
	EOF
	check '$dump | records | (wakeups_of($short.tid) | length | is(20)),
		(wakeups_of($long.tid) | length | is(10))'
	check '$events | (wakeups_of($short.tid) | is([])), (wakeups_of($long.tid) | length | is(10))'
	check '[$events, ($dump | records) | wakeups_of($long.tid) | map([.time_ns, .wait_ns])] | .[0] == .[1]'
	check '$hist | (wait_count | is($short_switches)), (.period_ns | is(5 | ms))'
}

@test "killing the readers frees everything, and the module then unloads" {
	guest <<-'EOF'
		load_latmon
		held_pages >idle.json
		start dump.txt cat /dev/latmon
		start events.jsonl latmon events --json --threshold 0 --period 100ms
		start hist.json latmon hist --json -C 1
		held_pages >busy.json
		attempt in_use rmmod latmon
		kill -KILL ${pid[@]}
		wait ${pid[@]} 2>/dev/null || true
		sleep 1
		timers timers
		held_pages >after.json
		rmmod latmon
		test ! -e /dev/latmon
		load_latmon
		latmon hist --json --duration 10ms >again.json
	EOF
	check '($in_use | is(1)), ($timers | is([0, 0]))'
	check '($busy | at_least($idle + 1)), ($after | is($idle))'
	check '$again.tick.count | at_least(1)'
}

@test "a seventeenth monitor is refused until one closes" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		for ((i = 0; i < 16; i++)); do
			exec {fd}</dev/latmon
		done
		attempt full latmon hist --duration 1ms
		exec {fd}<&-
		latmon hist --json --duration 10ms >hist.json
	EOF
	check '($full | is(1)), ($full_err | mentions("16"))'
	check '$hist.tick.count | at_least(1)'
}

@test "opening needs CAP_PERFMON or CAP_SYS_ADMIN, whatever the file's mode" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		chmod 666 /dev/latmon
		cp "$(command -v latmon)" /tmp
		as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
		hist=(/tmp/latmon hist --duration 1ms)
		attempt nobody "${as_nobody[@]}" "${hist[@]}"
		attempt bare_root setpriv --bounding-set -perfmon,-sys_admin "${hist[@]}"
		attempt user_namespace unshare -Ur "${hist[@]}"
		for cap in perfmon sys_admin; do
			attempt $cap "${as_nobody[@]}" --inh-caps +$cap --ambient-caps +$cap "${hist[@]}"
		done
	EOF
	check '$nobody, $bare_root, $user_namespace | is(1)'
	check '$nobody_err, $bare_root_err, $user_namespace_err | mentions("CAP_PERFMON")'
	check '$perfmon, $sys_admin | is(0)'
}

@test "a stopped reader loses records, but no count and no maximum" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold flood pingpong --count 5000 --prio 10
		hold spike wait --time 50ms --prio 10
		hold later sleeper --count 3 --period 50ms
		settings=(--period 0 -p ${pid[flood]},${pid[spike]},${pid[later]})
		start hist.json latmon hist --json "${settings[@]}"
		settings+=(--json --threshold 0 --kind wakeup,preempted --ring-size 4K)
		start events.jsonl latmon events "${settings[@]}"
		start at_end.jsonl latmon events "${settings[@]}"
		kill -STOP ${pid[events]} ${pid[at_end]} ${pid[hist]}
		play flood
		play spike
		kill -CONT ${pid[events]}
		await ${pid[events]} grep -q pingpong events.jsonl
		play later
		kill -CONT ${pid[at_end]} ${pid[hist]}
		stop events at_end hist
	EOF
	check '($flood_switches + $spike_switches + $later_switches) as $produced |
		($events, $at_end | (map(select(.type == "lost").count) | add) as $lost |
			($lost | at_least(4000)), ((waits | length) + $lost | is($produced))),
		($hist | wait_count | is($produced))'
	check '$events | waits | map(select(.tid == $later.tid)) | length | is($later_switches)'
	check '$hist.wakeup.max_ns | agrees_with($spike.wait_ns)'
}
