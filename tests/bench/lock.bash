# SPDX-License-Identifier: GPL-2.0
# How much longer latmon has the run-queue lock held, which is what it adds to a switch. The worst
# case is explaining a wait that spans all 2,048 runs and 4,096 interrupts of a CPU's history, with
# more culprits than its tally holds.
# shellcheck disable=SC2154 # ./run sets $tools, and coproc $crowd_PID

# lock_row LABEL THRESHOLD -p|-t THREADS INTERRUPTS SWITCHES: with -p, watches the whole crowd and
# prints the mean. With -t, watches one thread, which the budget always allows to be explained, and
# prints the longest. The ring holds the whole run and its reader is stopped, so that this is the
# kernel's work alone.
lock_row() {
	local bare mean longest output

	read -r bare _ < <(latmon-crowd "$4" 0 "$6") || die 'latmon-crowd failed'
	coproc crowd { read -r && exec latmon-crowd "${@:4}"; }
	exec {output}<&"${crowd[0]}"
	launch out is_polling latmon record -f -o crowd.latmon -C 0 --period 0 --ring-size 64M \
		--threshold "$2" "$3" "$crowd_PID"
	kill -STOP "${tools[@]}"
	echo >&"${crowd[1]}"
	read -r mean longest <&"$output" || die 'latmon-crowd failed'
	exec {output}<&-
	kill -CONT "${tools[@]}"
	stop_tools
	[[ $3 == -t ]] || longest=$mean
	printf '%-58s %9d\n' "$1" $((longest - bare))
}

# explained CAUSE...: some wait had them all.
explained() {
	local found

	found=$(latmon report crowd.latmon --view events --json 2>/dev/null |
		awk -v causes="$*" 'BEGIN { count = split(causes, cause) } {
			for (i = 1; i <= count; i++) if (!index($0, "\"cause\":\"" cause[i])) next
			print 1; exit }') || true
	[[ $found ]] || die "no wait was explained with these causes: $*"
}

echo "Time under the run-queue lock: $UNIT that latmon adds to a switch"
lock_row 'ordinarily, with no outlier' 10s -p 2 0 2000
saw latmon "$(latmon report crowd.latmon --view hist --json | jq .preempted.count)" 6000
lock_row 'on average, if every wait of 200 tasks is an outlier' 0 -p 200 0 10000
explained task other
lock_row 'to explain a wait behind 199 tasks' 0 -t 200 0 2000
explained task other
lock_row 'at most: to explain one that spans the whole history' 0 -t 2100 2 2000
explained irq other unknown
rm crowd.latmon
