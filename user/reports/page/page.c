// SPDX-License-Identifier: GPL-2.0
/* The HTML report: the JSON of other views, cut to a bounded size, and the page's own data. */
#include "reports/culprits/report.h"
#include "reports/description.h"
#include "reports/hist/hist.h"
#include "reports/page/flames.h"
#include "reports/page/html.h"
#include "reports/page/outliers.h"
#include "reports/page/texts.h"
#include "reports/summary/report.h"
#include "reports/syscalls/waiting.h"

#define MAX_TASKS 500
#define MAX_ROWS  256 /* of any other table */

/* The views whose JSON the page shows. */
enum part {
	PART_SUMMARY,
	PART_CULPRITS,
	PART_SYSCALLS,
	PART_SCOPES,
	PARTS
};

static const struct view *const parts[PARTS] = {
	[PART_SUMMARY] = &summary_capture_view,
	[PART_CULPRITS] = &culprits_capture_view,
	[PART_SYSCALLS] = &syscalls_capture_view,
	[PART_SCOPES] = &scopes_view,
};

struct page {
	const struct view_env *env; /* the parts' too: only their json() is called */
	void *states[PARTS];	    /* NULL where the capture lacks the stream */
	struct heat heat;
	struct outliers outliers;
	struct profile profile;
};

static void destroy(void *context)
{
	struct page *page = context;

	for (unsigned int part = 0; part < PARTS; part++)
		if (page->states[part])
			parts[part]->destroy(page->states[part]);
	outliers_clear(&page->outliers);
	profile_clear(&page->profile);
	free(page);
}

static void *create(const struct view_env *env)
{
	struct page *page = xcalloc(1, sizeof(*page));

	page->env = env;
	stats_keep_processes = true;
	outliers_init(&page->outliers, env);
	page->profile.names = env->names;
	page->profile.subsets = SUBSET_BIT(SUBSET_COUNT) - 1;
	for (unsigned int part = 0; part < PARTS; part++)
		if (!(parts[part]->needs & ~env->info->description.config.flags))
			page->states[part] = parts[part]->create(page->env);
	return page;
}

static void add_record(void *context, const struct latmon_record *record)
{
	struct page *page = context;

	if (record_as_sample(record))
		profile_add(&page->profile, record);
	outliers_add(&page->outliers, record);
	for (unsigned int part = 0; part < PARTS; part++)
		/* From switches the culprits view would only build a table that is not shown. */
		if (page->states[part] && !(part == PART_CULPRITS && record_as_switch(record)))
			view_add_record(parts[part], page->states[part], record);
}

static void add_interval(void *context, const struct interval *interval)
{
	struct page *page = context;

	heat_add(&page->heat, interval);
	for (unsigned int part = 0; part < PARTS; part++)
		if (page->states[part])
			view_add_interval(parts[part], page->states[part], interval);
}

/* Sets @key in @data to {"rows", "total"}, with the first @limit rows of @key in @source. */
static void put_table(json_t *data, const json_t *source, const char *key, size_t limit)
{
	const json_t *rows = json_object_get(source, key);
	json_t *kept = json_array();

	for (size_t i = 0; i < MIN(json_array_size(rows), limit); i++)
		json_append(kept, json_incref(json_slim(json_array_get(rows, i))));
	json_put(data, key,
		 json_pack("{so sI}", "rows", kept, "total", (json_int_t)json_array_size(rows)));
}

static json_int_t slowest_of(const json_t *rows)
{
	return json_integer_value(
		json_object_get(json_object_get(json_array_get(rows, 0), "total"), "max_ns"));
}

static int by_slowest(const void *one, const void *other)
{
	return three_way(slowest_of(*(json_t *const *)other), slowest_of(*(json_t *const *)one));
}

/* The rows of all @shapes of the scopes view, each with its shape's number. The slowest lead. */
static json_t *shape_rows(const json_t *shapes)
{
	const size_t count = json_array_size(shapes);
	json_t **lists = xcalloc(count, sizeof(json_t *)), *rows = json_array();

	for (size_t i = 0; i < count; i++)
		lists[i] = json_object_get(json_array_get(shapes, i), "rows");
	qsort(lists, count, sizeof(json_t *), by_slowest);
	for (size_t i = 0; i < count; i++)
		for (size_t row = 0; row < json_array_size(lists[i]); row++)
			json_append(rows, json_put(json_incref(json_array_get(lists[i], row)),
						   "shape", json_integer(i + 1)));
	free(lists);
	return rows;
}

/* One at a time, since each has all its rows at first, with their buckets. */
static void put_breakdown(json_t *data, const struct view_env *env, enum breakdown by, size_t limit)
{
	json_t *source = json_of_hist_report(env, by);

	if (capture_by_rows(env->info))
		json_object_del(source, "per_cpu");
	put_table(data, source, text_printf("per_%s", breakdown_name(by)).text, limit);
	json_decref(source);
}

