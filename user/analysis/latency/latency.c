// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/latency_state.h"
#include "base/mem.h"
#include "base/order.h"

/* How long after an IRQ's work a softirq or a wake-up still counts as its doing. */
#define LINGER_NS	50000

static void latency_dispatch(struct latency *latency, const struct event *event)
{
	switch (event->type) {
	case EVENT_IRQ_ENTRY:
		latency_firmware(latency, event);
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
		if (chase->asleep && chase->holder_cpu == event->cpu)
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

	latency->findings.threshold_ns = max_u64(latency->findings.threshold_ns,
						 setup_floor_ns(&latency->model->setup));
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
		if (latency->nr_undecided && event->type == EVENT_IRQ_EXIT)
			latency_review_undecided(latency, event->time_ns);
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
	for (size_t i = 0; i < latency->nr_undecided; i++)
		incident_mark_names(latency->undecided[i], names);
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
	presence_judge(&latency->irq_presence, &options->irqs, model, true, judgement);
	/* A command's own tasks end when it has them end. */
	presence_judge(&latency->task_presence, &options->tasks, model,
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
	latency_review_undecided(latency, UINT64_MAX);
	findings_sort(&latency->findings);
	latency_judge(latency);
	return &latency->findings;
}

const char *latency_absent_irq(const struct latency *latency)
{
	const struct choices *irqs = &latency->options.irqs;

	for (size_t i = 0; i < irqs->count; i++)
		if (!(latency->irq_presence.found >> i & 1))
			return irqs->items[i];
	return NULL;
}

/* A task that never ran is in no event, but the recorder has seen it in /proc. */
const char *latency_absent_task(const struct latency *latency)
{
	const struct choices *tasks = &latency->options.tasks;
	const struct facts *facts = &latency->model->facts;

	for (size_t i = 0; i < tasks->count; i++)
		if (!(latency->task_presence.found >> i & 1) &&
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
	for (size_t i = 0; i < latency->nr_undecided; i++)
		free(latency->undecided[i]);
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
