#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Suspend to RAM. A guest that was resumed from a saved state does not wake, so this one boots.

load ../guest/guest

# heading_of FILE NAME: the seconds since 1970 in the heading over a task's first outlier.
heading_of() {
	date -u +%s -d "$(awk -F '[][]' -v name="$2" '/^\[/ { heading = $2 }
		index($0, name) { print heading; exit }' "$1")"
}

@test "a 10 s suspend is no wait and no missed tick, and wall times are right after it" {
	[[ $KERNEL != 7.3 ]] || skip "the serial port for the verdict is dead after a suspend, with or without latmon"
	guest --clock parallel --cold --timeout 900 <<-'EOF'
		# 9p does not survive a suspend. The results' share is set up afresh, and the others hidden.
		suspend_for() {
			local driver=/sys/bus/virtio/drivers/9pnet_virtio tag device

			for tag in $driver/virtio*/mount_tag; do
				[[ $(tr -d '\0' <$tag) != job ]] || device=${tag%/*}
			done
			/boot/mount -o bind /resident/usr /usr
			/boot/mount -o bind /resident/etc /etc
			/boot/umount /run/job
			echo ${device##*/} >$driver/unbind
			echo deep >/sys/power/mem_sleep
			echo +$1 >/sys/class/rtc/rtc0/wakealarm
			echo mem >/sys/power/state
			echo ${device##*/} >$driver/bind
			/boot/mount -t 9p -o trans=virtio,version=9p2000.L job /run/job
		}
		# wait_as NAME: NAME_wall.jsonl has the wall clock's seconds before and after.
		wait_as() {
			echo $EPOCHSECONDS >$1_wall.jsonl
			latmon-load wait --time 50ms --prio 10 --name $1 >$1.json
			echo $EPOCHSECONDS >>$1_wall.jsonl
			await ${pid[live]} grep -q $1 live.txt
			await ${pid[events]} grep -q $1 events.jsonl
		}
		export TZ=UTC0
		load_latmon
		options=(--period 100ms --threshold 40ms)
		start hist.json latmon hist --json --period 100ms
		start events.jsonl latmon events --json "${options[@]}"
		start live.txt latmon events "${options[@]}"
		start record.txt latmon record -o run.cap "${options[@]}"
		# Its timer falls due while the machine sleeps.
		cyclictest -q -c 1 -p 20 -i 500000 --default-system &>/dev/null &
		wait_as early
		# So that the recorder has seen that.
		sleep 2
		suspend_for 14
		wait_as later
		timers timers
		stop hist events live record
	EOF
	# The records' clock stood still for that long.
	check '($later_wall[0] - $early_wall[1]) - ($later.ran_ns - $early.ran_ns) / 1e9 | at_least(5)'
	check '$hist | .wakeup, .preempted, .timer_delay, .tick | .max_ns | below(5000 | ms)'
	check '$hist | (.duration_ns / .period_ns + 1) as $periods | cpu(0, 1).tick | .count + .missed |
		between(1; $periods)'
	check '$timers[0, 1] | at_least(4)'

	TZ=UTC0 report run.cap --view events >saved.txt
	report run.cap --view events --json >replayed.jsonl
	for name in early later; do
		for file in live.txt saved.txt; do
			check "$(heading_of $file $name) | between(\$${name}_wall[0]; \$${name}_wall[1])"
		done
	done
	check '$events, $replayed | map(select(.realtime_ns and .time_ns <= $later.ran_ns)) | last |
		(.realtime_ns + $later.ran_ns - .time_ns) / 1e9 | between($later_wall[0]; $later_wall[1] + 1)'
}
