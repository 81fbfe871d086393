/* SPDX-License-Identifier: GPL-2.0 */
/* What the ABI's tests share. Helpers that return no error fail the test instead. */
#ifndef LATMON_TESTS_ABI_H
#define LATMON_TESTS_ABI_H

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>
#include <latmon/uapi.h>

#define US 1000ULL
#define MS 1000000ULL

/* The guest has this many possible CPUs, and the last of them is offline. */
#define CPUS 3

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define SIZED(type, ...)  ((struct type){ .size = sizeof(struct type), __VA_ARGS__ })

/* A test gets a new monitor. What it opens, maps or spawns through these helpers is cleaned up. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, clean_up)

/* 0 or the errno. */
#define CALL(fd, name, argument) call(fd, LATMON_IOC_##name, argument)

#define assert_ok(result) assert_int_equal(result, 0)

extern int monitor;

struct ring {
	const volatile struct latmon_ring_header *header;
	volatile struct latmon_ring_reader *reader;
};

/* What a refused call must leave as it was. */
struct settings {
	struct latmon_config config;
	uint64_t memory;
	uint32_t state;
	uint8_t selected, seen;
};

int set_up(void **state);
int clean_up(void **state);

int open_monitor(void);
int call(int fd, unsigned long command, void *argument);
struct latmon_info get_info(int fd);
struct latmon_config get_config(int fd);
int set_period(int fd, uint64_t period_ns);
void report_only(enum latmon_kind kind, uint64_t period_ns, uint32_t ring_size);
uint8_t get_cpus(int fd, enum latmon_cpu_set set);
int select_cpus(int fd, uint8_t mask);
struct settings get_settings(int fd);
bool has_settings(int fd, const struct settings *wanted);
int set_rule(enum latmon_rule_type type, int value);
void start(int fd);
void stop(int fd);
struct latmon_snapshot take_snapshot(void);
struct latmon_fetch fetch(enum latmon_part part, uint32_t first, void *buffer, size_t size);

int try_map(uint64_t offset, size_t size, int protection, int flags);
struct ring map_ring(unsigned int cpu);
const struct latmon_record *next_record(struct ring ring);

uint64_t now_ns(void);
void pin(unsigned int cpu);
pid_t spawn(unsigned int cpu, void (*step)(void));
void nap(void);
void spin(void);
void assert_zero_padded(const char *text, size_t size);

#define HOLDER_NAME "holder"

void contend(unsigned int hold_us);

#endif
