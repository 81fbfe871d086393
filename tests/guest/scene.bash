# SPDX-License-Identifier: GPL-2.0
# The guest's side of a test: what a scene can use. Any failing command fails the test.
#
# Under icount an idle guest's clock leaps ahead, also while it waits for the host's files. So wait
# for a condition, never for a time, and leave hangs to the runner's timeout.

set -eEuo pipefail
trap 'echo "scene: status $? from: $BASH_COMMAND" >&2' ERR

# shellcheck disable=SC2034 # for scenes
SOURCE=$PWD
cd "$OUT"
declare -A pid
# Nothing ever comes from this pipe.
exec {silent}<> <(:)

# load_latmon [PARAMETER]...
load_latmon() {
	/boot/insmod "$LATMON_KO" "$@"
}

load_test_module() {
	/boot/insmod "$LATMON_TEST_KO"
}

# load_disk MICROSECONDS [PARAMETER]...: makes /dev/nullb0, which takes that long for each request.
load_disk() {
	modprobe -C /dev/null -d "${LATMON_KERNEL_DIR:?}/root" null_blk gb=1 irqmode=2 \
		completion_nsec=$(($1 * 1000)) "${@:2}"
}

# mount_disk MICROSECONDS: ext4 on such a disk, at /disk.
mount_disk() {
	load_disk "$1" memory_backed=1
	# Which of these are modules differs between kernels.
	modprobe -C /dev/null -d "$LATMON_KERNEL_DIR/root" -qa crc32c_generic libcrc32c ext4 || true
	mkfs.ext4 -q -E lazy_itable_init=0,nodiscard /dev/nullb0 32M
	mkdir /disk
	mount -t ext4 /dev/nullb0 /disk
}

# preempt_model none|voluntary|full
preempt_model() {
	echo "$1" >/sys/kernel/debug/sched/preempt
}

# After the module is unloaded, on the debug kernel: what it left is reported, and fails the scene.
# A leak counts once it is five seconds old and has stayed the same between two scans.
scan_for_leaks() {
	local kmemleak=/sys/kernel/debug/kmemleak

	[[ -e $kmemleak ]] || return 0
	sleep 6
	echo scan >$kmemleak
	echo scan >$kmemleak
	! grep . $kmemleak >&2
}

