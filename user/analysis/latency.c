// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency.h"

#include <stdio.h>
#include <string.h>

#include "analysis/blackout.h"
#include "analysis/chase.h"
#include "analysis/incident_note.h"
#include "analysis/roll_call.h"
#include "analysis/turns.h"
#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"

#define MAX_CHASES	64
#define MAX_FOLLOWED	1024

/* A task that has responded this often is missed if it exits. */
#define STEADY_RESPONSES 5

/* The module tells of a long wait again within a quarter of its length, at a look. */
#define TELL_SLACK_NS	(30 * NS_PER_MS)

/* How long after an IRQ's work a softirq or a wake-up still counts as its doing. */
#define LINGER_NS	50000

/* The vectors that the tick raises: timer, sched, hrtimer and RCU. */
#define TICK_SOFTIRQS	(1U << 1 | 1U << 7 | 1U << 8 | 1U << 9)

struct line {
	uint32_t irq;
	const char *name;	/* as of which the next two hold */
	uint32_t choices;	/* those of the user's that name it, as a mask */
	bool followed;
	bool threaded, timer;
	uint32_t cpu;
	uint64_t count, entered_ns;
	struct actor woke;	/* the task that it last led to */
	uint32_t woke_choices;
};

struct followed {
	int32_t tid;
	uint64_t responses;

	/* As the module last saw it. */
	uint32_t switches, sleeps;
	bool known, asleep;

	uint64_t job_ns;	/* when its timer was last due, with it asleep */
	uint64_t behind_ns, behind_at_ns;	/* how late it last was, and when */
};

struct latency_cpu {
	struct activity activity;
	struct blackout blackout;
	struct turns turns;
	uint64_t expired_ns;	/* the timers due by then have been run */
	uint64_t judged_ns;	/* blackouts up to here have been dealt with */
};

struct latency {
	struct model *model;
	struct latency_options options;
	struct findings findings;
	bool exact_switches;
	struct roll_call irq_roll, task_roll;
	struct dict lines, followed;
	uint64_t lost_ns;	/* when records were last missing */

	/* Of the incidents that the recording carries ready explained. */
	bool as_kept;		/* they are the answer, as no other question was asked */
	size_t nr_replayed;

	struct chase *chases[MAX_CHASES];	/* the first @nr_open, then spares */
	size_t nr_open;
	struct latency_cpu *cpus[APMU_MAX_CPUS];
};

/* Backwards, so that the body may close the chase. */
#define for_each_chase(chase, latency)							\
	for (size_t chase##_i = (latency)->nr_open;					\
	     chase##_i-- && ((chase) = (latency)->chases[chase##_i], true);)

static struct latency_cpu *latency_cpu(struct latency *latency, uint32_t number)
{
	struct latency_cpu **cpu = &latency->cpus[number % APMU_MAX_CPUS];

	if (!*cpu) {
		*cpu = mem_zalloc(sizeof(**cpu));
		(*cpu)->activity.task = actor_of(&latency->model->tasks.unknown);
	}
	return *cpu;
}

static struct line *latency_line(struct latency *latency, uint32_t number)
{
	const struct irq *irq = model_irq(latency->model, number);
	struct line *line = dict_get(&latency->lines, &number);

	if (line->name != irq->name) {
		line->name = irq->name;
		line->choices = choices_of_irq(&latency->options.irqs, number, irq->name);
		line->followed = line->choices ||
				 !(irq->flags & (APMU_IRQ_PER_CPU | APMU_IRQ_OURS));
		latency->irq_roll.found |= line->choices;
	}
	line->threaded = irq->flags & APMU_IRQ_THREADED;
	line->timer = irq->flags & APMU_IRQ_TIMER;
	return line;
}

static bool followed_is_steady(void *item, void *room)
{
	const struct followed *followed = item;

	return followed->responses >= STEADY_RESPONSES && *(size_t *)room && (*(size_t *)room)--;
}

static struct followed *latency_followed(struct latency *latency, int32_t tid)
{
	if (dict_count(&latency->followed) == MAX_FOLLOWED)
		dict_filter(&latency->followed, followed_is_steady, &(size_t){ MAX_FOLLOWED / 2 });
	return dict_get(&latency->followed, &tid);
}

static uint32_t latency_task_choices(struct latency *latency, const struct task *task)
{
	uint32_t choices = choices_of_task(&latency->options.tasks, task->tid, task->pid,
					   task->comm);

	latency->task_roll.found |= choices;
	return choices;
}

/* A normal task waits whenever the CPU is busy, and no one has asked for better. */
static bool latency_task_matters(struct latency *latency, const struct task *task)
{
	if (latency->options.tasks.count)
		return latency_task_choices(latency, task);
	return !(task->flags & APMU_TASK_KTHREAD) && prio_is_realtime(task->prio);
}

static bool latency_only_tasks(const struct latency *latency)
{
	return latency->options.tasks.count && !latency->options.irqs.count;
}

static void latency_list(struct latency *latency, struct incident *incident)
{
	if (findings_add(&latency->findings, incident, &latency->model->names) &&
	    latency->options.on_incident)
		latency->options.on_incident(latency->options.context, incident);
}

/* Kept incidents */

/* Decodes one, and returns whether it answers the question asked. */
static bool latency_load_kept(struct latency *latency, const struct model_incident *kept,
			      struct incident *incident)
{
	const struct latency_options *options = &latency->options;
	const struct actor *task = &incident->task;
	uint32_t irqs = 0, tasks = 0;

	incident_decode(incident, &kept->notes, &latency->model->names);
	if (incident->irq_name)
		irqs = choices_of_irq(&options->irqs, incident->irq, incident->irq_name);
	if (task->comm)
		tasks = choices_of_task(&options->tasks, task->tid, task->tid, task->comm);
	latency->irq_roll.found |= irqs;
	latency->task_roll.found |= tasks;
	return latency->as_kept || (incident->latency_ns >= options->threshold_ns &&
				    (irqs || tasks || !latency_options_choose(options)));
}

static void latency_replay_kept(struct latency *latency, uint64_t before_ns)
{
	const struct model *model = latency->model;
	static struct incident incident;

	while (latency->nr_replayed < model->incidents.count &&
	       model->incidents.items[latency->nr_replayed].told_ns < before_ns)
		if (latency_load_kept(latency, &model->incidents.items[latency->nr_replayed++],
				      &incident))
			latency_list(latency, &incident);
}

/* Whether the recording explains that time already, and from more than it holds. */
static bool latency_is_kept(struct latency *latency, const struct incident *incident)
{
	static struct incident other;

	array_for_each(kept, &latency->model->incidents)
		if (latency->as_kept ||
		    (kept->start_ns < incident->start_ns + incident->latency_ns &&
		     incident->start_ns < kept->told_ns && latency_load_kept(latency, kept, &other)))
			return true;
	return false;
}

static void latency_date(const struct latency *latency, struct incident *incident)
{
	const struct model *model = latency->model;
	uint64_t wall_ns = facts_number(&model->facts, "time.wall_ns");

	incident->told_ns = model->now_ns;
	/* Runs from several boots share no clock. */
	if (wall_ns && !facts_number(&model->facts, "excerpt.runs"))
		incident->wall_ns = wall_ns + incident->start_ns - model->start_ns;
}

static void latency_report(struct latency *latency, struct incident *incident)
{
	if (incident->latency_ns >= latency->findings.threshold_ns) {
		if (latency_is_kept(latency, incident))
			return;
		latency_date(latency, incident);
	}
	latency_list(latency, incident);
}

/* Chases */

static struct chase *latency_open(struct latency *latency, enum phase phase, uint32_t cpu,
				  uint64_t start_ns)
{
	struct chase **chase = &latency->chases[latency->nr_open];

	if (latency->nr_open == MAX_CHASES) {
		latency->findings.abandoned++;
		return NULL;
	}
	latency->nr_open++;
	if (!*chase)
		*chase = mem_zalloc(sizeof(**chase));
	chase_begin(*chase, phase, cpu, start_ns);
	return *chase;
}

static void latency_drop(struct latency *latency, struct chase *chase)
{
	size_t at = 0;

	while (latency->chases[at] != chase)
		at++;
	latency->chases[at] = latency->chases[--latency->nr_open];
	latency->chases[latency->nr_open] = chase;
}

static void latency_catch_up(struct latency *latency, struct chase *chase, uint64_t now_ns)
{
	if (!chase->lingering && !chase->cut_until_ns)
		chase_advance(chase, &latency_cpu(latency, chase->cpu)->activity, now_ns);
}

static uint64_t incident_own_ns(const struct incident *incident)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < incident->nr_parts; i++)
		if (incident->parts[i].phase == PHASE_HANDLER ||
		    incident->parts[i].phase == PHASE_SOFTIRQ)
			ns += incident->parts[i].ns;
	return ns;
}

