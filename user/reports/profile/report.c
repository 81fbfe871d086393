// SPDX-License-Identifier: GPL-2.0
/* The views of --samples. They differ only in their subset. */
#include <errno.h>
#include <math.h>

#include "base/duration.h"
#include "base/text.h"
#include "format/csv.h"
#include "reports/description.h"
#include "reports/json.h"
#include "reports/profile/export.h"
#include "reports/profile/svg.h"
#include "reports/view.h"

#define SMALLEST_BRANCH 0.005
#define SHOWN_NAME_SIZE 512
#define PPROF_BATCH	200000 /* stacks; pprof adds up those that come again */
#define CSV_COLUMNS                                                                  \
	"view,cpu,table,depth,function,module,kind,self_samples,self_ns,self_share," \
	"total_samples,total_ns,total_share,over_representation"

struct profile_state {
	const struct view_env *env;
	enum subset subset;
	struct profile profile;
	struct pprof *pprof; /* NULL for other formats */
	unsigned int trees_written;
};

/* Where the nodes of a walk go. */
struct rows {
	FILE *out;
	const struct call_tree *tree;
};

static const struct wording {
	const char *title, *unit, *none, *idle;
} wordings[SUBSET_COUNT] = {
	[SUBSET_ALL] = { "Profile", "sample", "no task was sampled", "Idle, in no share below" },
	[SUBSET_AFTER_MISSED_TICK] = { "Time lost to missed ticks", "stall",
				       "no sample follows a missed tick",
				       "Of that, on an idle CPU" },
	[SUBSET_AFTER_WAKEUP] = { "First samples after a wakeup", "sample",
				  "no task was sampled after more than a period off the CPU",
				  "Idle" },
	[SUBSET_BLOCKED] = { "Time blocked", "sleep",
			     "no task came back from a sleep of more than a period",
			     "Idle kernel threads, in no share below" },
};

static void write_amount(FILE *out, const struct call_tree *tree, struct weight weight)
{
	fprintf(out, "%s in %s %s%s", duration_text(weight.ns).text,
		count_text(weight.samples).text, wordings[tree->subset].unit,
		plural(weight.samples));
}

static void write_headline(FILE *out, const struct call_tree *tree)
{
	const struct weight total = tree->root.total;

	fputs(wordings[tree->subset].title, out);
	if (tree->cpu != LATMON_NONE)
		fprintf(out, " on CPU %u", tree->cpu);
	fputs(": ", out);
	if (total.samples)
		write_amount(out, tree, total);
	else
		fputs(wordings[tree->subset].none, out);
	if (tree->idle.samples) {
		fprintf(out, "\n%s: ", wordings[tree->subset].idle);
		write_amount(out, tree, tree->idle);
	}
	fputc('\n', out);
	if (tree->cut_samples)
		fprintf(out, "Stacks cut short: %s (could not be unwound, or over %d calls deep)\n",
			count_text(tree->cut_samples).text, LATMON_MAX_SAMPLE_DEPTH);
}

static void write_columns(FILE *out, const struct call_tree *tree, const char *last)
{
	fprintf(out, "\n%7s %7s %10s%s  %s\n", "SELF", "TOTAL", "TOTAL TIME",
		call_tree_is_compared(tree) ? "   VS ALL" : "", last);
}

static void write_frame(FILE *out, const struct frame *frame)
{
	const char *module = basename(frame->module);
	char safe[SHOWN_NAME_SIZE];

	fputs(text_sanitize(safe, sizeof(safe), frame->name), out);
	text_sanitize(safe, sizeof(safe), module);
	if (frame->kind == FRAME_KERNEL)
		fprintf(out, " [%s]", *module ? safe : "kernel");
	else if (*module && !frame->is_library)
		fprintf(out, " (%s)", safe);
}

static void write_row(FILE *out, const struct call_tree *tree, const struct cost *cost, int level)
{
	const double ratio = call_tree_over_representation(tree, cost);

	fprintf(out, "%6.1f%% %6.1f%% %10s", 100 * call_tree_share(tree, cost->self),
		100 * call_tree_share(tree, cost->total), duration_text(cost->total.ns).text);
	if (ratio > 0)
		fprintf(out, " %7.1fx", ratio);
	else if (call_tree_is_compared(tree))
		fprintf(out, " %8s", "-");
	fprintf(out, "  %*s", level, "");
	write_frame(out, cost->frame);
	fputc('\n', out);
}

