#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stalled time, against the accounts that the kernel and Redis keep of it.
# shellcheck disable=SC2016 # jq expands them

load guest

TENTH='def within_a_tenth_of($truth): near($truth; $truth / 10);'

# squeeze OPTION...: one thread grows under a memory.high of 8 MiB. pressure.json is in microseconds.
squeeze() {
	guest --cpus 1 <<-EOF
		load_latmon
		load_disk 20
		cgroup=/sys/fs/cgroup/tight.service
		pressure() { sed -n 's/^some.*total=//p' \$cgroup/memory.pressure; }
		echo +memory >/sys/fs/cgroup/cgroup.subtree_control
		hold victim grow --cgroup tight.service $*
		echo 8M >\$cgroup/memory.high
		start hist.json latmon hist --json --by cgroup
		start events.jsonl latmon events --json --kind stall --cgroup \$cgroup
		play victim
		stop hist events
		pressure >pressure.json
	EOF
}

check_pressure() {
	check "$TENTH"'$hist.per_cgroup | map(select(.cgroup == "/tight.service")) | only |
		.stall_ns.memory | within_a_tenth_of($pressure | us)'
}

@test "a task past memory.high stalls on its cgroup's limit, for as long as memory.pressure says" {
	squeeze --kind anon --count 8
	check '$pressure | us | at_least(50 | ms)'
	check '$events | stalls | max_by(.delay_ns) | (.reason | is("memory")),
		(.tid | is($victim.tid)), (.limit_bytes | is(8 * 1024 * 1024)), adds_up,
		(.causes[0] | [.cause, .name, .cgroup] | is(["memory", "memory.high", "/tight.service"]))'
	check_pressure
}

@test "many reclaims that are no outliers add up to memory.pressure" {
	squeeze --kind file --count 128
	check '$hist.stall.count | at_least(200)'
	check '$events | stalls | timing(is([]))'
	check_pressure
}

@test "time stalled on a disk is the block I/O delay of delay accounting" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_disk 3000
		[[ ! -e /proc/sys/kernel/task_delayacct ]] || echo 1 >/proc/sys/kernel/task_delayacct
		hold victim read --count 300
		start hist.json latmon hist --json --by task
		play victim
		stop hist
		awk '{ print $42 }' /proc/${pid[victim]}/stat >centiseconds.json
	EOF
	check '$centiseconds | at_least(80)'
	check "$TENTH"'$hist.per_task | map(select(.tid == $victim.tid)) | only |
		(.stall.count | at_least(300)), (.stall_ns.io | within_a_tenth_of($centiseconds * 10 | ms))'
}

# Its latency monitor keeps one sample a second, in milliseconds.
@test "Redis stalls in fdatasync for as long as its own latency monitor says" {
	needs_mount_disk
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/servers.bash"
		load_latmon
		mount_disk 12000
		start_redis --dir /disk --appendonly yes --appendfsync always --latency-monitor-threshold 1
		warm_up
		redis-cli latency reset >/dev/null
		start events.jsonl latmon events --json --kind stall --threshold 1ms --cgroup $SERVERS
		for _ in {1..8}; do
			ask_redis
			sleep 1.1
		done
		stop events
		redis-cli --json latency history aof-fsync-always >history.json
	EOF
	check '$history | length | is(8)'
	# Redis also counts the time that it runs or is preempted in the call. The disk takes 12 ms.
	check "$TENTH"'($history | map(.[1]) | add | ms) as $truth |
		$events | map(select(.type == "stall" and .syscall == "fdatasync")) |
		(map(.delay_ns) | add | between(8 * 12 | ms; $truth * 1.1), timing(within_a_tenth_of($truth))),
		(map(select(.reason == "io")) | length | at_least(8)),
		(.[] | adds_up, (functions | mentions("ext4_sync_file")))'
}
