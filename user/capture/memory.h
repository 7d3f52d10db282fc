/* SPDX-License-Identifier: GPL-2.0 */
/* The board's memory belongs to its own programs first. */
#ifndef CAPTURE_MEMORY_H
#define CAPTURE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

/* Makes this process the OOM killer's first choice, or, in a child, undoes that. */
void memory_volunteer(bool on);

/* Whether files that hold @bytes of RAM leave too little of it: their own size, and a margin. */
bool memory_is_crowded_by(uint64_t bytes);

#endif
