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

@test "code without names is one frame for each library, except in JSON and pprof" {
	made-up-profile odd >capture
	latmon report capture --format folded | grep -Fx 'app;main;[libz.so] 5000000'
	latmon report capture --view profile | grep -E '^ +83.3% +100.0% +6.00 ms  \[libz.so\]$'
	latmon report capture --view profile --json |
		jq -e '.hot_spots[:2] | map([.function, .self_ns]) ==
			[["libz.so+0x3c4d", 3e6], ["libz.so+0x1a2b", 2e6]]'
	pprof profile -top | grep -E '^ +3ms .* libz.so\+0x3c4d$'
}

@test "blocked leaves out a kernel thread that waits for work, but not one that waits at work" {
	made-up-profile odd >capture
	latmon report capture --view blocked --format folded | diff - <(printf '%s\n' \
		'kworker/0:1;ret_from_fork_[k];kthread_[k];worker_thread_[k];flush_[k];schedule_timeout_[k] 7000000' \
		'app;main 5000000')
	latmon report capture --view blocked --json | jq -e '[.total_ns, .idle_ns] == [12e6, 1e9]'
	latmon report capture --view blocked | grep '^Idle kernel threads.*1.00 s in 2 sleeps$'
}

@test "nothing is lost among more stacks than pprof keeps in memory, or more names than 16 bits hold" {
	made-up-profile many >capture
	run -0 pprof profile -top
	grep -E '^ *210000ms .* recurse$' <<<"$output"
	grep -E '^ *210000ms .* woken$' <<<"$output"
	latmon report capture --format folded | sed 1d | sort -k1.2n |
		cmp - <(seq -f 't%.0f;main;recurse 1000000' 210000)
}

@test "each view's SVG is XML with its total, and names are text" {
	for pair in "${TOTALS[@]}"; do
		latmon report capture --view "${pair%:*}" -o flame.svg
		xmllint --xpath '//*[local-name() = "title"]/text()' flame.svg |
			grep -Fx "all: ${pair#*:}.00 ms, 100.00%"
	done
	made-up-profile odd >capture
	LC_ALL=C.UTF-8 latmon report capture -o odd.svg
	[[ $(xmllint --xpath 'count(//*[local-name() = "script"])' odd.svg) == 1 ]]
	[[ $(xmllint --xpath 'string((//*[local-name() = "text"])[last()])' odd.svg) == \
		'</text><script>f(&a)]]>\xef\xbf\xbf' ]]
	latmon report capture --view after-missed-tick -o empty.svg
	xmllint --xpath 'string(/)' empty.svg | grep 'no sample follows a missed tick'
	run -1 latmon report capture --format svg --by cpu
}

@test "a browser draws the SVG's frames as wide as their time, and a click zooms" {
	latmon report capture -o flame.svg
	timeout 120 node "$BATS_TEST_DIRNAME/../page/flame.js" >seen.json
	jq -e '.problems == [] and (.requests | length) == 1' seen.json
	# Left and width in 110ths of the picture, which are milliseconds until it is zoomed.
	jq -e '.whole | [.all, .app, .main, .woken, .["[libz.so]"]] ==
		[[0, 110], [0, 100], [0, 91], [80, 10], [91, 9]]' seen.json
	jq -e '.zoomed | [.all, .main, .woken, .recurse[1]] == [[0, 110], [0, 110], [0, 110], 0]' seen.json
	jq -e '.back == .whole' seen.json
}
