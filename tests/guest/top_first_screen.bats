#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon-top's first screen at 80x24, with no filter and beside ordinary load. The scenes share one
# guest, and each test checks the screens of one against its victim's own report.
# shellcheck disable=SC2016 # the dollars are jq's

load guest

# The verdict as one line, the delay in it, and the first row of the list below.
SCREEN='def verdict: split("\n")[2:] | join("\n") | ltrimstr("\n") | split("\n\n")[0] | gsub("\\s+"; " ");
	def delay($before): verdict | capture("\($before) (?<n>[0-9.]+) (?<unit>m?s)")
		| (.n | tonumber | ms) * (if .unit == "s" then 1000 else 1 end);
	def first_row: capture("MAIN CAUSE\n(?<row>.*)").row;
	def has($pattern): expect(test($pattern); "text that matches \($pattern)");'

setup_file() {
	local shift=2

	# The sanitizers slow the machine down enough.
	[[ $KERNEL != debug ]] || shift=0
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR guest --cpus 1 --shift $shift --timeout 300 <<-'EOF'
		. "$SOURCE/tests/guest/top.bash"
		load_latmon
		load_test_module
		load_disk 12000
		lift_rt_limit
		cgroups=/sys/fs/cgroup
		echo +cpu +memory >$cgroups/cgroup.subtree_control
		mkdir $cgroups/{web,cache}.service /tmp/saved
		echo 10000 100000 >$cgroups/web.service/cpu.max

		# explain NAME: keeps what Enter shows as NAME_why.txt, and its end as NAME_end.txt.
		explain() {
			press Enter
			see 'Why it was late' 'Esc back'
			keep "$1_why"
			press End
			see 'Cgroup  '
			keep "$1_end"
			press Escape
			see 'b group'
		}
		# watch NAME SCENE [OPTION]...: also keeps NAME_first.txt. The load stays, for its names.
		watch() {
			hold "$1" "${@:2}" --name "$1"
			[[ $1 != cache ]] || echo 8M >$cgroups/cache.service/memory.high
			reset_top
			play "$1"
			await_frame
			keep_whole "$1_first"
			explain "$1"
			kill -KILL "${pid[$1]}"
		}

		open_terminal 80 24
		enter 'cd /tmp/saved'
		start_background_load
		run_top -d 0.2

		watch control inversion --prio 80 --work 1ms --time 20ms
		press S
		see 'Saved .*\.latmon'
		keep saving
		watch reader read --prio 80
		watch cache grow --cgroup cache.service --kind anon --count 8
		watch poller interrupted --prio 80 --time 3ms
		# It can be preempted again before it has read its clock, which then shows two waits as one.
		ftrace=/sys/kernel/tracing
		echo mono >$ftrace/trace_clock
		echo 'prev_comm == "web" || next_comm == "web"' >$ftrace/events/sched/sched_switch/filter
		echo sched_switch >$ftrace/set_event
		watch web throttled --cgroup web.service --time 150ms --work 50ms
		echo >$ftrace/set_event
		cp $ftrace/trace web_ftrace.txt
		press b b
		see 'Late, by cgroup'
		keep_whole by_cgroup
		press b
		watch mixer wait --prio 50 --time 15ms
		watch chain chain --prio 80 --kind mutex --time 10ms
		press b
		see 'Late, by process'
		keep_whole by_process
		press b b
		# The audio server's own work then keeps a real-time kernel thread waiting. Each here-string
		# leaves that an inode to free. Forks would too, but their own waits would fill the screen.
		chrt -f -p 20 "$(pgrep -x 'rcu_(preempt|sched)')"
		while read -r <<<''; do nap 0.01; done &
		freer=$!
		audio='sleeper --prio 70 --period 5ms --work 1500us'
		watch audio $audio --count 200
		press q
		see 'status=0'
		start record.txt latmon record -o whole.latmon
		latmon-load $audio --name audio --count 40 >/dev/null
		stop record
		kill $freer

		run_top -d 0.2 --deadline 5ms
		# Not held, as a loop that is stopped never ends its cycle.
		latmon-load loop --name loop --kind nanosleep --prio 80 --period 10ms --work 1ms \
			--count 100 --time 7ms >loop.json
		await_frame
		keep_whole loop_first
		press q
		see 'status=0'

		cp /tmp/saved/*.latmon saved.latmon
		echo /tmp/saved/*.latmon >path.txt
		rm /tmp/saved/{before,after}
		enter 'clear; latmon-top *.latmon; echo file=$?'
		see 'q quit'
		keep file_first
		explain file
		press q
		see 'file=0'
	EOF
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# on_screen EXPRESSION: check() with the functions above.
on_screen() {
	check "$SCREEN $1"
}

@test "an inversion has its victim, the hog and the remedy, and Enter shows the chain" {
	on_screen '$control_first | (verdict | has("^ LATE control \($control.tid) \\(FIFO 80\\) stalled"),
			has("Why 9[0-9]% task backup \($control.hog_tid) "), has("Remedy .*PTHREAD_PRIO_INHERIT")),
		(first_row | has("^control \($control.tid) +FIFO 80 "))'
	on_screen '$control_why | has("─ .* lock held by logger \($control.holder_tid) .*\n.  ├─ .* backup ")'
	on_screen '$control_end | mentions("control_loop")'
	on_screen '$control_first | delay("stalled") | accounts_for($control.delay_ns)'
}

@test "a second lock is a second level of the tree, and its threads are one process" {
	on_screen '$chain_first | verdict | has("^ LATE chain \($chain.tid) ")'
	on_screen '$chain_why | has("\n[├└]─ .* held by logger \($chain.holder_tid) .*\n" +
		".  [├└]─ .* held by indexer \($chain.second_tid) .*\n.  .  [├└]─ .* indexer ")'
	on_screen '($chain_first | has("\nlogger ")),
		($by_process | (first_row | has("^chain \($chain.tid) ")), (test("\nlogger ") | not))'
}

@test "a read from a slow disk has its call and its stack" {
	on_screen '$reader_first | verdict | has("^ LATE reader \($reader.tid) .* Why [0-9]+% io in pread64 ")'
	on_screen '$reader_end | mentions("blkdev_read_iter")'
	on_screen '$reader_first | delay("stalled") | accounts_for($reader.delay_ns)'
}

@test "an ordinary task past memory.high has its cgroup and its limit" {
	on_screen '$cache_first | verdict | has("^ LATE cache \($cache.tid) .* Why [0-9]+% memory: "),
		has("Remedy raise memory.high of /cache.service \\(now 8 MiB\\)")'
}

@test "a missed cycle has the function that ran" {
	on_screen '$loop_first | verdict | has("^ LATE loop \($loop.tid) .* Why [0-9]+% running in plan_path")'
	on_screen '$loop_first | delay("took") | accounts_for($loop.worst_ns)'
}

@test "an interrupted poller has the timer's callback" {
	on_screen '$poller_first | verdict | has("^ LATE poller \($poller.tid) .* Why [0-9]+% irq in latmon_test_timer")'
	on_screen '$poller_first | delay("interrupted for") | accounts_for($poller.delay_ns)'
}

@test "an ordinary task under a quota has that and its remedy, also by cgroup" {
	on_screen '$web_first | verdict | has("^ LATE web \($web.tid) .* Why [0-9]+% throttled CPU quota of /web.service"),
		has("Remedy .*10 ms in every 100 ms")'
	on_screen '$by_cgroup | first_row | has("^web.service ")'
	on_screen '([$web_ftrace | scan(" ([0-9.]+): .* prev_comm=web .* prev_state=R.*\n.* ([0-9.]+): ") |
		map(tonumber * 1e9 - $web.start_ns) | select(.[0] > 0 and .[1] < $web.elapsed_ns) | .[1] - .[0]] |
		max) as $longest | ($longest | between(25 | ms; $web.delay_ns + (1 | us))),
		($web_first | delay("ran") | accounts_for($longest))'
}

@test "a task behind a hog has the hog, and a hint for want of a remedy" {
	on_screen '$mixer_first | verdict | has("^ LATE mixer \($mixer.tid) .* Why [0-9]+% task hog \($mixer.hog_tid) "),
		has(" Hint .*chrt"), (test("Remedy") | not)'
	on_screen '$mixer_first | delay("ran") | accounts_for($mixer.wait_ns)'
}

@test "a healthy audio server is on time while ordinary tasks wait" {
	on_screen '$audio_first | (verdict | timing(has("^ ON TIME audio \($audio.tid) \\(FIFO 70\\).* Others "))),
		has("\nbuild [0-9]+ +nice 0 ")'
}

@test "the last seconds are saved where the screen says, and read the same from the file" {
	report saved.latmon --view events --json >saved.jsonl
	on_screen '$saving | mentions($path)'
	on_screen '$saved | stall_of($control) | adds_up, (.holder.tid | is($control.holder_tid))'
	on_screen '[$control_first, $file_first | verdict | sub(", [0-9.]+s (ago|before the end)"; "")] | unique
		| length | is(1)'
	on_screen '[$control_why, $file_why | [scan(".*[├└]─.*")]] | unique | only | length | at_least(3)'
}

@test "a real-time kernel thread is not among the real-time tasks, live or in a file" {
	local top

	top=$(cd "$ROOT" && realpath "${BUILD:-build}")/latmon-top
	"$top" whole.latmon >whole_first.txt
	"$top" whole.latmon --view tasks >whole_tasks.txt
	on_screen '$whole_tasks | has("\nrcu_[a-z]+ [0-9]+ .* FIFO 20 ")'
	on_screen '$audio_first, $whole_first | timing(has(" ON TIME  audio [0-9]+ \\(FIFO 70\\)(:|\n)"))'
}
