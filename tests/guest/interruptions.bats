#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What is taken from tasks that never sleep, against their own clocks and /proc/interrupts.

load guest

# bats test_tags=core
@test "a timer's callback that takes 3 ms from a real-time poller is named, and fails the gate" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		lift_rt_limit
		start events.jsonl latmon events --json
		start record.txt latmon record -o run.cap
		start dump.txt cat /dev/latmon
		start noise.json latmon noise --json --comm victim
		latmon-load interrupted --name victim --prio 80 --time 3ms >victim.json
		latmon-load interrupted --name ordinary --time 3ms >ordinary.json
		stop events record noise
		stop_cat dump type=interruption
		for kinds in '' '--kind wakeup,preempted'; do
			attempt "gate${kinds:+_off}" latmon hist --fail-over 2500us --period 0 $kinds --comm victim -- \
				latmon-load interrupted --name victim --prio 80 --time 3ms
		done
	EOF
	report run.cap --view events --format json >saved.jsonl
	report dump.txt --view events --format json >dumped.jsonl
	check '$events, $saved, $dumped | map(select(.type == "interruption")) |
		(map(select(.tid == $ordinary.tid)) | is([])),
		(map(select(.tid == $victim.tid)) | max_by(.delay_ns) | adds_up,
			(.causes[0] | [.cause, .name] | is(["irq", "latmon_test_timer"])))'
	check '($gate | is(2)), ($gate_err | test("interruption of victim .*latmon_test_timer"))'
	check '$noise.sources | map(select(.name == "latmon_test_timer")) | only.count | is(1)'
	check '$gate_off | timing(is(0))'
	check '$events | map(select(.type == "interruption" and .tid == $victim.tid)) |
		timing(length | is(1)), (longest | explains($victim))'
	check '$noise.max_ns | accounts_for($victim.delay_ns)'
}

# watch_poller [OPTION]...: noise.json is of CPU 1, while a sibling of its poller unmaps 45 pages.
# counts.jsonl has that CPU's interrupts before noise starts, twice while it runs, and after it.
watch_poller() {
	[[ $KERNEL != *arm64 ]] || skip "arm64 flushes other CPUs' TLBs without an interrupt"
	guest --shift 3 --append irqaffinity=0 "$@" <<-'EOF'
		count() {
			/boot/awk 'NR > 1 && NF > 3 { printf "%s\"%s\":%d", n++ ? "," : "{", $1, $3 }
				END { print "}" }' /proc/interrupts >>counts.jsonl
		}
		keep_to_cpu0
		load_latmon
		lift_rt_limit
		mkfifo /tmp/in /tmp/out
		latmon-load poller --cpu 1 --peer-cpu 0 --prio 80 --count 45 <>/tmp/in 1<>/tmp/out &
		pid[poller]=$!
		read -r </tmp/out
		sleep 0.1
		# With the sanitizers and this clock, it could not keep up with a tick.
		[[ $(</proc/cmdline) != *nohz_full* ]] ||
			start events.jsonl latmon events -C 1 --json --kind interruption --threshold 0 --period 0
		count
		start noise.json latmon noise -C 1 --json
		count
		echo >/tmp/in
		read -r </tmp/out
		count
		stop noise
		count
		stop ${pid[events]:+events}
		kill ${pid[poller]}
	EOF
	check '($counts[2]["TLB:"] - $counts[1]["TLB:"] | is(45)),
		($noise.sources | map(select(.name == "tlb_shootdown")) | only |
			(.count | between(45; $counts[3]["TLB:"] - $counts[0]["TLB:"])), (.sum_ns | at_least(45)))'
}

@test "noise counts a poller's ticks and TLB shootdowns as /proc/interrupts does" {
	watch_poller
	check '[$noise.sources[] | select(.handler == "local_timer").count] | add | at_least(10),
		between($counts[2]["LOC:"] - $counts[1]["LOC:"]; $counts[3]["LOC:"] - $counts[0]["LOC:"])'
}

@test "on a nohz_full CPU noise names the sender of each shootdown, and adds no interrupt" {
	[[ $KERNEL != 5.10 ]] || skip "Debian's 5.10 is built without nohz_full"
	watch_poller --append nohz_full=1
	check '$counts[2] | with_entries(.value -= $counts[1][.key]) | del(.["CAL:", "TLB:"]) |
		with_entries(select(.value > 0)) | is({})'
	check '$events | map(select(.type == "interruption" and .causes[0].name == "tlb_shootdown")) |
		length | at_least(45)'
	[[ $KERNEL != 6.1 && $KERNEL != 6.1-rt ]] || return 0
	check '$noise.sources[] | select(.name == "tlb_shootdown").sender.comm | is("sibling")'
}
