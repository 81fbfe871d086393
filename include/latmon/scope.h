/* SPDX-License-Identifier: MIT */
/*
 * Marks for "latmon record --scopes", in C99 or C++11 with GCC or Clang. This file is all that a
 * program needs.
 *
 *	LATMON_BEGIN("request");		LATMON_BEGIN_IMPORTANT("io");
 *	LATMON_END("request");			LATMON_END_IMPORTANT("io");
 *	LATMON_INSTANT("cache miss");		LATMON_INSTANT_IMPORTANT("sent");
 *	LATMON_SCOPE("parse");			LATMON_SCOPE_IMPORTANT("io");
 *
 * The last two end with their block. A tag is a string constant or __func__. An end closes its
 * thread's innermost scope with that tag. Define LATMON_SCOPE_DISABLE to compile all marks out.
 *
 * Marks never block and keep errno. Only a thread's first one makes system calls.
 *
 *	LATMON_TRIGGER();
 *
 * fires every flight recorder that watches the calling thread, whoever started the program. It is
 * one system call that never blocks, keeps errno, and is safe in a signal handler.
 */
#ifndef LATMON_SCOPE_H
#define LATMON_SCOPE_H

#include <stdint.h>

/*
 * Layout 1 of the shared memory. Programs carry it in their code, so it never changes. Another
 * layout gets a variable of its own, and recorders go on offering this one beside it.
 *
 * The variable is "FD:PID:INODE": a memfd that cannot shrink is open as FD, here unless the program
 * has closed it, and in the recorder PID. It begins with a struct latmon_scope_area.
 */
#define LATMON_SCOPE_VARIABLE "LATMON_SCOPES_1"
#define LATMON_SCOPE_MAGIC    0x3165706f63736d6cULL /* "lmscope1" */
#define LATMON_SCOPE_SLOTS    1024
#define LATMON_SCOPE_SITES    4096
#define LATMON_SCOPE_RINGS_AT (2U << 20) /* the offset of each slot's ring, one after another */

enum latmon_scope_kind {
	LATMON_SCOPE_KIND_BEGIN = 1,
	LATMON_SCOPE_KIND_END = 2,
	LATMON_SCOPE_KIND_INSTANT = 3,
	LATMON_SCOPE_KIND_START = 4 /* a new thread, or a new program in it; has no site */
};

#define LATMON_SCOPE_KIND_MASK	    0x00ffU
#define LATMON_SCOPE_FLAG_IMPORTANT 0x0100U

struct latmon_scope_mark {
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint32_t lost;	  /* its slot's count so far */
	uint16_t site;
	uint16_t what; /* a kind and flags */
};

/* A place in the source. The table is open-addressed, so that all processes share the entries. */
struct latmon_scope_site {
	uint64_t hash; /* claims it; 0 while it is free */
	uint32_t line;
	uint32_t reserved;
	char tag[64];	/* its beginning, NUL-terminated */
	char file[176]; /* its end, likewise */
};

/* One thread's ring. Positions count marks, and wrap. */
struct latmon_scope_slot {
	uint32_t head;
	uint32_t lost;
	uint32_t busy;	/* in a mark, so that a signal handler's is dropped */
	uint32_t image; /* changes with exec */
	uint32_t reserved[12];
	uint32_t tail; /* the recorder's */
	uint32_t reserved2[15];
};

/* An owner is PID << 32 | TID, or has this bit if its ids are not the recorder's. */
#define LATMON_SCOPE_FOREIGN (1ULL << 63)

struct latmon_scope_area {
	uint64_t magic;
	uint64_t pid_namespace; /* the inode of the recorder's */
	uint32_t ring_marks;	/* a power of two that fills whole pages */
	uint32_t unplaced;	/* marks of threads that got no slot */
	uint32_t reserved[26];
	uint64_t owners[LATMON_SCOPE_SLOTS]; /* 0 if free; the recorder frees those of the dead */
	struct latmon_scope_slot slots[LATMON_SCOPE_SLOTS];
	struct latmon_scope_site sites[LATMON_SCOPE_SITES];
};

