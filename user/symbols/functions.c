// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <setjmp.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"
#include "base/yield.h"
#include "symbols/files.h"
#include "symbols/functions.h"

#include <libiberty/demangle.h> /* after base/alloc.h, which sets HAVE_DECL_BASENAME for it */

#define DEBUG_ROOT	 "/usr/lib/debug"
#define MAX_SEGMENTS	 32
#define JIT_MAP_MAX_SIZE (256 << 20)
#define MAX_MANGLED	 1024 /* libiberty refuses more, to protect the stack */

struct program {
	struct functions *functions;
	const char *path;
	const char *debug_link; /* from .gnu_debuglink, or NULL */
	GElf_Word debug_checksum;
	GElf_Phdr segments[MAX_SEGMENTS]; /* the executable ones */
	size_t segment_count;
};

/* Replaces what it overlaps. */
static void functions_add(struct functions *functions, uint64_t start, uint64_t size,
			  const char *name)
{
	const struct function function = {
		.range = { start, start + size },
		.name = string_pool_add(&functions->names, name),
	};

	ranges_put(&functions->ranges, &function.range, sizeof(function));
}

struct function *functions_find(const struct functions *functions, uint64_t address)
{
	return ranges_find(&functions->ranges, address);
}

void functions_clear(struct functions *functions)
{
	ranges_clear(&functions->ranges);
	hash_free_all(functions->names);
}

static void read_build_id(Elf *elf, char text[static 2 * MAX_BUILD_ID + 1])
{
	const void *id = NULL;
	const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;

	*text = '\0';
	for (ssize_t i = 0; i < size && size <= MAX_BUILD_ID; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
}

static bool has_build_id(int fd, const char *wanted)
{
	Elf *elf = open_elf(fd);
	char build_id[2 * MAX_BUILD_ID + 1];

	read_build_id(elf, build_id);
	elf_end(elf);
	return !strcmp(build_id, wanted);
}

static bool has_checksum(int fd, off_t size, GElf_Word wanted)
{
	uint8_t block[16384];
	uLong checksum = 0;
	ssize_t count;

	for (; size > 0 && (count = read(fd, block, sizeof(block))) > 0; size -= count)
		checksum = crc32(checksum, block, count);
	return checksum == wanted;
}

static int open_matching(const struct program *program, int root, const char *path)
{
	const char *build_id = program->functions->build_id;
	struct stat status;
	const int fd = open_regular(root, path, 0, &status);

	if (fd < 0)
		return -1;
	return keep_if(*build_id ? has_build_id(fd, build_id) :
				   has_checksum(fd, status.st_size, program->debug_checksum),
		       fd);
}

/*
 * Searches below @root by build id, then by debug link. dwfl_standard_find_debuginfo() cannot
 * replace this: it knows no other root, would block on a FIFO, and may ask a debuginfod server.
 */
static int open_debug_file(const struct program *program, int root)
{
	static const struct {
		const char *before, *after;
	} places[] = { { "", "/.debug" }, { DEBUG_ROOT, "" }, { "", "" } };
	const char *build_id = program->functions->build_id, *link = program->debug_link;
	const char *slash = strrchr(program->path, '/');
	char path[PATH_MAX];
	int fd = -1;

	if (*build_id) {
		snprintf(path, sizeof(path), DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id,
			 build_id + 2);
		fd = open_matching(program, root, path);
	}
	if (!slash || !link || strchr(link, '/'))
		return fd;
	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(places); i++) {
		snprintf(path, sizeof(path), "%s%.*s%s/%s", places[i].before,
			 (int)(slash - program->path), program->path, places[i].after, link);
		fd = open_matching(program, root, path);
	}
	return fd;
}

static void read_segments(struct program *program, Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; program->segment_count < MAX_SEGMENTS && gelf_getphdr(elf, i, &segment);
	     i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			program->segments[program->segment_count++] = segment;
}

static bool find_offset(const struct program *program, uint64_t address, uint64_t *offset)
{
	for (size_t i = 0; i < program->segment_count; i++) {
		const GElf_Phdr *segment = &program->segments[i];

		*offset = address - segment->p_vaddr + segment->p_offset;
		if (address - segment->p_vaddr < segment->p_filesz)
			return true;
	}
	return false;
}

/* Of two names for the same code, people know "read" better than "__libc_read". */
static bool is_plainer(const char *name, const char *other)
{
	const size_t underscores = strspn(name, "_"), others = strspn(other, "_");

	return underscores != others ? underscores < others : strlen(name) < strlen(other);
}

static void add_symbol(struct program *program, const GElf_Sym *symbol, const char *name)
{
	const unsigned int type = GELF_ST_TYPE(symbol->st_info);
	const struct function *known;
	uint64_t offset;

	/* One without a size is left out: taking it to reach the next could misname code. */
	if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF ||
	    !symbol->st_size || !name || !*name || !find_offset(program, symbol->st_value, &offset))
		return;
	known = functions_find(program->functions, offset);
	if (!known || known->range.start != offset || is_plainer(name, known->name))
		functions_add(program->functions, offset, symbol->st_size, name);
}

