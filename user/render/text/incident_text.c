// SPDX-License-Identifier: GPL-2.0
#include "render/text/incident_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/timeline/cpu_clock.h"
#include "analysis/timeline/idle_exit.h"
#include "base/mem.h"
#include "render/format/unit.h"

#define CONSOLE_LINE_BITS 800

struct phrase {
	char text[80];
};

static struct phrase phrase_actor(const struct actor *actor)
{
	struct phrase phrase;
	char rank[24];

	if (actor->prio < 0)
		snprintf(rank, sizeof(rank), "deadline");
	else if (prio_is_realtime(actor->prio))
		snprintf(rank, sizeof(rank), "RT %d", 99 - actor->prio);
	else
		snprintf(rank, sizeof(rank), "nice %d", actor->prio - 120);
	if (actor->tid > 0)
		snprintf(phrase.text, sizeof(phrase.text), "%s (pid %d, %s)", actor->comm,
			 actor->tid, rank);
	else if (actor->comm && *actor->comm != ':' && (actor->tid || !actor->prio))
		snprintf(phrase.text, sizeof(phrase.text), "%s", actor->comm);
	else
		snprintf(phrase.text, sizeof(phrase.text), "%s",
			 actor->comm && !actor->tid ? "the idle task" : "an unknown task");
	return phrase;
}

char *incident_text_actor(const struct actor *actor)
{
	return mem_strdup(phrase_actor(actor).text);
}

char *incident_text_victim(const struct incident *incident)
{
	if (incident->about_task)
		return incident_text_actor(&incident->task);
	if (incident->irq == INCIDENT_NO_IRQ)
		return mem_strdup(incident->victim);
	return mem_printf("%s (IRQ %d)", incident->victim, incident->irq);
}

const char *incident_text_function(const struct part *part)
{
	return *part->culprit ? part->culprit : "an unknown function";
}

/* The function of its stack, or "". */
static const char *part_place(const struct part *part)
{
	return part->stack.count ? part->stack.names[callers_first_own(&part->stack)] : "";
}

static char *incident_text_lock(const struct incident *incident, const struct part *main)
{
	const char *lock = main->lock ? event_lock_name(main->lock) : "lock";
	uint64_t preempted_ns;
	const struct actor *preemptor = incident_preemptor(incident, &preempted_ns);
	char *rest, *text;

	if (main->who.tid != main->holder.tid)
		rest = mem_printf(", which waited for %s", main->who.comm);
	else if (preemptor)
		rest = mem_printf(", which %s kept off the CPU for %s", phrase_actor(preemptor).text,
				  unit_duration(preempted_ns).text);
	else
		rest = mem_strdup(main->asleep ? ", which slept while it had it" :
				  main->cause == CAUSE_SLOW_PEER ? ", which was busy with it" : "");
	text = mem_printf("%s waited %s for a %s held by %s%s.", phrase_actor(&main->waiter).text,
			  unit_duration(incident_share_ns(incident, main)).text, lock,
			  phrase_actor(&main->holder).text, rest);
	free(rest);
	return text;
}

static char *incident_text_unknown(const struct part *main)
{
	struct unit_text time = unit_duration(main->ns);

	if (main->phase == PHASE_OVERRUN)
		return mem_printf("Its job ran %s into the next, and it was mostly asleep in it.",
				  time.text);
	if (main->asleep)
		return mem_printf("%s slept for %s%s%s, and what it waited for was not seen.",
				  phrase_actor(&main->who).text, time.text, main->stack.count ? " in " : "",
				  part_place(main));
	if (main->passed_over)
		return mem_printf("For %s the scheduler preferred %s, as when real-time tasks are throttled.",
				  time.text, phrase_actor(&main->task).text);
	if (main->phase == PHASE_BEFORE_ENTRY && main->task.comm && !main->task.tid)
		return mem_printf("The idle CPU woke %s late; too few sleeps were seen to tell an idle state from firmware.",
				  time.text);
	if (main->phase == PHASE_BEFORE_ENTRY || main->outside)
		return mem_printf("Interrupts came %s late, and no kernel code was seen masking them.",
				  time.text);
	return mem_printf("No sample shows what %s was doing for %s.",
			  phrase_actor(main->task.comm ? &main->task : &main->who).text, time.text);
}

