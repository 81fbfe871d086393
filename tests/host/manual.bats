#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The manual pages as groff renders them, and completion as an interactive bash does it.

bats_require_minimum_version 1.5.0

setup_file() {
	export ROOT BUILD_DIR
	ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
	BUILD_DIR=$(cd "$ROOT" && realpath "${BUILD:-build}")
	MAKEFLAGS='' make -s -C "$ROOT" man
}

setup() {
	PATH=$BUILD_DIR:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

subcommands() {
	latmon --help | sed -En 's/^  ([a-z]+) .*/\1/p'
}

# options_of COMMAND...
options_of() {
	"$@" --help | sed -En 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p'
}

# render PAGE: on lines too long to break.
render() {
	groff -t -man -Tascii -P-cbou -rLL=2000n "$BUILD_DIR/man/$1"
}

# section NAME <TEXT
section() {
	sed -n "/^$1\$/,/^[A-Z]/{/^ /p}"
}

# offers LINE WORDS: at the end of LINE, bash has exactly these completions. Alt-* inserts them all,
# and the line then becomes the arguments of printf.
offers() {
	local before=${1% *} offered

	cat >rc <<-END
		. /usr/share/bash-completion/bash_completion
		. ${ROOT@Q}/user/share/completion/latmon.bash
	END
	offered=$(printf '%s\e*\001printf "%%s\\n" \n' "$1" |
		INPUTRC=/dev/null HISTFILE='' setsid -w bash --rcfile rc -i 2>/dev/null |
		tail -n +$(($(wc -w <<<"$before") + 1)) | sort | paste -sd ' ')
	[[ $offered == "$(tr ' ' '\n' <<<"$2" | sort | paste -sd ' ')" ]] && return
	echo "'$1' gave: $offered" >&2
	return 1
}

@test "every page renders without a warning, has an example, and refers only to pages that exist" {
	for page in "$BUILD_DIR"/man/*; do
		run -0 groff -t -man -Tutf8 -ww -z "$page"
		[[ -z $output ]]
		render "${page##*/}" >text
		run -1 grep -E '@(VERSION|help|list)' text
		section EXAMPLES <text | grep -q '^ *[#$] .*latmon'
		grep -Eo 'latmon[a-z-]*\([0-9]\)' text | tr '(' . | tr -d ')' | (cd "$BUILD_DIR/man" && xargs ls)
	done
}

@test "every command has a page with each of its options, and its examples use no others" {
	for command in latmon-top $(subcommands | sed 's/^/latmon:/'); do
		read -ra words <<<"${command/:/ }"
		render "${command/:/-}.1" >text
		options_of "${words[@]}" >options
		grep -qx -- --help options
		section OPTIONS <text | sed -En 's/^ {7}(-., )?(--[a-z0-9-]+).*/\2/p' | diff options -
		section EXAMPLES <text | sed -n "s/ -- .*//; /^ *[#$] ${words[*]} /p" |
			grep -Eo -- '--[a-z-]+' >used || true
		run -1 grep -vxFf options used
	done
}

@test "latmon(1) lists the subcommands, and latmon(4) the module's parameters" {
	render latmon.1 | section SUBCOMMANDS | sed -En 's/^ {7}([a-z]+).*/\1/p' | diff <(subcommands) -
	sed -En 's/^(module_param[a-z_]*|NUMBER_PARAM)\(([a-z_]+),.*/\2/p' "$ROOT"/kmod/*/*.c | sort >real
	grep -qx cpus real
	render latmon.4 | section PARAMETERS | sed -En 's/^ {7}([a-z_]+) \(.*/\1/p' | sort | diff real -
}

@test "bash completes subcommands and options" {
	offers 'latmon ' "$(subcommands)"
	offers 'latmon help re' 'record report'
	offers 'latmon hist -' "$(options_of latmon hist)"
	offers 'latmon-top --s' '--series --syscalls'
	offers 'latmon hist --json --fa' --fail-over
	offers 'latmon record --tr' --trigger
	offers 'latmon events --ale' --alert
}

@test "bash completes the keywords that an option takes" {
	offers 'latmon hist --format ' 'text json csv hgrm cyclictest'
	offers 'latmon hist -C ' 'all isolated'
	offers 'latmon hist --by cpu,t' cpu,task
	offers 'latmon hist --series=p' --series=preempted
	offers 'latmon events --kind ' 'wakeup preempted tick stall interruption'
	offers 'latmon cycles --policy ' 'fifo rr deadline rt other batch idle ext'
	offers 'latmon diff --format ' 'text json html'
	offers 'latmon report --view after' 'after-missed-tick after-wakeup'
	offers 'latmon report --view timeline --format ' 'text json csv chrome'
	offers 'latmon-top --view h' 'hist heat'
	offers 'latmon hist --duration ' ''
	offers 'latmon diff --tolerance ' ''
}

@test "bash completes files, processes and a COMMAND" {
	touch night.latmon
	offers 'latmon report n' night.latmon
	offers 'latmon diff night.latmon n' night.latmon
	offers 'latmon record -o n' night.latmon
	offers 'latmon hist -- latmon-to' latmon-top
	run -1 offers 'latmon hist -p ' ''
	[[ "$output " == *" $$ "* ]]
}
