// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/cpu_timeline.h"

#include "base/clock.h"
#include "base/order.h"

/* The kernel's budget for real-time tasks is a share of each second. */
#define HOG_MAX_LEAD_NS	NS_PER_S
#define HOG_MIN_LEAD_NS	(20 * NS_PER_MS)

/* Brief handlers are taken to be spread evenly over a slice, so it holds only so much of them. */
#define MAX_BRIEF_NS	100000

#define HOUSEKEEPING	(APMU_IRQ_TIMER | APMU_IRQ_OURS | APMU_IRQ_IPI)

/* The latest first. */
#define for_each_slice(slice, cpu)								\
	for (uint64_t slice##_i = 1; slice##_i <= min_u64((cpu)->nr_slices, CPU_SLICES) &&	\
	     ((slice) = &(cpu)->slices[((cpu)->nr_slices - slice##_i) % CPU_SLICES], true);	\
	     slice##_i++)

static struct slice *cpu_latest(struct cpu_timeline *cpu)
{
	return &cpu->slices[(cpu->nr_slices - 1) % CPU_SLICES];
}

/* Returns a slice like the latest, from @start_ns on. */
static struct slice *cpu_split(struct cpu_timeline *cpu, uint64_t start_ns)
{
	struct slice *latest = cpu_latest(cpu), *slice = latest;

	if (start_ns > latest->start_ns) {
		slice = &cpu->slices[cpu->nr_slices++ % CPU_SLICES];
		*slice = *latest;
		slice->start_ns = start_ns;
		slice->blur_ns = 0;
	}
	slice->brief_ns = 0;
	slice->sampled = false;
	cpu->brief_lead_ns = 0;
	return slice;
}

/* A vote by time, which a task wins only with more than half of it. */
static void cpu_vote(struct cpu_timeline *cpu, const struct actor *task, uint64_t ns)
{
	bool realtime = task->tid > 0 && prio_is_realtime(task->prio);

	if (task->tid == TASK_UNKNOWN_TID)
		return;
	if (realtime && task->tid == cpu->hog.tid) {
		cpu->hog_lead_ns = min_u64(cpu->hog_lead_ns + ns, HOG_MAX_LEAD_NS);
	} else if (realtime && ns > cpu->hog_lead_ns) {
		cpu->hog = *task;
		cpu->hog_lead_ns = min_u64(ns - cpu->hog_lead_ns, HOG_MAX_LEAD_NS);
	} else {
		cpu->hog_lead_ns -= min_u64(ns, cpu->hog_lead_ns);
	}
}

static struct slice *cpu_begin_turn(struct cpu_timeline *cpu, const struct actor *task,
				    uint64_t now_ns)
{
	struct slice *slice = cpu_split(cpu, now_ns);

	cpu_vote(cpu, &slice->task, now_ns - min_u64(cpu->turn_ns, now_ns));
	cpu->turn_ns = now_ns;
	slice->kind = task->tid == TASK_UNKNOWN_TID ? SLICE_LOST : SLICE_TASK;
	slice->task = *task;
	slice->turn++;
	slice->sample = 0;
	return slice;
}

static uint32_t cpu_keep_sample(struct cpu_timeline *cpu, struct model *model,
				const struct event *event, uint32_t flags)
{
	struct cpu_sample *sample = &cpu->samples[++cpu->nr_samples % CPU_SAMPLES];

	sample->time_ns = event->time_ns;
	sample->flags = flags;
	sample->yielded = event->type != EVENT_SAMPLE;
	callers_read_lazily(&sample->stack, model, event);
	return cpu->nr_samples;
}

/*
 * Without tracepoints, the probe samples a task as soon as it finds that a softirq has begun
 * or ended on top of it. Returns for how long before such a sample stands; for any other, 0.
 */
static uint64_t cpu_softirq_edge_ns(struct cpu_timeline *cpu, const struct apmu_config *config,
				    const struct event *event)
{
	const struct cpu_sample *before = cpu_timeline_sample(cpu, cpu_latest(cpu));

	if (!(config->record & APMU_RECORD_LOOKS) || !config->long_wait_ns ||
	    task_is_idle(event->task) ||
	    !((event->sample.flags ^ (before ? before->flags : 0)) & APMU_SAMPLE_SOFTIRQ))
		return 0;
	return config->probe_source == APMU_SOURCE_TIMER ? event->sample.weight : config->probe_ns;
}

/* The number of the running task's latest sample in this turn that is of no softirq, or 0. */
static uint32_t cpu_task_sample(struct cpu_timeline *cpu)
{
	uint32_t turn = cpu_latest(cpu)->turn;
	const struct slice *slice;

	for_each_slice(slice, cpu) {
		const struct cpu_sample *sample = cpu_timeline_sample(cpu, slice);

		if (slice->turn != turn)
			break;
		if (slice->kind == SLICE_TASK && sample && !(sample->flags & APMU_SAMPLE_SOFTIRQ))
			return slice->sample;
	}
	return 0;
}

/* A sample stands for the time since the one before, and until the next comes for that after. */
static void cpu_add_sample(struct cpu_timeline *cpu, struct model *model, const struct event *event)
{
	uint64_t at_ns = cpu->blackout.handler_ns ?: event->time_ns;
	uint64_t edge_ns = cpu_softirq_edge_ns(cpu, &model->setup.config, event);
	uint64_t from_ns = edge_ns ? at_ns - min_u64(edge_ns, at_ns) : 0;
	bool late = blackout_mask_in(&cpu->blackout, at_ns - 1, at_ns);
	const struct slice now = *cpu_latest(cpu);
	uint32_t flags = event->sample.flags, number;
	bool telling = !late || flags & APMU_SAMPLE_SOFTIRQ;
	struct slice *slice;

	/*
	 * A late one says who masked interrupts, and nothing of what the task did before. But the
	 * probe tells only once that a softirq has begun or ended, whether it is late or not.
	 */
	if (late && (!edge_ns || event->sample.counter != APMU_SAMPLE_PROBE || flags & APMU_SAMPLE_HARDIRQ))
		return;
	number = telling ? cpu_keep_sample(cpu, model, event, flags) : cpu_task_sample(cpu);
	if (flags & APMU_SAMPLE_HARDIRQ) {
		cpu->handler_sample = number;
		return;
	}
	if (from_ns > now.start_ns)
		cpu_split(cpu, from_ns);
	for_each_slice(slice, cpu) {
		if (slice->turn != now.turn || slice->start_ns < from_ns ||
		    (slice->kind == now.kind && slice->sampled) ||
		    (slice->kind == SLICE_TASK && now.kind == SLICE_SOFTIRQ))
			break;
		if (slice->kind == now.kind) {
			slice->sample = number;
			slice->sampled = telling;
		}
	}
	cpu_split(cpu, at_ns);
}

static void cpu_add_brief(struct cpu_timeline *cpu, const struct event *exit)
{
	struct slice *slice = cpu_latest(cpu);
	uint32_t ns = exit->irq.duration_ns;

	slice->brief_ns += ns;
	if (slice->irq == cpu->blackout.handled || ns > cpu->brief_lead_ns) {
		slice->irq = cpu->blackout.handled;
		cpu->brief_lead_ns += ns;
	} else {
		cpu->brief_lead_ns -= ns;
	}
	if (slice->brief_ns >= MAX_BRIEF_NS)
		cpu_split(cpu, exit->time_ns);
}

static void cpu_add_handler(struct cpu_timeline *cpu, struct model *model, const struct event *exit)
{
	bool housekeeping = model_irq(model, cpu->blackout.handled)->flags & HOUSEKEEPING;
	const struct slice under = *cpu_latest(cpu);
	struct slice *slice;

	if (housekeeping &&
	    exit->irq.duration_ns <= max_u64(BLACKOUT_BREAK_NS, model->setup.probe_cost_ns))
		return;
	if (exit->irq.duration_ns <= BLACKOUT_BREAK_NS)
		return cpu_add_brief(cpu, exit);
	slice = cpu_split(cpu, exit->time_ns - exit->irq.duration_ns);
	slice->kind = SLICE_HANDLER;
	slice->irq = cpu->blackout.handled;
	slice->sample = cpu->handler_sample;
	slice = cpu_split(cpu, exit->time_ns);
	slice->kind = under.kind;
	slice->sample = under.sample;
}

static void cpu_add_softirq(struct cpu_timeline *cpu, const struct event *event)
{
	uint32_t turn = cpu_latest(cpu)->turn, sample = 0;
	bool entry = event->type == EVENT_SOFTIRQ_ENTRY;
	struct slice *slice;

	for_each_slice(slice, cpu) {
		if (entry || slice->turn != turn)
			break;
		if (slice->kind == SLICE_TASK) {
			sample = slice->sample;
			break;
		}
	}
	slice = cpu_split(cpu, event->time_ns);
	slice->kind = entry ? SLICE_SOFTIRQ : SLICE_TASK;
	slice->vector = event->irq.number;
	slice->sample = sample;
}

/* The module may have looked since the latest event, and found nothing to record. */
static uint32_t cpu_blur_ns(const struct cpu_timeline *cpu, const struct event *event)
{
	uint32_t window_ns = event->type == EVENT_RUNNING ? event->running.window_ns : 0;

	return event->type == EVENT_SWITCH ? 0 : min_u64(event->time_ns - cpu->last_ns, window_ns ?: UINT32_MAX);
}

void cpu_timeline_add(struct cpu_timeline *cpu, struct model *model, const struct event *event)
{
	const struct actor task = actor_of(model->cpus[event->cpu].task);

	if (!cpu->nr_slices)
		cpu->slices[cpu->nr_slices++].task.tid = TASK_UNKNOWN_TID;
	if (task.tid != cpu_latest(cpu)->task.tid || event->type == EVENT_RUNNING)
		cpu_begin_turn(cpu, &task, event->time_ns)->blur_ns = cpu_blur_ns(cpu, event);
	else if (task.prio != cpu_latest(cpu)->task.prio || task.comm != cpu_latest(cpu)->task.comm)
		cpu_split(cpu, cpu->blackout.handler_ns ?: event->time_ns)->task = task;
	blackout_add(&cpu->blackout, model, event);
	if (event->type == EVENT_SAMPLE)
		cpu_add_sample(cpu, model, event);
	else if (event->type == EVENT_IRQ_ENTRY && !event->irq.depth)
		cpu->handler_sample = 0;
	else if (event->type == EVENT_IRQ_EXIT && !event->irq.depth && event->irq.paired)
		cpu_add_handler(cpu, model, event);
	else if (event->type == EVENT_SOFTIRQ_ENTRY || event->type == EVENT_SOFTIRQ_EXIT)
		cpu_add_softirq(cpu, event);
	cpu->last_ns = event->time_ns;
}

void cpu_timeline_add_run(struct cpu_timeline *cpu, const struct actor *task, uint64_t from_ns, uint64_t until_ns)
{
	struct actor under = cpu_latest(cpu)->task;

	if (!cpu->nr_slices)
		return;
	cpu_begin_turn(cpu, task, from_ns);
	cpu_begin_turn(cpu, &under, until_ns);
	cpu->last_ns = max_u64(cpu->last_ns, until_ns);
}

void cpu_timeline_lose(struct cpu_timeline *cpu, uint64_t now_ns)
{
	if (cpu->nr_slices)
		cpu_begin_turn(cpu, &(struct actor){ .tid = TASK_UNKNOWN_TID }, cpu->last_ns);
	blackout_clear(&cpu->blackout);
	cpu->last_ns = now_ns;
}

/* It joins the turn after it, or the one before, if that is the same task's. */
void cpu_timeline_fill(struct cpu_timeline *cpu, const struct actor *task, uint64_t since_ns)
{
	for (uint64_t i = cpu_timeline_find(cpu, since_ns); i < cpu->nr_slices; i++) {
		const struct slice *before = &cpu->slices[(i - 1) % CPU_SLICES];
		const struct slice *after = cpu_timeline_slice(cpu, i + 1);
		struct slice *slice = &cpu->slices[i % CPU_SLICES];

		/* Of a gap that is mostly before that time, it says little. */
		if (slice->kind != SLICE_LOST ||
		    (after && since_ns > slice->start_ns + (after->start_ns - slice->start_ns) / 2))
			continue;
		slice->kind = SLICE_TASK;
		slice->task = *task;
		if (before->kind == SLICE_TASK && before->task.tid == task->tid)
			slice->sample = before->sample;
		if (after && after->task.tid == task->tid)
			slice->turn = after->turn;
	}
}

/* Samples say where the time went; this says who turned preemption off. */
void cpu_timeline_blame_blocker(struct cpu_timeline *cpu, struct model *model,
				const struct event *event, uint64_t since_ns)
{
	uint32_t number = cpu_keep_sample(cpu, model, event,
					  APMU_SAMPLE_NO_PREEMPT | APMU_SAMPLE_RESCHED);
	struct cpu_sample *yield = &cpu->samples[number % CPU_SAMPLES];
	struct slice *slice;
	bool mended = false;

	if (!blame_has_yielded(&yield->stack.callers))
		return;
	callers_complete(&yield->stack, model, yield->time_ns);
	for_each_slice(slice, cpu) {
		const struct cpu_sample *sample = cpu_timeline_sample(cpu, slice);

		if (slice->kind == SLICE_TASK && slice->task.tid == event->kernel_stack.task.tid &&
		    (!sample || sample->time_ns < since_ns ||
		     (sample->flags & APMU_SAMPLE_RESCHED && !(sample->flags & APMU_SAMPLE_SOFTIRQ)))) {
			if (!mended && sample && !sample->yielded) {
				const struct callers *inside = cpu_timeline_stack(cpu, model, slice);

				mended = callers_mend_tail_call(&yield->stack.callers, &yield->stack.sites, inside,
								&sample->stack.sites);
				if (sample->time_ns >= since_ns) {
					cpu->inside = *inside;
					cpu->section = yield->stack.callers;
				}
			}
			slice->sample = number;
		}
		if (slice->start_ns <= since_ns)
			break;
	}
}

uint64_t cpu_timeline_find(const struct cpu_timeline *cpu, uint64_t time_ns)
{
	uint64_t low = cpu->nr_slices - min_u64(cpu->nr_slices, CPU_SLICES), high = cpu->nr_slices;

	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		*(cpu->slices[middle % CPU_SLICES].start_ns <= time_ns ? &low : &high) = middle;
	}
	return low;
}

const struct cpu_sample *cpu_timeline_sample(const struct cpu_timeline *cpu,
					     const struct slice *slice)
{
	return slice->sample && cpu->nr_samples - slice->sample < CPU_SAMPLES ?
	       &cpu->samples[slice->sample % CPU_SAMPLES] : NULL;
}

const struct callers *cpu_timeline_stack(struct cpu_timeline *cpu, struct model *model, const struct slice *slice)
{
	struct cpu_sample *sample = &cpu->samples[slice->sample % CPU_SAMPLES];

	return callers_complete(&sample->stack, model, sample->time_ns);
}

void cpu_timeline_name_since(struct cpu_timeline *cpu, struct model *model, uint64_t since_ns)
{
	for (uint32_t age = 0; age < min_u64(cpu->nr_samples, CPU_SAMPLES); age++) {
		struct cpu_sample *sample = &cpu->samples[(cpu->nr_samples - age) % CPU_SAMPLES];

		if (sample->time_ns < since_ns)
			break;
		callers_complete(&sample->stack, model, sample->time_ns);
	}
}

uint64_t cpu_timeline_ran_until(const struct cpu_timeline *cpu, int32_t tid)
{
	uint64_t until_ns = UINT64_MAX;
	const struct slice *slice;

	for_each_slice(slice, cpu) {
		if (slice->task.tid == tid)
			return max_u64(until_ns, slice->start_ns);
		until_ns = slice->start_ns - min_u64(slice->blur_ns, slice->start_ns);
	}
	return 0;
}

const struct actor *cpu_timeline_hog(const struct cpu_timeline *cpu)
{
	return cpu->hog_lead_ns >= HOG_MIN_LEAD_NS ? &cpu->hog : NULL;
}

void cpu_timeline_mark_names(const struct cpu_timeline *cpu, struct names *names)
{
	const struct slice *slice;

	for_each_slice(slice, cpu)
		names_mark(names, slice->task.comm);
	names_mark(names, cpu->hog.comm);
	blackout_mark_names(&cpu->blackout, names);
}
