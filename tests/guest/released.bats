#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The first release's programs on this module, and their files in these tools.
# shellcheck disable=SC2016 # jq and the guest expand these

load guest

setup() {
	RELEASED=$(cd "$ROOT" && realpath "${BUILD:-build}")/released
	[[ ! -e $RELEASED/absent.txt ]] || skip "$(<"$RELEASED/absent.txt")"
	[[ $KERNEL != *-arm64 ]] || skip "the release is built only for this machine"
}

# scene [CPUS]: one in which latmon, latmon-top and ring-reader are the released ones.
scene() {
	guest --cpus "${1:-1}" <<-EOF
		. "\$SOURCE/tests/guest/serve.bash"
		. "\$SOURCE/tests/guest/netlink.bash"
		cp /host${RELEASED@Q}/bin/* /run/bin
		[[ \$(latmon --version) == 'latmon 0.1.0' ]]
		load_latmon
		lift_rt_limit
		preload
		$(cat)
	EOF
}

# by_both NAME FILE VIEW: old_NAME and new_NAME are that view in JSON, by each release's tools.
by_both() {
	local extension=json

	[[ $3 != events ]] || extension=jsonl
	"$RELEASED/bin/latmon" report "$2" --view "$3" --json >"old_$1.$extension"
	report "$2" --view "$3" --json >"new_$1.$extension"
}

# metrics NAME: NAME.json gets the samples of NAME.prom.
metrics() {
	promtool check metrics <"$1.prom"
	jq -Rn '[inputs | capture("^latmon_(?<key>.*) (?<value>[0-9.]+)$") | .value |= tonumber] |
		from_entries' "$1.prom" >"$1.json"
}

@test "each released reader sees a wait as its victim did, and the new tools read their files" {
	scene <<-'EOF'
		hold victim wait --time 30ms --prio 10
		listen alerts.jsonl --json
		start hist.json latmon hist --json -p ${pid[victim]}
		start events.jsonl latmon events --json --alert -p ${pid[victim]}
		start record.txt latmon record -o run.latmon --samples --switches --syscalls
		start flight.txt latmon record -o spikes --trigger 20ms --before 100ms -p ${pid[victim]}
		start serve.txt latmon serve -p ${pid[victim]}
		start top.txt latmon-top -b -d 3600 -w 160 --view culprits -p ${pid[victim]}
		start reader.txt ring-reader
		start dump.txt cat /dev/latmon
		read -r _ before _ </proc/${pid[victim]}/schedstat
		play victim
		read -r _ after _ </proc/${pid[victim]}/schedstat
		echo $((after - before)) >waited.json
		await ${pid[flight]} compgen -G 'spikes/spike-*' >/dev/null
		await ${pid[alerts]} grep -q hog alerts.jsonl
		scrape page
		latmon status --json >status.json
		echo ${pid[events]} >owner.json
		stop hist events record flight serve top reader alerts
		stop_cat dump "type=wait.* tid=${pid[victim]} "
	EOF
	metrics page
	by_both events run.latmon events
	by_both hist run.latmon hist
	by_both threads run.latmon threads
	by_both profile run.latmon profile
	by_both spike spikes/spike-* events
	by_both dump dump.txt events
	for view in summary culprits page blocked timeline syscalls; do
		"$RELEASED/bin/latmon" report run.latmon --view $view >/dev/null
		report run.latmon --view $view >/dev/null
	done
	check '$status.monitors | (length | is(8)), (map(select(.owner.pid == $owner)) | only |
		[.state, .filter[0].id, .lost] | is(["running", $victim.tid, 0]))'
	check '$top | mentions("task hog")'
	check '$reader | records | (waits | length) as $read | last | [.produced, .lost] | is([$read, 0])'

	check '$hist.wakeup.max_ns, $page["recent_max_seconds{kind=\"wakeup\"}"] * 1e9 |
		agrees_with($victim.wait_ns)'
	check '$page["outlier_delay_seconds_total{cause=\"task\"}"] * 1e9 | accounts_for($victim.wait_ns)'
	check '$events, $alerts, $old_events, $new_events, $old_spike, $new_spike, $old_dump, $new_dump |
		wakeups_of($victim.tid) | max_by(.wait_ns) | (.wait_ns | agrees_with($victim.wait_ns)), adds_up,
		(.causes[0].tid | is($victim.hog_tid)),
		(time_of(.cause == "task" and .tid == $victim.hog_tid) | accounts_for($victim.wait_ns))'
	check '$reader | records | waits | map(select(.tid == $victim.tid)) | max_by(.delay_ns) |
		(.delay_ns | agrees_with($victim.wait_ns)), (.culprit_tid | is($victim.hog_tid))'
	check '$new_hist.wakeup | [.count, .max_ns] | is($old_hist.wakeup | [.count, .max_ns])'
	# The victim also waits while its hog starts, which only the kernel's own sum has.
	check '$old_threads, $new_threads | .threads | map(select(.tid == $victim.tid)) | only |
		.holders[0] | (.tid | is($victim.hog_tid)),
		(.ns | timing(between($victim.wait_ns - (50 | us); $waited + (50 | us))))'
	check '$old_profile, $new_profile | [nodes_of("hog").self_ns] | add |
		at_least(1), timing(near($victim.wait_ns; 3 | ms))'
}

# It gives up on an attempt in which the module's thread preempts the victim, as it can on one CPU.
@test "the released self-test agrees" {
	scene 2 <<-'EOF'
		latmon doctor --self-test --json >doctor.json || true
	EOF
	check '$doctor.self_test | (length | is(6)), timing(.[].result | is("agrees")),
		timing(.[] | .victim_ns as $truth | .delay_ns | accounts_for($truth))'
}

@test "in a crowd, the released readers add up merged causes and count thinned outliers as lost" {
	scene <<-'EOF'
		hold victim crowd --count 200 --time 30ms --prio 10 --cgroup crowd
		options=(--threshold 100us --kind preempted --period 0 --ring-size 2M --cgroup /crowd)
		start events.jsonl latmon events --json "${options[@]}"
		start text.txt latmon events "${options[@]}"
		start record.txt latmon record -o run.latmon "${options[@]}"
		start serve.txt latmon serve "${options[@]}"
		start top.txt latmon-top -b -d 3600 -w 160 --view culprits --cgroup /crowd
		start reader.txt ring-reader
		start dump.txt cat /dev/latmon
		play victim
		scrape page
		stop events text record serve top reader
		stop_cat dump "type=wait.* tid=${pid[victim]} "
	EOF
	metrics page
	by_both events run.latmon events
	by_both culprits run.latmon culprits
	by_both dump dump.txt events
	check '$events, $old_events, $new_events | last as $totals | waits | all(adds_up),
		($totals.lost | at_least(1)), (length + $totals.lost | is($totals.produced))'
	check '$reader | records | (waits | length) as $read | last | .produced - .lost | is($read)'
	check '$page.lost_records_total | at_least(1)'
	check '$top | mentions("task hog")'

	check '$events, $old_events, $new_events, $old_dump, $new_dump | wait_of($victim) |
		explains($victim), (time_of(.tid == $victim.hog_tid) | at_least(1), accounts_for(30 | ms)),
		(time_of(.comm == "crowd") | at_least(1 | ms))'
	check '$old_culprits, $new_culprits | .culprits | any(.comm == "hog"), any(.comm == "crowd")'
	# Once it has left SCHED_FIFO, the victim can wait longer still, behind all these readers.
	check '$page["recent_max_seconds{kind=\"preempted\"}"] * 1e9 |
		accounts_for([$victim, ($events | waits[] | select(.tid == $victim.tid))] | longest.delay_ns)'
}
