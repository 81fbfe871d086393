#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What --fail-over and diff make of files that lack something, and of the longest delays.
# shellcheck disable=SC2016,SC2154 # the $names are jq's, and run sets $stderr

load ../page/made_up

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	made-up-run >quiet.latmon
	made-up-run spike_us=3000 >mild.latmon
	made-up-run spike_us=79000 seed=2 >spike.latmon
	sed '1s/preempted_threshold_ns=20/preempted_threshold_ns=1/' "$ROOT/tests/samples/schema1.dump" >dump
}

# blind TEXT ARGUMENT...: latmon exits with 1, and its last words have TEXT.
blind() {
	run -1 --separate-stderr latmon "${@:2}"
	[[ ${stderr##*$'\n'} == *"annot pass: "*"$1"* ]]
}

# no_gate_passes TEXT FILE
no_gate_passes() {
	blind "$1" report "$2" --fail-over 1s
	blind "in NEW, $1" diff quiet.latmon "$2"
	blind "in OLD, $1" diff "$2" quiet.latmon
	run -0 latmon report "$2"
}

@test "no gate passes a capture that is cut before its outlier" {
	head -c $(($(stat -c %s spike.latmon) / 2)) spike.latmon >cut.latmon
	latmon report cut.latmon --json | jq -e '.wakeup | .count > 0 and .max_ns < 1e6'
	no_gate_passes 'the capture is cut short' cut.latmon
	latmon diff quiet.latmon cut.latmon -o cut.json || (($? == 1))
	check '$cut | .failed and (.unseen | test("cut short")) and (.finding | test("^Cannot pass"))'
	cat quiet.latmon spike.latmon >joined.latmon
	no_gate_passes 'what follows the end' joined.latmon
}

@test "no gate passes a run that lost a CPU or the timing of waits, even for a second" {
	made-up-run failed_cpus=1 >cpu.latmon
	no_gate_passes '1 CPU could not be measured' cpu.latmon
	made-up-run untracked=5 >untimed.latmon
	no_gate_passes 'some waits could not be timed' untimed.latmon
}

@test "no gate passes a run that measured no task, or none of what was to be compared" {
	made-up-run idle=1 >idle.latmon
	no_gate_passes 'no task was measured' idle.latmon
	blind 'no scopes were measured' diff quiet.latmon quiet.latmon --only scopes
	made-up-run scopes=1 >scopes.latmon
	blind 'in NEW, no scopes were measured' diff scopes.latmon quiet.latmon
	run -0 latmon diff quiet.latmon scopes.latmon
}

@test "no gate passes a dump that is cut, damaged, lost records or has a higher threshold" {
	run -0 latmon report dump --fail-over 6ms
	run -0 latmon report - --fail-over 1ms < <(head -n1 dump)
	blind 'cut short' report - --fail-over 6ms < <(head -c -25 dump)
	blind 'cut short' report - --fail-over 6ms < <(head -c -1 dump)
	blind 'lacks its beginning' report - --fail-over 6ms < <(tail -n2 dump)
	blind 'damaged lines' report - --fail-over 6ms < <(sed '3s/wait_ns=/&x/' dump)
	blind 'wakeup threshold is 1 ms' report - --fail-over 500us < <(head -n1 dump)
	blind 'preempted threshold is 20 ms' report "$ROOT/tests/samples/schema1.dump" --fail-over 6ms
	blind 'lost records' report - --fail-over 6ms \
		< <(cat dump && echo 'type=lost time_ns=97975822539 cpu=0 count=3')
}

@test "a gate still fails on what it saw, and passes when only records were lost" {
	made-up-run hog=backup failed_cpus=1 | head -c -10 >bad.latmon
	run -2 latmon report bad.latmon --fail-over 5ms
	run -2 latmon diff quiet.latmon bad.latmon
	made-up-run lost=1000 >lossy.latmon
	run -0 latmon report lossy.latmon --fail-over 10ms
	run -0 latmon diff quiet.latmon lossy.latmon
	run -0 latmon report - --fail-over 6ms \
		< <(cat dump && echo 'type=lost time_ns=97975822539 cpu=0 count=3 thinned=3')
}

@test "diff fails a worst delay that went from 3 to 79 ms, and shows it" {
	run -2 latmon diff mild.latmon spike.latmon
	[[ ${lines[0]} == *"maximum of wakeup rose from 3.00 ms to 79.00 ms"* ]]
	[[ $output =~ max\ +3.00\ ms\ +79.00\ ms\ +\+2533%\ \ WORSE && $output != *"No regression"* ]]
	latmon diff mild.latmon spike.latmon --json >diff.json || (($? == 2))
	check '$diff | .failed and (.tails[0] | [.name, .max_verdict, .old.max_ns, .new.max_ns] ==
		["wakeup", "worse", 3e6, 79e6])'
	made-up-run preempted_us=79000 >preempted.latmon
	run -2 latmon diff mild.latmon preempted.latmon
	run -0 latmon diff spike.latmon mild.latmon
	run -0 latmon diff mild.latmon spike.latmon --tolerance 80ms
	run -0 latmon diff mild.latmon spike.latmon --percentiles 99
	[[ ${lines[0]} == *"79.00 ms. That fails only with max in --percentiles." ]]
	run -2 latmon diff mild.latmon spike.latmon --percentiles max
}

@test "diff fails many more outliers, though they move no percentile and no maximum" {
	made-up-run seconds=600 spike_us=3000 spikes=2 >few.latmon
	made-up-run seconds=600 spike_us=3000 spikes=60 seed=2 >many.latmon
	run -2 latmon diff few.latmon many.latmon
	[[ ${lines[0]} == *"outliers of wakeup rose from 2 to 60"* ]]
	[[ $output =~ outliers\ +2\ +60\ \ of\ 1\ ms\ or\ more\ \ WORSE ]]
}

@test "diff passes the maxima and outliers by which healthy runs differ" {
	for seed in {2..21}; do
		made-up-run "seed=$seed" | latmon diff quiet.latmon - >/dev/null
	done
	run -0 latmon diff quiet.latmon mild.latmon
	made-up-run spike_us=9000 spikes=8 preempted_us=18000 | latmon diff mild.latmon -
	made-up-run spike_us=20000 spikes=40 seconds=600 | latmon diff mild.latmon -
}
