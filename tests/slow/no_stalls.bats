#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A minute idle and a minute under light load, for each of the programs that people run.
# shellcheck disable=SC2016 # the guest expands them

load ../guest/guest
load ../guest/no_stalls

# two_minutes SCENE [COMMAND]
two_minutes() {
	with_servers --timeout 900 <<<"$1; observe 60 ${2:-}"
	check_no_false_stall 120
}

# With --io-threads it parks threads on a true mutex, which nothing tells from a stall.
@test "Redis has no false stall" {
	two_minutes start_redis
}

@test "nginx has no false stall" {
	two_minutes start_nginx
}

@test "Python has no false stall" {
	two_minutes 'start_lines python /usr/bin/python3 "$SOURCE/tests/idle/pool.py"'
}

@test "Go has no false stall" {
	build_go
	two_minutes 'cp "$BUILT/go-pool" /tmp; start_lines go /tmp/go-pool'
}

@test "Java has no false stall" {
	/usr/bin/javac -d "$BATS_TEST_TMPDIR" "$ROOT/tests/idle/Pool.java"
	two_minutes 'start_lines java java -XX:+UseG1GC -Xmx64m -cp "$BUILT" Pool'
}

@test "musl's thread pools and posix_spawn have no false stall" {
	musl-gcc -O2 -static -o "$BATS_TEST_TMPDIR/musl-pool" "$ROOT/tests/idle/pool.c"
	two_minutes 'cp "$BUILT/musl-pool" /tmp; start_lines musl /tmp/musl-pool'
}

@test "glibc's thread pools, posix_spawn and Ctrl-Z have no false stall" {
	two_minutes 'start_lines pool idle-pool; requests+=("ctrl_z pool")'
}

@test "io_uring has no false stall" {
	two_minutes 'start_lines uring idle-uring'
}

@test "a program in a debugger has no false stall" {
	two_minutes 'start_lines pool idle-pool' 'gdb -nx -batch -iex "set debuginfod enabled off" \
		-p ${pid[pool]} -ex "shell sleep 30; echo >/tmp/pool.in" -ex "break posix_spawn" \
		-ex continue -ex "shell sleep 30" -ex stepi >gdb.txt'
	check '$gdb | mentions("hit Breakpoint 1")'
}
