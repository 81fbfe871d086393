// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "cli/flight_alarm.h"
#include "lib/clock.h"

static int watch(const struct flight_alarm *alarm, int operation, int fd, uint32_t events,
		 struct error *error)
{
	struct epoll_event event = { .events = events };

	if (epoll_ctl(alarm->fd, operation, fd, &event))
		return error_set(error, errno, "cannot wait for the trigger: %m");
	return 0;
}

int flight_alarm_open(struct flight_alarm *alarm, int monitor, struct error *error)
{
	int err;

	alarm->fd = epoll_create1(EPOLL_CLOEXEC);
	alarm->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	alarm->monitor = monitor;
	if (alarm->fd < 0 || alarm->timer < 0)
		return error_set(error, errno, "cannot wait for the trigger: %m");
	err = watch(alarm, EPOLL_CTL_ADD, alarm->timer, EPOLLIN, error);
	return err ?: watch(alarm, EPOLL_CTL_ADD, monitor, EPOLLIN, error);
}

int flight_alarm_set(const struct flight_alarm *alarm, uint64_t deadline_ns, bool heed_monitor,
		     struct error *error)
{
	const uint64_t now = record_clock_ns(), left = deadline_ns > now ? deadline_ns - now : 1;
	struct itimerspec timer = {};

	if (deadline_ns != UINT64_MAX)
		timer.it_value = ns_to_timespec(left);
	if (timerfd_settime(alarm->timer, 0, &timer, NULL))
		return error_set(error, errno, "cannot set a timer: %m");
	return watch(alarm, EPOLL_CTL_MOD, alarm->monitor, heed_monitor ? EPOLLIN : 0, error);
}

void flight_alarm_close(struct flight_alarm *alarm)
{
	if (alarm->timer >= 0)
		close(alarm->timer);
	if (alarm->fd >= 0)
		close(alarm->fd);
	*alarm = FLIGHT_ALARM_CLOSED;
}