static bool latency_wants(const struct latency *latency, const struct chase *chase)
{
	const struct incident *incident = &chase->incident;

	if (chase->preempted)
		return incident->latency_ns >= latency->findings.threshold_ns;
	if (incident->about_task || chase->irq_choices)
		return true;
	if (latency_options_choose(&latency->options))
		return false;
	/* A slow handler with no thread or task behind it is a culprit, not a victim. */
	return incident->thread.comm || incident->task.comm ||
	       incident->latency_ns < latency->findings.threshold_ns ||
	       2 * incident_own_ns(incident) < incident->latency_ns;
}

/* A real-time task is passed over only when all such have used up their time. */
static void latency_blame_glutton(struct latency *latency, struct chase *chase)
{
	struct incident *incident = &chase->incident;

	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++) {
		const struct actor *glutton;

		if (part->cause != CAUSE_UNKNOWN || !part->passed_over)
			continue;
		glutton = turns_glutton(&latency_cpu(latency, chase->cpu)->turns);
		if (glutton)
			*part = (struct part){
				part->phase, CAUSE_RT_THROTTLED, glutton->comm, part->ns,
				.task = *glutton,
			};
	}
}

/* An IRQ that is stuck keeps waiting the task that it would have led to. */
static void latency_find_waiter(struct latency *latency, struct chase *chase)
{
	struct incident *incident = &chase->incident;
	const struct line *line = latency_line(latency, incident->irq);

	if (!line->woke_choices || !latency_only_tasks(latency))
		return;
	incident->task = line->woke;
	incident->about_task = true;
	chase->task_choices = line->woke_choices;
}

/* Makes an incident of the chase, and returns whether it is anyone's concern. */
static bool latency_wind_up(struct latency *latency, struct chase *chase)
{
	struct incident *incident = &chase->incident;

	chase_enter(chase, chase->phase);
	latency_blame_glutton(latency, chase);
	if (incident->thread.comm && !incident->task.comm &&
	    (chase->bridged || incident_is_lower_bound(incident)))
		latency_find_waiter(latency, chase);
	incident->victim = incident->about_task ? incident->task.comm : incident->irq_name;
	return latency_wants(latency, chase);
}

static void latency_note_answer(struct latency *latency, const struct chase *chase)
{
	const struct incident *incident = &chase->incident;
	struct followed *followed;

	roll_call_answer(&latency->irq_roll, chase->irq_choices, chase->at_ns);
	roll_call_answer(&latency->task_roll, chase->task_choices, chase->at_ns);
	if (!incident->task.comm)
		return;
	followed = latency_followed(latency, incident->task.tid);
	followed->responses++;
	if (incident->latency_ns < latency->findings.threshold_ns)
		return;
	followed->behind_ns = incident->latency_ns;
	followed->behind_at_ns = chase->at_ns;
}

static void latency_close(struct latency *latency, struct chase *chase)
{
	if (latency_wind_up(latency, chase)) {
		latency_note_answer(latency, chase);
		latency_report(latency, &chase->incident);
	}
	latency_drop(latency, chase);
}

