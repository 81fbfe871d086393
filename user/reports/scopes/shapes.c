// SPDX-License-Identifier: GPL-2.0
#include "reports/scopes/shapes.h"

/* A walk through one outermost scope, in order of time. */
struct visit {
	const struct scope_node *root;
	uint64_t boundary_ns; /* the latest important one */
};

static uint64_t mix(uint64_t hash, uint64_t more)
{
	const uint64_t words[] = { hash, more };

	return hash_bytes(words, sizeof(words));
}

void shape_describe(struct scope_node *node)
{
	uint64_t distinct[SHAPE_MAX_ROWS];
	unsigned int count = 0;

	node->hash = mix(node->location->tag_hash, 2 * node->instant + node->important);
	node->row_count = 1;
	for_each_child(child, node) {
		unsigned int at = 0;

		while (at < count && distinct[at] != child->hash)
			at++;
		if (at < count)
			continue;
		distinct[count++] = child->hash;
		node->hash = mix(node->hash, child->hash);
		node->row_count += child->row_count;
		if (node->row_count > SHAPE_MAX_ROWS)
			break;
	}
}

/* The row directly inside @parent for nodes with @hash, or NULL. */
static struct scope_row *find_row(struct scope_row *parent, uint64_t hash)
{
	for_each_child(row, parent)
		if (row->hash == hash)
			return row;
	return NULL;
}

static void extend_key(struct shape *shape, const char *text)
{
	shape->key = reconcat(shape->key, shape->key ?: "", text, NULL);
}

/* Sets @row's path, and appends its tag to @shape's key. It is not yet in @parent's size. */
static void name_row(struct shape *shape, struct scope_row *row, const struct scope_row *parent)
{
	char tag[2 * sizeof(row->location->tag)] = "", *end = tag, number[16] = "";
	unsigned int same_tags = 0;

	for (const char *at = row->location->tag; *at; at++)
		end += sprintf(end, "%s%c", strchr("\\{},!./#", *at) ? "\\" : "", *at);
	/* Rows with one tag and parent differ in what is inside them. The second gets "#2". */
	if (parent)
		for_each_child(sibling, parent)
			same_tags += sibling->location->tag_hash == row->location->tag_hash;
	if (same_tags)
		snprintf(number, sizeof(number), "#%u", same_tags + 1);
	row->path = parent ? concat(parent->path, "/", tag, number, NULL) : xstrdup(tag);
	extend_key(shape, tag);
	extend_key(shape, row->instant ? "." : "");
	extend_key(shape, row->important ? "!" : "");
}

/* NOLINTNEXTLINE(misc-no-recursion): at most NESTING_MAX_DEPTH deep. */
static void add_rows(struct shape *shape, const struct scope_node *node,
		     const struct scope_row *parent, unsigned int limit)
{
	struct scope_row *row = &shape->rows[shape->row_count++];

	/* Field by field, to leave the pages of the histograms untouched. */
	row->location = node->location;
	row->instant = node->instant;
	row->important = node->important;
	row->depth = parent ? parent->depth + 1 : 0;
	row->hash = node->hash;
	row->size = 1;
	name_row(shape, row, parent);
	for_each_child(child, node) {
		if (shape->row_count == limit || find_row(row, child->hash))
			continue;
		extend_key(shape, row->size == 1 ? "{" : ",");
		add_rows(shape, child, row, limit);
		row->size = shape->rows + shape->row_count - row;
	}
	if (row->size > 1)
		extend_key(shape, "}");
}

static struct shape *find_shape(const struct shapes *shapes, uint64_t hash)
{
	struct shape *shape;

	HASH_FIND(hh, shapes->index, &hash, sizeof(hash), shape);
	return shape;
}

static struct shape *add_shape(struct shapes *shapes, const struct scope_node *root, uint64_t hash,
			       bool truncated)
{
	const unsigned int limit = truncated ? 1 : root->row_count;
	struct shape *shape = xcalloc(1, sizeof(*shape));

	shape->hash = hash;
	shape->truncated = truncated;
	shape->rows = xcalloc(limit, sizeof(*shape->rows));
	add_rows(shape, root, NULL, limit);
	if (truncated)
		extend_key(shape, "{...}");
	HASH_ADD(hh, shapes->index, hash, sizeof(hash), shape);
	shapes->tag_count += truncated;
	shapes->row_count += truncated ? 0 : shape->row_count;
	shapes->list[shapes->count++] = shape;
	return shape;
}

static struct shape *get_shape(struct shapes *shapes, const struct scope_node *root)
{
	static const struct location other_location = { .tag = "(other)" };
	static const struct scope_node other = { .location = &other_location, .size = 1 };
	const uint64_t by_tag = mix(root->location->tag_hash, ~(uint64_t)root->instant);
	struct shape *shape = find_shape(shapes, root->hash);

