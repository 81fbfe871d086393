#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Scopes, from the example server to the report.

load guest

@test "a hog that takes 10 ms from 2% of the requests raises only p99, and is named" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		server=$(command -v server)
		latmon record --scopes -o quiet.latmon -- chrt -f 10 "$server" 300 >quiet_own.json
		latmon-load sleeper --name hog --work 10ms --period 57ms --count 100 --prio 50 >/dev/null &
		latmon record --scopes -o run.latmon -- chrt -f 10 "$server" 300 >own.json
		kill $!
		latmon record --scopes -o processes.latmon -- latmon-marks processes 1
	EOF
	report quiet.latmon -o quiet.json --view scopes --json
	report run.latmon -o hogged.json --view scopes --json
	report run.latmon -o text.txt --view scopes
	report run.latmon -o csv.txt --view scopes --format csv
	report run.latmon -o trace.json --format chrome
	report processes.latmon -o processes.json --view scopes --json
	check '$quiet, $hogged | (.marks | is(2400)), (.lost_marks + .unended + .unbegun | is(0)),
		(.shapes | only | (.shape | is("request{parse,io!,reply}")), (.rows[] |
			(.count | is(300)), (.unknown.sum_ns | is(0)),
			.running.sum_ns + .waiting.sum_ns + .asleep.sum_ns == .total.sum_ns))'
	check '$text | mentions("waited behind hog"), mentions("examples/server.c:")'
	check '$csv | split("\r\n") | map(select(contains(",request,") and contains(",waiting,"))) |
		only | mentions(",hog,")'
	check '$trace | is_valid_trace, ([.traceEvents[] | select(.cat == "scope")] | length | is(1200))'
	check '$processes | (.unended | is(2)), (.shapes | map(.rows[0].count) | is([2, 1])),
		(.shapes[].rows[].unknown.sum_ns | is(0))'
	check '$quiet.shapes[0].rows | timing((.[1].running.p50_ns | agrees_with(100 | us)),
		(.[2].asleep.p50_ns | near(800 | us; 30 | us)), (.[3].since_important.p99_ns | below(5 | us)),
		(.[0].total.p99_ns | below(1200 | us)))'
	check '$quiet.shapes[0].rows[0].total as $calm | $hogged.shapes[0].rows[0] |
		timing(.total.p50_ns, .total.p90_ns | near($calm.p50_ns; $calm.p50_ns * 0.032)),
		(.total.p99_ns, .waiting.p99_ns | at_least(9 | ms)),
		(.total.max_ns | agrees_with($own.slowest_us | us)),
		(.waiting.sum_ns as $waited | .holders[0] | (.comm | is("hog")), timing(.ns > 0.95 * $waited))'
}
