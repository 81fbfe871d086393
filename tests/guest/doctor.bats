#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon doctor against a real kernel's refusals, and its self-test.

load guest

# doctor_guest [NAME=VALUE] <<'EOF'
# The guest has the host's /lib/modules, and doctor looks beside its program too: hide both.
doctor_guest() {
	guest --cpus 1 <<-EOF
		${1:+declare ${1@Q}}
		/boot/cp "\$(command -v latmon)" /tmp
		PATH=/tmp:\$PATH
		[[ ! -d /lib/modules ]] || /boot/mount -t tmpfs none /usr/lib/modules
		doctor() { "\${@:2}" --json >"\$1.json" && echo 0 >"\$1_status.json" || echo \$? >"\$1_status.json"; }
		nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
		perfmon=("\${nobody[@]}" --inh-caps +perfmon --ambient-caps +perfmon)
		$(cat)
	EOF
}

@test "doctor tells apart no module, no headers, no permission and no device" {
	doctor_guest <<-'EOF'
		doctor unbuilt latmon doctor
		doctor unloaded latmon doctor --module "$LATMON_KO"
		load_latmon
		model=/sys/kernel/debug/sched/preempt
		! grep -qsw none $model || echo none >$model
		doctor root latmon doctor
		doctor nobody "${nobody[@]}" latmon doctor
		doctor namespace unshare --map-root-user latmon doctor
		/boot/chmod 600 /dev/latmon
		doctor mode "${perfmon[@]}" latmon doctor
		/boot/rm /dev/latmon
		doctor node latmon doctor
		sudo() { "$@"; }
		eval "$({ latmon doctor || true; } | /boot/sed -n 's/.*-> \(sudo mknod\|echo full\)/\1/p')"
		doctor cured latmon doctor
		[[ ! -e $model ]] || cat $model >preempt.txt
	EOF
	check '[$unbuilt_status, $unloaded_status, $nobody_status, $namespace_status, $mode_status,
		$node_status, $root_status, $cured_status] | is([1, 1, 1, 1, 1, 1, 0, 0])'
	check '$unbuilt | (problems | is(["headers", "module"])), (finding("module") | says("not built"))'
	check '$unloaded | (problems | is(["module"])), (finding("module") | says("sudo insmod"))'
	check '$nobody | (problems | is(["permission"])), (finding("permission") | says("CAP_PERFMON"))'
	check '$namespace | (problems | is(["permission"])), (finding("permission") | says("user namespace"))'
	check '$mode | (problems | is(["device"])), (finding("device") | says("chmod"))'
	check '$node | (problems | is(["device"])), (finding("device") | says("missing"))'
	check '$root | finding("hypervisor") | says("virtual machine")'
	local seen='[$root, $nobody, $cured | finding("preemption") | .level + " " + .summary[:4]]'
	case $KERNEL in
	*-rt) check "$seen"' | is(["ok rt", "ok rt", "ok rt"])' ;;
	5.10) check "$seen"' | is(["advice none", "advice none", "advice none"])' ;;
	7.*) check "($seen"' | is(["ok lazy", "unknown chos", "ok lazy"])), ($preempt | mentions("(lazy)"))' ;;
	*) check "($seen"' | is(["advice none", "unknown chos", "ok full"])), ($preempt | mentions("(full)"))' ;;
	esac
}

@test "a refused signature is named as that, by doctor, the tools and make run" {
	local kernel_dir stub tree=$BATS_TEST_TMPDIR/tree

	# Any kernel's sign-file will do, and that of 5.10 needs an older libcrypto.
	kernel_dir=$("$ROOT/tests/vm/kernel" 6.12)
	cd "$BATS_TEST_TMPDIR"
	openssl req -x509 -newkey rsa:2048 -nodes -subj "/CN=A stranger" -keyout key.pem -out key.crt 2>/dev/null
	"$kernel_dir/build/scripts/sign-file" sha256 key.pem key.crt \
		"$(cd "$ROOT" && realpath "${BUILD:-build}")/kmod/$KERNEL/latmon.ko" signed.ko
	# scripts/run, with nothing to install, to build or to boot.
	mkdir -p "$tree"/{scripts,tests/vm,bin}
	cp "$ROOT/scripts/run" "$tree/scripts"
	for stub in scripts/{deps,build-module} tests/vm/{module,run} bin/make Makefile; do
		ln -s /usr/bin/true "$tree/$stub"
	done
	doctor_guest host="/host$BATS_TEST_TMPDIR" <<-'EOF'
		echo 1 >/sys/module/module/parameters/sig_enforce
		attempt unsigned_load insmod "$LATMON_KO"
		attempt signed_load insmod "$host/signed.ko"
		doctor unsigned latmon doctor --module "$LATMON_KO"
		doctor signed latmon doctor --module "$host/signed.ko"
		attempt hist latmon hist --duration 1ms
		/boot/mkdir -p "/tmp/kmod/$(uname -r)"
		/boot/cp "$LATMON_KO" "/tmp/kmod/$(uname -r)"
		PATH=$host/tree/bin:$PATH BUILD=/tmp KERNEL_DIR=$host/tree attempt run "$host/tree/scripts/run"
		echo confidentiality >/sys/kernel/security/lockdown
		doctor locked latmon doctor
	EOF
	check '[$unsigned_load, $signed_load, $unsigned_status, $signed_status] | is([1, 1, 1, 1])'
	check '$unsigned_load_err, $signed_load_err | mentions("Key was rejected by service")'
	check '$unsigned | (problems | is(["signature", "module"])), (finding("signature") | says("unsigned"))'
	check '$signed | finding("signature") | says("A stranger"), says("is not enrolled"), says("mokutil")'
	check '$hist_err | mentions("trusted signature"), mentions("latmon doctor")'
	check '$run_err | mentions("signed with an enrolled key"), mentions("latmon doctor")'
	check '$locked | (finding("lockdown") | says("hides kernel stacks")), (finding("signature") | says("by lockdown"))'
}

@test "the self-test agrees with the victim's clock, and says what CAP_PERFMON alone leaves out" {
	doctor_guest <<-'EOF'
		attempt unloaded latmon doctor --self-test
		load_latmon
		doctor root latmon doctor --self-test
		latmon doctor --self-test >text.txt
		doctor limited prlimit --rtprio=2 "${perfmon[@]}" latmon doctor --self-test
		latmon-load hog >/dev/null &
		doctor perfmon "${perfmon[@]}" latmon doctor --self-test
	EOF
	check '([$unloaded, $root_status, $perfmon_status] | is([1, 0, 0])), ($unloaded_err | mentions("no self-test"))'
	check '$root.self_test | (map(.result) | is([range(7) | "agrees"])),
		(.[] | .victim_ns as $truth | (.delay_ns | accounts_for($truth)), (.main_cause | mentions("latmon-hog"))),
		(.[3:][].delay_ns | at_least(10 | ms))'
	check '$root.self_test[6] | (.wait | is("inversion")), (.lock_holder | mentions("latmon-holder")),
		(.hog_ns | at_least(9.5 | ms))'
	check '$text | test("agrees +inversion FIFO .*% task latmon-hog .*\n +stalled on a lock held by latmon-holder")'
	check '$limited_status, $limited.problems | is(0)'
	check '$limited.self_test | (.[5].result | is("agrees")), (.[6].reason | mentions("ulimit -r 3"))'
	check '$perfmon.self_test | (.[:3] | map(.result) | expect(index("agrees"); "one that agrees")),
		(.[3:][] | (.result | is("skipped")), (.reason | mentions("CAP_SYS_NICE")))'
}
