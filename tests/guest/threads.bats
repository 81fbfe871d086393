#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The threads and timeline views, against the kernel's own accounts, and the histogram formats.

load guest

SUMS='.threads[] | .wall_ns as $wall |
	.running_ns + .wakeup_ns + .preempted_ns + .asleep_ns + .unknown_ns | is($wall)'

@test "two spinners are each preempted half the time, by each other" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold left hog --name 'a=b [c]'
		hold right hog --name right
		echo "{\"left\":${pid[left]},\"right\":${pid[right]}}" >tids.json
		start record.txt latmon record -o run.latmon --switches --threshold 1ms \
			-p ${pid[left]},${pid[right]}
		# If a task is preempted on its way to sleep, schedstat misses that turn and its wait. So
		# the turns are counted apart, and this shell starts and stops both spinners at once.
		chrt -f -p 1 $$
		account() {
			for name in left right; do
				read -r ran waited _ </proc/${pid[$name]}/schedstat
				switches_of ${pid[$name]}
				echo "$ran,$waited,$REPLY"
			done
		}
		account >before.txt
		# On the only CPU, the recorder would be a third task that the spinners wait for.
		kill -STOP ${pid[record]}
		await ${pid[record]} is_stopped ${pid[record]}
		kill -CONT ${pid[left]} ${pid[right]}
		/boot/sleep 0.3
		kill -STOP ${pid[left]} ${pid[right]}
		for name in left right; do await ${pid[$name]} is_stopped ${pid[$name]}; done
		account >after.txt
		kill -CONT ${pid[record]}
		stop record
	EOF
	report run.latmon -o threads.json --view threads --json
	report run.latmon -o culprits.json --view culprits --json
	report run.latmon -o trace.json --format chrome
	report run.latmon -o timeline.jsonl --view timeline --json
	report run.latmon -o threads_csv.txt --view threads --format csv
	report run.latmon -o threads_text.txt --view threads
	check "\$threads | ($SUMS), (.threads | length | is(2)), (.threads[].unknown_ns | is(0))"
	check 'def account: split("\n")[:2] | map("[\(.)]" | fromjson);
		[($before | account), ($after | account), ($threads.threads | sort_by(.tid))] | transpose[] |
		.[2] as $ours | [.[1], .[0]] | transpose | map(.[0] - .[1]) as [$ran, $waited, $turns] |
		$ours | (.running_ns | agrees_with($ran)), (.wakeup_ns + .preempted_ns | agrees_with($waited)),
		(.voluntary_switches + .involuntary_switches | is($turns))'
	check '$culprits.all_waits.holders[:2] | (map(.tid) | sort | is([$tids.left, $tids.right])),
		(.[0].victims[0].tid == .[1].tid)'
	check '$trace | is_valid_trace, (switches | length | is($threads.switches))'
	check '$timeline | (map(select(.type == "switch")) | length | is($threads.switches)),
		(waits | length | at_least(2), is([$trace.traceEvents[] | select(.args.type == "wait")] | length))'
	check '$threads_csv | split("\r\n")[:-1] | map(split(",") | length) | is([21, 21, 21])'
	check '$threads_text | mentions("waited behind right \($tids.right)")'
	check '$threads.threads | ., reverse | .[1].tid as $other | .[0] |
		(.preempted_ns / (.running_ns + .preempted_ns) | timing(near(0.5; 0.02))),
		(.holders[0] as $holder | ($holder.tid | is($other)), timing($holder.ns > 0.97 * .preempted_ns))'
}

@test "a wait in another CPU's queue is charged to that CPU's holder" {
	guest <<-'EOF'
		load_latmon
		taskset -pc 1 $$ >/dev/null
		hold victim hog --name victim --time 20ms --cpu 0 --prio 10
		start record.txt latmon record -o run.latmon --switches -p ${pid[victim]}
		latmon-load hog --name blocker --time 80ms --cpu 0 --prio 50 >blocker.json &
		/boot/sleep 0.02
		kill -CONT ${pid[victim]}
		/boot/sleep 0.01
		taskset -pc 1 ${pid[victim]} >/dev/null
		wait $!
		await ${pid[victim]} is_stopped ${pid[victim]}
		stop record
	EOF
	report run.latmon -o threads.json --view threads --json
	check '$threads.threads | only | .wakeup_ns as $wait | ($wait | at_least(10 | ms)),
		(.holders[0] | (.tid | is($blocker.tid)), .ns > 0.95 * $wait)'
}

@test "lost switches make time unknown, and invent no wait" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		hold sleeper sleeper --work 100us --period 1ms --count 300 --prio 10
		start record.txt latmon record -o run.latmon --switches --ring-size 4k -p ${pid[sleeper]}
		kill -CONT ${pid[sleeper]}
		/boot/sleep 0.05
		kill -STOP ${pid[record]}
		/boot/sleep 0.1
		kill -CONT ${pid[record]}
		await ${pid[sleeper]} test -s sleeper.json
		stop record
	EOF
	report run.latmon -o threads.json --view threads --json
	report run.latmon -o trace.json --format chrome
	check "\$threads | ($SUMS), (.lost | at_least(150))"
	# The sleeper times every wait but the first, which follows SIGCONT and precedes the loss.
	report run.latmon -o timeline.jsonl --view timeline --json
	check 'first($timeline[] | select(.next.watched)).wait_ns as $first |
		$threads.threads | only | (.unknown_ns | at_least(80 | ms)),
		(.running_ns | below(80 | ms), timing(below(30 | ms))),
		(.max_wait_ns | . == $first or below($sleeper.max_late_ns + (20 | us)))'
	check '$trace | is_valid_trace,
		([.traceEvents[] | select(.cat == "loss") | .args.count] | add | is($threads.lost))'
}

@test "the cyclictest format is laid out and filled as cyclictest's own, and hgrm agrees" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start record.txt latmon record -o run.latmon
		latmon hist --format cyclictest --bins 50 -- \
			cyclictest -q -h 50 -p 80 -i 1000 -l 200 --histfile real.txt >ours.txt 2>/dev/null
		stop record
	EOF
	report run.latmon -o saved.txt --format cyclictest --bins 50
	report run.latmon -o hist.json --view hist --json
	report run.latmon -o hgrm.txt --format hgrm --series timer_delay
	check '[$real, $ours, $saved] | map(gsub("[0-9]"; "0") | split("\n")[:56]) | unique | length | is(1)'
	check '$hgrm | [scan("\n +([0-9.]+) ([0-9.]+) +([0-9]+)") | map(tonumber)] |
		(last | is([$hist.timer_delay.max_ns / 1000000, 1, $hist.timer_delay.count])),
		(map(select(.[1] >= 0.5))[0][0] * 1000000 / $hist.timer_delay.p50_ns | near(1; 0.032))'
	check 'def figure($title): capture("# \($title): (?<number>[0-9]+)").number | tonumber;
		def rows: [scan("\n[0-9]+ ([0-9]+)")[] | tonumber];
		($ours, $saved | figure("Total") == (rows | add)),
		timing((($ours | figure("Total")) - ($real | figure("Total")) | between(0; 30)),
			([$real, $ours | rows | index(max)] | .[0] - .[1] | between(0; 3))),
		($saved | figure("Total") + figure("Histogram Overflows") | is($hist.timer_delay.count))'
}
