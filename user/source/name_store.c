// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"
#include "source/capture/format.h"
#include "source/name_store.h"

#define obstack_chunk_alloc xmalloc
#define obstack_chunk_free  free

struct stored_name {
	uint64_t symbol;  /* of a frame */
	const char *path; /* of a cgroup, like @quota */
	struct cpu_quota quota;
	struct task_group group;
	UT_hash_handle hh;
	char key[]; /* a 64-bit number, or a frame's text in a dump */
};

static struct stored_name *find(struct stored_name *table, uint64_t key)
{
	struct stored_name *name;

	HASH_FIND(hh, table, &key, sizeof(key), name);
	return name;
}

static struct stored_name *add(struct stored_name **table, uint64_t number)
{
	return hash_get(*table, key, &number, sizeof(number));
}

/* A process that moves to another cgroup gets a new entry. */
static uint64_t task_group_key(const struct latmon_task *task)
{
	return task->cgroup_id << 32 | task->pid;
}

static const struct symbol *find_symbol(void *context, uint64_t frame)
{
	const struct name_store *store = context;

	return frame < store->symbol_count ? store->symbols[frame] : NULL;
}

static const char *find_path(void *context, uint64_t id)
{
	const struct name_store *store = context;
	const struct stored_name *cgroup = find(store->cgroups, id);

	return cgroup ? cgroup->path : NULL;
}

static bool find_quota(void *context, uint64_t id, struct cpu_quota *quota)
{
	const struct name_store *store = context;
	const struct stored_name *cgroup = find(store->cgroups, id);

	if (!cgroup || !cgroup->quota.period_ns)
		return false;
	*quota = cgroup->quota;
	return true;
}

static struct task_group find_task_group(void *context, const struct latmon_task *task)
{
	const struct name_store *store = context;
	const struct stored_name *name = find(store->task_groups, task_group_key(task));

	return name ? name->group : (struct task_group){};
}

static bool is_kernel_thread(void *context, const struct latmon_task *task)
{
	const struct name_store *store = context;

	return find(store->kernel_threads, task_group_key(task));
}

void name_store_init(struct name_store *store)
{
	*store = (struct name_store){ .names = { .context = store,
						 .symbol = find_symbol,
						 .cgroup_path = find_path,
						 .cgroup_quota = find_quota,
						 .task_group = find_task_group,
						 .is_kernel_thread = is_kernel_thread } };
	obstack_init(&store->memory);
}

static const char *read_text(struct name_store *store, struct wire_in *entry)
{
	const struct wire_in text = wire_get_bytes(entry);

	return obstack_copy0(&store->memory, text.at, wire_left(&text));
}

static struct symbol *add_symbol(struct name_store *store)
{
	struct symbol *symbol = obstack_alloc(&store->memory, sizeof(*symbol));

	*symbol = (struct symbol){ .build_id = "", .file = "" };
	*array_append(store->symbols, store->symbol_count) = symbol;
	return symbol;
}

uint64_t name_store_parse_frame(struct name_store *store, const char *text)
{
	struct stored_name *name = hash_get(store->frames[false], key, text, strlen(text));
	struct symbol *symbol;
	char *function, *module;

	/* Unless it is new, the table has as many frames as there are symbols. */
	if (HASH_COUNT(store->frames[false]) == store->symbol_count)
		return name->symbol;
	name->symbol = store->symbol_count;
	function = obstack_copy0(&store->memory, text, strlen(text));
	module = strchrnul(function, '[');
	if (*module)
		*module++ = '\0';
	*strchrnul(module, ']') = '\0';
	/* Nothing else in a dump tells whose numbers its system calls have. */
	if (!strncmp(function, "__x64_sys_", strlen("__x64_sys_")))
		store->names.architecture = "x86_64";
	else if (!strncmp(function, "__arm64_sys_", strlen("__arm64_sys_")))
		store->names.architecture = "aarch64";
	symbol = add_symbol(store);
	symbol->function = strcmp(function, "?") ? text_unescape(function) : "";
	symbol->module = text_unescape(module);
	return name->symbol;
}

static void read_symbol(struct name_store *store, struct wire_in *entry)
{
	struct symbol *symbol = add_symbol(store);

	symbol->user = wire_get(entry) & 1;
	symbol->function = read_text(store, entry);
	symbol->module = read_text(store, entry);
	symbol->build_id = read_text(store, entry);
	symbol->file = read_text(store, entry);
	symbol->address = wire_get(entry);
	symbol->line = wire_get(entry);
}

