/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fuzzer of the module's device and netlink family. Each step makes a call that is well formed,
 * and then perhaps spoils it. Whatever comes back must be something that the headers promise.
 */
#ifndef LATMON_TESTS_FUZZ_H
#define LATMON_TESTS_FUZZ_H

#include "../abi/abi.h"

#define DIRT	    0xa5
#define FILES	    3
#define BUFFER_SIZE (256 << 10)

/* Its descriptor is always a monitor's: a new one takes the place of the old with dup2(). */
struct file {
	int fd;
	bool was_read; /* these two are only kept up by a worker that is alone */
	bool was_mapped;
};

/* A thread or process that takes steps. */
struct worker {
	const char *name;
	bool alone; /* nobody else has its files, so it can predict more */
	unsigned long step;
	bool spoilt;			/* this call is not well formed */
	bool compat;			/* this call is a 32-bit one */
	struct latmon_stack_copy stack; /* would find that of the latest sample that it saw */
	uint64_t frame;			/* the latest that it saw in a kernel stack */
};

extern _Thread_local struct worker worker;

/* main.c */
_Noreturn void give_up(const char *file, int line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
#define require_that(condition, ...) \
	((condition) ? (void)0 : give_up(__FILE__, __LINE__, __VA_ARGS__))
#define require(condition) require_that(condition, "%s", #condition)

/* random.c */
void seed_worker(uint32_t seed, uint16_t stream);
uint32_t below(uint32_t limit);
bool one_in(uint32_t count);
uint64_t any_number(void);
bool spoil(uint32_t one_time_in);
#define PICK(...) \
	((const uint64_t[]){ __VA_ARGS__ })[below(ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))]

/* tally.c. The ioctls come first, in the order of their numbers. */
#define IOCTL(name) (LATMON_IOC_##name - LATMON_IOC_GET_INFO)

enum call {
	CALL_OPEN = IOCTL(GET_STACK) + 1,
	CALL_READ,
	CALL_MAP_RING,
	CALL_MAP_READER,
	CALL_GET_DEFAULTS,
	CALL_SET_DEFAULTS,
	CALL_GET_MONITORS,
	CALLS,
};

/* What a run has to come across. */
enum sight {
	SAW_FLAG,		      /* plus the bit of one that a monitor was started with */
	SAW_RECORD = SAW_FLAG + 32,   /* plus the type of one in a ring */
	SAW_PART = SAW_RECORD + 32,   /* plus a part of a snapshot that had entries */
	SAW_DROPPING = SAW_PART + 16, /* a ring of either mode that had records */
	SAW_OVERWRITING,
	SAW_TEXT,
	SAW_ALERT,
	SAW_DELAY_ALERT,
	SAW_HOLDER,
	SAW_TAMPERING,
	SAW_NONSENSE_TAIL,
	SAW_32_BIT,
	SAW_PASSED_FILE,
	SIGHTS,
};

void set_up_tally(bool has_requests);
int tally(unsigned int call, int error);
void saw(unsigned int sight);
const char *find_uncovered(void);
void print_tally(void);

/* pointers.c */
enum region {
	ARGUMENT,
	BUFFER,
	REGIONS
};

void set_up_regions(void);
void *place(enum region region, const void *bytes, size_t size);

/* syscalls.c. These return 0 or the errno, and are 32-bit calls if worker.compat says so. */
bool has_32_bit_calls(void);
int try_ioctl(int fd, unsigned int number, void *argument);
int try_read(int fd, void *buffer, size_t size, size_t *length);
int try_mmap(int fd, uint64_t offset, size_t size, int protection, int flags, void **address);

/* dirt.c */
void set_up_dirt(void);
void dirty_kernel(struct file *file);
void make_records(struct file *file);
void make_stall(struct file *file);
void make_cycles(struct file *file);
pid_t start_staller(void);
pid_t start_looper(void);
pid_t start_waiter(void);
void end_waiter(pid_t waiter);

/* outputs.c */
bool is_zero(const void *bytes, size_t size);
void check_clean(const void *bytes, size_t size);
void check_name(const char *name, size_t size);
void check_config(const struct latmon_config *config);
void check_symbol(const struct latmon_symbol *symbol);
void check_record(const struct latmon_record *record, size_t room);
void check_entry(enum latmon_part part, const void *entry, size_t size);

/* ioctls.c */
void fuzz_one_ioctl(struct file *file, unsigned int index);
void fuzz_ioctl(struct file *file);
void fuzz_unknown_ioctl(struct file *file);
void fuzz_interval(struct file *file);

/* files.c */
extern struct file files[FILES];

void set_up_files(void);
void set_up_interruptions(void);
void reopen(struct file *file);
void open_too_many(struct file *file);
void fuzz_read(struct file *file);
void fuzz_poll(struct file *file);
void send_file(int socket, const struct file *file);
bool receive_file(int socket, struct file *file);

/* rings.c */
void fuzz_mmap(struct file *file);
void fuzz_tail(struct file *file);
void check_ring(struct file *file);
void tamper_with_ring(struct file *file);

/* tamper.c */
void tamper(int fd, void *ring, size_t size);

/* netlink.c */
void set_up_netlink(void);
void fuzz_netlink(struct file *file);
void check_alerts(struct file *file);

#endif
