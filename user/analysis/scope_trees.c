// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/scope_trees.h"
#include "lib/array.h"

/* While a node is open, its kernel figures are the clock's at its start. */
int scope_tree_begin(struct scope_tree *tree, const struct site *site, bool important,
		     const struct scope_clock *clock)
{
	if (!array_make_room(tree->nodes, tree->count, tree->capacity))
		return -ENOMEM;
	tree->open[tree->depth++] = tree->count;
	tree->nodes[tree->count++] = (struct scope_node){
		.site = site,
		.start_ns = clock->time_ns,
		.running_ns = clock->running_ns,
		.waiting_ns = clock->waiting_ns,
		.asleep_ns = clock->asleep_ns,
		.important = important,
		.unsure = clock->unsure,
	};
	return 0;
}

static struct holders *holders_of(struct scope_node *node)
{
	node->holders = node->holders ?: calloc(1, sizeof(*node->holders));
	return node->holders;
}

struct holders *scope_tree_holders(struct scope_tree *tree)
{
	return holders_of(&tree->nodes[tree->open[tree->depth - 1]]);
}

static int pass_holders_out(struct scope_tree *tree, unsigned int level)
{
	const struct holders *inner = tree->nodes[tree->open[level]].holders;
	struct holders *outer;

	if (!inner || !level)
		return 0;
	outer = holders_of(&tree->nodes[tree->open[level - 1]]);
	if (outer)
		holders_merge(outer, inner);
	return outer ? 0 : -ENOMEM;
}

static void remove_nodes(struct scope_tree *tree, uint32_t first, uint32_t count)
{
	struct scope_node *nodes = tree->nodes + first;

	for (uint32_t i = 0; i < count; i++)
		free(nodes[i].holders);
	tree->count -= count;
	memmove(nodes, nodes + count, (tree->count - first) * sizeof(*nodes));
	for (unsigned int level = 0; level < tree->depth; level++)
		tree->open[level] -= tree->open[level] > first ? count : 0;
}

static int release_roots(struct scope_tree *tree, struct shapes *shapes)
{
	const uint32_t end = tree->depth ? tree->open[0] : tree->count;
	int err = 0;

	for (uint32_t at = 0; at < end && !err; at += tree->nodes[at].size)
		err = shapes_add(shapes, &tree->nodes[at], tree->tid);
	if (end)
		remove_nodes(tree, 0, end);
	return err;
}

static void stop_clock(struct scope_node *node, const struct scope_clock *clock)
{
	const uint64_t total_ns = clock->time_ns - node->start_ns;

	node->end_ns = clock->time_ns;
	node->running_ns = clock->running_ns - node->running_ns;
	node->waiting_ns = clock->waiting_ns - node->waiting_ns;
	node->asleep_ns = clock->asleep_ns - node->asleep_ns;
	if (node->unsure || clock->unsure ||
	    MAX(node->running_ns, MAX(node->waiting_ns, node->asleep_ns)) > total_ns ||
	    node->running_ns + node->waiting_ns + node->asleep_ns > total_ns)
		node->running_ns = node->waiting_ns = node->asleep_ns = 0;
}

int scope_tree_end(struct scope_tree *tree, const struct mark_record *mark,
		   const struct scope_clock *clock, struct shapes *shapes)
{
	const uint32_t at = tree->open[--tree->depth];
	struct scope_node *node = &tree->nodes[at];

	stop_clock(node, clock);
	node->size = tree->count - at;
	node->instant = mark->kind == LATMON_SCOPE_KIND_INSTANT;
	node->important |= !!mark->important;
	shape_describe(node);
	return pass_holders_out(tree, tree->depth) ?: release_roots(tree, shapes);
}

int scope_tree_drop(struct scope_tree *tree, unsigned int level, struct shapes *shapes)
{
	const uint32_t at = tree->open[level];
	int err = pass_holders_out(tree, level);

	tree->depth--;
	memmove(tree->open + level, tree->open + level + 1,
		(tree->depth - level) * sizeof(*tree->open));
	remove_nodes(tree, at, 1);
	return err ?: release_roots(tree, shapes);
}

void scope_tree_clear(struct scope_tree *tree)
{
	for (uint32_t i = 0; i < tree->count; i++)
		free(tree->nodes[i].holders);
	free(tree->nodes);
	*tree = (struct scope_tree){};
}
