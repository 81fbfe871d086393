// SPDX-License-Identifier: GPL-2.0
/*
 * libdw allocates room for whatever register a rule names, copies that for each state that is
 * remembered, and reads a whole file that has no sections. So it only sees what has been checked.
 */
#include <dwarf.h>
#include <gelf.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/yield.h"
#include "symbols/eh_frame.h"
#include "symbols/files.h"

#define MAX_SECTION_SIZE (32 << 20)
#define MAX_TOTAL_SIZE	 (256 << 20)
#define MAX_PROGRAM_SIZE (256 << 10)
#define MAX_REGISTER	 127
#define MAX_STATES	 64
#define MAX_CIE_SIZE	 256
#define MAX_REFUSALS	 16	  /* each can take as long as reading the file */
#define MAX_INDEX_NS	 NS_PER_S /* of CPU time; entries that overlap can make it minutes */
#define SECTION_COST	 512	  /* bytes that libelf keeps for each, at most */

#define BATCH_SIZE 4096 /* between calls of yield_cpu() */

/* As linkers write it. All places but the first count from the start of this. */
struct eh_frame_hdr {
	uint8_t format[4];
	int32_t eh_frame;
	uint32_t count;
	struct {
		int32_t code, entry;
	} table[];
} __attribute__((packed));

/* Of each instruction: a register, a number, a block, or so many bytes. */
static const char *const operands[64] = {
	[DW_CFA_nop] = "",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rr",
	[DW_CFA_remember_state] = "",
	[DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "rn",
	[DW_CFA_def_cfa_register] = "r",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "rn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_GNU_window_save] = "",
	[DW_CFA_GNU_args_size] = "n",
};

static bool skip_operand(char type, const uint8_t **at, const uint8_t *end)
{
	uint64_t number = 0;

	for (unsigned int shift = 0; type >= 'a'; shift += 7) {
		if (*at == end || shift >= 64)
			return false;
		number |= (uint64_t)(**at & 0x7f) << shift;
		if (*(*at)++ < 0x80)
			break;
	}
	if (type == 'r' || type == 'n')
		return type == 'n' || number <= MAX_REGISTER;
	number = type == 'b' ? number : (uint64_t)(type - '0');
	if (number > (size_t)(end - *at))
		return false;
	*at += number;
	return true;
}

/* The instructions follow the operands of @start. */
static bool is_modest(const char *start, const uint8_t *at, const uint8_t *end)
{
	int states = 0;

	for (const char *types = start; types && end - at <= MAX_PROGRAM_SIZE; at++) {
		for (; *types; types++)
			if (!skip_operand(*types, &at, end))
				return false;
		if (at == end)
			return true;
		states += (*at == DW_CFA_remember_state) - (*at == DW_CFA_restore_state);
		if (states > MAX_STATES)
			return false;
		types = *at < DW_CFA_advance_loc      ? operands[*at] :
			(*at & 0xc0) == DW_CFA_offset ? "n" :
							"";
	}
	return false;
}

static bool has_four_bytes(uint8_t encoding)
{
	return (encoding & 0x77) == DW_EH_PE_udata4 ||
	       (encoding & 0x77) == (DW_EH_PE_pcrel | DW_EH_PE_udata4);
}

/* What compilers write: its FDEs begin with two addresses of four bytes, and a block. */
static bool is_usual(const Dwarf_CIE *cie)
{
	const uint8_t *data = cie->augmentation_data;
	const bool personal = !strncmp(cie->augmentation, "zPLR", 4);

	if (!personal && strcmp(cie->augmentation, "zR") != 0 &&
	    strcmp(cie->augmentation, "zRS") != 0)
		return false;
	return cie->augmentation_data_size == (personal ? 7 : 1) &&
	       (!personal || !cie->augmentation[4]) && has_four_bytes(data[0]) &&
	       has_four_bytes(data[cie->augmentation_data_size - 1]) &&
	       cie->return_address_register <= MAX_REGISTER &&
	       cie->initial_instructions_end - cie->initial_instructions <= MAX_CIE_SIZE &&
	       is_modest("", cie->initial_instructions, cie->initial_instructions_end);
}

static int read_entry(const struct eh_frame *eh, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *entry)
{
	return dwarf_next_cfi((const void *)elf_getident(eh->elf, NULL), eh->data, true, offset,
			      next, entry);
}

static bool is_safe(const struct eh_frame *eh, const Dwarf_CFI_Entry *entry)
{
	Dwarf_CFI_Entry common;
	Dwarf_Off next;

	if (dwarf_cfi_cie_p(entry))
		return is_usual(&entry->cie);
	return entry->fde.CIE_pointer < eh->data->d_size &&
	       !read_entry(eh, entry->fde.CIE_pointer, &next, &common) &&
	       dwarf_cfi_cie_p(&common) && is_usual(&common.cie) &&
	       is_modest("8b", entry->fde.start, entry->fde.end);
}

static bool all_are_safe(const struct eh_frame *eh)
{
	Dwarf_CFI_Entry entry;
	int result;

	for (Dwarf_Off offset = 0, next; !(result = read_entry(eh, offset, &next, &entry));
	     offset = next) {
		if (!is_safe(eh, &entry))
			return false;
		if (offset / BATCH_SIZE != next / BATCH_SIZE)
			yield_cpu();
	}
	return result > 0;
}

/* libdw would index all the entries before the one that is asked for, at one go. */
static void index_all(const struct eh_frame *eh)
{
	const uint64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + MAX_INDEX_NS;
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off offset = 0, next; !read_entry(eh, offset, &next, &entry); offset = next) {
		Dwarf_Frame *frame = NULL;
		GElf_Addr place;
		int32_t relative;

		if (offset / BATCH_SIZE == next / BATCH_SIZE || dwarf_cfi_cie_p(&entry))
			continue;
		place = eh->address + (entry.fde.start - (const uint8_t *)eh->data->d_buf);
		memcpy(&relative, entry.fde.start, sizeof(relative));
		if (!dwarf_cfi_addrframe(eh->cfi, place + relative, &frame))
			free(frame);
		if (clock_ns(CLOCK_THREAD_CPUTIME_ID) > end_ns)
			return;
		yield_cpu();
	}
}

