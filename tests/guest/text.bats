#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What cat prints, and task names in every kind of output.

load guest

@test "cat follows the module's parameters" {
	guest <<-'EOF'
		load_latmon cpus=1 period_us=2000 threshold_us=10000
		start dump.txt cat /dev/latmon
		timers timers
		latmon-load wait --time 20ms --prio 10 --cpu 0 >elsewhere.json
		latmon-load wait --time 2ms --prio 10 --cpu 1 >small.json
		latmon-load wait --time 20ms --prio 10 --cpu 1 --name victim >victim.json
		stop_cat dump ' comm=victim'
	EOF
	check '$dump | records | .[0] | [.type, .cpus, .period_ns, .wakeup_threshold_ns] |
		is(["start", 1, (2, 10 | ms)])'
	check '$dump | records | (wakeups_of($elsewhere.tid, $small.tid) | is([])),
		(wakeups_of($victim.tid) | only | .wait_ns | agrees_with($victim.wait_ns))'
	check '$timers[0] | is(0)'
}

@test "cat shows a late tick" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		start dump.txt cat /dev/latmon
		stall irqs_off 5ms 0
		stop_cat dump '^type=tick .* comm=stall '
	EOF
	check '$dump | records | ticks | timing(length | is(1)),
		(map(select(.comm == "stall")) | max_by(.late_ns).missed | at_least(4), timing(between(4; 5)))'
}

@test "no task name breaks a line, the JSON or the terminal" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start dump.txt cat /dev/latmon
		start events.jsonl latmon events --json
		start screen.txt latmon events
		for name in $'a\nb\tc\r' $'\e[2J\a\x7f' '"q" \ x=y;' '<b>&%s%n' $'\xff\xc3(\xc2\x9b' 'žluť' last; do
			latmon-load wait --time 2ms --prio 10 --name "$name" >>victims.jsonl
		done
		stop events screen
		stop_cat dump ' comm=last'
	EOF
	iconv -f UTF-8 -t UTF-8 events.jsonl screen.txt >/dev/null
	run ! env LC_ALL=C grep -aP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' screen.txt dump.txt
	[[ $(wc -l <events.jsonl) == "$(jq -s length events.jsonl)" ]]
	check '[$victims[0, 1, 2, 3, 5].tid as $tid | $events | wakeups_of($tid) | last.comm] |
		is(["a\nb\tc\r", "\u001b[2J\u0007\u007f", "\"q\" \\ x=y;", "<b>&%s%n", "žluť"])'
	check '[$victims[0, 2, 4].tid as $tid | $dump | records | wakeups_of($tid) | last.comm] |
		is(["a\\x0ab\\x09c\\x0d", "\"q\"\\x20\\x5c\\x20x\\x3dy\\x3b", "\\xff\\xc3(\\xc2\\x9b"])'
	check '$screen | mentions("<b>&%s%n"), mentions("žluť"), (contains("a\nb") | not)'
}