static void write_node(void *context, const struct call_node *node)
{
	const struct rows *rows = context;

	write_row(rows->out, rows->tree, &node->cost, node->depth - 1);
}

/* Shows @row_limit hot spots and the branches of 0.5% or more; with 0, everything. */
static void plain_write_call_tree(FILE *out, const struct call_tree *tree, size_t row_limit)
{
	const size_t shown = MIN(tree->hot_spot_count, row_limit ?: SIZE_MAX);
	const uint64_t least_ns = row_limit ? ceil(SMALLEST_BRANCH * tree->root.total.ns) : 0;

	write_headline(out, tree);
	if (!tree->root.total.samples)
		return;
	write_columns(out, tree, "HOT SPOT");
	for (size_t i = 0; i < shown; i++)
		write_row(out, tree, &tree->hot_spots[i], 0);
	if (shown < tree->hot_spot_count)
		fprintf(out, "... and %s more; --top 0 shows all\n",
			count_text(tree->hot_spot_count - shown).text);
	write_columns(out, tree, "CALL TREE");
	if (call_tree_walk(tree, least_ns, write_node, &(struct rows){ out, tree }))
		fprintf(out, "... and branches under %g%%; --top 0 shows all\n",
			100 * SMALLEST_BRANCH);
}

static json_t *json_of_cost(const struct call_tree *tree, const struct cost *cost)
{
	const double ratio = call_tree_over_representation(tree, cost);
	json_t *object = json_object();

	json_put(object, "function", json_text(cost->frame->name));
	json_put(object, "module", json_text(cost->frame->module));
	json_put(object, "kind", json_string(frame_kind_name(cost->frame->kind)));
	json_put(object, "self_samples", json_integer(cost->self.samples));
	json_put(object, "self_ns", json_integer(cost->self.ns));
	json_put(object, "self_share", json_real(call_tree_share(tree, cost->self)));
	json_put(object, "total_samples", json_integer(cost->total.samples));
	json_put(object, "total_ns", json_integer(cost->total.ns));
	json_put(object, "total_share", json_real(call_tree_share(tree, cost->total)));
	return json_put(object, "over_representation", ratio > 0 ? json_real(ratio) : json_null());
}

/* As a whole, the document would take a hundred times the memory of the profile. */
static void write_json_part(FILE *out, const char *before, json_t *object, const char *after)
{
	char *members = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);

	fprintf(out, "%s%s%s", before, members, after);
	free(members);
	json_decref(object);
}

static void write_json_node(void *context, const struct call_node *node)
{
	const struct rows *rows = context;
	json_t *row = json_of_cost(rows->tree, &node->cost);

	json_put(row, "depth", json_integer(node->depth));
	json_put(row, "parent", json_of_id(node->parent));
	write_json_part(rows->out, node->index ? ",{" : "{", row, "}");
}

/* The tree is a flat list, since nested nodes would pass the depth at which JSON parsers give up. */
static void write_json_members(FILE *out, const struct profile *profile, enum subset subset,
			       uint32_t cpu)
{
	json_t *object = json_object();
	struct call_tree tree;

	call_tree_build(&tree, profile, subset, cpu);
	if (cpu != LATMON_NONE)
		json_put(object, "cpu", json_integer(cpu));
	json_put(object, "samples", json_integer(tree.root.total.samples));
	json_put(object, "total_ns", json_integer(tree.root.total.ns));
	json_put(object, "idle_samples", json_integer(tree.idle.samples));
	json_put(object, "idle_ns", json_integer(tree.idle.ns));
	json_put(object, "cut_samples", json_integer(tree.cut_samples));
	write_json_part(out, "", object, ",\"hot_spots\":[");
	for (size_t i = 0; i < tree.hot_spot_count; i++)
		write_json_part(out, i ? ",{" : "{", json_of_cost(&tree, &tree.hot_spots[i]), "}");
	fputs("],\"tree\":[", out);
	call_tree_walk(&tree, 0, write_json_node, &(struct rows){ out, &tree });
	fputc(']', out);
	call_tree_clear(&tree);
}

static void csv_weight(struct csv *csv, const struct call_tree *tree, struct weight weight)
{
	csv_number(csv, weight.samples);
	csv_number(csv, weight.ns);
	csv_decimal(csv, call_tree_share(tree, weight));
}