# That also empties KASAN's quarantine.
shrink_slabs() {
	local shrink

	for shrink in /sys/kernel/slab/*/shrink; do
		[[ -L ${shrink%/*} ]] || echo 1 >"$shrink"
	done
}

# set_fair_server DIRECTORY FILE NS: from the server's own CPU. On an idle one it has stopped, and
# 6.12's dl_server_stop() then warns.
set_fair_server() {
	taskset -c "${1##*cpu}" echo "$3" >"$1/$2"
}

# Let real-time tasks keep their CPUs. From 6.12 the fair server can otherwise cut in at any time.
lift_rt_limit() {
	local server

	[[ $(</proc/sys/kernel/sched_rt_runtime_us) != -1 ]] || return 0
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	for server in /sys/kernel/debug/sched/fair_server/cpu*; do
		[[ ! -d $server ]] || set_fair_server "$server" runtime 0
	done
}

# set_rt_limit SHARE PERIOD: leave SHARE ms in every PERIOD ms of CPU 0 to ordinary tasks.
set_rt_limit() {
	local server=/sys/kernel/debug/sched/fair_server/cpu0

	if [[ -d $server ]]; then
		set_fair_server $server runtime $(($1 * 1000000))
		set_fair_server $server period $(($2 * 1000000))
	else
		echo $((($2 - $1) * 1000)) >/proc/sys/kernel/sched_rt_runtime_us
		echo $(($2 * 1000)) >/proc/sys/kernel/sched_rt_period_us
	fi
}

# set_tiny_quota CGROUP: 1 ms a second. Periods begin at a random time, so a short one comes first,
# after which the next refill is a second away.
set_tiny_quota() {
	echo 1000 1000 >"/sys/fs/cgroup/$1/cpu.max"
	echo 1000 1000000 >"/sys/fs/cgroup/$1/cpu.max"
}

# A move between cgroups must not wait for RCU, whose thread a hog can starve. In Linux 5 none does.
favor_cgroup_moves() {
	[[ $(uname -r) == 5.* ]] || mount -o remount,favordynmods /sys/fs/cgroup
}

# Keeps this shell on CPU 0, and kcompactd, which ignores nohz_full. On PREEMPT_RT its timer of 500 ms
# would restart the tick for good under a real-time hog, so that runs out first.
keep_to_cpu0() {
	taskset -p 1 $$ >/dev/null
	taskset -p 1 "$(pgrep -x kcompactd0)" >/dev/null
	nap 0.6
}

# nap SECONDS: sleep without a fork, which under the sanitizers keeps a CPU busy for tens of ms.
nap() {
	read -rt "$1" -u "$silent" || true
}

# spin_for MILLISECONDS: keep the CPU in this shell, with its policy and cgroup.
spin_for() {
	local end=$((${EPOCHREALTIME/.} + $1 * 1000))

	while ((${EPOCHREALTIME/.} < end)); do :; done
}

# await PID CONDITION...: wait until the condition holds, which it never will once PID is gone.
await() {
	until "${@:2}"; do
		kill -0 "$1" 2>/dev/null || "${@:2}" || return
		nap 0.01
	done
}

# status_field PID NAME: sets $REPLY to a field of /proc/PID/status.
status_field() {
	[[ $(<"/proc/$1/status") =~ $'\n'$2:[[:space:]]+([^[:space:]]+) ]] && REPLY=${BASH_REMATCH[1]}
}

# sleeps_in PID REGEX: whether it is off the CPU, in such a function. Its state changes a moment
# before that. 5.10's wchan is always 0, because it needs frame pointers.
sleeps_in() {
	if [[ $(</proc/sys/kernel/osrelease) != 5.10.* ]]; then
		[[ $(<"/proc/$1/wchan") =~ $2 ]]
	else
		status_field "$1" State && [[ $REPLY != R && $(<"/proc/$1/stack") =~ $2 ]]
	fi
}

is_stopped() {
	sleeps_in "$1" do_signal_stop
}

# A reader has started measuring once it has the device open and sleeps, waiting for news. Other
# sleeps, such as for a page of its own code, can come before the start.
is_measuring() {
	local fd

	for fd in "/proc/$1/fd/"*; do
		if [[ $fd -ef /dev/latmon ]]; then
			sleeps_in "$1" 'poll|latmon_stream_read'
			return
		fi
	done
	return 1
}

# start FILE COMMAND...: run a reader with its output in FILE, and return once it is measuring.
# ${pid[NAME]} is its process, NAME being FILE without the extension.
start() {
	# A shell without job control would have it ignore SIGINT.
	(trap - INT && exec "${@:2}") >"$1" &
	pid[${1%.*}]=$!
	await $! is_measuring $!
}

# stop NAME...: interrupt readers, which must then succeed.
stop() {
	local name

	for name; do
		kill -INT "${pid[$name]}"
		wait "${pid[$name]}"
	done
}

# start_hog NAME [OPTION]...: return once a hog of that name runs. ${pid[NAME]} is its process.
start_hog() {
	latmon-load hog --name "$@" &
	pid[$1]=$!
	await $! grep -qx "$1" /proc/$!/comm
}

# hold NAME SCENE [OPTION]...: get a latmon-load ready, stopped, so that a filter can name
# ${pid[NAME]}. Its report will be NAME.json.
hold() {
	latmon-load "${@:2}" --hold >"$1.json" &
	pid[$1]=$!
	await $! is_stopped $!
}

switches_of() {
	local voluntary

	status_field "$1" voluntary_ctxt_switches
	voluntary=$REPLY
	status_field "$1" nonvoluntary_ctxt_switches
	REPLY=$((voluntary + REPLY))
}

# play NAME: let a held load play its scene, after which it is stopped again. NAME_switches.json is
# how often it was switched out meanwhile, by the counters behind getrusage(). It began and ended off
# the CPU, so that is also exactly how often it waited for one.
play() {
	local before

	switches_of "${pid[$1]}"
	before=$REPLY
	kill -CONT "${pid[$1]}"
	await "${pid[$1]}" test -s "$1.json"
	await "${pid[$1]}" is_stopped "${pid[$1]}"
	switches_of "${pid[$1]}"
	echo $((REPLY - before)) >"$1_switches.json"
}

# attempt NAME COMMAND...: run a command that may fail. NAME.json has its status, NAME_out.txt and
# NAME_err.txt what it printed.
attempt() {
	local status=0

	"${@:2}" >"$1_out.txt" 2>"$1_err.txt" || status=$?
	echo $status >"$1.json"
}

# stall KIND TIME CPU: stall a CPU through the test module. stall.json has the true times.
stall() {
	latmon-load stall --kind "$1" --time "$2" --cpu "$3" --prio 90 >/dev/null
	echo "$(</sys/kernel/debug/latmon_test/stall)" >stall.json
}

# stop_cat NAME PATTERN: end a cat that start() began, once NAME.txt has a line with the pattern.
stop_cat() {
	await "${pid[$1]}" grep -q "$2" "$1.txt"
	kill "${pid[$1]}"
	wait "${pid[$1]}" || (($? == 143))
}

# How many pages of 4 KiB latmon holds, by the kernel's own account.
held_pages() {
	awk '/\[latmon\]/ { sum += $2 / 4096 } END { print sum + 0 }' /proc/vmallocinfo
}

# timers NAME: NAME.json is an array of how many hrtimers latmon has on each online CPU. A listing
# skips or repeats a timer if one expires meanwhile, so this is the rounded mean of nine.
timers() {
	local list=/proc/timer_list

	/boot/awk 'FNR == 1 { cpus = 0 } /^cpu:/ { cpu = cpus++ } /latmon_/ { count[cpu]++ }
		END { for (i = 0; i < cpus; i++) printf "%s%d", i ? "," : "[", count[i] / 9 + 0.5
			print "]" }' $list $list $list $list $list $list $list $list $list >"$1.json"
}

# interrupt_rate CPU: prints how many interrupts it takes a second, while this sleeps for ten.
interrupt_rate() {
	local count='NR > 1 && NF > 2 { sum += $(cpu + 2) } END { print sum }' before

	before=$(/boot/awk -v cpu="$1" "$count" /proc/interrupts)
	/boot/sleep 10
	echo $((($(/boot/awk -v cpu="$1" "$count" /proc/interrupts) - before) / 10))
}