static bool latency_is_late_already(const struct latency *latency, const struct chase *chase)
{
	return chase->at_ns - chase->incident.start_ns >= latency->findings.threshold_ns;
}

/* Its end will never be seen: better no answer than a wrong one, unless it is late as it is. */
static void latency_give_up(struct latency *latency, struct chase *chase, bool counted)
{
	chase->incident.end_lost = true;
	if (latency_is_late_already(latency, chase)) {
		latency_close(latency, chase);
		return;
	}
	latency->findings.abandoned += counted;
	latency_drop(latency, chase);
}

/* The IRQ's own work is over. */
static void latency_work_done(struct latency *latency, struct chase *chase,
			      const struct event *event)
{
	if (chase->has_counts && event->counts.present && event->cpu == chase->counts_cpu)
		chase->incident.work = (struct work){
			(uint32_t)(event->counts.cycles - chase->cycles),
			(uint32_t)(event->counts.instructions - chase->instructions),
		};
	latency_catch_up(latency, chase, event->time_ns);
	chase_enter(chase, chase->task_waiting ? PHASE_TASK_WAIT : chase->phase);
	chase->lingering = !chase->task_waiting;
	if (chase->task_waiting)
		chase->cpu = chase->task_cpu;
}

static struct chase *latency_thread_chase(struct latency *latency, int32_t tid)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (!chase->lingering && !chase->cut_until_ns && chase->incident.thread.tid == tid &&
		    (chase->phase == PHASE_THREAD_WAIT || chase->phase == PHASE_THREAD_RUN))
			return chase;
	return NULL;
}

static struct chase *latency_task_chase(struct latency *latency, int32_t tid)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (chase->task_waiting && !chase->cut_until_ns && chase->incident.task.tid == tid)
			return chase;
	return NULL;
}

static struct chase *latency_handler_chase(struct latency *latency, uint32_t cpu, uint32_t irq)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (!chase->lingering && chase->phase == PHASE_HANDLER && chase->cpu == cpu &&
		    chase->incident.irq == (int32_t)irq)
			return chase;
	return NULL;
}

/* Delay before entry */

/*
 * Opens a chase at @start_ns, and explains it up to now, which is in or at a handler.
 * @overrun, unless it is NULL, explains its beginning.
 */
static struct chase *latency_open_before(struct latency *latency, enum phase phase,
					 const struct event *event, uint64_t start_ns,
					 const struct part *overrun)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	uint64_t entry_ns = cpu->blackout.handler_ns ?: event->time_ns;
	struct chase *chase = latency_open(latency, PHASE_BEFORE_ENTRY, event->cpu, start_ns);
	const struct stretch *nested = &cpu->blackout.nested;

	if (!chase)
		return NULL;
	if (overrun) {
		incident_add(&chase->incident, overrun);
		start_ns += overrun->ns;
		chase->at_ns = start_ns;
	}
	if (start_ns < entry_ns) {
		blackout_explain(&cpu->blackout, &chase->incident, start_ns, entry_ns);
		chase->at_ns = entry_ns;
	}
	if (nested->irq_name) {
		chase_advance(chase, &cpu->activity, nested->start_ns);
		chase_advance(chase, &(struct activity){
			.in_irq = true, .irq = nested->irq, .irq_name = nested->irq_name
		}, nested->end_ns);
	}
	chase_advance(chase, &cpu->activity, event->time_ns);
	chase_enter(chase, phase);
	chase->incident.from_idle = task_is_idle(event->task);
	return chase;
}

static const struct line *latency_line_at_risk(struct latency *latency, uint32_t cpu,
					       int32_t culprit)
{
	const struct line *line, *best = NULL;

	dict_for_each(line, &latency->lines) {
		if (line->cpu != cpu || (int32_t)line->irq == culprit ||
		    (latency->options.irqs.count ? !line->choices : !line->followed || !line->count))
			continue;
		if (!best || line->threaded > best->threaded ||
		    (line->threaded == best->threaded && line->count > best->count))
			best = line;
	}
	return best;
}

/* No one that we follow was hit by this blackout, but it was only luck. */
static void latency_judge_blackout(struct latency *latency, uint32_t number)
{
	struct latency_cpu *cpu = latency_cpu(latency, number);
	uint64_t end_ns = blackout_end(&cpu->blackout);
	uint64_t start_ns = blackout_start(&cpu->blackout, end_ns, cpu->judged_ns);
	static struct incident incident;
	const struct line *line;
	char name[16];

	cpu->judged_ns = end_ns;
	if (end_ns - start_ns < latency->findings.threshold_ns || latency_only_tasks(latency))
		return;
	incident_begin(&incident, number, start_ns);
	blackout_explain(&cpu->blackout, &incident, start_ns, end_ns);
	incident_conclude(&incident, &latency->model->names);
	line = latency_line_at_risk(latency, number, incident.cause == CAUSE_HARDIRQ ?
				    incident_main(&incident)->irq : INCIDENT_NO_IRQ);
	if (!line && latency->options.irqs.count)
		return;
	snprintf(name, sizeof(name), "CPU %u", number);
	incident.victim = line ? line->name : names_intern(&latency->model->names, name);
	incident.irq = line ? (int32_t)line->irq : INCIDENT_NO_IRQ;
	incident.irq_name = line ? line->name : NULL;
	incident.hypothetical = true;
	incident.assumed_ns = incident.latency_ns;
	latency_report(latency, &incident);
}

/* A response that is open and will be reported takes the blackouts that it meets with it. */
static bool latency_absorbs(const struct latency *latency, const struct chase *chase)
{
	if (chase->asleep || chase->phase == PHASE_HANDLER)
		return false;
	return chase->irq_choices || !latency->options.irqs.count;
}

/* Interrupts and their threads */

static void chase_set_irq(struct chase *chase, const struct line *line)
{
	chase->incident.irq = line->irq;
	chase->incident.irq_name = line->name;
	chase->irq_choices = line->choices;
}

