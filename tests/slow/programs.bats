#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A control loop, an audio server and a poller that other people wrote, against their own logs.
# shellcheck disable=SC2016 # jq expands them

load ../guest/guest

@test "rt-app logs the same cycles, misses and worst response" {
	guest --cpus 1 <<-'EOF'
		phase() {
			echo "\"$1\": {\"loop\": $2, \"runtime\": $3," \
				'"timer": {"ref": "tick", "period": 10000, "mode": "absolute"}}'
		}
		load_latmon
		lift_rt_limit
		cat >/tmp/loop.json <<-END
			{"global": {"calibration": 10, "logdir": "/tmp", "lock_pages": true, "log_size": 1},
			"tasks": {"control": {"policy": "SCHED_FIFO", "priority": 50, "loop": 3, "phases": {
				$(phase light 15 1000), $(phase heavy 1 7000), $(phase rest 4 1000)}}}}
		END
		latmon cycles --json --deadline 5ms --policy rt -- rt-app /tmp/loop.json >seen.jsonl || (($? == 2))
		# The period less the slack is the response time. The first run follows no wait.
		awk '!/^#/ && rows++ { print ($10 - $8) * 1000 }' /tmp/rt-app-control-0.log >own.jsonl
	EOF
	check '$seen | last.per_task | only |
		([.cycles, .missed] | is([$own, ($own | map(select(. > (5 | ms)))) | length])),
		(.missed | is(3)), (.cycle.max_ns | accounts_for($own | max))'
}

@test "each xrun of JACK beside a hog is one miss, and the hog's" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		JACK_NO_AUDIO_RESERVATION=1 jackd -R -P 70 -d dummy -r 48000 -p 256 >jack.txt 2>&1 &
		jack=$!
		await $jack grep -q self-connect-mode jack.txt
		sleep 3
		grep -c XRun jack.txt >before.json || true
		hold hog sleeper --name hog --prio 90 --work 12ms --period 100ms --count 10
		start seen.jsonl latmon cycles --json --deadline 5333us --pid $jack --policy rt
		sleep 0.1
		play hog
		kill -INT ${pid[seen]}
		wait ${pid[seen]} || (($? == 2))
		kill $jack
		wait $jack
		grep -c XRun jack.txt >after.json
	EOF
	check '$seen | (last.missed | is($after - $before), is(10)),
		(map(select(.type == "cycle").causes[0].tid) | unique | is([$hog.tid]))'
}

@test "latmon-top calls JACK on time beside ordinary load, and late beside a hog" {
	guest --cpus 1 --shift 2 --timeout 600 <<-'EOF'
		. "$SOURCE/tests/guest/top.bash"
		load_latmon
		lift_rt_limit
		JACK_NO_AUDIO_RESERVATION=1 jackd -R -P 70 -d dummy -r 48000 -p 256 >jack.txt 2>&1 &
		await $! grep -q self-connect-mode jack.txt
		hold hog sleeper --name hog --prio 90 --work 12ms --period 100ms --count 10
		open_terminal 80 24
		start_background_load
		run_top
		see 'all [1-9]'
		grep -c XRun jack.txt >before.json || true
		reset_top
		see 'all 5\.'
		keep_whole healthy
		grep -c XRun jack.txt >between.json || true
		reset_top
		play hog
		await_frame
		keep_whole hogged
		grep -c XRun jack.txt >after.json
	EOF
	check '($between | is($before)), ($healthy | test("ON TIME  jackd [0-9]+ \\(FIFO 70\\)"))'
	check '($after > $between),
		($hogged | test("LATE +jackd [0-9]+ \\(FIFO 70\\)"), test("Why +[0-9]+% task hog \($hog.tid) "))'
}

@test "noise's longest gap is oslat's" {
	guest --cpus 1 --shift 3 --timeout 600 <<-'EOF'
		load_latmon
		lift_rt_limit
		hold hog sleeper --name hog --prio 90 --work 3ms --period 500ms --count 1000
		start noise.json latmon noise --json --policy rr --comm oslat
		kill -CONT ${pid[hog]}
		# Its main thread has to get a turn on the one CPU, to end the run.
		chrt -r 50 oslat -q --cpu-list 0 --duration 1 --json own.json >/dev/null
		stop noise
		kill ${pid[hog]}
	EOF
	check '$noise.sources | max_by(.max_ns) | [.cause, .name] | is(["task", "hog"])'
	check '$noise.max_ns | accounts_for($own.thread["0"].max | us)'
}
