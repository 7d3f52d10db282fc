// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "base/config.h"
#include "base/regs.h"
#include "base/tracepoint.h"
#include "context/futex.h"
#include "context/lock_owner.h"
#include "context/stack.h"
#include "hooks/lock.h"
#include "hooks/switch_perf.h"

/* The flags of contention_begin, which older kernels' headers lack. */
#define CONTENTION_SPIN		BIT(0)
#define CONTENTION_READ_WRITE	(BIT(1) | BIT(2))
#define CONTENTION_RT		BIT(3)
#define CONTENTION_PERCPU	BIT(4)
#define CONTENTION_MUTEX	BIT(5)

static void lock_write_begin(struct apmu_hook *hook, struct apmu_rec_wait_begin *rec, u16 arg,
			     struct task_struct *holder, u32 attached)
{
	if (holder) {
		apmu_task_name(hook->lane, holder, hook->now_ns);
		rec->holder = apmu_task_field(holder);
	}
	apmu_hook_write(hook, APMU_REC_WAIT_BEGIN, arg, rec, attached);
}

static enum apmu_lock_kind lock_kind(unsigned int flags)
{
	if (flags & CONTENTION_MUTEX)
		return APMU_LOCK_MUTEX;
	if (flags & CONTENTION_PERCPU)
		return APMU_LOCK_PERCPU_RWSEM;
	if (flags & CONTENTION_SPIN)
		return flags & CONTENTION_READ_WRITE ? APMU_LOCK_RWLOCK : APMU_LOCK_SPINLOCK;
	if (flags & CONTENTION_READ_WRITE)
		return APMU_LOCK_RWSEM;
	return flags & CONTENTION_RT ? APMU_LOCK_RT_MUTEX : APMU_LOCK_SEMAPHORE;
}

/* Context: any, as is the next. */
static void lock_begin_traced(void *data, void *lock, unsigned int flags)
{
	struct apmu_rec_wait_begin rec = {
		.task = apmu_task_field(current), .lock = (unsigned long)lock,
	};
	enum apmu_lock_kind kind = lock_kind(flags);
	struct apmu_hook hook;

	if (!apmu_hook_enter_for(&hook, current))
		return;
	lock_write_begin(&hook, &rec, kind, apmu_owner_of(kind, (unsigned long)lock),
			 apmu_stack_capture_kernel(hook.lane, NULL));
	apmu_hook_leave(&hook);
}

static void lock_end_traced(void *data, void *lock, int result)
{
	struct apmu_rec_wait_end rec = {
		.task = apmu_task_field(current), .lock = (unsigned long)lock,
	};
	struct apmu_hook hook;

	if (!apmu_hook_enter_for(&hook, current))
		return;
	apmu_hook_write(&hook, APMU_REC_WAIT_END, 0, &rec, 0);
	apmu_hook_leave(&hook);
}

void apmu_lock_write_futex(struct apmu_hook *hook, struct task_struct *task, u16 flags)
{
	struct apmu_rec_wait_begin rec = { .task = apmu_task_field(task) };
	struct pt_regs regs;

	/* Another task may exit, and lose its stack, at any moment. */
	if (copy_from_kernel_nofault(&regs, task_pt_regs(task), sizeof(regs)))
		return;
	flags |= apmu_futex_read_call(&rec, task, &regs);
	lock_write_begin(hook, &rec, APMU_LOCK_FUTEX | flags, apmu_futex_holder(task, &rec),
			 apmu_stack_capture_user(hook->lane, task, &regs, hook->now_ns));
}

/* Only symbols can tell a semaphore from any other sleep, so the reader sorts them. */
void apmu_lock_write_sleep(struct apmu_hook *hook, struct task_struct *task, u16 flags)
{
	struct apmu_rec_wait_begin rec = { .task = apmu_task_field(task) };
	struct apmu_owner owner = {};

	apmu_owner_find(task, &owner);
	rec.lock = owner.lock;
	lock_write_begin(hook, &rec, owner.kind | flags, owner.task,
			 task == current ? apmu_stack_capture_kernel(hook->lane, NULL) :
					   apmu_stack_capture_stopped(hook->lane, task));
}

