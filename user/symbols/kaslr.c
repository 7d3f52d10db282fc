// SPDX-License-Identifier: GPL-2.0
#include "symbols/kaslr.h"

#include <inttypes.h>
#include <stddef.h>

#define SMALLEST_PAGE	4096
#define THUMB_BIT	1ULL

struct error *kaslr_find_shift(const char *name, uint64_t in_file, uint64_t recorded,
			       uint64_t *shift)
{
	*shift = 0;
	if (!recorded)
		return NULL;
	if (!in_file)
		return error_fix(error_new("%s lacks the symbol '" KASLR_ANCHOR "'", name),
				 "give the kernel's whole symbol table, neither cut nor stripped");

	/* A kernel moves by whole pages. */
	*shift = (recorded & ~THUMB_BIT) - (in_file & ~THUMB_BIT);
	if (*shift % SMALLEST_PAGE == 0)
		return NULL;
	return error_fix(error_new("%s is of another kernel: it has " KASLR_ANCHOR "() at %" PRIx64
				   ", the recording at %" PRIx64, name, in_file, recorded),
			 "use the file from the build that ran on the board");
}
