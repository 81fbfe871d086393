#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon.service as it is shipped, with systemd as the guest's first process.
# shellcheck disable=SC2016 # jq expands these

load guest

# holds NAME CAPABILITY...: NAME.txt, a copy of /proc/PID/status, permits exactly these.
holds() {
	local -A bits=([DAC_READ_SEARCH]=2 [SYS_PTRACE]=19 [PERFMON]=38 [CHECKPOINT_RESTORE]=40)
	local name mask=0

	for name in "${@:2}"; do
		mask=$((mask | 1 << bits[$name]))
	done
	check "\$$1 | capture(\"CapPrm:\\\\s*(?<mask>.*)\").mask | is(\"$(printf %016x $mask)\")"
}

@test "the service loads the module, serves, and names other users' frames in its captures" {
	[[ $KERNEL != *-arm64 ]] || skip "that guest has no systemd"
	guest --systemd --clock parallel --cpus 1 --timeout 300 <<-'EOF'
		. "$SOURCE/tests/guest/serve.bash"
		. "$SOURCE/tests/guest/service.bash"
		lift_rt_limit
		install_service
		start_service ''
		scrape plain_page
		cp /proc/$service/status plain.txt
		systemctl stop latmon

		mkdir -p /sys/fs/cgroup/victims /opt /home/user
		printf '%s\n' '#!/bin/sh' 'cat /proc/self/status >/var/lib/latmon/part' \
			'mv /var/lib/latmon/part /var/lib/latmon/program.txt' >/opt/program
		chmod +x /opt/program
		for file in /opt/{public,upgraded} /home/user/private; do
			cp "$(command -v latmon-subject)" $file
		done
		chown -R 1234 /home/user
		chmod 700 /home/user /home/user/private
		start_service '--trigger 900ms --kind wakeup --cgroup /victims --before 60s
			--capture-dir /var/lib/latmon --on-capture /opt/program'
		for file in /opt/{public,upgraded} /home/user/private; do
			(
				echo 0 >/sys/fs/cgroup/victims/cgroup.procs
				exec setpriv --reuid 1234 --regid 1234 --clear-groups $file burn=400 stop
			) &
			await $! is_stopped $!
		done
		rm /opt/upgraded
		latmon-load wait --time 1s --prio 10 --cgroup victims >victim.json
		await $service test -e /var/lib/latmon/program.txt
		scrape page
		cp /proc/$service/status recorder.txt
		systemctl stop latmon
		systemctl show -P Result latmon >result.txt
		captures=(/var/lib/latmon/spike-*)
		cp "${captures[0]}" spike.latmon
		cp /var/lib/latmon/program.txt .
		cp /proc/1/comm init.txt
	EOF
	[[ $(<init.txt) == systemd && $(<result.txt) == success ]]
	promtool check metrics <plain_page.prom
	grep -q '^latmon_captures_total [1-9]' page.prom
	report spike.latmon --view profile --json >profile.json
	check '"public", "private", "upgraded" | . as $comm | $profile |
		self_ns($comm; "hot") | at_least(30 | ms)'
	holds recorder PERFMON SYS_PTRACE DAC_READ_SEARCH CHECKPOINT_RESTORE
	holds plain PERFMON
	holds program PERFMON
}
