#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the tools make of real-time tasks, limits and task groups, live and from files.

load guest

@test "a real-time task that is preempted for 15 ms is an outlier, unless --threshold is higher" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		start events.jsonl latmon events --json
		start high.jsonl latmon events --json --threshold 18ms
		start record.txt latmon record -o run.cap
		start top.txt latmon-top -b -d 3600 --kind preempted
		for prio in 0 80; do
			hold burst sleeper --name burst --prio 90 --work 15ms --period 100ms --count 2
			kill -CONT ${pid[burst]}
			latmon-load spinner --name "spinner$prio" --prio $prio --time 150ms >"spinner$prio.json"
			kill -KILL ${pid[burst]}
		done
		stop events high record top
	EOF
	report run.cap --view events --format json >saved.jsonl
	report run.cap --view events >saved_text.txt
	check '$events, $saved | (first.rt_preempted_threshold_ns | is(1 | ms)),
		(wait_of($spinner80) | [.kind, .causes[0].comm] | is(["preempted", "burst"])),
		(waits | map(select(.tid == $spinner0.tid and .kind == "preempted" and
			.delay_ns < (20 | ms))) | is([]))'
	check '$high | (first.rt_preempted_threshold_ns | is(18 | ms)),
		(waits | map(select(.delay_ns < (18 | ms))) | is([]))'
	check '$saved_text | mentions("preempted 20 ms (real-time 1 ms)")'
	check '$top | test("LATE +spinner80 .*FIFO 80")'
}

@test "top says LATE for a wait that is over its threshold and still open" {
	local ms=30

	# There the load needs longer than that to begin its wait.
	[[ $KERNEL != debug ]] || ms=80
	guest --cpus 1 <<-EOF
		load_latmon
		lift_rt_limit
		attempt top chrt -f 99 latmon-top -b -d 1 --duration ${ms}ms -- \
			latmon-load wait --prio 50 --time $((ms + 60))ms
	EOF
	check '$top_out | test("LATE +wait [0-9]+ .* still waiting after")'
}

@test "a boost and the causes of a late tick are the same live, in a capture and in a dump" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		lift_rt_limit
		start events.jsonl latmon events --json
		start record.txt latmon record -o run.cap
		start dump.txt cat /dev/latmon
		latmon-load inherit --prio 50 --time 10ms >victim.json
		stall irq 5ms 0
		stop events record
		stop_cat dump 'type=tick .* cause0_name=latmon_test'
	EOF
	report run.cap --view events --format json >saved.jsonl
	report dump.txt --view events --format json >dumped.jsonl
	report run.cap --view events >text.txt
	report run.cap --view events --format csv >table.txt
	report run.cap --view culprits --format json >culprits.json
	check '$events, $saved, $dumped |
		(wait_of($victim).causes[0] | [.tid, .prio, .base_prio] | is([$victim.holder_tid, 80, 10])),
		(ticks | map(select(.time_ns > $stall.start_ns)) | first | .late_ns as $late |
			(.causes[0] | [.cause, .name] | is(["irq", "latmon_test"])),
			([.causes[].ns] | add | is($late)))'
	check '$text | mentions("(FIFO 10, boosted to 80)"), test("tick ran .*\n.*% +irq +latmon_test")'
	check '$table | test("\ntick,.*,irq,.*latmon_test")'
	check '$culprits | .total_ns - .sampled_ns | is($saved | waits | map(.delay_ns) | add)'
}

# throttled_in_every_view NAME: NAME.cap has the run of the spinner whose report is NAME.json.
# NAME_us.json is all its cgroup's throttled time, which can also fall in the spinner's start or exit.
throttled_in_every_view() {
	cp "$1.json" truth.json
	cp "$1_us.json" all_us.json
	report "$1.cap" --view threads --format json >threads.json
	report "$1.cap" --view culprits --format json >culprits.json
	check '$truth.throttled_ns | at_least(100 | ms)'
	check '($threads.threads[] | select(.tid == $truth.tid)), $culprits.all_waits |
		(.throttled_ns | between($truth.throttled_ns * 0.95; $all_us * 1.05 | us))'
	# The hog can keep the CPU from a refill until the next tick, but no throttled time is its.
	check '($threads.threads[] | select(.tid == $truth.tid)) as $own | $own, $culprits.all_waits |
		[.holders[].ns] | add // 0 |
		below($own.wakeup_ns + $own.preempted_ns - $truth.throttled_ns * 0.95)'
}

@test "every view calls a quota's time throttled, in waits under the threshold too" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		mkdir /sys/fs/cgroup/{long,short,hog}
		echo 1 >/sys/fs/cgroup/hog/cpu.weight
		echo 10000 100000 >/sys/fs/cgroup/long/cpu.max
		echo 8000 16000 >/sys/fs/cgroup/short/cpu.max
		latmon-load hog --cgroup hog &
		for group in long short; do
			latmon record --switches -o $group.cap -- \
				sh -c "exec latmon-load spinner --time 500ms --cgroup $group >$group.json"
			awk '$1 == "throttled_usec" { print $2 }' /sys/fs/cgroup/$group/cpu.stat >${group}_us.json
		done
		kill $!
	EOF
	throttled_in_every_view long
	throttled_in_every_view short
	report long.cap --view threads >text.txt
	check '$text | mentions("throttled for")'
}

