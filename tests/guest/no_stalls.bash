# SPDX-License-Identifier: GPL-2.0
# The host's side of the tests that waiting for work is no stall.
# shellcheck disable=SC2016 # jq and the guest expand them

# with_servers [OPTION]... <<EOF: $BUILT is where the build_* functions put their programs.
with_servers() {
	guest --cpus 1 "$@" <<-EOF
		. "\$SOURCE/tests/guest/servers.bash"
		load_latmon
		BUILT=/host$BATS_TEST_TMPDIR
		$(cat)
	EOF
}

build_go() {
	PATH=$PATH:/usr/lib/go-1.19/bin go build -o "$BATS_TEST_TMPDIR/go-pool" "$ROOT/tests/idle/pool.go"
}

# check_no_false_stall SECONDS: threads do meet at locks, for microseconds. A wait for work that was
# taken for a stall would last from one request to the next, or add up to much of the run.
check_no_false_stall() {
	local stalls='$events | stalls'

	check "$stalls"' | map(select(.tid == $control.tid and .reason == "lock")) | length | at_least(1)'
	check '$events | map(select(.type == "lost")) | is([])'
	stalls+=' | map(select(.pid != $control.tid))'
	check "$stalls"' | map(select(.delay_ns >= (10 | ms))) | .[:3] | timing(is([]))'
	check "$stalls | map(.delay_ns) | add // 0 | timing(below($1 | ms))"
}
