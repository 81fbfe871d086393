#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon diff on made-up captures, whose hog takes 10 ms from 2% of the wakeups and reads.
# shellcheck disable=SC2016,SC2154 # the $names are jq's, and run sets $stderr

load ../page/made_up

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	made-up-run seed=1 >quiet.latmon
	made-up-run seed=2 >again.latmon
	made-up-run seed=3 hog=backup >hog.latmon
}

# gate STATUS ARGUMENT...: diff exits with STATUS. Its result is diff.json.
gate() {
	local status=0

	latmon diff --json "${@:2}" >diff.json || status=$?
	((status == $1))
}

@test "two quiet runs pass, even without a tolerance" {
	gate 0 quiet.latmon again.latmon --tolerance 0%
	check '$diff | .failed == false and .compared >= 12 and .warnings + .new_culprits == []'
}

@test "a hog raises p99 and not p50, and is named" {
	gate 2 quiet.latmon hog.latmon
	check '[$diff.changes[] | select(.verdict == "worse") | "\(.name) \(.percentile)"] ==
		["wakeup 99", "wakeup 99.9", "all waits 99", "all waits 99.9", "read 99", "read 99.9"]'
	check '$diff.new_culprits | map(.name) == ["backup", "eth0"]'
	run -2 latmon diff quiet.latmon - <hog.latmon
	[[ ${lines[0]} == "6 of "*"The largest new culprit is task backup." ]]
	[[ $output =~ p99\ +[0-9.]+\ us\ +10\.[0-9]+\ ms\ +\+[0-9]+%\ \ WORSE ]]
}

@test "an improvement passes, and a culprit with another id is not new" {
	gate 0 hog.latmon quiet.latmon
	check '[$diff.changes[] | select(.verdict == "better")] | length == 6'
	made-up-run seed=4 hog=backup | gate 0 hog.latmon -
	check '$diff.new_culprits == []'
}

@test "a rise within either part of the tolerance passes" {
	gate 2 quiet.latmon hog.latmon --tolerance '10 %, 9 ms'
	gate 0 quiet.latmon hog.latmon --tolerance 10%,11ms
	gate 0 quiet.latmon hog.latmon --tolerance 1000000%
}

@test "only the chosen groups and percentiles count" {
	gate 0 quiet.latmon hog.latmon --percentiles p50,90
	gate 2 quiet.latmon hog.latmon --only syscalls
	check '$diff.changes | all(.group == "syscalls")'
}

@test "a slower scope fails, and the unchanged one inside it does not" {
	made-up-run scopes=1 >scopes.latmon
	made-up-run scopes=1 hog=backup | gate 2 scopes.latmon - --only scopes --percentiles 50,99
	check '$diff.changes | map([.name, .verdict]) == [["request", "same"], ["request", "worse"],
		["request/<script>", "same"], ["request/<script>", "same"]]'
}

@test "too few samples is said, and is no change" {
	made-up-run hog=backup seconds=2 >short.latmon
	gate 0 quiet.latmon short.latmon --percentiles 99
	check '$diff.compared == 0 and ($diff.changes | all(.verdict == "too_few"))'
	run -0 latmon diff quiet.latmon short.latmon --percentiles 99
	[[ $output == "Too few samples to compare"*"too few samples; needs 459"* ]]
}

@test "a task that is left waiting fails, though no percentile has it" {
	made-up-run hog=backup starved_ms=900 | gate 2 hog.latmon -
	check '$diff.starved == {tid: 99, comm: "starved", ns: 900e6}'
	check '$diff.changes | all(.verdict != "worse")'
}

@test "different settings and a cut file are warned of" {
	made-up-run period_us=500 | head -c -10 >other.latmon
	run -1 --separate-stderr latmon diff quiet.latmon other.latmon
	[[ $stderr == *"NEW: the capture is cut short"*"different periods: 1 ms, then 500 us"* ]]
}

@test "bad input is an error that names its cause, and never a verdict" {
	run -1 latmon diff quiet.latmon
	[[ $output == *"needs two captures"* ]]
	echo hello >words.txt
	run -1 latmon diff quiet.latmon words.txt
	[[ $output == "latmon: words.txt: "* ]]
	for bad in 10 -5% nan% 1e3% '5%,' ''; do
		run -1 latmon diff quiet.latmon hog.latmon --tolerance "$bad"
		[[ $output == *"neither a share"* ]]
	done
	run -1 latmon diff quiet.latmon hog.latmon --percentiles 100
	run -1 latmon diff quiet.latmon hog.latmon -o /dev/full
	run -1 latmon diff quiet.latmon hog.latmon -o again.latmon
	[[ $output == *"is a recording"* ]]
}
