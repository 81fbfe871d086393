# SPDX-License-Identifier: GPL-2.0
# What the flight recorder's quick and slow tests share.
# shellcheck disable=SC2016 # jq and the guest expand these

# For a scene whose recorder is ${pid[record]}: "spike NAME SCENE [OPTION]..." returns once the
# recorder has dealt with that load's spike. Saving waits for the host, while the guest's clock races.
SPIKE='await_saving() {
	/boot/sleep 0.2
	await ${pid[record]} is_measuring ${pid[record]}
}
spike() {
	latmon-load "${@:2}" --prio 10 >"$1.json"
	await_saving
}'

# three_spikes SECONDS: spikes of three kinds, each followed by that long a calm.
three_spikes() {
	guest --cpus 1 --timeout 600 <<-EOF
		$SPIKE
		load_latmon
		load_test_module
		lift_rt_limit
		# Or the kernel may fill the holes that the recorder leaves in its heap.
		huge=/sys/kernel/mm/transparent_hugepage/enabled
		[[ ! -e \$huge ]] || echo never >\$huge
		hold busy hog --name busy --time 30ms
		hold hogged wait --time 30ms --prio 10
		start record.txt latmon record -o spikes --trigger 20ms --kind wakeup --period 10ms \
			--before 200ms --ring-size 256K
		calm() {
			/boot/sleep 11 # it wakes once, when the gap ends
			await \${pid[record]} is_measuring \${pid[record]}
			switches_of \${pid[record]}
			local before=\$REPLY
			/boot/sleep $1
			switches_of \${pid[record]}
			/boot/awk -v woken=\$((REPLY - before)) '{ kib[\$1] = \$2 } /\[latmon\]/ { ours += \$2 }
				END { printf "{\"woken\":%d,\"resident\":%d,\"heap\":%d,\"slab\":%d,\"vmalloc\":%d}\n",
				woken, kib["VmRSS:"], kib["RssAnon:"], kib["SUnreclaim:"], ours }' \
				/proc/\${pid[record]}/status /proc/meminfo /proc/vmallocinfo >>calms.jsonl
		}
		kill -CONT \${pid[busy]}
		nap 0.04
		play hogged
		await_saving
		calm
		spike queued queue
		calm
		spike stalled stalled --kind irq --time 50ms
		calm
		stop record
	EOF
}

# views NAME CAPTURE: NAME_threads.json and so on.
views() {
	local view

	for view in summary hist culprits threads; do
		report "$2" --view "$view" --json >"$1_$view.json"
	done
	for view in events timeline; do
		report "$2" --view "$view" --json >"$1_$view.jsonl"
	done
}

# shows_lead_up NAME CULPRIT TID: the views of NAME have the culprit's 30 ms on the CPU, and what
# it did before that. TID is a jq expression.
shows_lead_up() {
	check "\$$1_threads.threads | map(select(.tid == \$$1.tid)) | only | .holders[0] |
		([.comm, .tid] | is([\"$2\", $3])), (.ns | at_least(29 | ms))"
	check "\$$1_timeline | map(select(.type == \"switch\" and .next.tid == $3)) |
		(length | at_least(2)), (.[0].time_ns | below(\$$1.ran_ns - (30 | ms)))"
}

check_three_spikes() {
	local files=(spikes/*) name view

	((${#files[@]} == 3))
	views hogged "${files[0]}"
	views queued "${files[1]}"
	views stalled "${files[2]}"
	report "${files[0]}" --view profile --json >hogged_profile.json
	report "${files[2]}" --view profile --json >stalled_profile.json
	for view in after-missed-tick after-wakeup; do
		report "${files[2]}" --view $view >/dev/null
	done
	report "${files[1]}" --format html >page.html
	report "${files[1]}" --format chrome >trace.json
	check '$trace | is_valid_trace'

	check '$hogged_events | wakeups_of($hogged.tid) | max_by(.wait_ns) |
		(.wait_ns | agrees_with($hogged.wait_ns)),
		(.causes[0] | [.comm, .tid] | is(["hog", $hogged.hog_tid]))'
	shows_lead_up hogged hog '$hogged.hog_tid'
	check '[$hogged_profile | paths_of_tree] | any(. == "hog"), any(test("^busy;.*(spin_|clock_gettime)"))'

	check '$queued_events | wait_of($queued) | explains($queued)'
	check '$queued_culprits.culprits[0] | [.comm, .cgroup] | is(["first", "/backup.service"])'
	shows_lead_up queued first '$queued.first'

	check '$stalled_events | wait_of($stalled) | explains($stalled), (.causes[0].cause | is("irq")),
		(.causes[0].name | is("latmon_test"))'
	check '$stalled_timeline | any(.type == "switch" and .next.comm == "staller")'
	check '[$stalled_profile | paths_of_tree] | any(test("^staller;.*vfs_write"))'

	check 'def growth(f): map(f) | max - .[0];
		$calms | (map(.woken) | is([0, 0, 0])), (.[0].vmalloc | at_least(262144)),
		(growth(.vmalloc) | is(0)), (growth(.heap) | below(512)), (growth(.resident) | below(1024)),
		(growth(.slab) | below(1024))'

	# In the queue, the second task's wait ends 10 ms before the victim's, and fires the trigger.
	for name in hogged queued stalled; do
		check "\$${name}_summary.capture | (.warnings | is([])), (.outliers_only | is(true)),
			(.end_ns - \$$name.ran_ns | timing(between(85 | ms; 101 | ms)))"
	done
	check '$queued_summary.capture.start_ns | $queued.ran_ns - $queued.delay_ns - . |
		timing(between(199 | ms; 220 | ms))'
}
