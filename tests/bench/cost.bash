# SPDX-License-Identifier: GPL-2.0
# What each tool adds to a wakeup and switch.
# shellcheck disable=SC2154 # measure() sets $cost

declare -A untraced added
runqlat_cost=''
STALL_WORKLOADS=(pipe timer cross futex futex2 mutex)

# measure_added WORKLOAD...: while the launched tools run, which are then stopped.
measure_added() {
	local workload

	events=0
	for workload; do
		measure "$workload"
		added[$workload]=$((cost - untraced[$workload]))
	done
	# Tools that show only outliers have nothing else to prove that they were attached.
	latmon-load wait --time 50ms --prio 10 >/dev/null
	# runqslower does not empty its buffer when it is interrupted.
	sleep 0.5
	stop_tools
}

print_row() {
	local share

	runqlat_cost=${runqlat_cost:-${added[pipe]}}
	share=$((1000 * added[pipe] / (runqlat_cost > 0 ? runqlat_cost : 1)))
	printf '%-50s %7d %7d %7d %9.1f%%\n' "$1" "${added[pipe]}" "${added[timer]}" \
		"${added[cross]}" "${share}e-1"
}

row() {
	measure_added pipe timer cross
	print_row "$1"
}

# sampler_row LABEL PROOF COMMAND...: a guest's CPUs share one clock, so the sampler of a CPU that
# a workload does not use would be charged to it. The output must match PROOF.
sampler_row() {
	launch out is_polling "${@:3}" -C 0
	measure_added pipe timer
	saw "$3" "$(grep -c "$2" out)" 1
	launch out is_polling "${@:3}" -C 0-1
	measure_added cross
	print_row "$1"
}

launch_hist() {
	launch "$1" is_polling latmon hist --json --period 0 "${@:2}"
}

check_hist() {
	saw latmon "$(jq '.wakeup.count' "$1")" "$events"
}

echo "Added $UNIT for each wakeup and switch"
printf '%-50s %7s %7s %7s %10s\n' '' pipe timer cross 'of runqlat'
rmmod latmon
for workload in "${STALL_WORKLOADS[@]}"; do
	measure "$workload"
	untraced[$workload]=$cost
done
insmod "$LATMON_KO"
printf '%-50s %7d %7d %7d\n' '(the whole event, untraced)' \
	"${untraced[pipe]}" "${untraced[timer]}" "${untraced[cross]}"

launch out has_said_tracing stdbuf -oL runqlat
row runqlat
saw runqlat "$(awk '/->/ { sum += $5 } END { print sum + 0 }' out)" "$events"

launch out has_said_tracing stdbuf -oL runqslower
row runqslower
saw runqslower "$(grep -c ' wait ' out)" 1

launch out is_polling perf sched record -N -B -a -o perf.data
row 'perf sched record'
finish_perf

row 'latmon loaded, no monitor'

launch_hist out
row 'latmon hist --period 0'
check_hist out

launch_hist out
launch_hist second
row 'two of those'
check_hist out
check_hist second

launch_hist out -C 1
row 'one of those, on CPU 1 alone'

sampler_row 'latmon events: causes, sampler' '"comm":"wait"' latmon events --json
sampler_row 'latmon-top: causes, sampler, tasks and cgroups' ' wait ' latmon-top -b -d 60

# print_figures LABEL ARRAY
print_figures() {
	local -n figures=$2
	local workload

	printf '%-42s' "$1"
	for workload in "${STALL_WORKLOADS[@]}"; do
		printf ' %7d' "${figures[$workload]}"
	done
	echo
}

stall_row() {
	measure_added "${STALL_WORKLOADS[@]}"
	print_figures "$1" added
}

is_napping() {
	sleeps_in "$2" nanosleep 2>/dev/null
}

echo
echo "Added $UNIT with and without stalls; only a mutex's event has one, and it is no outlier"
printf '%-42s' ''
printf ' %7s' "${STALL_WORKLOADS[@]}"
echo
print_figures '(the whole event, untraced)' untraced

launch out is_napping offcputime
stall_row offcputime
saw offcputime "$(grep -c bench-peer out)" 1

launch_hist out --kind wakeup,preempted
stall_row 'latmon hist --period 0, without stalls'
check_hist out
declare -A without_stalls of_stalls
for workload in "${STALL_WORKLOADS[@]}"; do
	without_stalls[$workload]=${added[$workload]}
done

launch_hist out
stall_row 'latmon hist --period 0'
check_hist out
saw 'latmon hist' "$(jq .stall.count out)" 10000
for workload in "${STALL_WORKLOADS[@]}"; do
	# shellcheck disable=SC2034 # print_figures reads it
	of_stalls[$workload]=$((added[$workload] - without_stalls[$workload]))
done
print_figures '  of which stalls' of_stalls

launch out is_polling latmon events --json --period 0
stall_row 'latmon events --period 0'
saw 'latmon events' "$(grep -c '"comm":"wait"' out)" 1
