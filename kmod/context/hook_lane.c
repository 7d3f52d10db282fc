// SPDX-License-Identifier: GPL-2.0
#include <linux/hardirq.h>

#include "base/config.h"
#include "context/hook_lane.h"

enum hook_user {
	HOOK_FREE,
	HOOK_PLAIN,
	HOOK_NMI,
};

static DEFINE_PER_CPU(enum hook_user, hook_users);
static atomic_t nr_unseen;

void notrace apmu_hook_lose(unsigned int events)
{
	atomic_add(events, &nr_unseen);
}

static void hook_mark_unseen(struct apmu_ring *ring)
{
	u32 *lost = &ring->lost[APMU_LOSS_OTHER];

	if (likely(!atomic_read(&nr_unseen)))
		return;
	*lost = apmu_clamp_u32((u64)*lost + (u32)atomic_xchg(&nr_unseen, 0));
	ring->dropping = true;
	ring->limit = ring->next;
}

/* Masking IRQs has tracepoints too, hence the raw calls. */
bool notrace apmu_hook_enter(struct apmu_hook *hook)
{
	enum hook_user user = in_nmi() ? HOOK_NMI : HOOK_PLAIN, present;

	raw_local_irq_save(hook->irq_flags);
	hook->lane = raw_cpu_ptr(&apmu_hook_lane);
	present = raw_cpu_read(hook_users);
	if (present || !READ_ONCE(hook->lane->live) || !cpu_online(raw_smp_processor_id())) {
		/* What a hook itself sets off is no event of the system's. */
		if (present && present != user)
			apmu_hook_lose(1);
		raw_local_irq_restore(hook->irq_flags);
		return false;
	}
	raw_cpu_write(hook_users, user);
	barrier();
	hook_mark_unseen(&hook->lane->ring);
	hook->now_ns = apmu_now();
	return true;
}

void notrace apmu_hook_leave(struct apmu_hook *hook)
{
	barrier();
	raw_cpu_write(hook_users, HOOK_FREE);
	raw_local_irq_restore(hook->irq_flags);
}

bool notrace apmu_hook_enter_for(struct apmu_hook *hook, struct task_struct *task)
{
	if (!apmu_hook_enter(hook))
		return false;
	if (apmu_task_name(hook->lane, task, hook->now_ns) & APMU_TASK_TARGET)
		return true;
	apmu_hook_leave(hook);
	return false;
}

void apmu_hooks_finish(void)
{
	if (apmu_config.record & APMU_RECORD_HOOKS)
		hook_mark_unseen(&per_cpu(apmu_hook_lane, apmu_cpu_from(0)).ring);
}
