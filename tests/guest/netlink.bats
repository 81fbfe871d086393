#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon status, defaults and alerts. tests/abi/test_netlink.c has the requests that they never make.

load guest

scene() {
	guest --cpus 1 < <(echo '. "$SOURCE/tests/guest/netlink.bash"' && cat)
}

@test "status lists owners, settings and losses, and defaults are what cat begins with" {
	scene <<-'EOF'
		load_latmon
		latmon status --json >none.json
		hold flood pingpong --count 500 --prio 10
		start events.jsonl latmon events --json --threshold 0 --period 0 --ring-size 4K -p ${pid[flood]}
		kill -STOP ${pid[events]}
		await ${pid[events]} is_stopped ${pid[events]}
		play flood

		latmon defaults -C 0 --period 2ms --threshold 3ms --preempted-threshold 1s --ring-size 64K --json >set.json
		attempt refused latmon defaults --period 5ms --threshold 1500ns
		cat /sys/module/latmon/parameters/{period_us,threshold_us,preempted_threshold_us,ring_kb} >parameters.jsonl
		ln -s "$(command -v cat)" /tmp/$'c\e[2J\nt'
		start dump.txt /tmp/$'c\e[2J\nt' /dev/latmon
		exec 3</dev/latmon
		echo "[${pid[events]}, ${pid[dump]}, $$, ${pid[flood]}]" >pids.json
		latmon status --json >status.json
		latmon status >screen.txt
		unshare -pf latmon status --json >nested.json
		latmon-top -b -n 1 -d 0.1 --width 80 >top.txt
		kill -CONT ${pid[events]}
		stop events
		stop_cat dump ^type=start
	EOF
	check '$none | is({schema: 1, monitors: []})'
	check '$status.monitors | (map(.owner.pid) | is($pids[:3])), (map(.state) | is(["running", "running", "new"])),
		(.[1].owner | is({pid: $pids[1], uid: 0, comm: "c\u001b[2J\nt"}))'
	check '(512 * 1024) as $stack_copies | $status.monitors[0] |
		([.period_ns, .wakeup_threshold_ns, .ring_size, .filter[0].id] | is([0, 0, 4096, $pids[3]])),
		(.memory - $stack_copies | between(4096; 1048576)), (.produced | at_least($flood_switches)), (.lost | at_least(400)),
		([.produced, .lost, .untracked] | is($events | last | [.produced, .lost, .untracked]))'
	check '$nested.monitors | [.[].owner.pid, .[0].filter[0].id] | is([null, null, null, null])'
	check '$screen | mentions("c\\x1b[2J\\x0at \($pids[1]), uid 0"), mentions("Tasks: pid \($pids[3])")'
	check '$top | mentions("other monitors 3")'
	check '$set, $status.monitors[1], ($dump | records[0]) |
		[.period_ns, .wakeup_threshold_ns, .tick_threshold_ns, .preempted_threshold_ns] | is([2, 3, 3, 1000 | ms])'
	check '($refused | is(1)), ($refused_err | mentions("--threshold")), ($parameters | is([2000, 3000, 1000000, 64]))'
}

