// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "reports/scopes/nesting.h"

static void add_location(struct nesting *nesting, const struct site_record *record)
{
	struct location *location = &nesting->locations[record->site];

	if (location->tag_hash)
		return;
	location->tag_hash = hash_bytes(record->tag, strlen(record->tag)) ?: 1;
	location->line = record->line;
	memcpy(location->tag, record->tag, sizeof(location->tag));
	memcpy(location->file, record->file, sizeof(location->file));
}

static void drop_down_to(struct nesting *nesting, struct nest *nest, unsigned int depth)
{
	for (; nest->depth > depth; nest->depth--) {
		nesting->counts.unended++;
		nesting->hooks->drop(nesting->context, nest, nest->depth - 1);
	}
}

void nesting_give_up(struct nesting *nesting, unsigned int slot)
{
	struct nest *nest = &nesting->nests[slot];

	if (!nest->depth)
		return;
	nesting->hooks->drop(nesting->context, nest, 0);
	nesting->counts.oversized++;
	nest->given_up++;
	memmove(nest->open, nest->open + 1, --nest->depth * sizeof(*nest->open));
}

static void begin_scope(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	if (nest->depth == NESTING_MAX_DEPTH)
		nesting_give_up(nesting, mark->slot);
	nest->open[nest->depth++] = *mark;
	if (nesting->hooks->begin)
		nesting->hooks->begin(nesting->context, nest);
}

static void end_scope(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	const uint64_t tag_hash = nesting->locations[mark->site].tag_hash;
	unsigned int depth = nest->depth;

	while (depth && nesting->locations[nest->open[depth - 1].site].tag_hash != tag_hash)
		depth--;
	if (depth) {
		drop_down_to(nesting, nest, depth);
		nesting->hooks->end(nesting->context, nest, mark);
		nest->depth--;
	} else if (nest->given_up && !nest->depth) {
		nest->given_up--;
	} else {
		nesting->counts.unbegun++;
	}
}

static void follow_mark(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	nesting->counts.marks++;
	nest->latest_ns = mark->time_ns;
	if (mark->kind == LATMON_SCOPE_KIND_BEGIN)
		begin_scope(nesting, nest, mark);
	else if (mark->kind == LATMON_SCOPE_KIND_END)
		end_scope(nesting, nest, mark);
	else
		nesting->hooks->instant(nesting->context, nest, mark);
}

/* Nothing is paired across a gap, as an end and the next begin may both be in it. */
static void add_mark(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	const bool by_program =
		mark->kind >= LATMON_SCOPE_KIND_BEGIN && mark->kind <= LATMON_SCOPE_KIND_INSTANT;
	const bool usable = by_program && nesting->locations[mark->site].tag_hash &&
			    mark->time_ns >= nest->latest_ns;

	if (mark->kind == MARK_DAMAGED)
		nesting->counts.damaged += mark->lost;
	else
		nesting->counts.lost += mark->lost;
	nesting->counts.damaged += by_program && !usable;
	if (mark->lost || !usable) {
		drop_down_to(nesting, nest, 0);
		nest->given_up = 0;
	}
	if (usable)
		follow_mark(nesting, nest, mark);
}

void nesting_add(struct nesting *nesting, const struct latmon_record *record)
{
	const struct mark_record *mark = record_as_mark(record);

	if (record_as_site(record))
		add_location(nesting, record_as_site(record));
	else if (mark && mark->kind == MARK_UNPLACED)
		nesting->counts.unplaced += mark->lost;
	else if (mark)
		add_mark(nesting, &nesting->nests[mark->slot], mark);
}

void nesting_finish(struct nesting *nesting)
{
	for (unsigned int slot = 0; slot < LATMON_SCOPE_SLOTS; slot++)
		drop_down_to(nesting, &nesting->nests[slot], 0);
}
