#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon-top on saved files. In stalls.*, task 175 lost 21,047,452 ns by its own clock to a mutex of
# task 177, which task 176 kept off the CPU.

load ../guest/guest

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	samples=$ROOT/tests/samples
	top=$(cd "$ROOT" && realpath "${BUILD:-build}")/latmon-top
}

# refused TEXT ARGUMENT...
refused() {
	run -1 --separate-stderr "$top" "${@:2}"
	# shellcheck disable=SC2154 # run sets it
	[[ -z $output && $stderr == "latmon-top: "*"$1"* ]]
}

@test "a capture, a dump and a pipe give the same verdict" {
	local file

	for file in "$samples"/stalls.{latmon,dump} -; do
		run -0 "$top" "$file" <"$samples/stalls.latmon"
		[[ $output =~ LATE\ +control\ 175\ .*\ 21\.0[0-9]\ ms.*Why\ +95%\ task\ backup\ 176.*INHERIT ]]
	done
	run -0 "$top" "$samples/stalls.latmon" --view tasks --by process
	[[ $output == *"by process"*"control 175"* && $output != *logger* ]]
}

@test "every view prints every sample" {
	local file view

	for file in "$samples"/*; do
		for view in summary hist cpus tasks cgroups culprits waiting heat events syscalls cycles; do
			run -0 --separate-stderr "$top" --view $view "$file"
			[[ ${lines[0]} == "latmon  ${file##*/} "* && ${#lines[@]} -gt 1 ]]
		done
	done
}

@test "a file that is cut short says so, and its name stays text" {
	head -c -20 "$samples/stalls.latmon" >$'cut\e[2J'
	run -0 "$top" $'cut\e[2J'
	[[ $output == *"warning: the capture is cut short"*'cut\x1b[2J'*"CUT SHORT"* ]]
}

@test "what is no capture is refused by name, and so are the options of a live run" {
	touch empty
	echo 'some text' >notes
	gzip -c "$samples/stalls.latmon" >packed
	refused "cannot open absent: No such file" absent
	refused "empty: it is empty" empty
	refused "notes: not a latmon capture" notes
	refused "packed: not a latmon capture: it is compressed" packed
	refused "Is a directory" .
	refused "unexpected argument" notes empty
	refused "not both" "$samples/stalls.latmon" -- true
	refused "--threshold is for measuring" "$samples/stalls.latmon" --threshold 5ms
	refused "takes no --by" "$samples/stalls.latmon" --view cpus --by process
}
