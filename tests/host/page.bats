#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The HTML pages of made-up captures and of samples, in headless Chromium.
# shellcheck disable=SC2016 # the $names are jq's

load ../page/made_up

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	made-up-run >quiet.latmon
	made-up-run 'hog=<script>' scopes=1 >report.latmon
	made-up-run hog=backup seconds=3600 churn=1 >hour.latmon
	made-up-run seconds=0 >empty.latmon
	made-up-run stalls=1 >calm.latmon
	made-up-run 'holder=<script>' read_us=300 >stalls.latmon
	latmon diff calm.latmon stalls.latmon -o stall_diff.html || (($? == 2))
	cp "$ROOT"/tests/samples/{missed,kept,inversion,lively}.latmon .
	made-up-run seconds=3 sleep_ms=40 sleep_call=232 >idle.latmon
	made-up-run seconds=3 lost=5 >lossy.latmon
	latmon diff kept.latmon missed.latmon -o cycle_diff.html || (($? == 2))
	latmon report "$ROOT/tests/samples/made_up_cycles.dump" -o dump.html
	latmon report "$ROOT/tests/samples/0.1.0.latmon" --comm latmon --kind wakeup -o own.html
	for name in report hour empty stalls missed kept inversion lively idle lossy; do
		latmon report $name.latmon --format html -o $name.html
	done
	latmon diff quiet.latmon report.latmon --format html -o diff.html || (($? == 2))
	latmon report report.latmon --tid 101 --from 2.5s --to 9.5s -o narrowed.html
	timeout 240 node "$ROOT/tests/page/visit.js" >seen.json
}

@test "no page has a script error, a broken figure, or a request for anything but itself" {
	check '$seen | length == 16 and all(.problems == [] and .broken == null)'
	check '$seen | all(.requests | length == 1 and (.[0] | test("^file:.*html$")))'
	grep -q "Content-Security-Policy\" content=\"default-src 'none';" report.html
}

@test "a page opens with the sentences of the text, in their order" {
	local name

	for name in report stalls missed kept inversion lively; do
		latmon report $name.latmon | sed '/^$/,$d; s/^  remedy: \(.*\)/Remedy: \1./' >text.txt
		check '$seen.'$name'.top | map(select(test("^Hint: |^The slowest s") | not) |
			sub(" (Open the outlier)?$"; "") + "\n") | add | is($text)'
	done
}

@test "on time needs a whole file that measured something" {
	check '$seen | [.report, .idle, .lossy, .empty] | map(.verdict | split(" ")[0]) |
		is(["Late", "On", "Unknown", "Unknown"])'
}

@test "latmon's own delays do not count for the verdict" {
	check '$seen.own.verdict | mentions("No outlier that counts")'
}

@test "real-time tasks come first, and a click on one leaves its outliers and what to do about them" {
	check '$seen.lively | (.late[:3] | map(.[:5]) | is([["audio-io 249", "FIFO 50", "4", "23.16 ms", "1 ms"],
			["mixer 250", "FIFO 45", "2", "3.65 ms", "1 ms"], ["indexer 257", "nice 0", "3", "83.24 ms", "20 ms"]])),
		(.outliers | map(.[3]) | length == 4 and all(. == "audio-io 249")),
		(.advice | map(.[0]) | unique | length | at_least(2)),
		(.chosenAdvice | all(.[0] == "audio-io 249"), (.[0][2] | mentions("ranks below backup 255 (FIFO 80)")))'
}

@test "the timeline of an inversion has the victim, the holder, the hog and the CPU, as they were switched" {
	latmon report inversion.latmon --view timeline --json >switches.jsonl
	# The hog's long run, from its switch-in to the next switch.
	check '($switches | map(select(.type == "switch")) | [.[:-1], .[1:]] | transpose |
			map(select(.[0].next.comm == "backup") | .[1].time_ns - .[0].time_ns) | max / 1e4 | round / 100) as $ms |
		$seen.inversion | (.lanes | is(["control 255 (FIFO 80)", "logger 259 (FIFO 10)", "backup 258 (FIFO 50)", "CPU 0"])),
		(.spans | map(select((.[0] | startswith("-") | not) and (.[1] | endswith(" ms"))) |
			[(.[1] | rtrimstr(" ms") | tonumber), (.[2] | split(" ")[0]), .[3]]) |
			(.[0] | is([21.02, "control", "stalled (lock)"])),
			(map(select(.[1] == "logger") | .[2]) | is(["waiting for a CPU", "running"])),
			(map(select(.[1] == "CPU")) | (.[0] | is([$ms, "CPU", "backup 258"])), (.[1][2] | is("logger 259"))))'
}

@test "without switches a timeline has only the outlier, and puts no cause in any order" {
	check '$seen.stalls.detail | (.spans | is([["0 ns", "30.00 ms", "server 100 (FIFO 80)", "stalled (lock)"]])),
		(.text | mentions("No switch of that time"))'
	check '$seen.report.detail | (.lanes | only | startswith("worker")), (.text | mentions("record with --switches"))'
}

@test "an outlier without stacks says why" {
	check '$seen.report.detail.text | mentions("no sample of these tasks was found")'
}

@test "the slowest system call is not one that slept until there was work" {
	check '$seen.idle.top[-1] | mentions("was fsync of server 100: 12.00 ms")'
}

@test "a report has a section for all that was recorded" {
	check '$seen.report.sections | is(["What was late", "Why", "What to do", "Culprits", "Flame graphs", "Tasks",
		"Syscalls", "Scopes", "Histograms", "Capture"])'
	check '$seen.empty.sections == ["Capture"]'
	check '$seen.report.syscalls | map(.[:3]) == [["read", "preempted", "120"],
		["read", "no switch", "5,880"]]'
}

