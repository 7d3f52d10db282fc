/* SPDX-License-Identifier: GPL-2.0 */
/* Function boundaries from .eh_frame_hdr, which stripping leaves. Private to symbols/. */
#ifndef SYMBOLS_EH_FRAME_H
#define SYMBOLS_EH_FRAME_H

#include "symbols/elf_image.h"

/*
 * Narrows @range, in link-time addresses, to the function or the gap between
 * functions that holds @address, and says which of the two it is.
 */
void eh_frame_narrow(const struct elf_image *image, uint64_t address, struct elf_range *range);

#endif
