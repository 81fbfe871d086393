/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching to tracepoints by name, since the scheduler's are not exported. */
#ifndef _LATMON_PROBES_H
#define _LATMON_PROBES_H

#include <linux/types.h>

/* Lists of these end with an empty one. */
struct latmon_probe {
	const char *event;
	void *function;
	void *data;
	bool optional; /* the tracepoint depends on the kernel's configuration */
};

/*
 * Registration takes any pointer. So these match the function against the prototype in
 * the event's header, and a kernel that changes one fails the build, not the machine.
 */
#define LATMON_IF_TAKES(fn)	  void (*)(typeof(&(fn))) : (fn)
#define LATMON_CHECKED(name, ...) _Generic(&check_trace_callback_type_##name, __VA_ARGS__)

#define LATMON_PROBE(name, fn) .event = #name, .function = LATMON_CHECKED(name, LATMON_IF_TAKES(fn))

/* For a function that one of compat.h's LATMON_ADAPT_ macros has wrapped. */
#define LATMON_ADAPTED_PROBE(name, fn) \
	.event = #name,                \
	.function = LATMON_CHECKED(name, LATMON_IF_TAKES(fn##_a), LATMON_IF_TAKES(fn##_b))

int latmon_probes_register(const struct latmon_probe *const *lists);
void latmon_probes_unregister(const struct latmon_probe *const *lists);

#endif /* _LATMON_PROBES_H */
