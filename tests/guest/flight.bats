#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon record --trigger.

load guest
load flight

# delays DIRECTORY: DIRECTORY.json has the worst wakeup of each capture there, in whole ms.
delays() {
	local file

	for file in "$1"/spike-2*.latmon; do
		report "$file" --json
	done | jq -s 'map(.wakeup.max_ns / 1e6 | floor)' >"$1.json"
}

@test "three spikes give three captures with their lead-up, and the calm between costs nothing" {
	three_spikes 10
	check_three_spikes
}

@test "the caps keep the worst, and neither a full disk, a program nor starvation stops it" {
	guest --cpus 1 <<-EOF
		$SPIKE
	$(cat <<-'SCENE'
		load_latmon
		lift_rt_limit
		mkdir /sys/fs/cgroup/victims
		fly() {
			start record.txt latmon record --trigger 10ms --before 50ms --kind wakeup --period 0 \
				--cgroup /victims "$@"
		}
		hog() { spike "victim$1" wait --time "$1ms" --cgroup victims; }
		said() { await ${pid[record]} grep -q "$2" "$1.txt"; }

		# The program fails at first, and hangs after that.
		odd='/tmp/full/a b;$(touch pwned)`touch pwned`*'
		printf '%s\n' '#!/bin/sh' 'printf "%s\n" "$#" "$@" >>given.txt' \
			'[ -e /tmp/hang ] || exit 7' 'exec /boot/sleep 10000000' >/tmp/program
		chmod +x /tmp/program
		mkdir /tmp/full
		mount -t tmpfs -o size=256k none /tmp/full
		fly -o "$odd" --capture-gap 0 --on-capture /tmp/program 2>disk_said.txt
		attempt second latmon record --trigger 1s -o "$odd"
		cat /dev/zero >/tmp/full/filler 2>/dev/null || true
		hog 16
		said disk_said 'No space left'
		[[ -z $(ls -A "$odd") ]]
		rm /tmp/full/filler
		hog 11
		said disk_said 'status 7'
		touch /tmp/hang
		hog 12
		await ${pid[record]} /boot/awk 'END { exit NR < 4 }' given.txt
		hog 13
		children=$(</proc/${pid[record]}/task/${pid[record]}/children)
		await ${pid[record]} /boot/awk 'END { exit NR < 6 }' given.txt
		stop record
		for child in $children; do [[ ! -e /proc/$child ]]; done
		printf '1\n%s\n' "$odd"/* >wanted.txt
		cp -r "$odd" disk
		[[ ! -e pwned ]]

		fly -o paced --capture-gap 1000h 2>paced_said.txt
		for ms in 14 11 16 20 18; do hog $ms; done
		ls paced >early.txt
		stop record

		cp -r paced capped
		cp paced/*-14*us.latmon capped/mine.latmon
		cp capped/mine.latmon capped/spike-19980101T000000.000000Z-99000us.latmon
		echo precious >capped/spike-19990101T000000.000000Z-1us.latmon
		fly -o capped --capture-gap 0 --max-captures 2 2>capped_said.txt
		for ms in 17 15; do hog $ms; done
		stop record

		fly -o /tmp/spaced --capture-gap 3s
		for ms in 11 15; do hog $ms; done
		/boot/sleep 3
		await ${pid[record]} is_measuring ${pid[record]}
		stat -c %.3Y /tmp/spaced/* >saved_at.jsonl
		stop record

		hold flood pingpong --count 2000 --prio 20 --peer-cpu 0
		fly -o starved --ring-size 128K --after 1m
		kill -STOP ${pid[record]}
		latmon-load wait --time 30ms --prio 10 --cgroup victims >late.json
		play flood
		kill -CONT ${pid[record]}
		stop record

		attempt judged_status latmon record -o judged --trigger 10ms --kind wakeup --period 0 --fail-over 11ms -- \
			latmon-load wait --time 12ms --prio 10
	SCENE
	)
	EOF
	for directory in disk paced capped judged; do delays $directory; done
	check '($disk | is([11, 12, 13])), ($given | is($wanted))'
	check '$disk_said | mentions("captures: 3 written, 1 failed"),
		([scan("killed .* still running")] | length | is(2))'
	check '($second | is(1)), ($second_err | mentions("another flight recorder"))'
	check '($paced | is([14, 20])), ($early | split("\n") | length | is(2))'
	check '($capped | is([20, 17])), ($capped_said | mentions("left out a spike of 15"))'
	[[ -s capped/mine.latmon && $(cat capped/spike-1999*) == precious ]]
	check '$saved_at | .[1] - .[0] | at_least(2.9)'
	views late starved/*
	check '$late_summary.worst_wait.wait_ns | agrees_with($late.wait_ns)'
	check '$late_summary.capture.lost | at_least(3000)'
	shows_lead_up late hog '$late.hog_tid'
	check '($judged_status | is(2)), ($judged | is([12]))'
}
