/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a ring is owed: the records of a timer's interrupt and of the job that it began, kept as
 * their few facts, since they are seldom wanted. A job that ends well goes into a summary
 * instead, which grows in the ring, unpublished.
 *
 * While a draft is open the ring has no room, so any other record closes it first. Its writer
 * need know nothing of that; and a draft that is still open shows that nothing else has happened.
 *
 * Context: as for apmu_ring_begin().
 */
#ifndef APMU_DRAFT_H
#define APMU_DRAFT_H

#include "uapi/armpmu_prof.h"

struct apmu_ring;
struct task_struct;

/* A job that has more of the CPU than this share ends its summary, which then says when it ran. */
#define APMU_LIGHT_SHARE 16

enum apmu_draft_stage {
	APMU_DRAFT_CLOSED,
	APMU_DRAFT_OPEN,	/* between interrupts */
	APMU_DRAFT_ENTERED,	/* in a handler, and the time is not yet known */
	APMU_DRAFT_HANDLING,
	APMU_DRAFT_WOKEN,	/* the handler has begun a job */
	APMU_DRAFT_WAITING,	/* it has returned */
	APMU_DRAFT_RUNNING,	/* a hook has seen the job get the CPU */
	APMU_DRAFT_INTERRUPTED,	/* the same interrupt has come again, on top of that */
};

struct apmu_draft {
	enum apmu_draft_stage stage;
	u16 irq;
	u16 switch_arg;
	u32 task_field, under_field;	/* the latter is 0 if the switch has a record elsewhere */
	u64 due_ns, entered_ns, left_ns, ran_ns, interrupted_ns;

	/* The latest job's, and the one that made way for it. They may be gone: only compare them. */
	struct task_struct *task, *under;

	void *limit;			/* the ring's */
	struct apmu_rec_jobs *summary;	/* or NULL */
	void *full;			/* it takes no job from here on */
	u64 before_ns;			/* the ring's time without it */
	u32 summed;			/* the field of the task whose jobs it takes; or 0 */
	u32 idle_ns;			/* from the end of the last of those to the ring's time */
};

/* Writes and publishes all that is owed. @now_ns is when that came to be wanted. */
void apmu_draft_close(struct apmu_ring *ring, u64 now_ns);

/* Begins one for the job that ends at @now_ns. Returns false if the ring is not ready. */
bool apmu_draft_begin_summary(struct apmu_ring *ring, u64 now_ns);

static __always_inline bool apmu_draft_in_handler(const struct apmu_draft *draft)
{
	return (draft->stage >= APMU_DRAFT_ENTERED && draft->stage <= APMU_DRAFT_WOKEN) ||
	       draft->stage == APMU_DRAFT_INTERRUPTED;
}

static __always_inline bool apmu_draft_has_job(const struct apmu_draft *draft)
{
	return draft->stage >= APMU_DRAFT_WOKEN;
}

#endif
