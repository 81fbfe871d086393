#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The rig itself: it must notice failure, and the delays that it injects must be what they say.

load guest

@test "a command's output and status come through" {
	run -7 --separate-stderr guest <<<'uname -r; echo complaint >/dev/stderr; exit 7'
	[[ $output == "$(<"$("$ROOT/tests/vm/kernel" "$KERNEL")/release")" && $stderr == *complaint* ]]
}

@test "a command that fails in the middle fails the scene" {
	run -1 guest <<<'false; true'
}

@test "a kernel warning fails the run" {
	run -125 guest <<<'load_test_module; echo >/sys/kernel/debug/latmon_test/warn'
	[[ $output == *"warning on request"* ]]
}

@test "a hang fails the run" {
	run -124 guest --timeout 2 <<<'sleep infinity'
}

@test "a guest that ends without a verdict fails the run" {
	run -125 guest <<<'/boot/reboot -f'
	[[ $output == *"without a verdict"* ]]
}

@test "a check fails on false, on no answer and on a missing file" {
	cd "$BATS_TEST_TMPDIR"
	echo '{"n":1}' >doc.json
	check '$doc.n | is(1)'
	run ! check '$doc.n == 2, true'
	run ! check '$doc.absent | below(1)'
	run ! check 'empty'
	run ! check '$absent | true'
}

@test "injected waits are right within 10 us by the victim's clock" {
	guest <<-'EOF'
		for us in 100 5000 50000; do
			latmon-load wait --time ${us}us --cpu 1 --prio 10 --off-tick >>local.jsonl
			latmon-load wait --time ${us}us --cpu 1 --prio 10 --off-tick --peer-cpu 0 >>remote.jsonl
		done
	EOF
	check '$local, $remote | [., [100, 5000, 50000]] | transpose[] |
		(.[1] | us) as $asked | .[0].wait_ns | at_least($asked),
		timing(between($asked; $asked + (10 | us)))'
}

@test "each kind of stall has its length and its CPU" {
	guest <<-'EOF'
		load_test_module
		for kind in irqs_off preempt_off irq irq_work softirq; do
			stall $kind 5ms 1
			cat stall.json >>stalls.jsonl
		done
		grep latmon_test /proc/interrupts >interrupts.txt
		rmmod latmon_test
	EOF
	check '$stalls | length | is(5)'
	check '$stalls[].cpu | is(1)'
	check '$interrupts | test(": +0 +1 ")'
	check '$stalls[] | .end_ns - .start_ns | timing(near(5 | ms; 10 | us))'
}

@test "stalls hold up a periodic task as cyclictest sees it" {
	guest --cpus 1 <<-'EOF'
		load_test_module
		for kind in irqs_off preempt_off irq irq_work; do
			# Its deadlines then fall on whole milliseconds, and a stall begins between two.
			cyclictest -q -t1 -p95 -i1000 --secaligned=0 --json=$kind.json >/dev/null &
			await $! eval "ps -Lo rtprio= -p $! | grep -q 95"
			sleep 2.1
			stall $kind 5ms 0
			kill -TERM $!
			wait $!
		done
	EOF
	check '$irqs_off, $preempt_off, $irq, $irq_work | .thread["0"].max | at_least(4000),
		timing(between(4500; 4800))'
}
