#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A missed deadline in each tool, and a program that fires the flight recorder itself.

load guest

LOOP='--name control --kind nanosleep --prio 80 --period 10ms --work 1ms --count 40'

@test "a miss is the same in a capture, diff, latmon-top and serve" {
	guest --cpus 1 <<-EOF
		load_latmon
		lift_rt_limit
		latmon record -o good.cap --deadline 5ms -- latmon-load loop $LOOP >/dev/null
		start record.txt latmon record -o run.cap --deadline 5ms --comm control
		start events.jsonl latmon events --json --deadline 5ms --comm control
		start top.txt latmon-top -b -d 3600 --view cycles --deadline 5ms --comm control
		start serve.txt latmon serve --listen 127.0.0.1:9000 --deadline 5ms --comm control
		latmon-load loop $LOOP --time 7ms >victim.json
		/boot/wget -qO metrics.txt http://127.0.0.1:9000/metrics
		stop record events top serve
	EOF
	report run.cap --view cycles --json >saved.jsonl
	report run.cap >summary.txt
	run -2 report run.cap --fail-over 1s
	run -2 "$ROOT/${BUILD:-build}/latmon" diff good.cap run.cap
	[[ $output == *"missed deadlines of control rose from 0 to 1"* ]]
	promtool check metrics <metrics.txt
	check '($saved | counts_cycles_of($victim)), ($saved | misses_of($victim) | is($events | misses_of($victim)))'
	check '$summary | test("^1 cycle missed the deadline.*running in plan_path")'
	check '$top | test("\ncontrol [0-9]+ +1 +40 +10.00 ms +5.00 ms .* clock_nanosleep")'
	check '$metrics | mentions("latmon_missed_cycles_total{comm=\"control\"} 1\n"),
		mentions("latmon_cycle_seconds_count{comm=\"control\"} 40\n")'
}

@test "the flight recorder fires at a miss, at a hang and at a signal" {
	guest --cpus 1 <<-EOF
		# fire NAME OPTIONS COMMAND...
		fire() {
			start record.txt latmon record -o \$1 --comm control \$2
			"\${@:3}" >\$1.json
			sleep 2
			await \${pid[record]} is_measuring \${pid[record]}
			stop record
		}
		hang() { latmon-load hang $LOOP & }
		signal() { kill -USR2 \${pid[record]}; }
		load_latmon
		lift_rt_limit
		fire calm '--trigger none --deadline 5ms' latmon-load xrun $LOOP
		fire miss '--trigger none --deadline 5ms' latmon-load loop $LOOP --time 7ms
		fire unasked '--trigger none' latmon-load loop $LOOP --time 7ms
		fire signal '--trigger none' signal
		fire hang '--trigger none --deadline 5ms' hang
		kill \$!
	EOF
	[[ $(find . -mindepth 2 -type f ! -path './calm/*' -printf '%h\n' | sort | xargs) == './hang ./miss ./signal' ]]
	find . -type f -path './calm/*' | wc -l >calm_captures.json
	check '$calm_captures | timing(is(0))'
	for name in hang miss; do
		report $name/* --view events --json >${name}_seen.jsonl
	done
	report signal/* >/dev/null
	check '($miss_seen | misses_of($miss) | only.delay_ns | accounts_for($miss.worst_ns)),
		($hang_seen | misses_of($hang) | only | (.unfinished | is(true)), (.delay_ns | timing(below(1200 | ms))))'
}

@test "the flight recorder fires at a program's call" {
	[[ $KERNEL != debug ]] || skip "with CONFIG_DEBUG_OBJECTS_TIMERS, 6.12 does not trace that call's timer"
	guest --cpus 1 <<-EOF
		load_latmon
		lift_rt_limit
		start record.txt latmon record -o call --comm control --trigger none
		latmon-load xrun $LOOP --time 7ms >call.json
		sleep 2
		await \${pid[record]} is_measuring \${pid[record]}
		stop record
	EOF
	[[ $(find call -type f | wc -l) == 1 ]]
	report call/* --view events --json >seen.jsonl
	check '$seen | map(select(.type == "request").tid) | is([$call.tid])'
}
