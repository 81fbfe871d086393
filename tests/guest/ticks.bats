#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The sampler, against stalls that the test module times itself.

load guest

# bats test_tags=core
@test "5 ms with interrupts off is one late tick with 4 or 5 missed" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		start events.jsonl latmon events --json --period 1ms --kind tick
		start hist.json latmon hist --json --period 1ms
		stall irqs_off 5ms 0
		stop events hist
	EOF
	check '$events | ticks | timing(length | is(1)), (map(select(.time_ns >= $stall.end_ns))[0] |
		(.comm | is("stall")), (.missed | at_least(4)), timing((.missed | between(4; 5)),
			(.late_ns | between(4 | ms; 5020 | us)), (.time_ns - $stall.end_ns | between(0; 20 | us))))'
	check '$hist.tick | (.missed | at_least(4)),
		timing((.missed | between(4; 5)), (.max_ns | between(4 | ms; 5020 | us)))'
}

@test "5 ms with only preemption off makes no tick late" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		start hist.json latmon hist --json --period 1ms
		stall preempt_off 5ms 0
		stop hist
	EOF
	check '$hist.tick.count | at_least(5)'
	check '$hist.tick | timing((.missed | is(0)), (.max_ns | below(500 | us)))'
}

# bats test_tags=core
@test "on each CPU, fired plus missed ticks are the elapsed periods" {
	guest <<-'EOF'
		load_latmon
		load_test_module
		start fast.json latmon hist --json --period 1ms
		start slow.json latmon hist --json --period 7ms
		stall irqs_off 5ms 0
		stall irq 30ms 1
		sleep 1
		stop fast slow
	EOF
	check '[$fast, $slow | .period_ns] | is([1, 7 | ms])'
	check '$fast, $slow | (.duration_ns / .period_ns) as $periods | cpu(0, 1).tick |
		.count + .missed | between(($periods | floor) - 1; ($periods | floor) + 1)'
	check '$fast | (cpu(0).tick.missed | at_least(4)), (cpu(1).tick.missed | at_least(29))'
}

@test "a period of 0 means no timer and no ticks" {
	guest <<-'EOF'
		load_latmon
		start hist.json latmon hist --json --period 0
		sleep 1
		timers timers
		stop hist
	EOF
	check '$timers | is([0, 0])'
	check '$hist | (.tick | [.count, .missed, .max_ns] | is([0, 0, null])), (.wakeup.count | at_least(1))'
}
