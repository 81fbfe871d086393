// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "base/duration.h"
#include "base/text.h"
#include "record/marks.h"
#include "reports/description.h"
#include "reports/events/text.h"
#include "reports/json.h"

#define MAX_CHANGES_LISTED 10

static json_t *period_change_array(const struct capture_info *info)
{
	json_t *changes = json_array();

	for (size_t i = 0; i < MIN(info->period_change_count, CAPTURE_MAX_PERIOD_CHANGES); i++)
		json_append(changes,
			    json_pack("{sI sI}", "time_ns",
				      (json_int_t)info->period_changes[i].time_ns, "period_ns",
				      (json_int_t)info->period_changes[i].period_ns));
	return changes;
}

static void add_origin(json_t *object, const struct capture_description *description)
{
	json_put(object, "host", json_text(description->host));
	json_put(object, "kernel", json_text(description->kernel));
	json_put(object, "architecture", json_text(description->architecture));
	json_put(object, "preemption", json_text(description->preemption));
	json_put(object, "recorder", json_text(description->recorder));
	json_put(object, "filter", json_text(description->filter));
	json_put(object, "command", json_text(description->command));
	json_put(object, "start_ns", json_integer(description->start_ns));
	json_put(object, "realtime_ns",
		 json_integer_if(description->realtime_ns, description->realtime_ns));
}

json_t *json_of_capture(const struct capture_info *info)
{
	const struct capture_description *description = &info->description;
	const struct latmon_config *config = &description->config;
	json_t *object = json_pack("{sssbsbsbsb}", "source", info->is_dump ? "dump" : "capture",
				   "outliers_only", !!capture_outliers_only(info), "cut", info->cut,
				   "samples", !!(config->flags & LATMON_CONFIG_SAMPLES), "switches",
				   !!(config->flags & LATMON_CONFIG_SWITCHES));
	json_t *warnings = json_array();

	json_put(object, "syscalls", json_boolean(config->flags & LATMON_CONFIG_SYSCALLS));
	json_put(object, "scopes", json_boolean(config->flags & CAPTURE_SCOPES));
	json_put(object, "narrowed", json_boolean(description->narrowed));
	add_origin(object, description);
	json_put(object, "end_ns", json_integer(info->end_ns));
	json_put(object, "settings",
		 info->headless ? json_null() : json_of_config(config, &description->cpus));
	json_put(object, "period_changes", period_change_array(info));
	json_put(object, "period_change_count", json_integer(info->period_change_count));
	json_put(object, "records", json_integer(info->records));
	json_put(object, "lost", json_integer(info->lost));
	json_put(object, "thinned", json_integer(info->thinned));
	json_put(object, "skipped", json_integer(info->skipped));
	capture_warnings(info, json_append_text, &warnings);
	return json_put(object, "warnings", warnings);
}

json_t *json_with_capture(json_t *object, const struct capture_info *info)
{
	return info->is_live ? object : json_put(object, "capture", json_of_capture(info));
}

static void write_if_known(FILE *out, const char *before, const char *text, const char *after)
{
	char safe[TEXT_SAFE_SIZE(sizeof(((struct capture_description *)NULL)->command))];

	if (*text)
		fprintf(out, "%s%s%s", before, text_sanitize(safe, sizeof(safe), text), after);
}

static void write_origin(FILE *out, const struct capture_description *description)
{
	time_t second = (time_t)(description->realtime_ns / NS_PER_S);
	char when[48] = "";
	struct tm local;

	if (second && localtime_r(&second, &local))
		strftime(when, sizeof(when), "%F %T %z", &local);
	fputs("Recorded", out);
	write_if_known(out, " ", when, "");
	write_if_known(out, " on ", description->host, "");
	fputc('\n', out);
	write_if_known(out, "Kernel: ", description->kernel, "");
	write_if_known(out, " ", description->architecture, "");
	write_if_known(out, ", preemption ", description->preemption, "");
	fputs(*description->kernel ? "\n" : "", out);
	write_if_known(out, "Command: ", description->command, "\n");
	write_if_known(out, "Waits counted: those of ", description->filter, "\n");
}

