// SPDX-License-Identifier: GPL-2.0
/*
 * libdw allocates room for whatever register a rule names, copies that for each state that is
 * remembered, and reads a whole file that has no sections. So it only sees what has been checked.
 */
#include <dwarf.h>
#include <gelf.h>
#include <sched.h>

#include "base/alloc.h"
#include "symbols/eh_frame.h"

#define MAX_SECTION_SIZE (32 << 20)
#define MAX_TOTAL_SIZE	 (256 << 20)
#define MAX_PROGRAM_SIZE (256 << 10)
#define MAX_REGISTER	 127
#define MAX_STATES	 64
#define MAX_CIES	 64

/* Between yields, without which a measured task that this has preempted waits until the next tick. */
#define BATCH_SIZE 4096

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
	       is_modest("", cie->initial_instructions, cie->initial_instructions_end);
}

static bool is_safe(Elf *elf, Elf_Data *data)
{
	const unsigned char *ident = (const void *)elf_getident(elf, NULL);
	Dwarf_Off cies[MAX_CIES], offset = 0, next;
	size_t count = 0, i;
	Dwarf_CFI_Entry entry;
	int result;

	for (; !(result = dwarf_next_cfi(ident, data, true, offset, &next, &entry));
	     offset = next) {
		if (offset / BATCH_SIZE != next / BATCH_SIZE)
			sched_yield();
		if (dwarf_cfi_cie_p(&entry)) {
			if (count == MAX_CIES || !is_usual(&entry.cie))
				return false;
			cies[count++] = offset;
			continue;
		}
		for (i = 0; i < count && cies[i] != entry.fde.CIE_pointer;)
			i++;
		if (i == count || !is_modest("8b", entry.fde.start, entry.fde.end))
			return false;
	}
	return result > 0;
}

/* libdw would index all the entries before the one that is asked for, at one go. */
static Dwarf_CFI *open_and_index(Elf *elf, Elf_Data *data, GElf_Addr base)
{
	const unsigned char *ident = (const void *)elf_getident(elf, NULL);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off offset = 0, next;
	     cfi && !dwarf_next_cfi(ident, data, true, offset, &next, &entry); offset = next) {
		Dwarf_Frame *frame = NULL;
		int32_t relative;

		if (offset / BATCH_SIZE == next / BATCH_SIZE || dwarf_cfi_cie_p(&entry))
			continue;
		memcpy(&relative, entry.fde.start, sizeof(relative));
		if (!dwarf_cfi_addrframe(
			    cfi, base + (entry.fde.start - (uint8_t *)data->d_buf) + relative,
			    &frame))
			free(frame);
		sched_yield();
	}
	return cfi;
}

Dwarf_CFI *eh_frame_open(Elf *elf, size_t *total)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(elf_getscn(elf, names), &header) ||
	    header.sh_size > MAX_SECTION_SIZE || header.sh_flags & SHF_COMPRESSED)
		return NULL;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";
		Elf_Data *data;

		/* Its table could point into the middle of an entry. */
		header.sh_name = 0;
		if (!strcmp(name, ".eh_frame_hdr") && !gelf_update_shdr(section, &header))
			return NULL;
		if (strcmp(name, ".eh_frame") != 0)
			continue;
		if (header.sh_size > MAX_SECTION_SIZE || *total + header.sh_size > MAX_TOTAL_SIZE)
			return NULL;
		*total += header.sh_size;
		data = elf_rawdata(section, NULL);
		return data && data->d_buf && is_safe(elf, data) ?
			       open_and_index(elf, data, header.sh_addr) :
			       NULL;
	}
	return NULL;
}
