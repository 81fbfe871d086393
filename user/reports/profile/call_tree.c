// SPDX-License-Identifier: GPL-2.0
#include <utlist.h>

#include "reports/profile/call_tree.h"

static bool is_outermost_call(const struct profile_stack *stack, unsigned int level)
{
	for (unsigned int i = 0; i < level; i++)
		if (stack->frames[i] == stack->frames[level])
			return false;
	return true;
}

/* Until they are ranked, the hot spots are indexed by frame. */
static void add_stack(struct call_tree *tree, const struct profile_stack *stack)
{
	struct call_node *node = &tree->root;

	weight_add(&node->cost.total, stack->weight);
	tree->cut_samples += stack->cut ? stack->weight.samples : 0;
	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];
		const struct call_key key = { node, frame };
		struct cost *spot = &tree->hot_spots[frame->index];

		node = hash_get(tree->nodes, key, &key, sizeof(key));
		weight_add(&node->cost.total, stack->weight);
		node->cost.frame = spot->frame = frame;
		if (is_outermost_call(stack, i))
			weight_add(&spot->total, stack->weight);
	}
	weight_add(&node->cost.self, stack->weight);
	weight_add(&tree->hot_spots[node->cost.frame->index].self, stack->weight);
}

static void add_stack_of_whole(struct call_tree *tree, const struct profile_stack *stack)
{
	struct call_node *node = &tree->root;

	node->cost.whole_ns += stack->weight.ns;
	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct call_key key = { node, stack->frames[i] };

		HASH_FIND(hh, tree->nodes, &key, sizeof(key), node);
		if (node)
			node->cost.whole_ns += stack->weight.ns;
		if (is_outermost_call(stack, i))
			tree->hot_spots[stack->frames[i]->index].whole_ns += stack->weight.ns;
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

static int by_node_total(const struct call_node *a, const struct call_node *b)
{
	return by_total(&a->cost, &b->cost);
}

static int by_index(const struct call_node *a, const struct call_node *b)
{
	return three_way(a->index, b->index);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CALL_PATH_MAX deep. */
static void number_children(struct call_node *parent, uint32_t *count)
{
	LL_SORT(parent->children, by_node_total);
	for (struct call_node *node = parent->children; node; node = node->next) {
		node->index = (*count)++;
		node->depth = parent->depth + 1;
		number_children(node, count);
	}
}

static void rank(struct call_tree *tree, size_t frame_count)
{
	for_each_entry(node, tree->nodes)
		LL_PREPEND(node->key.parent->children, node);
	number_children(&tree->root, &(uint32_t){ 0 });
	HASH_SORT(tree->nodes, by_index);
	for (size_t i = 0; i < frame_count; i++)
		if (tree->hot_spots[i].frame && frame_is_code(tree->hot_spots[i].frame))
			tree->hot_spots[tree->hot_spot_count++] = tree->hot_spots[i];
	qsort(tree->hot_spots, tree->hot_spot_count, sizeof(*tree->hot_spots), by_self);
}

static bool selects(const struct call_tree *tree, const struct profile_stack *stack,
		    enum subset subset)
{
	return stack->subset == subset && (tree->cpu == LATMON_NONE || tree->cpu == stack->cpu);
}

void call_tree_build(struct call_tree *tree, const struct profile *profile, enum subset subset,
		     uint32_t cpu)
{
	*tree = (struct call_tree){ .subset = subset, .cpu = cpu, .root.index = LATMON_NONE };
	tree->hot_spots = xcalloc(HASH_COUNT(profile->frames), sizeof(*tree->hot_spots));
	for_each_entry(stack, profile->stacks) {
		if (!selects(tree, stack, subset))
			continue;
		if (!stack->tid)
			weight_add(&tree->idle, stack->weight);
		if (!stack->apart)
			add_stack(tree, stack);
	}
	for_each_entry(stack, profile->stacks)
		if (call_tree_is_compared(tree) && selects(tree, stack, SUBSET_ALL) &&
		    !stack->apart)
			add_stack_of_whole(tree, stack);
	rank(tree, HASH_COUNT(profile->frames));
}

void call_tree_clear(struct call_tree *tree)
{
	hash_free_all(tree->nodes);
	free(tree->hot_spots);
}

double call_tree_share(const struct call_tree *tree, struct weight weight)
{
	return tree->root.cost.total.ns ? (double)weight.ns / tree->root.cost.total.ns : 0;
}

bool call_tree_is_compared(const struct call_tree *tree)
{
	return tree->subset == SUBSET_AFTER_MISSED_TICK || tree->subset == SUBSET_AFTER_WAKEUP;
}

double call_tree_over_representation(const struct call_tree *tree, const struct cost *cost)
{
	if (!cost->whole_ns)
		return 0;
	return call_tree_share(tree, cost->total) * tree->root.cost.whole_ns / cost->whole_ns;
}
