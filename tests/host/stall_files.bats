#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A capture and a dump of one run. In it, task 175 lost 21,047,452 ns by its own clock to a mutex of
# task 177, which task 176 kept off the CPU. At the end, tasks 192 and 193 are in a deadlock.
# shellcheck disable=SC2016 # jq expands these

load ../guest/guest

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	samples=$ROOT/tests/samples
}

@test "a capture and a dump give a stall the same holder, causes and totals" {
	local file

	for file in "$samples"/stalls.{latmon,dump}; do
		report "$file" --view events --json >events.jsonl
		report "$file" --view hist --by task --json >hist.json
		check '$hist.capture.warnings | is([])'
		check '$events | stalls | map(select(.tid == 175)) | only | (.holder.tid | is(177)),
			(.delay_ns | agrees_with(21047452)), (.causes[0] | [.tid, .via] | is([176, [177]]))'
		check '$hist.per_task | map(select(.tid == 175)) | only | .stall_ns.lock | agrees_with(21047452)'
	done
}

@test "a capture's deadlock fails the gate" {
	local status=0

	report "$samples/stalls.latmon" --fail-over 30ms >/dev/null 2>said.txt || status=$?
	((status == 2))
	check '$said | mentions("unfinished stall of right 193"), mentions("held by left 192")'
}

@test "a dump's gate leaves out the excused part of a stall" {
	local status=0

	sed -e '1s/threshold_ns=20/threshold_ns=1/g' -e '1!{/^type=stall .* tid=175 /!d}' \
		-e 's/excused_ns=0/excused_ns=15000000/' "$samples/stalls.dump" >dump
	report dump --fail-over 7ms >/dev/null
	report dump --fail-over 5ms >/dev/null 2>said.txt || status=$?
	((status == 2))
	check '$said | mentions("after 15.00 ms that are excused")'
}

@test "older files have stalls that were not measured" {
	local file

	for file in "$samples"/0.1.0.{latmon,dump}; do
		report "$file" --view hist --json >hist.json
		report "$file" --view hist >text.txt
		check '$hist | [.stall, .stall_ns, .stalled_count] | is([null, null, null])'
		check '$text | mentions("stall        not measured")'
	done
}
