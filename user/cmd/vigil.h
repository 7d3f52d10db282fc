/* SPDX-License-Identifier: GPL-2.0 */
/* Latency mode: its options, what it asks of the module, and the tasks that it watches. */
#ifndef CMD_VIGIL_H
#define CMD_VIGIL_H

#include "analysis/latency.h"
#include "cmd/session.h"

/* Starts as zeroes. */
struct vigil {
	struct latency_options options;
	bool deep_idle;

	uint64_t next_scan_ns;
	bool hurried;		/* a task worth watching has turned up */
	bool warned;
	size_t nr_watched;
	int32_t watched[APMU_MAX_WATCHED];
};

/* Over a struct vigil: --irq --task --threshold --deep-idle. */
extern const struct option_spec vigil_options[];

/* An option setter for a uint64_t in ns. A bare number would be seconds, so it is refused. */
struct error *vigil_set_time(void *field, const char *text);

/* Before the session opens. */
void vigil_request(const struct vigil *vigil, struct session *session);

/* Keeps the module's list of watched tasks current. Call it for each round and each event. */
void vigil_round(struct vigil *vigil, struct reader *reader);
void vigil_event(struct vigil *vigil, const struct event *event);

/* Fails if the IRQ or the task asked for never turned up. */
struct error *vigil_check(const struct vigil *vigil, const struct latency *latency);

#endif
