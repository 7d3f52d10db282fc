/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the module was built for the kernel that it is loaded into. */
#ifndef APMU_BUILD_CHECK_H
#define APMU_BUILD_CHECK_H

/* Says why not in the kernel's log. Context: the module's init, before anything else. */
int apmu_build_check(void);

#endif
