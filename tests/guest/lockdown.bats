#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Kernel stacks under lockdown. tests/abi/test_records.c has the ring itself and the naming of frames.

load guest

@test "lockdown ends kernel stacks in every output, also of monitors that were running" {
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/netlink.bash"
		# watch NAME: every way to a stack.
		watch() {
			start $1_events.jsonl latmon events --json --kind tick --alert
			start $1_dump.txt cat /dev/latmon
			start $1_record.txt latmon record --samples --period 2ms -o $1.cap
		}
		is_saved() {
			latmon report old.cap --view events --json 2>/dev/null >/tmp/saved
			grep -q "\"$1\"" /tmp/saved
		}
		# stall_as NAME: a task of that name makes a tick late, and the old readers take that in.
		# Samples are up to two periods apart, so only a stall of three is sure to make one missed.
		stall_as() {
			(echo -n $1 >/proc/self/comm && echo irqs_off 7000 >&5)
			await ${pid[alerts]} grep -q "\"$1\"" alerts.jsonl
			await ${pid[old_events]} grep -q "\"$1\"" old_events.jsonl
			await ${pid[old_dump]} grep -q comm=$1 old_dump.txt
			until is_saved $1; do
				kill -0 ${pid[old_record]}
				sleep 0.5
			done
		}
		load_latmon
		load_test_module
		# Lockdown closes debugfs too.
		exec 5>/sys/kernel/debug/latmon_test/stall
		listen alerts.jsonl --json
		watch old
		stall_as open
		echo confidentiality >/sys/kernel/security/lockdown
		# A running monitor learns of it at its reader's next call, which an outlier brings about.
		stall_as herald
		watch new
		stall_as locked
		stop_cat old_dump comm=locked
		stop_cat new_dump comm=locked
		stop {old,new}_{events,record} alerts
	EOF
	report old.cap --view events --json >old_saved.jsonl
	report new.cap --view events --json >new_saved.jsonl
	report old.cap --view after-missed-tick --format folded >old_folded.txt
	report new.cap --view after-missed-tick --format folded >new_folded.txt
	local stacks='def stacks($comm): ticks | map(select(.comm == $comm) | .stack // [] | tojson) |
		expect(length > 0; "a tick") as $_ | .[];'
	check "$stacks"'$old_events, $old_saved, $alerts, ($old_dump | records) | stacks("open") |
		mentions("latmon_test_irqs_off")'
	check "$stacks"'$old_events, $new_events, $old_saved, $new_saved, $alerts,
		($old_dump, $new_dump | records) | stacks("locked") | is("[]")'
	grep -q '^open.*latmon_test_irqs_off' old_folded.txt
	grep -q '^locked' old_folded.txt
	grep -q '^locked' new_folded.txt
	run -1 grep -E '^locked.*(latmon_test|_\[k\]|ffff)' old_folded.txt new_folded.txt
}
