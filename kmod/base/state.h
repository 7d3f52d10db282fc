/* SPDX-License-Identifier: GPL-2.0 */
/* How far the session has come, and its tap. */
#ifndef APMU_STATE_H
#define APMU_STATE_H

#include "base/config.h"

enum apmu_session_state {
	APMU_SESSION_NONE,
	APMU_SESSION_READY,	/* set up, and not yet started */
	APMU_SESSION_RUNNING,
	APMU_SESSION_STOPPED,
};

void apmu_reader_enter(enum apmu_reader reader, enum apmu_session_state next);
enum apmu_session_state apmu_reader_state(enum apmu_reader reader);

static inline bool apmu_session_is(enum apmu_session_state wanted)
{
	return apmu_reader_state(APMU_OWNER) == wanted;
}

static inline bool apmu_session_is_shared(void)
{
	return apmu_session_is(APMU_SESSION_RUNNING) && apmu_config.record & APMU_RECORD_SHARED;
}

/* From a successful set-up until release, the lanes exist. */
static inline bool apmu_session_exists(void)
{
	return !apmu_session_is(APMU_SESSION_NONE);
}

#endif
