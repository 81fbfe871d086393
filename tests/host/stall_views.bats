#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stalls in the views and in diff. Each made-up second has one of 30 ms, whose last 1 ms is a wait.
# shellcheck disable=SC2016 # the $names are jq's

load ../page/made_up

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	made-up-run >old.latmon
	made-up-run stalls=1 >calm.latmon
	made-up-run holder=logger read_us=300 >locked.latmon
	made-up-run holder=logger hung_ms=900 >hung.latmon
}

# gate STATUS OLD NEW [OPTION]...: diff exits with STATUS. Its result is diff.json.
gate() {
	run "-$1" latmon diff "$2.latmon" "$3.latmon" "${@:4}" -o diff.json --format json
}

@test "the summary leads with a stall, and has the stalled time by reason and task" {
	latmon report locked.latmon >text.txt
	latmon report locked.latmon --json >summary.json
	check '$summary.finding | test("^server 100 stalled 30.00 ms on lock held by logger 801.*20.00 ms of that went to task batch 700")'
	check '$summary | .outlier_stalls == 30 and .outlier_waits == 0 and .worst_stall.holder.comm == "logger"'
	check '$summary.stalled_tasks | map([.tid, .stall_ns.lock, .stall_ns.io]) | is([[100, (870 | ms), 0], [101, 0, (45 | ms)]])'
	check '$text | mentions("The worst stall of 30 over"), mentions("PTHREAD_PRIO_INHERIT"),
		mentions("that ended: lock 870.00 ms, io 45.00 ms"), mentions("45.00 ms  worker 101: io 45.00 ms"),
		(test("another culprit|not measured") | not)'
	latmon report hung.latmon --json >summary.json
	check '$summary.finding | startswith("server 100 was still stalled at the end, after 900.00 ms")'
}

@test "an excused stall does not push a late wakeup out of the first sentence" {
	made-up-run hog=backup holder=logger excused=1 | latmon report - --json >summary.json
	check '$summary.finding | test("^worker .* ran 10.* late.* server 100 stalled 30.00 ms")'
}

@test "no stalls and no measurement of them read differently" {
	latmon report old.latmon --json >old.json
	latmon report calm.latmon --json >calm.json
	check '[$old, $calm | [.outlier_stalls, .stall_culprits, .stalled_tasks]] | is([[null, null, null], [0, [], []]])'
	latmon report old.latmon | grep -q 'Stalls were not measured'
}

@test "culprits has the holder apart, and its CPU totals are those of a run without the stalls" {
	made-up-run hog=backup stalls=1 | latmon report - --view culprits --json >without.json
	made-up-run hog=backup holder=logger | latmon report - --view culprits --json >both.json
	check '$both | del(.stall_culprits, .capture) | is($without | del(.stall_culprits, .capture))'
	check '$both.stall_culprits | only | [.cause, .comm, .count, .ns, .victims[0].tid] | is(["lock", "logger", 30, (870 | ms), 100])'
}

@test "the timeline has each stall, with its reason and holder, in every format" {
	latmon report locked.latmon --view timeline >text.txt
	latmon report locked.latmon --view timeline --json >lines.jsonl
	latmon report locked.latmon --view timeline --format csv >rows.txt
	latmon report locked.latmon --format chrome >trace.json
	latmon report hung.latmon --view timeline >hung.txt
	check '$text | mentions("1.000000000  CPU 0   ! server 100 stalled 30.00 ms on lock held by logger 801")'
	check '$lines | map(select(.type == "stall" and .holder.tid == 801)) | length | is(30)'
	check '$rows | mentions("101000000000,0,stall,100,100,server,stall,30000000,,,,,,,lock,801,logger")'
	check '$trace | is_valid_trace, (.traceEvents | map(select(.args.type == "stall")) | (length | is(30)),
		(.[0] | [.ph, .tid, .ts, .dur] == ["X", 100, 100970000, 30000], (.name | startswith("stall: lock held by logger 801"))))'
	check '$hung | mentions("! server 100 is still stalled after 900.00 ms")'
}

@test "diff finds new stalls, and names their reason and holder" {
	gate 2 calm locked
	check '$diff.finding | mentions("grew most for lock, from 0 ns to 870.00 ms"), mentions("lock held by logger")'
	check '$diff.new_culprits | is([{cause: "lock", name: "logger", ns: (870 | ms)}])'
	gate 0 locked locked
	gate 0 calm locked --only waits
	check '$diff.new_culprits == []'
	gate 0 locked calm
	check '$diff.tails[] | select(.name == "stall") | .max_verdict == "better"'
	gate 2 calm hung
	check '$diff.hung | is({tid: 100, comm: "server", ns: (900 | ms)})'
	gate 0 hung hung
}

@test "diff finds slower reads that make no record, but passes fewer short ones and excused ones" {
	made-up-run stalls=1 read_us=300 >fast.latmon
	made-up-run stalls=1 read_us=5000 >slow.latmon
	made-up-run stalls=1 read_us=300 cached=50 >cold.latmon
	made-up-run holder=logger read_us=5000 excused=1 >excused.latmon
	gate 2 fast slow
	check '$diff.finding | mentions("grew most for io, from 45.00 ms to 750.00 ms")'
	gate 2 calm slow
	gate 0 cold fast
	gate 0 fast excused
}

@test "a capture that did not measure stalls is neither better nor worse in them" {
	gate 0 old locked
	check '$diff | .stall_ns == null and .new_culprits == [] and all(.changes[], .tails[]; .group != "stalls")'
	check '$diff.warnings | any(. == "stalls were not measured in OLD, so they are not compared")'
	gate 1 old locked --only stalls
	gate 1 locked old
	check '$diff | (.unseen | is("in NEW, no stalls were measured")), all(.changes[], .tails[]; .verdict != "better")'
	gate 0 locked old --only waits
}