static void latency_irq_entry(struct latency *latency, const struct event *event)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	struct line *line = latency_line(latency, event->irq.number);
	uint64_t entry_ns = cpu->blackout.handler_ns ?: event->time_ns, start_ns;
	struct chase *chase;

	if (!line->followed)
		return;
	/* When the device raised its line cannot be seen: take the earliest that it may be. */
	start_ns = blackout_start(&cpu->blackout, entry_ns, line->entered_ns);
	line->cpu = event->cpu;
	line->count++;
	chase = latency_open_before(latency, PHASE_HANDLER, event, start_ns, NULL);
	if (!chase)
		return;
	chase_set_irq(chase, line);
	chase->incident.assumed_ns = event->time_ns - start_ns;
	chase->has_counts = event->counts.present;
	chase->counts_cpu = event->cpu;
	chase->cycles = event->counts.cycles;
	chase->instructions = event->counts.instructions;
	if (line->choices || !latency->options.irqs.count)
		cpu->judged_ns = max_u64(cpu->judged_ns, entry_ns);
}

static void latency_irq_exit(struct latency *latency, const struct event *event)
{
	struct line *line = latency_line(latency, event->irq.number);
	struct chase *chase = latency_handler_chase(latency, event->cpu, event->irq.number);

	line->entered_ns = event->time_ns;
	if (line->timer && event->irq.paired)
		latency_cpu(latency, event->cpu)->expired_ns = event->time_ns - event->irq.duration_ns;
	if (chase && chase->incident.thread.comm)
		chase_enter(chase, PHASE_THREAD_WAIT);
	else if (chase)
		latency_work_done(latency, chase, event);
	if (chase && line->choices)
		latency_cpu(latency, event->cpu)->judged_ns = event->time_ns;
	if (event->irq.depth)
		return;
	for_each_chase(chase, latency)
		if (chase->unconfirmed && chase->cpu == event->cpu)
			latency_drop(latency, chase);
}

static struct actor latency_actor(struct latency *latency, const struct event *event,
				  const struct event_task *task)
{
	return (struct actor){
		task->tid, task->prio, model_task(latency->model, event->cpu, task->tid)->comm
	};
}

static void latency_thread_wake(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_handler_chase(latency, event->cpu, event->thread.irq);

	if (!chase)
		return;
	/* An earlier interrupt is still waiting for the thread, and has waited longer. */
	if (latency_thread_chase(latency, event->thread.task.tid))
		latency_drop(latency, chase);
	else
		chase->incident.thread = latency_actor(latency, event, &event->thread.task);
}

/* A thread can start with no wake seen: on another CPU, or for an IRQ that came as it worked. */
static struct chase *latency_thread_unannounced(struct latency *latency, const struct event *event,
						const struct line *line)
{
	struct chase *chase;

	for_each_chase(chase, latency) {
		if (chase->phase == PHASE_HANDLER && chase->incident.irq == (int32_t)line->irq) {
			chase->lingering = false;
			return chase;
		}
	}
	chase = latency_open(latency, PHASE_THREAD_WAIT, event->cpu, event->time_ns);
	if (chase)
		chase_set_irq(chase, line);
	return chase;
}

static void latency_thread_start(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->thread.task.tid);
	struct line *line = latency_line(latency, event->thread.irq);

	chase = chase ?: latency_thread_unannounced(latency, event, line);
	if (!chase)
		return;
	if (chase->thread_depth++) {
		/* Behind an expander, the device's IRQ runs inside the expander's thread. */
		if (line->choices || !chase->irq_choices)
			chase_set_irq(chase, line);
		return;
	}
	chase->incident.thread = latency_actor(latency, event, &event->thread.task);
	latency_catch_up(latency, chase, event->time_ns);
	chase_enter(chase, PHASE_THREAD_RUN);
	chase->cpu = event->cpu;
	if (event->kernel_stack.nr_frames)
		chase_blocker(chase, latency->model, event);
}

static void latency_thread_end(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->thread.task.tid);

	if (chase && chase->thread_depth && !--chase->thread_depth)
		latency_work_done(latency, chase, event);
}

static void latency_softirq(struct latency *latency, const struct event *event)
{
	bool entry = event->type == EVENT_SOFTIRQ_ENTRY;
	struct chase *chase;

	if (event->irq.number >= 32 || TICK_SOFTIRQS & 1U << event->irq.number)
		return;
	for_each_chase(chase, latency) {
		if (chase->cpu != event->cpu || chase->phase > PHASE_SOFTIRQ)
			continue;
		if (entry && chase->lingering) {
			chase->lingering = false;
			chase_enter(chase, PHASE_SOFTIRQ);
		} else if (!entry && !chase->lingering && chase->phase == PHASE_SOFTIRQ) {
			latency_work_done(latency, chase, event);
		}
	}
}

/* Tasks */

/* If the running task had woken one that outranks it, it would not be running. */
static bool latency_would_preempt(const struct latency *latency, const struct event *event)
{
	return latency->model->setup.info.kernel & APMU_KERNEL_PREEMPT &&
	       prio_is_realtime(event->task_state.task.prio) &&
	       event->task_state.task.prio < event->task->prio;
}

/* The response whose work is waking a task right now, if any. */
static struct chase *latency_waker(struct latency *latency, const struct event *event)
{
	const struct activity *now = &latency_cpu(latency, event->cpu)->activity;
	bool polled = event->type == EVENT_TASK_STATE;
	bool by_ipi = polled && now->in_irq &&
		      model_irq(latency->model, now->irq)->flags & APMU_IRQ_IPI;
	struct chase *chase = now->in_irq ? latency_handler_chase(latency, event->cpu, now->irq) :
					    NULL;