/* Returns whether @elf, which may be NULL, has a symbol table of @type. */
static bool read_table(struct program *program, Elf *elf, GElf_Word type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Data *data;

	do {
		section = elf_nextscn(elf, section);
		if (!section)
			return false;
	} while (!gelf_getshdr(section, &header) || header.sh_type != type);
	data = elf_getdata(section, NULL);
	for (int i = 0; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
		add_symbol(program, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
		if (i % 64 == 63)
			yield_cpu();
	}
	return true;
}

static bool read_debug_file(struct program *program, int root)
{
	int fd = open_debug_file(program, root);
	bool found;
	Elf *elf;

	if (fd < 0)
		fd = open_debug_file(program, AT_FDCWD);
	elf = open_elf(fd);
	found = read_table(program, elf, SHT_SYMTAB);
	elf_end(elf);
	close_if_open(fd);
	return found;
}

void elf_functions_read(struct functions *functions, int fd, int root, const char *path)
{
	struct program program = { .functions = functions, .path = path };
	Elf *elf = open_elf(fd);

	if (elf_kind(elf) == ELF_K_ELF) {
		read_build_id(elf, functions->build_id);
		read_segments(&program, elf);
		program.debug_link = dwelf_elf_gnu_debuglink(elf, &program.debug_checksum);
		if (!read_table(&program, elf, SHT_SYMTAB) && !read_debug_file(&program, root))
			read_table(&program, elf, SHT_DYNSYM);
	}
	elf_end(elf);
}

struct identity {
	uint32_t pid;
	uint32_t inner_pid;
	uid_t user;
};

static bool read_identity(uint32_t tid, struct identity *identity)
{
	FILE *file = fopen(text_printf("/proc/%" PRIu32 "/status", tid).text, "re");
	bool has_user = false;
	char line[512];

	if (!file)
		return false;
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "Uid: %*u %u", &identity->user) == 1)
			has_user = true;
		else if (sscanf(line, "Tgid: %" SCNu32, &identity->pid) == 1)
			identity->inner_pid = identity->pid;
		else if (!strncmp(line, "NStgid:\t", strlen("NStgid:\t")))
			identity->inner_pid = strtoul(strrchr(line, '\t'), NULL, 10);
	}
	fclose(file);
	return has_user;
}

static int open_in_tmp(uint32_t tid, uint32_t inner_pid, struct stat *status)
{
	const int root = open_root_of(tid);
	const int tmp = openat(root, "tmp", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	const int fd = open_regular(tmp, text_printf("perf-%" PRIu32 ".map", inner_pid).text,
				    O_NOFOLLOW, status);

	close_if_open(tmp);
	close_if_open(root);
	return fd;
}

void jit_map_open(struct jit_map *map, uint32_t pid, uint32_t tid)
{
	struct identity seen = { 0 };
	struct stat status;
	int fd;

	/* In a PID namespace, only the process's own status has the PID in the file's name. */
	if (!read_identity(tid, &seen) || (seen.pid != pid && seen.pid != seen.inner_pid))
		return;
	fd = open_in_tmp(tid, seen.pid == pid ? seen.inner_pid : pid, &status);
	if (fd >= 0 && status.st_uid == seen.user)
		map->file = fdopen(fd, "r");
	if (!map->file)
		close_if_open(fd);
}

static void add_line(struct jit_map *map, char *line)
{
	uint64_t start, size;
	int name_at = 0;

	line[strcspn(line, "\r\n")] = '\0';
	if (sscanf(line, "%" SCNx64 "%*[ \t]%" SCNx64 "%*[ \t]%n", &start, &size, &name_at) == 2 &&
	    name_at && line[name_at])
		functions_add(&map->functions, start, size, line + name_at);
}

void jit_map_read(struct jit_map *map)
{
	struct stat status;
	size_t capacity = 0;
	char *line = NULL;
	ssize_t length;

	if (!map->file || fstat(fileno(map->file), &status))
		return;
	/* Truncated, or too large to read up to the entries that replace earlier ones. */
	if (status.st_size < map->parsed || status.st_size > JIT_MAP_MAX_SIZE) {
		jit_map_clear(map);
		return;
	}
	fseeko(map->file, map->parsed, SEEK_SET);
	while (map->parsed < status.st_size &&
	       (length = getline(&line, &capacity, map->file)) > 0 && line[length - 1] == '\n') {
		map->parsed += length;
		add_line(map, line);
	}
	free(line);
}

void jit_map_clear(struct jit_map *map)
{
	if (map->file)
		fclose(map->file);
	functions_clear(&map->functions);
	*map = (struct jit_map){ 0 };
}

struct output {
	char *text; /* of SYMBOL_NAME_SIZE */
	size_t length;
	jmp_buf full;
};

typedef int (*demangler)(const char *, int, demangle_callbackref, void *);

/* Back references let a short name expand for hours, so leave as soon as there is enough. */
static void append(const char *text, size_t length, void *context)
{
	struct output *output = context;

	output->length += snprintf(output->text + output->length, SYMBOL_NAME_SIZE - output->length,
				   "%.*s", (int)length, text);
	if (output->length >= SYMBOL_NAME_SIZE)
		longjmp(output->full, 1);
}

static bool try_demangler(demangler run, const char *mangled, struct demangled *name)
{
	struct output output = { .text = name->text };

	if (setjmp(output.full))
		return true;
	return run(mangled, DMGL_NO_OPTS, append, &output) && output.length;
}

struct demangled demangle(const char *name)
{
	const size_t length = strcspn(name, "@");
	char mangled[MAX_MANGLED + 1];
	struct demangled result;

	snprintf(mangled, sizeof(mangled), "%.*s", (int)MIN(length, MAX_MANGLED), name);
	/* Rust's older names are valid C++ names too. */
	if (length > MAX_MANGLED || (!try_demangler(rust_demangle_callback, mangled, &result) &&
				     !try_demangler(cplus_demangle_v3_callback, mangled, &result)))
		snprintf(result.text, sizeof(result.text), "%.*s", SYMBOL_NAME_SIZE - 1, mangled);
	return result;
}
