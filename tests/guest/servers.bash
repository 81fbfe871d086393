# SPDX-License-Identifier: GPL-2.0
# For scenes: servers in the cgroup "servers". Each start_* adds to $requests a command that has its
# server answer once.
# shellcheck disable=SC2154 # scene.bash has $pid and $SOURCE

SERVERS=/sys/fs/cgroup/servers
requests=()
mkdir $SERVERS

# launch NAME COMMAND...: as a job of its own, since an orphaned one would ignore Ctrl-Z.
launch() {
	set -m
	(echo 0 >$SERVERS/cgroup.procs && exec "${@:2}") <&0 &
	pid[$1]=$!
	set +m
}

ask() {
	echo >"/tmp/$1.in"
	read -r <"/tmp/$1.out"
}

# start_lines NAME COMMAND...: one of tests/idle.
start_lines() {
	mkfifo "/tmp/$1".{in,out}
	launch "$@" <>"/tmp/$1.in" 1<>"/tmp/$1.out"
	requests+=("ask $1")
}

# connect NAME PORT: sets $REPLY to a descriptor, once that server listens.
connect() {
	await "${pid[$1]}" grep -q "0100007F:$(printf %04X "$2") 0*:0000 0A" /proc/net/tcp
	exec {REPLY}<>"/dev/tcp/127.0.0.1/$2"
}

ask_redis() {
	printf 'INCR count\r\n' >&"$redis"
	read -r -u "$redis"
	[[ $REPLY == :* ]]
}

# start_redis [OPTION]...: the server is the same program, in a package that would also start it.
start_redis() {
	ln -s /usr/bin/redis-check-rdb /tmp/redis-server
	launch redis /tmp/redis-server --bind 127.0.0.1 --save '' --dir /tmp "$@" >redis.log
	connect redis 6379
	redis=$REPLY
	requests+=(ask_redis)
}

ask_nginx() {
	/boot/wget -qO /dev/null http://127.0.0.1:8080/nginx.conf
}

start_nginx() {
	cat >/tmp/nginx.conf <<-EOF
		daemon off; user root; worker_processes 2; pid /tmp/nginx.pid; events {}
		http {
			access_log /tmp/access.log;
			server { listen 127.0.0.1:8080; root /tmp; aio threads; }
		}
	EOF
	mkdir -p /var/lib/nginx
	launch nginx nginx -e /tmp/error.log -c /tmp/nginx.conf
	connect nginx 8080
	requests+=(ask_nginx)
}

# ctrl_z NAME
ctrl_z() {
	kill -TSTP "${pid[$1]}"
	await "${pid[$1]}" is_stopped "${pid[$1]}"
	sleep 0.05
	kill -CONT "${pid[$1]}"
}

# serve ROUNDS
serve() {
	local round request

	for ((round = 0; round < $1; round++)); do
		for request in "${requests[@]}"; do
			$request
		done
		sleep 0.2
	done
}

# A read of the host's files is a true stall, so none may be left for later.
warm_up() {
	local process

	serve 10
	for process in $(<$SERVERS/cgroup.procs); do
		awk '$6 ~ /^\/(usr|etc)\// && !seen[$6]++ { print $6 }' "/proc/$process/maps"
	done | xargs -r cat >/dev/null
}

# observe SECONDS [COMMAND]...: events.jsonl has every stall of that long idle, and then as long
# under light load or the command. So that silence proves something, control.json has a true one.
observe() {
	warm_up
	hold control timeout --time 10ms --cgroup servers
	start events.jsonl latmon events --json --kind stall --threshold 0 --period 0 --cgroup $SERVERS
	sleep "$1"
	if (($# > 1)); then "${@:2}"; else serve $(($1 * 5)); fi
	play control
	stop events
}
