#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A capture that is narrowed afterwards, against the module's own filter and the victim's clock.
# shellcheck disable=SC2016 # the $names are jq's

load guest

@test "narrowing a capture finds the wait that a live filter does" {
	guest <<-'EOF'
		load_latmon
		latmon record -o all.latmon -a -- latmon record -o live.latmon --comm audio -- \
			sh -c 'latmon-load wait --name audio --time 5ms >victim.json'
	EOF
	report all.latmon --comm audio --view events --json >narrowed.jsonl
	report live.latmon --view events --json >live.jsonl
	report all.latmon --comm audio --json >summary.json
	check '$summary.wakeup.max_ns | agrees_with($victim.wait_ns)'
	check '$narrowed | waits | map([.tid, .wait_ns]) | is($live | waits | map([.tid, .wait_ns]))'
}
