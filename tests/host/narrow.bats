#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Narrowed reports and diffs. The truth is the script of a run, which awk narrows, and date(1).
# shellcheck disable=SC2016,SC2154 # the $names are awk's, and run sets $stderr

load ../page/made_up

export TZ=UTC
REDIS='0 10 10 redis /system.slice/redis.service 0'
AUDIO='1 20 20 audio /user.slice/a/audio.service 80'
POOL='1 31 30 pool-1 /user.slice/b/audio.service 0'

# run_with NAME LINE...: 3,000 delays, every 50th an outlier, and those lines.
run_with() {
	{
		awk -v docker="/system.slice/docker-0123456789ab$(printf '%052d' 0).scope" 'BEGIN {
			split("10 10 redis /system.slice/redis.service 0,11 10 bio /system.slice/redis.service 0," \
				"20 20 audio /user.slice/a/audio.service 80,31 30 pool-1 /user.slice/b/audio.service 0," \
				"32 30 pool-2 /user.slice/b/audio.service 10,40 40 web " docker " 0,50 50 cron / 0", tasks, ",")
			for (i = 0; i < 3000; i++)
				print int(i * 10 / 3) + 2, i % 3 ? "wakeup" : "preempted",
					i % 50 == 25 ? 1000 + i % 900 : 10 + i % 400, int(i / 11) % 2, tasks[i % 7 + 1]
		}'
		(($# == 1)) || printf '%s\n' "${@:2}"
	} | sort -n >"$1.txt"
	scripted-run <"$1.txt" >"$1.latmon"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	run_with run
}

same() {
	echo "expected $1, got $2"
	[[ $1 == "$2" ]]
}

# counts CONDITION ARGUMENT...: the histogram of wakeups is that of the lines that awk chooses.
counts() {
	same "$(awk '$2 == "wakeup" && ('"$1"') { n++; sum += $3; if ($3 > max) max = $3 }
		END { print n, sum, max }' run.txt)" \
		"$(latmon report "${@:2}" --json | jq -r '.wakeup | "\(.count) \(.sum_ns / 1000) \(.max_ns / 1000)"')"
}

outliers() {
	latmon report "$@" --view events --json |
		jq -r 'select(.delay_ns) | .time_ns / 1e6 - 1e5' | xargs
}

# lists CONDITION ARGUMENT...: so are the outliers, and there are some.
lists() {
	local truth

	truth=$(awk '$2 == "wakeup" && $3 >= 1000 && ('"$1"') { print $1 }' run.txt | xargs)
	[[ $truth ]] && same "$truth" "$(outliers "${@:2}")"
}

# says STATUS TEXT ARGUMENT...
says() {
	run --separate-stderr latmon "${@:3}"
	echo "$status: $stderr"
	[[ $status == "$1" && $stderr == *"$2"* ]]
}

@test "each filter narrows the histograms and the outliers, and so does a saved copy" {
	while IFS=';' read -r condition options; do
		read -ra options <<<"$options"
		latmon report run.latmon "${options[@]}" --save part.latmon
		for check in counts lists; do
			$check "$condition" run.latmon "${options[@]}"
			$check "$condition" part.latmon
		done
		rm part.latmon
	done <<-'EOF'
		$6 == 10;--pid 10
		$5 == 11 || $6 == 30;--tid 11 --pid 30,999
		$6 == 10;--cgroup redis.service
		$6 == 10 || $6 == 40;--cgroup /system.slice
		$6 == 40 || $6 == 20;--cgroup docker:0123456789ab --comm audio
		$6 == 30;--comm pool-*
		$9;--policy rt
		$5 == 31;--pid 30 --policy other
		$9 >= 80;--min-prio 80
		$4 == 1;--cpus 1
		$1 >= 2000 && $1 < 5000;--from 2s --to 5s
		$1 >= 7000 && $6 == 10;--from -3s -p 10
	EOF
	counts '$6 == 10' - -p 10 < <(cat run.latmon)
}

@test "a task's percentiles stay within the coarse buckets that they come from" {
	median=$(awk '$2 == "wakeup" && $6 == 10 { print $3 }' run.txt | sort -n |
		awk '{ us[NR] = $1 } END { print us[int((NR + 1) / 2)] }')
	latmon report run.latmon -p 10 --json | jq -e --argjson us "$median" '
		(.wakeup.buckets[] | select(.[0] <= $us * 1000 and .[1] > $us * 1000)) as [$low, $high] |
		$high / $low > 1.3 and .wakeup.p50_ns >= $low and .wakeup.p50_ns < $high and
		all(.per_cpu[]; .wakeup == null) and (.capture.warnings[0] | test("within 50%"))'
}

@test "a threshold and a kind choose outliers, and leave the histograms whole" {
	lists '$3 >= 1500' run.latmon --threshold 1500us
	counts 1 run.latmon --threshold 1500us
	says 0 'no outliers below its own' report run.latmon --threshold 10us
	run_with kinds "4500 stall 30000 $REDIS" "5500 preempted 40000 $REDIS"
	same 4500 "$(outliers kinds.latmon --kind stall)"
	same '4500 5500' "$(outliers kinds.latmon --kind stall,preempted)"
	says 1 'recorded without interruption' report kinds.latmon --kind interruption
}

@test "what cannot be narrowed is left out, and the report says so" {
	counts '$1 >= 3000 && $1 < 5000' run.latmon --from 2.5s --to 5.5s
	lists '$1 >= 2500 && $1 < 5500' run.latmon --from 2.5s --to 5.5s
	says 0 'cover 2.00 s of these 3.00 s' report run.latmon --from 2.5s --to 5.5s
	counts '$3 >= 1000 && $1 >= 2100 && $1 < 2900' run.latmon --from 2.1s --to 2.9s
	counts '$3 >= 1000 && $4 == 1 && $6 == 10' run.latmon -C 1 -p 10
	says 0 'those of its outliers' report run.latmon -C 1 -p 10
	says 1 'for all CPUs' report run.latmon -C 1 --view hist --by task
	says 1 'for all tasks' report run.latmon -p 10 --view hist --by cpu
	says 1 'too coarse' report run.latmon -p 10 --format hgrm
	says 1 'not for tasks' report "$ROOT/tests/samples/0.1.0.latmon" --policy other --view syscalls
}

@test "a gate judges only the part, and every delay that reaches into it" {
	run_with long "6000 wakeup 3000000 $AUDIO"
	says 2 'audio 20' report long.latmon --fail-over 5ms --from 4s --to 5s
	says 0 '' report long.latmon --fail-over 5ms --from 1s --to 2s
	says 0 '' report long.latmon --fail-over 5ms -p 10
	says 0 '' report long.latmon --fail-over 5ms -C 0
	run_with starved "3000 starved 0 $AUDIO"
	says 2 'unfinished' report starved.latmon --fail-over 5ms --from 4.2s --to 4.4s
	says 0 '' report starved.latmon --fail-over 5ms -p 10
	says 0 '' report starved.latmon --fail-over 5ms --to 2s
	run_with short "4500 preempted 9000 $AUDIO"
	says 2 'preempted wait of audio 20' report short.latmon --fail-over 5ms -p 20
}

@test "no gate passes because of what could not be narrowed" {
	for line in "4700 preempted 9000 $AUDIO" "4700 stall 9000 $AUDIO" "4700 thinned 9000 $AUDIO"; do
		run_with hidden "$line"
		for options in '--from 4.5s' '--from 4.5s -p 20' '-p 20 -C 1' '--from 4.5s --to 4.9s'; do
			read -ra options <<<"$options"
			says 1 'cannot pass' report hidden.latmon --fail-over 5ms "${options[@]}"
			latmon report hidden.latmon "${options[@]}" -o part.latmon
			says 1 'cannot pass' report part.latmon --fail-over 5ms
			rm part.latmon
		done
		says 0 '' report hidden.latmon --fail-over 5ms --from 4.5s -p 10
	done
	latmon report hidden.latmon -p 20 --save audio.latmon
	says 1 'cannot pass' report audio.latmon --fail-over 5ms --from 4.5s
	run_with late "4700 thinned 400000 $AUDIO"
	says 1 'cannot pass' report late.latmon --fail-over 25ms --to 4.4s
	run_with stalled "4700 stall 9000 $AUDIO"
	says 1 'a longer stall may be' report stalled.latmon --fail-over 5ms -p 20
	run_with renamed "4700 preempted 9000 ${AUDIO/audio/sh}"
	says 1 'cannot pass' report renamed.latmon --fail-over 5ms --comm audio
	head -c -30 run.latmon | latmon report - -p 10 --save - >cut.latmon
	says 1 'cut short' report cut.latmon --fail-over 1s
}

@test "diff narrows both sides, and does not pass what its histograms lack" {
	run_with spike "4700 wakeup 90000 $POOL"
	says 2 '' diff run.latmon spike.latmon -p 30
	says 2 '' diff run.latmon spike.latmon --from 4s
	says 0 '' diff run.latmon spike.latmon -p 10
	says 0 '' diff run.latmon spike.latmon -C 0
	says 0 '' diff run.latmon spike.latmon --from 6s
	says 0 '' diff run.latmon spike.latmon --kind preempted
	says 1 'cannot be narrowed' diff run.latmon spike.latmon --from 4.5s
	says 1 'no percentiles' diff run.latmon spike.latmon -p 30 -C 1
	latmon report spike.latmon -p 10 --save redis.latmon
	says 1 'the same filter' diff run.latmon redis.latmon
	says 0 '' diff run.latmon redis.latmon -p 10
	file=$ROOT/tests/samples/0.1.0.latmon
	says 1 'syscalls cannot be narrowed' diff "$file" "$file" --policy other
}

@test "times are taken as journalctl, Grafana and latmon write them" {
	export TZ=CET-1CEST
	for format in '%b %d %T' '%b %d %T.%6N' '%FT%T%z' '%FT%T%:z' '%FT%T.%6N%:z' '%a %F %T %Z' \
		'%s.%6N' %s %s%3N %s%N '%F %T' '[%F %T]' '%F %T %z' %T ' %T,%3N '; do
		lists '$1 >= 3000' run.latmon --from "$(LC_ALL=C date -d @1769868303 +"$format")"
	done
	for time in 2026-01-31T14:05:03.500Z 20260131T140503.500000Z '2026-01-31 09:05:03.5 -0500' \
		1769868303500 103500000000 '3.50 s' +3500ms -6.5s 3.500000000; do
		lists '$1 >= 3500' run.latmon --from "$time"
	done
	lists '$1 >= 3000 && $1 < 4000' run.latmon --from 15:05:03 --to 15:05:03
}

@test "a step of the wall clock moves the times after it" {
	run_with stepped "5000 step 3600000000 $REDIS"
	lists '$1 >= 3000 && $1 < 7000' stepped.latmon --from 14:05:03 --to 15:05:07
	latmon report stepped.latmon --from 6s | grep 'Recorded 2026-01-31 15:05:06'
	run_with back "5000 step 86395000000 $REDIS"
	says 1 'more than one moment' report back.latmon --from 14:05:03
}

@test "an unknown or ambiguous name or time gets what would match" {
	span='spans 2026-01-31 14:05:00.000 +0000 to 2026-01-31 14:05:10.000 +0000'
	says 1 "no task named 'pool'; it has pool-1, pool-2, redis, bio, audio, web, cron" report run.latmon --comm pool
	says 1 'audio 20' report run.latmon -p 99
	says 1 'redis.service' report run.latmon --cgroup reddis.service
	says 1 '/user.slice/b/audio.service' report run.latmon --cgroup audio.service
	says 1 'it has nice 0, FIFO 10' report run.latmon -p 30 --min-prio 50
	says 1 'which are 0-1' report run.latmon -C 2
	for options in --from=15:05:03 --from=11s --to=14:04 --from=3 --from=soon --to=2026-02-30T14:05:03Z; do
		says 1 "$span" report run.latmon "$options"
	done
	says 1 'before --from' report run.latmon --from 5s --to 4s
	says 1 'never replaces' report run.latmon -p 10 --save run.latmon
}

@test "CSV ends with the wall time" {
	ms=$(awk '$2 == "wakeup" && $3 >= 1000 { print $1; exit }' run.txt)
	latmon report run.latmon --view events --format csv | tr -d '\r' >events.csv
	[[ $(head -1 events.csv) == *,cause_via,wall_time ]]
	same "$(date -d "@1769868300.$(printf %03d "$ms")" +%FT%T.%NZ)" "$(sed -n '2s/.*,//p' events.csv)"
	latmon report "$ROOT/tests/samples/version1.latmon" --view timeline --format csv |
		sed -n '2p' | grep ',2026-12-25T14:14:30\.5[0-9]*Z.$'
}

@test "a copy of each sample shows the same, and its switches and samples follow the filter" {
	for file in "$ROOT"/tests/samples/*; do
		latmon report "$file" --save - >copy.latmon
		for view in events culprits; do
			diff <(latmon report "$file" --view $view --json | jq -c 'del(.capture, .produced, .unexplained)') \
				<(latmon report copy.latmon --view $view --json | jq -c 'del(.capture, .produced, .unexplained)')
		done
	done
	file=$ROOT/tests/samples/version1.latmon
	diff <(latmon report "$file" --format folded) <(latmon report "$file" --save - | latmon report - --format folded)
	same "$(latmon report "$file" --view threads --json | jq -c '[.threads[] | select(.tid == 181)]')" \
		"$(latmon report "$file" --view threads --json -t 181 | jq -c .threads)"
	same "$(latmon report "$file" --format folded | grep '^hog')" \
		"$(latmon report "$file" --format folded --comm hog)"
}
