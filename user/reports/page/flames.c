// SPDX-License-Identifier: GPL-2.0
#include "reports/page/flames.h"
#include "reports/page/texts.h"
#include "reports/profile/call_tree.h"

#define MAX_NODES     2000
#define MAX_FUNCTIONS 25000
#define STEPS	      80 /* of the limit below which frames are left out; the last is years */

/* A function's time in all its frames, and where the widest of them is. */
struct function {
	char *name; /* a copy, which outlasts the profile */
	uint64_t total_ns, self_ns;
	uint64_t left_ns, widest_ns;
	unsigned int depth;
};

struct flame {
	json_t *object;		    /* NULL without samples */
	size_t counts[STEPS + 1];   /* the nodes that each step would keep */
	struct function *functions; /* by frame, until they are ranked */
	size_t function_count;
};

static uint64_t next_step(uint64_t least_ns)
{
	return least_ns + least_ns / 2 + 1000;
}

static void survey_node(void *context, const struct call_node *node)
{
	struct flame *flame = context;
	struct function *function = &flame->functions[node->cost.frame->index];
	const uint64_t ns = node->cost.total.ns;
	uint64_t least_ns = 0;

	for (unsigned int step = 0; step < STEPS && ns >= least_ns; step++) {
		flame->counts[step]++;
		least_ns = next_step(least_ns);
	}
	if (ns > function->widest_ns)
		*function = (struct function){ .left_ns = node->left_ns,
					       .widest_ns = ns,
					       .depth = node->depth };
}

/* The context has the array of calls of the latest node at each depth. */
static void add_node(void *context, const struct call_node *node)
{
	const struct frame *frame = node->cost.frame;
	json_t **calls = context;

	calls[node->depth] = json_array();
	json_append(calls[node->depth - 1],
		    json_pack("{so ss sI so}", "name", json_name(frame->name), "kind",
			      frame_kind_name(frame->kind), "ns", (json_int_t)node->cost.total.ns,
			      "calls", calls[node->depth]));
}

static int by_total(const void *one, const void *other)
{
	const struct function *a = one, *b = other;

	return three_way(b->total_ns, a->total_ns) ?: three_way(a->left_ns, b->left_ns);
}

static void rank_functions(struct flame *flame, const struct call_tree *tree)
{
	for (size_t i = 0; i < tree->hot_spot_count; i++) {
		const struct cost *cost = &tree->hot_spots[i];
		struct function *function = &flame->functions[cost->frame->index];

		if (!cost->total.ns)
			continue;
		function->name = xstrdup(cost->frame->name);
		function->total_ns = cost->total.ns;
		function->self_ns = cost->self.ns;
		flame->function_count++;
	}
	qsort(flame->functions, tree->profile->frame_count, sizeof(struct function), by_total);
}

static void draw(struct flame *flame, const struct call_tree *tree)
{
	const struct weight total = tree->root.total;
	json_t *calls[CALL_PATH_MAX + 1] = { json_array() };
	uint64_t least_ns = 0;
	size_t step = 0;

	flame->functions = xcalloc(tree->profile->frame_count, sizeof(struct function));
	call_tree_walk(tree, 0, survey_node, flame);
	rank_functions(flame, tree);
	for (; flame->counts[step] > MAX_NODES; step++)
		least_ns = next_step(least_ns);
	call_tree_walk(tree, least_ns, add_node, calls);
	flame->object = json_pack(
		"{ss sI sI sI sI sI so}", "name", subset_name(tree->subset), "ns",
		(json_int_t)total.ns, "samples", (json_int_t)total.samples, "cut_samples",
		(json_int_t)tree->cut_samples, "least_ns", (json_int_t)least_ns, "left_out",
		(json_int_t)(flame->counts[0] - flame->counts[step]), "calls", calls[0]);
}

static json_t *function_table(const struct flame *flame)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < MIN(flame->function_count, MAX_FUNCTIONS); i++) {
		const struct function *function = &flame->functions[i];

		json_append(rows,
			    json_pack("[oIIIIi]", json_name(function->name),
				      (json_int_t)function->total_ns, (json_int_t)function->self_ns,
				      (json_int_t)function->left_ns,
				      (json_int_t)function->widest_ns, function->depth));
	}
	return json_pack("{so sI}", "rows", rows, "total", (json_int_t)flame->function_count);
}

json_t *json_of_flames(struct profile *profile)
{
	struct flame flames[SUBSET_COUNT] = {};
	json_t *array = json_array();
	struct call_tree tree;

	for (unsigned int subset = 0; subset < SUBSET_COUNT; subset++) {
		call_tree_build(&tree, profile, subset, LATMON_NONE);
		if (tree.root.total.ns)
			draw(&flames[subset], &tree);
		call_tree_clear(&tree);
	}
	profile_clear(profile);
	for (struct flame *flame = flames; flame < flames + SUBSET_COUNT; flame++) {
		if (flame->object)
			json_append(array,
				    json_put(flame->object, "functions", function_table(flame)));
		for (size_t i = 0; i < flame->function_count; i++)
			free(flame->functions[i].name);
		free(flame->functions);
	}
	return array;
}
