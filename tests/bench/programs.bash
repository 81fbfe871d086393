# SPDX-License-Identifier: GPL-2.0
# The throughput that whole programs lose to a tool. The guest has one CPU, which they keep busy, so
# the tool's own process and the module's thread count.
# shellcheck disable=SC2154 # quietest() sets $cost

declare -A alone
PROGRAMS=(redis hackbench pool)

run_redis() {
	redis-benchmark -q -n 25000 -t set,get
}

run_hackbench() {
	hackbench --pipe --groups 4 --loops 250
}

run_pool() {
	latmon-pool 30000
}

# redis-benchmark idles for up to a quarter of a second before it notices that it is done.
busy_ns() {
	/boot/awk '/^now at/ { ns = $3 } /\.(idle|iowait)_sleeptime/ { ns -= $3 }
		END { printf "%.0f", ns }' /proc/timer_list
}

# timed PROGRAM: as quietest() wants it.
timed() {
	local start_ns

	start_ns=$(busy_ns)
	"run_$1" >/dev/null
	echo 1 $(($(busy_ns) - start_ns))
}

# programs_row LABEL
programs_row() {
	local program

	printf '%-30s' "$1"
	for program in "${PROGRAMS[@]}"; do
		quietest timed "$program"
		printf ' %9.2f%%' "$((10000 * (cost - alone[$program]) / cost))e-2"
	done
	echo
}

# The server is the same program, in a package that would also start it.
ln -s "$(command -v redis-check-rdb)" redis-server
./redis-server --bind 127.0.0.1 --save '' >/dev/null &
redis=$!
await $redis redis-cli ping &>/dev/null
redis-benchmark -q -n 100 -t set,get >/dev/null
hackbench --groups 1 --loops 1 >/dev/null
latmon-pool 1
for program in "${PROGRAMS[@]}"; do
	quietest timed "$program"
	alone[$program]=$cost
done

printf '%-30s' 'Throughput lost'
printf ' %10s' "${PROGRAMS[@]}"
echo
programs_row '(untraced again)'

launch out has_said_tracing chrt -o 0 stdbuf -oL runqlat
programs_row runqlat
stop_tools
saw runqlat "$(awk '/->/ { sum += $5 } END { print sum + 0 }' out)" 1000

launch out is_polling chrt -o 0 latmon serve
programs_row 'latmon serve'
busybox wget -qO page http://127.0.0.1:9747/metrics
stop_tools
saw latmon "$(sed -n 's/^latmon_wait_seconds_count{kind="wakeup"} //p' page)" 1000
kill $redis
wait $redis
