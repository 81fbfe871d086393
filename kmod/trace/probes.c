// SPDX-License-Identifier: GPL-2.0
#include <linux/printk.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "trace/probes.h"

struct search {
	const char *event;
	struct tracepoint *found;
};

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->event))
		search->found = tracepoint;
}

static struct tracepoint *find_tracepoint(const char *event)
{
	struct search search = { .event = event };

	for_each_kernel_tracepoint(match_tracepoint, &search);
	return search.found;
}

static int register_probe(const struct latmon_probe *probe)
{
	struct tracepoint *tracepoint = find_tracepoint(probe->event);

	if (tracepoint)
		return tracepoint_probe_register(tracepoint, probe->function, probe->data);
	if (probe->optional)
		return 0;
	pr_err("this kernel has no %s tracepoint\n", probe->event);
	return -EOPNOTSUPP;
}

static void unregister_until(const struct latmon_probe *const *lists,
			     const struct latmon_probe *stop)
{
	const struct latmon_probe *probe;

	for (; *lists; lists++) {
		for (probe = *lists; probe->event; probe++) {
			struct tracepoint *tracepoint = find_tracepoint(probe->event);

			if (probe == stop)
				return;
			if (tracepoint)
				tracepoint_probe_unregister(tracepoint, probe->function,
							    probe->data);
		}
	}
}

/* All of a NULL-terminated array of lists, in order, or none. Takes the CPU hotplug lock. */
int latmon_probes_register(const struct latmon_probe *const *lists)
{
	const struct latmon_probe *const *list;
	const struct latmon_probe *probe;

	for (list = lists; *list; list++) {
		for (probe = *list; probe->event; probe++) {
			const int err = register_probe(probe);

			if (err) {
				unregister_until(lists, probe);
				return err;
			}
		}
	}
	return 0;
}

/* Does not wait for probes that are running. */
void latmon_probes_unregister(const struct latmon_probe *const *lists)
{
	unregister_until(lists, NULL);
}
