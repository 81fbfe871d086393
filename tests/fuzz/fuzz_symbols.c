// SPDX-License-Identifier: GPL-2.0
/* Each input is read as an ELF file, a JIT map, /proc/PID/maps and a mangled name. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/functions.h"
#include "symbols/mappings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up(const struct functions *functions)
{
	for (uint64_t address = 0; address < 0x2000; address += 0x40) {
		const struct function *function = functions_find(functions, address);

		if (!function)
			continue;
		assert(function->range.start <= address && address < function->range.end);
		assert(strlen(demangle(function->name).text) < SYMBOL_NAME_SIZE);
	}
}

static void read_as_elf(int fd)
{
	struct functions functions = { 0 };

	elf_functions_read(&functions, fd, -1, "/nonexistent/program");
	look_up(&functions);
	functions_clear(&functions);
}

static void read_as_jit_map(int fd)
{
	struct jit_map map = { .file = fdopen(fd, "r") };

	jit_map_read(&map);
	look_up(&map.functions);
	jit_map_clear(&map);
}

static void read_as_maps(char *text)
{
	struct ranges ranges = { 0 };
	const struct mapping *found;
	struct mapping mapping;

	for (char *line; (line = strsep(&text, "\n"));) {
		if (!mapping_parse(&mapping, line))
			continue;
		mapping_is_anonymous(&mapping);
		ranges_put(&ranges, &mapping.range, sizeof(mapping));
		found = ranges_find(&ranges, mapping.range.end - 1);
		assert(found && found->bias == mapping.bias);
	}
	ranges_clear(&ranges);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("input", 0);
	char *text = strndup((const char *)data, size);

	if (!text || write(fd, data, size) != (ssize_t)size)
		abort();
	read_as_elf(fd);
	read_as_jit_map(fd);
	demangle(text);
	read_as_maps(text);
	free(text);
	return 0;
}
