/* SPDX-License-Identifier: GPL-2.0 */
/* The options that matter to the module, from a kernel's .config or config.gz. */
#ifndef CAPTURE_KCONFIG_H
#define CAPTURE_KCONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define KCONFIG_MAX_BYTES (8 << 20)

enum kconfig_option {
	KCONFIG_ARM64,
	KCONFIG_ARM,
	KCONFIG_CPU_V6,
	KCONFIG_CPU_V7,
	KCONFIG_MODULES,
	KCONFIG_MODULE_SIG_FORCE,
	KCONFIG_TRIM_UNUSED_KSYMS,
	KCONFIG_PROC_FS,
	KCONFIG_PERF_EVENTS,
	KCONFIG_HW_PERF_EVENTS,
	KCONFIG_TRACEPOINTS,
	KCONFIG_KPROBES,
	KCONFIG_KALLSYMS,
	KCONFIG_HIGH_RES_TIMERS,
	KCONFIG_NR_OPTIONS
};

struct kconfig {
	bool has[KCONFIG_NR_OPTIONS];
	char version[32];	/* from the heading; may be empty */
};

/* "-" is standard input. It fails unless the file is a whole configuration for ARM. */
struct error *kconfig_read(const char *path, struct kconfig *config);

#endif
