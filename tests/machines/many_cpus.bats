#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A machine with many possible CPUs, of which few are online.

load ../guest/guest

@test "of 130 possible CPUs, exactly the online ones are measured and have rings" {
	[[ $KERNEL == 6.12 ]] || skip "this machine takes minutes to boot, so only 6.12 has it"
	# With so many CPUs to emulate, a step of the boot can outlast the usual watchdog.
	guest --clock parallel --cpus 130 --append "maxcpus=1 watchdog_thresh=60" --timeout 600 <<-'EOF'
		# By the kernel's list of allocations: a ring of 128 KiB and its header are 33 pages.
		count_rings() {
			grep -c '\[latmon\].* pages=33 .*user' /proc/vmallocinfo >$1.json
		}
		cd /sys/devices/system/cpu
		echo 1 >cpu2/online
		echo 1 >cpu70/online
		cp possible online "$OUT"
		cd "$OUT"
		load_latmon period_us=100000
		start hist.json latmon hist --json --period 100ms
		start all.jsonl latmon events --json --period 0 --ring-size 128K
		count_rings at_first
		echo 1 >/sys/devices/system/cpu/cpu129/online
		count_rings later
		start events.jsonl latmon events --json --period 0 -C 129
		start dump.txt cat /dev/latmon
		for cpu in 70 129; do
			latmon-load wait --time 50ms --prio 10 --cpu $cpu --peer-cpu $cpu >victim_$cpu.json
		done
		stop_cat dump 'cpu=129 .*comm=wait '
		latmon-top -b -n 1 -d 0.1 --period 0 >top.txt
		stop hist all events
	EOF
	[[ $(<possible) == 0-129 && $(<online) == 0,2,70 ]]
	check '[$at_first, $later] | is([3, 4])'
	# In real time the hog may come before the victim is asleep, so its wait is of either kind.
	check '$hist | (.cpus | is("0,2,70,129")), ([.per_cpu[].cpu] | is([0, 2, 70, 129])),
		(.per_cpu[].tick.count | at_least(1)),
		(cpu(70, 129) | [.wakeup, .preempted | .max_ns] | max | at_least(45 | ms))'
	check '$events | (waits | map(.cpu) | unique | is([129])),
		(waits | map(select(.tid == $victim_129.tid).wait_ns) | max | at_least(45 | ms))'
	check '$dump | records | (.[0].cpus | is("0,2,70,129")),
		(waits | map(select(.tid == $victim_70.tid)) | max_by(.wait_ns).cpu | is(70))'
	check '$top | mentions("0,2,70,129")'
}
