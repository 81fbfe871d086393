// SPDX-License-Identifier: GPL-2.0
#include "reports/profile/call_tree.h"

/* A node, and the stacks that pass through it. */
struct branch {
	struct cost cost;
	size_t first, end;
};

struct walk {
	const struct call_tree *tree;
	uint64_t least_ns;
	node_visitor visit;
	void *context;
	uint32_t count;
	bool pruned;
};

static void add_cost(struct cost *cost, const struct call_tree *tree,
		     const struct profile_stack *stack, bool is_leaf)
{
	if (stack->key.subset != tree->subset) {
		cost->whole_ns += stack->weight.ns;
		return;
	}
	weight_add(&cost->total, stack->weight);
	if (is_leaf)
		weight_add(&cost->self, stack->weight);
}

/* Until they are ranked, the hot spots are indexed by frame, as is the last stack @seen in each. */
static void add_stack(struct call_tree *tree, const struct profile_stack *stack, size_t *seen)
{
	*array_append(tree->stacks, tree->stack_count) = stack;
	add_cost(&tree->root, tree, stack, false);
	for (unsigned int i = stack->depth; i--;) {
		const uint32_t index = stack_frame(stack, i);

		if (seen[index] != tree->stack_count)
			add_cost(&tree->hot_spots[index], tree, stack, i + 1 == stack->depth);
		seen[index] = tree->stack_count;
	}
}

static int by_total(const struct cost *a, const struct cost *b)
{
	return three_way(b->total.ns, a->total.ns)	      ?:
		       strcmp(a->frame->name, b->frame->name) ?:
		       three_way(a->frame->index, b->frame->index);
}

static int by_self(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	return three_way(b->self.ns, a->self.ns) ?: by_total(a, b);
}

static int by_branch_total(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	return by_total(&a->cost, &b->cost);
}

static int by_frames(const void *left, const void *right)
{
	const struct profile_stack *a = *(void *const *)left, *b = *(void *const *)right;

	for (unsigned int i = 0; i < MIN(a->depth, b->depth); i++)
		if (stack_frame(a, i) != stack_frame(b, i))
			return three_way(stack_frame(a, i), stack_frame(b, i));
	return three_way(a->depth, b->depth);
}

static void rank(struct call_tree *tree)
{
	for (size_t i = 0; i < tree->profile->frame_count; i++) {
		tree->hot_spots[i].frame = tree->profile->frames[i];
		if (tree->hot_spots[i].total.samples && frame_is_code(tree->hot_spots[i].frame))
			tree->hot_spots[tree->hot_spot_count++] = tree->hot_spots[i];
	}
	qsort(tree->hot_spots, tree->hot_spot_count, sizeof(*tree->hot_spots), by_self);
	if (tree->stacks)
		qsort(tree->stacks, tree->stack_count, sizeof(void *), by_frames);
}

void call_tree_build(struct call_tree *tree, const struct profile *profile, enum subset subset,
		     uint32_t cpu)
{
	size_t *seen = xcalloc(profile->frame_count, sizeof(*seen));

	*tree = (struct call_tree){ .profile = profile, .subset = subset, .cpu = cpu };
	tree->hot_spots = xcalloc(profile->frame_count, sizeof(*tree->hot_spots));
	for (size_t i = 0; i < profile->stack_count; i++) {
		const struct profile_stack *stack = profile->stacks[i];
		const bool own = stack->key.subset == subset;
		const bool whole = call_tree_is_compared(tree) && stack->key.subset == SUBSET_ALL;

		if (cpu != LATMON_NONE && cpu != stack->key.cpu)
			continue;
		if (own && stack->key.idle)
			weight_add(&tree->idle, stack->weight);
		if (stack_is_apart(stack))
			continue;
		if (own && stack->key.cut)
			tree->cut_samples += stack->weight.samples;
		if (own || whole)
			add_stack(tree, stack, seen);
	}
	free(seen);
	rank(tree);
}

void call_tree_clear(struct call_tree *tree)
{
	free(tree->stacks);
	free(tree->hot_spots);
}

/* Gives the branches below @trunk, whose frames are at @level. */
static struct branch *split(const struct call_tree *tree, const struct branch *trunk,
			    unsigned int level, size_t *count)
{
	struct branch *branches = NULL, *last = NULL;

	for (size_t i = trunk->first; i < trunk->end; i++) {
		const struct profile_stack *stack = tree->stacks[i];
		const struct frame *frame;

		if (stack->depth == level)
			continue;
		frame = tree->profile->frames[stack_frame(stack, level)];
		if (!last || last->cost.frame != frame) {
			last = array_append(branches, *count);
			*last = (struct branch){ .cost.frame = frame, .first = i };
		}
		last->end = i + 1;
		add_cost(&last->cost, tree, stack, level + 1 == stack->depth);
	}
	if (branches)
		qsort(branches, *count, sizeof(*branches), by_branch_total);
	return branches;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CALL_PATH_MAX deep. */
static void walk_below(struct walk *walk, const struct branch *trunk,
		       const struct call_node *parent)
{
	struct call_node node = { .parent = parent->index,
				  .depth = parent->depth + 1,
				  .left_ns = parent->left_ns };
	size_t count = 0;
	struct branch *branches = split(walk->tree, trunk, parent->depth, &count);

	for (size_t i = 0; i < count; i++) {
		node.cost = branches[i].cost;
		if (!node.cost.total.samples)
			continue;
		if (node.cost.total.ns < walk->least_ns) {
			walk->pruned = true;
			break;
		}
		node.index = walk->count++;
		walk->visit(walk->context, &node);
		walk_below(walk, &branches[i], &node);
		node.left_ns += node.cost.total.ns;
	}
	free(branches);
}

bool call_tree_walk(const struct call_tree *tree, uint64_t least_ns, node_visitor visit,
		    void *context)
{
	struct walk walk = { tree, least_ns, visit, .context = context };

	walk_below(&walk, &(struct branch){ .end = tree->stack_count },
		   &(struct call_node){ .index = LATMON_NONE });
	return walk.pruned;
}

double call_tree_share(const struct call_tree *tree, struct weight weight)
{
	return tree->root.total.ns ? (double)weight.ns / tree->root.total.ns : 0;
}

bool call_tree_is_compared(const struct call_tree *tree)
{
	return tree->subset == SUBSET_AFTER_MISSED_TICK || tree->subset == SUBSET_AFTER_WAKEUP;
}

double call_tree_over_representation(const struct call_tree *tree, const struct cost *cost)
{
	if (!cost->whole_ns)
		return 0;
	return call_tree_share(tree, cost->total) * tree->root.whole_ns / cost->whole_ns;
}