/* Context: the scheduler, IRQs off, runqueue lock held; the old task is still current. */
static void lock_switching(void)
{
	struct apmu_hook hook;
	bool futex;

	if (apmu_task_queued(current) || is_idle_task(current) ||
	    task_state_index(current) > APMU_STATE_BLOCKED)
		return;
	futex = apmu_futex_is_called(current) && task_state_index(current) != APMU_STATE_BLOCKED;
	if ((!futex && apmu_config.record & APMU_RECORD_CONTENTION) ||
	    !apmu_hook_enter_for(&hook, current))
		return;
	if (futex)
		apmu_lock_write_futex(&hook, current, APMU_WAIT_UNTIL_RUN);
	else
		apmu_lock_write_sleep(&hook, current, APMU_WAIT_UNTIL_RUN);
	apmu_hook_leave(&hook);
}

static void lock_switch_traced(APMU_PARAMETERS(sched_switch))
{
	lock_switching();
}

static void lock_switch_counted(struct perf_event *event, struct perf_sample_data *data,
				struct pt_regs *regs)
{
	lock_switching();
}

/* Under an interrupt it is a time-out, and the current task has no part in it. */
static void lock_waking(void *data, struct task_struct *task)
{
	struct apmu_rec_wake rec = {
		.task = apmu_task_field(task), .waker = apmu_task_field(current),
	};
	struct apmu_hook hook;

	if (!in_task() || !apmu_hook_enter_for(&hook, task))
		return;
	apmu_task_name(hook.lane, current, hook.now_ns);
	apmu_hook_write(&hook, APMU_REC_WAIT_WAKE, task_cpu(task), &rec, 0);
	apmu_hook_leave(&hook);
}

static struct apmu_tracepoint contention_tracepoints[] = {
	APMU_HOOK(contention_begin, lock_begin_traced, APMU_RECORD_CONTENTION),
	APMU_HOOK(contention_end, lock_end_traced, APMU_RECORD_CONTENTION),
	{}
};

static struct apmu_tracepoint sleep_tracepoints[] = {
	APMU_HOOK(sched_switch, lock_switch_traced, APMU_RECORD_LOCKS),
	APMU_HOOK(sched_waking, lock_waking, APMU_RECORD_LOCKS),
	{}
};

static bool lock_uses(const struct apmu_config *config, enum apmu_source source)
{
	return config->record & APMU_RECORD_LOCKS && config->switch_source == source;
}

void apmu_lock_choose(struct apmu_config *config)
{
	bool traced = lock_uses(config, APMU_SOURCE_TRACEPOINT) &&
		      apmu_tracepoints_find(sleep_tracepoints);

	if (!traced || !apmu_tracepoints_find(contention_tracepoints))
		config->record &= ~APMU_RECORD_CONTENTION;
	if (traced || lock_uses(config, APMU_SOURCE_PERF) || !(config->record & APMU_RECORD_LOCKS))
		config->record &= ~APMU_RECORD_LOCK_POLL;
}

int apmu_lock_start(void)
{
	if (apmu_config.record & APMU_RECORD_LOCK_POLL)
		return apmu_lock_poll_start();
	if (lock_uses(&apmu_config, APMU_SOURCE_PERF))
		return apmu_perf_hook_switches(lock_switch_counted);
	if (!lock_uses(&apmu_config, APMU_SOURCE_TRACEPOINT))
		return 0;
	return apmu_tracepoints_attach(sleep_tracepoints) ?:
	       apmu_tracepoints_attach(contention_tracepoints);
}

void apmu_lock_stop(void)
{
	apmu_lock_poll_stop();
	apmu_tracepoints_detach(contention_tracepoints);
	apmu_tracepoints_detach(sleep_tracepoints);
}
