# SPDX-License-Identifier: GPL-2.0
# What timing a cycle adds to a cycle of cyclictest, as a spinning task on its CPU sees it. Then what
# the hooks add to a call that no loop waits in, and what measuring adds to an interrupt.
# shellcheck disable=SC2154 # measure() sets $cost

print_added() {
	printf '%-50s %+7d %13d%% %+8d\n' "$1" "$2" $((100 * $2 / bare_cycle)) "$3"
}

# cycle_row LABEL: measure beside the launched tool, and stop it.
cycle_row() {
	measure getppid
	call=$cost
	launch cyclictest.out has_two_threads cyclictest --quiet --mlockall --priority 80 \
		--threads=1 --affinity=0 --interval 200
	measure spin
	stop_tools
	if [[ -z $bare_cycle ]]; then
		bare_cycle=$cost bare_call=$call
		printf '%-50s %7d %14s %8d\n' "$1" "$cost" '' "$call"
	else
		print_added "$1" $((cost - bare_cycle)) $((call - bare_call))
	fi
}

echo "A cycle of cyclictest and a call of getppid, in $UNIT; cycles may add 50%"
printf '%-50s %7s %14s %8s\n' '' cycle 'of cyclictest' getppid
bare_cycle=''
cycle_row untraced

launch out is_polling latmon hist --json -C 0 --period 0
cycle_row 'latmon hist --period 0'

launch out is_polling latmon events --json -C 0 --period 0 --kind wakeup,preempted,stall
cycle_row 'latmon events --period 0, without interruptions'
without_cycles=$cost

launch out is_polling latmon cycles --json -C 0 --deadline 1ms --comm cyclictest --policy rt
cycle_row 'latmon cycles'
print_added '  of which cycles' $((cost - without_cycles)) $((call - bare_call))
saw 'latmon cycles' "$(jq 'select(.type == "end").cycles' out)" 300

launch out is_polling latmon events --json -C 0 --period 0
cycle_row 'latmon events --period 0'

launch out is_polling latmon noise --json -C 0
cycle_row 'latmon noise'
saw 'latmon noise' "$(jq .interruption.count out)" 300
