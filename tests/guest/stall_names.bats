#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names of the user frames of stalls. The truth is the source of tests/load/locks.c.
# shellcheck disable=SC2016 # jq and the guest expand these

load guest

INVERSION='inversion --name control --prio 80 --work 20ms --time 5ms'
STALL='map(select(.type == "stall" and .comm == "control" and .reason == "lock")) | only'

# is_named NAME: the inversion in NAME.jsonl has the victim's frames and the holder's.
is_named() {
	check "\$$1 | $STALL | (.stack | map(.function) | join(\" \") | mentions(\"control_loop\")),
		(.stack[-1].module | mentions(\"latmon-load\")),
		(.causes[0].stack | map(.function) | join(\" \") | mentions(\"format_log work_with_lock\"))"
}

# events_of NAME CAPTURE
events_of() {
	report --view events --json "$2" >"$1.jsonl"
}

@test "a short COMMAND that has exited has its frames named, live and in captures" {
	guest --cpus 1 <<-EOF
		load_latmon
		lift_rt_limit
		# The program is a grandchild, and is real-time until it has gone.
		command=(chrt -f 1 sh -c 'latmon-load $INVERSION >/dev/null; :')
		latmon events --json -- "\${command[@]}" >live.jsonl
		latmon events -- "\${command[@]}" >text.txt
		latmon record -o plain.cap -- "\${command[@]}"
		latmon record --samples -o samples.cap -- "\${command[@]}"
		latmon record --trigger 22ms -o spikes -- "\${command[@]}"
		unshare -pf --mount-proc latmon events --json -- "\${command[@]}" >inside.jsonl
	EOF
	events_of plain plain.cap
	events_of samples samples.cap
	events_of flight spikes/*
	for name in live plain samples flight inside; do
		is_named $name
	done
	check '$text | test("\n  in [a-z_<> ]* < control_loop < "), mentions("format_log < work_with_lock")'
}

@test "a running program in a PID namespace is named in events, alerts and captures" {
	guest --cpus 1 <<-EOF
		. "\$SOURCE/tests/guest/netlink.bash"
		load_latmon
		lift_rt_limit
		listen alerts.jsonl --json
		start record.txt latmon record -o plain.cap
		start flight.txt latmon record --trigger 22ms -o spikes
		start live.jsonl latmon events --json --alert --kind stall
		unshare -pf --mount-proc bash -c 'cd "\$0" && . tests/guest/scene.bash
			hold control $INVERSION && play control && exec sleep infinity' "\$SOURCE" &
		await \$! test -s control_switches.json
		await \${pid[live]} grep -q '"control".*"lock"' live.jsonl
		await \${pid[alerts]} grep -q '"control".*"lock"' alerts.jsonl
		stop live alerts record flight
	EOF
	events_of plain plain.cap
	events_of flight spikes/*
	for name in live alerts plain flight; do
		is_named $name
	done
}

@test "a deadlock from before the start has its circle and its frames" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon-load deadlock >load.json &
		await $! test -s load.json
		latmon events --duration 100ms >text.txt
		latmon hist --duration 100ms --alert >hist.txt
		latmon record --duration 100ms -o plain.cap
	EOF
	events_of plain plain.cap
	check '$plain | map(select(.type == "stall" and .tid == $load.left_tid)) | only |
		(.deadlock | map(.tid) | is([$load.left_tid, $load.right_tid])),
		(.stack | map(.function) | join(" ") | mentions("run_thread"))'
	check '$hist | mentions("run_thread")'
	check '$load as {left_tid: $left, right_tid: $right} | $text | mentions("run_thread"),
		mentions("deadlock: left \($left) waits for right \($right), which waits for left \($left)")'
}

@test "a process that runs another program by then gets no names from it" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_disk 30000
		start live.jsonl latmon events --json --kind stall
		kill -STOP ${pid[live]}
		# Without randomization, the second has code at the very addresses of the first.
		cp "$(command -v perl)" /tmp/other
		setarch -R perl -e 'open my $disk, "<", "/dev/nullb0"; sysread $disk, my $byte, 1;
			exec "/tmp/other", "-e", "sleep 100000"' &
		await $! sleeps_in $! nanosleep
		kill -CONT ${pid[live]}
		await ${pid[live]} grep -q '"perl".*"read"' live.jsonl
		stop live
	EOF
	check '$live | map(select(.type == "stall" and .comm == "perl" and .syscall == "read")) | last |
		.stack[-1] | is({function: null, module: null})'
}

@test "a stuck mmap_lock holds up neither the reader nor the names of others" {
	guest --cpus 1 <<-EOF
		load_latmon
		load_disk 10
		lift_rt_limit
		hold control $INVERSION
		echo +io >/sys/fs/cgroup/cgroup.subtree_control
		slow=/sys/fs/cgroup/slow disk=\$(</sys/block/nullb0/dev)
		mkdir \$slow && echo "\$disk rbps=2" >\$slow/io.max
		# It maps the disk, stops, and maps it again.
		perl -e '\$0 = "stuck"; \$| = 1; open my \$disk, "<", "/dev/nullb0";
			for (1, 2) { print syscall(9, 0, 4096, 1, 1, fileno \$disk, 0), "\n"; kill STOP => \$\$ }' >/tmp/at &
		stuck=\$!
		await \$stuck is_stopped \$stuck
		# A read of another task's memory keeps its mmap_lock while it waits for the page.
		(echo 0 >\$slow/cgroup.procs && exec dd if=/proc/\$stuck/mem bs=1 count=1 skip="\$(</tmp/at)" &>/dev/null) &
		await \$! grep -qs access_remote_vm /proc/\$!/stack
		kill -CONT \$stuck
		await \$stuck sleeps_in \$stuck 'rwsem|mmap|rt_mutex'
		cat /proc/\$stuck/maps >/dev/null &
		# Newer kernels read the maps without that lock.
		await \$! grep -qs m_start /proc/\$!/stack && echo true >blocks.json || echo false >blocks.json
		start record.txt latmon record -o plain.cap
		/boot/sleep 2
		play control
		stop record
		echo "\$disk rbps=max" >\$slow/io.max
	EOF
	events_of plain plain.cap
	is_named plain
	check '$plain | map(select(.type == "stall" and .comm == "stuck" and .unfinished)) | only |
		.stack[-1].function == null | is($blocks)'
}

@test "nothing is read for names until a stall needs it, and never by serve" {
	guest --cpus 1 <<-EOF
		load_latmon
		lift_rt_limit
		threads() { status_field \${pid[\$1]} Threads && echo \$REPLY >\$2.json; }
		hold control $INVERSION
		start live.jsonl latmon events --json -p \${pid[control]}
		start serve.txt latmon serve --textfile /tmp/latmon.prom
		threads live before
		play control
		await \${pid[live]} grep -q control_loop live.jsonl
		threads live after
		threads serve serving
		stop live serve
	EOF
	check '($before | is(1)), ($after | at_least(2)), ($serving | is(1))'
}

@test "latmon-top names the frames of a stall" {
	guest --cpus 1 <<-EOF
		. "\$SOURCE/tests/guest/top.bash"
		load_latmon
		lift_rt_limit
		hold control $INVERSION
		open_terminal 120 30
		run_top --view events --kind stall -p \${pid[control]}
		play control
		see 'control [0-9]+'
		press Enter
		see control_loop
		keep screen
	EOF
	check '$screen | mentions("format_log")'
}