	if (chase || (now->in_irq && !polled))
		return chase;
	if (now->in_irq && !by_ipi && !now->in_softirq && latency_would_preempt(latency, event))
		return NULL;
	for_each_chase(chase, latency) {
		if (chase->cut_until_ns)
			continue;
		if (by_ipi ? chase->phase == PHASE_THREAD_RUN || chase->lingering :
			     chase->cpu == event->cpu && !chase->lingering &&
			     (now->in_softirq ? chase->phase == PHASE_SOFTIRQ :
			      chase->phase == PHASE_THREAD_RUN &&
			      chase->incident.thread.tid == event->task->tid))
			return chase;
	}
	return NULL;
}

static void latency_set_task(struct latency *latency, struct chase *chase, const struct task *task,
			     uint32_t cpu)
{
	chase->task_choices = latency_task_choices(latency, task);
	chase->incident.task = actor_of(task);
	chase->task_waiting = true;
	chase->task_cpu = cpu;
}

static bool latency_carry_on(struct latency *latency, struct chase *chase, const struct task *task,
			     uint32_t cpu)
{
	bool device = chase->irq_choices || chase->incident.thread.comm;
	struct line *line;

	if (chase->incident.task.comm || (latency->options.irqs.count && !chase->irq_choices))
		return false;
	/* Whatever its priority, a program that a device's thread wakes is waiting for the device. */
	if (!latency_task_matters(latency, task) &&
	    (latency->options.tasks.count || !device || task->flags & APMU_TASK_KTHREAD))
		return false;
	latency_set_task(latency, chase, task, cpu);
	chase->incident.about_task = latency_only_tasks(latency);
	line = latency_line(latency, chase->incident.irq);
	line->woke = chase->incident.task;
	line->woke_choices = chase->task_choices;
	if (chase->lingering) {
		chase->lingering = false;
		chase->phase = PHASE_TASK_WAIT;
		chase->cpu = cpu;
	}
	return true;
}

static struct chase *latency_open_task(struct latency *latency, const struct event *event,
				       const struct task *task, uint32_t cpu, uint64_t start_ns,
				       const struct part *overrun)
{
	struct latency_cpu *here = latency_cpu(latency, event->cpu);
	struct chase *chase;

	if (!latency_task_matters(latency, task) ||
	    (latency->options.irqs.count && !latency->options.tasks.count))
		return NULL;
	chase = latency_open_before(latency, PHASE_TASK_WAIT, event, start_ns, overrun);
	if (!chase)
		return NULL;
	latency_set_task(latency, chase, task, cpu);
	chase->cpu = cpu;
	chase->incident.about_task = true;
	if (here->blackout.handler_ns > start_ns + latency->findings.threshold_ns && !overrun &&
	    !latency->options.irqs.count)
		here->judged_ns = max_u64(here->judged_ns, here->blackout.handler_ns);
	return chase;
}

static void latency_task_woken(struct latency *latency, const struct event *event, int32_t tid,
			       uint32_t cpu)
{
	const struct task *task = model_task(latency->model, event->cpu, tid);
	struct chase *chase = latency_task_chase(latency, tid);

	if (chase) {
		chase->unconfirmed = false;
		return;
	}
	chase = latency_waker(latency, event);
	if (!chase || !latency_carry_on(latency, chase, task, cpu))
		chase = latency_open_task(latency, event, task, cpu, event->time_ns, NULL);
	if (chase && event->type == EVENT_TASK_STATE && !chase->incident.irq_name)
		chase->incident.error_ns += event->task_state.window_ns;
}

/* @tid got its CPU at some time in the last @window_ns. */
static void latency_task_ran(struct latency *latency, int32_t tid, uint64_t now_ns,
			     uint64_t window_ns)
{
	struct chase *chase = latency_task_chase(latency, tid);

	if (!chase)
		return;
	chase->task_waiting = false;
	if (chase->phase != PHASE_TASK_WAIT && !chase->incident.about_task)
		return;
	latency_catch_up(latency, chase, now_ns);
	window_ns = min_u64(window_ns, chase->held_ns);
	chase->held_ns -= window_ns / 2;
	chase->incident.error_ns += window_ns / 2;
	latency_close(latency, chase);
}

/* For how long after its timer was due the task had not even gone to sleep on it. */
static uint64_t latency_overrun_ns(struct latency *latency, const struct event *event)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	uint64_t due_ns = event->time_ns - event->timer_due.late_ns, slept_ns;

	if (event->timer_due.late_ns <= BLACKOUT_BREAK_NS)
		return 0;
	slept_ns = max_u64(cpu->expired_ns, turns_ran_until(&cpu->turns, event->timer_due.task.tid));
	slept_ns = min_u64(slept_ns,
			   blackout_start(&cpu->blackout, cpu->blackout.handler_ns ?: event->time_ns,
					  due_ns));
	return slept_ns > due_ns + BLACKOUT_BREAK_NS ? slept_ns - due_ns : 0;
}

/*
 * A job ran into the next by @ns. A rival is to blame if most of that would not have
 * been without it, and the task itself if most would have been with the CPU all its own.
 */
static struct part latency_explain_overrun(struct latency *latency, const struct event *event,
					   uint64_t job_ns, uint64_t ns)
{
	const struct actor task = latency_actor(latency, event, &event->timer_due.task);
	const struct turns *turns = &latency_cpu(latency, event->cpu)->turns;
	uint64_t due_ns = event->time_ns - event->timer_due.late_ns, to_ns = due_ns + ns;
	uint64_t from_ns = job_ns ? min_u64(job_ns, due_ns) : due_ns - min_u64(ns, due_ns);
	struct turn_share share = turns_rival(turns, &task, from_ns, to_ns);
	struct part part = { .phase = PHASE_OVERRUN, .ns = ns };

	if (share.ns > ns / 2) {
		part.cause = CAUSE_HIGHER_PRIORITY;
		part.culprit = share.longest->task.comm;
	} else {
		share = turns_share(turns, task.tid, from_ns, to_ns);
		if (share.ns <= due_ns - from_ns + ns / 2)
			return part;
		part.cause = CAUSE_OWN_WORK;
		part.measured = share.longest->stack.count;
	}
	part.task = share.longest->task;
	part.stack = share.longest->stack;
	return part;
}

