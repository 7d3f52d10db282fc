/* SPDX-License-Identifier: GPL-2.0 */
/* How far the session has come. */
#ifndef APMU_STATE_H
#define APMU_STATE_H

#include <linux/types.h>

enum apmu_session_state {
	APMU_SESSION_NONE,
	APMU_SESSION_READY,	/* set up, and not yet started */
	APMU_SESSION_RUNNING,
	APMU_SESSION_STOPPED,
};

void apmu_session_enter(enum apmu_session_state next);
bool apmu_session_is(enum apmu_session_state wanted);

/* From a successful set-up until release, the lanes exist. */
static inline bool apmu_session_exists(void)
{
	return !apmu_session_is(APMU_SESSION_NONE);
}

#endif
