// SPDX-License-Identifier: GPL-2.0
#include <asm/barrier.h>

#include "base/state.h"

static enum apmu_session_state state;

void apmu_session_enter(enum apmu_session_state next)
{
	/* Pairs with the acquire below. */
	smp_store_release(&state, next);
}

bool apmu_session_is(enum apmu_session_state wanted)
{
	/* poll() and mmap() take no lock, and must find the lanes set up. */
	return smp_load_acquire(&state) == wanted;
}
