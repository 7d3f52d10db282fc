/* SPDX-License-Identifier: GPL-2.0 */
/* The life of the one recording session. The device serializes calls. */
#ifndef APMU_SESSION_H
#define APMU_SESSION_H

#include "base/config.h"

void apmu_session_info(struct apmu_info *info);
int apmu_session_setup(struct apmu_config *config);
int apmu_session_start(void);
int apmu_session_sync(enum apmu_reader reader, struct apmu_sync *sync);
int apmu_session_stop(void);

/* Stops if need be, and frees everything. */
void apmu_session_release(void);
int apmu_session_watcher(struct apmu_watcher *answer);

/* The steps of a set-up that a tap takes too. The first fills in the defaults. */
int apmu_session_check(struct apmu_config *config);
int apmu_session_add_lanes(enum apmu_reader reader, struct apmu_config *config);

#endif
