# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # ./run sets $HERE, and the topics read the rest
# For the topics that overload a guest's only CPU. A load is frozen except while it is measured,
# since a tool would take minutes to start beside it.

# shellcheck source=tests/guest/crowds.bash
. "$HERE/../guest/crowds.bash"

CROWD=/sys/fs/cgroup/crowd
CYCLES=${BENCH_CYCLES:-5000}

# The name of the tasks that suffer under each load, and how many tasks it has.
declare -A victim=([nice]=meek [idle]=meek [quotas]=tenant [herd]=herd [busy]=busy
	[hackbench]=hackbench [pairs]=pair [locks]=tangle)
declare -A task_count=([nice]=5 [idle]=5 [quotas]=200 [herd]=2000 [busy]=500 [hackbench]=400
	[pairs]=400 [locks]=50)

is_picked() {
	[[ " ${2:-$1} " == *" $1 "* ]]
}

has_tasks() {
	[[ -e $CROWD ]] && (($(cat $CROWD/cgroup.threads $CROWD/*/cgroup.threads 2>/dev/null |
		grep -c .) >= $1))
}

freeze_load() {
	echo 1 >$CROWD/cgroup.freeze
	await $$ grep -q 'frozen 1' $CROWD/cgroup.events
}

thaw_load() {
	echo 0 >$CROWD/cgroup.freeze
}

# with_load NAME COMMAND...: sets $load, and runs the command, unless BENCH_LOADS leaves it out.
with_load() {
	local load=$1 leader

	is_picked "$load" "${BENCH_LOADS:-}" || return 0
	(crowd "$load") &>/dev/null &
	leader=$!
	await $leader has_tasks "${task_count[$load]}"
	# After each thaw its first process would go through all its children, with preemption off.
	[[ $load != hackbench ]] || echo $leader >/sys/fs/cgroup/cgroup.procs
	sleep 0.1
	freeze_load
	"${@:2}"
	{ kill -KILL $leader && wait $leader; } 2>/dev/null || true
	echo 1 >$CROWD/cgroup.kill
	await $$ grep -q 'populated 0' $CROWD/cgroup.events
	find $CROWD -depth -type d -delete
	echo -cpu >/sys/fs/cgroup/cgroup.subtree_control
}

# launch_fair FILE READY COMMAND...: at ordinary priority, as a user would.
launch_fair() {
	launch "$1" "$2" chrt -o 0 "${@:3}"
}

# Beside the load. Sets $longest. Its interval drifts across the ticks, and meets each phase.
run_cyclictest() {
	local cycles=$CYCLES

	# One wait under SCHED_IDLE takes seconds.
	[[ $load != idle ]] || cycles=$((6 * CYCLES))
	# What a tool's start or stop has left to the kernel's threads is done by then.
	sleep 3
	thaw_load
	sleep 0.1
	longest=$(cyclictest --quiet --nsecs --mlockall --priority 99 --interval 199 \
		--loops "$cycles" | sed -n 's/.*Max: *//p')
	freeze_load
}

# Or this shell would wait its turn in the load.
chrt -fp 60 $$
