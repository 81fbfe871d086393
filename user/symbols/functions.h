/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one ELF file or JIT map, by address. */
#ifndef LATMON_SYMBOLS_FUNCTIONS_H
#define LATMON_SYMBOLS_FUNCTIONS_H

#include <stdio.h>

#include "base/alloc.h"
#include "symbols/ranges.h"

#define MAX_BUILD_ID	 64
#define SYMBOL_NAME_SIZE 512

/* One copy of each string. A pool points to one: NULL when empty, and cleared by hash_free_all(). */
struct pooled_string {
	UT_hash_handle hh;
	char text[];
};

static inline const char *string_pool_add(struct pooled_string **pool, const char *text)
{
	return hash_get(*pool, text, text, strlen(text))->text;
}

struct function {
	struct range range;
	const char *name;	     /* as the file has it */
	const struct symbol *symbol; /* the symbolizer's cache; may be NULL */
};

/* All zeros is empty. */
struct functions {
	struct ranges ranges;
	struct pooled_string *names;
	char build_id[2 * MAX_BUILD_ID + 1]; /* of an ELF file, in hex; may be empty */
};

struct function *functions_find(const struct functions *functions, uint64_t address);
void functions_clear(struct functions *functions);

/*
 * Reads the symbol table of @fd, whose path is @path, or that of its separate debug file, which is
 * looked for below @root and then below this process's root. A damaged file gives no functions.
 */
void elf_functions_read(struct functions *functions, int fd, int root, const char *path);

/* The /tmp/perf-PID.map in which a JIT compiler names its code. All zeros until it is found. */
struct jit_map {
	FILE *file;
	off_t parsed; /* the bytes up to the end of the last whole line */
	uint64_t read_ns;
	struct functions functions;
};

/* Looks for the file of @pid in the root of @tid: its thread or, after its exit, an ancestor. */
void jit_map_open(struct jit_map *map, uint32_t pid, uint32_t tid);

/* Reads the lines that are new. */
void jit_map_read(struct jit_map *map);

void jit_map_clear(struct jit_map *map);

struct demangled {
	char text[SYMBOL_NAME_SIZE];
};

/* A C++ or Rust name without parameters or a symbol version, cut to fit. Others stay as they are. */
struct demangled demangle(const char *name);

#endif
