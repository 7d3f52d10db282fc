// SPDX-License-Identifier: GPL-2.0
#include "base/config.h"
#include "base/state.h"
#include "context/awaited_io.h"
#include "context/futex.h"
#include "context/maps.h"
#include "context/sleep.h"
#include "context/stack.h"

struct apmu_owner apmu_sleep_holder(struct task_struct *task, const struct apmu_sleep *sleep)
{
	struct apmu_owner owner = {};

	if (sleep->kind == APMU_LOCK_FUTEX)
		owner = (struct apmu_owner){
			APMU_LOCK_FUTEX, sleep->wait.lock, apmu_futex_holder(task, &sleep->wait)
		};
	else if (task_state_index(task) == APMU_STATE_BLOCKED && !task->in_iowait)
		apmu_owner_find(task, &owner);
	return owner;
}

/* Fills in @rec and @sleep, and returns the record's arg. @user may be NULL. */
static u16 sleep_describe(struct apmu_lane *lane, struct task_struct *task, struct pt_regs *user,
			  struct apmu_rec_sleep *rec, struct apmu_sleep *sleep, u64 now_ns)
{
	u32 number = user ? apmu_regs_syscall(task) : U32_MAX;
	u16 arg = task->in_iowait ? APMU_WAIT_IO : 0;
	struct apmu_owner owner;

	*sleep = (struct apmu_sleep){ .wait.task = apmu_task_field(task) };
	*rec = (struct apmu_rec_sleep){ .syscall = APMU_NO_SYSCALL };
	apmu_task_name(lane, task, now_ns);
	if (number <= APMU_SYSCALL_NUMBER) {
		rec->syscall = number | (apmu_syscall_abi(task) == APMU_ABI_ARM32 ? APMU_SYSCALL_ARM32 : 0);
		arg |= apmu_futex_read_call(&sleep->wait, task, user);
		if (task_state_index(task) != APMU_STATE_BLOCKED && apmu_futex_is_called(task))
			sleep->kind = APMU_LOCK_FUTEX;
	}
	if (task->in_iowait && apmu_looks_follow())
		apmu_awaited_io_write(lane, task, rec->syscall, sleep->wait.lock, now_ns);
	owner = apmu_sleep_holder(task, sleep);
	sleep->kind = owner.kind;
	sleep->wait.lock = owner.lock;
	if (owner.task) {
		apmu_task_name(lane, owner.task, now_ns);
		sleep->wait.holder = APMU_TASK(owner.task->pid, owner.task->normal_prio);
	}
	rec->wait = sleep->wait;
	return arg | owner.kind;
}

void apmu_sleep_leaving(struct apmu_lane *lane, struct pt_regs *regs)
{
	struct apmu_rec_sleep rec;
	struct apmu_sleep sleep;
	struct pt_regs *user;
	u32 attached;
	u64 now_ns;
	u16 arg;

	if (is_idle_task(current) || apmu_task_queued(current) || apmu_current_is_reader() ||
	    task_state_index(current) > APMU_STATE_BLOCKED)
		return;
	now_ns = apmu_now();
	user = apmu_stack_user_regs();
	arg = sleep_describe(lane, current, user, &rec, &sleep, now_ns);
	attached = sleep.kind == APMU_LOCK_FUTEX ? apmu_stack_capture_user(lane, current, user, now_ns) :
						   apmu_stack_capture(lane, regs, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_SLEEP, arg, &rec.wait.head, sizeof(rec), attached);
}

#if defined(CONFIG_ARM64) && !defined(CONFIG_PERF_EVENTS)

void apmu_sleep_found(struct apmu_lane *lane, struct task_struct *task, struct apmu_sleep *sleep,
		      u64 now_ns)
{
	struct mm_struct *mm = apmu_task_user_mm(task);
	struct apmu_rec_sleep rec;
	struct pt_regs user;
	u32 attached = 0;
	u16 arg;

	if (mm && (copy_from_kernel_nofault(&user, task_pt_regs(task), sizeof(user)) ||
		   !user_mode(&user)))
		mm = NULL;
	arg = sleep_describe(lane, task, mm ? &user : NULL, &rec, sleep, now_ns);
	if (sleep->kind != APMU_LOCK_FUTEX)
		attached = apmu_stack_capture_stopped(lane, task);
	if (mm)
		attached += apmu_stack_walk_stopped_user(lane->scratch + attached, task, mm, &user,
							 apmu_maps_space_of(lane, task, now_ns));
	apmu_lane_write(lane, now_ns, APMU_REC_SLEEP, arg | APMU_WAIT_FOUND, &rec.wait.head, sizeof(rec),
			attached);
}

#endif
