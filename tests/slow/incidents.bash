# SPDX-License-Identifier: GPL-2.0
# For scenes under "tests/vm/run --systemd": Redis as a unit, and a client outside it.
# shellcheck disable=SC2154 # scene.bash has $pid

# shellcheck disable=SC2034 # for scenes
REDIS=/sys/fs/cgroup/system.slice/redis.service

# start_unit NAME COMMAND [SETTING]...
start_unit() {
	printf '%s\n' '[Service]' "ExecStart=$2" StandardOutput=null "${@:3}" \
		>"/run/systemd/system/$1.service"
	await 1 test -S /run/systemd/private
	systemctl daemon-reload
	systemctl start "$1"
}

# ask WORD...: sets $REPLY to the first line of Redis's answer.
ask() {
	printf '%s\r\n' "$*" >&"$redis"
	read -r -u "$redis"
	[[ $REPLY != -* ]]
}

# start_redis OPTIONS [SETTING]...: the server is the same program as redis-check-rdb.
start_redis() {
	ln -s /usr/bin/redis-check-rdb /run/redis-server
	# A read of the host's files is a true stall. Read here, they are not charged to the unit.
	ldd /run/redis-server | grep -o '/[^ ]*' | xargs cat /run/redis-server >/dev/null
	start_unit redis "/run/redis-server --bind 127.0.0.1 --save '' --dir /tmp \
		--enable-debug-command yes $1" "${@:2}"
	systemctl show -P MainPID redis >server.json
	await "$(<server.json)" grep -q '0100007F:18EB 0*:0000 0A' /proc/net/tcp
	exec {redis}<>/dev/tcp/127.0.0.1/6379
}

# requests COUNT WORD...
requests() {
	local i

	for ((i = 0; i < $1; i++)); do
		ask "${@:2}"
		/boot/sleep 0.02
	done
}

# A script that computes for some milliseconds.
compute() {
	requests "$1" 'eval "for i = 1, 200000 do end" 0'
}

# diagnose OPTIONS COMMAND...: summary.txt and events.txt are what latmon makes of Redis while the command runs.
# account.json is how much a figure of the kernel's, which account() prints, grew meanwhile.
diagnose() {
	local before

	# shellcheck disable=SC2086 # several words
	start record.txt latmon record --cgroup redis.service $1 -o /tmp/redis.latmon
	# shellcheck disable=SC2086
	start /tmp/events.txt latmon events --cgroup redis.service $1
	before=$(account)
	"${@:2}"
	echo $(($(account) - before)) >account.json
	stop record /tmp/events
	latmon report /tmp/redis.latmon >summary.txt
	cp /tmp/{redis.latmon,events.txt} .
}
