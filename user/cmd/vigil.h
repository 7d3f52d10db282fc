/* SPDX-License-Identifier: GPL-2.0 */
/* Latency mode: its options, what it asks of the module, and how it ends. */
#ifndef CMD_VIGIL_H
#define CMD_VIGIL_H

#include "analysis/latency.h"
#include "cmd/view.h"
#include "cmd/watched_tasks.h"

/* Starts as zeroes. */
struct vigil {
	struct latency_options options;
	bool deep_idle;

	struct latency *latency;
	struct watched_tasks tasks;
};

/* Over a struct vigil: --irq --task --threshold --max --deep-idle. */
extern const struct option_spec vigil_options[];

/* Opens the view, and the analysis of it. */
struct error *vigil_open(struct vigil *vigil, struct view *view);
void vigil_free(struct vigil *vigil);

/* Fails if an IRQ or a task asked for never turned up. */
struct error *vigil_check(const struct latency *latency);

/* Whether a finished analysis has anything to show, with all its names perhaps mistyped. */
bool vigil_has_result(const struct latency *latency);

/* The outcome of a finished analysis, as the exit status gives it. */
struct error *vigil_conclude(const struct latency *latency, const struct model *model);

#endif
