/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Time in hard handlers. No sample but an NMI can land there: the next one weighs it in, and
 * would charge it to the code that was interrupted. Entries and exits tell how much to give back.
 */
#ifndef ANALYSIS_PROFILE_UNSEEN_TIME_H
#define ANALYSIS_PROFILE_UNSEEN_TIME_H

#include "model/resolve.h"

/* One IRQ's handler on one CPU. */
struct unseen_handler {
	struct unseen_key {
		uint32_t cpu, irq;
	} key;
	uint64_t total_ns;
	uint64_t owed_ns[APMU_MAX_COUNTERS];	/* since each counter's last sample */
};

struct unseen_time {
	struct dict handlers;
	uint64_t first_ns, last_ns;
	uint64_t sampled;	/* a bit for each CPU whose open handler has taken a sample */
};

/* A handler's part of a sample's weight. */
struct unseen_share {
	struct location location;
	uint32_t weight;
};

#define UNSEEN_MAX_SHARES 8

void unseen_time_init(struct unseen_time *unseen);
void unseen_time_free(struct unseen_time *unseen);

/* Takes every event. For a sample, fills @shares and returns how many; they never exceed its weight. */
size_t unseen_time_add(struct unseen_time *unseen, struct model *model, const struct event *event,
		       struct unseen_share shares[UNSEEN_MAX_SHARES]);

/* The handler's share of its CPU's time so far; 0 if that is too small to be told apart. */
double unseen_time_percent(const struct unseen_time *unseen, const struct unseen_handler *handler);

#endif