@test "a narrowed page has its histograms, and not what could not be narrowed" {
	check '$seen.narrowed.sections | contains(["Histograms", "What was late", "Tasks"]) and index("Syscalls") == null'
}

@test "names are text" {
	check '$seen | all(.scripts == 2)'
	check '$seen.report | [.heading, .detail.text, .culprits[0]] | all(contains("<script> 901"))'
	check '$seen.report.zoomed[0] | has("</script><!--")'
	check '$seen.report.scopes | map([.[0], .[2]]) == [["request", "6,000"], ["request/<script>", "6,000"]]'
	check '$seen.diff.heading | endswith("task <script>.")'
}

@test "a click on a heading sorts, by value and not by text, and another reverses" {
	check '$seen.report.sorted[0] == ["server 100", "worker 101", "worker 102", "worker 103"]'
	check '$seen.report.sorted | .[1] == (.[0] | reverse)'
	check '$seen.report.sorted[2] | map(.[-2:]) == ["ms", "ms", "us", "us"]'
}

@test "a click on a frame zooms in, and one on the root zooms out" {
	check '$seen.report.zoomed[0] | .serve == 100 and .parse == 50 and .reply == 25'
	check '$seen.report.zoomed[1] | .reply == 100 and .parse == null'
	check '$seen.report.zoomed | .[2] == .[0]'
}

@test "the arrows move among the frames, and Enter zooms" {
	check '$seen.report.zoomed[3] | (.["</script><!--"] | is(100)), (.parse, .reply | is(null))'
}

@test "an hour with ever new tasks and stacks fits in 5 MB, and says what is left out" {
	(($(stat -c %s hour.html) < 5000000))
	check '$seen.hour.notes | test("Left out of this page: 13,[0-9]+ more.*--view events")'
	check '$seen.hour.notes | test("Left out.*--by task") and test("Left out.*frames under")'
}

@test "a stall comes with its holder, chain, stack and remedy, and each reason has a colour" {
	check '$seen.stalls.sections | index("Stalls") != null'
	check '$seen.stalls.outliers[0] | .[0] == "30.00 ms" and .[3:5] == ["server 100", "stall (lock)"] and
		(.[5] | startswith("task batch 700"))'
	check '$seen.stalls.detail.text | mentions("held by <script> 801"), mentions("kept <script> off its CPU"),
		mentions("parse < serve"), mentions("PTHREAD_PRIO_INHERIT")'
	check '$seen.stalls.stallers | map(.[:2]) == [["lock", "870.00 ms"], ["io", "45.00 ms"],
		["lock held by <script> 801 (nice 0, /system.slice/web.service)", "870.00 ms"]]'
	check '$seen.stalls.tasks[0] | .[:4] + .[-1:] == ["server 100", "30.00 ms", "stall", "30.00 ms", "870.00 ms"]'
	check '$seen.stalls.colours[:2] | (unique | length == 2) and all(startswith("rgb("))'
	check '$seen.stall_diff.reasons == [["lock", "0 ns", "870.00 ms"], ["io", "0 ns", "45.00 ms"]]'
	check '($seen.report.notes | mentions("Stalls were not measured")), ($seen.stalls.notes | test("not measured") | not)'
}

@test "a loop has its row, and a miss the function that took the time" {
	check '$seen.missed.loops | is([["loop 211", "clock_nanosleep", "10.00 ms", "5.00 ms", "40", "1", "1.03 ms", "7.01 ms", "7.01 ms"]])'
	check '$seen.missed | (.kinds[1] | is("cycle 1")), (.facts | any(. == "5 ms")),
		(.cycles | only | .[:6] | is(["7.01 ms", "0.231 s", "0", "loop 211", "cycle", "running in plan_path"])),
		(.detail.text | mentions("plan_path < run_loop"))'
	check '$seen.kept | (.loops | only | .[4:6] | is(["40", "0"])), (.sections | index("Why") | is(null))'
}

@test "overrun, running and slack each have a colour, and a miss that never ended says so" {
	check '$seen.dump.cycles | map(.[3:6]) | is([["<script> 7", "cycle", "overrun of the previous cycle"],
		["<script> 7", "cycle, unfinished", "slack of its timer"]])'
	check '$seen.dump.colours[:3] | (unique | length == 3) and all(startswith("rgb("))'
}

@test "an interruption has its callback, and the series its charts and threshold" {
	check '$seen.missed | (.interruptions | only | [.[0], .[3], .[5]] | is(["3.01 ms", "interrupted 212", "irq in latmon_test_timer"])),
		(.histogram | only | mentions("113 in all")), (.spots | only | mentions("1 outlier of 2.10 ms to 4.19 ms")),
		(.tasks[1] | [.[0], .[3]] | is(["interrupted 212", "3.01 ms"])), (.facts | any(endswith(", interruption 1 ms")))'
}

@test "a diff's page has each loop's percentiles and misses" {
	check '$seen.cycle_diff | (.cycles[0][:3] | is(["The same", "loop", "p50"])), (.maxima | map(select(.[1] == "loop")) |
		is([["Worse", "loop", "Longest cycle", "1.01 ms", "7.01 ms"], ["Worse", "loop", "Missed deadlines of 5 ms", "0", "1"]]))'
}

@test "a diff's page lists what got worse first" {
	check '$seen.diff.waits[0][:3] == ["Worse", "wakeup", "p99"]'
	check '$seen.diff.waits[-1][0] == "Too few samples"'
}

@test "a diff's page has the maxima and the outliers" {
	check '$seen.diff.maxima[0] | .[:3] == ["Worse", "wakeup", "Maximum"] and (.[4] | test("^10.*ms$"))'
	check '$seen.diff.maxima[1] | .[0] == "Worse" and .[3:] == ["0", "120"]'
}