static struct chase *latency_open_timer(struct latency *latency, const struct event *event,
					const struct task *task)
{
	uint64_t due_ns = event->time_ns - event->timer_due.late_ns;
	uint64_t overrun_ns = latency_overrun_ns(latency, event);
	struct followed *followed = latency_followed(latency, task->tid);
	struct part overrun;

	if (!overrun_ns) {
		followed->job_ns = due_ns;
		return latency_open_task(latency, event, task, event->cpu, due_ns, NULL);
	}
	/* A loop that is catching up on the rounds that it missed has been reported once. */
	if (due_ns < followed->behind_at_ns && event->timer_due.late_ns < followed->behind_ns) {
		followed->behind_ns = event->timer_due.late_ns;
		followed->behind_at_ns = event->time_ns;
		return NULL;
	}
	overrun = latency_explain_overrun(latency, event, followed->job_ns, overrun_ns);
	return latency_open_task(latency, event, task, event->cpu, due_ns, &overrun);
}

static void latency_timer_due(struct latency *latency, const struct event *event)
{
	int32_t tid = event->timer_due.task.tid;
	const struct task *task = model_task(latency->model, event->cpu, tid);
	struct chase *chase = latency_task_chase(latency, tid);

	/* To be on a timer again, it must have run. */
	if (chase && chase->incident.from_timer && chase->seen_awake)
		latency_task_ran(latency, tid, event->time_ns, UINT64_MAX);
	else if (chase)
		return;
	chase = latency_task_matters(latency, task) ? latency_open_timer(latency, event, task) : NULL;
	if (!chase)
		return;
	/* The due time is exact, so the length of what was masked no longer matters. */
	chase->incident.error_ns = 0;
	chase->incident.began_earlier = event->timer_due.late_ns == UINT32_MAX;
	chase->unconfirmed = !latency->exact_switches;
	chase->incident.from_timer = true;
	if (task == event->task && chase->incident.parts[0].phase == PHASE_OVERRUN &&
	    chase->incident.nr_parts)
		latency_task_ran(latency, tid, event->time_ns, 0);
}

static void latency_thread_moved(struct latency *latency, struct chase *chase, uint32_t cpu,
				 uint64_t now_ns)
{
	latency_catch_up(latency, chase, now_ns);
	chase->cpu = cpu % APMU_MAX_CPUS;
}

static void latency_switch(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->sched.prev.tid);

	if (chase && chase->thread_depth && event->sched.state != APMU_STATE_RUNNABLE)
		chase_sleep(chase);
	chase = latency_thread_chase(latency, event->sched.next.tid);
	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		chase_wake(chase, task_is_idle(event->task) ? NULL : &(struct actor){
			event->task->tid, event->sched.prev.prio, event->task->comm });
	}
	/* A task that is woken before it has left its CPU does not wait. */
	chase = latency_task_chase(latency, event->sched.prev.tid);
	if (chase && event->sched.state != APMU_STATE_RUNNABLE && !chase->incident.from_timer)
		latency_task_ran(latency, event->sched.prev.tid, chase->at_ns, 0);
	latency_task_ran(latency, event->sched.next.tid, event->time_ns, 0);
}

static void latency_running(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->running.task.tid);

	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		chase_wake(chase, NULL);
	}
	latency_task_ran(latency, event->running.task.tid, event->time_ns,
			 event->running.window_ns);
}

static void latency_wake(struct latency *latency, const struct event *event)
{
	const struct activity *now = &latency_cpu(latency, event->cpu)->activity;
	uint32_t cpu = event->wake.last_cpu % APMU_MAX_CPUS;
	int32_t tid = event->wake.task.tid;
	struct chase *chase = latency_thread_chase(latency, tid);

	if (chase) {
		latency_catch_up(latency, chase, event->time_ns);
		chase_wake(chase, now->in_irq || now->in_softirq ? NULL : &now->task);
	} else if (latency->model->cpus[cpu].task->tid != tid) {
		latency_task_woken(latency, event, tid, cpu);
	} else {
		chase = latency_task_chase(latency, tid);
		if (chase)
			latency_task_ran(latency, tid, event->time_ns, 0);
	}
}

static void latency_task_state(struct latency *latency, const struct event *event)
{
	int32_t tid = event->task_state.task.tid;
	bool asleep = event->task_state.state != APMU_STATE_RUNNABLE;
	struct chase *chase = latency_thread_chase(latency, tid);
	struct followed *polled, before;

	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		if (!asleep)
			chase_wake(chase, NULL);
		else if (chase->thread_depth)
			chase_sleep(chase);
		return;
	}
	polled = latency_followed(latency, tid);
	before = *polled;
	polled->switches = event->task_state.switches;
	polled->sleeps = event->task_state.sleeps;
	polled->known = true;
	polled->asleep = asleep;
	chase = latency_task_chase(latency, tid);
	if (chase && !chase->unconfirmed && !(chase->incident.from_timer && !chase->seen_awake) &&
	    (asleep || event->task_state.on_cpu || before.switches != event->task_state.switches))
		latency_task_ran(latency, tid, event->time_ns, event->task_state.window_ns);
	if (!asleep && !event->task_state.on_cpu && event->task_state.window_ns &&
	    (!before.known || before.asleep || before.sleeps != event->task_state.sleeps))
		latency_task_woken(latency, event, tid, event->cpu);
	chase = latency_task_chase(latency, tid);
	if (chase && !asleep) {
		chase->seen_awake = true;
		chase->task_cpu = event->cpu;
		if (chase->phase == PHASE_TASK_WAIT)
			latency_thread_moved(latency, chase, event->cpu, event->time_ns);
	}
}