/* @depth is 0 for a hot spot. */
static void csv_row(struct csv *csv, const struct call_tree *tree, const struct cost *cost,
		    unsigned int depth)
{
	const double ratio = call_tree_over_representation(tree, cost);

	csv_text(csv, subset_name(tree->subset));
	csv_id(csv, tree->cpu);
	csv_text(csv, depth ? "tree" : "hot_spots");
	csv_number_if(csv, depth, depth);
	csv_text(csv, cost->frame->name);
	csv_text(csv, cost->frame->module);
	csv_text(csv, frame_kind_name(cost->frame->kind));
	csv_weight(csv, tree, cost->self);
	csv_weight(csv, tree, cost->total);
	if (ratio > 0)
		csv_decimal(csv, ratio);
	else
		csv_text(csv, NULL);
	csv_end_row(csv);
}

static void write_csv_node(void *context, const struct call_node *node)
{
	const struct rows *rows = context;

	csv_row(&(struct csv){ .out = rows->out }, rows->tree, &node->cost, node->depth);
}

/* The other formats add all their weights up, so they get one kind only. */
static bool shows_blocked_too(const struct profile_state *state)
{
	return state->subset == SUBSET_AFTER_WAKEUP &&
	       (FORMAT_BIT(state->env->format) & FORMATS_TABULAR);
}

static int check(const struct capture_info *info __maybe_unused, enum format format,
		 struct error *error)
{
	if (view_breakdowns & ~BY_CPU)
		return error_set(
			error, EINVAL,
			"a profile takes no --by %s, only --by cpu; its call tree begins with the tasks",
			breakdown_name(view_breakdowns & ~BY_CPU));
	if (view_breakdowns && format == FORMAT_PPROF)
		return error_set(error, EINVAL,
				 "the format pprof takes no --by; its samples have the label cpu");
	if (view_breakdowns && format == FORMAT_SVG)
		return error_set(error, EINVAL,
				 "the format svg takes no --by; folded has a root for each CPU");
	return 0;
}

static void *create(const struct view_env *env, enum subset subset)
{
	struct profile_state *state = xcalloc(1, sizeof(*state));

	state->env = env;
	state->subset = subset;
	state->profile.names = env->names;
	state->profile.subsets = SUBSET_BIT(subset);
	if (subset != SUBSET_BLOCKED && (FORMAT_BIT(env->format) & FORMATS_TABULAR))
		state->profile.subsets |= SUBSET_BIT(SUBSET_ALL);
	if (shows_blocked_too(state))
		state->profile.subsets |= SUBSET_BIT(SUBSET_BLOCKED);
	state->profile.details = (view_breakdowns & BY_CPU ? DETAIL_CPU : 0) |
				 (env->format == FORMAT_JSON ? DETAIL_OFFSET : 0);
	if (env->format == FORMAT_PPROF) {
		state->profile.details = DETAIL_CPU | DETAIL_THREAD | DETAIL_OFFSET;
		state->pprof = pprof_open(env->out, subset);
	}
	return state;
}

static void add_record(void *context, const struct latmon_record *record)
{
	struct profile_state *state = context;
	const size_t count = state->profile.stack_count;

	profile_add(&state->profile, record);
	if (state->pprof && count / PPROF_BATCH < state->profile.stack_count / PPROF_BATCH)
		pprof_take_stacks(state->pprof, &state->profile);
}

static void write_json_subset(FILE *out, const struct profile *profile, enum subset subset)
{
	unsigned int count = 0;

	write_json_members(out, profile, subset, LATMON_NONE);
	if (!(view_breakdowns & BY_CPU))
		return;
	fputs(",\"per_cpu\":[", out);
	cpuset_for_each(cpu, &profile->cpus) {
		fputs(count++ ? ",{" : "{", out);
		write_json_members(out, profile, subset, cpu);
		fputc('}', out);
	}
	fputc(']', out);
}

static void write_json(const struct profile_state *state)
{
	const struct view_env *env = state->env;
	json_t *head = json_put(json_object(), "schema", json_integer(JSON_SCHEMA));

	json_put(head, "view", json_string(subset_name(state->subset)));
	json_put(head, "lost", json_integer(capture_gaps(env->info)));
	write_json_part(env->out, "{", head, ",");
	write_json_subset(env->out, &state->profile, state->subset);
	if (shows_blocked_too(state)) {
		fputs(",\"blocked\":{", env->out);
		write_json_subset(env->out, &state->profile, SUBSET_BLOCKED);
		fputc('}', env->out);
	}
	write_json_part(env->out, ",", json_with_capture(json_object(), env->info), "}\n");
}

