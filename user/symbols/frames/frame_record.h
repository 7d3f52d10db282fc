/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a walk by frame pointers sees a function's caller. */
#ifndef SYMBOLS_FRAMES_FRAME_RECORD_H
#define SYMBOLS_FRAMES_FRAME_RECORD_H

#include "symbols/elf_file.h"

/* Whether @function is arm64 code that makes calls, but never sets the frame pointer. */
bool frame_record_is_missing(const struct elf_file *file, const struct elf_range *function);

#endif