/* Long waits, by the module's own measure */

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
				   chase->at_ns + latency->model->setup.config.probe_ns >= start_ns))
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
	const struct actor *glutton = turns_glutton(&latency_cpu(latency, event->cpu)->turns);

	if (!latency_task_matters(latency, task) ||
	    (latency->options.irqs.count && !latency->options.tasks.count &&
	     !latency_irq_leads_to(latency, task->tid)))
		return false;
	return !(event->long_wait.flags & APMU_LONG_PREEMPTED) || latency->options.tasks.count ||
	       prio_is_realtime(event->task->prio) || (glutton && glutton->tid != task->tid);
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
		chase->incident.error_ns = latency->model->setup.config.probe_ns;
	}
	return chase;
}

static void latency_long_wait(struct latency *latency, const struct event *event)
{
	const struct event_long_wait *wait = &event->long_wait;
	struct chase *chase = latency_wait_chase(latency, event);
	bool over = wait->flags & APMU_LONG_OVER;
	uint64_t error_ns = min_u64(wait->window_ns / 2, event->time_ns);

	if (chase && !chase->cut_until_ns && !(over && chase->bridged))
		return;
	chase = chase ?: over ? NULL : latency_open_wait(latency, event);
	if (!chase)
		return;
	if (wait->flags & APMU_LONG_WORKING && !chase->thread_depth && !over) {
		chase_enter(chase, PHASE_THREAD_RUN);
		chase->thread_depth = 1;
	}
	chase_bridge(chase, event, event->time_ns - error_ns);
	if (!over)
		return;
	chase->incident.error_ns += error_ns;
	if (wait->flags & APMU_LONG_THREAD)
		latency_work_done(latency, chase, event);
	else
		latency_close(latency, chase);
}

/* Events */

static void latency_sample(struct latency *latency, const struct event *event)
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

static void latency_lock_wait(struct latency *latency, const struct event *event)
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
static void latency_forget(struct latency *latency, const struct event *event)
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

static void latency_dispatch(struct latency *latency, const struct event *event)
{
	switch (event->type) {
	case EVENT_IRQ_ENTRY:
		return latency_irq_entry(latency, event);
	case EVENT_IRQ_EXIT:
		return latency_irq_exit(latency, event);
	case EVENT_SAMPLE:
		return latency_sample(latency, event);
	case EVENT_SWITCH:
		return latency_switch(latency, event);
	case EVENT_RUNNING:
		return latency_running(latency, event);
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		return latency_softirq(latency, event);
	case EVENT_THREAD_WAKE:
		return latency_thread_wake(latency, event);
	case EVENT_THREAD_START:
		return latency_thread_start(latency, event);
	case EVENT_THREAD_END:
		return latency_thread_end(latency, event);
	case EVENT_WAKE:
		return latency_wake(latency, event);
	case EVENT_TIMER_DUE:
		return latency_timer_due(latency, event);
	case EVENT_TASK_STATE:
		return latency_task_state(latency, event);
	case EVENT_LOCK_WAIT:
		return latency_lock_wait(latency, event);
	case EVENT_LONG_WAIT:
		return latency_long_wait(latency, event);
	default:
		return;
	}
}

/* Accounts for the time since the CPU's event before. */
static void latency_pass_time(struct latency *latency, struct latency_cpu *cpu,
			      const struct event *event)
{
	struct chase *chase;

	for_each_chase(chase, latency) {
		if (chase->lingering) {
			if (event->time_ns > chase->at_ns + LINGER_NS)
				latency_close(latency, chase);
			continue;
		}
		if (chase->cut_until_ns) {
			if (event->time_ns > chase->cut_until_ns)
				latency_give_up(latency, chase, true);
			continue;
		}
		if (chase->asleep && chase->sleep.task.comm && chase->holder_cpu == event->cpu)
			chase_holder_cpu(chase, &cpu->activity, event->time_ns);
		if (chase->cpu != event->cpu)
			continue;
		chase_advance(chase, &cpu->activity, event->time_ns);
		if (latency_absorbs(latency, chase))
			cpu->judged_ns = max_u64(cpu->judged_ns, event->time_ns);
	}
}

static void activity_update(struct latency_cpu *here, struct latency *latency,
			    const struct event *event)
{
	const struct model_cpu *cpu = &latency->model->cpus[event->cpu];
	struct activity *activity = &here->activity;
	bool switched = activity->task.tid != cpu->task->tid;

	activity->task = actor_of(cpu->task);
	if (switched)
		turns_begin(&here->turns, &activity->task, event->time_ns,
			    event->type == EVENT_SWITCH ? 0 : event->time_ns - activity->since_ns);
	activity->since_ns = event->time_ns;
	activity->exact = latency->exact_switches;
	activity->in_irq = cpu->spans.depth;
	activity->in_softirq = cpu->spans.in_softirq;
	if (activity->in_irq && (event->type == EVENT_IRQ_ENTRY || event->type == EVENT_IRQ_EXIT)) {
		activity->irq = cpu->spans.irqs[cpu->spans.depth - 1].number;
		activity->irq_name = model_irq(latency->model, activity->irq)->name;
	}
}

void latency_add(struct latency *latency, const struct event *event)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	uint64_t end_ns = blackout_end(&cpu->blackout);

	latency_replay_kept(latency, event->time_ns);
	if (event->type == EVENT_LOST || event->type == EVENT_GAP) {
		latency_forget(latency, event);
	} else {
		if (end_ns > cpu->judged_ns && !cpu->blackout.handler_ns &&
		    event->time_ns > end_ns + BLACKOUT_BREAK_NS)
			latency_judge_blackout(latency, event->cpu);
		latency_pass_time(latency, cpu, event);
		blackout_add(&cpu->blackout, latency->model, event);
		latency_dispatch(latency, event);
		if (event->type == EVENT_TASK && latency->options.tasks.count)
			latency_task_choices(latency, model_task(latency->model, event->cpu,
								   event->named.tid));
	}
	activity_update(cpu, latency, event);
}

struct latency *latency_new(struct model *model, const struct latency_options *options)
{
	struct latency *latency = mem_zalloc(sizeof(*latency));
	const struct apmu_config *config = &model->setup.config;
	const struct irq *irq;

