// SPDX-License-Identifier: GPL-2.0
/*
 * Marks and switches are merged by time. A mark then finds its thread's totals as they were at that
 * moment, and a scope's share is the difference between its two ends.
 */
#include "reports/scopes/scopes.h"

/* Records come in long runs that are in order already, so the heap holds only the head of each. */
struct reorder_key {
	uint64_t time_ns;
	uint64_t serial;
};

struct reorder_cell {
	uint64_t time_ns;
	bool continued; /* the next cell belongs to its run */
	bool done;
	uint64_t record[REORDER_RECORD_SIZE / sizeof(uint64_t)];
};

static struct reorder_cell *cell_of(const struct reorder *reorder, uint64_t serial)
{
	return &reorder->cells[serial % REORDER_WINDOW];
}

static bool is_before(const struct reorder_key *a, const struct reorder_key *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->serial < b->serial;
}

static void sift_up(struct reorder_key *heap, uint32_t at, struct reorder_key key)
{
	for (; at && is_before(&key, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = key;
}

static void replace_first(struct reorder_key *heap, uint32_t count, struct reorder_key key)
{
	uint32_t at = 0;

	for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
		if (is_before(&key, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = key;
}

static void emit_first(struct reorder *reorder)
{
	const uint64_t next = reorder->heap->serial + 1;
	struct reorder_cell *cell = cell_of(reorder, next - 1);
	struct reorder_key key;

	if (cell->continued)
		key = (struct reorder_key){ cell_of(reorder, next)->time_ns, next };
	else
		key = reorder->heap[--reorder->count];
	replace_first(reorder->heap, reorder->count, key);
	cell->done = true;
	reorder->handler(reorder->context, (void *)cell->record);
}

void reorder_add(struct reorder *reorder, const struct latmon_record *record, uint64_t time_ns)
{
	const uint64_t serial = reorder->next++;
	struct reorder_cell *cell, *previous;

	reorder->heap = reorder->heap ?: xcalloc(REORDER_WINDOW, sizeof(*reorder->heap));
	reorder->cells = reorder->cells ?: xcalloc(REORDER_WINDOW, sizeof(*reorder->cells));
	cell = cell_of(reorder, serial);
	while (serial >= REORDER_WINDOW && !cell->done)
		emit_first(reorder);
	cell->time_ns = time_ns;
	cell->continued = cell->done = false;
	memcpy(cell->record, record, MIN(record->size, REORDER_RECORD_SIZE));
	previous = cell_of(reorder, serial - 1);
	if (serial && !previous->done && previous->time_ns <= time_ns)
		previous->continued = true;
	else
		sift_up(reorder->heap, reorder->count++, (struct reorder_key){ time_ns, serial });
}

void reorder_finish(struct reorder *reorder)
{
	while (reorder->count)
		emit_first(reorder);
}

void reorder_clear(struct reorder *reorder)
{
	free(reorder->heap);
	free(reorder->cells);
}

/* A node that starts at @mark. Until it ends, its times by state are its thread's totals then. */
static struct scope_node node_at(struct scopes *scopes, const struct mark_record *mark)
{
	struct scope_tree *tree = &scopes->trees[mark->slot];
	struct thread *thread = tree->thread;
	struct scope_node node = {
		.location = &scopes->nesting.locations[mark->site],
		.start_ns = mark->time_ns,
		.important = mark->important,
	};

	if (!thread || thread->exited || thread->holder.task.tid != mark->tid)
		thread = mark->tid ? thread_table_find(&scopes->threads.table, mark->tid) : NULL;
	tree->thread = thread;
	tree->tid = mark->tid;
	if (!thread)
		return node;
	thread->observer = tree;
	node.running_ns = threads_running_ns(&scopes->threads, thread, mark->time_ns);
	node.waiting_ns = thread_waiting_ns(thread);
	node.asleep_ns = thread->ns[THREAD_ASLEEP];
	node.unsure = mark->time_ns < thread->last_ns; /* it came too late for REORDER_WINDOW */
	return node;
}

static void open_node(struct scopes *scopes, const struct mark_record *mark)
{
	struct scope_tree *tree = &scopes->trees[mark->slot];

	if (tree->count == tree->capacity)
		array_append(tree->nodes, tree->capacity);
	tree->open[tree->depth++] = tree->count;
	tree->nodes[tree->count++] = node_at(scopes, mark);
}

static void close_node(struct scope_node *node, const struct scope_node *end)
{
	const uint64_t total_ns = end->start_ns - node->start_ns;

	node->end_ns = end->start_ns;
	node->important |= end->important;
	node->running_ns = end->running_ns - node->running_ns;
	node->waiting_ns = end->waiting_ns - node->waiting_ns;
	node->asleep_ns = end->asleep_ns - node->asleep_ns;
	if (node->unsure || end->unsure ||
	    MAX(node->running_ns, MAX(node->waiting_ns, node->asleep_ns)) > total_ns ||
	    node->running_ns + node->waiting_ns + node->asleep_ns > total_ns)
		node->running_ns = node->waiting_ns = node->asleep_ns = 0;
}

static struct holders *holders_at(struct scope_tree *tree, unsigned int level)
{
	struct scope_node *node = &tree->nodes[tree->open[level]];

	node->holders = node->holders ?: xcalloc(1, sizeof(*node->holders));
	return node->holders;
}

static void merge_holders_into_parent(struct scope_tree *tree, unsigned int level)
{
	const struct holders *inner = tree->nodes[tree->open[level]].holders;

	if (inner && level)
		holders_merge(holders_at(tree, level - 1), inner);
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

/* Moves what no open scope holds any more to @shapes. */
static void release_roots(struct scope_tree *tree, struct shapes *shapes)
{
	const uint32_t end = tree->depth ? tree->open[0] : tree->count;

	for (uint32_t at = 0; at < end; at += tree->nodes[at].size)
		shapes_add(shapes, &tree->nodes[at], tree->tid);
	if (end)
		remove_nodes(tree, 0, end);
}

static void on_begin(void *scopes, const struct nest *nest)
{
	open_node(scopes, &nest->open[nest->depth - 1]);
}

static void on_end(void *context, const struct nest *nest __maybe_unused,
		   const struct mark_record *mark)
{
	struct scopes *scopes = context;
	struct scope_tree *tree = &scopes->trees[mark->slot];
	const struct scope_node end = node_at(scopes, mark);
	const uint32_t at = tree->open[--tree->depth];
	struct scope_node *node = &tree->nodes[at];

	close_node(node, &end);
	node->size = tree->count - at;
	node->instant = mark->kind == LATMON_SCOPE_KIND_INSTANT;
	shape_describe(node);
	merge_holders_into_parent(tree, tree->depth);
	release_roots(tree, &scopes->shapes);
}

static void on_instant(void *scopes, const struct nest *nest, const struct mark_record *mark)
{
	open_node(scopes, mark);
	on_end(scopes, nest, mark);
}

/* Takes an open scope out, and leaves what is inside it to its parent. */
static void on_drop(void *context, const struct nest *nest, unsigned int level)
{
	struct scopes *scopes = context;
	struct scope_tree *tree = &scopes->trees[nest->open[level].slot];
	const uint32_t at = tree->open[level];

	merge_holders_into_parent(tree, level);
	tree->depth--;
	memmove(tree->open + level, tree->open + level + 1,
		(tree->depth - level) * sizeof(*tree->open));
	remove_nodes(tree, at, 1);
	release_roots(tree, &scopes->shapes);
}

static void on_span(struct threads *threads, const struct thread *thread, const struct span *span)
{
	struct scope_tree *tree = thread->observer;

	if (tree && tree->thread == thread && tree->depth && state_is_waiting(span->state))
		threads_split_wait(threads, thread, holders_at(tree, tree->depth - 1), span, false);
}

static void add_in_order(void *context, const struct latmon_record *record)
{
	const struct mark_record *mark = record_as_mark(record);
	struct scopes *scopes = context;

	if (!mark) {
		threads_add(&scopes->threads, record);
		return;
	}
	nesting_add(&scopes->nesting, record);
	while (scopes->trees[mark->slot].count >= SCOPE_TREE_MAX_NODES)
		nesting_give_up(&scopes->nesting, mark->slot);
}

struct scopes *scopes_new(uint64_t start_ns)
{
	static const struct nesting_hooks hooks = { on_begin, on_instant, on_end, on_drop };
	struct scopes *scopes = xcalloc(1, sizeof(*scopes));

	scopes->nesting.hooks = &hooks;
	scopes->nesting.context = scopes;
	scopes->reorder = (struct reorder){ .handler = add_in_order, .context = scopes };
	scopes->threads = (struct threads){ .start_ns = start_ns, .observe = on_span };
	return scopes;
}

/* A LOST record comes after the loss, but must take effect from the CPU's last switch on. */
void scopes_add(struct scopes *scopes, const struct latmon_record *record)
{
	uint64_t *latest_ns = &scopes->latest_switch_ns[record->cpu % CPUSET_LIMIT];

	if (record_as_switch(record))
		*latest_ns = MAX(*latest_ns, record_time(record));
	if (record_as_switch(record) || record_gap(record))
		reorder_add(&scopes->reorder, record, *latest_ns);
	else if (record_as_mark(record))
		reorder_add(&scopes->reorder, record, record_time(record));
	else if (record_as_site(record))
		nesting_add(&scopes->nesting, record);
	else
		throttles_add(&scopes->threads.throttles, record);
}

void scopes_finish(struct scopes *scopes)
{
	reorder_finish(&scopes->reorder);
	nesting_finish(&scopes->nesting);
	shapes_finish(&scopes->shapes);
}

void scopes_free(struct scopes *scopes)
{
	if (!scopes)
		return;
	for (size_t slot = 0; slot < LATMON_SCOPE_SLOTS; slot++) {
		const struct scope_tree *tree = &scopes->trees[slot];

		for (uint32_t i = 0; i < tree->count; i++)
			free(tree->nodes[i].holders);
		free(tree->nodes);
	}
	shapes_clear(&scopes->shapes);
	reorder_clear(&scopes->reorder);
	threads_clear(&scopes->threads);
	free(scopes);
}
