#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Each allocation and user copy fails in turn. Only the debug kernel can inject the faults.

load ../guest/guest

# vmalloc() and alloc_cpumask_var() report a failure with a call trace, whoever called them. So the
# log is kept off the console, and put back for the runner to judge, less the heading of those.
@test "a call that meets a fault changes nothing, and then works" {
	KERNEL=debug guest --cpus 3 --clock parallel --timeout 3600 <<-'EOF'
		echo 0 >/sys/devices/system/cpu/cpu2/online
		for kind in failslab fail_page_alloc fail_usercopy; do
			echo 0 >/sys/kernel/debug/$kind/verbose
		done
		echo N >/sys/kernel/debug/failslab/ignore-gfp-wait
		echo N >/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait
		echo N >/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem
		echo 1 >/sys/kernel/rcu_expedited
		echo on >/proc/sys/kernel/printk_devkmsg
		echo 4 >/proc/sys/kernel/printk

		boundary-allocations 2>&1 | tee report.txt || true

		/boot/dmesg -c >log.txt
		awk '/vmalloc error|allocation failed|alloc_cpumask_var: failed/ { expected = 1 }
			expected && /Call Trace:/ { expected = 0; next }
			{ print "<6>" $0; fflush() }' log.txt >/dev/kmsg
		/boot/rmmod latmon
		scan_for_leaks
	EOF
	grep -q 'PASSED.* [1-9][0-9]* test' report.txt
	run ! grep FAILED report.txt
}
