/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A second reader, beside a shared session. It adds nothing to a hook: its records
 * are copied from the owner's rings whenever either reader syncs, so one that is slow
 * or stopped loses only its own. Its samples go to lanes of their own.
 * Context: the device's lock.
 */
#ifndef APMU_TAP_H
#define APMU_TAP_H

#include "uapi/armpmu_prof.h"

int apmu_tap_setup(struct apmu_config *config);
int apmu_tap_start(void);

/* Also before the owner's stop. The tap's rings stay until its own release. */
void apmu_tap_stop(void);
void apmu_tap_release(void);

/* After either reader's sync, and so before the owner frees what it has read. */
void apmu_tap_copy(void);

/* After the tap's own. */
void apmu_tap_sync(struct apmu_sync *sync);

#endif
