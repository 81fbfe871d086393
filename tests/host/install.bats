#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make install and make uninstall, staged under DESTDIR.

bats_require_minimum_version 1.5.0

setup() {
	ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
	STAGE="$BATS_TEST_TMPDIR/a stage"
	VERSION=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$ROOT/dkms.conf")
	SOURCES=$STAGE/usr/src/latmon-$VERSION
}

stage() {
	MAKEFLAGS='' make -s -C "$ROOT" DESTDIR="$STAGE" "$@"
}

@test "the programs run and the header compiles from under PREFIX, whatever the umask" {
	umask 077
	stage install PREFIX=/opt/tools
	run -0 "$STAGE/opt/tools/bin/latmon" --version
	[[ $output == *"$VERSION"* ]]
	run -0 "$STAGE/opt/tools/bin/latmon-top" --help
	cc -std=c99 -Wall -Werror -fsyntax-only -I"$STAGE/opt/tools/include" -xc - \
		<<<'#include <latmon/netlink.h>'
	grep -q '^ExecStart=/opt/tools/bin/latmon serve' "$STAGE/opt/tools/lib/systemd/system/latmon.service"
	run -0 find "$STAGE" ! -perm -o=r
	[[ -z $output ]]
}

@test "the changelog is installed, and it and the packages begin with this version" {
	stage install
	[[ $(grep -m1 '^## ' "$STAGE/usr/local/share/doc/latmon/CHANGELOG.md") == "## $VERSION" ]]
	[[ $(head -n1 "$ROOT/debian/changelog") == "latmon ($VERSION) "* ]]
}

@test "only the module's own sources are installed, and they build" {
	stage install
	run -0 find "$SOURCES" -type f ! -path "$SOURCES/kmod/*.[ch]" ! -path "$SOURCES/include/*.h" \
		-printf '%P\n'
	[[ $(LC_ALL=C sort <<<"$output" | xargs) == "Kbuild dkms.conf" ]]
	[[ ! -e $SOURCES/include/latmon/scope.h ]]
	# Kbuild cannot work in a directory with a space in its name.
	mv "$SOURCES" "$BATS_TEST_TMPDIR/module"
	MAKEFLAGS='' make -s -j"$(nproc)" -C "$("$ROOT/tests/vm/kernel" 6.12)/build" \
		M="$BATS_TEST_TMPDIR/module" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	grep -qa "version=$VERSION" "$BATS_TEST_TMPDIR/module/latmon.ko"
}

@test "installing again leaves no source of the earlier install" {
	stage install
	touch "$SOURCES/kmod/stale.h"
	stage install
	[[ ! -e $SOURCES/kmod/stale.h ]]
}

@test "uninstall removes all of latmon and nothing else, and can be repeated" {
	stage install
	touch "$STAGE/usr/local/bin/neighbour"
	stage uninstall
	stage uninstall
	run -0 find "$STAGE" '(' ! -type d -o -name '*latmon*' ')' -printf '%P\n'
	[[ $output == usr/local/bin/neighbour ]]
}

@test "the service's options, once edited, outlast installing and uninstalling" {
	stage install
	echo 'LATMON_OPTIONS="-C 1"' >>"$STAGE/etc/default/latmon"
	stage install
	stage uninstall
	grep -q -- '-C 1' "$STAGE/etc/default/latmon"
}

# with_dkms STATUS ARGUMENT...: run dkms-module beside a stand-in that prints what it is asked.
with_dkms() {
	cat >"$BATS_TEST_TMPDIR/dkms" <<-EOF
		#!/bin/sh
		if [ "\$1" = status ]; then echo "$1"; else echo "dkms \$*"; fi
	EOF
	chmod +x "$BATS_TEST_TMPDIR/dkms"
	PATH=$BATS_TEST_TMPDIR:$PATH "$ROOT/scripts/dkms-module" "${@:2}" | sed -n 's/^dkms //p'
}

@test "DKMS forgets an earlier build first, and is not asked to remove what it lacks" {
	local built='latmon/1.2, 6.1, x86_64: installed'

	[[ $(with_dkms '' install 1.2) == "install latmon/1.2" ]]
	[[ $(with_dkms "$built" install 1.2) == $'remove latmon/1.2 --all\ninstall latmon/1.2' ]]
	[[ $(with_dkms "$built" remove 1.2) == "remove latmon/1.2 --all" ]]
	[[ -z $(with_dkms '' remove 1.2) ]]
}
