#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names of user frames. Each case is a copy of latmon-subject, and its name tells their samples apart.

load guest
load profile

# The cases burn wall time, so the recorder must not take a share of it. Under the sanitizers it
# needs its share to keep up, and a case is left with only some of its samples.
RECORDER_NICE=19 LEAST_MS=20
[[ $KERNEL != debug ]] || RECORDER_NICE=0 LEAST_MS=1

# Runs on two kernels can overlap, so each has its own.
CASES=symbol-cases/$KERNEL

# The copies are made here, because objcopy is slow in a guest.
setup_file() {
	cd "$ROOT" && cd "${BUILD:-build}/tests" || return
	mkdir -p "$CASES" && cd "$CASES" || return
	cp ../../plugin-{one,two}.so .
	objcopy --only-keep-debug ../../latmon-subject subject.debug
	objcopy --strip-all ../../latmon-subject stripped
	objcopy --strip-all --add-gnu-debuglink=subject.debug ../../latmon-subject linked
	objcopy --redefine-sym hot=bad ../../latmon-subject impostor
	readelf -n stripped | sed -n 's|.*Build ID: \(..\)|\1/|p' >build-id
	for name in one two; do
		objcopy --only-keep-debug plugin-$name.so $name.debug
		objcopy --strip-all --add-gnu-debuglink=$name.debug plugin-$name.so linked-$name.so
	done
}

# symbol_scene <<'EOF': play a scene in a directory with those files, and view all.cap.
symbol_scene() {
	guest --cpus 1 <<-EOF
		load_latmon
		subject=\$(command -v latmon-subject)
		cp -r "\$LATMON_BUILD_DIR/tests/$CASES" /tmp/cases
		cd /tmp/cases
		copy() { for name; do cp "\$subject" "\$name"; done; }
		record() { start "\$OUT/record.txt" nice -n $RECORDER_NICE latmon record --samples -o "\$OUT/all.cap"; }
		finish() { pid[record]=\${pid[\$OUT/record]} && stop record; }
		$(cat)
	EOF
	view all profile
}

# ran TASK FUNCTION: at least LEAST_MS of that task's samples have the name.
ran() {
	check "\$all | self_ns(\"$1\"; \"$2\") | at_least($LEAST_MS | ms)"
}

# unnamed TASK FILE: as much of them has only the file and an offset.
unnamed() {
	check "[\$all | nodes_of(\"$1\") | select(.function | startswith(\"$2+0x\")).self_ns] |
		add | at_least($LEAST_MS | ms)"
}

@test "libraries, debug files, C++, JIT code, the vDSO, threads and containers have names" {
	symbol_scene <<-'EOF'
		copy early library checked jit vdso thread deep
		./early stop burn=30 stop &
		early=$!
		await $early is_stopped $early
		rm early
		cp one.debug two.debug
		record
		kill -CONT $early
		# A deleted file can be read only while its process lasts.
		await $early is_stopped $early
		./library plugin=./plugin-one.so plugin=./plugin-two.so >"$OUT/addresses.jsonl"
		./checked plugin=./linked-one.so plugin=./linked-two.so >/dev/null
		./linked burn=30
		./jit 'jit=Lapp;compiled code'
		./vdso time=60
		./thread thread=30
		./deep descend="$(printf %080d 0)"
		unshare --mount --pid --fork bash -ec '
			mount -t tmpfs none /usr/lib/debug
			debug=/usr/lib/debug/.build-id/$(<build-id).debug
			mkdir -p "${debug%/*}"
			cp subject.debug "$debug"
			mount -t tmpfs none /tmp
			cp stripped /tmp/contained
			/tmp/contained burn=40 jit=inner burn=30 stop; true' &
		# A container's files can be read only while it lasts. pgrep would take half of its time.
		await $! nice -n 19 pgrep -r T -x contained >/dev/null
		finish
	EOF
	ran early hot
	check '$addresses | unique | length | is(1)'
	ran library plugin::one
	ran library plugin::two
	ran checked plugin::one
	unnamed checked linked-two.so
	ran linked hot
	ran jit 'Lapp;compiled code'
	check '$all.hot_spots | any(.module == "[vdso]" and .function == "time" and .self_ns > (10 | ms))'
	check '$all | any(paths_of_tree; test("^thread;[^[]*in_thread;burn_for;hot$"))'
	check '$all | any(paths_of_tree; test("^deep;\\[cut short\\];(descend;){63}hot$"))'
	ran contained hot
	ran contained inner
}

@test "a deleted program has its names, though the thread that opens it waits long for the CPU" {
	symbol_scene <<-'EOF'
		lift_rt_limit
		copy greedy
		chrt -f 10 ./greedy stop burn=1500 stop &
		greedy=$!
		await $greedy is_stopped $greedy
		rm greedy
		record
		# The threads that it starts from now on are ordinary ones.
		chrt --reset-on-fork -f -p 50 "${pid[$OUT/record]}"
		kill -CONT $greedy
		await $greedy is_stopped $greedy
		finish
	EOF
	check '$all | share_in("greedy"; "hot") | at_least(0.9)'
}

@test "processes that are long gone get their own names or none" {
	symbol_scene <<-'EOF'
		copy exited before replaced rewritten piped
		record
		kill -STOP "${pid[$OUT/record]}"
		./exited burn=30
		setarch -R ./before burn=30 exec=./impostor burn=30
		./replaced burn=30
		cp impostor new && mv new replaced
		./rewritten burn=30
		/boot/sleep 0.02
		cp -p impostor rewritten
		./piped burn=30
		rm piped && mkfifo piped
		kill -CONT "${pid[$OUT/record]}"
		finish
	EOF
	ran exited hot
	ran before hot
	ran impostor bad
	unnamed replaced replaced
	unnamed rewritten rewritten
	unnamed piped piped
}
