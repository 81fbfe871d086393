#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Both ways to install the latest commit, each in a guest, with the real dpkg, DKMS and modprobe.
#
# An emulated compiler is about 25 times slower. So the host builds the packages and the clone's
# tools, and the guest's compiler finds the module's objects in a ccache that the host filled, from
# the same sources with the same compiler, headers and flags. Whatever differs is a miss, and is
# compiled. Linking, modpost, BTF and signing all happen in the guest. With CCACHE_DISABLE=1 the
# guest compiles too.

load ../guest/guest
load prepare

setup_file() {
	# The guest finds this under /host.
	export WORK=$BATS_FILE_TMPDIR
	unset MAKEFLAGS MAKELEVEL MFLAGS
	git clone -q "file://$ROOT" "$WORK/clone"
	unpack_headers
	make_signing_key
	[[ -n ${CCACHE_DISABLE:-} ]] || fill_ccache
}

# on_a_fresh_machine <<'EOF': play a scene that has the functions of machine.bash too.
on_a_fresh_machine() {
	guest --clock parallel --timeout 3600 <<-EOF
		WORK=/host${WORK@Q}
		. "\$SOURCE/tests/install/machine.bash"
		$(cat)
	EOF
}

@test "the packages build, and lintian has neither error nor warning" {
	build_packages
	lintian --fail-on error,warning "$WORK"/packages/*.changes
	for package in latmon latmon-dkms; do
		dpkg --contents "$WORK/packages/$package"_*.deb | grep "doc/$package/CHANGELOG.md$"
	done
	# These guests run no systemd, so read what removal would ask of it.
	dpkg --info "$WORK"/packages/latmon_*.deb prerm | grep "stop 'latmon.service'"
}

@test "the packages install, work, and are purged without a trace" {
	build_packages
	on_a_fresh_machine <<-'EOF'
		dpkg --install "$WORK"/packages/latmon{,-dkms}_*.deb
		check_installed /usr
		dpkg --purge latmon latmon-dkms
		check_removed
	EOF
}

@test "make install from a clone works, and make uninstall leaves no trace" {
	make -s -j"$(nproc)" -C "$WORK/clone" user man
	on_a_fresh_machine <<-'EOF'
		make -s -C "$WORK/clone" install
		check_installed /usr/local
		make -s -C "$WORK/clone" uninstall
		check_removed
	EOF
}
