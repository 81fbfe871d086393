#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Cycles of other people's programs, against their own logs.

load guest

@test "cyclicdeadline and cyclictest count the same cycles" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		attempt deadline latmon cycles --json -- sh -c 'exec cyclicdeadline -q -i 1000 -D 1 >deadline_log.txt'
		attempt timer latmon cycles --json --deadline 1ms --policy rt -- \
			sh -c 'exec cyclictest -q -p 80 -i 1000 -l 500 >timer_log.txt'
		mv deadline_out.txt deadline_seen.jsonl
		mv timer_out.txt timer_seen.jsonl
	EOF
	# Both count their wakeups, and after the last one they exit.
	check '[$deadline_seen, $deadline_log], [$timer_seen, $timer_log] |
		(.[1] | capture("C: *(?<count>[0-9]+).*Max: *(?<max>[0-9]+)") | map_values(tonumber)) as $own |
		.[0] | last.per_task | only | (.cycles + 1 | is($own.count)),
			timing((.missed | is(0)), (.period_ns | near(1 | ms; 1 | us))),
			(.cycle.max_ns | accounts_for($own.max | us))'
}

@test "Redis's slow commands are slow cycles of its event loop, and BGSAVE is its own fork" {
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/servers.bash"
		say() {
			printf '%s\r\n' "$*" >&"$redis"
			read -r -u "$redis"
			[[ $REPLY == +* ]]
			sleep 1
		}
		load_latmon
		lift_rt_limit
		start_redis --enable-debug-command yes --slowlog-log-slower-than 2000
		say debug populate 100000 key 1000
		warm_up
		say slowlog reset
		# Periodic work that fell due in a command would be in its cycle, but not in the slow log.
		say debug pause-cron 1
		# Otherwise its child and its client take the CPU from it outside the command.
		chrt --reset-on-fork -f -p 10 ${pid[redis]}
		start seen.jsonl latmon cycles --json --deadline 2ms --tid ${pid[redis]}
		say ping
		say debug sleep 0.02
		say bgsave
		kill -INT ${pid[seen]}
		wait ${pid[seen]} || (($? == 2))
		redis-cli --json slowlog get >slow.json
	EOF
	check '$seen | last.per_task | only.syscall | mentions("epoll_")'
	check '($seen | map(select(.type == "cycle"))) as $all | ($slow | reverse | map(.[2] | us)) as $own |
		($all | sort_by(-.delay_ns)[:2] | sort_by(.time_ns)) as $misses |
		timing(([$all, $own | length] | is([2, 2])),
			(range(2) as $i | $misses[$i].delay_ns | between($own[$i]; $own[$i] * 1.02 + (300 | us)))),
		($misses[0].causes[0].cause | is("sleep")),
		($misses[1].causes[0] | (.cause | is("running")), (functions | test("fork|clone")))'
}
