#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stalls with a known reason and chain, against the victim's own clock.

load guest

# play_each [OPTION]... <<'EOF': each line is a NAME and a scene for a FIFO 80 victim, whose report is
# NAME.json. All of their stalls are in events.jsonl.
play_each() {
	local scenes

	scenes=$(cat)
	guest "$@" <<-EOF
		load_latmon
		lift_rt_limit
		load_disk 12000
		latmon events --json --kind stall -- sh -c 'while read -r name scene; do
			latmon-load \$scene --name \$name --prio 80 >\$name.json || exit
		done' <<<${scenes@Q} >events.jsonl
	EOF
}

# is_inversion NAME...
is_inversion() {
	local name

	for name; do
		cp "$name.json" victim.json
		check '$events | stall_of($victim) | explains($victim),
			([.reason, .syscall, .holder.tid] | is(["lock", "futex", $victim.holder_tid])),
			(.causes[0] | ([.cause, .tid, .via] | is(["task", $victim.hog_tid, [$victim.holder_tid]])),
				(.ns | accounts_for(20 | ms))),
			(time_of(.cause == "lock" and .tid == $victim.holder_tid) | at_least(1), timing(near(1 | ms; 150 | us)))'
	done
}

# bats test_tags=core
@test "an inversion is blamed on the hog that kept the holder off its CPU" {
	play_each --cpus 1 <<-'EOF'
		plain inversion --work 1ms --time 20ms
		robust inversion --work 1ms --time 20ms --kind robust
		shared inversion --work 1ms --time 20ms --kind shared
	EOF
	check '$events | stall_of($plain) | functions | mentions("futex_wait"), mentions("control_loop")'
	is_inversion plain robust shared
}

@test "an inversion reads the same across CPUs, and inside a PID namespace" {
	guest <<-'EOF'
		load_latmon
		lift_rt_limit
		unshare --pid --fork --mount-proc latmon events --json --kind stall -- \
			sh -c 'exec latmon-load inversion --prio 80 --peer-cpu 1 --work 1ms --time 20ms >inside.json' \
			>events.jsonl
	EOF
	check '$inside.holder_tid | below(20)'
	is_inversion inside
}

# bats test_tags=core
@test "with priority inheritance the time is the holder's own, and the hog is innocent" {
	play_each --cpus 1 <<<'victim inversion --kind pi --work 20ms --time 20ms'
	check '$events | stall_of($victim) | (.holder.tid | is($victim.holder_tid)),
		(time_of(.tid == $victim.hog_tid) | is(0)),
		(.causes[0] | ([.cause, .tid, .via] | is(["lock", $victim.holder_tid, []])),
			(functions | mentions("format_log")))'
	check '$events | stall_of($victim) | explains($victim), (.causes[0].ns | accounts_for(20 | ms))'
}

# bats test_tags=core
@test "the chain leads through the holder to a disk, a second holder or a sleep" {
	play_each --cpus 1 <<-'EOF'
		disk chain --kind fsync
		second chain --kind mutex --time 10ms
		nap chain --kind sleep --time 10ms
	EOF
	check '$events | (stall_of($disk).causes[0] | [.cause, .syscall, .via] |
			is(["io", "fsync", [$disk.holder_tid]])),
		(stall_of($second) | ([.holders[].tid] | is([$second.holder_tid, $second.second_tid])),
			(.causes[0] | [.cause, .tid, .via] |
				is(["lock", $second.second_tid, [$second.holder_tid]]))),
		(stall_of($nap).causes[0] | [.cause, .syscall, .tid] |
			is(["sleep", "clock_nanosleep", $nap.holder_tid]))'
	check '$disk, $second, $nap | . as $victim | $events | stall_of($victim) | explains($victim),
		(.causes[0].ns | accounts_for($victim.holder_waited_ns))'
}

@test "behind other waiters, the first holder is followed until it let go and no further" {
	play_each --cpus 1 <<<'victim convoy --kind sleep --time 10ms --count 3 --work 1ms'
	check '$events | stall_of($victim) | (.holder.tid | is($victim.holder_tid)),
		([.causes[:2][] | [.cause, .tid]] | is([["sleep", $victim.holder_tid], ["lock", null]]))'
	check '$events | stall_of($victim) | explains($victim),
		(.causes[0].ns | accounts_for($victim.holder_waited_ns)), (.causes[1].ns | timing(near(3 | ms; 300 | us)))'
}

@test "a lock that times out has the holder that still owns it" {
	play_each --cpus 1 <<<'victim timeout --time 10ms'
	check '$events | stall_of($victim) | (.holder.tid | is($victim.holder_tid)),
		(.causes[0].cause | is("sleep"))'
	check '$events | stall_of($victim) | explains($victim)'
}