static void write_losses(FILE *out, const struct capture_info *info)
{
	if (capture_gaps(info))
		fprintf(out, "\nLost records, which these figures lack: %s\n",
			count_text(capture_gaps(info)).text);
}

static void write_svg(const struct view_env *env, const struct call_tree *tree)
{
	char heading[1024] = "";
	FILE *text = fmemopen(heading, sizeof(heading) - 1, "w");

	if (!text)
		xmalloc_failed(0);
	write_headline(text, tree);
	write_losses(text, env->info);
	fclose(text);
	svg_write(env->out, tree, heading);
}

static void write_cpu(struct profile_state *state, enum subset subset, uint32_t cpu)
{
	const struct view_env *env = state->env;
	struct csv csv = { .out = env->out };
	struct call_tree tree;

	call_tree_build(&tree, &state->profile, subset, cpu);
	if (env->format == FORMAT_FOLDED) {
		folded_write(env->out, &tree);
	} else if (env->format == FORMAT_SVG) {
		write_svg(env, &tree);
	} else if (env->format == FORMAT_CSV) {
		for (size_t i = 0; i < tree.hot_spot_count; i++)
			csv_row(&csv, &tree, &tree.hot_spots[i], 0);
		call_tree_walk(&tree, 0, write_csv_node, &(struct rows){ env->out, &tree });
	} else {
		fputs(state->trees_written++ ? "\n" : "", env->out);
		plain_write_call_tree(env->out, &tree, env->row_limit);
	}
	call_tree_clear(&tree);
}

static void write_subset(struct profile_state *state, enum subset subset)
{
	if (!(view_breakdowns & BY_CPU) || !cpuset_count(&state->profile.cpus))
		write_cpu(state, subset, LATMON_NONE);
	else
		cpuset_for_each(cpu, &state->profile.cpus)
			write_cpu(state, subset, cpu);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	struct profile_state *state = context;
	const struct view_env *env = state->env;

	profile_finish(&state->profile, env->info->end_ns);
	if (env->format == FORMAT_JSON) {
		write_json(state);
		return 0;
	}
	if (state->pprof) {
		pprof_take_stacks(state->pprof, &state->profile);
		pprof_finish(state->pprof, env->info);
		return 0;
	}
	if (env->format == FORMAT_CSV)
		csv_header(&(struct csv){ .out = env->out }, CSV_COLUMNS);
	write_subset(state, state->subset);
	if (shows_blocked_too(state))
		write_subset(state, SUBSET_BLOCKED);
	if (env->format == FORMAT_TEXT)
		write_losses(env->out, env->info);
	return 0;
}

static void destroy(void *context)
{
	struct profile_state *state = context;

	if (state->pprof)
		pprof_free(state->pprof);
	profile_clear(&state->profile);
	free(state);
}

#define PROFILE_VIEW(id, subset, name_, summary_)                                               \
	static void *create_##id(const struct view_env *env)                                    \
	{                                                                                       \
		return create(env, subset);                                                     \
	}                                                                                       \
	const struct view id = {                                                                \
		.name = (name_),                                                                \
		.summary = (summary_),                                                          \
		.formats = FORMATS_TABULAR | FORMAT_BIT(FORMAT_FOLDED) |                        \
			   FORMAT_BIT(FORMAT_PPROF) | FORMAT_BIT(FORMAT_SVG),                   \
		.needs = LATMON_CONFIG_SAMPLES,                                                 \
		.records = RECORD_BIT(LATMON_RECORD_SAMPLE) | RECORD_BIT(LATMON_RECORD_BLOCK) | \
			   RECORD_BIT(LATMON_RECORD_PERIOD) | RECORD_BIT(LATMON_RECORD_LOST),   \
		.takes_top = true,                                                              \
		.check = check,                                                                 \
		.option_groups = { { breakdown_options, &view_breakdowns } },                   \
		.create = create_##id,                                                          \
		.add_record = add_record,                                                       \
		.finish = finish,                                                               \
		.destroy = destroy,                                                             \
	}

PROFILE_VIEW(profile_view, SUBSET_ALL, "profile", "where the CPU time went");
PROFILE_VIEW(after_missed_tick_view, SUBSET_AFTER_MISSED_TICK, "after-missed-tick",
	     "what ran around stalls");
PROFILE_VIEW(after_wakeup_view, SUBSET_AFTER_WAKEUP, "after-wakeup",
	     "the code around blocking waits");
PROFILE_VIEW(blocked_view, SUBSET_BLOCKED, "blocked", "where tasks slept, by time");
