// SPDX-License-Identifier: GPL-2.0
/* The HTML report: the JSON of other views, cut to a bounded size, and the page's own data. */
#include "base/text.h"
#include "reports/description.h"
#include "reports/events/explain.h"
#include "reports/hist/hist.h"
#include "reports/json.h"
#include "reports/page/heat.h"
#include "reports/page/html.h"
#include "reports/profile/call_tree.h"
#include "reports/summary/worst.h"

#define MAX_TASKS	500
#define MAX_ROWS	256 /* of any other table */
#define MAX_TEXT	160
#define MAX_FLAME_NODES 2000
#define FLAME_STEPS	80 /* of the limit below which frames are left out; the last is years */
#define MAX_LINES	40 /* of one outlier's explanation */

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
	struct worst worst[OUTLIER_TYPES];
	struct profile profile;
};

static void destroy(void *context)
{
	struct page *page = context;

	for (unsigned int part = 0; part < PARTS; part++)
		if (page->states[part])
			parts[part]->destroy(page->states[part]);
	worst_clear(page->worst);
	profile_clear(&page->profile);
	free(page);
}

static void *create(const struct view_env *env)
{
	struct page *page = xcalloc(1, sizeof(*page));

	page->env = env;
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
	worst_add(page->worst, record);
	for (unsigned int part = 0; part < PARTS; part++)
		if (page->states[part])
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

/* Cuts a string between UTF-8 characters. */
static json_t *clip(json_t *string)
{
	const char *text = json_string_value(string);
	char clipped[MAX_TEXT + sizeof("...")];
	int length = MAX_TEXT;

	if (json_string_length(string) <= MAX_TEXT)
		return string;
	while ((text[length] & 0xc0) == 0x80)
		length--;
	snprintf(clipped, sizeof(clipped), "%.*s...", length, text);
	json_string_set(string, clipped);
	return string;
}

/* Takes the buckets and stacks out of @value, cuts its long texts, and returns it. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the views' documents. */
static json_t *json_slim(json_t *value)
{
	json_object_del(value, "buckets");
	json_object_del(value, "stack");
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
		json_slim(json_object_iter_value(at));
	for (size_t i = 0; i < json_array_size(value); i++)
		json_slim(json_array_get(value, i));
	return clip(value);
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

/* Only frames are left out, so that every cause and the remedy stay. */
static void append_line(void *lines, enum line_role role, const char *text)
{
	const size_t count = json_array_size(lines);
	const char *last = json_string_value(json_array_get(lines, count - 1));

	if (role != LINE_FRAME || count < MAX_LINES)
		json_append(lines, json_text(text));
	else if (last && !strstr(last, "(more frames"))
		json_append(lines, json_string("      (more frames in --view events)"));
}

/* Where that names a function, which the page has no stacks for. */
static void put_main_cause(json_t *row, const struct latmon_record *record,
			   const struct names *names)
{
	char text[MAX_TEXT];

	if ((record_as_cycle(record) || record_as_interruption(record)) &&
	    outlier_cause_count(record))
		json_put(row, "main_cause",
			 json_text(explain_first_cause(text, sizeof(text), record, names)));
}

static json_t *outlier_table(const struct worst *worst, const struct view_env *env)
{
	const uint64_t start_ns = env->info->description.start_ns;
	json_t *rows = json_array();

	for (size_t i = 0; worst->records[i]; i++) {
		const struct latmon_record *record = worst->records[i];
		json_t *row = json_slim(json_of_record(record, env->names)), *lines = json_array();

		explain_record(record, env->names, append_line, lines);
		put_main_cause(row, record, env->names);
		json_put(row, "at_ns", json_integer(record_end(record) - start_ns));
		json_put(row, "delay_ns", json_integer(record_delay(record)));
		json_append(rows, json_put(row, "lines", lines));
	}
	return json_pack("{so sI}", "rows", rows, "total", (json_int_t)worst->seen);
}

static uint64_t next_step(uint64_t least_ns)
{
	return least_ns + least_ns / 2 + 1000;
}

/* Counts it for each step that would keep it. */
static void count_node(void *context, const struct call_node *node)
{
	size_t *counts = context;
	uint64_t least_ns = 0;

	for (unsigned int step = 0; step < FLAME_STEPS && node->cost.total.ns >= least_ns; step++) {
		counts[step]++;
		least_ns = next_step(least_ns);
	}
}

/* The context has the array of calls of the latest node at each depth. */
static void add_flame_node(void *context, const struct call_node *node)
{
	const struct frame *frame = node->cost.frame;
	json_t **calls = context;

	calls[node->depth] = json_array();
	json_append(calls[node->depth - 1],
		    json_pack("{so ss sI so}", "name", clip(json_text(frame->name)), "kind",
			      frame_kind_name(frame->kind), "ns", (json_int_t)node->cost.total.ns,
			      "calls", calls[node->depth]));
}

static json_t *flame_object(const struct call_tree *tree)
{
	const struct weight total = tree->root.total;
	json_t *calls[CALL_PATH_MAX + 1] = { json_array() };
	size_t counts[FLAME_STEPS + 1] = {}, step = 0;
	uint64_t least_ns = 0;

	call_tree_walk(tree, 0, count_node, counts);
	for (; counts[step] > MAX_FLAME_NODES; step++)
		least_ns = next_step(least_ns);
	call_tree_walk(tree, least_ns, add_flame_node, calls);
	return json_pack("{ss sI sI sI sI so}", "name", subset_name(tree->subset), "ns",
			 (json_int_t)total.ns, "samples", (json_int_t)total.samples, "least_ns",
			 (json_int_t)least_ns, "left_out", (json_int_t)(counts[0] - counts[step]),
			 "calls", calls[0]);
}

static json_t *flame_array(const struct profile *profile)
{
	json_t *flames = json_array();
	struct call_tree tree;

	for (unsigned int subset = 0; subset < SUBSET_COUNT; subset++) {
		call_tree_build(&tree, profile, subset, LATMON_NONE);
		if (tree.root.total.ns)
			json_append(flames, flame_object(&tree));
		call_tree_clear(&tree);
	}
	return flames;
}

static void put_breakdowns(json_t *data, const struct view_env *env)
{
	json_t *source = json_of_hist_report(env, BY_TASK | BY_CGROUP);

	put_table(data, source, "per_task", MAX_TASKS);
	put_table(data, source, "per_cgroup", MAX_ROWS);
	if (capture_by_rows(env->info))
		json_object_del(source, "per_cpu");
	put_table(data, source, "per_cpu", MAX_ROWS);
	json_decref(source);
}

/* Its document, with the array @key as a table; null if the capture lacks its stream. */
static json_t *part_object(const struct page *page, enum part part, const char *key)
{
	json_t *object;

	if (!page->states[part])
		return json_null();
	object = parts[part]->json(page->states[part]);
	if (part == PART_SCOPES)
		json_put(object, key, shape_rows(json_object_get(object, key)));
	if (part == PART_CULPRITS)
		put_table(object, object, "stall_culprits", MAX_ROWS);
	put_table(object, object, key, MAX_ROWS);
	return json_slim(object);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	struct page *page = context;
	const struct view_env *env = page->env;
	json_t *flames = flame_array(&page->profile), *data;

	profile_clear(&page->profile); /* so that the tables can have its memory */
	data = parts[PART_SUMMARY]->json(page->states[PART_SUMMARY]);
	worst_finish(page->worst, env);
	json_object_del(data, "unfinished");
	put_table(data, data, "loops", MAX_ROWS);
	put_breakdowns(data, env);
	json_put(data, "blame", part_object(page, PART_CULPRITS, "culprits"));
	json_put(data, "calls", part_object(page, PART_SYSCALLS, "syscalls"));
	json_put(data, "scopes", part_object(page, PART_SCOPES, "shapes"));
	json_put(data, "capture", json_of_capture(env->info));
	json_put(data, "heat", json_of_heat(&page->heat, env->info->description.start_ns));
	for (enum outlier_type type = 0; type < OUTLIER_TYPES; type++)
		json_put(data, text_printf("%ss", outlier_type_name(type)).text,
			 outlier_table(&page->worst[type], env));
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
