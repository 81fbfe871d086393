// SPDX-License-Identifier: GPL-2.0
/* The views of --samples. They differ only in their subset. */
#include <errno.h>

#include "base/duration.h"
#include "base/text.h"
#include "format/csv.h"
#include "reports/json.h"
#include "reports/profile/call_tree.h"
#include "reports/view.h"

#define SMALLEST_BRANCH 0.005
#define SHOWN_NAME_SIZE 512
#define CSV_COLUMNS                                                                  \
	"view,cpu,table,depth,function,module,kind,self_samples,self_ns,self_share," \
	"total_samples,total_ns,total_share,over_representation"

struct profile_state {
	const struct view_env *env;
	enum subset subset;
	struct profile profile;
	unsigned int trees_written;
};

static const struct wording {
	const char *title, *unit, *none;
} wordings[SUBSET_COUNT] = {
	[SUBSET_ALL] = { "Profile", "sample", "no task was sampled" },
	[SUBSET_AFTER_MISSED_TICK] = { "Time lost to missed ticks", "stall",
				       "no sample follows a missed tick" },
	[SUBSET_AFTER_WAKEUP] = { "First samples after a wakeup", "sample",
				  "no task was sampled after more than a period off the CPU" },
	[SUBSET_BLOCKED] = { "Time blocked", "sleep",
			     "no task came back from a sleep of more than a period" },
};

static void write_amount(FILE *out, const struct call_tree *tree, struct weight weight)
{
	fprintf(out, "%s in %s %s%s", duration_text(weight.ns).text,
		count_text(weight.samples).text, wordings[tree->subset].unit,
		plural(weight.samples));
}

