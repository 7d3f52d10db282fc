// SPDX-License-Identifier: GPL-2.0
#include "base/config.h"
#include "base/state.h"
#include "base/tracepoint.h"
#include "context/hook_lane.h"
#include "context/stack.h"
#include "hooks/syscall.h"

static struct apmu_syscalls wanted_calls;

/* Printing a call takes calls, so the reader's own are left out. */
static pid_t reader;

/* Returns the record's arg, or a negative number if the call is not wanted. */
static int syscall_filter(long number)
{
	enum apmu_abi abi = apmu_syscall_abi(current);

	if (number < 0 || number >= APMU_MAX_SYSCALLS || current->tgid == reader ||
	    !(wanted_calls.numbers[abi][number / 64] & BIT_ULL(number % 64)))
		return -1;
	return number | (abi == APMU_ABI_ARM32 ? APMU_SYSCALL_ARM32 : 0);
}

static void syscall_entered(void *data, struct pt_regs *regs, long number)
{
	struct apmu_rec_syscall_entry rec = { .task = apmu_task_field(current) };
	unsigned long args[ARRAY_SIZE(rec.args)];
	int arg = syscall_filter(number);
	struct apmu_hook hook;
	u32 attached = 0;
	unsigned int i;

	if (arg < 0 || !apmu_hook_enter_for(&hook, current))
		return;
	syscall_get_arguments(current, regs, args);
	for (i = 0; i < ARRAY_SIZE(args); i++)
		rec.args[i] = arg & APMU_SYSCALL_ARM32 ? (u32)args[i] : args[i];
	if (apmu_config.record & APMU_RECORD_POINT_STACK)
		attached = apmu_stack_capture(hook.lane, regs, hook.now_ns);
	apmu_hook_write(&hook, APMU_REC_SYSCALL_ENTRY, arg, &rec, attached);
	apmu_hook_leave(&hook);
}

static void syscall_left(void *data, struct pt_regs *regs, long result)
{
	struct apmu_rec_syscall_exit rec = { .task = apmu_task_field(current) };
	int arg = syscall_filter(syscall_get_nr(current, regs));
	struct apmu_hook hook;

	if (arg < 0 || !apmu_hook_enter_for(&hook, current))
		return;
	rec.result = arg & APMU_SYSCALL_ARM32 ? (s32)result : result;
	apmu_hook_write(&hook, APMU_REC_SYSCALL_EXIT, arg, &rec, 0);
	apmu_hook_leave(&hook);
}

static struct apmu_tracepoint syscall_tracepoints[] = {
	APMU_HOOK(sys_enter, syscall_entered, APMU_RECORD_SYSCALLS),
	APMU_HOOK(sys_exit, syscall_left, APMU_RECORD_SYSCALLS),
	{}
};

void apmu_syscalls_choose(struct apmu_config *config)
{
	memset(&wanted_calls, 0, sizeof(wanted_calls));
	if (config->record & APMU_RECORD_SYSCALLS &&
	    !apmu_tracepoints_find(syscall_tracepoints))
		config->record &= ~APMU_RECORD_SYSCALLS;
}

int apmu_syscalls_select(const struct apmu_syscalls *request)
{
	if (!apmu_session_is(APMU_SESSION_READY))
		return -EINVAL;
	if (!(apmu_config.record & APMU_RECORD_SYSCALLS))
		return -EOPNOTSUPP;
	wanted_calls = *request;
	reader = current->tgid;
	return 0;
}

int apmu_syscalls_start(void)
{
	return apmu_tracepoints_attach(syscall_tracepoints);
}

void apmu_syscalls_stop(void)
{
	apmu_tracepoints_detach(syscall_tracepoints);
}
