# SPDX-License-Identifier: GPL-2.0
# For scenes under "tests/vm/run --systemd".

# The unit and its options where "make install" puts them, and a modprobe that finds the module.
install_service() {
	local units=/run/systemd/system

	mkdir -p $units/latmon.service.d /run/modprobe.d
	mount -t tmpfs none /etc/default
	echo "install latmon /boot/insmod $LATMON_KO" >/run/modprobe.d/latmon.conf
	cp /lib/systemd/system/modprobe@.service $units
	sed "s|^ExecStart=latmon|ExecStart=$(command -v latmon)|" "$SOURCE/user/share/latmon.service" \
		>$units/latmon.service
	# There is no journal. A call that the unit forbids must not pass unnoticed.
	cat >$units/latmon.service.d/test.conf <<-END
		[Service]
		StandardOutput=file:/run/stderr
		SystemCallErrorNumber=
		Restart=no
	END
	# The debug kernel has no POSIX message queues, without which that setting fails.
	grep -qw mqueue /proc/filesystems || echo PrivateIPC=no >>$units/latmon.service.d/test.conf
	await 1 test -S /run/systemd/private
	systemctl daemon-reload
}

# start_service OPTIONS: sets $service to its process, once that is measuring.
start_service() {
	echo "LATMON_OPTIONS=\"$1\"" >/etc/default/latmon
	systemctl start latmon
	service=$(systemctl show -P MainPID latmon)
	((service))
	await "$service" is_measuring "$service"
}
