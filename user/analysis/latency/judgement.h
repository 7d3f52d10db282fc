/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Late, on time, or could not tell. Seeing nothing late is not enough for "on
 * time": there must also be no reason to think that something went unseen.
 */
#ifndef ANALYSIS_LATENCY_JUDGEMENT_H
#define ANALYSIS_LATENCY_JUDGEMENT_H

#include "model/model.h"

#define JUDGEMENT_MAX_DOUBTS 8

struct findings;

enum answer {
	ANSWER_UNKNOWN,
	ANSWER_ON_TIME,
	ANSWER_LATE,
};

/* In the order in which they are told, with what each has in @name and @amount. */
enum doubt_kind {
	DOUBT_COMMAND_FAILED,	/* the program; its status, as wait() gives it */
	DOUBT_SIGNAL,		/* the signal */
	DOUBT_ENDED_EARLY,	/* an enum end_reason */
	DOUBT_CUT,
	DOUBT_DAMAGED,		/* chunks */
	DOUBT_EXCERPT,
	DOUBT_DIED,		/* the task */
	DOUBT_MUTE,		/* the victim, as the user named it */
	DOUBT_FELL_SILENT,	/* likewise; for how long */
	DOUBT_MISSING,		/* the victim of the earlier recording */
	DOUBT_NO_VICTIM,
	DOUBT_LOST,		/* events */
	DOUBT_UNSEEN_IRQS,	/* interrupts */
	DOUBT_ABANDONED,	/* responses */
	DOUBT_UNSEEN_HOPS,	/* jobs */
	DOUBT_UNWATCHED,	/* tasks */
	DOUBT_HIDDEN,		/* the IRQ; how long its softirq may have waited */
	DOUBT_PROBE_STUCK,
	DOUBT_COARSE,		/* the time between looks; 0 if nothing looked */
	DOUBT_BORDERLINE,	/* the victim; the most that it may have waited */
	DOUBT_IDLE_EXIT,	/* likewise, as the CPU was seen to be slow to wake */
	DOUBT_IDLE_STATE,	/* the state; the kernel's figure for leaving it */
	NR_DOUBTS
};

struct doubt {
	enum doubt_kind kind;
	const char *name;
	uint64_t amount;
};

struct judgement {
	enum answer answer;
	uint64_t limit_ns;	/* the one stated, or else the threshold */
	bool limit_is_stated;
	uint64_t responses, victims;
	bool with_jobs;		/* some took longer than the limit, if only for their own work */
	size_t nr_doubts;	/* a late answer may have them too */
	struct doubt doubts[JUDGEMENT_MAX_DOUBTS];
};

/* Judges sorted findings by what the recording says of itself. @limit_ns may be 0. */
void judgement_make(struct findings *findings, const struct model *model, uint64_t limit_ns);

/* An answer of "on time" becomes "could not tell". */
void judgement_doubt(struct judgement *judgement, enum doubt_kind kind, const char *name,
		     uint64_t amount);

/* Doubts @findings for each victim that mattered in @before, and has not responded since. */
void judgement_compare(struct findings *findings, const struct model *model,
		       const struct findings *before, const struct model *before_model);

const char *answer_name(enum answer answer);

#endif