char *incident_text_cause(const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	struct phrase task = phrase_actor(&main->task);
	struct phrase waiter = phrase_actor(&main->who);
	struct unit_text time = unit_duration(main->ns);
	const char *function = incident_text_function(main);

	if (main->holder.comm)
		return incident_text_lock(incident, main);
	switch (incident->cause) {
	case CAUSE_IRQS_OFF:
		return mem_printf("%s() kept interrupts off for %s, in %s.", function, time.text,
				  task.text);
	case CAUSE_PREEMPT_OFF:
		return mem_printf("%s() kept preemption off for %s, in %s, while %s waited.",
				  function, time.text, task.text, waiter.text);
	case CAUSE_HARDIRQ:
		return mem_printf("The handler of %s (IRQ %d) had the CPU for %s%s%s.", main->culprit,
				  main->irq, time.text, main->stack.count ? ", in " : "",
				  part_place(main));
	case CAUSE_SOFTIRQ:
		return mem_printf("%s() ran as a softirq for %s, ahead of %s.", function, time.text,
				  waiter.text);
	case CAUSE_HIGHER_PRIORITY:
		return mem_printf("%s had the CPU for %s while %s waited.", task.text, time.text,
				  waiter.text);
	case CAUSE_CONTENTION:
		return mem_printf("%s took turns with its equals; %s had the most, %s.", waiter.text,
				  task.text, time.text);
	case CAUSE_SLOW_PEER:
		if (main->phase == PHASE_WORK_WAIT)
			return mem_printf("Its work item waited %s behind %s().", time.text, function);
		return mem_printf("It waited while %s worked for %s%s%s.", task.text, time.text,
				  main->stack.count ? ", in " : "",
				  part_place(main));
	case CAUSE_SLEEP:
		return mem_printf("%s slept for %s in the midst of its work, in %s.", waiter.text,
				  time.text, function);
	case CAUSE_IO:
		return mem_printf("%s waited %s for %s.", waiter.text, time.text,
				  *main->culprit ? main->culprit : "I/O");
	case CAUSE_DEVICE:
		return mem_printf("%s waited %s for an interrupt from %s.", waiter.text, time.text,
				  main->culprit);
	case CAUSE_PAGE_FAULT:
		return mem_printf("%s waited %s for a page%s%s to be read in.", waiter.text, time.text,
				  *main->culprit ? " of " : "", main->culprit);
	case CAUSE_MEMORY:
		return mem_printf("%s needed memory, and spent %s on %s.", waiter.text, time.text,
				  main->culprit);
	case CAUSE_CGROUP_THROTTLED:
		return mem_printf("The cgroup %s had used up its quota, so %s waited for %s.",
				  main->culprit, waiter.text, time.text);
	case CAUSE_IDLE_EXIT:
		return mem_printf("CPU %u took %s to come out of idle.", incident->cpu, time.text);
	case CAUSE_FIRMWARE:
		if (*main->culprit)
			return mem_printf("%s() spent %s in a call to firmware.", function, time.text);
		return mem_printf("CPU %u spent %s outside Linux, in firmware or a hypervisor.",
				  incident->cpu, time.text);
	case CAUSE_RT_THROTTLED:
		return mem_printf("%s used up the time that real-time tasks are allowed, so %s waited for %s.",
				  task.text, waiter.text, time.text);
	case CAUSE_OWN_WORK:
		if (main->phase == PHASE_OVERRUN)
			return mem_printf("Its own work, in %s, ran %s into its next period.", function,
					  time.text);
		if (main->usual_ns)
			return mem_printf("Its own work took %s, in %s, and usually takes %s.", time.text,
					  function, unit_duration(main->usual_ns).text);
		return mem_printf("Its own work took %s, %s %s.", time.text,
				  main->asleep ? "asleep in" : "in", function);
	default:
		return incident_text_unknown(main);
	}
}

