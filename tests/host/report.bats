#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon report on the files in tests/samples, which every later release must read too. Never make
# them again. Both show one run in a guest, in which the task "audio" waited 5,026,864 ns behind
# "hog" by its own clock, and then "stalled" woke 5,572,718 ns late from an interrupts-off section.

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_DIRNAME/../.." || return
	latmon=$(realpath "${BUILD:-build}/latmon")
	capture=$PWD/tests/samples/version1.latmon
	dump=$PWD/tests/samples/schema1.dump
	cd "$BATS_TEST_TMPDIR" || return
}

# holds EXPRESSION ARGUMENT...: the report's JSON satisfies the jq expression.
holds() {
	"$latmon" report --json "${@:2}" | jq -e "$1"
}

# refused TEXT ARGUMENT...
refused() {
	run -1 "$latmon" report "${@:2}"
	echo "$output"
	[[ ${#lines[@]} == 1 && $output == *"$1"* ]]
}

events() {
	"$latmon" report "$1" --view events --json | jq -c 'del(.capture)'
}

@test "both samples lead with the finding, and name the culprits" {
	for file in "$capture" "$dump"; do
		run -0 "$latmon" report "$file"
		[[ ${lines[0]} == *' lost the most: '* ]]
		[[ ${lines[1]} == 'stalled 184 ran 5.50 ms late; '*'irqs_off staller 185'* ]]
		holds '.worst_wait | (.delay_ns - 5572718 | fabs) < 76000 and
			.causes[0].stack[0] == {function: "latmon_test_irqs_off", module: "latmon_test"}' "$file"
		holds '.culprits[1] | .comm == "hog" and .victims[0].comm == "audio"' "$file" --view culprits
		holds '.per_task[] | select(.comm == "audio") | (.wakeup.max_ns - 5026864 | fabs) < 71000' \
			"$file" --view hist --by task
	done
}

@test "--by process has a row for each process, in every format" {
	for file in "$capture" "$dump"; do
		holds '.per_process[] | select(.comm == "audio") | (has("tid") | not) and
			(.wakeup.max_ns - 5026864 | fabs) < 71000' "$file" --view hist --by process
		run -0 "$latmon" report "$file" --view hist --by process --top 1
		[[ $output == *$'\nProcess '*$'\nstalled 184 '* ]]
		run -0 "$latmon" report "$file" --view hist --by process --format csv
		[[ $output == *$'\nprocess,,,184,stalled,'* ]]
	done
}

@test "a capture states its origin and its change of period" {
	holds '.capture | .host == "example" and .preemption == "voluntary" and .records == 299 and
		.settings.period_ns == 1000000 and [.period_changes[].period_ns] == [2000000] and
		.warnings == [] and (.outliers_only | not)' "$capture"
}

@test "a dump says that its histograms hold only outliers" {
	"$latmon" report "$dump" | grep 'only outliers'
	"$latmon" report "$dump" --view hist | grep 'only outliers'
	"$latmon" report "$dump" --format csv 2>&1 >/dev/null | grep 'only outliers'
	holds '.capture.outliers_only and .wakeup.count == 4' "$dump"
}

@test "a dump reads the same however it was saved" {
	sed 's/$/\r/' "$dump" >crlf
	sed 's/$/\r\r/' "$dump" >doubled
	{ printf '\xef\xbb\xbf' && cat "$dump"; } >bom
	sed G "$dump" >spaced
	{ cat "$dump" && head -c 5000 /dev/zero; } >power_cut
	head -c -1 "$dump" >unended
	sed 's/^/Dec 25 14:00:01 /' "$dump" >stamped
	sed 's/^/[   12.345678] /' "$dump" >logged
	sed '2a [   97.812345] audit: type=1400 apparmor="DENIED"' "$dump" >console
	{
		printf 'Script started\nroot@db7:~# cat /dev/latmon\r\n'
		cat crlf
		printf '^C\r\nroot@db7:~# '
	} >script
	for file in *; do
		echo "$file"
		diff <(events "$dump") <(events "$file")
	done
}

@test "a dump that is not plain text is refused with the cause" {
	iconv -t UTF-16 "$dump" >utf16
	iconv -t UTF-16BE "$dump" >utf16be
	sed 's/kind/\x1b[01;31m&\x1b[m/' "$dump" >coloured
	refused UTF-16 utf16
	refused UTF-16 utf16be
	refused 'terminal escape' coloured
}

@test "a cut file opens with a warning, from a pipe too" {
	for file in "$capture" "$dump"; do
		head -c -25 "$file" | "$latmon" report - --json 2>warnings | jq -e .capture.cut
		grep 'cut short' warnings
	done
}

@test "a wrong, damaged or newer file gets one clear line" {
	: >empty
	gzip <"$capture" >packed
	"$latmon" report "$capture" --json >json
	{ head -c 8 "$capture" && printf '\x02' && tail -c +10 "$capture"; } >newer
	{ head -c 3000 "$capture" && printf 'oops' && tail -c +3005 "$capture"; } >damaged
	sed 's/$/\r/' "$capture" >mangled
	refused 'No such file' absent
	refused 'Is a directory' .
	refused 'is empty' empty
	refused gzip packed
	refused JSON json
	refused 'not a latmon capture' /etc/passwd
	refused 'not a latmon capture' /dev/zero
	refused 'newer latmon' newer
	refused 'copied as text' mangled
	refused 'wrong checksum' damaged
	[[ $output =~ head\ -c\ ([0-9]+) ]]
	head -c "${BASH_REMATCH[1]}" damaged | "$latmon" report -
}

@test "mistakes on the command line name the choices" {
	refused 'needs a FILE'
	refused 'unexpected argument' "$capture" "$dump"
	refused 'summary, hist' "$capture" --view nonsense
	refused 'text, json' "$capture" --format nonsense
	refused 'only as: text, json, csv' "$capture" --view culprits --format chrome
	refused 'latmon record --switches' "$dump" --view threads
}

@test "--fail-over judges the worst delay" {
	for file in "$capture" "$dump"; do
		run -2 "$latmon" report "$file" --fail-over 5.4ms
	done
	run -0 "$latmon" report "$capture" --fail-over 5.6ms
	run -0 "$latmon" report "$dump" --fail-over 20ms
}

@test "-o replaces a report but never a recording, and a full disk is an error" {
	cp "$capture" other
	cp "$dump" own
	echo old >out
	refused 'never replaces' "$dump" -o other
	refused 'never replaces' own -o ./own
	refused 'No such file' absent -o out
	cmp other "$capture"
	cmp own "$dump"
	[[ $(<out) == old ]]
	"$latmon" report "$capture" -o out
	diff out <("$latmon" report "$capture")
	refused 'No space left' "$capture" -o /dev/full
}

@test "names stay text in a terminal and in a spreadsheet" {
	sed 's/comm=hog/comm=\\x3d1+1,"\\x1b[2J/g' "$dump" >hostile
	for view in summary events culprits; do
		"$latmon" report hostile --view $view | grep -F '=1+1,"\x1b[2J'
	done
	"$latmon" report hostile --view culprits --format csv | grep -F ",\"'=1+1,\"\"\\x1b[2J\","
}

@test "every row of CSV has its header's columns" {
	for view in summary 'hist --by cpu,task,process,cgroup' events culprits; do
		# shellcheck disable=SC2086 # several words
		"$latmon" report "$capture" --view $view --format csv |
			awk -F, 'NR == 1 { n = NF } NF != n || !/\r$/ { bad = 1 } END { exit bad || NR < 3 }'
	done
}
