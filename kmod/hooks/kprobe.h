/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Probes on the kernel's functions. A definition is only a name, and lasts until
 * it is deleted or the module goes. The kernel's text is touched only while a
 * session that uses the probe is running.
 */
#ifndef APMU_KPROBE_H
#define APMU_KPROBE_H

#include <linux/errno.h>

#include "uapi/armpmu_prof.h"

#ifdef CONFIG_KPROBES

int apmu_kprobe_control(struct apmu_kprobe *request);
void apmu_kprobes_exit(void);

/* Makes the probe called @name the session's point @index. */
int apmu_kprobe_use(const char *name, unsigned int index);

/* The caller stops, even after a failure. */
int apmu_kprobes_start(void);
void apmu_kprobes_stop(void);
void apmu_kprobes_release(void);

#else

static inline int apmu_kprobe_control(struct apmu_kprobe *request) { return -EOPNOTSUPP; }
static inline void apmu_kprobes_exit(void) {}
static inline int apmu_kprobe_use(const char *name, unsigned int index) { return -EOPNOTSUPP; }
static inline int apmu_kprobes_start(void) { return 0; }
static inline void apmu_kprobes_stop(void) {}
static inline void apmu_kprobes_release(void) {}

#endif

#endif
