/* SPDX-License-Identifier: GPL-2.0 */
/* Opening the .eh_frame of a file that any user may have made. */
#ifndef LATMON_SYMBOLS_EH_FRAME_H
#define LATMON_SYMBOLS_EH_FRAME_H

#include <elfutils/libdw.h>

/*
 * As dwarf_getcfi_elf(), but NULL if libdw could be led to take much time or memory.
 * *@total is the bytes that were read so far.
 */
Dwarf_CFI *eh_frame_open(Elf *elf, size_t *total);

#endif
