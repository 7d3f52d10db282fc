/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc and /sys say of the running system, as keys and values. What is absent is left out. */
#ifndef CAPTURE_SYSTEM_H
#define CAPTURE_SYSTEM_H

#include <stdint.h>

struct system_reader {
	const char *root;	/* put before each path; "" for the running system */
	void (*take)(void *context, const char *key, const char *value);
	void *context;
};

/* The kernel, the host, the command line, the consoles, and the clocks and idle states of @cpus. */
void system_describe(const struct system_reader *reader, uint64_t cpus);

void system_describe_modules(const struct system_reader *reader);

/* Where the stubs for a module's far calls begin; 0 if it has none, or addresses are hidden. */
uint64_t system_module_plt(const char *module);

/* The governor and its limits, which heat may lower at any time. */
void system_describe_clocks(const struct system_reader *reader, uint64_t cpus);

/* How often each idle state has been entered by now, to set beside the count at the start. */
void system_describe_idle_use(const struct system_reader *reader, uint64_t cpus);

/* How fast this CPU runs a plain loop; 0 if it is no ARM. */
uint64_t system_instructions_khz(void);

/* The context switches of all CPUs since boot, by the kernel's own count. */
uint64_t system_count_switches(void);

#endif
