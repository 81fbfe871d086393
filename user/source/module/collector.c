// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/duration.h"
#include "source/module/collector.h"

static_assert(sizeof(struct latmon_scope_area) == 1187968, "layout 1 must never change");

/* While most slots are free, a drain looks at only one in so many for dead owners. */
#define REAP_STRIDE 64

#define load(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

/* Our own copy of all that matters about a slot. */
struct slot_state {
	uint64_t owner;
	uint64_t time_ns; /* of its latest mark, on the programs' clock */
	uint32_t tail, lost;
};

struct collector {
	int fd;
	struct latmon_scope_area *area;
	size_t size;
	uint32_t ring_marks;
	char address[64];
	uint64_t clock_offset_ns; /* of our time namespace, which the programs share */
	struct collector_counts counts;
	uint32_t unplaced, drains, owned;
	record_handler handler;
	void *context;
	struct slot_state slots[LATMON_SCOPE_SLOTS];
	bool locations_sent[LATMON_SCOPE_SITES];
};

/* Sealed, since touching a page that a program had cut off would kill us. */
static int create_memory(struct collector *collector, struct stat *status)
{
	struct rlimit limit;

	/* Growing it past 'ulimit -f' would raise SIGXFSZ. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < collector->size)
		return -EFBIG;
	collector->fd = memfd_create("latmon-scopes", MFD_ALLOW_SEALING);
	if (collector->fd < 0 || ftruncate(collector->fd, collector->size) ||
	    fcntl(collector->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) ||
	    fstat(collector->fd, status))
		return -errno;
	collector->area =
		mmap(NULL, collector->size, PROT_READ | PROT_WRITE, MAP_SHARED, collector->fd, 0);
	return collector->area == MAP_FAILED ? -errno : 0;
}

int collector_open(struct collector **result, size_t ring_size, struct error *error)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));
	const uint64_t now = monotonic_ns();
	struct stat status = {};
	int err;

	collector->fd = -1;
	collector->area = MAP_FAILED;
	collector->size = LATMON_SCOPE_RINGS_AT + LATMON_SCOPE_SLOTS * ring_size;
	collector->ring_marks = ring_size / sizeof(struct latmon_scope_mark);
	err = create_memory(collector, &status);
	if (err) {
		collector_close(collector);
		return error_set(error, -err, "cannot make the shared memory for scopes: %m");
	}
	snprintf(collector->address, sizeof(collector->address), "%d:%d:%llu", collector->fd,
		 getpid(), (unsigned long long)status.st_ino);
	collector->area->magic = LATMON_SCOPE_MAGIC;
	collector->area->pid_namespace = stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
	collector->area->ring_marks = collector->ring_marks;
	collector->clock_offset_ns = time_namespace_offset_ns();
	for (size_t slot = 0; slot < LATMON_SCOPE_SLOTS; slot++)
		collector->slots[slot].time_ns = now;
	*result = collector;
	return 0;
}

const char *collector_address(const struct collector *collector)
{
	return collector->address;
}

struct collector_counts collector_counts(const struct collector *collector)
{
	return collector->counts;
}

/* Fills in what every record of @slot has, and hands it over. */
static int emit(struct collector *collector, uint16_t slot, struct mark_record record)
{
	const struct slot_state *state = &collector->slots[slot];
	const bool has_ids = state->owner && !(state->owner & LATMON_SCOPE_FOREIGN);

	record.header = (struct latmon_record){ RECORD_MARK, sizeof(record), 0 };
	record.time_ns = state->time_ns - collector->clock_offset_ns;
	record.tid = has_ids ? (uint32_t)state->owner : LATMON_NONE;
	record.pid = has_ids ? state->owner >> 32 : LATMON_NONE;
	record.slot = slot;
	collector->counts.lost += record.lost;
	return collector->handler(collector->context, &record.header);
}

static int emit_location(struct collector *collector, uint16_t index, uint64_t time_ns)
{
	const struct latmon_scope_site *site = &collector->area->sites[index];
	struct site_record record = {
		.header = { RECORD_SITE, sizeof(record), 0 },
		.time_ns = time_ns - collector->clock_offset_ns,
		.site = index,
		.line = load(site->line),
	};

	memcpy(record.tag, site->tag, sizeof(record.tag) - 1);
	memcpy(record.file, site->file, sizeof(record.file) - 1);
	collector->locations_sent[index] = true;
	return collector->handler(collector->context, &record.header);
}

static uint32_t newly_lost(struct slot_state *state, uint32_t total)
{
	const uint32_t count = total - state->lost;

	/* A signal handler's drop can be counted just before a mark that does not know of it. */
	if (count > INT32_MAX)
		return 0;
	state->lost = total;
	return count;
}

static int emit_mark(struct collector *collector, uint16_t slot,
		     const struct latmon_scope_mark *mark)
{
	struct slot_state *state = &collector->slots[slot];
	const struct mark_record record = {
		.lost = newly_lost(state, mark->lost),
		.site = mark->site,
		.kind = mark->what & LATMON_SCOPE_KIND_MASK,
		.important = !!(mark->what & LATMON_SCOPE_FLAG_IMPORTANT),
	};
	int err = 0;

	state->time_ns = mark->time_ns;
	if (record.kind != LATMON_SCOPE_KIND_START) {
		collector->counts.marks++;
		if (!collector->locations_sent[mark->site])
			err = emit_location(collector, mark->site, mark->time_ns);
	}
	return err ?: emit(collector, slot, record);
}

static bool mark_is_valid(const struct latmon_scope_mark *mark, uint64_t after_ns, uint64_t now)
{
	const unsigned int kind = mark->what & LATMON_SCOPE_KIND_MASK;

	return kind >= LATMON_SCOPE_KIND_BEGIN && kind <= LATMON_SCOPE_KIND_START &&
	       mark->site < LATMON_SCOPE_SITES && mark->time_ns >= after_ns && mark->time_ns <= now;
}

/* After a bad mark the rest is skipped, so that a false head cannot make us read empty pages. */
static int drain_slot(struct collector *collector, uint16_t slot)
{
	const volatile struct latmon_scope_mark *ring =
		(void *)collector->area + LATMON_SCOPE_RINGS_AT +
		sizeof(*ring) * slot * collector->ring_marks;
	struct latmon_scope_slot *shared = &collector->area->slots[slot];
	struct slot_state *state = &collector->slots[slot];
	/* Pairs with the program's release of the head, which follows the mark and its site. */
	const uint32_t head = __atomic_load_n(&shared->head, __ATOMIC_ACQUIRE);
	uint32_t left = head - state->tail;
	uint64_t now;
	int err = 0;

	if (!left)
		return 0;
	now = monotonic_ns();
	for (; left && left <= collector->ring_marks && !err; left--) {
		const struct latmon_scope_mark mark =
			ring[(head - left) & (collector->ring_marks - 1)];

		if (!mark_is_valid(&mark, state->time_ns, now))
			break;
		err = emit_mark(collector, slot, &mark);
	}
	state->tail = head;
	/* Pairs with the program's acquire of the tail, after which it reuses the space. */
	__atomic_store_n(&shared->tail, head, __ATOMIC_RELEASE);
	if (err || !left)
		return err;
	return emit(collector, slot,
		    (struct mark_record){ .kind = MARK_DAMAGED,
					  .lost = MIN(left, collector->ring_marks) });
}

static bool is_gone(uint64_t owner)
{
	return !(owner & LATMON_SCOPE_FOREIGN) && tgkill(owner >> 32, (pid_t)owner, 0) &&
	       errno != EPERM;
}

static int stop_slot(struct collector *collector, uint16_t slot)
{
	const uint32_t total = load(collector->area->slots[slot].lost);
	const uint32_t lost = newly_lost(&collector->slots[slot], total);

	return emit(collector, slot, (struct mark_record){ .kind = MARK_STOP, .lost = lost });
}

static void free_slot(struct collector *collector, uint16_t slot)
{
	__atomic_store_n(&collector->area->slots[slot].image, 0, __ATOMIC_RELAXED);
	/* Pairs with the claim by the next owner, who must see that the slot needs a START. */
	__atomic_store_n(&collector->area->owners[slot], 0, __ATOMIC_RELEASE);
}

/* Asks whether the owner is gone first, so that all its marks are there to be drained. */
static int visit_slot(struct collector *collector, uint16_t slot, bool reap, bool last)
{
	const bool gone = reap && is_gone(collector->slots[slot].owner);
	int err = drain_slot(collector, slot);

	if (!err && (gone || last))
		err = stop_slot(collector, slot);
	if (gone)
		free_slot(collector, slot);
	return err;
}

static int emit_unplaced(struct collector *collector)
{
	const uint32_t count = load(collector->area->unplaced) - collector->unplaced;

	collector->unplaced += count;
	if (!count)
		return 0;
	return emit(collector, 0, (struct mark_record){ .kind = MARK_UNPLACED, .lost = count });
}

int collector_drain(struct collector *collector, bool last, record_handler handler, void *context)
{
	const bool many_owned = collector->owned > LATMON_SCOPE_SLOTS / 4;
	const uint32_t turn = collector->drains++ % REAP_STRIDE;
	int err = 0;

	collector->handler = handler;
	collector->context = context;
	collector->owned = 0;
	for (uint16_t slot = 0; slot < LATMON_SCOPE_SLOTS && !err; slot++) {
		const uint64_t owner = load(collector->area->owners[slot]);

		if (!owner)
			continue;
		collector->owned++;
		collector->slots[slot].owner = owner;
		err = visit_slot(collector, slot, many_owned || slot % REAP_STRIDE == turn, last);
	}
	return err ?: emit_unplaced(collector);
}

void collector_close(struct collector *collector)
{
	if (!collector)
		return;
	if (collector->area != MAP_FAILED)
		munmap(collector->area, collector->size);
	if (collector->fd >= 0)
		close(collector->fd);
	free(collector);
}
