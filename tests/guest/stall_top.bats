#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stalls in latmon-top, on a small terminal and in batch mode.
# shellcheck disable=SC2016 # the dollars are jq's

load guest

@test "at 80x24 top explains an inversion, and shows a deadlock while it lasts" {
	guest --shift 1 --append irqaffinity=0 <<-'EOF'
		. "$SOURCE/tests/guest/top.bash"
		load_latmon
		lift_rt_limit
		taskset -pc 0 $$ >/dev/null
		mkdir /sys/fs/cgroup/watched
		open_terminal 80 24
		run_top -d 0.2 --period 0 --cgroup /watched --kind stall
		see 'ON TIME'
		# It stays afterwards: without a COMMAND, the frames of a process that has exited get no names.
		hold victim inversion --name control --cgroup watched --prio 80 --cpu 1 --peer-cpu 1 \
			--work 1ms --time 200ms
		play victim
		see 'LATE +control [0-9]+ \(FIFO 80\) stalled' 'logger' '% task backup' 'Remedy'
		keep first
		press w
		see 'Why it was late' '%  task'
		keep why
		see 'remedy: .*inversion'
		press End
		see 'control_loop'
		resize 160 24
		press 1 t
		enter 30ms
		see 'stall 30 ms  period'
		resize 80 24
		see $'lost 0\n'
		latmon-load deadlock --cgroup watched >/dev/null &
		see STALLED 'LATE +control ' $'\nleft [0-9]+ '
		press r
		see 'LATE +(left|right) '
		press 7
		see STALLED 'stall +left' 'stall +right'
		press Enter
		see deadlock 'waited for another lock'
		keep circle
		# Whatever else held up the holder adds lines, so the end may be off the screen.
		press End
		see 'Cgroup +/watched'
		kill $!
		press q
		left_cleanly
	EOF
	check '$first | mentions("logger \($victim.holder_tid)")'
	check '$circle | test("└─ .* lock held by (left|right) ")'
	check '$why | capture("stalled (?<n>[0-9.]+) ms").n | tonumber | ms | agrees_with($victim.delay_ns)'
	check '$why | [scan("%  .*")][1] | test("task +backup \($victim.hog_tid) ")'
}

@test "in batch mode top has a task's stalled time and its reason, unless --kind leaves stalls out" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		load='exec latmon-load inversion --name control --prio 80 --work 1ms --time 200ms >$0.json'
		latmon-top -d 60 -w 80 --view tasks --series stall -- sh -c "$load" victim >tasks.txt
		latmon-top -d 60 --kind wakeup -- sh -c "$load" unseen >waits.txt
		attempt series latmon-top --view cpus --kind wakeup --series stall
	EOF
	check '$waits | test("Stall| stall +control") | not'
	check '($series | is(1)), ($series_err | mentions("--kind"))'
	check '$tasks | capture("\ncontrol \($victim.tid) +(?<n>[0-9.]+) ms .* lock\n").n | tonumber | ms
		| agrees_with($victim.delay_ns)'
}
