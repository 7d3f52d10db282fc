/* SPDX-License-Identifier: GPL-2.0 */
/* The module's ways in. Under -fwhole-program, every other symbol is local. */
#ifndef APMU_BUILD_ALL_H
#define APMU_BUILD_ALL_H

#include <linux/module.h>

__visible int init_module(void);
__visible void cleanup_module(void);

#endif
