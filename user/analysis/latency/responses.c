// SPDX-License-Identifier: GPL-2.0
/* Responses in progress: opening them, closing them, and reporting the late ones. */
#include "analysis/latency/incident_note.h"
#include "analysis/latency/latency_state.h"
#include "base/mem.h"

#define MAX_FOLLOWED	1024

struct latency_cpu *latency_cpu(struct latency *latency, uint32_t number)
{
	struct latency_cpu **cpu = &latency->cpus[number % APMU_MAX_CPUS];

	if (!*cpu) {
		*cpu = mem_zalloc(sizeof(**cpu));
		(*cpu)->activity.task = actor_of(&latency->model->tasks.unknown);
	}
	return *cpu;
}

struct line *latency_line(struct latency *latency, uint32_t number)
{
	const struct irq *irq = model_irq(latency->model, number);
	struct line *line = latency->last_line;

	if (!line || line->irq != number)
		line = dict_get(&latency->lines, &number);
	latency->last_line = line;
	if (line->name != irq->name) {
		line->name = irq->name;
		line->choices = choices_of_irq(&latency->options.irqs, number, irq->name);
		line->followed = line->choices ||
				 !(irq->flags & (APMU_IRQ_PER_CPU | APMU_IRQ_OURS | APMU_IRQ_CHAINED));
		latency->irq_presence.found |= line->choices;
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

struct followed *latency_followed(struct latency *latency, int32_t tid)
{
	if (dict_count(&latency->followed) == MAX_FOLLOWED)
		dict_filter(&latency->followed, followed_is_steady, &(size_t){ MAX_FOLLOWED / 2 });
	return dict_get(&latency->followed, &tid);
}

uint32_t latency_task_choices(struct latency *latency, const struct task *task)
{
	uint32_t choices = choices_of_task(&latency->options.tasks, task->tid, task->pid,
					   task->comm);

	latency->task_presence.found |= choices;
	return choices;
}

/* A normal task waits whenever the CPU is busy, and no one has asked for better. */
bool latency_task_matters(struct latency *latency, const struct task *task)
{
	if (latency->options.tasks.count)
		return latency_task_choices(latency, task);
	return !(task->flags & APMU_TASK_KTHREAD) && prio_is_realtime(task->prio);
}

bool latency_only_tasks(const struct latency *latency)
{
	return latency->options.tasks.count && !latency->options.irqs.count;
}

void latency_list(struct latency *latency, struct incident *incident)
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
	latency->irq_presence.found |= irqs;
	latency->task_presence.found |= tasks;
	return latency->as_kept || (incident->latency_ns >= options->threshold_ns &&
				    (irqs || tasks || !latency_options_choose(options)));
}

void latency_replay_kept(struct latency *latency, uint64_t before_ns)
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
bool latency_is_kept(struct latency *latency, const struct incident *incident)
{
	static struct incident other;

	array_for_each(kept, &latency->model->incidents)
		if (latency->as_kept ||
		    (kept->start_ns < incident->start_ns + incident->latency_ns &&
		     incident->start_ns < kept->told_ns && latency_load_kept(latency, kept, &other)))
			return true;
	return false;
}

void latency_date(const struct latency *latency, struct incident *incident)
{
	const struct model *model = latency->model;
	uint64_t wall_ns = facts_number(&model->facts, "time.wall_ns");

	incident->told_ns = model->now_ns;
	/* Runs from several boots share no clock. */
	if (wall_ns && !facts_number(&model->facts, "excerpt.runs"))
		incident->wall_ns = wall_ns + incident->start_ns - model->start_ns;
}

void latency_report(struct latency *latency, struct incident *incident)
{
	if (incident->latency_ns >= latency->findings.threshold_ns) {
		if (latency_is_kept(latency, incident))
			return;
		latency_date(latency, incident);
		if (latency_hold_undecided(latency, incident))
			return;
	}
	latency_list(latency, incident);
}

/* Chases */

struct chase *latency_open(struct latency *latency, enum phase phase, uint32_t cpu,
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
	(*chase)->clock = latency_cpu(latency, cpu)->blackout.clock.ever;
	return *chase;
}

void latency_drop(struct latency *latency, struct chase *chase)
{
	size_t at = 0;

	while (latency->chases[at] != chase)
		at++;
	latency->chases[at] = latency->chases[--latency->nr_open];
	latency->chases[latency->nr_open] = chase;
}

void latency_catch_up(struct latency *latency, struct chase *chase, uint64_t now_ns)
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
static void latency_blame_hog(struct latency *latency, struct chase *chase)
{
	struct incident *incident = &chase->incident;

	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++) {
		const struct actor *hog;

		if (part->cause != CAUSE_UNKNOWN || !part->passed_over)
			continue;
		hog = turns_hog(&latency_cpu(latency, chase->cpu)->turns);
		if (hog)
			*part = (struct part){
				part->phase, CAUSE_RT_THROTTLED, hog->comm, part->ns,
				.task = *hog,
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
bool latency_wind_up(struct latency *latency, struct chase *chase)
{
	struct incident *incident = &chase->incident;

	chase_enter(chase, chase->phase);
	latency_blame_hog(latency, chase);
	if (incident->latency_ns >= latency->findings.threshold_ns)
		incident->clock_khz = cpu_clock_khz(&latency_cpu(latency, incident->cpu)->blackout.clock,
						    &chase->clock);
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

	presence_answer(&latency->irq_presence, chase->irq_choices, chase->at_ns);
	presence_answer(&latency->task_presence, chase->task_choices, chase->at_ns);
	if (!incident->task.comm)
		return;
	followed = latency_followed(latency, incident->task.tid);
	followed->responses++;
	if (incident->latency_ns < latency->findings.threshold_ns)
		return;
	followed->behind_ns = incident->latency_ns;
	followed->behind_at_ns = chase->at_ns;
}

void latency_close(struct latency *latency, struct chase *chase)
{
	if (latency_wind_up(latency, chase)) {
		latency_note_answer(latency, chase);
		latency_report(latency, &chase->incident);
	}
	latency_drop(latency, chase);
}

bool latency_is_late_already(const struct latency *latency, const struct chase *chase)
{
	return chase->at_ns - chase->incident.start_ns >= latency->findings.threshold_ns;
}

/* Its end will never be seen: better no answer than a wrong one, unless it is late as it is. */
void latency_give_up(struct latency *latency, struct chase *chase, bool counted)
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
void latency_work_done(struct latency *latency, struct chase *chase,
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

struct chase *latency_thread_chase(struct latency *latency, int32_t tid)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (!chase->lingering && !chase->cut_until_ns && chase->incident.thread.tid == tid &&
		    (chase->phase == PHASE_THREAD_WAIT || chase->phase == PHASE_THREAD_RUN))
			return chase;
	return NULL;
}

struct chase *latency_task_chase(struct latency *latency, int32_t tid)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (chase->task_waiting && !chase->cut_until_ns && chase->incident.task.tid == tid)
			return chase;
	return NULL;
}

struct chase *latency_handler_chase(struct latency *latency, uint32_t cpu, uint32_t irq)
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
struct chase *latency_open_before(struct latency *latency, enum phase phase,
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
