#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What scripts/deps asks apt for, and what a package's own script can then do to the services.

bats_require_minimum_version 1.5.0

# apt-get is a stand-in on a machine with nothing installed. It runs ./postinst as dpkg would.
setup() {
	ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
	cd "$BATS_TEST_TMPDIR" || return
	mkdir bin
	echo '#!/bin/sh' | tee bin/dpkg-query >postinst
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	cat >bin/apt-get <<-'END'
		#!/bin/bash
		[[ $* == *install* ]] || exit 0
		printf '%s\n' "$@" | sed '0,/^--no-remove$/d' >installed
		path=$(printf '%s\n' "$@" | sed -n 's/^DPkg::Path=//p')
		# Whatever reaches these would have reached the service manager.
		path=${path:-/usr/sbin:/usr/bin}
		PATH=${path/\/usr\/sbin/$PWD/manager:/usr/sbin} exec ./postinst
	END
	chmod +x bin/* postinst
	PATH=$PWD/bin:$PATH
}

# extras TEST...: what they have installed beyond a compiler, bats and QEMU.
extras() {
	"$ROOT/scripts/deps" "${@/#/$ROOT/tests/}" 2>/dev/null
	echo >plain.bats
	grep -vxFf <("$ROOT/scripts/deps" --list plain.bats) installed | xargs
}

@test "a test file brings only the programs that it runs" {
	[[ -z $(extras guest/waits.bats) ]]
	grep -qx qemu-system-x86 installed
	[[ $(extras guest/timers.bats guest/stall_views.bats) == "prometheus rt-tests" ]]
	[[ $(extras host/page.bats) == "chromium dbus-x11 nodejs" ]]
	run -1 grep qemu installed
}

@test "a package neither starts nor enables its service, nor does its next upgrade" {
	local name

	[[ -x /usr/bin/deb-systemd-helper ]] || skip "this is not Debian"
	mkdir -p manager root/{etc/init.d,lib/systemd/system}
	for name in systemctl deb-systemd-invoke invoke-rc.d; do
		printf '#!/bin/sh\necho %s "$@" >>%q\n' $name "$PWD/calls" >manager/$name
	done
	printf '[Install]\nWantedBy=multi-user.target\n' >root/lib/systemd/system/made-up.service
	printf '%s\n' '### BEGIN INIT INFO' '# Provides: made-up' '# Default-Start: 2' '# Default-Stop: 0' \
		'### END INIT INFO' >root/etc/init.d/made-up
	chmod +x manager/* root/etc/init.d/made-up
	# The calls are those of dh_installsystemd and dh_installinit.
	cat >>postinst <<-'END'
		set -e
		export DPKG_ROOT=$PWD/root DPKG_MAINTSCRIPT_PACKAGE=made-up
		if deb-systemd-helper --quiet was-enabled made-up.service; then
			deb-systemd-helper enable made-up.service
		fi
		update-rc.d made-up defaults
		systemctl --system daemon-reload
		deb-systemd-invoke restart made-up.service
		invoke-rc.d made-up start
	END
	"$ROOT/scripts/deps" build
	[[ ! -e calls ]]
	PATH=$PWD/manager:/usr/sbin:/usr/bin ./postinst
	grep -q 'made-up start' calls
	[[ $(find root/etc -type l | sort | xargs) == "root/etc/rc0.d/K01made-up root/etc/rc2.d/K01made-up" ]]
}
