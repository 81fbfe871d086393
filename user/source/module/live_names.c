// SPDX-License-Identifier: GPL-2.0
#include <latmon/uapi.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "source/module/live_names.h"

/* Past this many frames the cache starts again. */
#define MAX_SYMBOLS 16384

struct symbol_entry {
	uint64_t frame;
	struct symbol symbol;
	UT_hash_handle hh;
	char text[];
};

static struct symbol_entry *fetch_symbol(int fd, uint64_t frame)
{
	struct latmon_symbol request = { .size = sizeof(request), .frame = frame };
	struct symbol_entry *entry;
	char *module;

	if (ioctl(fd, LATMON_IOC_GET_SYMBOL, &request))
		return NULL;
	entry = xmalloc(sizeof(*entry) + strlen(request.function) + strlen(request.module) + 2);
	module = stpcpy(entry->text, request.function) + 1;
	stpcpy(module, request.module);
	entry->frame = frame;
	entry->symbol = (struct symbol){ .function = entry->text, .module = module };
	return entry;
}

static const struct symbol *find_symbol(void *context, uint64_t frame)
{
	struct live_names *live = context;
	struct symbol_entry *entry;

	HASH_FIND(hh, live->symbols, &frame, sizeof(frame), entry);
	if (entry)
		return &entry->symbol;
	entry = fetch_symbol(live->fd, frame);
	if (!entry)
		return NULL;
	if (HASH_COUNT(live->symbols) >= MAX_SYMBOLS)
		hash_free_all(live->symbols);
	HASH_ADD(hh, live->symbols, frame, sizeof(frame), entry);
	return &entry->symbol;
}

/* An address means nothing without its process; see symbols/namer.h. */
static const struct symbol *no_symbol(uint64_t frame __maybe_unused)
{
	return NULL;
}

void live_names_init(struct live_names *live, int fd)
{
	*live = (struct live_names){
		.names = { .context = live,
			   .symbol = find_symbol,
			   .cgroup_path = cgroup_paths_find,
			   .cgroup_quota = cgroup_paths_quota,
			   .task_group = cgroup_paths_task_group,
			   .user_symbol = no_symbol },
		.fd = fd,
	};
}

void live_names_clear(struct live_names *live)
{
	hash_free_all(live->symbols);
	cgroup_paths_clear(&live->cgroups);
}
