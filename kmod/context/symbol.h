/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel symbols for the reader, one at a time. That costs it no memory, and
 * works whatever kptr_restrict says. Code that is about to be freed is held
 * back for a moment, until the reader has named what it sampled there.
 */
#ifndef APMU_SYMBOL_H
#define APMU_SYMBOL_H

#include "base/config.h"

int apmu_symbol_lookup(struct apmu_symbol *symbol);

void apmu_symbol_start(enum apmu_reader reader);
void apmu_symbol_stop(enum apmu_reader reader);

/* Whether a module is waiting for the reader. */
bool apmu_symbol_pending(enum apmu_reader reader);

/* Takes the reader's acknowledgement, and returns whether one still waits. */
bool apmu_symbol_sync(enum apmu_reader reader, struct apmu_sync *sync);

#endif
