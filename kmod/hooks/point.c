// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "base/config.h"
#include "base/state.h"
#include "base/tracepoint.h"
#include "context/hook_lane.h"
#include "context/stack.h"
#include "hooks/kprobe.h"
#include "hooks/point.h"
#include "hooks/syscall.h"

struct point {
	struct apmu_tracepoint traced[2];	/* a table of one */
	struct module *owner;
	u16 syscalls[APMU_NR_ABIS];
};

static struct point points[APMU_MAX_POINTS];
static unsigned int nr_points;

u32 apmu_point_stacks(struct apmu_hook *hook, struct pt_regs *regs)
{
	if (!(apmu_config.record & APMU_RECORD_POINT_STACK))
		return 0;
	return apmu_stack_capture(hook->lane, regs, hook->now_ns);
}

void apmu_point_write(struct apmu_hook *hook, unsigned int index, unsigned long caller,
		      u32 attached)
{
	struct apmu_rec_hit rec = { .task = apmu_task_field(current), .caller = caller };

	apmu_hook_write(hook, APMU_REC_HIT, index, &rec, attached);
}

/*
 * Serves every tracepoint: a function may ignore the arguments that it is passed.
 * Context: any, preemption off.
 */
static void notrace point_traced(void *data)
{
	struct point *point = container_of(data, struct point, traced[0]);
	struct apmu_hook hook;
	u64 frames[2] = {};

	if (!apmu_hook_enter_for(&hook, current))
		return;
	/* The first frame is the tracepoint's loop over its hooks. */
	apmu_stack_list(NULL, frames, ARRAY_SIZE(frames));
	apmu_point_write(&hook, point - points, frames[1], apmu_point_stacks(&hook, NULL));
	apmu_hook_leave(&hook);
}

static void notrace point_syscall_traced(void *data, struct pt_regs *regs, long unused)
{
	struct point *point = container_of(data, struct point, traced[0]);

	if (syscall_get_nr(current, regs) == point->syscalls[apmu_syscall_abi(current)])
		point_traced(data);
}

static int point_find_tracepoint(struct point *point, const char *name, void *hook)
{
	point->traced[0].hook = hook;
	return apmu_tracepoint_get(point->traced, name, &point->owner);
}

static int point_find(struct point *point, const struct apmu_point *request)
{
	switch (request->kind) {
	case APMU_POINT_TRACEPOINT:
		/* Control-flow integrity wants a hook of each tracepoint's own type. */
		if (APMU_HAS_CFI)
			return -ENOEXEC;
		return point_find_tracepoint(point, request->name, point_traced);
	case APMU_POINT_SYSCALL_ENTRY:
		return point_find_tracepoint(point, "sys_enter",
					     APMU_CHECKED_HOOK(sys_enter, point_syscall_traced));
	case APMU_POINT_SYSCALL_EXIT:
		return point_find_tracepoint(point, "sys_exit",
					     APMU_CHECKED_HOOK(sys_exit, point_syscall_traced));
	case APMU_POINT_KPROBE:
		return apmu_kprobe_use(request->name, point - points);
	}
	return -EINVAL;
}

int apmu_point_add(const struct apmu_point *request)
{
	struct point *point = &points[nr_points];
	int err;

	if (!apmu_session_is(APMU_SESSION_READY) || !(apmu_config.record & APMU_RECORD_POINTS) ||
	    !memchr(request->name, '\0', sizeof(request->name)))
		return -EINVAL;
	if (nr_points == APMU_MAX_POINTS)
		return -ENOSPC;
	memset(point, 0, sizeof(*point));
	memcpy(point->syscalls, request->syscalls, sizeof(point->syscalls));
	err = point_find(point, request);
	if (!err)
		nr_points++;
	return err;
}

int apmu_points_start(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < nr_points; i++) {
		err = apmu_tracepoints_attach(points[i].traced);
		if (err)
			return err;
	}
	return apmu_kprobes_start();
}

void apmu_points_stop(void)
{
	unsigned int i;

	for (i = 0; i < nr_points; i++)
		apmu_tracepoints_detach(points[i].traced);
	apmu_kprobes_stop();
}

void apmu_points_release(void)
{
	while (nr_points)
		module_put(points[--nr_points].owner);
	apmu_kprobes_release();
}