static char *incident_text_what(const struct part *part)
{
	const char *function = part_place(part);

	switch (part->cause) {
	case CAUSE_IRQS_OFF:
		return mem_printf("interrupts off in %s()", incident_text_function(part));
	case CAUSE_PREEMPT_OFF:
		return mem_printf("preemption off in %s()", incident_text_function(part));
	case CAUSE_HARDIRQ:
		return mem_printf("handler of %s", part->culprit);
	case CAUSE_SOFTIRQ:
		return mem_printf("softirq %s()", incident_text_function(part));
	case CAUSE_HIGHER_PRIORITY:
		return mem_printf("%s runs", phrase_actor(&part->task).text);
	case CAUSE_CONTENTION:
		return mem_printf("its equals run, %s the most", part->task.comm);
	case CAUSE_SLOW_PEER:
		if (part->phase == PHASE_WORK_WAIT)
			return mem_printf("behind %s()", part->culprit);
		return mem_printf("%s works%s%s", part->holder.tid == part->task.tid ? "it" : part->task.comm,
				  *function ? " in " : "", function);
	case CAUSE_SLEEP:
		return mem_printf("asleep in %s", incident_text_function(part));
	case CAUSE_IO:
	case CAUSE_DEVICE:
		return mem_printf("waiting for %s", *part->culprit ? part->culprit : "I/O");
	case CAUSE_PAGE_FAULT:
		return mem_printf("page fault%s%s", *part->culprit ? " on " : "", part->culprit);
	case CAUSE_MEMORY:
		return mem_printf("memory %s", part->culprit);
	case CAUSE_CGROUP_THROTTLED:
		return mem_printf("throttled in cgroup %s", part->culprit);
	case CAUSE_IDLE_EXIT:
		return mem_strdup("leaving idle");
	case CAUSE_RT_THROTTLED:
		return mem_printf("throttled after %s", part->culprit);
	case CAUSE_FIRMWARE:
		return mem_strdup("in firmware");
	case CAUSE_OWN_WORK:
		return mem_printf("%s%s%s", part->asleep ? "asleep" : "own work",
				  part->stack.count ? " in " : "",
				  part->stack.count ? part->culprit : "");
	default:
		if (part->asleep)
			return mem_printf("asleep%s%s", *function ? " in " : "", function);
		return mem_strdup("not seen");
	}
}

char *incident_text_step(const struct part *part)
{
	static const char *const stages[NR_PHASES] = {
		[PHASE_BEFORE_ENTRY] = "before entry",
		[PHASE_HANDLER] = "handler",
		[PHASE_SOFTIRQ] = "softirq",
		[PHASE_THREAD_WAIT] = "thread waits",
		[PHASE_THREAD_RUN] = "thread works",
		[PHASE_WORK_WAIT] = "work item waits",
		[PHASE_WORK_RUN] = "work item",
		[PHASE_OVERRUN] = "last job",
	};
	bool works = part->task.comm && part->task.tid == part->who.tid;
	char *what = incident_text_what(part), *text;

	if (part->holder.comm && part->holder.tid == part->who.tid)
		text = mem_printf("%s has the lock: %s", part->who.comm, what);
	else if (stages[part->phase] && !part->holder.comm)
		text = mem_printf("%s: %s", stages[part->phase], what);
	else if (works && part->cause == CAUSE_SLOW_PEER)
		text = mem_strdup(what);
	else
		text = mem_printf("%s%s: %s", part->who.comm, works ? "" : " waits", what);
	free(what);
	return text;
}

char *incident_text_chain(const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	char *text = NULL;
	size_t size;
	FILE *out;

	if (!main->via[0])
		return NULL;
	out = mem_open_text(&text, &size);
	for (size_t i = 0; i < INCIDENT_MAX_HOPS && main->via[i]; i++)
		fprintf(out, "%s%s ", main->via[i], i ? ", that for" : " waited for");
	fputs(main->who.comm, out);
	if (main->task.tid > 0 && main->task.tid != main->who.tid)
		fprintf(out, ", and that for %s", main->task.comm);
	fclose(out);
	return text;
}

char *incident_text_rest(const char *task, const char *rest, bool mixed)
{
	if (mixed)
		return mem_printf("%s waits for jobs and for replies in one place; only marks can tell them apart.",
				  task);
	return rest && *rest ? mem_printf("%s waits for its next job in %s.", task, rest) : NULL;
}