#define LATMON_BEGIN(tag)	      LATMON_MARK_(tag, LATMON_SCOPE_KIND_BEGIN)
#define LATMON_END(tag)		      LATMON_MARK_(tag, LATMON_SCOPE_KIND_END)
#define LATMON_INSTANT(tag)	      LATMON_MARK_(tag, LATMON_SCOPE_KIND_INSTANT)
#define LATMON_BEGIN_IMPORTANT(tag)   LATMON_MARK_(tag, LATMON_IMPORTANT_(BEGIN))
#define LATMON_END_IMPORTANT(tag)     LATMON_MARK_(tag, LATMON_IMPORTANT_(END))
#define LATMON_INSTANT_IMPORTANT(tag) LATMON_MARK_(tag, LATMON_IMPORTANT_(INSTANT))
#define LATMON_SCOPE(tag)	      LATMON_GUARD_(tag, LATMON_SCOPE_KIND_BEGIN, __COUNTER__)
#define LATMON_SCOPE_IMPORTANT(tag)   LATMON_GUARD_(tag, LATMON_IMPORTANT_(BEGIN), __COUNTER__)
#define LATMON_TRIGGER()	      LATMON_TRIGGER_()

/* The rest is private. */

#define LATMON_IMPORTANT_(kind) (LATMON_SCOPE_KIND_##kind | LATMON_SCOPE_FLAG_IMPORTANT)

#if defined(LATMON_SCOPE_DISABLE) || !defined(__linux__)

#define LATMON_MARK_(tag, ...)	((void)sizeof(tag))
#define LATMON_GUARD_(tag, ...) ((void)sizeof(tag))
#define LATMON_TRIGGER_()	((void)0)

#else

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef __cplusplus
#define LATMON_CAST_(type, value)    static_cast<type>(value)
#define LATMON_POINTER_(type, value) reinterpret_cast<type>(value)
#define LATMON_NULL_		     nullptr
#else
#define LATMON_CAST_(type, value)    ((type)(value))
#define LATMON_POINTER_(type, value) ((type)(value))
#define LATMON_NULL_		     NULL
#endif

/* Strict ISO C hides these. */
#if !defined(__cplusplus) && !defined(_DEFAULT_SOURCE) && !defined(_GNU_SOURCE)
long syscall(long number, ...);
#endif
#if !defined(CLOCK_MONOTONIC) && defined(__LP64__)
int clock_gettime(int clock, struct timespec *time);
#endif
#define LATMON_CLOCK_MONOTONIC_ 1

/* In a library this saves each mark a call, for 24 bytes of the space that glibc keeps for it. */
#if defined(__GLIBC__) && defined(__PIC__) && !defined(__PIE__) && \
	!defined(LATMON_SCOPE_DYNAMIC_TLS)
#define LATMON_THREAD_LOCAL_ __thread __attribute__((tls_model("initial-exec")))
#else
#define LATMON_THREAD_LOCAL_ __thread
#endif

#define LATMON_RETRY_MARKS_ 4096 /* between a thread's attempts to get a slot */

struct latmon_place_ {
	const char *tag, *file;
	uint32_t line;
	uint32_t site; /* its index + 1, once it is in the table */
};

struct latmon_process_ {
	struct latmon_scope_area *area; /* NULL while nobody records */
	uint32_t ring_marks;
	int fd, recorder;
	unsigned long long inode;
	struct latmon_scope_mark *rings[LATMON_SCOPE_SLOTS]; /* mapped at first use, and kept */
};

struct latmon_thread_ {
	struct latmon_scope_slot *slot;
	struct latmon_scope_mark *ring;
	uint32_t unplaced;
};

/*
 * One of each for an executable or a library. A thread finds its slot by its id, so they all write
 * to the same ring, however they were linked or loaded.
 */
#define LATMON_SHARED_	    __attribute__((weak, visibility("hidden")))
extern LATMON_SHARED_ struct latmon_process_ latmon_process_1_;
extern LATMON_SHARED_ LATMON_THREAD_LOCAL_ struct latmon_thread_ latmon_thread_1_;
LATMON_SHARED_ struct latmon_process_ latmon_process_1_;
LATMON_SHARED_ LATMON_THREAD_LOCAL_ struct latmon_thread_ latmon_thread_1_;

