#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon record, and what latmon report makes of its files.

load guest

@test "a capture gives the figures and events of the live commands, without root or module" {
	guest <<-'EOF'
		load_latmon
		# CPUs take turns, so work on the other one would come between the victim and its clock.
		taskset -pc 0 $$ >/dev/null
		hold victim wait --time 5ms --count 3 --prio 10
		start hist.json latmon hist --json --by task,cgroup --kind wakeup -p ${pid[victim]}
		start events.jsonl latmon events --json --kind wakeup -p ${pid[victim]}
		start record.txt latmon record -o /tmp/capture --kind wakeup -p ${pid[victim]}
		play victim
		stop hist events record
		kill -KILL ${pid[victim]}
		rmmod latmon
		cp "$(command -v latmon)" /tmp
		report() { setpriv --reuid 65534 --regid 65534 --clear-groups /tmp/latmon report /tmp/capture --json "$@"; }
		report --view hist --by task,cgroup >saved.json
		report --view events >replayed.jsonl
		report --view culprits >culprits.json
	EOF
	check 'def figures: [.wakeup, .preempted, .timer_delay, .per_task, .per_cgroup];
		$saved | figures | is($hist | figures)'
	check '$replayed | waits | is($events | waits), (length | at_least(3))'
	check '$culprits.culprits[0] | [.tid, .victims[0].tid] | is([$victim.hog_tid, $victim.tid])'
	check '$saved.capture.filter | is("process \($victim.tid)")'
	check '$saved | wait_count | is($victim_switches)'
	check '$saved.wakeup.max_ns | agrees_with($victim.wait_ns)'
}

@test "losses are stated, and the histograms miss nothing" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon record -o small --switches --ring-size 4K -- \
			sh -c 'latmon-load pingpong --count 2000 --prio 10 --peer-cpu 0 >/dev/null' 2>said.txt
		latmon report small --json >small.json 2>warned.txt
		latmon record -o - --switches -- latmon-load pingpong --count 2000 --prio 10 --peer-cpu 0 |
			latmon report - --json >piped.json
	EOF
	check '$small | (.lost | at_least(3900)), (.capture.lost | is($small.lost)), (wait_count | at_least(4000))'
	check '($said, $warned | mentions("--ring-size"))'
	check '$piped | (.lost | is(0)), (.capture.records | at_least(4000))'
}

@test "ctl changes the period in mid-capture, and the capture says when" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		exec 3<>/dev/latmon 4</dev/latmon
		attempt readonly latmon record -o capture --fd 4
		latmon ctl --fd 3 --period 2ms
		latmon record -o capture --fd 3 -- sh -c 'sleep 0.2; latmon ctl --fd 3 --period 500us; sleep 0.2'
		latmon report capture --json >report.json
	EOF
	check '($readonly | is(1)), ($readonly_err | mentions("4<>/dev/latmon"))'
	check '$report.capture | [.settings.period_ns, .period_changes[].period_ns] | is([(2 | ms), (500 | us)])'
	check '$report.capture as $c | $c.period_changes[0].time_ns as $at | $report.tick.count |
		near(($at - $c.start_ns) / (2 | ms) + ($c.end_ns - $at) / (500 | us); 3)'
}

@test "an old file outlives every refusal and failed start" {
	guest --cpus 1 <<-'EOF'
		echo precious >old.txt
		attempt unloaded latmon record -o old.txt --force
		attempt unmade latmon record -o new
		load_latmon
		attempt unforced latmon record -o old.txt -- touch ran
		attempt absent latmon record -o old.txt --force -- /no/such/program
		[[ ! -e new && ! -e ran ]]
		head -c 100000 /dev/urandom >long
		latmon record -o long --force --duration 10ms
		latmon report long --json >replaced.json
	EOF
	check '[$unloaded, $unmade, $unforced, $absent] | is([1, 1, 1, 3])'
	check '($old | is("precious\n")), ($unforced_err | mentions("--force"))'
	check '$replaced.capture.warnings | is([])'
}

@test "a full disk and a killed recorder leave captures that open" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		mkdir /tmp/small
		mount -t tmpfs -o size=8k none /tmp/small
		attempt full latmon record -o /tmp/small/capture --period 100ms
		latmon report /tmp/small/capture --json >filled.json
		latmon record -o capture --period 10ms -- sh -c 'sleep 2.5; kill -KILL $PPID' || (($? == 137))
		latmon report capture --json >killed.json
	EOF
	check '($full | is(1)), ($full_err | mentions("No space left"))'
	check '$filled, $killed | (.capture.cut | is(true)), (.duration_ns | at_least(1900 | ms))'
}

@test "wall times follow a step of the wall clock, live and in a capture" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start live.jsonl latmon events --json --period 0
		start record.txt latmon record -o stepped.cap --period 0
		date -us '2040-05-06 07:00' >/dev/null
		date +%s%N >before.json
		latmon-load wait --time 5ms --prio 10 >victim.json
		date +%s%N >after.json
		stop live record
	EOF
	report stepped.cap --view events --json >saved.jsonl
	TZ=UTC0 report stepped.cap --view events >headings.txt
	check '$live, $saved | map(select(.type == "clock")) | last |
		.realtime_ns + ($victim.ran_ns - .time_ns) | between($before; $after)'
	check '$headings | mentions("[2040-05-06 ")'
}