char *incident_text_stack(const struct part *part)
{
	char *text = NULL;

	for (size_t i = callers_first_own(&part->stack); i < part->stack.count; i++) {
		char *longer = mem_printf("%s%s%s", text ?: "", text ? " < " : "",
					  part->stack.names[i]);

		free(text);
		text = longer;
	}
	return text;
}

char *incident_text_bounds(const struct incident *incident)
{
	struct unit_text error = unit_duration(incident->error_ns);
	bool assumed = 4 * incident->assumed_ns > incident->latency_ns;
	bool rough = 100 * incident->error_ns > incident->latency_ns;

	if (incident->unfinished)
		return mem_printf("It was %sstill waiting when the recording ended.",
				  incident->began_earlier ? "waiting before the start, and " : "");
	if (incident->began_earlier)
		return mem_strdup("It began earlier than could be seen.");
	if (incident->end_lost)
		return mem_strdup("It was still waiting when events began to be lost.");
	if (!assumed)
		return rough ? mem_printf("Its ends were sampled: it may be out by %s.", error.text) : NULL;
	return mem_printf("The hold-up is measured%s%s%s. %s", rough ? " (up to " : "",
			  rough ? error.text : "", rough ? " short)" : "",
			  incident->hypothetical ? "No interrupt came in it; one would have waited." :
			  incident->irq_name ? "It bounds the wait, as the device may have asked at any time in it." :
			  "It bounds the wait, as the timer may have been due at any time in it.");
}

char *incident_text_work(const struct incident *incident, const struct victim *victim)
{
	struct work usual = victim_usual_work(victim), spike = incident->work;
	const char *reading = "the same work";

	if (!spike.instructions || !usual.instructions)
		return NULL;
	if (spike.instructions > 2 * usual.instructions)
		reading = incident->cause == CAUSE_OWN_WORK ? "more work" : "more work, by others";
	else if (spike.cycles > 2 * usual.cycles)
		reading = "slower work";
	return mem_printf("%s instructions in %s cycles, usually %s in %s: %s.",
			  unit_count(spike.instructions).text, unit_count(spike.cycles).text,
			  unit_count(usual.instructions).text, unit_count(usual.cycles).text,
			  reading);
}

char *incident_text_flags(const struct incident *incident, const struct model *model)
{
	uint64_t baud = facts_number(&model->facts, "console.0.baud");
	int state = idle_deepest_state(model, incident->cpu);
	uint64_t recorder = facts_number(&model->facts, "pmuread.pid");

	if ((incident->cause == CAUSE_HIGHER_PRIORITY || incident->cause == CAUSE_CONTENTION) && recorder &&
	    (uint64_t)incident_main(incident)->task.tid == recorder)
		return mem_strdup("That task is the recorder itself, so measuring caused this one.");
	if (incident->console && baud)
		return mem_printf("It was printing to the console: a line takes %s at %" PRIu64
				  " baud.",
				  unit_duration(CONSOLE_LINE_BITS * 1000000000ULL / baud).text,
				  baud);
	if (incident->console)
		return mem_strdup("It was printing to the console.");
	if (state < 0 || (!incident->from_idle && incident->cause != CAUSE_IDLE_EXIT))
		return NULL;
	return mem_printf("CPU %u woke from idle; its state %s takes up to %" PRIu64
			  " us to leave.",
			  incident->cpu,
			  facts_text(&model->facts, "idle.%u.%d.name", incident->cpu, state),
			  facts_number(&model->facts, "idle.%u.%d.exit_us", incident->cpu, state));
}

char *incident_text_clock(const struct incident *incident, const struct model *model)
{
	struct slow_clock slow;
	char *policy, *text;

	if (!slow_clock_find(&slow, model, incident))
		return NULL;
	policy = *slow.governor ? mem_printf("Governor %s, from %s to %s", slow.governor,
					     unit_frequency(slow.min_khz).text,
					     unit_frequency(slow.max_khz).text) :
				  mem_strdup("No governor: suspect heat or firmware");
	text = mem_printf("It was low: about %s of %s. At full speed this might take %s. %s.",
			  unit_frequency(slow.khz).text, unit_frequency(slow.top_khz).text,
			  unit_duration(slow.best_case_ns).text, policy);
	free(policy);
	return text;
}
