#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# tests/run must never count a broken test program as passing.

bats_require_minimum_version 1.5.0

# count SCRIPT: run the shell script as a test program.
count() {
	local program=$BATS_TEST_TMPDIR/program

	printf '#!/bin/sh\n%s\n' "$1" >"$program"
	chmod +x "$program"
	FILTER='' "$BATS_TEST_DIRNAME/../run" "$program"
}

@test "passes, failures and skips are counted" {
	run -0 count 'echo 1..2; echo ok 1 a; echo "not ok 2 # SKIP b"'
	[[ ${lines[-1]} == "1 passed, 0 failed, 1 skipped" ]]
	run -1 count 'echo 1..2; echo ok 1 a; echo not ok 2 b; exit 1'
	[[ ${lines[-1]} == "1 passed, 1 failed" ]]
}

@test "a failure is named again before the count" {
	run -1 count 'echo 1..2; echo not ok 1 a; echo "# why"; echo ok 2 b; exit 1'
	[[ ${lines[-3]} == "FAIL $BATS_TEST_TMPDIR/program: 1 of 2 "* && ${lines[-2]} == "    not ok 1 a" ]]
}

@test "under sanitizers timing checks are dropped and counted, and no others" {
	local file=$BATS_TEST_TMPDIR/made_up.bats

	printf '%s\n' "load $BATS_TEST_DIRNAME/../guest/guest" "ROOT=$BATS_TEST_DIRNAME/../.." \
		"@test late { check '9e6 | at_least(1), agrees_with(1e6)'; check 'timing(false)'; }" \
		"@test blamed { check 'timing(true), (1 | is(2))'; }" \
		"@test absent { check 'null | agrees_with(1e6)'; }" >"$file"
	run -1 env FILTER= KERNELS="debug 6.12-sanitized" "$BATS_TEST_DIRNAME/../run" "$file"
	[[ ${lines[-1]} == "2 passed, 4 failed, 4 timing checks dropped" ]]
	run -1 env FILTER= KERNELS=6.12 "$BATS_TEST_DIRNAME/../run" "$file"
	[[ ${lines[-1]} == "0 passed, 3 failed" ]]
}

@test "too few results, a bad status and silence are failures" {
	run -1 count 'echo 1..2; echo ok 1 a'
	[[ ${lines[-1]} == "1 passed, 1 failed" ]]
	run -1 count 'echo 1..1; echo ok 1 a; exit 23'
	[[ ${lines[-1]} == "1 passed, 1 failed" ]]
	run -1 count true
	[[ ${lines[-1]} == "0 passed, 1 failed" ]]
}
