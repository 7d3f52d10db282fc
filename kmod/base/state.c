// SPDX-License-Identifier: GPL-2.0
#include <asm/barrier.h>

#include "base/state.h"

static enum apmu_session_state states[APMU_NR_READERS];

void apmu_reader_enter(enum apmu_reader reader, enum apmu_session_state next)
{
	/* Pairs with the acquire below. */
	smp_store_release(&states[reader], next);
}

enum apmu_session_state apmu_reader_state(enum apmu_reader reader)
{
	/* poll() and mmap() take no lock, and must find the lanes set up. */
	return smp_load_acquire(&states[reader]);
}
