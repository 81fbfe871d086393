// SPDX-License-Identifier: GPL-2.0
/*
 * latmon: why did this task run late?
 *
 * Loading it only makes the device, the netlink family and a sleeping thread.
 * No probe or timer exists until a monitor starts.
 */
#include <linux/module.h>

#include "abi/device.h"
#include "abi/netlink.h"
#include "monitor/monitor.h"
#include "monitor/worker.h"

static int __init latmon_init(void)
{
	int err;

	latmon_stack_init();
	err = latmon_worker_init(latmon_finish_all);
	if (err)
		return err;
	err = latmon_control_init();
	if (err)
		goto undo_worker;
	err = latmon_netlink_init();
	if (err)
		goto undo_control;
	err = latmon_device_init();
	if (err)
		goto undo_netlink;
	return 0;

undo_netlink:
	latmon_netlink_exit();
undo_control:
	latmon_control_exit();
undo_worker:
	latmon_worker_exit();
	return err;
}

/* Each open file holds the module, so no monitor is left. */
static void __exit latmon_exit(void)
{
	latmon_device_exit();
	latmon_netlink_exit();
	latmon_control_exit();
	latmon_tracker_exit();
	latmon_worker_exit();
	latmon_remote_exit();
}

module_init(latmon_init);
module_exit(latmon_exit);

MODULE_DESCRIPTION("Scheduling latency monitor");
MODULE_LICENSE("GPL");
MODULE_VERSION(LATMON_VERSION);
