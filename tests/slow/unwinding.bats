#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Profiles of Debian's own servers, beside perf's DWARF profile of the same run.
# shellcheck disable=SC2016 # jq expands them

load ../guest/guest

@test "Redis, Python and nginx reach their start, and have perf's hottest functions" {
	guest --cpus 1 --shift 2 --memory 2048 --timeout 1200 <<-'EOF'
		. "$SOURCE/tests/guest/servers.bash"
		load_latmon
		start_redis
		start_nginx
		warm_up
		cat >/tmp/work.py <<-'END'
			import json
			def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
			for _ in range(10):
			    fib(21); json.loads(json.dumps([{"a": str(i)} for i in range(2000)])); sorted(map(str, range(20000)))
		END
		/usr/bin/python3 -c 'import json'
		(trap - INT && exec perf record -q -N -B -a -e cpu-clock -c 997000 --call-graph dwarf -m 2048 -o /tmp/perf.data) &
		perf=$!
		await $perf sleeps_in $perf poll
		start record.txt latmon record --samples -o run.cap --cgroup $SERVERS
		redis-benchmark -q -n 6000 -c 4 -P 4 -t set,lrange_100 >/dev/null
		for _ in {1..40}; do
			exec {web}<>/dev/tcp/127.0.0.1/8080
			printf 'GET /none HTTP/1.1\r\nHost: a\r\n\r\n%.0s' {1..1000} >&"$web" &
			cat <&"$web" >/dev/null
		done
		(echo 0 >$SERVERS/cgroup.procs && exec /usr/bin/python3 /tmp/work.py)
		stop record
		kill -INT $perf
		wait $perf || (($? == 130))
		stat -c %s /tmp/perf.data >perf_size.json
		stat -c %s run.cap >size.json
		perf script -i /tmp/perf.data -G -F comm,ip,sym,dso >perf.txt
	EOF
	report run.cap --view profile --json --top 0 >profile.json
	# Only the programs' own functions: those of libc have several names, and perf prefers others.
	# The samples are not of the same moments, so each one's first five are among the other's ten.
	awk '$3 != "[unknown]" && $4 ~ /bin\// { print "{\"comm\":\"" $1 "\",\"function\":\"" $3 "\"}" }' \
		perf.txt >samples.jsonl
	for comm in redis-server python3 nginx; do
		jq -n --arg comm $comm '$comm' >comm.json
		check '$profile | share_in($comm; "__libc_start_call_main") + share_in($comm; "start_thread") | debug |
			at_least(0.95)'
		check 'def ranked: group_by(.function) | map({function: .[0].function, n: (map(.n // 1) | add)}) |
				sort_by(-.n) | map(.function);
			([$profile | nodes_of($comm) | select(.kind == "user" and (.module // "" | test("bin/")) and
				(.function | test("\\+0x|^\\[") | not)) | {function, n: .self_samples}] | ranked) as $ours |
			($samples | map(select(.comm == $comm)) | ranked) as $perfs | [$ours[:5], $perfs[:5]] | debug |
			($ours[:5] - $perfs[:10]) + ($perfs[:5] - $ours[:10]) | is([])'
	done
	check '[$size, $perf_size] | debug | .[0] | below($perf_size / 10)'
}
