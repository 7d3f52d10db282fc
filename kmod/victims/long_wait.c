// SPDX-License-Identifier: GPL-2.0
#include "base/config.h"
#include "context/task.h"
#include "victims/long_wait.h"

/* A task that has slept, and the wait went on, is less to blame than one that never has. */
#define SCORE_TIRELESS	4

static const struct apmu_rival *long_wait_rival(const struct apmu_long_wait *wait)
{
	return &wait->rivals[wait->rivals[1].score > wait->rivals[0].score];
}

static void long_wait_fill(struct apmu_rec_long_wait *rec, const struct apmu_long_wait *wait,
			   struct task_struct *task, u64 now_ns, u64 window_ns)
{
	*rec = (struct apmu_rec_long_wait){
		.task = apmu_task_field(task),
		.running = apmu_task_field(current),
		.wait_ns = now_ns - wait->since_ns,
		.irq = wait->irq,
		.window_ns = apmu_clamp_u32(window_ns),
		.rival = long_wait_rival(wait)->task,
	};
}

static bool long_wait_write(struct apmu_lane *lane, struct apmu_long_wait *wait,
			    struct task_struct *task, u64 now_ns, u64 window_ns)
{
	u16 flags = wait->flags | (apmu_task_state(task) ? APMU_LONG_ASLEEP : 0);
	struct apmu_rec_long_wait rec;

	long_wait_fill(&rec, wait, task, now_ns, window_ns);
	apmu_task_name(lane, task, now_ns);
	apmu_task_name(lane, current, now_ns);
	/* If this record is lost, the next must speak for its time too. */
	if (!apmu_lane_write(lane, now_ns, APMU_REC_LONG_WAIT, flags, &rec.head, sizeof(rec), 0))
		return false;
	memset(wait->rivals, 0, sizeof(wait->rivals));
	wait->recorded = true;
	return true;
}

/* Nothing else may tell of this wait, or name its rival. */
static void long_wait_miss(struct apmu_lane *lane, const struct apmu_long_wait *wait,
			   struct task_struct *task, u64 now_ns, u64 window_ns)
{
	struct apmu_missed_wait missed = { .rival = long_wait_rival(wait)->name, .end_ns = now_ns };

	long_wait_fill(&missed.rec, wait, task, now_ns, window_ns);
	missed.rec.head.arg = wait->flags | (wait->slept ? APMU_LONG_ASLEEP : 0);
	apmu_task_name(lane, task, now_ns);
	apmu_task_displace(lane, missed.rival.tid);
	apmu_ring_miss_wait(&lane->ring, &missed);
}

/* Counts this look against the running task, and returns whether that leads. */
static bool long_wait_vote(struct apmu_long_wait *wait)
{
	struct apmu_rival *rivals = wait->rivals;
	u32 task = apmu_task_field(current);
	unsigned int at = rivals[0].task != task;

	if (rivals[at].task != task || !rivals[at].score) {
		at = rivals[1].score < rivals[0].score;
		rivals[at] = (struct apmu_rival){ task, current->nvcsw };
	}
	apmu_task_describe(&rivals[at].name, current);
	rivals[at].score += rivals[at].sleeps == (u32)current->nvcsw ? SCORE_TIRELESS : 1;
	return rivals[at].score >= rivals[!at].score;
}

/* The sample that follows may have to stand for all the time since the last, so it is chosen. */
bool apmu_long_wait_tell(struct apmu_lane *lane, struct apmu_long_wait *wait,
			 struct task_struct *task, u64 now_ns)
{
	u64 due_ns = max(apmu_config.long_wait_ns, wait->told_ns + wait->told_ns / 4);

	wait->slept |= apmu_task_state(task) != APMU_STATE_RUNNABLE;
	if (!long_wait_vote(wait))
		due_ns += wait->told_ns / 8;
	if (!apmu_config.long_wait_ns || now_ns < wait->since_ns ||
	    now_ns - wait->since_ns < due_ns)
		return false;
	wait->told_ns = now_ns - wait->since_ns;
	apmu_ring_set_urgency(&lane->ring, APMU_URGENT);
	long_wait_write(lane, wait, task, now_ns, 0);
	return true;
}

void apmu_long_wait_end(struct apmu_lane *lane, struct apmu_long_wait *wait,
			struct task_struct *task, u64 now_ns, u64 window_ns)
{
	enum apmu_urgency before = lane->ring.urgency;

	if (wait->since_ns && wait->told_ns && lane->live) {
		wait->flags |= APMU_LONG_OVER;
		apmu_ring_set_urgency(&lane->ring, APMU_VITAL);
		if (!wait->recorded || !long_wait_write(lane, wait, task, now_ns, window_ns))
			long_wait_miss(lane, wait, task, now_ns, window_ns);
		apmu_ring_set_urgency(&lane->ring, before);
	}
	wait->since_ns = 0;
}
