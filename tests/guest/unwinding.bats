#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# User stacks of Debian's own programs, which have no frame pointers.

load guest
load profile

# bats test_tags=core
@test "a shell's samples reach its start, also with a container's own libraries, unless it may not trace" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		work='secret=hunter2-hunter2; f() { ((n++)); }; while ((n < 5000)); do f $secret; done'
		mkdir /tmp/root
		# shellcheck disable=SC2046
		cp --parents $(ldd /usr/bin/bash | grep -o '/[^ ]*') /tmp/root
		cp /usr/bin/bash /tmp/root/boxed
		echo "$work" >/tmp/root/work
		latmon record --samples -o host.cap -- bash /tmp/root/work
		latmon record --samples -o boxed.cap -- unshare --mount --pid --fork chroot /tmp/root /boxed /work
		# Debian's programs for arm64 do have frame pointers.
		latmon record --samples -o own.cap -- frameless turns=5
		attempt denied setpriv --bounding-set -sys_ptrace,-sys_admin \
			latmon record --samples -o denied.cap -- frameless turns=5
	EOF
	view host profile
	view boxed profile
	view own profile
	report denied.cap --view profile --json >limited.json
	# The time before main() is mostly the kernel's.
	check '($host | share_in("bash"; "main")), ($boxed | share_in("boxed"; "main")) |
		at_least(0.75), timing(at_least(0.9))'
	check '($own | share_in("frameless"; "take_turns") | at_least(0.7), timing(at_least(0.95))),
		($limited | share_in("frameless"; "take_turns") | below(0.5))'
	# There the register keeps what libc left in it, so the stack lacks callers but seems whole.
	[[ $KERNEL == *-arm64 ]] || check '$denied_err | mentions("CAP_SYS_PTRACE")'
}

@test "a stall and a slow cycle of Redis have its commands in their stacks" {
	needs_mount_disk
	guest --cpus 1 <<-'EOF'
		. "$SOURCE/tests/guest/servers.bash"
		load_latmon
		mount_disk 30000
		# Reading debug files from the host can take longer than a stall waits for its names.
		[[ ! -d /usr/lib/debug ]] || mount -t tmpfs none /usr/lib/debug
		start_redis --dir /disk --enable-debug-command yes
		warm_up
		start events.jsonl latmon events --json --deadline 10ms --tid ${pid[redis]}
		sleep 0.5
		for command in 'debug populate 30000' save; do
			printf '%s\r\n' "$command" >&"$redis"
			read -r -u "$redis"
		done
		sleep 1
		stop events
	EOF
	check '$events | (stalls | map(select(.syscall == "fsync")) | first | functions |
			test("fsync .*saveCommand .*aeMain main")),
		(map(select(.type == "cycle")) | first.causes[0] | functions | test("debugCommand .*aeMain main"))'
}
