#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# How a run ends when its output or its COMMAND does not go to plan.

load guest

@test "a reader that leaves ends the run quietly, and a full disk with an error" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon events --threshold 1h 2>quiet.txt | head -n1 >first.txt
		attempt events sh -c 'latmon events >/dev/full'
		attempt hist sh -c 'latmon hist --json --duration 1ms >/dev/full'
	EOF
	check '($first | mentions("Watching")), ($quiet | is(""))'
	check '($events, $hist | is(1)), ($events_err, $hist_err | mentions("No space left"))'
}

@test "a hangup leaves a whole capture and a result" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start record.txt latmon record -o run.latmon
		start hist.json latmon hist --json
		latmon-load wait --time 5ms --prio 10 >victim.json
		for name in record hist; do
			kill -HUP ${pid[$name]}
			wait ${pid[$name]}
		done
	EOF
	report run.latmon --view hist --json >saved.json
	check '$saved.capture.warnings | is([])'
	check '$hist, $saved | .wakeup.max_ns | at_least(5 | ms)'
}

@test "COMMAND never outlives the run, and one that cannot start says why" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		sleeper=(sh -c 'echo $$ >child.txt; exec sleep 1000000')
		is_gone() { ! kill -0 "$(<child.txt)" 2>/dev/null; }
		for signal in TERM KILL; do
			rm -f child.txt
			latmon hist --period 0 -- "${sleeper[@]}" >/dev/null &
			await $! test -s child.txt
			kill -$signal $!
			wait $! || [[ $signal == KILL ]]
			await "$(<child.txt)" is_gone
		done
		attempt timed latmon hist --period 0 --duration 10ms -- sleep 1000000
		attempt left pidof sleep
		attempt absent latmon hist -- /no/such/program
		attempt absent_top latmon-top -b -- /no/such/program
	EOF
	check '[$timed, $left, $absent, $absent_top] | is([0, 1, 3, 3])'
	check '$absent_err | mentions("/no/such/program"), mentions("No such file")'
}

@test "a flood does not hold up --duration, and its records all add up" {
	guest --clock parallel <<-'EOF'
		load_latmon
		latmon-load pingpong --count 1000000000 >/dev/null &
		latmon events --json --threshold 0 --ring-size 4K --duration 1s >events.jsonl
		kill $!
	EOF
	check '$events | last | .type | is("end")'
	check '$events | (map(select(.type == "lost").count) | add) as $lost |
		(outliers | length) as $read |
		last | ([.lost, .delivered, .produced] | is([$lost, $read, $lost + $read]))'
}

@test "a refused ctl leaves every setting as it was" {
	guest <<-'EOF'
		load_latmon
		exec 3</dev/latmon
		latmon ctl --fd 3 --kind wakeup --threshold 7ms
		latmon ctl --fd 3 --period 5ms --json >before.json
		attempt refused latmon ctl --fd 3 -C 1 --threshold 2ms -p 31999
		latmon ctl --fd 3 --json >after.json
	EOF
	check '$before | [.wakeup_threshold_ns, .tick_threshold_ns, .period_ns] | is([(7 | ms), null, (5 | ms)])'
	check '($refused | is(1)), ($after | is($before))'
}
