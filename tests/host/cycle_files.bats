#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Two captures of 40 cycles with a deadline of 5 ms. In missed.latmon, one runs plan_path() for 7 ms.
# shellcheck disable=SC2016 # the $names are jq's

load ../page/made_up

setup_file() {
	cp "$ROOT"/tests/samples/{{kept,missed,stalls}.latmon,made_up_cycles.dump} "$BATS_FILE_TMPDIR"
}

@test "a miss in a capture or a dump fails a gate that no delay reaches" {
	latmon report kept.latmon --fail-over 1s
	run -2 latmon report missed.latmon --fail-over 1s
	[[ $output == *"1 cycle missed the deadline: cycle of loop 211"* ]]
	run -2 latmon report made_up_cycles.dump --fail-over 1s
	[[ $output == *"2 cycles missed the deadline"*"first cause: overrun"* ]]
}

@test "the summary leads with a miss, or says that there was none" {
	latmon report missed.latmon --json >missed.json
	latmon report kept.latmon --json >kept.json
	latmon report stalls.latmon --json >older.json
	check '$missed.finding | test("^1 cycle missed the deadline.* running in plan_path")'
	check '$kept.finding | startswith("All 40 cycles kept their deadline")'
	check '[$missed, $kept | .loops | only | [.cycles, .missed, .period_ns]] | is([[40, 1, (10 | ms)], [40, 0, (10 | ms)]])'
	check '$older.loops | is(null)'
}

@test "diff fails a first miss, and cannot pass a run whose cycles were not measured" {
	run -2 latmon diff kept.latmon missed.latmon --only cycles
	[[ $output == *"missed deadlines of loop rose from 0 to 1"* ]]
	latmon diff missed.latmon kept.latmon --only cycles
	latmon diff missed.latmon missed.latmon --only cycles
	run -1 latmon diff missed.latmon stalls.latmon --only cycles
	[[ $output == *"in NEW, no cycles were measured"* ]]
}
