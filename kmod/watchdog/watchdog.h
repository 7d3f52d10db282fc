/* SPDX-License-Identifier: GPL-2.0 */
/* The hang watchdog. It is off until watchdog_ms is set, and has no part in a session. */
#ifndef APMU_WATCHDOG_H
#define APMU_WATCHDOG_H

int apmu_watchdog_init(void);
void apmu_watchdog_exit(void);

#endif
