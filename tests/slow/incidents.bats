#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The guide's five incidents of Redis under systemd, against the accounts of the kernel and of Redis.
# shellcheck disable=SC2016 # jq expands them

load ../guest/guest

incident() {
	[[ $KERNEL != *-arm64 ]] || skip "that guest has no systemd"
	guest --systemd --cpus 1 --timeout 600 <<-EOF
		. "\$SOURCE/tests/slow/incidents.bash"
		load_latmon
		$(cat)
	EOF
	head -n 10 summary.txt | tee first.txt
	head -n 10 events.txt | tee live.txt
	report redis.latmon --json >result.json
}

# blames REGEX: the summary's first line has it, and so have the first ten of latmon events.
blames() {
	check '($first | test("^(Process )?redis-server [0-9]+ lost the most.*'"$1"'")), ($live | test("'"$1"'"))'
}

# lost_as_much_as TRUTH: Redis lost the most, and its main culprit took that long, within a tenth.
lost_as_much_as() {
	check '$result.lost_most | (.pid | is($server)), (.culprits[0].ns | near('"$1; $1"' / 10))'
}

@test "a quota" {
	incident <<-'EOF'
		account() { awk '$1 == "throttled_usec" { print $2 }' $REDIS/cpu.stat; }
		start_redis '' CPUQuota=10%
		compute 2
		diagnose '' compute 50
	EOF
	blames 'CPU quota of /system.slice/redis.service'
	check '$first, $live | mentions("remedy: raise the quota (cpu.max, now 10 ms in every 100 ms)")'
	[[ $(cat summary.txt events.txt | grep -c remedy:) == 2 ]]
	lost_as_much_as '($account | us)'
}

@test "a noisy neighbour" {
	incident <<-'EOF'
		account() { awk '{ print $2 }' /proc/$(<server.json)/schedstat; }
		start_redis '' CPUWeight=100
		compute 2
		start_unit batch "$(command -v latmon-load) hog --name encoder" CPUWeight=1000
		diagnose '' compute 40
	EOF
	blames 'task +encoder .*/system.slice/batch.service'
	lost_as_much_as '$account'
}

@test "fsync on a slow disk" {
	needs_mount_disk
	incident <<-'EOF'
		account() { awk '{ print $42 }' /proc/$(<server.json)/stat; }
		echo 1 >/proc/sys/kernel/task_delayacct
		mount_disk 25000
		start_redis '--dir /disk --appendonly yes --appendfsync always'
		requests 2 incr count
		diagnose '' requests 30 incr count
	EOF
	blames 'in fdatasync'
	check '$result.lost_most.culprits | map(select(.cause == "io" and .syscall == "fdatasync")) |
		only.ns | near($account * 10 | ms; $account | ms)'
}

@test "memory.high" {
	incident <<-'EOF'
		# Without a program, behind which Redis would have a wait to report first.
		account() { [[ $(<$REDIS/memory.pressure) =~ total=([0-9]+) ]] && echo ${BASH_REMATCH[1]}; }
		start_redis '' MemoryHigh=32M
		# Until the kernel has held it up for a second.
		grow() {
			local key=0

			while (($(account) < 1000000)); do
				ask setrange key$((key++)) 200000 x
			done
		}
		diagnose '' grow
	EOF
	blames 'memory.high of /system.slice/redis.service'
	check '$first, $live | mentions("remedy: raise memory.high of /system.slice/redis.service (now 32 MiB)")'
	check '$result.lost_most.culprits | map(select(.cause == "memory").ns) | add |
		near($account | us; $account / 10 | us)'
}

@test "BGSAVE" {
	incident <<-'EOF'
		account() { echo 0; }
		save() {
			requests 20 ping
			ask bgsave
			requests 20 ping
		}
		start_redis ''
		ask debug populate 100000 key 1000
		diagnose '--deadline 2ms' save
		redis-cli info stats | sed -n 's/^latest_fork_usec:\([0-9]*\).*/\1/p' >fork.json
	EOF
	check '$first | test("^[0-9]+ cycles? missed the deadline. redis-server ")'
	check '$first, $live | test("running +redis-server [0-9]+ ran in clone\n +in .*copy_process")'
	# The child can take the CPU before Redis has read its clock.
	check '$result.worst_cycle | (.delay_ns | at_least($fork | us)),
		(time_of(.cause == "running") | between($fork / 2 | us; $fork * 1.1 | us))'
}

@test "a unit is still followed after systemd has restarted it" {
	guest --systemd --cpus 1 --timeout 600 <<-'EOF'
		. "$SOURCE/tests/slow/incidents.bash"
		load_latmon
		start_redis ''
		start hist.json latmon hist --json --by process --cgroup redis.service
		systemctl restart redis
		systemctl show -P MainPID redis >second.json
		await "$(<second.json)" grep -q '0100007F:18EB 0*:0000 0A' /proc/net/tcp
		exec {redis}<>/dev/tcp/127.0.0.1/6379
		requests 100 ping
		stop hist
	EOF
	check '($second != $server), ($hist.per_process | map(select(.pid == $second)) | only | wait_count | at_least(100))'
}