	if (shape)
		return shape;
	if (root->row_count <= MIN(SHAPE_MAX_ROWS, SHAPES_MAX_ROWS - shapes->row_count))
		return add_shape(shapes, root, root->hash, false);
	shape = find_shape(shapes, by_tag);
	if (!shape && shapes->tag_count < SHAPES_MAX_TAGS)
		return add_shape(shapes, root, by_tag, true);
	return shape ?: find_shape(shapes, 0) ?: add_shape(shapes, &other, 0, true);
}

static void add_length(struct scope_row *row, const struct scope_node *node)
{
	const uint64_t total_ns = node->end_ns - node->start_ns;
	uint64_t self_ns = total_ns;

	for_each_child(child, node)
		self_ns -= child->end_ns - child->start_ns;
	hist_record(&row->hist[SCOPE_TOTAL], total_ns);
	hist_record(&row->hist[SCOPE_SELF], self_ns);
	hist_record(&row->hist[SCOPE_RUNNING], node->running_ns);
	hist_record(&row->hist[SCOPE_WAITING], node->waiting_ns);
	hist_record(&row->hist[SCOPE_ASLEEP], node->asleep_ns);
	hist_record(&row->hist[SCOPE_UNKNOWN],
		    total_ns - node->running_ns - node->waiting_ns - node->asleep_ns);
	if (node->holders && node->waiting_ns)
		holders_merge(&row->holders, node->holders);
}

static void add_place(struct scope_row *row, const struct scope_node *node,
		      const struct scope_node *parent, const struct visit *visit)
{
	hist_record(&row->hist[SCOPE_FROM_ROOT_START], node->start_ns - visit->root->start_ns);
	hist_record(&row->hist[SCOPE_FROM_PARENT_START], node->start_ns - parent->start_ns);
	hist_record(&row->hist[SCOPE_TO_ROOT_END], visit->root->end_ns - node->end_ns);
	hist_record(&row->hist[SCOPE_TO_PARENT_END], parent->end_ns - node->end_ns);
	hist_record(&row->hist[SCOPE_SINCE_IMPORTANT], node->start_ns - visit->boundary_ns);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most NESTING_MAX_DEPTH deep. */
static void add_node(struct scope_row *row, const struct scope_node *node, struct visit *visit)
{
	row->count++;
	if (!node->instant)
		add_length(row, node);
	if (node->important)
		visit->boundary_ns = node->start_ns;
	for_each_child(child, node) {
		struct scope_row *inner = find_row(row, child->hash);

		if (!inner)
			continue;
		add_place(inner, child, node, visit);
		add_node(inner, child, visit);
	}
	if (node->important)
		visit->boundary_ns = node->end_ns;
}

void shapes_add(struct shapes *shapes, const struct scope_node *root, uint32_t tid)
{
	struct shape *shape = get_shape(shapes, root);

	if (root->end_ns - root->start_ns >= shape->rows->hist[SCOPE_TOTAL].totals.max_ns) {
		shape->slowest_start_ns = root->start_ns;
		shape->slowest_tid = tid;
	}
	add_node(shape->rows, root, &(struct visit){ root, root->start_ns });
}

static int compare_shapes(const void *a, const void *b)
{
	const struct shape *const *left = a, *const *right = b;
	const uint64_t ours = (*left)->rows->hist[SCOPE_TOTAL].totals.sum_ns;
	const uint64_t theirs = (*right)->rows->hist[SCOPE_TOTAL].totals.sum_ns;

	return three_way(theirs, ours) ?: strcmp((*left)->key, (*right)->key);
}

/* Waits before a thread is tied to its marks' slot have no holders, and count as unknown. */
static void settle_holders(struct scope_row *row)
{
	const uint64_t waiting_ns = row->hist[SCOPE_WAITING].totals.sum_ns;
	uint64_t known_ns = row->holders.others_ns;

	for (unsigned int i = 0; i < row->holders.count; i++)
		known_ns += row->holders.shares[i].ns;
	row->holders.unknown_ns = waiting_ns - MIN(known_ns, waiting_ns);
	holders_sort(&row->holders);
}

void shapes_finish(struct shapes *shapes)
{
	for_each_entry(shape, shapes->index)
		for (unsigned int i = 0; i < shape->row_count; i++)
			settle_holders(&shape->rows[i]);
	qsort(shapes->list, shapes->count, sizeof(*shapes->list), compare_shapes);
}

void shapes_clear(struct shapes *shapes)
{
	for_each_entry(shape, shapes->index) {
		for (unsigned int i = 0; i < shape->row_count; i++)
			free(shape->rows[i].path);
		free(shape->rows);
		free(shape->key);
	}
	hash_free_all(shapes->index);
}