static inline void *latmon_map_fd_(int fd, size_t size, off_t offset)
{
	struct stat status;
	void *memory;

	/* The program may have put a file of its own there. A memfd has no links. */
	if (fstat(fd, &status) || status.st_ino != latmon_process_1_.inode || status.st_nlink ||
	    status.st_size - offset < LATMON_CAST_(off_t, size))
		return LATMON_NULL_;
	memory = mmap(LATMON_NULL_, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
	return memory == MAP_FAILED ? LATMON_NULL_ : memory;
}

static inline void *latmon_map_(size_t size, off_t offset)
{
	const struct latmon_process_ *process = &latmon_process_1_;
	void *memory = latmon_map_fd_(process->fd, size, offset);
	struct stat status;
	char path[48];
	int fd;

	if (memory)
		return memory;
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", process->recorder, process->fd);
	/* Once the recorder is gone this can be any file, and opening some has effects. */
	if (stat(path, &status) || status.st_ino != process->inode || !S_ISREG(status.st_mode))
		return LATMON_NULL_;
	fd = open(path, O_RDWR);
	if (fd < 0)
		return LATMON_NULL_;
	memory = latmon_map_fd_(fd, size, offset);
	close(fd);
	return memory;
}

static inline void latmon_after_fork_(void)
{
	memset(&latmon_thread_1_, 0, sizeof(latmon_thread_1_));
}

static inline void latmon_connect_(const char *address)
{
	struct latmon_process_ *process = &latmon_process_1_;
	struct latmon_scope_area *area;

	if (sscanf(address, "%d:%d:%llu", &process->fd, &process->recorder, &process->inode) != 3)
		return;
	area = LATMON_CAST_(struct latmon_scope_area *, latmon_map_(sizeof(*area), 0));
	if (!area)
		return;
	process->ring_marks = area->ring_marks;
	if (area->magic == LATMON_SCOPE_MAGIC && process->ring_marks &&
	    !pthread_atfork(LATMON_NULL_, LATMON_NULL_, latmon_after_fork_))
		process->area = area;
	else
		munmap(area, sizeof(*area));
}

/* Before the program's own constructors. A set-user-ID program does not trust its environment. */
static __attribute__((constructor(101))) void latmon_load_(void)
{
	const char *address = getenv(LATMON_SCOPE_VARIABLE);
	const int saved_errno = errno;

	if (address && !latmon_process_1_.area && !getauxval(AT_SECURE))
		latmon_connect_(address);
	errno = saved_errno;
}

static inline uint64_t latmon_hash_(uint64_t hash, const char *text)
{
	do {
		hash = (hash ^ LATMON_CAST_(unsigned char, *text)) * 0x100000001b3ULL;
	} while (*text++);
	return hash;
}

static inline void latmon_fill_site_(struct latmon_scope_site *site,
				     const struct latmon_place_ *place)
{
	const size_t tag = strlen(place->tag), file = strlen(place->file);
	const size_t skipped = file < sizeof(site->file) ? 0 : file + 1 - sizeof(site->file);

	site->line = place->line;
	memcpy(site->tag, place->tag, tag < sizeof(site->tag) ? tag : sizeof(site->tag) - 1);
	memcpy(site->file, place->file + skipped, file - skipped);
}

static inline int latmon_claim_(uint64_t *word, uint64_t value)
{
	const uint64_t was = __sync_val_compare_and_swap(word, 0, value);

	return !was || was == value;
}

/* Whoever finds the entry fills it in again, as the first may have stopped half way. */
static inline uint32_t latmon_find_site_(const struct latmon_place_ *place)
{
	struct latmon_scope_site *sites = latmon_process_1_.area->sites;
	const uint64_t hash = latmon_hash_(latmon_hash_(place->line, place->tag), place->file) | 1;
	uint32_t step;

	for (step = 0; step < LATMON_SCOPE_SITES; step++) {
		const uint32_t at =
			(LATMON_CAST_(uint32_t, hash >> 24) + step) % LATMON_SCOPE_SITES;

		if (latmon_claim_(&sites[at].hash, hash)) {
			latmon_fill_site_(&sites[at], place);
			return at + 1;
		}
	}
	return LATMON_SCOPE_SITES + 1;
}

static inline uint64_t latmon_owner_(void)
{
	const uint64_t pid = LATMON_CAST_(uint64_t, getpid());
	const uint64_t tid = LATMON_CAST_(uint64_t, syscall(SYS_gettid));
	struct stat status;

	if (stat("/proc/self/ns/pid", &status))
		return LATMON_SCOPE_FOREIGN | pid << 32 | tid;
	if (status.st_ino == latmon_process_1_.area->pid_namespace)
		return pid << 32 | tid;
	return LATMON_SCOPE_FOREIGN | LATMON_CAST_(uint64_t, status.st_ino) << 32 | tid;
}

/* From the kernel's random bytes for this exec. They seed secrets, of which this tells nothing. */
static inline uint32_t latmon_image_(void)
{
	uint32_t words[4];

	memcpy(words, LATMON_POINTER_(const void *, getauxval(AT_RANDOM)), sizeof(words));
	return (words[0] ^ words[1] ^ words[2] ^ words[3]) | 1;
}

static inline uint32_t latmon_find_slot_(uint64_t owner)
{
	uint64_t *owners = latmon_process_1_.area->owners;
	uint32_t at;

	for (at = 0; at < LATMON_SCOPE_SLOTS; at++)
		if (__atomic_load_n(&owners[at], __ATOMIC_RELAXED) == owner)
			return at;
	for (at = 0; at < LATMON_SCOPE_SLOTS; at++)
		if (!__atomic_load_n(&owners[at], __ATOMIC_RELAXED) &&
		    latmon_claim_(&owners[at], owner))
			break;
	return at;
}

static inline struct latmon_scope_mark *latmon_find_ring_(uint32_t at)
{
	struct latmon_process_ *process = &latmon_process_1_;
	const size_t size = process->ring_marks * sizeof(struct latmon_scope_mark);
	const off_t offset = LATMON_CAST_(off_t, LATMON_SCOPE_RINGS_AT + at * size);

	if (!process->rings[at])
		process->rings[at] =
			LATMON_CAST_(struct latmon_scope_mark *, latmon_map_(size, offset));
	return process->rings[at];
}

static inline __attribute__((always_inline)) void latmon_write_(struct latmon_scope_slot *slot,
								struct latmon_scope_mark *ring,
								uint32_t site, uint32_t what)
{
	const uint32_t last = latmon_process_1_.ring_marks - 1;
	struct latmon_scope_mark *mark;
	struct timespec now;
	uint32_t head;

	if (__atomic_load_n(&slot->busy, __ATOMIC_RELAXED)) {
		slot->lost++;
		return;
	}
	__atomic_store_n(&slot->busy, 1, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	head = slot->head;
	/* Pairs with the recorder's release of the tail, which follows its reading. */
	if (__builtin_expect(head - __atomic_load_n(&slot->tail, __ATOMIC_ACQUIRE) <= last, 1)) {
		mark = &ring[head & last];
		mark->lost = slot->lost;
		mark->site = LATMON_CAST_(uint16_t, site);
		mark->what = LATMON_CAST_(uint16_t, what);
		clock_gettime(LATMON_CLOCK_MONOTONIC_, &now);
		mark->time_ns = LATMON_CAST_(uint64_t, now.tv_sec) * 1000000000U +
				LATMON_CAST_(uint64_t, now.tv_nsec);
		/* Pairs with the recorder's acquire of the head. */
		__atomic_store_n(&slot->head, head + 1, __ATOMIC_RELEASE);
	} else {
		slot->lost++;
	}
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n(&slot->busy, 0, __ATOMIC_RELAXED);
}

static inline void latmon_attach_(struct latmon_thread_ *thread)
{
	const uint32_t at = latmon_find_slot_(latmon_owner_()), image = latmon_image_();
	struct latmon_scope_slot *slot;

	thread->ring = at < LATMON_SCOPE_SLOTS ? latmon_find_ring_(at) : LATMON_NULL_;
	if (!thread->ring)
		return;
	slot = &latmon_process_1_.area->slots[at];
	if (slot->image != image) {
		slot->image = image;
		slot->busy = 0;
		latmon_write_(slot, thread->ring, 0, LATMON_SCOPE_KIND_START);
	}
	thread->slot = slot;
}

/* The first mark of a thread or of a place, and one that cannot be stored. */
static __attribute__((noinline, cold, unused)) void latmon_mark_slowly_(struct latmon_place_ *place,
									uint32_t what)
{
	struct latmon_thread_ *thread = &latmon_thread_1_;
	uint32_t site = __atomic_load_n(&place->site, __ATOMIC_ACQUIRE);
	const int saved_errno = errno;

	if (!site) {
		site = latmon_find_site_(place);
		__atomic_store_n(&place->site, site, __ATOMIC_RELEASE);
	}
	if (!thread->slot && thread->unplaced++ % LATMON_RETRY_MARKS_ == 0)
		latmon_attach_(thread);
	if (!thread->slot || !thread->ring)
		__atomic_fetch_add(&latmon_process_1_.area->unplaced, 1, __ATOMIC_RELAXED);
	else if (site > LATMON_SCOPE_SITES)
		thread->slot->lost++;
	else
		latmon_write_(thread->slot, thread->ring, site - 1, what);
	errno = saved_errno;
}

static __attribute__((noinline, unused)) void latmon_mark_(struct latmon_place_ *place,
							   uint32_t what)
{
	const struct latmon_thread_ *thread = &latmon_thread_1_;
	const uint32_t site = __atomic_load_n(&place->site, __ATOMIC_ACQUIRE) - 1;

	if (__builtin_expect(site < LATMON_SCOPE_SITES && thread->slot, 1))
		latmon_write_(thread->slot, thread->ring, site, what);
	else
		latmon_mark_slowly_(place, what);
}

static inline __attribute__((always_inline)) struct latmon_place_ *
latmon_mark_if_on_(struct latmon_place_ *place, uint32_t what)
{
	if (__builtin_expect(latmon_process_1_.area != LATMON_NULL_, 0))
		latmon_mark_(place, what);
	return place;
}

#ifdef __cplusplus

/* A tag that is not constant would keep its first value, so it must not compile. */
#define LATMON_PLACE_(name, tag)                         \
	static constexpr const char *name##tag_ = (tag); \
	static struct latmon_place_ name = { name##tag_, __FILE__, __LINE__, 0 }

struct latmon_guard_ {
	struct latmon_place_ *const place_;

	latmon_guard_(struct latmon_place_ *place, uint32_t what) noexcept
	    : place_(latmon_mark_if_on_(place, what))
	{
	}

	~latmon_guard_()
	{
		latmon_mark_if_on_(place_, LATMON_SCOPE_KIND_END);
	}

	latmon_guard_(const latmon_guard_ &) = delete;
	latmon_guard_ &operator=(const latmon_guard_ &) = delete;
};

#define LATMON_HOLD_(name, place, what) const latmon_guard_ name(place, what)

#else

#define LATMON_PLACE_(name, tag) static struct latmon_place_ name = { tag, __FILE__, __LINE__, 0 }

static inline __attribute__((always_inline)) void latmon_leave_(struct latmon_place_ *const *place)
{
	latmon_mark_if_on_(*place, LATMON_SCOPE_KIND_END);
}

#define LATMON_HOLD_(name, place, what)                                                    \
	struct latmon_place_ *const name __attribute__((cleanup(latmon_leave_), unused)) = \
		latmon_mark_if_on_(place, what)

#endif

#define LATMON_HERE_(tag)                         \
	__extension__({                           \
		LATMON_PLACE_(latmon_here_, tag); \
		&latmon_here_;                    \
	})

#define LATMON_MARK_(tag, what) LATMON_CAST_(void, latmon_mark_if_on_(LATMON_HERE_(tag), what))

#define LATMON_NUMBERED_GUARD_(tag, what, number) \
	LATMON_HOLD_(latmon_guard_##number, LATMON_HERE_(tag), what)

#define LATMON_GUARD_(tag, what, number) LATMON_NUMBERED_GUARD_(tag, what, number)

/* The wait that <latmon/uapi.h> gives beside LATMON_REQUEST_VALUE. Only 64-bit programs are heard. */
static inline void latmon_trigger_(void)
{
#ifdef __LP64__
	const long futex_wait_private = 128, no_time[2] = { 0, 0 };
	const int saved_errno = errno;

	syscall(SYS_futex, 1L, futex_wait_private, 0x6c746d21L, no_time);
	errno = saved_errno;
#endif
}

#define LATMON_TRIGGER_() latmon_trigger_()

#endif /* LATMON_SCOPE_DISABLE */
#endif /* LATMON_SCOPE_H */
