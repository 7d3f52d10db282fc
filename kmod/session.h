/* SPDX-License-Identifier: GPL-2.0 */
/* The life of the one recording session. The device serializes calls. */
#ifndef APMU_SESSION_H
#define APMU_SESSION_H

#include "uapi/armpmu_prof.h"

void apmu_session_info(struct apmu_info *info);
int apmu_session_setup(struct apmu_config *config);
int apmu_session_start(void);
int apmu_session_sync(struct apmu_sync *sync);
int apmu_session_stop(void);

/* Stops if need be, and frees everything. */
void apmu_session_release(void);

#endif
