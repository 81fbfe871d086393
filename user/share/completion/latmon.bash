# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for latmon and latmon-top. All that it offers comes from the program's --help, which
# the functions find in $help.

# _latmon_entries HEADING: the help's entries under a heading, one a line, with single spaces.
_latmon_entries() {
	awk -v heading="$1:" '
		$0 == heading { inside = 1; next }
		!inside { next }
		$0 == "" { exit }
		/^  [^ ]|^      --/ && entry != "" { print entry; entry = "" }
		{ $1 = $1; entry = entry (entry == "" ? "" : " ") $0 }
		END { print entry }' <<<"$help"
}

# _latmon_offer WORDS
_latmon_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# _latmon_keywords TEXT: the words of the "a for this, b (default) or c" that TEXT ends with.
_latmon_keywords() {
	local word='[a-z][a-z_-]*'

	sed -E 's/ \([^)]*\)//g; s/ for [a-z ]+,/,/' <<<"$1" |
		grep -Eo "$word((,| or) $word)+\$" | sed -E 's/,| or / /g'
}

# The formats of the view that the command line names, or else of every view.
_latmon_formats() {
	local view='[^ ]*'

	[[ ${words[*]} =~ --view[=\ ]([a-z-]+) ]] && view=${BASH_REMATCH[1]}
	_latmon_entries 'Views and their formats' | sed -En "s/^$view .*\((.*)\)\$/\1/p" | tr -d ,
}

# _latmon_choices ARGUMENT DESCRIPTION: the keywords that an option takes.
_latmon_choices() {
	if [[ $1 == VIEW && $help == *'Views and their formats:'* ]]; then
		_latmon_entries 'Views and their formats' | cut -d' ' -f1
	elif [[ $1 == FORMAT && $help == *'Views and their formats:'* ]]; then
		_latmon_formats
	else
		_latmon_keywords "$2"
	fi
}

# _latmon_offer_item WORDS: complete the last item of a list with commas.
_latmon_offer_item() {
	local earlier=${cur%"${cur##*,}"}

	mapfile -t COMPREPLY < <(compgen -P "$earlier" -W "$1" -- "${cur##*,}")
}

# A unit, or a path from the hierarchy's root, as /proc/PID/cgroup has it.
_latmon_offer_cgroup() {
	local root=/sys/fs/cgroup

	if [[ $cur != */* ]]; then
		# Not through compgen -W, which would expand what a user calls a cgroup.
		mapfile -t COMPREPLY < <(find $root -type d -name "$cur*" -regextype posix-extended \
			-regex '.*/[[:alnum:]@_.-]+\.(service|scope|slice)' -printf '%f\n' 2>/dev/null)
		((${#COMPREPLY[@]})) && return
	fi
	mapfile -t COMPREPLY < <(compgen -d -S / -- "$root/${cur#/}")
	COMPREPLY=("${COMPREPLY[@]#"$root"}")
	compopt -o nospace
}

# Complete the value of the option in $prev. Fails if that is not an option with a value.
_latmon_value() {
	local entry pattern='^(-[[:alpha:]])?,? ?(--[a-z0-9-]+) ([A-Z][^ a-z]*) (.*)'

	while read -r entry; do
		[[ $entry =~ $pattern && $prev == @("${BASH_REMATCH[1]}"|"${BASH_REMATCH[2]}") ]] ||
			continue
		case ${BASH_REMATCH[2]}=${BASH_REMATCH[3]} in
		--cgroup=*) _latmon_offer_cgroup ;;
		*=DIR*) _filedir -d ;;
		*=FILE | *=PATH) _filedir ;;
		*=PROGRAM | *=COMMAND) mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
		*=PID,...) _latmon_offer_item "$(command ps -A -o pid=)" ;;
		*=TID,...) _latmon_offer_item "$(command ps -AL -o tid=)" ;;
		*=T | *=N | *=SIZE) ;;
		*) _latmon_offer_item "$(_latmon_choices "${BASH_REMATCH[@]:3}")" ;;
		esac
		return 0
	done < <(_latmon_entries Options)
	return 1
}

# After "--" comes another command line. Fails if the cursor is not there.
_latmon_command() {
	local i

	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			_command_offset $((i + 1))
			return 0
		fi
	done
	return 1
}

_latmon_arguments() {
	local synopsis=${help%%$'\n'*}

	[[ $synopsis == *COMMAND* ]] && _latmon_command && return
	[[ $prev == -* ]] && _latmon_value && return
	if [[ $cur != -* && $synopsis =~ ^Usage:(\ [a-z-]+)+\ [A-Z]|\[FILE\ \| ]]; then
		_filedir
	else
		_latmon_offer "$(_latmon_entries Options | sed -E 's/^(-., )?([^ ]*).*/\2/')"
	fi
}

_latmon() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split help program=${1/#\~\//$HOME/}

	_init_completion -s || return
	if [[ $program == *latmon-top ]]; then
		help=$("$program" --help 2>/dev/null) && _latmon_arguments
	elif ((cword == 1)) || [[ $cword == 2 && $prev == help ]]; then
		help=$("$program" --help 2>/dev/null) || return
		if [[ $cur == -* ]]; then
			_latmon_offer '--help --version'
		else
			_latmon_offer "$(_latmon_entries Subcommands | cut -d' ' -f1)"
		fi
	else
		help=$("$program" help "${words[1]}" 2>/dev/null) && _latmon_arguments
	fi
}

complete -F _latmon latmon latmon-top
