#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the real DKMS does when a kernel is installed, on a made-up machine, and what doctor says.
# shellcheck disable=SC2016 # the variables in single quotes are make's and jq's

load ../guest/guest

RUNNING=6.12.5-test

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$ROOT/dkms.conf")
	mapfile -t needed < <(grep -B9 '^#error' "$ROOT/kmod/compat.h" | grep -o 'CONFIG_\w*')
	mkdir -p bin var/lib/dkms "usr/src/latmon-$version" proc/sys/kernel
	cp "$ROOT"/{Kbuild,dkms.conf} "usr/src/latmon-$version"
	# No option moves all of DKMS's directories, so a copy of it has them changed.
	sed -E "s#/(lib/modules|var/lib/dkms|var/lib/shim|usr/src|usr/lib/linux-kbuild|etc/dkms)#$PWD&#g
		s/uname -r/echo $RUNNING/; s/uname -m/echo x86_64/; s/id -u/echo 0/
		s/^no_depmod=.*/no_depmod=true/" /usr/sbin/dkms >bin/dkms
	chmod +x bin/dkms
	PATH=$PWD/bin:$PATH
	unset MAKEFLAGS MAKELEVEL MFLAGS
	echo $RUNNING >proc/sys/kernel/osrelease
	headers $RUNNING true X86_64
	dkms add "latmon/$version"
}

# headers RELEASE true|false ARCHITECTURE [MISSING_OPTION]: ones with which a build works or fails.
headers() {
	local build=lib/modules/$1/build

	mkdir -p "$build/include"
	printf '%s=y\n' CONFIG_{MODULES,"$3"} "${needed[@]}" | grep -vx "${4:-}=y" >"$build/.config"
	printf 'all:\n\t%s && cc -c -xc /dev/null -o $(M)/latmon.ko\nclean:\n' "$2" >"$build/Makefile"
}

# upgrade RELEASE [MACHINE]: what a kernel package's hook runs. If this fails, so does the package.
upgrade() {
	dkms autoinstall --kernelver "$1" --arch "${2:-x86_64}"
}

is_installed() {
	[[ $(dkms status -k "$1") == *installed* ]]
}

doctor() {
	"$(cd "$ROOT" && realpath "${BUILD:-build}")/latmon" doctor --json --root "$PWD" >doctor.json ||
		(($? == 1))
}

# skips VERSION REASON ARCHITECTURE [MISSING_OPTION]
skips() {
	local release=$1-test

	headers "$release" false "${@:3}"
	upgrade "$release"
	run ! is_installed "$release"
	run -77 dkms build "latmon/$version" -k "$release"
	doctor
	check "\$doctor | finding(\"kernel\") | (.level | is(\"advice\")), says(\"$release\"), says(\"$2\")"
	rm -r "lib/modules/$release"
}

@test "a kernel that is too old, of 32 bits or of another architecture is skipped, and doctor says why" {
	skips 4.19.0 "too old" X86_64
	upgrade $RUNNING
	skips 5.9.16 "too old" X86_64
	skips 6.1.0 CONFIG_64BIT X86_32 CONFIG_64BIT
	skips 6.1.0 "another architecture" RISCV
	skips 6.1.0 "another architecture" ARM64
}

@test "so is a kernel without any one option that the module needs" {
	local option

	((${#needed[@]} >= 7))
	upgrade $RUNNING
	for option in CONFIG_MODULES "${needed[@]}"; do
		skips 6.1.0 "$option" X86_64 "$option"
	done
}

@test "other kernels get the module, also after one was skipped" {
	local release

	skips 5.4.0 "too old" X86_64
	for release in {5.10.0,7.3,10.0.1}-test; do
		headers "$release" true X86_64
		upgrade "$release"
		is_installed "$release"
	done
	doctor
	check '$doctor | finding("kernel").level | is("ok")'
	headers 6.1.0-test true ARM64
	upgrade 6.1.0-test aarch64
	is_installed 6.1.0-test
}

@test "on a kernel that is skipped, installing succeeds, and doctor does not ask for a build" {
	headers $RUNNING false RISCV
	run -0 "$ROOT/scripts/dkms-module" install "$version"
	[[ $output == *"latmon doctor"* && $output != *modprobe* ]]
	doctor
	check '$doctor | (finding("kernel") | (.level | is("problem")), says("another architecture")),
		(finding("module") | says("cannot be built"), (.remedy | tostring | contains("dkms") | not))'
}

@test "installing takes an earlier version out of DKMS, which would try it on a skipped kernel" {
	mkdir usr/src/latmon-0.0.1
	sed "/^AUTOINSTALL/q; s/\"$version\"/0.0.1/" "$ROOT/dkms.conf" >usr/src/latmon-0.0.1/dkms.conf
	cp "$ROOT/Kbuild" usr/src/latmon-0.0.1
	dkms install latmon/0.0.1
	"$ROOT/scripts/dkms-module" install "$version"
	skips 4.19.0 "too old" X86_64
	[[ $(dkms status) == "latmon/$version, $RUNNING, x86_64: installed" ]]
}
