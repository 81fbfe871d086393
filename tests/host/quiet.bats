#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the text of the summary, events and system calls leads with and leaves out, in made-up files.
# shellcheck disable=SC2016 # the $names are jq's

load ../page/made_up

QUOTA='cause0=throttled cause0_cgroup_id=3 cause0_name=quota'
HOG='cause0=task cause0_tid=7 cause0_pid=7 cause0_comm=hog cause0_prio=120 cause0_policy=0 cause0_cgroup_id=1'

begin() {
	head -n 1 "$ROOT/tests/samples/stalls.dump" >dump
}

# late SECOND NAME TID PID MICROSECONDS CAUSE [MORE]: a wait, of which the cause has all.
late() {
	echo "type=wait kind=wakeup time_ns=$((100 + $1))000000000 cpu=0 comm=$2 tid=$3 pid=$4" \
		"prio=120 policy=0 cgroup_id=3 wait_ns=${5}000 timer_late_ns=0 delay_ns=${5}000" \
		"$6 cause0_cpu=0 ${7:-cause0_ns=${5}000}" >>dump
}

@test "the summary leads with the largest total, gives its remedy once, and then the worst outlier" {
	begin
	for second in {1..30}; do
		late "$second" web 9 9 4000 "$QUOTA"
	done
	late 31 web 9 9 30000 "$HOG"
	late 32 cron 5 5 90000 "$QUOTA"
	run -0 latmon report dump
	[[ ${lines[0]} == 'web 9 lost the most: 150.00 ms in total, 80% to throttled CPU quota of '*'; 20% to task hog 7 (nice 0).' ]]
	[[ ${lines[1]} == '  remedy: raise the quota'* && ${lines[2]} == 'cron 5 ran 90.00 ms late;'* ]]
	[[ $(grep -c remedy <<<"$output") == 1 ]]
	latmon report dump --json >summary.json
	check '$summary.lost_most | [.tid, .ns, .several_threads, (.culprits | map(.ns))] |
		is([9, (150 | ms), false, [(120 | ms), (30 | ms)]])'
}

@test "the recorder is never the one that lost the most" {
	begin
	late 1 latmon 6 6 90000 "$HOG"
	late 2 web 9 9 5000 "$HOG"
	latmon report dump | head -n 1 | grep '^web 9 lost the most'
}

@test "the time of a pool is labelled as summed over its threads" {
	begin
	for tid in {21..28}; do
		late 1 "pool$tid" "$tid" 20 5000 "$HOG"
	done
	late 2 cron 5 5 9000 "$HOG"
	latmon report dump | head -n 1 | grep '^Process pool21 20 lost the most: 40.00 ms summed over its threads'
	latmon report dump --view events |
		grep '^7 more waits of pool22 22 and threads like it.*: 35.00 ms summed over threads'
}

@test "stalls count towards the total once, with or without a record, unless they are excused" {
	made-up-run holder=logger read_us=300 | latmon report - >text.txt
	check '$text | test("^server 100 lost the most: 870.00 ms in total, 100% to lock held by logger 801.*\n  remedy: priority inversion")'
	made-up-run stalls=1 read_us=300 | latmon report - >text.txt
	check '$text | test("^worker 101 lost the most: 45.00 ms in total, 100% to io in shorter stalls")'
	made-up-run hog=backup holder=logger excused=1 | latmon report - --json >summary.json
	check '$summary.lost_most.culprits | map(.cause) | (first | is("task")), (index("lock") | is(null))'
	made-up-run | latmon report - --json | jq -e '.lost_most == null'
}

@test "repeats fold into a count, but not a far worse one, another victim or another cause" {
	begin
	for _ in {1..40}; do
		late 1 web 9 9 4000 "$QUOTA"
	done
	late 2 web 9 9 7000 "$QUOTA"
	late 2 web 9 9 8000 "$QUOTA"
	late 2 web 9 9 2000 "$HOG"
	late 2 cron 5 5 3000 "$QUOTA"
	late 200 web 9 9 1000 "$QUOTA"
	latmon report dump --view events >text.txt
	[[ $(awk '/ late on/ { print $1, $6 }' text.txt | xargs) == 'web 4.00 web 8.00 web 2.00 cron 3.00 web 1.00' ]]
	[[ $(grep -c remedy text.txt) == 1 ]]
	check '$text | test("\n40 more waits of web 9, mainly for throttled .*: 163.00 ms in total, at worst 7.00 ms\n\n.*\nweb 9 .* 1.00 ms late"),
		mentions("Outliers: 45."), mentions("40 repeats were only counted")'
	[[ $(latmon report dump --view events --verbose | grep -c ' late on') == 45 ]]
	[[ $(latmon report dump --view events --format csv | grep -c ^wakeup) == 45 ]]
	[[ $(latmon report dump --view events --json | grep -c '"type":"wait"') == 45 ]]
}

@test "an hour of one trouble takes few lines, whose counts add up" {
	made-up-run hog=backup seconds=3600 | latmon report - --view events >text.txt
	(($(wc -l <text.txt) < 100))
	[[ $(tr -d , <text.txt | awk '/ late on/ { n++ } / more wait/ { n += $1 } END { print n }') == 14400 ]]
}

@test "shares under 1% fold into one line" {
	begin
	late 1 web 9 9 10000 "$HOG" 'cause0_ns=9750000 cause1=irq cause1_name=eth0 cause1_cpu=0 cause1_ns=100000
		cause2=irq cause2_name=eth1 cause2_cpu=0 cause2_ns=90000 cause3=idle cause3_cpu=0 cause3_ns=60000'
	sed -i '2{N;s/\n\t*/ /}' dump
	latmon report dump --view events >text.txt
	check '$text | test("1%  irq +eth0\n  150.00 us   2%  2 causes under 1% each\n"), (contains("eth1") | not)'
	latmon report dump --view events --verbose | grep eth1
}

@test "a sleep until there is work neither tops the system calls nor fails diff" {
	made-up-run sleep_call=232 sleep_ms=15 >busy.latmon
	made-up-run sleep_call=232 sleep_ms=45 >idle.latmon
	latmon report idle.latmon --view syscalls >text.txt
	check '$text | test("waiting\nfsync .*\nepoll_wait .*Not listed: 600 .*task\nfsync "; "m"),
		(split("Slowest")[1] | contains("epoll_wait") | not)'
	latmon report idle.latmon --view syscalls --json >calls.json
	check '$calls | [.slow_count, .slowest[0, 29, 30].name] | is([630, "fsync", "fsync", "epoll_wait"])'
	latmon diff busy.latmon idle.latmon
	# The same in pread64.
	made-up-run sleep_call=17 sleep_ms=15 >fast.latmon
	made-up-run sleep_call=17 sleep_ms=45 >slow.latmon
	run -2 latmon diff fast.latmon slow.latmon
}

@test "among more victims than the tables hold, no outlier and no large loss is forgotten" {
	begin
	late 1 web 9 9 90000 "$HOG"
	late 1 job PID PID 2000 "$HOG"
	awk 'NR < 3 { print; next } { for (i = 0; i < 20000; i++) {
		line = $0; gsub(/PID/, 100 + int(i / 2), line); print line } }' dump >many
	latmon report many >text.txt
	check '$text | startswith("web 9 lost the most: 90.00 ms")'
	[[ $(latmon report many --view events |
		awk '/ late on/ { n++ } / more wait/ { n += $1 } END { print n }') == 20001 ]]
}
