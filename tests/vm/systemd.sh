# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Sourced by a guest's init, which leaves the job to a child and becomes systemd.

# systemd would hide the job under a tmpfs, unless /run is a mount.
mount -o rbind /run /run
mkdir -p /run/systemd/system
for target in sysinit basic; do
	printf '[Unit]\nDefaultDependencies=no\n' >/run/systemd/system/$target.target
done
{
	run_job
	reboot -f
} &
# /etc is the host's, whose services and mounts must not start here.
export SYSTEMD_UNIT_PATH=/run/systemd/system SYSTEMD_GENERATOR_PATH=/run/none
exec /lib/systemd/systemd --unit=basic.target --log-target=console 3>&- 4>&- 5>&-
