#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon-top on a real kernel, in tmux and in batch mode.
# shellcheck disable=SC2016 # the dollars are jq's

load guest

terminal_guest() {
	guest --clock parallel "$@" < <(echo '. "$SOURCE/tests/guest/top.bash"' && cat)
}

@test "top follows resizes and keys, pauses, and restores the terminal" {
	terminal_guest <<-'EOF'
		open_terminal 80 24
		enter 'latmon-top; echo status=$?'
		see 'not loaded' 'status=1'
		load_latmon
		run_top -d 0.5 --period 10ms
		see 'ON TIME|LATE'
		press 2
		see 'Wakeup wait ─+ n=[1-9]' 'Tick lateness ─+ n=[1-9]' 'p99.9 +[0-9]' 'lost 0' '█'
		keep colour -e
		resize 200 50
		see 'Wakeup wait ─{160}' 'q quit'
		resize 12 4
		see '^[^─]*lost 0'
		resize 120 40
		press F1
		see 'Views ─{114}'
		press Escape
		see 'Tick lateness'
		press Right Right
		see 'Wakeup wait by task' 'tmux: server'
		press 2 Space
		# A frame comes in several writes, of which the last has this tab's keys.
		see PAUSED 'Timer delay' 'help  w why'
		keep paused
		sleep 1
		keep still_paused
		press Space i
		see $'last [0-9.]+s  lost 0\n'
		press q
		left_cleanly

		enter 'export NO_COLOR=1 LC_ALL=C'
		run_top --period 10ms --view hist
		see 'Wakeup wait -+ n=[1-9]' '#'
		keep plain -e
		kill -TERM "$(pidof latmon-top)"
		left_cleanly
		see 'Tick lateness'
	EOF
	check '$paused | is($still_paused)'
	check '$colour | test("\u001b\\[38;5;")'
	check '$plain | test("\u001b\\[[34][0-8]|[^\u0001-~]") | not'
}

@test "CPUs chosen on the screen are the ones measured, and a bad list changes nothing" {
	terminal_guest <<-'EOF'
		load_latmon
		open_terminal 80 24
		run_top -d 0.5 --period 10ms --view cpus
		press c
		enter 0,9999
		see $'9999[^\n]*\n.*CPUs: 0,9999' 'latmon  CPUs 0-1 '
		timers refused
		press C-u 1 Enter
		see 'latmon  CPUs 1 '
		timers typed
		press x Down x
		see 'latmon  CPUs 0 ' ' 1  \[ \]'
		timers toggled
		press r
		see ' 0  \[x\] +[0-9.]+ .s +[1-9]' ' 1  \[ \] +- +0 '
	EOF
	check '[$refused, $typed, $toggled] | is([[1, 1], [0, 1], [1, 0]])'
}

@test "q quits in a flood of records, and hostile names stay text" {
	terminal_guest <<-'EOF'
		load_latmon
		open_terminal 120 40
		run_top -d 0.5 --period 10ms --view tasks --threshold 0 --ring-size 4096
		latmon-load pingpong --name $'\e[2J\n\xff"<b>' --cpu 1 --peer-cpu 1 \
			--count 2000000000 >/dev/null &
		# Stalls and a long priority widen other columns, and then the id gives way.
		see 'lost [1-9]' '\\x1b\[2J\\x0a\\xff"<b> ([0-9]+|[0-9]*…) +[0-9.]+ .?s '
		press q
		left_cleanly
		kill -0 $!
	EOF
}

@test "a starved task is on the first screen while it waits, and Enter leads to the hog" {
	terminal_guest --clock icount --shift 1 --append irqaffinity=0 <<-'EOF'
		load_latmon
		taskset -pc 0 $$ >/dev/null
		# The hog must starve neither the kernel worker that carries a terminal's output nor, on
		# PREEMPT_RT, the interrupt thread that brings tmux the host's files.
		echo 1 >/sys/devices/virtual/workqueue/cpumask
		open_terminal 100 30
		# The banner names the longest waiter, and a kernel thread can wake just before the victim.
		mkdir /sys/fs/cgroup/watched
		# The verdict must follow the wait's end long before a frame is due.
		run_top -C 1 --period 0 --cgroup /watched -d 3600
		latmon-load wait --name victim --cgroup watched --prio 50 --cpu 1 --peer-cpu 1 \
			--time 500ms >victim.json &
		see 'STARVED +victim [0-9]+ \(FIFO 50\) is still waiting' '% task hog'
		[[ ! -s victim.json ]]
		wait $!
		see 'LATE +.* ran [0-9]{3}\.[0-9]+ ms late'
		press 4 / v i c Enter
		see 'filter: vic' 'victim [0-9]+ +[0-9.]+ ms'
		press Enter
		see 'Worst outliers of victim'
		press Enter
		see 'Why it was late' '%  [a-z]'
		keep why
	EOF
	check '$why | [scan("%  .*")][0] | test("task +hog \($victim.hog_tid) ")'
	check '$why | capture("ran (?<n>[0-9.]+) ms late").n | tonumber | ms | agrees_with($victim.wait_ns)'
	check '$why | timing(test("(9[0-9]|100)%  task +hog \($victim.hog_tid) "))'
}

@test "without a terminal top prints frames, and its status tells what happened" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon-top -n 3 -d 0.2 >frames.txt
		# A shell that stayed could be a second victim.
		attempt over latmon-top --view culprits --fail-over 10ms -d 60 -- \
			sh -c 'exec latmon-load wait --prio 50 --time 30ms >victim.json'
		attempt failed latmon-top --fail-over 1ns -- false
		attempt view latmon-top --view nonsense
		latmon-top --duration 300ms --view heat >heat.txt
	EOF
	check '$frames | [scan("all ([0-9.]+)s")[]] | is(["0.2", "0.4", "0.6"])'
	check '$frames | test("\u001b") | not'
	check '[$over, $failed, $view] | is([2, 3, 1])'
	check '$view_err | mentions("nonsense")'
	check '$heat | mentions("Wakeup wait by time")'
	# The victim times one wait, which is the hog's worst. Its total also has the hog's exit.
	check '$over_out | capture("(?<total>[0-9.]+) ms +task hog \($victim.hog_tid) .* (?<worst>[0-9.]+) ms ")
		| map_values(tonumber | ms) | .worst as $worst
		| ($worst | agrees_with($victim.wait_ns)), (.total | at_least($worst))'
}
