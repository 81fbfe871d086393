#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Waiting for work is no stall. tests/slow/no_stalls.bats has more programs, for longer.

load guest
load no_stalls

@test "thread pools, posix_spawn, Ctrl-Z, io_uring, Go and Redis have no false stall" {
	build_go
	with_servers <<-'EOF'
		cp "$BUILT/go-pool" /tmp
		start_lines pool idle-pool
		start_lines uring idle-uring
		start_lines go /tmp/go-pool
		start_redis
		requests+=('ctrl_z pool')
		observe 3
	EOF
	check_no_false_stall 6
}

@test "a healthy cyclictest passes the gate, though it starts from a slow disk" {
	needs_mount_disk
	guest --cpus 1 <<-'EOF'
		load_latmon
		mount_disk 4000
		cp /usr/bin/cyclictest /usr/lib/*/lib{c.so.6,numa.so.1} /disk
		sync -f /disk
		echo 1 >/proc/sys/vm/drop_caches
		attempt gate latmon hist --json --fail-over 2500us -- env LD_LIBRARY_PATH=/disk \
			sh -c 'exec /disk/cyclictest -m -q -p 80 -l 300 >cyclictest.txt'
		cp gate_out.txt hist.json
	EOF
	check '$hist.stall.max_ns | at_least(4 | ms)'
	check '$cyclictest | capture("Max: *(?<us>[0-9]+)").us | tonumber | timing(below(1000))'
	check '[$gate, $gate_err] | timing(expect(.[0] == 0; "a pass"))'
}
