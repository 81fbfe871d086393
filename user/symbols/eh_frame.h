/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the .eh_frame of a file that any user may have made. */
#ifndef LATMON_SYMBOLS_EH_FRAME_H
#define LATMON_SYMBOLS_EH_FRAME_H

#include <elfutils/libdw.h>

#include "base/base.h"

/* All zeros has no frames. */
struct eh_frame {
	Elf *elf;
	Dwarf_CFI *cfi;
	Elf_Data *data;
	GElf_Addr address;
	const struct eh_frame_hdr *hdr; /* NULL if all entries have been checked instead */
	GElf_Addr hdr_address;
	bool *safe; /* for each place in the table of @hdr, once it is known to be */
	unsigned int refusals;
};

/* Needs @fd no longer once it returns. *@total is the bytes that were read so far. */
void eh_frame_open(struct eh_frame *eh, int fd, size_t *total);
void eh_frame_close(struct eh_frame *eh);

/*
 * The rules for the code at @offset in the file, to free(). NULL if there are none, or if libdw
 * could be led to take much time or memory.
 */
Dwarf_Frame *eh_frame_find(struct eh_frame *eh, uint64_t offset);

#endif
