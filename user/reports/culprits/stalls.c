// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "reports/culprits/stalls.h"

static bool is_own_wait(const struct latmon_cause *cause)
{
	return cause->type < LATMON_FIRST_REASON && !*cause->via &&
	       cause->type != LATMON_CAUSE_OTHER && cause->type != LATMON_CAUSE_UNKNOWN;
}

struct latmon_cause stall_culprit(const struct latmon_stall *stall)
{
	struct latmon_cause culprit = { .type = stall->reason,
					.ns = stall->wait.wait_ns,
					.cpu = LATMON_NONE,
					.syscall = LATMON_NONE };

	/* The largest come first, so they have the last word. */
	for (unsigned int i = stall->wait.cause_count; i--;) {
		const struct latmon_cause *cause = record_cause(&stall->wait, i);

		if (is_own_wait(cause)) {
			culprit.ns -= MIN(cause->ns, culprit.ns);
		} else if (cause->type == stall->reason && !*cause->via) {
			culprit.task.cgroup_id = cause->task.cgroup_id;
			memcpy(culprit.name, cause->name, sizeof(culprit.name));
		}
	}
	if (stall->holder_count)
		culprit.task = *stall_holder(stall, 0);
	else if (cause_has_task(stall->reason))
		culprit.task = (struct latmon_task){ .tid = LATMON_NONE, .pid = LATMON_NONE };
	if (!stall->holder_count && stall->reason >= LATMON_CAUSE_LOCK)
		culprit.syscall = stall->syscall;
	return culprit;
}

struct printed_text stall_culprit_label(const struct latmon_cause *culprit,
					const struct names *names)
{
	const char *reason = cause_name(culprit->type);
	char text[512];
	const char *detail =
		explain_cause(text, sizeof(text), culprit, true, names) + strlen(reason);

	if (culprit->syscall != LATMON_NONE)
		return text_printf("%s in %s", reason,
				   syscall_name(names->architecture, culprit->syscall, false).text);
	if (!*detail)
		return text_printf("%s", reason);
	return text_printf("%s%s%s", reason, cause_has_task(culprit->type) ? " held by" : ":",
			   detail);
}

struct printed_text culprit_label(const struct culprit *culprit, const struct names *names)
{
	char text[512];

	if (culprit->cause.type >= LATMON_FIRST_REASON)
		return stall_culprit_label(&culprit->cause, names);
	return text_printf("%s", explain_cause(text, sizeof(text), &culprit->cause, true, names));
}

void stall_culprits_add(struct culprits *culprits, const struct latmon_record *record)
{
	const struct latmon_stall *stall = record_as_stall(record);
	struct latmon_cause culprit;

	if (!stall)
		return;
	culprit = stall_culprit(stall);
	culprits_add_outlier(culprits, &stall->wait, &culprit);
}

void stall_culprits_finish(struct culprits *culprits, const struct stats *stats,
			   const struct capture_info *info)
{
	for_each_unfinished(wait, stats)
		if (wait_is_outlier(wait, &info->description.config))
			stall_culprits_add(culprits, &wait->header);
	culprits_finish(culprits, 0);
}

uint64_t stalled_ns(const uint64_t *stall_ns)
{
	uint64_t ns = 0;

	for (unsigned int reason = 0; reason < LATMON_REASONS; reason++)
		ns += stall_ns[reason];
	return ns;
}

struct label reasons_label(const uint64_t *stall_ns)
{
	uint64_t left_ns[LATMON_REASONS];
	struct label label = { "" };

	memcpy(left_ns, stall_ns, sizeof(left_ns));
	for (unsigned int most = 0;; left_ns[most] = 0) {
		for (unsigned int reason = 0; reason < LATMON_REASONS; reason++)
			most = left_ns[reason] > left_ns[most] ? reason : most;
		if (!left_ns[most])
			return label;
		text_append(label.text, sizeof(label.text), "%s%s %s", *label.text ? ", " : "",
			    reason_name(most), duration_text(left_ns[most]).text);
	}
}
