#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Totals that cover every wait and every period, against the victim's own clock and cpu.stat.

load guest

# samples NAME: NAME.json gets the samples of NAME.prom, with times in nanoseconds.
samples() {
	promtool check metrics <"$1.prom"
	jq -Rn '[inputs | capture("^latmon_(?<key>.*) (?<value>[0-9.]+)$") |
		.value |= (sub("[.]"; "") | tonumber)] | from_entries' "$1.prom" >"$1.json"
}

# Gives the time in a row of latmon-top's culprits that matches $row, from the $nth time in it.
TOP_TIME='def top_time($row; $nth): split("\n") | map(select(test($row))) | only |
	[scan("([0-9.]+) (us|ms|s)\\b")][$nth] | (.[0] | tonumber) * {us: 1e3, ms: 1e6, s: 1e9}[.[1]];'

@test "neighbours that cause only short delays get their shares of the victim's waiting" {
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/serve.bash"
		load_latmon
		preload
		hold victim neighbours --time 600us --count 2400 --prio 10 --cgroup victim
		start record.txt latmon record -o run.latmon -p ${pid[victim]}
		start serve.txt latmon serve -p ${pid[victim]}
		start top.txt latmon-top -b -d 3600 --view culprits -p ${pid[victim]}
		play victim
		scrape page
		stop record serve top
	EOF
	samples page
	report run.latmon --view culprits --json >culprits.json
	report run.latmon --view culprits >text.txt
	report run.latmon --view events --json >events.jsonl
	check "$TOP_TIME"'($victim.big_ns + $victim.small_ns) as $truth |
		[$culprits.culprits | (map(select(.comm == "big")), map(select(.comm == "small"))) |
			map(.ns) | add],
		["/big", "/small" | $page["cgroup_caused_delay_seconds_total{cgroup=\"\(.)\",name=\"\(.)\"}"]],
		[$top | top_time("task big"; 0), top_time("task small"; 0)] |
		(add | near($truth; $truth / 10)), (.[0] / add | near($victim.big_ns / $truth; 0.05))'
	check '$culprits | (.coverage | at_least(0.9)), (.culprits[0].estimated | is(true))'
	check '$text, $top | mentions("~"), mentions("% of all ")'
	check '$culprits.waits, $page["outliers_total{kind=\"wakeup\"}"], ($events | last.produced) | timing(below(5))'
}

@test "throttled time is that of cpu.stat, whatever the number of tasks" {
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/serve.bash"
		load_latmon
		preload
		echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		start record.txt latmon record -o run.latmon
		start serve.txt latmon serve
		start top.txt latmon-top -b -d 3600 -w 160 --view culprits
		for tasks in 1 8; do
			mkdir /sys/fs/cgroup/of$tasks
			# Each throttling is too short for an outlier, and slow readers leave enough CPU for one.
			echo 15000 30000 >/sys/fs/cgroup/of$tasks/cpu.max
			hogs=()
			for ((i = 0; i < tasks; i++)); do
				latmon-load hog --cgroup of$tasks >/dev/null &
				hogs+=($!)
			done
			/boot/sleep 1.5
			# Under the sanitizers the readers can leave too little CPU time to spend the quota.
			until /boot/awk '/^throttled_usec/ { exit $2 < 100000 }' /sys/fs/cgroup/of$tasks/cpu.stat; do
				/boot/sleep 0.5
			done
			# If the last exit spent the quota, cpu.stat would count time in which nobody waits.
			echo max >/sys/fs/cgroup/of$tasks/cpu.max
			kill "${hogs[@]}"
			wait "${hogs[@]}" || (($? == 143))
			/boot/sleep 0.2
			/boot/awk '/^throttled_usec/ { print $2 "000" }' /sys/fs/cgroup/of$tasks/cpu.stat >of$tasks.json
		done
		scrape page
		stop record serve top
	EOF
	samples page
	report run.latmon --view culprits --json >culprits.json
	check "$TOP_TIME"'["/of1", $of1], ["/of8", $of8] | . as [$group, $truth] |
		($truth | at_least(100 | ms)),
		($page["cgroup_throttled_seconds_total{cgroup=\"\($group)\",name=\"\($group)\"}"],
			($culprits.culprits[] | select(.cause == "throttled" and .cgroup == $group).throttled_ns),
			($top | top_time("%.*quota of \($group)"; -1)) | near($truth; $truth / 20))'
}

@test "a profile counts as idle the periods that the sampler sleeps through" {
	guest --cpus 2 <<-'EOF'
		load_latmon
		taskset -pc 0 $$ >/dev/null
		start record.txt latmon record --samples -o run.latmon
		latmon-load sleeper --cpu 1 --work 20ms --period 100ms --count 5 >sleeper.json
		/boot/sleep 0.5
		stop record
	EOF
	report run.latmon --view profile --by cpu --json >profile.json
	report run.latmon --view hist --json >hist.json
	# CPU 1 has the sleeper's 115 periods at most, and one for each waking of a kernel thread. On
	# PREEMPT_RT each of the kernel's own 250 ticks a second can wake one.
	check '$hist | (.tick.count | below($hist.duration_ns / (1 | ms))),
		(cpu(1).tick.count | below(115 + $hist.duration_ns / (4 | ms)))'
	check '$profile.per_cpu[] | .total_ns + .idle_ns | near($hist.duration_ns; $hist.duration_ns / 50)'
	check '$profile | cpu(1).total_ns | at_least(85 | ms), timing(near(100 | ms; 15 | ms))'
}
