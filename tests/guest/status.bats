#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Exit statuses, and the errors that go with them.

load guest

@test "the status tells success, a passed limit and a failed command apart" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		for tool in hist events; do
			attempt ${tool}_under latmon $tool --fail-over 60ms -- latmon-load wait --time 30ms --prio 10
			attempt ${tool}_over latmon $tool --fail-over 20ms -- latmon-load wait --time 30ms --prio 10
			attempt ${tool}_tick latmon $tool --fail-over 20ms -- latmon-load stall --time 30ms
			attempt ${tool}_failed latmon $tool -- false
			attempt ${tool}_ambiguous latmon $tool --duration 5
		done
	EOF
	check '[$hist_under, $hist_over, $hist_tick, $hist_failed, $hist_ambiguous] | is([0, 2, 2, 3, 1])'
	check '[$events_under, $events_over, $events_tick, $events_failed, $events_ambiguous] |
		is([0, 2, 2, 3, 1])'
}

@test "without the module, the error says how to load it" {
	guest --cpus 1 <<<'attempt hist latmon hist --duration 1ms'
	check '($hist | is(1)), ($hist_err | test("modprobe|insmod")), ($hist_out | is(""))'
}

@test "SIGTERM still gives the result, and a command's output stays out of the JSON" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start ended.json latmon hist --json
		latmon-load wait --time 30ms --prio 10 >victim.json
		kill -TERM ${pid[ended]}
		wait ${pid[ended]}
		latmon hist --json -- echo chatter >clean.json 2>chatter.txt
	EOF
	check '$ended.wakeup.max_ns | at_least(29 | ms)'
	check '($clean.schema | is(1)), ($chatter | mentions("chatter"))'
	check '$ended.wakeup.max_ns | timing(at_least($victim.wait_ns - (20 | us)))'
}

@test "--duration ends the run on time, and --interval divides it" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon hist --json --duration 1ms >/dev/null
		latmon hist --json --duration 2s >whole.json
		latmon hist --json --duration 2s --interval 500ms --period 1ms >parts.jsonl
	EOF
	check '$whole.duration_ns | near(2000 | ms; 20 | ms)'
	check '$parts | (length | is(4)), (map(.tick.count + .tick.missed) | add | near(2000; 20))'
}
