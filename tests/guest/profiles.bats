#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Profiles of programs whose use of time is known.

load guest
load profile

# Enough turns that the few sleeps of loading the program from the host are a small share.
# bats test_tags=core
@test "hot leads the profile, after_wait the first samples, and the sleep the blocked time" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		start record.txt latmon record --samples -o machine.cap
		latmon-subject turns=10
		stop record
		latmon record --samples -o turns.cap -- chrt -f 50 latmon-subject turns=100
	EOF
	view turns profile
	check '$turns | .hot_spots[0] | (.function | is("hot")), (.total_ns | near(2000 | ms; 100 | ms))'
	check '$turns | any(paths_of_tree; test("^latmon-subject;[^[]*main;take_turns;hot$"))'
	view turns after-wakeup
	# The other first samples fall in the kernel's return from the sleep.
	check '$turns | .hot_spots | map(select(.function == "after_wait")) | only |
		(.total_share | at_least(0.75), timing(at_least(0.9))),
		(.over_representation | at_least(7), timing(at_least(8)))'
	check '$turns.blocked.hot_spots[0] | (.function | is("do_nanosleep")), (.self_samples | is(100)),
		(.self_ns | near(2000 | ms; 100 | ms))'
	view machine blocked
	check '$machine | (.idle_samples | at_least(1)), any(.hot_spots[]; .function == "do_nanosleep"),
		([.hot_spots[] | select(.self_samples > 0).function |
			select(IN("worker_thread", "smpboot_thread_fn", "kthread"))] | is([])),
		([.hot_spots[].function | select(IN("rcu_gp_fqs_loop", "kcompactd"))] | is([]))'
}

# bats test_tags=core
@test "the function that had interrupts off leads after-missed-tick" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		load_test_module
		start record.txt latmon record --samples --period 500us -o stalled.cap
		latmon-subject burn=50
		stall irqs_off 20ms 0
		stop record
	EOF
	view stalled after-missed-tick
	check '$stalled.hot_spots[0] | (.function | is("latmon_test_irqs_off")),
		(.module | is("latmon_test")), (.self_ns | between(19 | ms; 20200 | us))'
}

@test "a 2 s burner has 2 s of samples on its CPU and none on another" {
	guest <<-'EOF'
		load_latmon
		lift_rt_limit
		start own.txt latmon record --samples -C 1 -o own.cap
		start other.txt latmon record --samples -C 0 -o other.cap
		taskset -c 1 chrt -f 50 latmon-subject burn=2000
		stop own other
	EOF
	view own profile
	view other profile
	check '$own.hot_spots[0] | (.function | is("hot")), (.total_ns | near(2000 | ms; 100 | ms))'
	check '$other | (self_ns("latmon-subject"; "hot") | is(0)), (.idle_ns | at_least(1000 | ms))'
}

@test "totals stay right, and no tick is missed, when the period changes" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		exec 7<>/dev/latmon
		start record.txt latmon record --fd 7 --samples --period 2ms -o changed.cap
		for period in 10ms 1ms 2ms; do
			chrt -f 50 latmon-subject burn=400
			latmon ctl --fd 7 --period $period >/dev/null
		done
		stop record
	EOF
	view changed profile
	check '$changed.hot_spots[0] | (.function | is("hot")), (.total_ns | near(1200 | ms; 60 | ms)),
		(.total_samples | near(200 + 40 + 400; 32))'
	view changed after-missed-tick
	report changed.cap --view after-missed-tick >text.txt 2>&1
	check 'timing(($changed.samples | is(0)), ($text | mentions("no sample follows a missed tick")))'
}

@test "loops that are in step with the period get the time that they measured, and so does idle" {
	local name

	guest --cpus 1 <<-'EOF'
		load_latmon
		lift_rt_limit
		for loop in busy_loop=1 sleeping_loop={1,2,10}; do
			name=${loop/_loop=}
			latmon record --samples -a -o "$name.cap" -- \
				sh -c "exec chrt -f 50 latmon-subject $loop >${name}_truth.json"
		done
	EOF
	for name in busy1 sleeping{1,2,10}; do
		view "$name" profile
		cp "$name.json" profile.json
		cp "${name}_truth.json" truth.json
		check 'def total($name): .hot_spots | map(select(.function == $name).total_ns) | add // 0;
			$profile | (total("quarter") | near($truth.quarter_ns; $truth.quarter_ns / 10)),
			(.total_ns + .idle_ns - total("quarter") | at_least(0.9 * $truth.rest_ns)),
			(total("remainder_of_period") + .idle_ns | at_least($truth.rest_ns / 2),
				timing(near($truth.rest_ns; $truth.rest_ns / 10))),
			(.capture.settings.period_ns | is(1 | ms))'
	done
	# Its CPU never idles, so every period has a sample of its own.
	view busy1 profile
	check '$busy1 | .hot_spots | map(select(.function == "main")) | only.total_samples | near(3000; 15)'
	view busy1 after-missed-tick
	check '$busy1.samples | timing(is(0))'
}
