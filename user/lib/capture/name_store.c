// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "lib/array.h"
#include "lib/capture/format.h"
#include "lib/capture/name_store.h"
#include "lib/hash.h"

/* In the order of the file. */
enum {
	FUNCTION,
	MODULE,
	BUILD_ID,
	SOURCE,
	SYMBOL_TEXTS
};

struct stored_cgroup {
	uint64_t id;
	struct cpu_quota quota;
	UT_hash_handle hh;
	char path[];
};

static const struct symbol *find_symbol(void *context, uint64_t frame)
{
	const struct name_store *store = context;

	return frame < store->symbol_count ? store->symbols[frame] : NULL;
}

static const struct stored_cgroup *find_cgroup(const struct name_store *store, uint64_t id)
{
	struct stored_cgroup *cgroup;

	HASH_FIND(hh, store->cgroups, &id, sizeof(id), cgroup);
	return cgroup;
}

static const char *find_path(void *context, uint64_t id)
{
	const struct stored_cgroup *cgroup = find_cgroup(context, id);

	return cgroup ? cgroup->path : NULL;
}

static bool find_quota(void *context, uint64_t id, struct cpu_quota *quota)
{
	const struct stored_cgroup *cgroup = find_cgroup(context, id);

	if (!cgroup || !cgroup->quota.period_ns)
		return false;
	*quota = cgroup->quota;
	return true;
}

void name_store_init(struct name_store *store)
{
	*store = (struct name_store){ .names = { store, find_symbol, find_path, find_quota } };
}

/* The texts go in the same allocation, which starts as zeros and so ends each of them. */
static struct symbol *add_symbol(struct name_store *store, const struct wire_in texts[SYMBOL_TEXTS])
{
	size_t starts[SYMBOL_TEXTS + 1] = {};
	struct symbol *symbol;
	char *text;

	for (int i = 0; i < SYMBOL_TEXTS; i++)
		starts[i + 1] = starts[i] + wire_left(&texts[i]) + 1;
	if (!array_make_room(store->symbols, store->symbol_count, store->capacity))
		return NULL;
	symbol = calloc(1, sizeof(*symbol) + starts[SYMBOL_TEXTS]);
	if (!symbol)
		return NULL;
	text = (char *)(symbol + 1);
	for (int i = 0; i < SYMBOL_TEXTS; i++)
		memcpy(text + starts[i], texts[i].at, wire_left(&texts[i]));
	symbol->function = text + starts[FUNCTION];
	symbol->module = text + starts[MODULE];
	symbol->build_id = text + starts[BUILD_ID];
	symbol->file = text + starts[SOURCE];
	store->symbols[store->symbol_count++] = symbol;
	return symbol;
}

static struct wire_in text_of(const char *text)
{
	return (struct wire_in){ (const uint8_t *)text, (const uint8_t *)text + strlen(text),
				 false };
}

int name_store_add(struct name_store *store, const char *function, const char *module)
{
	const struct wire_in texts[] = { text_of(function), text_of(module), text_of(""),
					 text_of("") };

	return add_symbol(store, texts) ? 0 : -ENOMEM;
}

static int read_symbol(struct name_store *store, struct wire_in *entry)
{
	bool user = wire_get(entry) & 1;
	struct wire_in texts[SYMBOL_TEXTS];
	struct symbol *symbol;

	for (int i = 0; i < SYMBOL_TEXTS; i++)
		texts[i] = wire_get_bytes(entry);
	symbol = add_symbol(store, texts);
	if (!symbol)
		return -ENOMEM;
	symbol->user = user;
	symbol->address = wire_get(entry);
	symbol->line = wire_get(entry);
	return 0;
}

static int read_cgroup(struct name_store *store, struct wire_in *entry)
{
	uint64_t id = wire_get(entry);
	struct wire_in path = wire_get_bytes(entry);
	struct stored_cgroup *cgroup;

	if (find_cgroup(store, id))
		return 0;
	cgroup = calloc(1, sizeof(*cgroup) + wire_left(&path) + 1);
	if (!cgroup)
		return -ENOMEM;
	cgroup->id = id;
	memcpy(cgroup->path, path.at, wire_left(&path));
	cgroup->quota.quota_ns = wire_get(entry);
	cgroup->quota.period_ns = wire_get(entry);
	HASH_ADD(hh, store->cgroups, id, sizeof(id), cgroup);
	if (hash_was_added(cgroup))
		return 0;
	free(cgroup);
	return -ENOMEM;
}

int name_store_read(struct name_store *store, uint64_t type, struct wire_in *entry)
{
	if (type == ENTRY_SYMBOL)
		return read_symbol(store, entry);
	return type == ENTRY_CGROUP ? read_cgroup(store, entry) : 0;
}

void name_store_clear(struct name_store *store)
{
	while (store->symbol_count)
		free(store->symbols[--store->symbol_count]);
	free(store->symbols);
	hash_free_all(store->cgroups);
}
