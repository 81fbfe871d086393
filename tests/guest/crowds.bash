# SPDX-License-Identifier: GPL-2.0
# Overloads of CPU 0, for scenes and for the bench.

# crowd NAME [MILLISECONDS]: become that load, for about so long or for ever. Its cgroup is "crowd".
crowd() {
	local options=(--name leader --prio 50 --cgroup crowd --time "${2:-0}ms")

	case $1 in
	nice | idle) exec latmon-load "$1" --count 4 "${options[@]}" ;;
	busy) exec latmon-load busy --count 500 "${options[@]}" ;;
	quotas) exec latmon-load quotas --count 200 --work 1ms --period 100ms "${options[@]}" ;;
	pairs) exec latmon-load pairs --count 200 --work 4us "${options[@]}" ;;
	herd) exec latmon-load herd --count 2000 --period 100ms "${options[@]}" --name herd ;;
	locks) exec latmon-load tangle --count 50 --work 200us "${options[@]}" --name tangle ;;
	hackbench)
		mkdir -p /sys/fs/cgroup/crowd
		echo 0 >/sys/fs/cgroup/crowd/cgroup.procs
		exec chrt -o 0 taskset -c 0 hackbench -p -g 10 -l $((${2:-1000000000} / 20))
		;;
	*) return 1 ;;
	esac
}
