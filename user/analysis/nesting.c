// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/nesting.h"
#include "lib/fingerprint.h"

static void add_site(struct nesting *nesting, const struct site_record *record)
{
	struct site *site = &nesting->sites[record->site];

	if (site->tag_hash)
		return;
	site->tag_hash = fingerprint(record->tag, strlen(record->tag)) ?: 1;
	site->line = record->line;
	memcpy(site->tag, record->tag, sizeof(site->tag));
	memcpy(site->file, record->file, sizeof(site->file));
}

static int drop_down_to(struct nesting *nesting, struct nest *nest, unsigned int depth)
{
	int err = 0;

	for (; nest->depth > depth && !err; nest->depth--) {
		nesting->counts.unended++;
		err = nesting->hooks->drop(nesting->context, nest, nest->depth - 1);
	}
	return err;
}

int nesting_give_up(struct nesting *nesting, unsigned int slot)
{
	struct nest *nest = nesting->nests[slot];
	int err;

	if (!nest || !nest->depth)
		return 0;
	err = nesting->hooks->drop(nesting->context, nest, 0);
	nesting->counts.oversized++;
	nest->given_up++;
	memmove(nest->open, nest->open + 1, --nest->depth * sizeof(*nest->open));
	return err;
}

static int begin_scope(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	int err = nest->depth == NESTING_MAX_DEPTH ? nesting_give_up(nesting, mark->slot) : 0;

	nest->open[nest->depth++] = *mark;
	return err ?: nesting->hooks->begin(nesting->context, nest);
}

static int end_scope(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	const uint64_t tag_hash = nesting->sites[mark->site].tag_hash;
	unsigned int depth = nest->depth;
	int err;

	while (depth && nesting->sites[nest->open[depth - 1].site].tag_hash != tag_hash)
		depth--;
	if (!depth) {
		if (nest->given_up && !nest->depth)
			nest->given_up--;
		else
			nesting->counts.unbegun++;
		return 0;
	}
	err = drop_down_to(nesting, nest, depth) ?:
						   nesting->hooks->end(nesting->context, nest, mark);
	nest->depth = depth - 1;
	return err;
}

static bool is_the_programs(const struct mark_record *mark)
{
	return mark->kind >= LATMON_SCOPE_KIND_BEGIN && mark->kind <= LATMON_SCOPE_KIND_INSTANT;
}

static int follow_mark(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	nesting->counts.marks++;
	nest->latest_ns = mark->time_ns;
	if (mark->kind == LATMON_SCOPE_KIND_BEGIN)
		return begin_scope(nesting, nest, mark);
	if (mark->kind == LATMON_SCOPE_KIND_END)
		return end_scope(nesting, nest, mark);
	return nesting->hooks->instant(nesting->context, nest, mark);
}

/* Nothing is paired across a gap, as an end and the next begin may both be in it. */
static int add_mark(struct nesting *nesting, struct nest *nest, const struct mark_record *mark)
{
	const bool sound = nesting->sites[mark->site].tag_hash && mark->time_ns >= nest->latest_ns;
	const bool usable = is_the_programs(mark) && sound;
	int err = 0;

	if (mark->kind == MARK_DAMAGED)
		nesting->counts.damaged += mark->lost;
	else
		nesting->counts.lost += mark->lost;
	nesting->counts.damaged += is_the_programs(mark) && !sound;
	if (mark->lost || !usable) {
		err = drop_down_to(nesting, nest, 0);
		nest->given_up = 0;
	}
	return err || !usable ? err : follow_mark(nesting, nest, mark);
}

int nesting_add(struct nesting *nesting, const struct latmon_record *record)
{
	const struct mark_record *mark = record_as_mark(record);
	struct nest **nest;

	if (record_as_site(record))
		add_site(nesting, record_as_site(record));
	if (!mark)
		return 0;
	if (mark->kind == MARK_UNPLACED) {
		nesting->counts.unplaced += mark->lost;
		return 0;
	}
	nest = &nesting->nests[mark->slot];
	*nest = *nest ?: calloc(1, sizeof(**nest));
	return *nest ? add_mark(nesting, *nest, mark) : -ENOMEM;
}

int nesting_finish(struct nesting *nesting)
{
	int err = 0;

	for (unsigned int slot = 0; slot < LATMON_SCOPE_SLOTS && !err; slot++)
		if (nesting->nests[slot])
			err = drop_down_to(nesting, nesting->nests[slot], 0);
	return err;
}

void nesting_clear(struct nesting *nesting)
{
	for (unsigned int slot = 0; slot < LATMON_SCOPE_SLOTS; slot++) {
		free(nesting->nests[slot]);
		nesting->nests[slot] = NULL;
	}
}
