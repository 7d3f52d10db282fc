/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/armpmu_mark, where a program says that a request begins or ends. */
#ifndef APMU_MARK_H
#define APMU_MARK_H

int apmu_mark_init(void);
void apmu_mark_exit(void);

#endif
