#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A reader's way through the HTML report, in headless Chromium. Each test holds for a mouse, a finger
# and the keyboard alone, in light and dark, on a desktop and a phone. "lively" is a real capture, and
# "crowd" a made-up one of 64 CPUs and 100,020 outliers.
# shellcheck disable=SC2016 # the $names are jq's

load ../page/made_up

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	made-up-run 'hog=<script>' scopes=1 crowd=3330 >crowd.latmon
	cp "$ROOT"/tests/samples/{lively,scopes}.latmon .
	for name in crowd lively scopes; do
		latmon report $name.latmon -o $name.html
	done
	latmon diff scopes.latmon lively.latmon -o diff.html || (($? == 2))
	timeout 300 node "$ROOT/tests/page/journey.js" >seen.json
}

# on PAGE EXPRESSION: it must hold for each journey through that page.
on() {
	check '$seen.journeys[] | select(.page == "'"$1"'") | '"$2"
}

@test "no journey meets a script error, and names stay text" {
	check '$seen.journeys | (length | is(5)), (.[] | .problems, .markup | is([]))'
	on crowd '[.heat.whole.outliers[0][3], .worst.headline, .worst.advice, .worst.lanes[0], .tasks.worst[0],
		.tasks.process[0]][] | mentions("<b>client</b> 2207")'
}

@test "the heat map's hot spot narrows the page to a hundredth of the run, with the worst outlier" {
	local narrow='(.heat.spot.banner | capture("from (?<from>[0-9.]+) s to (?<to>[0-9.]+) s") | map_values(tonumber)) as $time |
		($time.to - $time.from | below($length / 100)), (.heat.spot.outliers | (.[0][0] | is($worst)),
			(.[][1] | rtrimstr(" s") | tonumber | between($time.from; $time.to)))'

	on lively '4.15 as $length | "83.24 ms" as $worst | '"$narrow"
	on crowd '30 as $length | "73.55 ms" as $worst | '"$narrow"
	on lively '.heat.spot.late | only | .[0] | is("indexer 257")'
	check '$seen.journeys[].heat | (.axis[1] | test("^[0-9.]+ s$")), (.whole as $whole | .back | is($whole))'
}

@test "a drag on the heat map counts the outliers that ended in that time" {
	local page number from to

	check '$seen.journeys[].heat | [.spot, .around | .kinds[0] | gsub("[^0-9]"; "") | tonumber] | .[0] < .[1]'
	for page in lively crowd; do
		latmon report $page.latmon --view events --format csv |
			awk -F, -v start="$(latmon report $page.latmon --view hist --json | jq .capture.start_ns)" \
				'NR > 1 { printf "%.9f\n", ($2 - start) / 1e9 }' >$page.times
	done
	jq -r '.journeys[] | "\(.page) \(.heat.around.banner | gsub("[^0-9. ]"; ""))"' seen.json >drags.txt
	while read -r page number from to; do
		(($(awk "\$1 >= $from && \$1 < $to" "$page.times" | wc -l) == number))
	done <drags.txt
}

@test "the worst outlier opens with its causes, a timeline, stacks and what to do" {
	on lively '.worst | .visible, (.headline | mentions("indexer 257 (nice 0) ran 83.24 ms late")),
		(.causes[0] | mentions("CPU quota of /system.slice/indexer.service")), (.advice | mentions("Remedy: raise the quota")),
		(.lanes | is(["indexer 257 (nice 0)", "CPU 1"])), (.stacks | mentions("spin_for < live <"))'
	on crowd '.worst | .visible, (.causes[0] | mentions("task <script> 1019")), (.advice | test("^Hint: .* shares its CPU")),
		(.lanes[1:] | is(["<script> 1019 (nice 0)", "CPU 19"])), (.stacks | test("<script> 1019 in .*< serve < main"))'
}

@test "every outlier of a real capture has a remedy or a hint" {
	sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' lively.html >data.json
	check '$data.outliers.rows | (length | is(33)), (.[] | [.remedy, .hint | strings] | only | length > 20)'
}

@test "sorting by p99 finds the task that was preempted, and leaves its row open" {
	on lively '.tasks | .worst[:3], .process[:3] | is(["indexer 257", "83.24 ms", "preempted"])'
	on crowd '.tasks.worst[1:3] | is(["73.55 ms", "preempted"])'
	check '$seen.journeys[].tasks | (.opened | mentions("preempted")), .stillOpen == .opened'
}

@test "a search marks and counts a function too small to be drawn, zooms to it, and can be undone" {
	local page

	for page in lively crowd; do
		latmon report $page.latmon --view profile --json | jq .hot_spots >functions.json
		on $page '.flame | .name as $name | ($functions[] | select(.function == $name).total_ns) as $ns |
			(.found | (.found | only | [.[0], .[2]] | is([$name, "\($ns / 1e6).00 ms"])),
				(.status | test("^1 function found; <?0[.]0[1-9]% matches$")), (.marked | only | below(2))),
			.found.frames > .whole.frames, (.zoomed.marked | is([100])), .back == .whole'
	done
}

@test "the first screen has the finding of scopes and of system calls" {
	check '$seen.scopes.top | join("\n") | mentions("The slowest scope, request, took 10.96 ms"), mentions("most behind hog 264")'
	on lively '.top | join("\n") | mentions("was read of lively 246: 29.86 ms, 29.71 ms of it asleep")'
	on crowd '.top | join("\n") | mentions("The slowest scope, request"), mentions("The slowest system call was read: 10.01 ms")'
}

@test "all text is large, whole, in view and in contrast, also in a diff on a phone" {
	check '$seen | (.journeys[] | {scheme, legible: .flame.legible}), .scopes, .diff | (.scheme == "dark") as $dark |
		.legible | (.dark | is($dark)), (.pixels | at_least(11.9)), (.contrast | at_least(4.5)), (.broken, .cut | is([]))'
}

@test "the page has one word for a microsecond, explains its marks, and shows throttling in red" {
	check '$seen.journeys[].words | mentions(" us"), (test("[µμ]") | not)'
	on crowd '.words | mentions("[cut short] stands for callers that are missing")'
	on lively '.worst.colour | [scan("[0-9]+") | tonumber] | .[0] > 2 * .[1]'
}

@test "every section has the same count of outliers" {
	local same='[.top[0], .heat.whole.kinds[0], .heat.whole.note | capture("(?<n>[0-9,]+)").n] | unique | only'

	on lively "$same"' | is("33")'
	on crowd "$same"' | is("100,020")'
	check '$seen.journeys[].heat | .whole, .spot | .kinds | map(gsub("[^0-9]"; "") | tonumber) | .[0] == (.[1:] | add)'
}
