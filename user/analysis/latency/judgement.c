// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/judgement.h"

#include "analysis/latency/findings.h"
#include "base/clock.h"
#include "base/order.h"

/* A victim is missed if, at its earlier rate, it would have responded this often. */
#define EXPECTED_RESPONSES 10

const char *answer_name(enum answer answer)
{
	static const char *const names[] = {
		[ANSWER_UNKNOWN] = "unknown", [ANSWER_ON_TIME] = "on-time", [ANSWER_LATE] = "late",
	};

	return names[answer];
}

void judgement_doubt(struct judgement *judgement, enum doubt_kind kind, const char *name,
		     uint64_t amount)
{
	size_t at = judgement->nr_doubts;

	if (judgement->answer == ANSWER_ON_TIME)
		judgement->answer = ANSWER_UNKNOWN;
	judgement->nr_doubts += at < JUDGEMENT_MAX_DOUBTS;
	for (; at && judgement->doubts[at - 1].kind > kind; at--)
		if (at < JUDGEMENT_MAX_DOUBTS)
			judgement->doubts[at] = judgement->doubts[at - 1];
	if (at < JUDGEMENT_MAX_DOUBTS)
		judgement->doubts[at] = (struct doubt){ kind, name, amount };
}

static void judgement_doubt_any(struct judgement *judgement, enum doubt_kind kind, uint64_t count)
{
	if (count)
		judgement_doubt(judgement, kind, NULL, count);
}

static void judgement_of_end(struct judgement *judgement, const struct model *model)
{
	const struct note_end *end = &model->end;

	if (!model->complete)
		judgement_doubt(judgement, DOUBT_CUT, NULL, 0);
	else if (end->reason == END_COMMAND_FAILED)
		judgement_doubt(judgement, DOUBT_COMMAND_FAILED,
				facts_text(&model->facts, "command.program"), end->detail);
	else if (end->reason == END_BY_SIGNAL)
		judgement_doubt(judgement, DOUBT_SIGNAL, NULL, end->detail);
	else
		judgement_doubt_any(judgement, DOUBT_ENDED_EARLY, end->reason);
	judgement_doubt_any(judgement, DOUBT_DAMAGED, model->damaged_chunks);
}

/* The time between the samples of one counter, if their lateness shows masking; else 0. */
static uint64_t counter_look_ns(const struct setup *setup, uint32_t index)
{
	const struct apmu_counter *counter = &setup->config.counters[index];
	bool timer = lateness_counts_time(setup, index);
	uint64_t khz = timer ? NS_PER_MS : 0, ns;

	for (uint32_t cpu = 0; !khz && cpu < APMU_MAX_CPUS; cpu++)
		khz = setup->cpus[cpu].cycles_khz;
	if (counter->flags || counter->cpus || !khz ||
	    (!timer && counter->event != APMU_EVENT_CYCLES))
		return 0;
	ns = counter->frequency ? NS_PER_S / counter->frequency : counter->period * NS_PER_MS / khz;
	if (timer && !(setup->info.kernel & APMU_KERNEL_HRTIMERS))
		ns = max_u64(ns, NS_PER_S / (setup->info.tick_hz ?: 1));
	return ns;
}

static uint64_t setup_look_ns(const struct setup *setup)
{
	uint64_t least_ns = setup->config.probe_ns;

	for (uint32_t i = 0; i < setup->config.nr_counters; i++) {
		uint64_t ns = counter_look_ns(setup, i);

		if (ns && (!least_ns || ns < least_ns))
			least_ns = ns;
	}
	return least_ns;
}

static void judgement_of_evidence(struct judgement *judgement, const struct model *model)
{
	const struct facts *facts = &model->facts;
	uint64_t look_ns = setup_look_ns(&model->setup);

	judgement_doubt_any(judgement, DOUBT_LOST, counts_lost(&model->counts));
	judgement_doubt_any(judgement, DOUBT_UNSEEN_IRQS, facts_number(facts, "lost.irqs_unseen"));
	judgement_doubt_any(judgement, DOUBT_UNWATCHED, facts_number(facts, "latency.unwatched"));
	if (model->setup.config.probe_source != APMU_SOURCE_TIMER)
		judgement_doubt_any(judgement, DOUBT_PROBE_STUCK,
				    facts_number(facts, "lost.lines_stuck"));
	/* Interrupts can be off for a period and a half before a look finds it out. */
	if (!look_ns || look_ns > judgement->limit_ns / 2)
		judgement_doubt(judgement, DOUBT_COARSE, NULL, look_ns);
}

void judgement_make(struct findings *findings, const struct model *model, uint64_t limit_ns)
{
	struct judgement *judgement = &findings->judgement;
	const struct victim *victim;

	*judgement = (struct judgement){
		.answer = !limit_ns && findings->nr_incidents ? ANSWER_LATE : ANSWER_ON_TIME,
		.limit_ns = limit_ns ?: findings->threshold_ns,
		.limit_is_stated = limit_ns,
	};
	dict_for_each(victim, &findings->victims) {
		judgement->responses += victim->latencies.count;
		judgement->victims += !!victim->latencies.count;
		if (victim->worst_ns > judgement->limit_ns)
			judgement->answer = ANSWER_LATE;
		else if (victim->bound_ns > judgement->limit_ns && judgement->answer != ANSWER_LATE)
			judgement_doubt(judgement, DOUBT_BORDERLINE, victim->key.name,
					victim->bound_ns);
	}
	judgement_of_end(judgement, model);
	if (facts_number(&model->facts, "excerpt")) {
		if (judgement->answer != ANSWER_LATE)
			judgement_doubt(judgement, DOUBT_EXCERPT, NULL, 0);
		return;
	}
	if (!judgement->responses && !findings->nr_incidents)
		judgement_doubt(judgement, DOUBT_NO_VICTIM, NULL, 0);
	judgement_doubt_any(judgement, DOUBT_ABANDONED, findings->abandoned);
	judgement_of_evidence(judgement, model);
}

void judgement_compare(struct findings *findings, const struct model *model,
		       const struct findings *before, const struct model *before_model)
{
	double share = (double)model_duration_ns(model) / (model_duration_ns(before_model) ?: 1);
	const struct victim *old, *now;

	dict_for_each(old, &before->victims) {
		/* With others late, this one may be their culprit, and its going the cure. */
		bool mattered = before->nr_incidents ? old->incidents :
				old->latencies.count * share >= EXPECTED_RESPONSES;
		bool is_cpu = old->key.irq == INCIDENT_NO_IRQ && !old->latencies.count;

		now = findings_victim_named(findings, old->key.name);
		if (mattered && !is_cpu && (!now || !now->latencies.count))
			judgement_doubt(&findings->judgement, DOUBT_MISSING, old->key.name, 0);
	}
}