/* Gives each row of the table @key the words that the text has for it. */
static void put_culprits(json_t *object, const char *key, const struct culprits *culprits,
			 const struct names *names)
{
	const json_t *rows = json_object_get(object, key);

	for (size_t i = 0; i < json_array_size(rows); i++)
		json_put(json_array_get(rows, i), "label",
			 json_text(culprit_label(culprits->ranking[i], names).text));
	put_table(object, object, key, MAX_ROWS);
}

static json_t *blame_object(const struct page *page)
{
	const struct blame *blame = page->states[PART_CULPRITS];
	json_t *object = parts[PART_CULPRITS]->json(page->states[PART_CULPRITS]);

	put_culprits(object, "culprits", &blame->from_causes, page->env->names);
	put_culprits(object, "stall_culprits", &blame->from_stalls, page->env->names);
	json_object_del(object, "all_waits");
	return object;
}

static void mark_waits_for_work(const json_t *calls)
{
	for (size_t i = 0; i < json_array_size(calls); i++) {
		json_t *call = json_array_get(calls, i);
		const char *name = json_string_value(json_object_get(call, "name"));

		json_put(call, "waits_for_work", json_boolean(syscall_waits_for_work(name)));
	}
}

static json_t *calls_object(void *state)
{
	json_t *object = parts[PART_SYSCALLS]->json(state);

	mark_waits_for_work(json_object_get(object, "syscalls"));
	mark_waits_for_work(json_object_get(object, "slowest"));
	put_table(object, object, "syscalls", MAX_ROWS);
	return json_slim(object);
}

static json_t *scopes_object(void *state)
{
	json_t *object = parts[PART_SCOPES]->json(state);

	json_put(object, "shapes", shape_rows(json_object_get(object, "shapes")));
	put_table(object, object, "shapes", MAX_ROWS);
	return object;
}

/* The summary's document, whose heading is the first sentence of the summary's text. */
static json_t *summary_object(void *state)
{
	static const char *const shown_otherwise[] = {
		"unfinished",	 "stalled",	"culprits",	      "stall_culprits",
		"stalled_tasks", "worst_cycle", "worst_wait",	      "worst_stall",
		"worst_tick",	 "per_cpu",	"worst_interruption",
	};
	json_t *object = parts[PART_SUMMARY]->json(state);
	json_t *lost = json_object_get(json_object_get(object, "lost_most"), "text");
	const struct finding_parts finding = summary_finding(state);
	const char *next = json_string_value(lost) ?: finding.worst;

	for (size_t i = 0; i < ARRAY_SIZE(shown_otherwise); i++)
		json_object_del(object, shown_otherwise[i]);
	json_put(object, "finding", json_text(*finding.asked.text ? finding.asked.text : next));
	json_put(object, "worst", json_text(finding.worst));
	json_put(object, "worst_kind",
		 json_text(finding.outlier ? kind_name(outlier_kind(finding.outlier)) : NULL));
	put_table(object, object, "loops", MAX_ROWS);
	return object;
}

static int finish(void *context, struct error *error __maybe_unused)
{
	struct page *page = context;
	const struct view_env *env = page->env;
	void *const *states = page->states;
	json_t *flames = json_of_flames(&page->profile);
	json_t *data = summary_object(states[PART_SUMMARY]);

	put_breakdown(data, env, BY_TASK, MAX_TASKS);
	put_breakdown(data, env, BY_PROCESS, MAX_ROWS);
	put_breakdown(data, env, BY_CGROUP, MAX_ROWS);
	put_breakdown(data, env, BY_CPU, MAX_ROWS);
	json_put(data, "blame", blame_object(page));
	json_put(data, "calls",
		 states[PART_SYSCALLS] ? calls_object(states[PART_SYSCALLS]) : json_null());
	json_put(data, "scopes",
		 states[PART_SCOPES] ? scopes_object(states[PART_SCOPES]) : json_null());
	json_put(data, "capture", json_of_capture(env->info));
	json_put(data, "heat", json_of_heat(&page->heat, env->info->description.start_ns));
	outliers_finish(&page->outliers);
	json_put(data, "outliers", json_of_outliers(&page->outliers));
	json_put(data, "flames", flames);
	html_write(env->out, "latmon report", page_report, data);
	return 0;
}

const struct view page_view = {
	.name = "page",
	.summary = "all of it in one file, for a browser",
	.formats = FORMAT_BIT(FORMAT_HTML),
	.records = ~0U,
	.create = create,
	.add_record = add_record,
	.add_interval = add_interval,
	.finish = finish,
	.destroy = destroy,
};
