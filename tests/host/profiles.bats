#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The exports of a made-up profile, through the programs that people read them with.

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_DIRNAME/../.." && cd "${BUILD:-build}" || return
	PATH=$PWD:$PWD/tests:$PATH:/usr/lib/go-1.19/bin:/usr/share/perl5/Devel/NYTProf
	cd "$BATS_TEST_TMPDIR" || return
	made-up-profile >capture
}

# The views, with their totals in milliseconds.
TOTALS=(profile:110 after-missed-tick:7 after-wakeup:4 blocked:60)

# pprof VIEW OPTION...
pprof() {
	latmon report capture --view "$1" --format pprof >"$1.pb.gz"
	HOME=$PWD go tool pprof -unit ms "${@:2}" "$1.pb.gz"
}

@test "JSON, CSV and pprof agree on each view's total" {
	for pair in "${TOTALS[@]}"; do
		view=${pair%:*} ms=${pair#*:}
		latmon report capture --view "$view" --format json | jq -e ".total_ns == ${ms}e6"
		latmon report capture --view "$view" --format csv | awk -F, -v view="$view" -v ms="$ms" '
			$1 == view && $3 == "hot_spots" { sum += $(NF - 5) } END { exit sum != ms * 1e6 }'
		run -0 --separate-stderr pprof "$view" -top
		[[ $output == *"100% of ${ms}ms total"* && $output != *rror* ]]
	done
}

@test "each node of the JSON tree lies below its parent, and their times add up" {
	latmon report capture --view profile --format json | jq -e '.tree as $tree |
		def below($parent): [$tree[] | select(.parent == $parent).total_ns] | add // 0;
		below(null) == 110e6 and all($tree | to_entries[]; .key as $index | .value |
			.total_ns == .self_ns + below($index) and
			.depth == (if .parent then $tree[.parent].depth else 0 end) + 1)'
}

@test "jq reads a profile of the deepest stacks" {
	made-up-profile deepest >capture
	latmon report capture --view profile --format json >deepest.json
	# The task, and two stacks of 64 below their marks.
	jq -e '.tree[-1] | [.depth, .function, .self_ns] == [131, "flush", 1e6]' deepest.json
}

@test "pprof has the same self and total times, and the CPUs and tasks" {
	run -0 pprof profile -top
	grep -E '^ +80ms .* 80ms .* recurse$' <<<"$output"
	grep -E '^ +0 .* 91ms .* main$' <<<"$output"
	run -0 pprof profile -top -tagfocus 'cpu=^0$'
	[[ $output == *"accounting for 60ms"* ]]
	run -0 pprof profile -top -tagfocus comm=app
	[[ $output == *"accounting for 100ms"* ]]
}

@test "flamegraph.pl reads every line of the folded stacks, and agrees on the total" {
	for pair in "${TOTALS[@]}"; do
		latmon report capture --view "${pair%:*}" --format folded >stacks
		perl -S flamegraph.pl --countname ns stacks >svg 2>complaints
		[[ ! -s complaints ]]
		grep -F "<title>all (${pair#*:},000,000 ns, 100%)" svg
	done
}

@test "text shows idle apart, cut stacks and no raw control character" {
	run -0 latmon report capture --view profile
	[[ $output == *"Profile: 110.00 ms in 80 samples"* && $output == *"Idle"*"50.00 ms"* ]]
	[[ $output == *"Stacks cut short: 9 "* && $output == *'=a;\x0a\x1b[1m\xff'* ]]
}

@test "--by cpu splits a profile" {
	latmon report capture --view profile --by cpu --format json |
		jq -e '[.per_cpu[] | [.cpu, .total_ns, .idle_ns]] == [[0, 60e6, 0], [1, 50e6, 50e6]]'
}
