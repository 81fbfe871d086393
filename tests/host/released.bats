#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A capture and a dump of one run, by the tools and the module of 0.1.0. In it, interrupts were off
# for 5 ms, and then task 181 held up task 169, which measured 10,026,872 ns by its own clock.
# shellcheck disable=SC2016 # jq expands these

load ../guest/guest

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# opens FILE VIEW...: each view has no complaint, and the events tell the story. Leaves VIEW.json.
opens() {
	local file=$ROOT/tests/samples/$1 view

	for view in summary hist culprits "${@:2}"; do
		report "$file" --view "$view" --json >"$view.json"
		check "\$$view.capture | [.cut, .lost, .skipped, .warnings] | is([false, 0, 0, []])"
	done
	report "$file" --view events --json >events.jsonl
	check '$events | waits | all(adds_up)'
	check '$events | wakeups_of(169) | max_by(.wait_ns) | (.wait_ns | agrees_with(10026872)),
		(time_of(.cause == "task" and .tid == 181) | accounts_for(10026872))'
	check '$events | map(select(.type == "tick")) | only | .stack[0].function | is("latmon_test_irqs_off")'
}

@test "a capture by the first release opens whole" {
	opens 0.1.0.latmon profile blocked threads syscalls
	check '$summary.capture | [.recorder, .records] | is(["0.1.0", 240])'
	check '$profile | [nodes_of("hog").self_ns] | add | near(10 | ms; 2 | ms)'
	check '$threads.threads | map(select(.tid == 169)) | only | .holders[0].tid | is(181)'
}

@test "a dump by the first release opens whole" {
	opens 0.1.0.dump
	check "\$events | waits | length | is($(grep -c ^type=wait "$ROOT/tests/samples/0.1.0.dump"))"
}
