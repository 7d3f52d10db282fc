// SPDX-License-Identifier: GPL-2.0
/* What explains an open response: long waits, samples and locks; and what a loss undoes. */
#include "analysis/latency/latency_state.h"
#include "base/clock.h"
#include "base/order.h"

/* The module tells of a long wait again within a quarter of its length, at a look. */
#define TELL_SLACK_NS	(30 * NS_PER_MS)

static bool chase_is_wait(const struct chase *chase, const struct event_long_wait *wait)
{
	const struct incident *incident = &chase->incident;

	if (wait->flags & APMU_LONG_THREAD)
		return incident->thread.comm && incident->thread.tid == wait->task.tid;
	return chase->task_waiting && chase->phase == PHASE_TASK_WAIT &&
	       incident->task.tid == wait->task.tid;
}

/* The chase that has followed the wait from its start. Those that began in its midst go. */
static struct chase *latency_wait_chase(struct latency *latency, const struct event *event)
{
	const struct event_long_wait *wait = &event->long_wait;
	uint64_t start_ns = event->time_ns - min_u64(wait->wait_ns, event->time_ns);
	bool whole = latency->lost_ns < start_ns && !(wait->flags & APMU_LONG_EARLIER);
	struct chase *chase, *found = NULL;

	for_each_chase(chase, latency) {
		bool over = chase->lingering ||
			    (wait->flags & APMU_LONG_THREAD && chase->phase == PHASE_TASK_WAIT);

		if (!chase_is_wait(chase, wait))
			continue;
		if (!whole && chase->incident.start_ns > start_ns + BLACKOUT_BREAK_NS &&
		    (wait->flags & APMU_LONG_THREAD || !(wait->flags & APMU_LONG_OVER)))
			latency_drop(latency, chase);
		else if (!over && (!chase->cut_until_ns ||
				   chase->at_ns + setup_probe_ns(&latency->model->setup) >= start_ns))
			found = found && found->cut_until_ns ? found : chase;
	}
	return found;
}

static bool latency_irq_leads_to(const struct latency *latency, int32_t tid)
{
	const struct line *line;

	dict_for_each(line, &latency->lines)
		if (line->choices && line->woke.comm && line->woke.tid == tid)
			return true;
	return false;
}

/* A real-time task that gives way to a normal one is throttled, perhaps for its own greed. */
static bool latency_minds_wait(struct latency *latency, const struct event *event,
			       const struct task *task)
{
	const struct actor *hog = turns_hog(&latency_cpu(latency, event->cpu)->turns);

	if (!latency_task_matters(latency, task) ||
	    (latency->options.irqs.count && !latency->options.tasks.count &&
	     !latency_irq_leads_to(latency, task->tid)))
		return false;
	return !(event->long_wait.flags & APMU_LONG_PREEMPTED) || latency->options.tasks.count ||
	       prio_is_realtime(event->task->prio) || (hog && hog->tid != task->tid);
}

static struct chase *latency_open_wait(struct latency *latency, const struct event *event)
{
	const struct event_long_wait *wait = &event->long_wait;
	const struct task *task = model_task(latency->model, event->cpu, wait->task.tid);
	uint64_t start_ns = event->time_ns - min_u64(wait->wait_ns, event->time_ns);
	bool thread = wait->flags & APMU_LONG_THREAD;
	struct chase *chase;

	if (thread ? latency->lost_ns < start_ns && !(wait->flags & APMU_LONG_EARLIER) :
		     !latency_minds_wait(latency, event, task))
		return NULL;
	chase = latency_open(latency, thread ? PHASE_THREAD_WAIT : PHASE_TASK_WAIT, event->cpu,
			     start_ns);
	if (!chase)
		return NULL;
	chase->incident.began_earlier = wait->flags & APMU_LONG_EARLIER;
	chase->preempted = wait->flags & APMU_LONG_PREEMPTED;
	if (thread) {
		chase_set_irq(chase, latency_line(latency, wait->irq));
		chase->incident.thread = actor_of(task);
	} else {
		latency_set_task(latency, chase, task, event->cpu);
		chase->incident.about_task = true;
		chase->incident.error_ns = setup_probe_ns(&latency->model->setup);
	}
	return chase;
}

