// SPDX-License-Identifier: GPL-2.0
/* The unwinder on this program's own stack, against the one of libgcc. */
#include <dwarf.h>
#include <execinfo.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"
#include "symbols/unwind.h"

#define DEPTH 64

static struct stack_copy copy;
static void *truth[DEPTH];
static int truth_depth, quick_steps;

/* The frames end below the environment. */
__attribute__((no_sanitize("address"))) static void take_stack(int signal __maybe_unused)
{
	ucontext_t context;

	truth_depth = backtrace(truth, DEPTH);
	getcontext(&context);
#ifdef __x86_64__
	copy.taken = (struct latmon_stack_copy){ .ip = context.uc_mcontext.gregs[REG_RIP],
						 .sp = context.uc_mcontext.gregs[REG_RSP],
						 .fp = context.uc_mcontext.gregs[REG_RBP] };
#endif
	while (copy.taken.sp && copy.taken.sp + copy.taken.buffer_size < (uintptr_t)environ &&
	       copy.taken.buffer_size < sizeof(copy.bytes)) {
		copy.bytes[copy.taken.buffer_size] =
			*(volatile uint8_t *)(uintptr_t)(copy.taken.sp + copy.taken.buffer_size);
		copy.taken.buffer_size++;
	}
}

static int raise_and_compare(const void *a __maybe_unused, const void *b __maybe_unused)
{
	return raise(SIGUSR1);
}

static int step_in_file(struct dl_phdr_info *file, size_t size __maybe_unused, void *context)
{
	struct unwinding *unwinding = context;

	for (const ElfW(Phdr) *at = file->dlpi_phdr; at < file->dlpi_phdr + file->dlpi_phnum;
	     at++) {
		const uint64_t offset = unwinding->address - file->dlpi_addr - at->p_vaddr;
		struct call_frames frames = {};
		struct unwinding quick = *unwinding;
		struct quick_rule rule;
		bool stepped;
		int fd;

		if (at->p_type != PT_LOAD || offset >= at->p_filesz)
			continue;
		fd = open(*file->dlpi_name ? file->dlpi_name : "/proc/self/exe", O_RDONLY);
		eh_frame_open(&frames.eh, fd, &(size_t){ 0 });
		close(fd);
		rule = call_frames_quick_rule(&frames, offset + at->p_offset);
		stepped = unwind_step(unwinding, &frames, offset + at->p_offset);
		if (unwind_quickly(&quick, &rule)) {
			assert_true(stepped && quick.address == unwinding->address &&
				    quick.sp == unwinding->sp && quick.fp == unwinding->fp);
			quick_steps++;
		}
		call_frames_clear(&frames);
		return stepped ? 1 : -1;
	}
	return 0;
}

TEST(it_finds_the_callers_through_libc_and_a_signal_and_says_if_the_copy_ends_first)
{
	struct unwinding unwinding;
	uint64_t callers[DEPTH];
	int depth = 0;

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = take_stack }, NULL);
	qsort((char[2]){}, 2, 1, raise_and_compare);
	if (!copy.taken.sp)
		skip(); /* The registers are only read for x86-64. */
	for (unwinding = unwind_begin(&copy);
	     depth < DEPTH && dl_iterate_phdr(step_in_file, &unwinding) > 0;)
		callers[depth++] = unwinding.ip;
	assert_true(unwinding.complete);
	/* All but the return from the signal. */
	assert_int_equal(quick_steps, depth - 1);
	/* backtrace() begins with its own caller, and with its interceptor. */
	assert_in_range(truth_depth - depth, 1, 2);
	assert_memory_equal(callers, truth + truth_depth - depth, depth * sizeof(*callers));

	copy.taken.buffer_size /= 2;
	for (unwinding = unwind_begin(&copy); dl_iterate_phdr(step_in_file, &unwinding) > 0;)
		;
	assert_false(unwinding.complete);
}

static bool has_frames(int fd)
{
	struct eh_frame eh = {};
	Dwarf_Frame *frame;
	Elf64_Ehdr header;
	bool has;

	assert_int_equal(pread(fd, &header, sizeof(header), 0), sizeof(header));
	eh_frame_open(&eh, fd, &(size_t){ 0 });
	/* In a position-independent program, that address is also the offset. */
	frame = eh_frame_find(&eh, header.e_entry);
	has = frame;
	free(frame);
	eh_frame_close(&eh);
	return has;
}

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	elf_getshdrstrndx(elf, &names);
	do {
		section = elf_nextscn(elf, section);
	} while (strcmp(elf_strptr(elf, names, gelf_getshdr(section, header)->sh_name), name) != 0);
	return section;
}

static int copy_a_program(void)
{
	const int fd = memfd_create("program", 0), original = open("/bin/sh", O_RDONLY);

	assert_true(sendfile(fd, original, NULL, INT32_MAX) > 0 && has_frames(fd));
	close(original);
	return fd;
}

static void spoil_rules(bool with_table)
{
	static const uint8_t rule[] = { DW_CFA_undefined, 0xff, 0xff, 0x7f };
	const int fd = copy_a_program();
	Dwarf_CFI_Entry entry;
	GElf_Shdr header;
	Dwarf_Off next;
	Elf_Data *data;
	Elf *elf;

	elf = elf_begin(fd, ELF_C_READ, NULL);
	find_section(elf, ".eh_frame_hdr", &header);
	assert_int_equal(pwrite(fd, &with_table, 1, (off_t)header.sh_offset), 1); /* its version */
	assert_true(has_frames(fd));
	data = elf_rawdata(find_section(elf, ".eh_frame", &header), NULL);
	assert_false(dwarf_next_cfi((void *)elf_getident(elf, NULL), data, true, 0, &next, &entry));
	for (const uint8_t *at = entry.cie.initial_instructions;
	     at < entry.cie.initial_instructions_end; at++) {
		const size_t index = at - entry.cie.initial_instructions;
		const uint8_t byte = index < sizeof(rule) ? rule[index] : DW_CFA_nop;

		assert_int_equal(pwrite(fd, &byte, 1,
					(off_t)header.sh_offset + (at - (uint8_t *)data->d_buf)),
				 1);
	}
	assert_false(has_frames(fd));
	elf_end(elf);
	close(fd);
}

TEST(a_file_whose_rules_would_take_gigabytes_has_none)
{
	spoil_rules(true);
	spoil_rules(false);
}

TEST(a_file_with_a_huge_table_of_headers_is_not_read)
{
	const int fd = copy_a_program();
	Elf64_Ehdr header;

	assert_true(!ftruncate(fd, 1L << 30) && has_frames(fd));
	assert_int_equal(pread(fd, &header, sizeof(header), 0), sizeof(header));
	header.e_phnum = PN_XNUM - 1;
	assert_int_equal(pwrite(fd, &header, sizeof(header), 0), sizeof(header));
	assert_false(has_frames(fd));
	close(fd);
}

TEST(a_file_whose_frames_are_refused_is_not_kept)
{
	const int fd = open("/bin/sh", O_RDONLY);
	struct eh_frame eh = {};

	eh_frame_open(&eh, fd, &(size_t){ 1L << 30 });
	assert_null(eh.elf);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			it_finds_the_callers_through_libc_and_a_signal_and_says_if_the_copy_ends_first),
		cmocka_unit_test(a_file_whose_rules_would_take_gigabytes_has_none),
		cmocka_unit_test(a_file_with_a_huge_table_of_headers_is_not_read),
		cmocka_unit_test(a_file_whose_frames_are_refused_is_not_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
