/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's interrupts in words, as a module parameter, and as a device-tree node. */
#ifndef ANALYSIS_DOCTOR_DOCTOR_WIRING_H
#define ANALYSIS_DOCTOR_DOCTOR_WIRING_H

#include "recorder/doctor_checkup.h"

/* One line for each CPU, or a single one for them all. */
struct wiring {
	size_t count;
	struct apmu_line lines[APMU_MAX_CPUS];
};

/* What the board is told: by the module's reading if it was tried, else by ours. */
void wiring_said(struct wiring *wiring, const struct checkup *checkup);

/* What overflows were seen to raise. False unless that is known of every CPU. */
bool wiring_seen(struct wiring *wiring, const struct checkup *checkup);

/* What the SoC is known to have, if it is known. */
bool wiring_known(struct wiring *wiring, const struct checkup *checkup);

bool wiring_equal(const struct wiring *a, const struct wiring *b);

/* Whether two CPUs have one line between them. */
bool wiring_is_shared(const struct wiring *wiring, const struct checkup *checkup);

/*
 * Each returns text for the caller to free: "SPI 8, 9"; "spi:8,9"; the node, or
 * NULL if no single node can say it.
 */
char *wiring_words(const struct wiring *wiring);
char *wiring_parameter(const struct wiring *wiring);
char *wiring_node(const struct wiring *wiring, const struct checkup *checkup);

#endif