void latency_long_wait(struct latency *latency, const struct event *event)
{
	const struct event_long_wait *wait = &event->long_wait;
	struct chase *chase = latency_wait_chase(latency, event);
	const struct actor rival = latency_actor(latency, event, &wait->rival);
	bool over = wait->flags & APMU_LONG_OVER;
	uint64_t error_ns = min_u64(latency_guess_ns(latency, wait->window_ns), event->time_ns);

	/* Its IRQ came again as the session began, and it was still at work on an earlier one. */
	if (chase && !chase->thread_depth && !over && wait->flags & APMU_LONG_EARLIER &&
	    wait->flags & APMU_LONG_WORKING)
		chase->incident.began_earlier = true;
	else if (chase && !chase->cut_until_ns && !(over && chase->bridged))
		return;
	chase = chase ?: over ? NULL : latency_open_wait(latency, event);
	if (!chase)
		return;
	if (wait->flags & APMU_LONG_WORKING && !chase->thread_depth && !over) {
		chase_enter(chase, PHASE_THREAD_RUN);
		chase->thread_depth = 1;
	}
	chase_bridge(chase, event, &rival, event->time_ns - error_ns);
	if (!over)
		return;
	chase->incident.error_ns += error_ns;
	if (wait->flags & APMU_LONG_THREAD)
		latency_work_done(latency, chase, event);
	else
		latency_close(latency, chase);
}

/* Events */

void latency_sample(struct latency *latency, const struct event *event)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	struct chase *chase;

	for_each_chase(chase, latency)
		if (chase->cpu == event->cpu && !chase->lingering && !chase->cut_until_ns)
			chase_sample(chase, latency->model, event,
				     blackout_masked_at(&cpu->blackout, event));
	if (!(event->sample.flags & (APMU_SAMPLE_HARDIRQ | APMU_SAMPLE_SOFTIRQ)) &&
	    latency_task_matters(latency, event->task))
		turns_sample(&cpu->turns, latency->model, event);
}

/* A late sample comes before the interrupt whose counts tell that the time was firmware's. */
void latency_firmware(struct latency *latency, const struct event *entry)
{
	struct chase *chase;

	if (latency_cpu(latency, entry->cpu)->blackout.firmware_end_ns != entry->time_ns)
		return;
	for_each_chase(chase, latency) {
		struct incident *incident = &chase->incident;

		for (size_t i = 0; chase->cpu == entry->cpu && i < incident->nr_parts; i++)
			if (incident->parts[i].outside)
				part_blame_firmware(&incident->parts[i]);
	}
}

void latency_lock_wait(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->lock_wait.task.tid);

	if (chase && chase->thread_depth)
		chase_lock_wait(chase, latency->model, event);
}

/* Whether the module will tell of the chase's end, even with the ring full. */
static bool latency_can_bridge(const struct latency *latency, const struct chase *chase)
{
	return latency->model->setup.config.long_wait_ns && chase->phase >= PHASE_THREAD_WAIT &&
	       (chase->bridged || latency_is_late_already(latency, chase));
}

/* Events are missing, perhaps the end of any open response. */
void latency_forget(struct latency *latency, const struct event *event)
{
	bool lost = event->type == EVENT_LOST;
	struct followed *followed;
	struct chase *chase;

	latency->lost_ns = event->time_ns;
	for_each_chase(chase, latency) {
		if (chase->lingering)
			latency_close(latency, chase);
		else if (!lost || !latency_can_bridge(latency, chase))
			latency_give_up(latency, chase, lost);
		else if (!chase->cut_until_ns)
			chase->cut_until_ns = event->time_ns + TELL_SLACK_NS +
					      (event->time_ns - chase->incident.start_ns) / 2;
	}
	dict_for_each(followed, &latency->followed)
		followed->known = false;
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (!latency->cpus[i] || (event->type == EVENT_LOST && i != event->cpu))
			continue;
		latency_judge_blackout(latency, i);
		blackout_clear(&latency->cpus[i]->blackout);
		latency->cpus[i]->judged_ns = event->time_ns;
	}
}
