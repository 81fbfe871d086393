#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# latmon doctor on made-up machines. Each test starts from one with nothing wrong, and spoils it.
# shellcheck disable=SC2016 # the variables in single quotes are jq's

load ../guest/guest

RELEASE=6.12.5-test
CPU=sys/devices/system/cpu
CLOCK=sys/devices/system/clocksource/clocksource0
SCHED=sys/kernel/debug/sched
ENFORCE=sys/module/module/parameters/sig_enforce

# put FILE LINE...
put() {
	[[ -d $machine/${1%/*} ]] || mkdir -p "$machine/${1%/*}"
	printf '%s\n' "${@:2}" >"$machine/$1"
}

drop() {
	(cd "$machine" && rm -r "$@")
}

setup() {
	local cpu

	latmon=$(cd "$ROOT" && realpath "${BUILD:-build}")/latmon
	version=$("$latmon" --version) version=${version#latmon }
	cd "$BATS_TEST_TMPDIR" || return
	machine="$PWD/a [made-up] machine"
	put proc/sys/kernel/osrelease $RELEASE
	put proc/sys/kernel/version '#1 SMP PREEMPT_DYNAMIC Debian'
	put proc/sys/kernel/sched_rt_runtime_us -1
	put proc/sys/kernel/sched_rt_period_us 1000000
	put proc/cpuinfo $'processor\t: 0' $'flags\t\t: fpu tsc'
	put proc/irq/24/effective_affinity_list 0
	put boot/config-$RELEASE CONFIG_{MODULES,64BIT,SMP,TRACEPOINTS,HIGH_RES_TIMERS,CGROUPS}=y \
		CONFIG_{NET,RT_MUTEXES,GLOB,X86_64,MODULE_SIG,SECURITY_LOCKDOWN_LSM}=y
	put lib/modules/$RELEASE/build/Makefile
	put sys/module/latmon/version "$version"
	put $ENFORCE N
	put sys/kernel/security/lockdown '[none] integrity confidentiality'
	put $SCHED/preempt 'none voluntary (full) '
	put $CLOCK/current_clocksource tsc
	put $CPU/online 0-2
	put $CPU/isolated 2
	put $CPU/nohz_full 2
	for cpu in 0 1 2; do
		put $SCHED/fair_server/cpu$cpu/runtime 0
		put $CPU/cpu$cpu/cpufreq/scaling_governor performance
		put $CPU/cpu$cpu/cpuidle/state0/latency 2
	done
}

# finds CHECK LEVEL [TEXT]...: the finding has each text, and the status goes with the problems.
finds() {
	local status=0

	"$latmon" doctor --json --root "$machine" >doctor.json || status=$?
	check "(\$doctor | [.problems, 1] | min | is($status)),
		(\$doctor | finding(\"$1\") | (.level | is(\"$2\")), says(\"${3:-}\"), says(\"${4:-}\"))"
}

# install_module RELEASE: as much of a module as modinfo needs.
install_module() {
	module=$machine/lib/modules/$1/updates/dkms/latmon.ko
	mkdir -p "${module%/*}"
	cc -c -x c -o "$module" - <<<"const char info[] __attribute__((section(\".modinfo\"))) =
		\"license=GPL\\0vermagic=$1 SMP\";"
}

# What the kernel's sign-file appends: the signature, its kind and length, and a marker.
sign_module() {
	local size

	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$1" \
		-keyout key.pem -out key.crt 2>/dev/null
	openssl cms -sign -binary -noattr -nocerts -outform DER -signer key.crt -inkey key.pem \
		-in "$module" -out signature
	printf -v size '\\x%02x' $(($(wc -c <signature) / 256)) $(($(wc -c <signature) % 256))
	cat signature >>"$module"
	printf '\0\0\2\0\0\0\0\0\0\0%b~Module signature appended~\n' "$size" >>"$module"
}

@test "a tuned machine gets no advice, and of one that shows nothing, nothing is guessed" {
	"$latmon" doctor --json --root "$machine" >tuned.json
	check '$tuned.findings | (length | is(14)), (map(select(.level != "ok")) | is([]))'
	drop proc sys boot lib
	put sys/module/latmon/refcnt 0
	"$latmon" doctor --json --root "$machine" >blank.json
	check '$blank.findings | (length | is(14)), (map(select(.level != "unknown")) | is([]))'
}

@test "each reason for a missing module has its own remedy" {
	put sys/module/latmon/version 0.0.1
	finds module advice "0.0.1 is loaded, but this program is $version" rmmod
	drop sys/module/latmon lib/modules
	put etc/debian_version 12
	finds headers problem "apt-get install linux-headers-$RELEASE"
	finds module problem "not built for this kernel" "make install"
	install_module 6.1.0-old
	put "usr/src/latmon-$version/dkms.conf"
	finds module problem "another kernel, 6.1.0-old" "dkms install latmon/$version"
	install_module $RELEASE
	xz "$module"
	finds module problem "built but not loaded" "modprobe latmon"
	finds headers advice "no headers"
	put proc/sys/kernel/modules_disabled 1
	finds module problem modules_disabled
	put run/.containerenv
	finds module problem "on the host"
}

@test "a kernel that is too old, or lacks an option, is a problem" {
	drop sys/module/latmon
	sed -i /TRACEPOINTS/d "$machine/boot/config-$RELEASE"
	finds kernel problem CONFIG_TRACEPOINTS
	put proc/sys/kernel/osrelease 5.4.0-200-generic
	finds kernel problem "too old" 5.10
	put proc/sys/kernel/osrelease 5.10.0
	finds kernel advice "installed $RELEASE" CONFIG_TRACEPOINTS
	drop lib/modules/$RELEASE
	finds kernel ok
}

@test "an unsigned module, a key that is not enrolled and keys that cannot be seen are told apart" {
	local key='0a1b2c3d I------ 1 perm 1f010000 0 0 asymmetri'

	put $ENFORCE Y
	finds signature unknown "no module file"
	install_module $RELEASE
	finds signature advice unsigned
	drop sys/module/latmon
	finds signature problem unsigned DKMS
	sign_module "Our key"
	finds signature unknown "only root"
	put proc/keys "$key Our key 2: 1234: X509.rsa 1234 []"
	finds signature problem "'Our key' is not enrolled" "mokutil --import /var/lib/dkms/mok.pub"
	put proc/keys "$key Vendor: 5678: X509.rsa 5678 []" "$key Our key: 1234: X509.rsa 1234 []"
	finds signature ok "Our key"
}

@test "preemption, the real-time limit and the fair server" {
	put $SCHED/preempt 'none (voluntary) full '
	finds preemption advice voluntary "echo full"
	drop $SCHED/preempt
	put proc/cmdline 'ro preempt=none quiet'
	finds preemption unknown "boot with preempt=none;"
	put proc/sys/kernel/version '#1 SMP Debian'
	finds preemption advice none/voluntary PREEMPT_RT
	put $SCHED/fair_server/cpu1/runtime 50000000
	finds fair_server advice "50 ms from real-time ones on CPU 1" cpu1/runtime
	put proc/sys/kernel/sched_rt_runtime_us 950000
	finds rt_throttling ok "fair server"
	gzip <<<CONFIG_RT_GROUP_SCHED=y >"$machine/proc/config.gz"
	finds rt_throttling advice "950 ms of every 1 s" sched_rt_runtime_us=-1
	drop proc/config.gz boot
	finds rt_throttling unknown CONFIG_RT_GROUP_SCHED
	put proc/sys/kernel/osrelease 6.1.0
	finds rt_throttling advice
}

@test "the clock source, the governor, idle states and a hypervisor" {
	put $CLOCK/current_clocksource hpet
	put $CLOCK/available_clocksource 'tsc-early hpet '
	finds clock_source advice "slow to read" dmesg
	put $CLOCK/current_clocksource jiffies
	put $CLOCK/available_clocksource 'tsc jiffies '
	finds clock_source advice "each tick" "echo tsc"
	put $CPU/cpu1/cpufreq/scaling_governor powersave
	finds governor advice "CPU 1 has powersave" "echo performance"
	put $CPU/cpu2/cpuidle/state1/latency 170
	put $CPU/cpu2/cpuidle/state1/name C6
	finds idle_states advice "CPU 2: C6 takes 170 us" "cpupower idle-set"
	put $CPU/cpu2/cpuidle/state1/disable 1
	finds idle_states ok
	put proc/cpuinfo $'flags\t\t: fpu hypervisor tsc'
	put sys/class/dmi/id/sys_vendor 'Amazon EC2'
	finds hypervisor advice "virtual machine: Amazon EC2"
}

@test "isolation that is half done, and interrupts that break into it" {
	put proc/irq/9/smp_affinity_list 0-2
	put sys/kernel/irq/9/actions ''
	finds irq_affinity ok
	put proc/irq/31/effective_affinity_list 2
	put sys/kernel/irq/31/actions eth0-rx
	finds irq_affinity advice "1, first 31 eth0-rx" "echo 0-1 | sudo tee /proc/irq/31/"
	put $CPU/isolated ''
	finds isolation advice "CPU 2 is nohz_full but not isolated"
	put $CPU/nohz_full '(null)'
	finds isolation advice "no CPU is isolated" nohz_full=2
	put sys/fs/cgroup/cpuset.cpus.isolated 1-2
	finds isolation advice "CPU 1-2 is isolated but not nohz_full"
}

@test "the text fits 80 columns but for its commands, and shows control bytes as text" {
	put $CPU/cpu0/cpufreq/scaling_governor $'\e[2J\xff'
	finds governor advice
	run -0 "$latmon" doctor --root "$machine"
	[[ $output == *'CPU 0 has \x1b[2J\xff'* && $output == *"No problem found (1 advice, 0 unknown)." ]]
	(($(grep -v -e '->' <<<"$output" | wc -L) <= 80))
}

@test "a wrong --root or --module is named" {
	run -1 "$latmon" doctor --root "$machine/boot"
	[[ $output == *"neither proc nor sys"* ]]
	run -1 "$latmon" doctor --root "$machine" --module absent.ko
	[[ $output == *"cannot read 'absent.ko'"* ]]
	run -1 "$latmon" doctor --root "$machine" --module "$machine/proc/cpuinfo"
	[[ $output == *"is not a kernel module"* ]]
	run -1 "$latmon" doctor --root "$machine" --self-test
	[[ $output == *"cannot go with --root"* ]]
}
