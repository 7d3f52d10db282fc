// SPDX-License-Identifier: GPL-2.0
#include "render/text/advice_text.h"

#include "base/mem.h"
#include "render/text/incident_text.h"

/* A profile sees neither a sleep nor, without NMIs, the inside of a handler. */
static char *advice_text_own_work(const struct part *main)
{
	if (main->asleep)
		return mem_printf("shorten the sleep in %s, or leave it to another thread",
				  incident_text_function(main));
	if (main->phase == PHASE_HANDLER)
		return mem_strdup("move the slow part of the handler to an IRQ thread");
	return mem_printf("profile %s with 'pmuread record -a -g', and defer the slow part",
			  main->cause == CAUSE_SLOW_PEER ? main->culprit : "it");
}

static char *advice_text_shorten(const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	const char *function = incident_text_function(main);

	if (main->holder.comm)
		return mem_printf(main->asleep ? "have %s let go of the lock before it sleeps" :
						 "have %s hold the lock for less time", main->holder.comm);
	if (main->cause == CAUSE_OWN_WORK || main->cause == CAUSE_SLOW_PEER || main->asleep)
		return advice_text_own_work(main);
	if (incident->cause == CAUSE_SOFTIRQ)
		return mem_printf("move the slow part of %s() to a workqueue", function);
	return mem_printf("shorten or split that section of %s()", function);
}

char *advice_text(const struct incident *incident, enum remedy remedy)
{
	static const char *const fixed[] = {
		[REMEDY_MOVE_IRQ] = "move the IRQ to another CPU, whose tasks will then wait for it",
		[REMEDY_MOVE_TASK] = "move the task to another CPU, whose tasks will then share it",
		[REMEDY_MOVE_BOTH] =
			"move the IRQ and its task to another CPU, whose tasks will then wait for them",
		[REMEDY_THREAD_HANDLER] = "give that handler a thread, or boot with threadirqs",
		[REMEDY_PREEMPT_KERNEL] = "call cond_resched() there, or build with CONFIG_PREEMPT",
		[REMEDY_QUIET_CONSOLE] = "keep messages off the console; dmesg will still have them",
		[REMEDY_LIMIT_IDLE] = "stay out of that idle state, which costs power",
		[REMEDY_STAY_AWAKE] = "the kernel lists no such state, so see what the firmware does in idle",
		[REMEDY_FAST_GOVERNOR] = "keep the clock up, which costs power",
		[REMEDY_LIFT_CLOCK] = "lift the clock's limit, unless heat has set it",
		[REMEDY_ASK_FIRMWARE] = "look at what the secure firmware does then",
		[REMEDY_FIND_HOG] = "find the real-time tasks that hardly sleep, with 'pmuread sched'",
		[REMEDY_LEAVE_WORKQUEUE] =
			"a kworker is a normal task: have the driver use an IRQ thread, which has a priority",
		[REMEDY_OWN_WORKQUEUE] = "give the slow item, or the urgent one, a workqueue of its own",
		[REMEDY_LIFT_QUOTA] = "lift the quota; the group can then take CPU time from all others",
		[REMEDY_ESCAPE_QUOTA] =
			"make the task real-time, which has no quota; it will then hold up all normal tasks",
		[REMEDY_DEFER_IO] =
			"answer first, and leave the disk to another thread; a power cut may then lose more",
		[REMEDY_LOCK_MEMORY] = "have it call mlockall(), which leaves the others less memory",
		[REMEDY_PREALLOCATE] =
			"have it take its memory at the start, and lock it; or keep more free",
		[REMEDY_ASK_DEVICE] =
			"see why the device takes so long, or do not wait for it in this task",
		[REMEDY_LOOK_AT_SLEEP] =
			"a kernel with tracepoints tells who ends a sleep; see 'pmuread doctor'",
		[REMEDY_LOOK_AT_JOB] = "see where its job sleeps",
		[REMEDY_LOOK_CLOSER] = "latency mode would tell",
		[REMEDY_LOOK_OUTSIDE] =
			"a lower --threshold samples more finely; else suspect firmware or a hypervisor",
	};
	const struct part *main = incident_main(incident);
	const char *rival = main->task.comm;

	switch (remedy) {
	case REMEDY_RAISE_VICTIM:
	case REMEDY_RAISE_PATH:
		return mem_printf("raise %s%s above %s, which will then wait instead%s", main->who.comm,
				  remedy == REMEDY_RAISE_PATH ? " and the others on its path" : "", rival,
				  prio_is_realtime(main->who.prio) ? "" : ", as will all normal tasks");
	case REMEDY_INHERIT:
		return mem_printf("make the lock %s, which lends its priority",
				  main->lock == APMU_LOCK_FUTEX ? "PTHREAD_PRIO_INHERIT" : "an rt_mutex");
	case REMEDY_LOWER_RIVAL:
		return mem_printf("lower %s, if it can afford to wait for those that it holds up",
				  rival);
	case REMEDY_RAISE_HOLDER:
		return mem_printf("raise %s above %s; all its work will then hold up lower tasks",
				  main->holder.comm, rival);
	case REMEDY_TAME_HOG:
		return mem_printf("have %s sleep now and then, or make it a normal task, which may wait",
				  rival);
	case REMEDY_SHORTEN:
		return advice_text_shorten(incident);
	default:
		return mem_strdup(fixed[remedy]);
	}
}

const char *advice_text_lasting(enum remedy remedy)
{
	switch (remedy) {
	case REMEDY_RAISE_VICTIM:
	case REMEDY_RAISE_PATH:
	case REMEDY_ESCAPE_QUOTA:
	case REMEDY_LOWER_RIVAL:
	case REMEDY_RAISE_HOLDER:
	case REMEDY_TAME_HOG:
	case REMEDY_MOVE_TASK:
	case REMEDY_MOVE_BOTH:
		return "To make it last, run it each time that the task starts, with its PID.";
	case REMEDY_MOVE_IRQ:
	case REMEDY_QUIET_CONSOLE:
	case REMEDY_LIMIT_IDLE:
	case REMEDY_FAST_GOVERNOR:
	case REMEDY_LIFT_CLOCK:
		return "To make it last, run it at each boot.";
	case REMEDY_LIFT_QUOTA:
		return "To make it last, change CPUQuota= in its unit, or its container's limit.";
	default:
		return NULL;
	}
}