static void write_headline(FILE *out, const struct call_tree *tree)
{
	const struct weight total = tree->root.cost.total;

	fputs(wordings[tree->subset].title, out);
	if (tree->cpu != LATMON_NONE)
		fprintf(out, " on CPU %u", tree->cpu);
	fputs(": ", out);
	if (total.samples)
		write_amount(out, tree, total);
	else
		fputs(wordings[tree->subset].none, out);
	if (tree->idle.samples) {
		fputs(tree->subset == SUBSET_ALL ? "\nIdle, in no share below: " :
						   "\nOf that, on an idle CPU: ",
		      out);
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
	else if (*module)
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

/* Shows @row_limit hot spots and the branches of 0.5% or more; with 0, everything. */
static void plain_write_call_tree(FILE *out, const struct call_tree *tree, size_t row_limit)
{
	const size_t shown = MIN(tree->hot_spot_count, row_limit ?: SIZE_MAX);
	bool pruned = false;

	write_headline(out, tree);
	if (!tree->root.children)
		return;
	write_columns(out, tree, "HOT SPOT");
	for (size_t i = 0; i < shown; i++)
		write_row(out, tree, &tree->hot_spots[i], 0);
	if (shown < tree->hot_spot_count)
		fprintf(out, "... and %s more; --top 0 shows all\n",
			count_text(tree->hot_spot_count - shown).text);
	write_columns(out, tree, "CALL TREE");
	for_each_entry(node, tree->nodes) {
		if (row_limit && call_tree_share(tree, node->cost.total) < SMALLEST_BRANCH)
			pruned = true;
		else
			write_row(out, tree, &node->cost, node->depth - 1);
	}
	if (pruned)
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

/* The tree is a flat list, since nested nodes would pass the depth at which JSON parsers give up. */
static json_t *json_of_cpu(const struct profile *profile, enum subset subset, uint32_t cpu)
{
	json_t *object = json_object(), *hot_spots = json_array(), *nodes = json_array();
	struct call_tree tree;

	call_tree_build(&tree, profile, subset, cpu);
	for (size_t i = 0; i < tree.hot_spot_count; i++)
		json_append(hot_spots, json_of_cost(&tree, &tree.hot_spots[i]));
	for_each_entry(node, tree.nodes) {
		json_t *row = json_of_cost(&tree, &node->cost);

		json_put(row, "depth", json_integer(node->depth));
		json_append(nodes, json_put(row, "parent", json_of_id(node->key.parent->index)));
	}
	if (cpu != LATMON_NONE)
		json_put(object, "cpu", json_integer(cpu));
	json_put(object, "samples", json_integer(tree.root.cost.total.samples));
	json_put(object, "total_ns", json_integer(tree.root.cost.total.ns));
	json_put(object, "idle_samples", json_integer(tree.idle.samples));
	json_put(object, "idle_ns", json_integer(tree.idle.ns));
	json_put(object, "cut_samples", json_integer(tree.cut_samples));
	json_put(object, "hot_spots", hot_spots);
	call_tree_clear(&tree);
	return json_put(object, "tree", nodes);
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

/* Folded stacks and pprof add all their weights up, so they get one kind only. */
static bool shows_blocked_too(const struct profile_state *state)
{
	return state->subset == SUBSET_AFTER_WAKEUP && state->env->format != FORMAT_FOLDED &&
	       state->env->format != FORMAT_PPROF;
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
	return 0;
}

static void *create(const struct view_env *env, enum subset subset)
{
	struct profile_state *state = xcalloc(1, sizeof(*state));

	state->env = env;
	state->subset = subset;
	state->profile.names = env->names;
	state->profile.subsets = SUBSET_BIT(subset) |
				 (subset == SUBSET_BLOCKED ? 0 : SUBSET_BIT(SUBSET_ALL)) |
				 (shows_blocked_too(state) ? SUBSET_BIT(SUBSET_BLOCKED) : 0);
	return state;
}

static void add_record(void *context, const struct latmon_record *record)
{
	struct profile_state *state = context;

	profile_add(&state->profile, record);
}

static json_t *json_of_subset(const struct profile *profile, enum subset subset)
{
	json_t *object = json_of_cpu(profile, subset, LATMON_NONE), *cpus;

	if (!(view_breakdowns & BY_CPU))
		return object;
	cpus = json_array();
	cpuset_for_each(cpu, &profile->cpus)
		json_append(cpus, json_of_cpu(profile, subset, cpu));
	return json_put(object, "per_cpu", cpus);
}

static json_t *to_json(void *context)
{
	struct profile_state *state = context;
	json_t *object = json_put(json_object(), "schema", json_integer(JSON_SCHEMA));

	profile_finish(&state->profile, state->env->info->end_ns);
	json_put(object, "view", json_string(subset_name(state->subset)));
	json_put(object, "lost", json_integer(capture_gaps(state->env->info)));
	json_join(object, json_of_subset(&state->profile, state->subset));
	if (shows_blocked_too(state))
		json_put(object, "blocked", json_of_subset(&state->profile, SUBSET_BLOCKED));
	return object;
}

static void write_cpu(struct profile_state *state, enum subset subset, uint32_t cpu)
{
	const struct view_env *env = state->env;
	struct csv csv = { .out = env->out };
	struct call_tree tree;

	call_tree_build(&tree, &state->profile, subset, cpu);
	if (env->format == FORMAT_FOLDED) {
		folded_write(env->out, &tree);
	} else if (env->format == FORMAT_CSV) {
		for (size_t i = 0; i < tree.hot_spot_count; i++)
			csv_row(&csv, &tree, &tree.hot_spots[i], 0);
		for_each_entry(node, tree.nodes)
			csv_row(&csv, &tree, &node->cost, node->depth);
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
	if (env->format == FORMAT_CSV)
		csv_header(&(struct csv){ .out = env->out }, CSV_COLUMNS);
	if (env->format == FORMAT_PPROF)
		pprof_write(env->out, &state->profile, state->subset, env->info);
	else
		write_subset(state, state->subset);
	if (shows_blocked_too(state))
		write_subset(state, SUBSET_BLOCKED);
	if (env->format == FORMAT_TEXT && capture_gaps(env->info))
		fprintf(env->out, "\nLost records, which these figures lack: %s\n",
			count_text(capture_gaps(env->info)).text);
	return 0;
}

static void destroy(void *context)
{
	struct profile_state *state = context;

	profile_clear(&state->profile);
	free(state);
}

#define PROFILE_VIEW(id, subset, name_, summary_)                                                  \
	static void *create_##id(const struct view_env *env)                                       \
	{                                                                                          \
		return create(env, subset);                                                        \
	}                                                                                          \
	const struct view id = {                                                                   \
		.name = (name_),                                                                   \
		.summary = (summary_),                                                             \
		.formats = FORMATS_TABULAR | FORMAT_BIT(FORMAT_FOLDED) | FORMAT_BIT(FORMAT_PPROF), \
		.needs = LATMON_CONFIG_SAMPLES,                                                    \
		.records = RECORD_BIT(LATMON_RECORD_SAMPLE) | RECORD_BIT(LATMON_RECORD_BLOCK) |    \
			   RECORD_BIT(LATMON_RECORD_PERIOD) | RECORD_BIT(LATMON_RECORD_LOST),      \
		.takes_top = true,                                                                 \
		.check = check,                                                                    \
		.option_groups = { { breakdown_options, &view_breakdowns } },                      \
		.create = create_##id,                                                             \
		.add_record = add_record,                                                          \
		.json = to_json,                                                                   \
		.finish = finish,                                                                  \
		.destroy = destroy,                                                                \
	}

PROFILE_VIEW(profile_view, SUBSET_ALL, "profile", "where the CPU time went");
PROFILE_VIEW(after_missed_tick_view, SUBSET_AFTER_MISSED_TICK, "after-missed-tick",
	     "what ran around stalls");
PROFILE_VIEW(after_wakeup_view, SUBSET_AFTER_WAKEUP, "after-wakeup",
	     "the code around blocking waits");
PROFILE_VIEW(blocked_view, SUBSET_BLOCKED, "blocked", "where tasks slept, by time");
