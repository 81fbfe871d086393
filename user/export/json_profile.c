// SPDX-License-Identifier: GPL-2.0
#include "export/json_parts.h"
#include "export/profile_formats.h"

static json_t *json_of_cost(const struct call_tree *tree, const struct cost *cost)
{
	const double ratio = call_tree_over_representation(tree, cost);
	json_t *object = json_object();

	object = json_put(object, "function", json_text(cost->site->name));
	object = json_put(object, "module", json_text(cost->site->module));
	object = json_put(object, "kind", json_string(site_kind_name(cost->site->kind)));
	object = json_put(object, "self_samples", json_integer(cost->self.samples));
	object = json_put(object, "self_ns", json_integer(cost->self.ns));
	object = json_put(object, "self_share", json_real(call_tree_share(tree, cost->self)));
	object = json_put(object, "total_samples", json_integer(cost->total.samples));
	object = json_put(object, "total_ns", json_integer(cost->total.ns));
	object = json_put(object, "total_share", json_real(call_tree_share(tree, cost->total)));
	return json_put(object, "over_representation", ratio > 0 ? json_real(ratio) : json_null());
}

/*
 * The tree is a flat list, since nested nodes would pass the depth at which JSON parsers give up.
 * @parent is an index into @nodes, or LATMON_NONE.
 */
static json_t *append_nodes(json_t *nodes, const struct call_tree *tree,
			    const struct call_node *node, uint32_t parent, unsigned int depth)
{
	for (; node && nodes; node = node->next) {
		const uint32_t index = json_array_size(nodes);
		json_t *object = json_of_cost(tree, &node->cost);

		object = json_put(object, "depth", json_integer(depth));
		nodes = json_append(nodes, json_put(object, "parent", json_of_id(parent)));
		nodes = append_nodes(nodes, tree, node->children, index, depth + 1);
	}
	return nodes;
}

json_t *json_of_call_tree(const struct call_tree *tree)
{
	json_t *object = json_object(), *hot_spots = json_array();

	for (size_t i = 0; i < tree->hot_spot_count; i++)
		hot_spots = json_append(hot_spots, json_of_cost(tree, &tree->hot_spots[i]));
	if (tree->cpu != LATMON_NONE)
		object = json_put(object, "cpu", json_integer(tree->cpu));
	object = json_put(object, "samples", json_integer(tree->root.cost.total.samples));
	object = json_put(object, "total_ns", json_integer(tree->root.cost.total.ns));
	object = json_put(object, "idle_samples", json_integer(tree->idle.samples));
	object = json_put(object, "idle_ns", json_integer(tree->idle.ns));
	object = json_put(object, "cut_samples", json_integer(tree->cut_samples));
	object = json_put(object, "hot_spots", hot_spots);
	return json_put(object, "tree",
			append_nodes(json_array(), tree, tree->root.children, LATMON_NONE, 1));
}
