# SPDX-License-Identifier: GPL-2.0
# For scenes that drive latmon-top in a real terminal. One tmux client in control mode takes every
# command, because starting a program is slow under emulation.

export LANG=C.UTF-8
PATIENCE=30

# Sets $answer to what tmux answers to a command.
read_answer() {
	local line

	answer=''
	while read -r line && [[ $line != %begin* ]]; do :; done
	while IFS= read -r line && [[ $line != %end* && $line != %error* ]]; do
		answer+=$line$'\n'
	done
	[[ $line == %end* ]]
} <&"${TMUX_CLIENT[0]}"

# term COMMAND...: run a tmux command.
term() {
	echo "${*@Q}" >&"${TMUX_CLIENT[1]}"
	read_answer
}

resize() {
	term resize-window -x "$1" -y "$2"
}

# open_terminal COLUMNS ROWS: start a shell in a terminal of that size.
open_terminal() {
	coproc TMUX_CLIENT {
		exec tmux -u -C -f <(echo 'set -g default-terminal tmux-256color') \
			-S /tmp/top.socket new-session -f no-output 'PS1="$ " exec bash --norc'
	}
	read_answer
	resize "$@"
}

press() {
	term send-keys "$@"
}

# enter TEXT: type a line.
enter() {
	press -l "$1"
	press Enter
}

# look [OPTION]...: set $screen, with the options of capture-pane. It goes through a file because
# bash reads a pipe a byte at a time.
look() {
	term capture-pane -b screen "$@"
	term save-buffer -b screen /tmp/screen
	screen=$(</tmp/screen)$'\n'
}

# see PATTERN...: wait until one screen matches every extended regular expression.
see() {
	local deadline=$((SECONDS + PATIENCE)) pattern

	while ((SECONDS < deadline)); do
		look
		for pattern; do
			[[ $screen =~ $pattern ]] && continue
			read -rt 0.04 <&"${TMUX_CLIENT[0]}" || true
			continue 2
		done
		return 0
	done
	printf 'never saw %s on:\n%s' "$pattern" "$screen" >&2
	return 1
}

# keep NAME [OPTION]...: write the screen to NAME.txt.
keep() {
	look "${@:2}"
	printf %s "$screen" >"$1.txt"
}

# run_top [OPTION]...: start latmon-top, noting the terminal's settings before and after.
run_top() {
	local top

	enter "printf '\\033c'; stty -g >before; latmon-top $*; s=\$?; stty -g >after; echo status=\$s"
	see 'q quit'
	# The first frame is drawn before measuring begins.
	top=$(pgrep -nx latmon-top)
	await "$top" is_measuring "$top"
}

# latmon-top ends with status 0, and leaves the terminal as it found it.
left_cleanly() {
	see 'status=0'
	[[ $(<before) == "$(<after)" ]]
	term display-message -p '#{alternate_on} #{cursor_flag}'
	[[ $answer == $'0 1\n' ]]
}

# on_terminal COMMAND...: without tmux, whose work would delay others. Nobody types.
on_terminal() {
	[[ -e /tmp/keys ]] || /boot/mkfifo /tmp/keys
	TERM=xterm-256color script -qec "stty rows 40 cols 120; exec ${*@Q}" /dev/null <>/tmp/keys
}

# What any machine has going on: two jobs that want most of a CPU between them, and one at nice 19.
start_background_load() {
	local job=(latmon-load sleeper --count 99999999)

	"${job[@]}" --name build --work 7ms --period 23ms &
	"${job[@]}" --name build --work 7ms --period 29ms &
	nice -n 19 "${job[@]}" --name updatedb --work 10ms --period 37ms &
}

# Has latmon-top forget all that it has seen, and waits until it has.
reset_top() {
	press r '?'
	see 'Keys ─'
	press Escape
	see 'b group'
}

# Waits for a frame that was begun after this call, which the second to come is. Its window's
# length tells a frame from the one before, for the first ten seconds after a reset.
await_frame() {
	local frames=0 shown=''

	while ((frames < 3)); do
		see 'all [0-9.]+s'
		[[ ${BASH_REMATCH[0]} == "$shown" ]] || ((++frames))
		shown=${BASH_REMATCH[0]}
		read -rt 0.1 <&"${TMUX_CLIENT[0]}" || true
	done
}

# keep_whole NAME: keep, for a frame that tmux may not have read to its end. The next one follows it.
keep_whole() {
	press Space
	see PAUSED
	keep "$1"
	press Space
	see $'lost [0-9,]+\n'
}
