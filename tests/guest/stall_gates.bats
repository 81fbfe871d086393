#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stalls in histograms, gates, triggers, alerts and settings.

load guest

# bats test_tags=core
@test "an inversion fails every gate, which names the task and the first cause" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		# The gate is on the subject's thread alone: its helpers wait for the CPU.
		gate() {
			hold "$1_truth" inversion --name control --work 1ms --time 20ms --prio 80
			start "$1_shown.txt" "${@:2}" --fail-over 2500us -t ${pid[$1_truth]} 2>"$1_said.txt"
			play "$1_truth"
			kill -INT ${pid[$1_shown]}
			attempt "$1" wait ${pid[$1_shown]}
		}
		gate hist latmon hist --json --by task,cgroup
		gate events latmon events
		gate syscalls latmon syscalls
		gate record latmon record -o run.latmon
		gate flight latmon record -o spikes --trigger 1s
		gate without latmon hist --json --kind wakeup,preempted,tick
		attempt report latmon report run.latmon --fail-over 2500us
		cp hist_shown.txt counted.json
		cp without_shown.txt uncounted.json
	EOF
	check '[$hist, $events, $syscalls, $record, $flight, $report, $without] | is([2, 2, 2, 2, 2, 2, 0])'
	check '$hist_said, $events_said, $syscalls_said, $record_said, $flight_said, $report_err |
		mentions("stall of control"), mentions("held by logger"), mentions("first cause: task backup")'
	check '$counted | ., .per_cpu[0], .per_task[0], .per_cgroup[0] |
		(.stall.max_ns, .stall_ns.lock | agrees_with($hist_truth.delay_ns)), (.stall_ns.io | is(0))'
	check '$uncounted | [.stall, .stall_ns, .stalled, .stalled_count] | is([null, null, null, null])'
}

@test "a gate under the thresholds names a wait's cause, and excuses a COMMAND's start-up" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		load_disk 12000
		for command in hist events; do
			attempt $command latmon $command --fail-over 300us -- \
				latmon-load wait --name victim --time 700us --prio 10
		done
		read=(/boot/dd if=/dev/nullb0 of=/dev/null iflag=direct count=1)
		latmon hist --json --fail-over 8ms -- "${read[@]}" >excused.json
		attempt later latmon hist --fail-over 8ms -- bash -c \
			'exec 3</dev/nullb0; read -rt 0.01 <> <(:); read -rn1 -t1 -d "" <&3; true'
	EOF
	check '[$hist, $events, $later] | is([2, 2, 2])'
	check '$hist_err, $events_err | mentions(" wait of "), mentions("first cause: task ")'
	check '$excused.stall.max_ns | timed_near(12 | ms; 290 | us)'
	check '$later_err | mentions("stall of bash")'
}

@test "a deadlock fails the gate, and fires the trigger once and within a second" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		mkdir /sys/fs/cgroup/stuck
		start record.txt latmon record -o spikes --trigger 100ms --capture-gap 0 --cgroup /stuck
		latmon-load deadlock --cgroup stuck >truth.json &
		await $! test -s truth.json
		/boot/sleep 4
		stop record
		attempt gate latmon hist --json --duration 200ms --fail-over 100ms --cgroup /stuck
		cp gate_out.txt live.json
		latmon record -o run.latmon --duration 200ms --cgroup /stuck
		attempt saved latmon report run.latmon --fail-over 100ms
		latmon hist --duration 200ms --cgroup /stuck >text.txt
	EOF
	local files=(spikes/*)

	((${#files[@]} == 1))
	report "${files[0]}" --view hist --json >spike.json
	check '$spike, $live | (.stalled_count | is(2)),
		(.stalled | map(.tid) | sort | is([$truth.left_tid, $truth.right_tid]))'
	check '$spike.stalled[0].delay_ns | between(100 | ms; 1100 | ms)'
	check '([$gate, $saved] | is([2, 2])), ($gate_err, $saved_err | mentions("unfinished stall of "))'
	check '$text | mentions("2 unfinished stalls")'
}

@test "a stall is a spike and an alert, and the settings show its thresholds" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		load_disk 12000
		latmon alerts --json >alerts.jsonl &
		listener=$!
		await $listener test -s alerts.jsonl
		hold truth read --prio 80
		start record.txt latmon record -o spikes --trigger 10ms --alert -t ${pid[truth]}
		latmon status --json >status.json
		play truth
		await $listener grep -q '"stall"' alerts.jsonl
		stop record
		kill $listener
		wait $listener
		latmon defaults --json >defaults.json
		exec 3</dev/latmon
		latmon ctl --fd 3 --json --kind wakeup >off.json
		latmon ctl --fd 3 --json --kind stall --threshold 3ms >on.json
	EOF
	report spikes/* --view hist --json >spike.json
	check '$spike.stall.max_ns, ($alerts | map(select(.type == "stall")) | only.delay_ns) |
		agrees_with($truth.delay_ns)'
	check '[$status.monitors[0], $defaults, $off, $on | [.stall_threshold_ns, .rt_stall_threshold_ns]] |
		is([[10e6, 1e6], [20e6, 1e6], [null, null], [3e6, 3e6]])'
}
