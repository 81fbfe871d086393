#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A real-time hog that has a nohz_full CPU to itself.

load ../guest/guest

@test "an isolated CPU is interrupted only to patch the kernel, and its hog never has to yield" {
	[[ $KERNEL != 5.10 ]] || skip "Debian's 5.10 is built without nohz_full"
	guest --shift 3 --append "nohz_full=1 irqaffinity=0" --timeout 300 <<-'EOF'
		interrupts() {
			/boot/awk 'NR > 1 && NF > 3 { sum[$1 ~ /^(CAL|TLB):/] += $3 }
				END { printf "{\"calls\": %d, \"others\": %d}\n", sum[1], sum[0] }' /proc/interrupts
		}
		# count NAME COMMAND...: NAME.jsonl has CPU 1's interrupts before and after.
		count() {
			interrupts >$1.jsonl
			"${@:2}"
			interrupts >>$1.jsonl
		}
		keep_to_cpu0
		lift_rt_limit
		start_hog hog --cpu 1 --prio 99
		hog=$!
		sleep 2
		count baseline sleep 2
		switches_of $hog
		echo $REPLY >switches.jsonl

		count load load_latmon
		count first_start start events.jsonl latmon events --json
		count second_start start hist.json latmon hist --json --interval 100ms
		count watch sleep 2
		count second_stop stop hist
		count sampled latmon hist -C 1 --period 10ms --duration 1s >/dev/null
		count last_stop stop events
		count unload rmmod latmon
		switches_of $hog
		echo $REPLY >>switches.jsonl
		kill $hog
	EOF
	local added='def added($key): .[1][$key] - .[0][$key];'
	check '$switches | .[1] - .[0] | is(0)'
	check "$added"'$baseline, $second_start, $watch | added("calls", "others") | is(0)'
	check "$added"'$first_start, $second_stop, $last_stop | added("others") | is(0)'
	check "$added"'$second_stop | added("calls") | is(0)'
	check "$added"'$sampled | added("others") | at_least(100)'
	check '$events[0].cpus | is("0-1")'
}

@test "waits on an isolated CPU are explained with no interrupt and no thread there" {
	guest --append "isolcpus=1 irqaffinity=0" <<-'EOF'
		irq_works() { /boot/awk '$1 == "IWI:" { print $3 }' /proc/interrupts; }
		# On PREEMPT_RT the scene has one of the kernel's own.
		irq_works >untraced.jsonl
		latmon-load queue --prio 50 --cpu 1 >/dev/null
		/boot/sleep 0.3
		irq_works >>untraced.jsonl
		load_latmon
		start events.jsonl latmon events --json -C 1 --period 0
		# Emulated CPUs take turns, so its work would be stolen from CPU 1.
		kill -STOP ${pid[events]}
		irq_works >irq_works.jsonl
		latmon-load queue --prio 50 --cpu 1 >victim.json
		kill -CONT ${pid[events]}
		await ${pid[events]} grep -q '"comm": *"queue"' events.jsonl
		irq_works >>irq_works.jsonl
		status_field "$(pgrep -xP 2 latmon)" Cpus_allowed_list
		echo "$REPLY" >allowed.txt
		stop events
	EOF
	check '$events | wait_of($victim) | explains($victim), (.causes[0].tid | is($victim.first))'
	# Only a stall's stack needs one, and the victim has a stall as it makes its cgroup.
	check '$irq_works | .[1] - .[0] - ($untraced | .[1] - .[0]) |
		is($events | stalls | map(select(.unfinished | not)) | length)'
	check '$allowed | is("0\n")'
}