@test "a deadline task's overrun is throttled in the threads view, and its yield a sleep" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon record --switches -o overrun.cap -- \
			sh -c 'exec latmon-load overrun --work 10ms --period 100ms --time 50ms >victim.json'
		latmon record --switches -o yield.cap -- sh -c 'cyclicdeadline -q -i 1000 -D 1 >/dev/null'
	EOF
	report overrun.cap --view threads --format json >overrun.json
	report yield.cap --view threads --format json >yield.json
	check '$overrun.threads[] | select(.tid == $victim.tid).throttled_ns |
		at_least($victim.delay_ns / 2), accounts_for($victim.delay_ns)'
	check '$yield.threads | max_by(.voluntary_switches) | (.voluntary_switches | at_least(900)),
		timing((.asleep_ns | at_least(900 | ms)), (.preempted_ns + .throttled_ns | below(10 | ms)))'
}

@test "each quota of cgroup v1 has its name, its row and its remedy" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		mkdir /tmp/cpu
		mount -t cgroup -o cpu none /tmp/cpu
		start record.txt latmon record --switches -o run.cap
		start screen.txt latmon events
		for group in web:10000 db:20000; do
			directory=/tmp/cpu/${group%:*}
			mkdir $directory
			echo "${group#*:}" >$directory/cpu.cfs_quota_us
			(echo 0 >$directory/tasks && exec latmon-load spinner --time 300ms) >"${group%:*}.json"
			awk '$1 == "throttled_time" { print $2 }' $directory/cpu.stat >"${group%:*}_ns.json"
		done
		stop record screen
	EOF
	report run.cap --view culprits --format json >culprits.json
	report run.cap --view events >saved.txt
	report run.cap --view culprits >table.txt
	check '$screen, $saved, $table | mentions("CPU quota of /web"), mentions("CPU quota of /db"),
		mentions("(cpu.cfs_quota_us, now 20 ms in every 100 ms)")'
	check '["/web", $web_ns], ["/db", $db_ns] | . as [$group, $truth] | $culprits.culprits |
		map(select(.cause == "throttled" and .cgroup == $group)) | only.throttled_ns |
		accounts_for($truth)'
}

# compete NAME COMMAND..., for scenes: a spinner beside a hog at nice 5 that the command starts.
# Both outlast latmon-top, which looks up their task groups when it draws. Kernel threads are in no
# session's group, so their waits would rightly get a remedy in NAME_live.txt.
COMPETE='compete() {
	"${@:2}" nice -n 5 latmon-load hog ${cgroup:+--cgroup $cgroup} &
	local hog=$!
	await $hog grep -qx hog /proc/$hog/comm
	kill -STOP $hog
	hold spinner spinner --time 400ms
	start "$1_live.txt" latmon events --threshold 500us --kind preempted -p ${pid[spinner]}
	start "$1_top.txt" latmon-top -b -d 3600 --view culprits
	start record.txt latmon record -o "$1.cap" --threshold 500us -p ${pid[spinner]}
	kill -CONT $hog
	play spinner
	kill -STOP $hog
	stop record "$1_top" "$1_live"
	kill -KILL $hog ${pid[spinner]}
}'

# summarize NAME...: NAME.txt is the report of NAME.cap.
summarize() {
	local name

	for name; do
		report "$name.cap" >"$name.txt"
	done
}

@test "a nice level in another session gets a remedy only while autogroup is on" {
	[[ $KERNEL != 6.12-rt ]] || skip "Debian's 6.12-rt is built without autogroup"
	guest --cpus 1 <<-EOF
		$COMPETE
		load_latmon
		echo 1 >/proc/sys/kernel/sched_autogroup_enabled
		compete session setsid
		compete same env
		echo 0 >/proc/sys/kernel/sched_autogroup_enabled
		compete disabled setsid
	EOF
	summarize session same disabled
	report session.cap --format html >page.txt
	check '$session, $session_live, $session_top | test("with autogroup.*/proc/[0-9]+/autogroup"; "p")'
	check '$page | mentions("with autogroup")'
	check '$same, $same_live, $disabled, $disabled_live | mentions("(nice 5"), (contains("remedy") | not)'
}

@test "a nice level in another cgroup gets a remedy only under the cpu controller" {
	guest --cpus 1 <<-EOF
		$COMPETE
		load_latmon
		mkdir /sys/fs/cgroup/batch
		cgroup=batch
		compete no_controller env
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		compete weights env
	EOF
	summarize no_controller weights
	check '$weights, $weights_live, $weights_top | test("cpu.weight.*/batch"; "p")'
	check '$no_controller, $no_controller_live | mentions("(nice 5"), (contains("remedy") | not)'
}
