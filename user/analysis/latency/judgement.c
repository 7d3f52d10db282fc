// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/judgement.h"

#include "analysis/latency/findings.h"
#include "analysis/timeline/idle_exit.h"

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

static void judgement_of_evidence(struct judgement *judgement, const struct model *model)
{
	const struct facts *facts = &model->facts;
	const struct setup *setup = &model->setup;
	uint64_t look_ns = setup->look_ns;
	uint64_t slack_ns = setup->config.probe_ns ? max_u64(setup->config.probe_ns,
							     setup->probe_cost_ns) : look_ns;

	judgement_doubt_any(judgement, DOUBT_LOST, counts_lost(&model->counts));
	judgement_doubt_any(judgement, DOUBT_UNSEEN_IRQS, facts_number(facts, "lost.irqs_unseen"));
	judgement_doubt_any(judgement, DOUBT_UNWATCHED, facts_number(facts, "latency.unwatched"));
	if (setup->config.probe_source != APMU_SOURCE_TIMER)
		judgement_doubt_any(judgement, DOUBT_PROBE_STUCK,
				    facts_number(facts, "lost.lines_stuck"));
	/* Interrupts can be off for a period, and then for as long as a look may be late. */
	if (!look_ns || look_ns + min_u64(slack_ns, look_ns) / 2 > judgement->limit_ns / 4 * 3)
		judgement_doubt(judgement, DOUBT_COARSE, NULL, look_ns);
	/* However often samples come, no response below the floor counts as late. */
	else if (setup_floor_ns(setup) > judgement->limit_ns)
		judgement_doubt(judgement, DOUBT_COARSE, NULL, setup_floor_ns(setup));
}

/* A device's interrupt has no due time, so the way out of such a state goes unmeasured. */
static void judgement_of_idle(struct judgement *judgement, const struct model *model)
{
	for (uint64_t cpus = model->setup.config.cpus; cpus; cpus &= cpus - 1) {
		uint32_t cpu = __builtin_ctzll(cpus);

		for (int state = IDLE_MAX_STATES; state--;) {
			uint64_t exit_ns = idle_state_exit_ns(model, cpu, state);

			if (exit_ns <= judgement->limit_ns || !idle_state_matters(model, cpu, state))
				continue;
			judgement_doubt(judgement, DOUBT_IDLE_STATE,
					facts_text(&model->facts, "idle.%u.%d.name", cpu, state),
					exit_ns);
			return;
		}
	}
}

void judgement_make(struct findings *findings, const struct model *model, uint64_t limit_ns)
{
	struct judgement *judgement = &findings->judgement;
	const struct victim *victim;

	*judgement = (struct judgement){
		.answer = !limit_ns && findings->nr_incidents ? ANSWER_LATE : ANSWER_ON_TIME,
		.limit_ns = limit_ns ?: findings->asked_ns,
		.limit_is_stated = limit_ns,
	};
	dict_for_each(victim, &findings->victims) {
		judgement->responses += victim->latencies.count;
		judgement->with_jobs |= victim->worst_ns > judgement->limit_ns;
		judgement->victims += !!victim->latencies.count;
		if (victim->late_ns > max_u64(judgement->limit_ns, setup_floor_ns(&model->setup)))
			judgement->answer = ANSWER_LATE;
		else if (victim->bound_ns > judgement->limit_ns && judgement->answer != ANSWER_LATE)
			judgement_doubt(judgement, DOUBT_BORDERLINE, victim->key.name,
					victim->bound_ns);
		else if (victim->idle_bound_ns > judgement->limit_ns &&
			 judgement->answer != ANSWER_LATE)
			judgement_doubt(judgement, DOUBT_IDLE_EXIT, victim->key.name,
					victim->idle_bound_ns);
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
	judgement_doubt_any(judgement, DOUBT_UNSEEN_HOPS, findings->unseen_hops);
	if (findings->hidden_ns > judgement->limit_ns)
		judgement_doubt(judgement, DOUBT_HIDDEN, findings->hidden_irq, findings->hidden_ns);
	judgement_of_evidence(judgement, model);
	if (judgement->answer != ANSWER_LATE)
		judgement_of_idle(judgement, model);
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
