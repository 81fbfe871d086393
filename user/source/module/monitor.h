/* SPDX-License-Identifier: GPL-2.0 */
/* One open file of /dev/latmon. */
#ifndef LATMON_SOURCE_MODULE_MONITOR_H
#define LATMON_SOURCE_MODULE_MONITOR_H

#include "record/names.h"
#include "record/record.h"
#include "source/module/settings.h"

struct monitor;

/* Fails if the module is not loaded. */
int module_check_loaded(struct error *error);

/* Opens a new, stopped monitor and checks the ABI. */
int monitor_open(struct monitor **monitor, struct error *error);

/* The same for a file that is open already, which monitor_close() will close. */
int monitor_adopt(struct monitor **monitor, int fd, struct error *error);

/* Takes NULL too. */
void monitor_close(struct monitor *monitor);

/* Applies all of @settings, before the start. */
int monitor_configure(struct monitor *monitor, const struct settings *settings,
		      struct error *error);

int monitor_get_info(struct monitor *monitor, struct latmon_info *info, struct error *error);
int monitor_get_config(struct monitor *monitor, struct latmon_config *config, struct error *error);
int monitor_get_cpus(struct monitor *monitor, enum latmon_cpu_set which, struct cpuset *cpus,
		     struct error *error);

/* The period, the thresholds and the CPUs can change while it runs. NULL is every CPU. */
int monitor_set_config(struct monitor *monitor, const struct latmon_config *config,
		       struct error *error);
int monitor_set_cpus(struct monitor *monitor, const struct cpuset *cpus, struct error *error);
int monitor_set_filter(struct monitor *monitor, const struct settings *settings,
		       struct error *error);

int monitor_start(struct monitor *monitor, struct error *error);

/* Afterwards the rings can still be drained, and a last snapshot taken. */
int monitor_stop(struct monitor *monitor, struct error *error);

/* To poll: POLLIN while there are records, POLLHUP once stopped. */
int monitor_fd(const struct monitor *monitor);

/*
 * Hands over at most @limit records, oldest first among those that are ready, and returns how
 * many; fewer than @limit means that the rings are empty. The counts of the LOST records add up
 * to every drop, those that only a ring's header shows included. Follows new CPUs by itself.
 * If @handler fails, that is returned and @error is left to it.
 */
int monitor_drain(struct monitor *monitor, unsigned int limit, record_handler handler,
		  void *context, struct error *error);

/* All that is ready as the call begins, so it ends even in a storm. Returns 0 or -errno. */
int monitor_drain_all(struct monitor *monitor, record_handler handler, void *context,
		      struct error *error);

/*
 * Ends an interval and begins the next. *@interval lasts until the next call. The cgroups in it
 * are looked up at once, so that they keep their paths when they are removed.
 */
int monitor_snapshot(struct monitor *monitor, const struct interval **interval,
		     struct error *error);

/* Cached names of kernel frames and cgroups. Lasts as long as the monitor. */
const struct names *monitor_names(const struct monitor *monitor);

#endif
