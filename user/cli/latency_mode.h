/* SPDX-License-Identifier: GPL-2.0 */
/* Latency mode: its options, what it asks of the module, and how it ends. */
#ifndef CLI_LATENCY_MODE_H
#define CLI_LATENCY_MODE_H

#include "analysis/latency/latency.h"
#include "cli/view.h"
#include "cli/watched_tasks.h"

/* Starts as zeroes. */
struct latency_mode {
	struct latency_options options;
	bool keep_awake;

	struct latency *latency;
	struct watched_tasks tasks;
};

/* Over a struct latency_mode: --irq --task --threshold --max --[no-]deep-idle. */
extern const struct option_spec latency_mode_options[];

/* Opens the view, and the analysis of it. */
struct error *latency_mode_open(struct latency_mode *mode, struct view *view);
void latency_mode_free(struct latency_mode *mode);

/* Fails if an IRQ or a task asked for never turned up. */
struct error *latency_mode_check(const struct latency *latency);

/* Whether a finished analysis has anything to show, with all its names perhaps mistyped. */
bool latency_mode_has_result(const struct latency *latency);

/* The outcome of a finished analysis, as the exit status gives it. */
struct error *latency_mode_conclude(const struct latency *latency, const struct model *model);

#endif
