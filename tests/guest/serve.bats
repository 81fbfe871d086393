#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon serve, read by promtool and by Debian's Prometheus server.

load guest

# parse NAME...: promtool must pass NAME.prom. NAME.json gets its samples, with times in nanoseconds.
parse() {
	local name

	for name; do
		promtool check metrics <"$name.prom"
		jq -Rn '[inputs | capture("^latmon_(?<key>.*) (?<value>[0-9.]+)$") |
			.value |= (sub("[.]"; "") | tonumber)] | from_entries' "$name.prom" >"$name.json"
	done
}

@test "without root, serve counts known waits and captures a spike, past stalled and malformed clients" {
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/serve.bash"
		load_latmon
		load_test_module
		# Too small for the page, so that a client which does not read leaves it unsent.
		echo 4096 4096 4096 | /boot/tee /proc/sys/net/ipv4/tcp_[rw]mem >/dev/null
		odd=$'watched/"a\\b\xff\xc3\xa9'
		/boot/mkdir -p "/sys/fs/cgroup/$odd"
		# An interrupt just before the waking shortens a wait, so these are well clear of any bound.
		hold victim wait --time 300us --count 300 --prio 10 --cgroup "$odd"
		hold spike wait --time 25ms --prio 10 --cgroup watched/spike
		/boot/mkdir -m 777 captures
		preload
		start_unprivileged --cgroup /watched --kind wakeup --threshold 150us --ring-size 32K \
			--trigger 20ms --capture-dir captures
		/boot/grep -E '^(Uid|CapEff)' /proc/${pid[serve]}/status >who.txt
		scrape before

		ask garbage '\x16\x03\x01 \xff\r\n\r\n'
		ask post 'POST /metrics HTTP/1.1\r\nHost: guest\r\nContent-Length: 99999999\r\n\r\n'
		ask elsewhere 'GET /etc/passwd HTTP/1.0\r\n\r\n'
		began=$SECONDS
		for ((i = 0; i < 40; i++)); do
			connect
			connect && printf 'GET /metrics HTTP/1.0\r\n\r\n' >&$client
			connect && printf 'GET /metr' >&$client
		done
		scrape crowded
		echo $((SECONDS - began)) >crowded_seconds.json
		attempt answered_or_dropped read -t 0 -u $client
		play victim
		scrape after
		/boot/cat <&$client >/dev/null # ends when serve times it out

		play spike
		await ${pid[serve]} page_has captured '^latmon_captures_total 1'
		stall irqs_off 35ms 0
		scrape stalled
		attempt second /tmp/latmon serve
		HOST=127.0.0.2 attempt not_loopback eval '(connect)'
		stop serve
	EOF
	parse before crowded after stalled
	check '$who | mentions("Uid:\t61234\t61234"), mentions("CapEff:\t0000004000000000")'
	check '$after_answer | mentions("200 OK"), mentions("Content-Type: text/plain; version=0.0.4")'
	check '($post | mentions(" 405 ")), ($elsewhere | mentions(" 404 ")), ($garbage | test(" 200 ") | not)'
	check '$answered_or_dropped, $not_loopback, $second | is(1)'
	# Sooner than any client's timeout of 10 s could have made room.
	check '$crowded_seconds | below(9)'
	check '$second_err | mentions("127.0.0.1:9747: Address already in use")'
	check '$crowded | (.period_seconds | is(10 | ms)), (keys | length | at_least(300))'

	check '$after | .["recent_max_seconds{kind=\"wakeup\"}"] | at_least($victim.min_wait_ns - (20 | us))'
	check '$after | "/watched/\\\"a\\\\b\\\\xffé" as $path |
		.["cgroup_caused_delay_seconds_total{cgroup=\"\($path)\",name=\"\($path)\"}"] |
		at_least(300 * (280 | us))'
	check '[$after, $stalled | .captures_total, .failed_captures_total] | is([0, 0, 1, 0])'
	check '$after | to_entries[] | select(.key | test("_(total|bucket|sum|count)")) |
		.key as $key | .value | below($stalled[$key] + 1), at_least($before[$key] // 0)'
	# The victim's 300 waits are more than its ring holds.
	check '$after | timing((.lost_records_total | is(0)), (.["outliers_total{kind=\"wakeup\"}"] | between(300; 310))),
		(.["outlier_delay_seconds_total{cause=\"task\"}"] | at_least(1),
			timing(between(300 * (280 | us); 310 * $victim.wait_ns)))'
	check '$after | def le($bound): .["wait_seconds_bucket{kind=\"wakeup\",le=\"\($bound)\"}"];
		le("+Inf") - le("0.000196607") | at_least(300), timing(between(300; 310))'
	check '$stalled.missed_ticks_total - $after.missed_ticks_total | timing(between(2; 3))'
	report captures/*.latmon --view events --json >events.jsonl
	check '$events | wakeups_of($spike.tid) | max_by(.delay_ns) |
		(.delay_ns | agrees_with($spike.wait_ns)), (.causes[0].tid | is($spike.hog_tid))'
}

@test "serve keeps a textfile whole on a full disk, and shows a starved task over IPv6" {
	guest <<-'EOF'
		. "$SOURCE/tests/guest/serve.bash"
		load_latmon
		taskset -pc 0 $$ >/dev/null
		lift_rt_limit
		for thread in $(pgrep '^irq/.*virtio'); do chrt -f -p 99 $thread; done
		/boot/mkdir /tmp/disk
		/boot/mount -t tmpfs -o size=128k none /tmp/disk
		file=/tmp/disk/latmon.prom
		umask 077
		start serve.txt latmon serve --textfile $file --interval 1s --listen '[::1]:9747' \
			--max-cgroups 0 2>log.txt
		await ${pid[serve]} test -e $file
		# With serve stopped between two writes, no draft holds space that it could free later.
		until kill -STOP ${pid[serve]} && await ${pid[serve]} is_stopped ${pid[serve]} &&
			[[ $(echo /tmp/disk/*) == "$file" ]]; do
			kill -CONT ${pid[serve]}
			/boot/sleep 0.01
		done
		/boot/cp $file before_full.prom
		attempt fill /boot/cp /dev/zero /tmp/disk/filler
		kill -CONT ${pid[serve]}
		await ${pid[serve]} /boot/grep -q 'No space' log.txt
		/boot/sleep 3
		/boot/cp $file while_full.prom
		/boot/rm /tmp/disk/filler
		await ${pid[serve]} /boot/grep -q 'up to date' log.txt

		hold scene starve --time 100ms --cpu 0 --peer-cpu 1
		play scene
		HOST=::1 scrape starved
		stop serve
		/boot/cp $file last.prom
		/boot/stat -c '%a %n' /tmp/disk/* >files.txt
	EOF
	parse while_full starved last
	cmp before_full.prom while_full.prom
	check '$files | is("644 /tmp/disk/latmon.prom\n")'
	check '$log | [match("cannot write /tmp/disk/latmon.prom: No space"; "g")] | length | is(1)'
	check '$starved | (.unfinished_waits | at_least(1)), (keys | any(test("cgroup")) | not),
		(.longest_unfinished_wait_seconds | at_least(99 | ms))'
	check '$last.tick_lateness_seconds_count | at_least($starved.tick_lateness_seconds_count)'
}

# Prints the dashboard's queries as a shell array, with its variables filled in as Grafana would.
dashboard_queries() {
	jq -r '[.panels[].targets[].expr | gsub("[$]instance"; ".*") | gsub("[$]__rate_interval"; "1h") | @uri] |
		"dashboard=(\(@sh))"' "$ROOT/user/share/grafana/latmon.json"
}

@test "Prometheus scrapes serve, finds the injected p99, and runs the rules and the dashboard" {
	[[ $KERNEL == 6.12 ]] || skip "Prometheus is slow under emulation, and does not depend on the kernel"
	guest --cpus 1 --timeout 300 < <(dashboard_queries && cat <<-'EOF'
		. "$SOURCE/tests/guest/serve.bash"
		load_latmon
		/boot/cp "$SOURCE/user/share/prometheus/latmon.rules.yml" /tmp
		echo '{ global: { scrape_interval: 2s, evaluation_interval: 2s }, rule_files: [latmon.rules.yml],
			scrape_configs: [{ job_name: latmon, static_configs: [{ targets: ["127.0.0.1:9747"] }] }] }' \
			>/tmp/prometheus.yml
		hold victim wait --time 3ms --count 20 --prio 10 --cgroup watched
		preload /usr/bin/prometheus
		start serve.txt latmon serve --cgroup /watched --deadline 1s
		latmon-load loop --kind nanosleep --period 4s --count 100000 --cgroup watched &
		GOGC=off prometheus --config.file /tmp/prometheus.yml --storage.tsdb.path /tmp/data \
			--web.listen-address 127.0.0.1:9090 --log.level warn &
		server=$!
		await $server has_data up 'up==1'
		play victim
		await $server has_data recorded 'instance_kind:latmon_wait_seconds:p99_5m>0.001'
		await $server has_data twice 'rate(latmon_cgroup_wait_seconds_count{name="/watched"}[1h])'
		await $server has_data cycles 'rate(latmon_cycle_seconds_count{comm="loop"}[1m])>0'
		query p99 'histogram_quantile(0.99,rate(latmon_wait_seconds_bucket{kind="wakeup"}[1h]))'
		for expression in "${dashboard[@]}"; do
			query panel "$expression"
			echo "$(<panel.json)" >>panels.jsonl
		done
		echo ${#dashboard[@]} >panel_count.json
		/boot/wget -qO hosts.json 'http://127.0.0.1:9090/api/v1/label/instance/values?match[]=latmon_build_info'
		/boot/wget -qO names.json http://127.0.0.1:9090/api/v1/label/__name__/values
		/boot/wget -qO rules.json http://127.0.0.1:9090/api/v1/rules
		stop serve
	EOF
	)
	# The bucket that holds 3 ms is half a millisecond wide.
	check '$p99, $recorded | .data.result | map(select(.metric.kind == "wakeup")) | only |
		.value[1] | tonumber * 1e9 | near($victim.wait_ns; 525 | us)'
	check '$panels | (length | is($panel_count), at_least(20)), (.[] | (.status | is("success")),
		(.data.result | expect(any(.value[1] != "NaN"); "data")))'
	check '$hosts.data | is(["127.0.0.1:9747"])'
	check '[$rules.data.groups[].rules[].health] | (length | at_least(10)), (any(. == "err") | not)'
	# A rule with a misspelt metric would be healthy, and never fire.
	grep -oP '(?<![:\w])latmon_\w+' "$ROOT/user/share/prometheus/latmon.rules.yml" >in_rules.txt
	check '($in_rules | rtrimstr("\n") | split("\n")) - $names.data | is([])'
}
