/* SPDX-License-Identifier: GPL-2.0 */
/* One descriptor that is readable at a deadline, or once a monitor has fired. */
#ifndef LATMON_CLI_FLIGHT_ALARM_H
#define LATMON_CLI_FLIGHT_ALARM_H

#include "lib/error.h"

struct flight_alarm {
	int fd; /* to poll */
	int timer;
	int monitor; /* not owned */
};

#define FLIGHT_ALARM_CLOSED ((struct flight_alarm){ -1, -1, -1 })

/* Has no deadline, and heeds the monitor. Close it even after a failure. */
int flight_alarm_open(struct flight_alarm *alarm, int monitor, struct error *error);

/* @deadline_ns is by the records' clock; UINT64_MAX for none. */
int flight_alarm_set(const struct flight_alarm *alarm, uint64_t deadline_ns, bool heed_monitor,
		     struct error *error);

void flight_alarm_close(struct flight_alarm *alarm);

#endif