static GElf_Addr code_of(const struct eh_frame *eh, uint32_t index)
{
	return eh->hdr_address + eh->hdr->table[index].code;
}

/* Then libdw uses the table, and its search ends where that of leads_to_safe_entry() does. */
static bool has_usual_table(const struct eh_frame *eh, size_t size)
{
	static const uint8_t format[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					  DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const struct eh_frame_hdr *hdr = eh->hdr;

	if (!hdr || size < sizeof(*hdr) || memcmp(hdr->format, format, sizeof(format)) != 0 ||
	    elf_getident(eh->elf, NULL)[EI_DATA] != ELFDATA2LSB ||
	    eh->hdr_address + sizeof(format) + hdr->eh_frame != eh->address || !hdr->count ||
	    hdr->count > (size - sizeof(*hdr)) / sizeof(*hdr->table))
		return false;
	for (uint32_t i = 1; i < hdr->count; i++)
		if (code_of(eh, i - 1) > code_of(eh, i))
			return false;
	return true;
}

static bool leads_to_safe_entry(struct eh_frame *eh, GElf_Addr address)
{
	Dwarf_Off offset, next;
	Dwarf_CFI_Entry entry;
	uint32_t low = 0;

	for (uint32_t high = eh->hdr->count; high - low > 1;) {
		const uint32_t middle = low + (high - low) / 2;

		*(code_of(eh, middle) <= address ? &low : &high) = middle;
	}
	offset = eh->hdr_address + eh->hdr->table[low].entry - eh->address;
	if (!eh->safe[low])
		eh->safe[low] = offset < eh->data->d_size &&
				!read_entry(eh, offset, &next, &entry) && is_safe(eh, &entry);
	eh->refusals += !eh->safe[low];
	return eh->safe[low];
}

static bool charge(uint64_t size, size_t *total)
{
	if (size > MAX_SECTION_SIZE || *total + size > MAX_TOTAL_SIZE)
		return false;
	*total += size;
	return true;
}

static Elf_Data *read_section(Elf_Scn *section, const GElf_Shdr *header, size_t *total)
{
	Elf_Data *data = charge(header->sh_size, total) ? elf_rawdata(section, NULL) : NULL;

	return data && data->d_buf ? data : NULL;
}

/* Without a name, libdw does not find it. */
static bool hide(Elf_Scn *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return !section;
	header.sh_name = UINT32_MAX;
	return gelf_update_shdr(section, &header);
}

/* As libdw does: the first .eh_frame, and the last .eh_frame_hdr before it. */
static bool read_sections(struct eh_frame *eh, size_t *total)
{
	Elf_Scn *section = NULL, *hdr_section = NULL;
	const Elf_Data *hdr;
	GElf_Shdr header;
	size_t names, count;

	if (elf_getshdrnum(eh->elf, &count) || elf_getshdrstrndx(eh->elf, &names) || !names ||
	    !gelf_getshdr(elf_getscn(eh->elf, names), &header) ||
	    header.sh_flags & SHF_COMPRESSED || !charge(count * SECTION_COST, total) ||
	    !charge(header.sh_size, total))
		return false;
	for (const char *name = ""; strcmp(name, ".eh_frame") != 0;) {
		section = elf_nextscn(eh->elf, section);
		if (!gelf_getshdr(section, &header))
			return false;
		name = elf_strptr(eh->elf, names, header.sh_name) ?: "";
		if (strcmp(name, ".eh_frame_hdr") != 0)
			continue;
		if (!hide(hdr_section))
			return false;
		hdr_section = section;
	}
	eh->address = header.sh_addr;
	eh->data = read_section(section, &header, total);
	hdr = gelf_getshdr(hdr_section, &header) ? read_section(hdr_section, &header, total) : NULL;
	eh->hdr = hdr ? hdr->d_buf : NULL;
	eh->hdr_address = header.sh_addr;
	if (hdr && has_usual_table(eh, hdr->d_size))
		return eh->data;
	eh->hdr = NULL;
	return eh->data && hide(hdr_section) && all_are_safe(eh);
}

void eh_frame_open(struct eh_frame *eh, int fd, size_t *total)
{
	GElf_Phdr segment;

	yield_cpu(); /* libelf reads a section at one go */
	eh->elf = open_elf(fd);
	if (gelf_getphdr(eh->elf, 0, &segment) && read_sections(eh, total))
		eh->cfi = dwarf_getcfi_elf(eh->elf);
	if (!eh->cfi) {
		eh_frame_close(eh);
		return;
	}
	/* Static programs have no table. */
	if (eh->hdr)
		eh->safe = xcalloc(eh->hdr->count, sizeof(*eh->safe));
	else
		index_all(eh);
	elf_cntl(eh->elf, ELF_C_FDDONE);
}

void eh_frame_close(struct eh_frame *eh)
{
	dwarf_cfi_end(eh->cfi);
	elf_end(eh->elf);
	free(eh->safe);
	*eh = (struct eh_frame){};
}

Dwarf_Frame *eh_frame_find(struct eh_frame *eh, uint64_t offset)
{
	GElf_Phdr segment;
	Dwarf_Frame *frame;

	if (!eh->cfi || eh->refusals >= MAX_REFUSALS)
		return NULL;
	for (int i = 0; gelf_getphdr(eh->elf, i, &segment); i++) {
		const GElf_Addr address = offset - segment.p_offset + segment.p_vaddr;

		if (segment.p_type != PT_LOAD || offset - segment.p_offset >= segment.p_filesz)
			continue;
		if (eh->hdr && !leads_to_safe_entry(eh, address))
			break;
		return dwarf_cfi_addrframe(eh->cfi, address, &frame) ? NULL : frame;
	}
	return NULL;
}