@test "alerts explain the outliers of monitors that ask, read or not, and count the rest of a storm" {
	scene <<-'EOF'
		load_latmon
		load_test_module
		listen alerts.jsonl --json
		listen screen.txt
		hold victim wait --time 20ms --prio 10 --name $'v\e[2J\n"m'
		start quiet.jsonl latmon events --json --period 0
		start loud.json latmon hist --json --alert --threshold 10ms --period 0 -p ${pid[victim]}
		play victim
		stop quiet loud

		exec 3</dev/latmon
		latmon ctl --fd 3 --alert --kind tick --threshold 3ms
		read -r <&3
		stall irqs_off 5ms 0
		exec 3<&-

		hold flood pingpong --count 1000 --prio 10
		hold spike wait --time 50ms --prio 10
		start storm.jsonl latmon events --json --alert --threshold 0 --period 0 --ring-size 4K \
			--kind wakeup,preempted -p ${pid[flood]},${pid[spike]}
		kill -STOP ${pid[storm]}
		play flood
		await ${pid[alerts]} grep -q '"suppressed": *[1-9]' alerts.jsonl
		play spike
		latmon status --json >status.json
		kill -CONT ${pid[storm]}
		stop storm alerts screen

		listen deaf.jsonl --json
		kill -STOP ${pid[deaf]}
		start ticks.json latmon hist --json --alert --kind tick --threshold 0 --period 100ms
		until has_overrun; do /boot/sleep 20; done
		stop ticks
		listen awake.txt
		/boot/rmmod latmon
		kill -CONT ${pid[deaf]}
		attempt unloaded wait ${pid[awake]}
		attempt unloaded_unheard wait ${pid[deaf]}
	EOF
	check '[$alerts[].monitor // empty] | unique | is([2, 3, 4])'
	check '($victim | .delay_ns = .wait_ns) as $victim |
		$alerts | wait_of($victim) | explains($victim), (.monitor | is(2)), (.comm | is("v\u001b[2J\n\"m")),
		(.causes | is($quiet | wait_of($victim).causes))'
	check '$alerts | ticks | map(select(any(.stack[]?; .module == "latmon_test"))) | only |
		(.monitor | is(3)), (.missed | between(4; 5))'
	check '$alerts | map(select(.monitor == 4)) | (waits | length) as $sent | (map(.suppressed) | add) as $suppressed |
		($sent + $suppressed | is($storm | last.produced)), ($suppressed | at_least(900)),
		($status.monitors | only | (.alerts_suppressed | is($suppressed)), (.lost | at_least(900))),
		(($spike | .delay_ns = .wait_ns) as $spike | wait_of($spike) | explains($spike))'
	check '$alerts | (last | [.delivered, .overruns]) == [(waits + ticks | length), 0]'
	check '$screen | mentions("monitor 2: "), mentions("v\\x1b[2J\\x0a\"m"), (contains("\u001b") | not)'
	check '($unloaded, $unloaded_unheard | is(1)), (any($deaf[]; .type == "overrun") | is(true)), ($loud.lost | is(0))'
	check '$alerts | ticks | length | timing(is(1))'
}

@test "only the capable list monitors, set defaults or hear alerts" {
	scene <<-'EOF'
		cp "$(command -v latmon)" /tmp
		nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
		attempt unloaded latmon status
		join_every_group early "${nobody[@]}"
		load_latmon
		# try NAME WRAPPER...: NAME.jsonl has the exit statuses.
		try() {
			for command in 'hist --duration 1ms' status defaults 'defaults --period 7ms' 'alerts --duration 1ms'; do
				"${@:2}" /tmp/latmon $command >/dev/null 2>>$1_err.txt && echo 0 || echo $?
			done >$1.jsonl
		}
		try nobody "${nobody[@]}"
		try user_namespace unshare -Ur
		try both_namespaces unshare -Urn
		try net_admin "${nobody[@]}" --inh-caps +net_admin --ambient-caps +net_admin
		try perfmon "${nobody[@]}" --inh-caps +perfmon --ambient-caps +perfmon
		cp /sys/module/latmon/parameters/period_us period.json
		try sys_admin "${nobody[@]}" --inh-caps +sys_admin --ambient-caps +sys_admin

		join_every_group late "${nobody[@]}"
		join_every_group namespaced unshare -Urn
		join_every_group root
		latmon hist --alert -- latmon-load wait --time 5ms --prio 10 --name secret >/dev/null
		for name in early late namespaced root; do
			kill -CONT ${pid[$name]}
			wait ${pid[$name]}
		done
	EOF
	check '$nobody, $user_namespace, $both_namespaces, $net_admin | is([1, 1, 1, 1, 1])'
	check '($perfmon | is([0, 0, 0, 1, 1])), ($period | is(1000)), ($sys_admin | is([0, 0, 0, 0, 0]))'
	check '$nobody_err, $user_namespace_err | mentions("list the monitors; run as root, or with CAP_PERFMON")'
	check '$perfmon_err | mentions("\("set the defaults", "hear alerts"); run as root, or with CAP_SYS_ADMIN")'
	check '($both_namespaces_err | mentions("network namespace")), ($unloaded_err | mentions("modprobe latmon"))'
	grep -q secret root.bin
	run -1 grep -l secret early.bin late.bin namespaced.bin
}
