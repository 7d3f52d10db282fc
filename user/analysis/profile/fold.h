/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call stacks merged into one tree, from the task down: the data of a flame graph.
 * It has its own copies of the names, so it outlives the models that fed it.
 */
#ifndef ANALYSIS_PROFILE_FOLD_H
#define ANALYSIS_PROFILE_FOLD_H

#include "analysis/common/choice.h"
#include "analysis/profile/unseen_time.h"
#include "base/error.h"
#include "model/chain.h"

enum fold_kind {
	FOLD_ROOT,
	FOLD_TASK,
	FOLD_USER,
	FOLD_KERNEL,
	FOLD_REMARK,	/* no function: "[cut]", "[hardirq]", "[preempted]" or "[no stack]" */
};

/* A differential tree holds two recordings. */
enum fold_side {
	FOLD_NOW,
	FOLD_BEFORE,
	FOLD_NR_SIDES
};

struct fold_frame {
	struct fold_key {
		struct fold_frame *parent;
		const char *name, *object;	/* @object is "" for what is no function */
		uintptr_t kind;
	} key;
	uint64_t self[FOLD_NR_SIDES], total[FOLD_NR_SIDES];
	uint64_t self_samples, samples;		/* off a CPU, these count waits */

	/* Set by fold_finish(). */
	struct fold_frame *child, *sibling;
	uint32_t depth;
	uint64_t start;				/* the weight to its left */
};

/* All zeroes takes every sample of the first event. */
struct fold_options {
	const char *event;
	struct choices tasks;	/* none: all */
	bool off_cpu;
	bool by_samples;	/* each weighs 1 */
};

struct fold {
	struct fold_options options;
	struct names names;
	struct dict frames, waits;
	struct unseen_time unseen;
	struct fold_frame root;
	enum fold_side side;
	uint32_t counter;

	const char *event;	/* the name of what is counted */
	bool in_ns;		/* else the weights are events, or samples */
	bool estimated;		/* the switches were inferred */
	bool has_stacks;	/* they were recorded */
	ARRAY(struct fold_frame *) order;	/* parents first, siblings by name */
};

void fold_init(struct fold *fold, const struct fold_options *options);
void fold_free(struct fold *fold);

/* Around each recording's events. It fails if the recording cannot give what was asked. */
struct error *fold_begin(struct fold *fold, const struct model *model, enum fold_side side);
void fold_add(struct fold *fold, struct model *model, const struct event *event);
void fold_end(struct fold *fold, uint64_t end_ns);

/* Lays the tree out. Frames of no weight now stay out of @order. */
void fold_finish(struct fold *fold);

/* @weight as a percentage of that side's whole. */
double fold_percent(const struct fold *fold, enum fold_side side, uint64_t weight);

/* The percentage of the earlier recording in stacks that are no longer there. */
double fold_percent_gone(const struct fold *fold);

#endif
