#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What latmon says before it opens the device. No test here gets as far as that.

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_DIRNAME/../.." || return
	latmon=${BUILD:-build}/latmon
}

# refused TEXT ARGUMENT...: latmon fails with one line on standard error, which has TEXT in it.
refused() {
	local message status=0

	message=$("$latmon" "${@:2}" 2>&1 >"$BATS_TEST_TMPDIR/out") || status=$?
	echo "latmon ${*:2} gave $status: $message"
	[[ $status == 1 && $message == "latmon: "*"$1"* && $message != *$'\n'* ]]
	[[ ! -s $BATS_TEST_TMPDIR/out ]]
}

subcommands() {
	"$latmon" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'
}

@test "--version is the package's" {
	run -0 "$latmon" --version
	grep -qx "PACKAGE_VERSION=\"${output#latmon }\"" dkms.conf
}

@test "each subcommand's help fits 80 columns, and its options are documented" {
	local name option count=0

	for name in $(subcommands); do
		run -0 "$latmon" "$name" --help
		[[ ${lines[0]} == "Usage: latmon $name "* ]]
		(($(wc -L <<<"$output") <= 80))
		while read -r option; do
			grep -q -e "${option}[ \`]" docs/*.md
			count=$((count + 1))
		done < <(sed -n 's/^  .\{4\}\(--[a-z-]*\) .*/\1/p' <<<"$output")
	done
	((count > 30))
}

@test "a mistake in the command line is named" {
	refused "'histo' is not a subcommand" histo
	refused "unknown option '--bogus'" hist --bogus
	refused "unknown option '-z'" hist -z
	refused "--duration needs a value" events --duration
	refused "--json takes no value" events --json=yes
	refused "unexpected argument 'sleep'" hist sleep 1
	refused "cannot go with -p" hist -a -p 1
}

@test "a bad value is named with its option" {
	refused "--duration: '5' is ambiguous" hist --duration 5
	refused "--threshold: 'fast' is not a duration" events --threshold fast
	refused "--period: '99us' is not from 100 us to 10 s" hist --period 99us
	refused "--period: '11s' is not from" hist --period 11s
	refused "--interval: '1ms' is under 10 ms" hist --interval 1ms
	refused "--cpus: the range '3-1' runs backwards" hist -C 0,3-1
	refused "--cpus: '9999' names a CPU" hist -C 9999
	refused "--pid: '0' is not a number" hist -p 1,0
	refused "--tid: '4294967297' is not a number" hist -t 4294967297
	refused "--pid: the list is empty" hist -p ''
	refused "--kind: 'ticks' is not" events --kind wakeup,ticks
	refused "--by: 'core' is not" hist --by task,core
	refused "--ring-size: '5K' is not a power of two" events --ring-size 5K
	refused "--ring-size: '1G' is not" events --ring-size 1G
	refused "at most 256" hist -p "$(seq 257)"
}

@test "values are taken in any case and with blanks" {
	# --help comes last, so it is reached only if all the rest parsed.
	"$latmon" events --threshold '1.5 MS' --kind 'Wakeup, tick' --ring-size '64 kib' \
		--period 100µs -C ' ALL ' -p $'1 2\n3' --help
}

@test "an option that would have no effect is refused by name" {
	# A bad descriptor or path ends each of these, should it be accepted.
	refused "--slow-call needs --syscalls" record -o /dev/null --fd 99 --slow-call 1ms
	refused "a capture is not html" record -o /no/such.html
	refused "--cgroup-depth cannot go" serve --textfile /no/such --max-cgroups 0 --cgroup-depth 1
	refused "--samples needs the sampler" record -o /no/such --trigger 5ms --samples --period 0
	refused "--top needs --by" hist --top 3
	refused "--top is for text" hist --top 3 --by task --format csv
	refused "--top is for text" syscalls --top 3 --json
	refused "--json contradicts" hist --format text --json
	run -1 "$latmon-top" -b --view culprits --series tick
	[[ $output == *"has no tick series" ]]
	run -1 "$latmon-top" -b --view events --series tick
	[[ $output == *"takes no --series" ]]
}

@test "only a list of ids goes on in the next words" {
	"$latmon" hist -p 1 2,3 4 --tid=5 6 --help
	refused "--pid: '2x' is not a number" hist -p 1 2x
	refused "unexpected argument 'sleep'" hist -p 1 sleep 1
	refused "unexpected argument '2'" hist -p 1 --json 2
}

@test "an error shows control bytes as text" {
	refused "'\\x1b[2J'" hist -C $'\e[2J'
}

@test "ctl needs a descriptor of the device" {
	refused "needs --fd" ctl -C 0
	refused "descriptor 0 is not an open /dev/latmon" ctl --fd 0 </dev/null
	refused "descriptor 99 is not an open /dev/latmon" ctl --fd 99
}

@test "output that cannot be written is an error" {
	run -1 sh -c "$latmon --help >/dev/full"
	[[ $output == *"No space left"* ]]
	run -1 sh -c "$latmon --help >&-"
	[[ $output == *"standard output is closed"* ]]
}

@test "serve refuses a bad address, and a textfile that it cannot write" {
	local dir=$BATS_TEST_TMPDIR

	refused "--listen: '127.0.0.1' does not end in a port" serve --listen 127.0.0.1
	refused "IPv6 needs the brackets" serve --listen ::1:9747
	refused "--listen: give it once" serve --listen 1 --listen 2
	refused "cannot write $dir/no/a.prom: No such file" serve --textfile "$dir/no/a.prom"
	refused "$dir is not a regular file" serve --textfile "$dir"
	refused "path is empty" serve --textfile ''
	refused "--interval needs --textfile" serve --interval 5s
	refused "--interval: '10ms' is under 1 s" serve --textfile "$dir/a.prom" --interval 10ms
	refused "--trigger needs a directory" serve --trigger 5ms
	refused "--on-capture: 'gzip -9' is not a program that can be run; to give it arguments" \
		serve --trigger 5ms --on-capture 'gzip -9'
	refused "--on-capture: '/' is not a program" record --trigger 5ms --on-capture /
	refused "--trigger needs a directory" serve --trigger 5ms --on-capture true
	refused "--max-cgroups: " serve --max-cgroups 1025
}