@test "a lock of the kernel has its writer followed, and its reader only named" {
	[[ $KERNEL != 5.10 ]] || skip "5.10 has no tracepoints for locks"
	play_each --cpus 1 <<-'EOF'
		writer mmap_lock
		reader mmap_lock --kind reader
	EOF
	check '$writer, $reader | . as $victim | $events | stalls_seen_by($victim) | max_by(.delay_ns) |
		([.reason, .syscall, .holder.tid] | is(["lock", "mmap", $victim.holder_tid])), adds_up'
	check '$events | (stall_of($writer).causes[0] | [.cause, .tid] | is(["lock", $writer.holder_tid])),
		(stall_of($reader).causes[0] | [.cause, .tid] | is(["lock", null]))'
	check '$writer, $reader | . as $victim | $events | stall_of($victim) | explains($victim)'
}

@test "words that only look like a mutex give no stall, and a stranger is no holder" {
	play_each --cpus 1 <<<'victim nonsense --time 2ms'
	check '$events | stalls | map(select(.tid == $victim.tid and .syscall == "futex")) |
		(length | is($victim.locks)), (.[] | ([.reason, .holder] | is(["lock", null])), ([.causes[].via[]] | is([])))'
}

# bats test_tags=core
@test "a direct read is io, and a load from an unread page is a fault in its function" {
	play_each --cpus 1 <<-'EOF'
		reader read
		toucher fault
	EOF
	check '$events | (stall_of($reader) | ([.reason, .syscall, .causes[0].cause] | is(["io", "pread64", "io"])),
			(functions | mentions("blkdev_read_iter"))),
		(stall_of($toucher) | ([.reason, .syscall, .causes[0].cause] | is(["fault", null, "fault"])),
			(functions | mentions("filemap_fault"), mentions("look_up_table")))'
	check '$reader, $toucher | . as $victim | $events | stall_of($victim) | explains($victim)'
}

# bats test_tags=core
@test "the freezer stalls a busy task, a sleeper from its timer, and an idle one not at all" {
	play_each --cpus 1 <<-'EOF'
		busy frozen --kind busy --cgroup ice --time 30ms
		timer frozen --kind timer --cgroup ice --time 30ms
		idle frozen --kind idle --cgroup ice --time 30ms
	EOF
	check '$events | stalls | map(select(.tid == $idle.tid and .reason == "frozen")) | is([])'
	check '$busy, $timer | . as $victim | $events | stall_of($victim) |
		[.reason, .causes[0].cause, .causes[0].cgroup] | is(["frozen", "frozen", "/ice"])'
	check '$busy, $timer | . as $victim | $events | stall_of($victim) | explains($victim)'
}

@test "freezing cyclictest fails the gate by as much as cyclictest saw" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		mkdir /sys/fs/cgroup/ice
		(echo 0 >/sys/fs/cgroup/ice/cgroup.procs &&
			exec cyclictest -q -m -p 80 -i 1000 --json=truth.json >/dev/null) &
		await $! sh -c "ps -Lo cls= -p $! | grep -q FF"
		start hist.json latmon hist --json --fail-over 5ms -p $!
		loop=$(pgrep -x cyclictest)
		echo 1 >/sys/fs/cgroup/ice/cgroup.freeze
		sleep 0.03
		echo 0 >/sys/fs/cgroup/ice/cgroup.freeze
		sleep 0.01
		kill -INT ${pid[hist]}
		wait ${pid[hist]} || echo $? >status.json
		kill -INT $loop
		wait $loop
	EOF
	check '$status | is(2)'
	check '$hist.stall.max_ns | accounts_for($truth.thread["0"].max | us)'
}

# bats test_tags=core
@test "a deadlock and a hung read are unfinished stalls, also from before the start" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_disk 3000000
		hang() {
			latmon-load deadlock >$1.json &
			await $! test -s $1.json
			latmon-load read --name $1 --cgroup . >/dev/null &
			echo $! >$1_reader.json
			await $! sleeps_in $! 'bio|direct_IO|io_schedule|completion'
		}
		hang early
		start events.jsonl latmon events --json --kind stall
		hang late
		sleep 0.1
		stop events
	EOF
	check '$early, $late | . as $stuck | $events | stalls | map(select(.unfinished)) |
		(["left_tid", "right_tid"], ["right_tid", "left_tid"]) as [$own, $other] |
		map(select(.tid == $stuck[$own])) | last | adds_up, (.delay_ns | at_least(100 | ms)),
		([.reason, .holder.tid] | is(["lock", $stuck[$other]])),
		([.deadlock[].tid] | is([$stuck[$own], $stuck[$other]]))'
	check '$early_reader, $late_reader | . as $tid | $events | stalls |
		map(select(.unfinished and .tid == $tid)) | last | (.delay_ns | at_least(100 | ms)),
		([.reason, .syscall] | is(["io", "pread64"])), (functions | mentions("blkdev_read_iter"))'
	check '$events | first.time_ns as $start | stalls | map(select(.tid == $early.left_tid)) | last |
		.time_ns - .delay_ns | near($start; 20 | ms), timing(near($start; 1 | ms))'
}
