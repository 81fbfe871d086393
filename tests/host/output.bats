#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The files that -o writes, their formats, and the options that a view has no use for.

load ../page/made_up

setup_file() {
	made-up-run hog=backup >"$BATS_FILE_TMPDIR/run.latmon"
}

setup() {
	capture=$BATS_FILE_TMPDIR/run.latmon
	mkdir "$BATS_TEST_TMPDIR/out" && cd "$BATS_TEST_TMPDIR/out" || return
}

# refused TEXT ARGUMENT...
refused() {
	run -1 latmon "${@:2}"
	echo "$output"
	[[ ${#lines[@]} == 1 && $output == *"$1"* ]]
}

is_untouched() {
	[[ $(<old) == precious && $(ls -A) == old ]]
}

@test "a write or a read that fails leaves the old file, and no new one" {
	echo precious >old
	for name in old new; do
		run -1 prlimit --fsize=1000 latmon report "$capture" --format html -o $name
		run -1 prlimit --fsize=1000 latmon diff "$capture" "$capture" --json -o $name
		run -1 latmon report - --view events -o $name \
			< <(head -c 3000 "$capture" && printf oops && tail -c +3005 "$capture")
		is_untouched
	done
}

@test "a signal leaves the old file, and no draft" {
	echo precious >old
	mkfifo ../pipe
	latmon report ../pipe --view events -o old 3>&- &
	exec 5>../pipe
	made-up-run hog=backup seconds=600 | head -c -100 >&5
	kill $!
	wait $! || (($? == 143))
	is_untouched
}

@test "links stay links, permissions stay, and pipes and descriptors are written to" {
	latmon report "$capture" >../wanted
	mkdir real
	echo old >real/file
	chmod 604 real/file
	ln -s file real/link
	ln -s real/link link
	ln -s real/new dangling
	long=$(printf '%0255d' 0)
	for name in link dangling "$long"; do
		(umask 027 && latmon report "$capture" -o "$name")
		cmp "$name" ../wanted
	done
	[[ -L link && -L real/link && -L dangling ]]
	[[ $(stat -c %a real/file real/new | xargs) == '604 640' ]]
	mkfifo pipe
	latmon report "$capture" -o pipe 3>&- &
	cmp pipe ../wanted
	exec 5>held
	latmon report "$capture" -o /dev/stdout >&5
	cmp /dev/fd/5 ../wanted
	ln -s loop loop
	refused 'Too many levels' report "$capture" -o loop
	refused 'Is a directory' report "$capture" -o real
	refused 'No such file' report "$capture" -o ''
}

@test "the format follows the output's name, unless it is given" {
	for pair in html:a.html html:b.HTM json:a.json csv:a.csv folded:a.folded hgrm:a.hgrm \
		pprof:a.pb.gz svg:a.svg text:a.txt text:a.log; do
		latmon report "$capture" -o "${pair#*:}"
		latmon report "$capture" --format "${pair%:*}" | cmp - "${pair#*:}"
	done
	for format in html json; do
		latmon diff "$capture" "$capture" -o diff.$format
		latmon diff "$capture" "$capture" --format $format | cmp - diff.$format
	done
	latmon report "$capture" --format text -o given.html
	cmp given.html a.txt
	refused 'culprits view does not come as html' report "$capture" --view culprits -o no.html
	refused 'does not come as csv' diff "$capture" "$capture" -o no.csv
	[[ ! -e no.html && ! -e no.csv ]]
}

@test "an option that a view or a format would ignore is refused by name" {
	for view in summary events culprits page threads timeline syscalls scopes profile blocked; do
		refused 'takes no --by' report "$capture" --view $view --by cgroup
		refused 'takes no --series' report "$capture" --view $view --series tick
		refused 'takes no --bins' report "$capture" --view $view --bins 5
	done
	for view in summary events page timeline; do
		refused 'takes no --top' report "$capture" --view $view --top 3
	done
	refused 'takes no --by' report "$capture" --format pprof --by cpu
	refused '--top is for text' report "$capture" --view culprits --json --top 1
	refused '--top needs --by' report "$capture" --view hist --top 1
	refused '--json contradicts' report "$capture" --json --format csv
	refused '--json contradicts' diff "$capture" "$capture" --format html --json
	latmon report "$capture" --view hist --by task --top 1
	latmon report "$capture" --view culprits --json --top 0
}
