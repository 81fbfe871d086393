# SPDX-License-Identifier: GPL-2.0
# What explaining takes of an overloaded CPU, and what it gives. A reader that polls does some of the
# work itself. So it is also measured with the reader stopped, and a ring that holds the whole run.
# shellcheck disable=SC2154 # ./run sets $tools, and overload.sh $load

# shellcheck source=tests/bench/overload.sh
. "$HERE/overload.sh"

LOAD_SECONDS=3

worker_ns() {
	read -r REPLY _ <"/proc/$(pgrep -xP 2 latmon)/schedstat"
}

# share_of SIGNAL COMMAND...: prints the kernel thread's share of the CPU.
share_of() {
	local before

	launch_fair out has_started "${@:2}"
	kill -"$1" "${tools[@]}"
	thaw_load
	worker_ns
	before=$REPLY
	sleep $LOAD_SECONDS
	worker_ns
	printf ' %15.2f%%' "$(((REPLY - before) / LOAD_SECONDS))e-7"
	freeze_load
	kill -CONT "${tools[@]}"
	stop_tools
}

# Of the JSON in "out". jq would take longer than the load.
print_outcome() {
	grep -oE '"cause":"[a-z_]+","ns":[0-9]+|"(produced|delivered)":[0-9]+' out | awk -F '[":,]+' '
		$2 == "cause" { all += $5; if ($3 == "unknown" || $3 == "other") vague += $5; next }
		{ count[$2] = $3 }
		END { printf " %9d %9d %15.2f%%\n", count["produced"], count["delivered"], 100 * vague / all }'
}

explaining_row() {
	printf '%-12s' "$load"
	share_of STOP latmon record -f -o capture --ring-size 64M
	share_of CONT latmon events --json
	print_outcome
}

echo "The kernel thread's share of the CPU, whose limit is 2%, and the outliers of $LOAD_SECONDS s"
printf '%-12s %16s %16s %9s %9s %16s\n' '' 'record, stopped' events outliers reported 'unknown or other'
for name in busy hackbench quotas pairs; do
	with_load $name explaining_row
done
