// SPDX-License-Identifier: GPL-2.0
#include "base/config.h"
#include "context/running.h"

void apmu_running_switch(struct apmu_lane *lane, u64 now_ns, u16 arg, u32 prev, u32 next,
			 u32 attached)
{
	struct apmu_rec_switch *rec;

	rec = apmu_ring_begin(&lane->ring, now_ns, APMU_REC_SWITCH, arg, sizeof(*rec), attached,
			      APMU_LOSS_SWITCHES);
	if (unlikely(!rec))
		return;
	rec->prev = prev;
	rec->next = next;
	apmu_lane_commit(lane, rec, sizeof(*rec), attached);
}

static void running_complete_switch(struct apmu_lane *lane)
{
	/* Else only a routine job has come between, and its summary tells of that. */
	if (APMU_TASK_TID(lane->leaving.prev) != current->pid) {
		apmu_task_name(lane, current, lane->leaving.time_ns);
		apmu_running_switch(lane, lane->leaving.time_ns, lane->leaving.arg, lane->leaving.prev,
				    apmu_task_field(current), lane->leaving.attached);
	}
	WRITE_ONCE(lane->leaving.open, false);
}

static u32 running_runtime(const struct task_struct *task)
{
	return READ_ONCE(task->se.sum_exec_runtime) / APMU_RUNTIME_NS ?: 1;
}

/* The task last noticed may have been freed since, so its number has to lead to it. */
static u32 running_prev_runtime(const struct apmu_lane *lane)
{
	const struct task_struct *prev = lane->seen_tid ? apmu_task_find(lane->seen_tid) : NULL;

	return prev && prev == lane->seen_task ? running_runtime(prev) : 0;
}

static void running_infer(struct apmu_lane *lane, u64 now_ns)
{
	struct apmu_rec_running *rec;

	apmu_task_name(lane, current, now_ns);
	rec = apmu_ring_begin(&lane->ring, now_ns, APMU_REC_RUNNING, 0, sizeof(*rec), 0,
			      APMU_LOSS_SWITCHES);
	if (!rec)
		return;
	rec->task = apmu_task_field(current);
	rec->switches = apmu_task_switches(current);
	rec->window_ns = lane->seen_ns ? apmu_clamp_u32(now_ns - lane->seen_ns) : 0;
	rec->sleeps = current->nvcsw;
	rec->runtime = running_runtime(current);
	rec->prev_runtime = running_prev_runtime(lane);
	apmu_ring_commit(&lane->ring, sizeof(*rec));
}

/* The slow half of apmu_running_notice(). */
noinline void apmu_running_noticed(struct apmu_lane *lane, u64 now_ns)
{
	if (lane->leaving.open)
		running_complete_switch(lane);
	else if (apmu_config.switch_source == APMU_SOURCE_INFERRED)
		running_infer(lane, now_ns);
	lane->seen_task = current;
	lane->seen_tid = current->pid;
	lane->seen_switches = apmu_task_switches(current);
}

void apmu_running_notice(struct apmu_lane *lane, u64 now_ns)
{
	apmu_running_notice_inline(lane, now_ns);
}