static void put_symbol(struct wire_out *out, const struct symbol *symbol, bool user)
{
	static const struct symbol unknown;
	size_t mark = wire_begin_entry(out, ENTRY_SYMBOL);

	symbol = symbol ?: &unknown;
	wire_put(out, user);
	wire_put_text(out, symbol->function);
	wire_put_text(out, symbol->module);
	wire_put_text(out, symbol->build_id);
	wire_put_text(out, symbol->file);
	wire_put(out, symbol->address);
	wire_put(out, symbol->line);
	wire_end_entry(out, mark);
}

uint64_t name_store_write_frame(struct name_store *store, uint64_t frame, bool user)
{
	const struct stored_name *known = find(store->frames[user], frame);
	const struct user_frames *hook = store->user_frames;
	char address[sizeof("0x") + 2 * sizeof(frame)];

	if (known)
		return known->symbol;
	if (!user) {
		put_symbol(&store->pending, names_symbol(store->origin, frame), user);
	} else if (hook) {
		put_symbol(&store->pending, hook->symbol(hook->context, frame), user);
	} else if (store->origin->user_symbol) {
		put_symbol(&store->pending, store->origin->user_symbol(frame), user);
	} else {
		snprintf(address, sizeof(address), "0x%" PRIx64, frame);
		put_symbol(&store->pending,
			   &(struct symbol){ .function = address, .address = frame }, user);
	}
	add(&store->frames[user], frame)->symbol = store->symbol_count;
	return store->symbol_count++;
}

static void read_cgroup(struct name_store *store, struct wire_in *entry)
{
	const uint64_t id = wire_get(entry);
	struct stored_name *cgroup;

	if (find(store->cgroups, id))
		return;
	cgroup = add(&store->cgroups, id);
	cgroup->path = read_text(store, entry);
	cgroup->quota.quota_ns = wire_get(entry);
	cgroup->quota.period_ns = wire_get(entry);
}

void name_store_write_cgroup(struct name_store *store, uint64_t cgroup_id)
{
	const struct names *names = store->origin;
	struct wire_out *out = &store->pending;
	struct cpu_quota quota;
	const char *path;
	size_t mark;

	if (find(store->cgroups, cgroup_id))
		return;
	/* One that has no path yet is tried again at its next use. */
	path = names_cgroup(names, cgroup_id);
	if (!path)
		return;
	mark = wire_begin_entry(out, ENTRY_CGROUP);
	wire_put(out, cgroup_id);
	wire_put_text(out, path);
	if (names->cgroup_quota(names->context, cgroup_id, &quota)) {
		wire_put(out, quota.quota_ns);
		wire_put(out, quota.period_ns);
	}
	wire_end_entry(out, mark);
	add(&store->cgroups, cgroup_id);
}

static void read_task_group(struct name_store *store, struct wire_in *entry)
{
	const uint64_t key = wire_get(entry), type = wire_get(entry), id = wire_get(entry);

	if (type <= TASK_GROUP_AUTOGROUP && !find(store->task_groups, key))
		add(&store->task_groups, key)->group = (struct task_group){ type, id };
}

void name_store_write_task_group(struct name_store *store, const struct latmon_task *task)
{
	const uint64_t key = task_group_key(task);
	struct wire_out *out = &store->pending;
	struct task_group group;
	size_t mark;

	if (find(store->task_groups, key))
		return;
	group = names_task_group(store->origin, task);
	mark = wire_begin_entry(out, ENTRY_TASK_GROUP);
	wire_put(out, key);
	wire_put(out, group.type);
	wire_put(out, group.id);
	wire_end_entry(out, mark);
	add(&store->task_groups, key);
}

void name_store_write_kernel_thread(struct name_store *store, const struct latmon_task *task)
{
	size_t mark;

	if (!names_kernel_thread(store->origin, task) || is_kernel_thread(store, task))
		return;
	mark = wire_begin_entry(&store->pending, ENTRY_KERNEL_THREAD);
	wire_put(&store->pending, task_group_key(task));
	wire_end_entry(&store->pending, mark);
	add(&store->kernel_threads, task_group_key(task));
}

void name_store_read(struct name_store *store, uint64_t type, struct wire_in *entry)
{
	if (type == ENTRY_SYMBOL)
		read_symbol(store, entry);
	else if (type == ENTRY_CGROUP)
		read_cgroup(store, entry);
	else if (type == ENTRY_TASK_GROUP)
		read_task_group(store, entry);
	else if (type == ENTRY_KERNEL_THREAD)
		add(&store->kernel_threads, wire_get(entry));
}

void name_store_clear(struct name_store *store)
{
	free(store->symbols);
	hash_free_all(store->cgroups);
	hash_free_all(store->task_groups);
	hash_free_all(store->kernel_threads);
	hash_free_all(store->frames[false]);
	hash_free_all(store->frames[true]);
	wire_out_clear(&store->pending);
	obstack_free(&store->memory, NULL);
}
