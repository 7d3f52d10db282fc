/* SPDX-License-Identifier: GPL-2.0 */
/* How far the running kernel lay from where a file places it. Private to symbols/. */
#ifndef SYMBOLS_KASLR_H
#define SYMBOLS_KASLR_H

#include <stdint.h>

#include "base/error.h"

#define KASLR_ANCHOR	"schedule"

/* The anchor was at @recorded, and is at @in_file in the file @name. Either may be 0. */
struct error *kaslr_find_shift(const char *name, uint64_t in_file, uint64_t recorded,
			       uint64_t *shift);

#endif
