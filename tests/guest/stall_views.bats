#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Real stalls in serve and in the views, against the victims' own clocks.
# shellcheck disable=SC2016 # the $names are jq's

load guest

@test "serve and the views agree with an inversion, a read and a freeze" {
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/serve.bash"
		load_latmon
		lift_rt_limit
		load_disk 12000
		/boot/mkdir /sys/fs/cgroup/{locked,reading,ice}
		preload "$(command -v latmon-load)"
		latmon record -o calm.latmon --switches -- latmon-load inversion --work 100us --time 100us --prio 80 >/dev/null
		start serve.txt latmon serve
		start record.txt latmon record -o run.latmon --switches
		# Its parent moves in its place, because on 6.1 the move is itself a stall on a lock.
		(echo 0 >/sys/fs/cgroup/locked/cgroup.procs &&
			latmon-load inversion --name control --work 1ms --time 20ms --prio 80 >inversion.json && :)
		latmon-load read --name reader --prio 80 --cgroup reading >disk.json
		latmon-load frozen --name busy --kind busy --time 30ms --prio 80 --cgroup ice >frozen.json
		stop record
		scrape after
		/boot/sh -c 'echo $$ >/sys/fs/cgroup/ice/cgroup.procs; while :; do :; done' &
		spinner=$!
		await $spinner /boot/grep -qx $spinner /sys/fs/cgroup/ice/cgroup.procs
		echo 1 >/sys/fs/cgroup/ice/cgroup.freeze
		/boot/sleep 2
		scrape during
		kill -KILL $spinner
		stop serve
	EOF
	local name

	for name in after during; do
		promtool check metrics <$name.prom
		jq -Rn '[inputs | capture("^latmon_(?<key>.*) (?<value>[0-9.]+)$") |
			.value |= (sub("[.]"; "") | tonumber)] | from_entries' $name.prom >$name.json
	done
	report run.latmon --json >summary.json
	report run.latmon --view culprits --json >culprits.json
	report run.latmon --format chrome >trace.json
	report run.latmon -o run.html
	run -2 "$ROOT/${BUILD:-build}/latmon" diff calm.latmon run.latmon --only stalls --format json -o diff.json
	check '$trace | is_valid_trace'
	check '$after | (.["outliers_total{kind=\"stall\"}"], .stall_seconds_count | at_least(3)),
		(.["threshold_seconds{kind=\"stall\"}"] | is(20 | ms)), (.["threshold_seconds{kind=\"rt_stall\"}"] | is(1 | ms))'
	check '$during | (.unfinished_stalls | at_least(1)),
		(.["longest_unfinished_stall_seconds{reason=\"frozen\"}"] | at_least(2000 | ms))'
	check '$diff.new_culprits | any(.cause == "lock" and .name == "logger")'

	check 'def stalled($group; $reason):
		$after["cgroup_stalled_seconds_total{cgroup=\"\($group)\",name=\"\($group)\",reason=\"\($reason)\"}"];
		(stalled("/locked"; "lock"), stalled("/reading"; "io"), stalled("/ice"; "frozen") | at_least(1 | ms)),
		(stalled("/locked"; "lock") | accounts_for($inversion.delay_ns)), (stalled("/reading"; "io") | accounts_for($disk.delay_ns)),
		(stalled("/ice"; "frozen") | accounts_for($frozen.delay_ns))'
	check '$culprits.stall_culprits |
		(map(select(.cause == "lock" and .comm == "logger")) | only | .ns | accounts_for($inversion.delay_ns)),
		(map(select(.cause == "io" and .syscall == "pread64")) | only | .ns | accounts_for($disk.delay_ns)),
		(map(select(.cause == "frozen" and .cgroup == "/ice")) | only | .ns | accounts_for($frozen.delay_ns))'
	check '$summary.stalled_tasks | map(select(.tid == $inversion.tid)) | only | .stall_ns.lock | accounts_for($inversion.delay_ns)'
	check '$trace.traceEvents | map(select(.tid == $inversion.tid and (.name | startswith("stall: lock held by logger")))) |
		only | .dur * 1000 | accounts_for($inversion.delay_ns)'
}
