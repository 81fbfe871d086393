#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon report on a made-up dump with merged causes, thinning, sampled waits and throttlings.

victim='cpu=0 tid=9 pid=9 comm=web prio=120 policy=0 cgroup_id=3'

setup() {
	local second tenth time

	cd "$BATS_TEST_DIRNAME/../.." || return
	latmon=$(realpath "${BUILD:-build}/latmon")
	samples=$PWD/tests/samples
	cd "$BATS_TEST_TMPDIR" || return
	head -n 1 "$samples/schema1.dump" >dump
	for second in 100 101 102; do
		for tenth in {0..9}; do
			time=time_ns=$second${tenth}00000000
			echo "type=lost $time cpu=0 count=50 thinned=50"
			echo "type=wait kind=wakeup $time $victim wait_ns=2000000 timer_late_ns=0" \
				"delay_ns=2000000 estimated=1 cause0=task cause0_ns=2000000 cause0_cpu=0" \
				"cause0_tid=- cause0_pid=412 cause0_comm= cause0_prio=120 cause0_policy=0" \
				"cause0_cgroup_id=4 cause0_name=pool cause0_tasks=64 cause0_mixed=2"
			echo "type=wait_sample kind=wakeup $time $victim cause0=throttled" \
				"cause0_ns=6000000 cause0_cpu=0 cause0_cgroup_id=3 cause0_name=quota_or_parent"
			echo "type=throttle $time cpu=0 duration_ns=1500000 cgroup_id=3"
			echo "type=throttle $time cpu=0 duration_ns=1500000 cgroup_id=8"
		done
	done >>dump
}

@test "culprits add samples to outliers, and mark the estimates" {
	"$latmon" report dump --view culprits --json | jq -e '.waits == 30 and .total_ns == 240e6 and
		.sampled_ns == 180e6 and .coverage == null and
		[.culprits[] | [.cause, .ns, .count, .throttled_ns, .tasks, .comm, .estimated]] ==
		[["throttled", 180e6, 0, 45e6, null, null, true], ["task", 60e6, 30, null, 64, null, true]]'
	run "$latmon" report dump --view culprits
	[[ $output == *'~180.00 ms  75.0%'*'throttled for 45.00 ms'*'at least 64 threads of pool 412'* ]]
	"$latmon" report dump --view culprits --format csv | grep -F ',,1,180000000,45000000'
}

@test "a file without samples says how little its culprits cover" {
	"$latmon" report "$samples/version1.latmon" --view culprits | grep -E 'only the outliers: [0-9.]+% of all'
	"$latmon" report "$samples/schema1.dump" --view culprits | grep 'only the outliers;'
}

@test "events leave samples out, and tell of thinning once a second" {
	"$latmon" report dump --view events --verbose >text 2>warnings
	[[ $(grep -c '^thinned out' text) == 3 && $(grep -c 'ms late' text) == 30 ]]
	[[ $("$latmon" report dump --view events | grep -c '^thinned out') == 3 ]]
	[[ $(cat text warnings) != *ring* && $(<warnings) == *'thinned out: 1,500'* ]]
	"$latmon" report dump --view events --json | jq -se '(map(select(.thinned == 50)) | length) == 30 and
		length == 62 and (last | [.produced, .delivered, .lost, .thinned] == [1530, 30, 1500, 1500])'
}

@test "only what found the ring full asks for a larger one" {
	echo 'type=lost time_ns=103000000000 cpu=0 count=10 thinned=3' >>dump
	"$latmon" report dump --view events >text 2>warnings
	grep 'lost 7 records on CPU 0: the ring was full' text
	grep 'full ring: 7; to lose fewer, raise --ring-size' warnings
}