void plain_write_period_changes(FILE *out, const struct capture_info *info)
{
	size_t shown = MIN(info->period_change_count, MAX_CHANGES_LISTED);

	for (const struct period_change *change = info->period_changes;
	     change < info->period_changes + shown; change++)
		fprintf(out, "After %s: %s%s\n",
			duration_text(change->time_ns - info->description.start_ns).text,
			change->period_ns ? "a tick every " : "no sampler",
			change->period_ns ? duration_brief(change->period_ns).text : "");
	if (shown < info->period_change_count)
		fprintf(out, "and %s more changes of the period\n",
			count_text(info->period_change_count - shown).text);
}

void plain_write_description(FILE *out, const struct capture_info *info)
{
	const struct capture_description *description = &info->description;
	unsigned int flags = description->config.flags;

	if (!info->headless) {
		write_origin(out, description);
		fputs("Watched ", out);
		plain_write_config(out, &description->config, &description->cpus);
	}
	plain_write_period_changes(out, info);
	fprintf(out, "Holds %s of outliers%s%s%s; records: %s, lost: %s\n",
		duration_text(info->end_ns - description->start_ns).text,
		flags & LATMON_CONFIG_SAMPLES ? ", samples" : "",
		flags & LATMON_CONFIG_SWITCHES ? ", switches" : "",
		flags & LATMON_CONFIG_SYSCALLS ? ", syscalls" : "", count_text(info->records).text,
		count_text(info->lost).text);
}

void plain_write_dump_caveat(FILE *out, const struct capture_info *info)
{
	if (info->is_dump)
		fputs("A dump holds only outliers: these counts and percentiles leave out every wait\n"
		      "and tick under the thresholds. 'latmon record' keeps them all.\n",
		      out);
	else if (info->description.narrowed & NARROWED_TO_OUTLIERS)
		fputs("These counts and percentiles leave out every wait and tick under the thresholds.\n",
		      out);
	else if (capture_outliers_only(info))
		fputs("This is from a flight recorder: these counts and percentiles leave out every wait\n"
		      "and tick under the thresholds. The threads view has every wait.\n",
		      out);
}

static const struct {
	uint32_t flag;
	const char *name;
} flag_names[] = {
	{ LATMON_CONFIG_NOHZ_FULL, "nohz_full" }, { LATMON_CONFIG_CAUSES, "causes" },
	{ LATMON_CONFIG_ROWS, "rows" },		  { LATMON_CONFIG_SAMPLES, "samples" },
	{ LATMON_CONFIG_SWITCHES, "switches" },	  { LATMON_CONFIG_SYSCALLS, "syscalls" },
	{ LATMON_CONFIG_ALERT, "alert" },	  { LATMON_CONFIG_OVERWRITE, "overwrite" },
	{ LATMON_CONFIG_CULPRITS, "culprits" },	  { LATMON_CONFIG_SPARE_IDLE, "spare_idle" },
	{ LATMON_CONFIG_STOLEN, "stolen" },	  { LATMON_CONFIG_STALLS, "stalls" },
	{ LATMON_CONFIG_STARTUP, "startup" },	  { LATMON_CONFIG_INTERRUPTIONS, "interruptions" },
	{ LATMON_CONFIG_NOISE, "noise" },	  { LATMON_CONFIG_CYCLES, "cycles" },
	{ LATMON_CONFIG_PIPELINE, "pipeline" },	  { LATMON_CONFIG_LOOP_CALL, "loop_call" },
	{ LATMON_CONFIG_REQUESTS, "requests" },	  { LATMON_CONFIG_TOTALS, "totals" },
};

void plain_write_flags(FILE *out, uint32_t flags)
{
	char list[256] = "";

	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++)
		if (flags & flag_names[i].flag)
			text_append(list, sizeof(list), "%s%s", *list ? ", " : "",
				    flag_names[i].name);
	if (*list)
		fprintf(out, "With: %s\n", list);
}

json_t *json_of_settings(const struct latmon_config *config, const struct cpuset *cpus)
{
	json_t *flags = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++)
		if (config->flags & flag_names[i].flag)
			json_append(flags, json_string(flag_names[i].name));
	return json_put(json_of_config(config, cpus), "flags", flags);
}

json_t *json_of_start(const struct capture_description *start)
{
	json_t *object = json_join(json_pack("{ss}", "type", "start"),
				   json_of_config(&start->config, &start->cpus));

	json_put(object, "time_ns", json_integer(start->start_ns));
	return json_put(object, "realtime_ns", json_integer(start->realtime_ns));
}