	latency->model = model;
	latency->options = *options;
	latency_options_complete(&latency->options, model);
	latency->as_kept = !latency_options_choose(options) && !options->threshold_ns;
	latency->exact_switches = config->switch_source != APMU_SOURCE_INFERRED &&
				  config->switch_source != APMU_SOURCE_NONE;
	latency->lines = DICT(struct line, irq);
	latency->followed = DICT(struct followed, tid);
	findings_init(&latency->findings, latency->options.threshold_ns,
		      options->keep ?: max_u64(LATENCY_DEFAULT_KEEP, model->incidents.count));
	latency->findings.dated = options->dated || facts_number(&model->facts, "excerpt");
	/* Until an IRQ has fired, it is expected on the first CPU that it may use. */
	dict_for_each(irq, &model->irqs)
		latency_line(latency, irq->number)->cpu =
			irq->affinity ? __builtin_ctzll(irq->affinity) : 0;
	return latency;
}

const struct findings *latency_findings(const struct latency *latency)
{
	return &latency->findings;
}

const struct latency_options *latency_options_of(const struct latency *latency)
{
	return &latency->options;
}

void latency_peek(struct latency *latency, uint64_t age_ns)
{
	static struct chase copy;
	struct chase *chase;

	for_each_chase(chase, latency) {
		if (chase->lingering || chase->at_ns - chase->incident.start_ns < age_ns ||
		    !latency_is_late_already(latency, chase))
			continue;
		copy = *chase;
		copy.incident.unfinished = true;
		if (!latency_wind_up(latency, &copy) || latency_is_kept(latency, &copy.incident))
			continue;
		latency_date(latency, &copy.incident);
		incident_conclude(&copy.incident, &latency->model->names);
		latency->options.on_incident(latency->options.context, &copy.incident);
	}
}

static void latency_mark_names(void *context)
{
	struct latency *latency = context;
	struct names *names = &latency->model->names;
	const struct line *line;
	struct chase *chase;

	findings_mark_names(&latency->findings, names);
	for_each_chase(chase, latency)
		chase_mark_names(chase, names);
	dict_for_each(line, &latency->lines)
		names_mark(names, line->woke.comm);
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (!latency->cpus[i])
			continue;
		names_mark(names, latency->cpus[i]->activity.task.comm);
		blackout_mark_names(&latency->cpus[i]->blackout, names);
		turns_mark_names(&latency->cpus[i]->turns, names);
	}
}

void latency_shed_tasks(struct latency *latency)
{
	model_shed_tasks(latency->model, latency_mark_names, latency);
}

/* The recorder lists the tasks that it saw go. One that hardly ever woke was no victim. */
static void latency_judge_exits(struct latency *latency, struct judgement *judgement)
{
	const struct facts *facts = &latency->model->facts;
	int32_t tid;

	for (unsigned int i = 0; (tid = facts_number(facts, "latency.exit.%u.tid", i)); i++) {
		const char *comm = facts_text(facts, "latency.exit.%u.comm", i);
		const struct followed *followed = dict_find(&latency->followed, &tid);

		if (choices_of_task(&latency->options.tasks, tid,
				    facts_number(facts, "latency.exit.%u.pid", i), comm) ||
		    (followed && followed->responses >= STEADY_RESPONSES))
			judgement_doubt(judgement, DOUBT_DIED, comm, 0);
	}
}

static void latency_judge(struct latency *latency)
{
	const struct latency_options *options = &latency->options;
	struct judgement *judgement = &latency->findings.judgement;
	const struct model *model = latency->model;

	judgement_make(&latency->findings, model, options->limit_ns);
	if (facts_number(&model->facts, "excerpt"))
		return;
	roll_call_judge(&latency->irq_roll, &options->irqs, model, true, judgement);
	/* A command's own tasks end when it has them end. */
	roll_call_judge(&latency->task_roll, &options->tasks, model,
			!*facts_text(&model->facts, "command.program"), judgement);
	latency_judge_exits(latency, judgement);
}

struct findings *latency_finish(struct latency *latency)
{
	struct chase *chase;

	latency_replay_kept(latency, UINT64_MAX);
	for_each_chase(chase, latency) {
		chase->incident.unfinished = !chase->lingering && !chase->cut_until_ns;
		if (chase->cut_until_ns)
			latency_give_up(latency, chase, true);
		else if (chase->lingering || latency_is_late_already(latency, chase))
			latency_close(latency, chase);
		else
			latency_drop(latency, chase);
	}
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++)
		if (latency->cpus[i])
			latency_judge_blackout(latency, i);
	findings_sort(&latency->findings);
	latency_judge(latency);
	return &latency->findings;
}

const char *latency_absent_irq(const struct latency *latency)
{
	const struct choices *irqs = &latency->options.irqs;

	for (size_t i = 0; i < irqs->count; i++)
		if (!(latency->irq_roll.found >> i & 1))
			return irqs->items[i];
	return NULL;
}

/* A task that never ran is in no event, but the recorder has seen it in /proc. */
const char *latency_absent_task(const struct latency *latency)
{
	const struct choices *tasks = &latency->options.tasks;
	const struct facts *facts = &latency->model->facts;

	for (size_t i = 0; i < tasks->count; i++)
		if (!(latency->task_roll.found >> i & 1) &&
		    !facts_number(facts, "latency.found.%s", tasks->items[i]))
			return tasks->items[i];
	return NULL;
}

void latency_free(struct latency *latency)
{
	if (!latency)
		return;
	for (size_t i = 0; i < MAX_CHASES; i++)
		free(latency->chases[i]);
	for (size_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (latency->cpus[i])
			blackout_clear(&latency->cpus[i]->blackout);
		free(latency->cpus[i]);
	}
	dict_free(&latency->lines);
	dict_free(&latency->followed);
	findings_free(&latency->findings);
	free(latency);
}
