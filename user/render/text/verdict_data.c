// SPDX-License-Identifier: GPL-2.0
/* The findings as JSON and CSV. */
#include "analysis/timeline/cpu_clock.h"
#include "render/format/unit.h"
#include "render/text/advice_text.h"
#include "render/text/incident_text.h"
#include "render/text/verdict.h"
#include "render/text/verdict_answer.h"

static const char *confidence_name(const struct incident *incident)
{
	return incident->measured ? "measured" : "probable";
}

/* Writes and frees @text, which may be NULL. */
static void json_incident_text(struct json *json, const char *key, char *text)
{
	json_string(json, key, text);
	free(text);
}

static void json_actor(struct json *json, const char *key, const struct actor *actor)
{
	if (!actor->comm || actor->tid < 0)
		return;
	json_open_line(json, key);
	json_string(json, "comm", actor->comm);
	json_int(json, "tid", actor->tid);
	json_int(json, "prio", actor->prio);
	json_close(json);
}

static void json_irq(struct json *json, int32_t irq)
{
	if (irq == INCIDENT_NO_IRQ)
		json_null(json, "irq");
	else
		json_int(json, "irq", irq);
}

static void json_work(struct json *json, const char *key, struct work work)
{
	if (!work.cycles)
		return;
	json_open_line(json, key);
	json_uint(json, "cycles", work.cycles);
	json_uint(json, "instructions", work.instructions);
	json_close(json);
}

static void json_clock(struct json *json, const struct incident *incident,
		       const struct model *model)
{
	struct slow_clock slow;

	if (incident->clock_khz)
		json_uint(json, "clock_khz", incident->clock_khz);
	if (!slow_clock_find(&slow, model, incident))
		return;
	json_open_line(json, "slow_clock");
	json_uint(json, "top_khz", slow.top_khz);
	json_us(json, "best_case_us", slow.best_case_ns);
	json_string(json, "governor", *slow.governor ? slow.governor : NULL);
	json_uint(json, "min_khz", slow.min_khz);
	json_uint(json, "max_khz", slow.max_khz);
	json_close(json);
}

static void json_parts(struct json *json, const struct incident *incident)
{
	json_open_array(json, "parts");
	for (const struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++) {
		json_open_line(json, NULL);
		json_string(json, "phase", phase_name(part->phase));
		json_string(json, "cause", cause_name(part_cause(part)));
		json_string(json, "culprit", part_culprit(part));
		json_us(json, "us", part->ns);
		json_close(json);
	}
	json_close(json);
}

static void json_path(struct json *json, const struct incident *incident)
{
	struct step steps[INCIDENT_MAX_PARTS];
	size_t count = incident_path(incident, steps);

	json_open_array(json, "path");
	for (const struct step *step = steps; step < steps + count; step++) {
		json_open_line(json, NULL);
		json_string(json, "who", step->part->who.comm);
		json_us(json, "us", step->ns);
		json_string(json, "cause", cause_name(step->part->cause));
		json_string(json, "culprit", step->part->culprit);
		if (step->part->holder.comm)
			json_string(json, "holder", step->part->holder.comm);
		json_incident_text(json, "text", incident_text_step(step->part));
		json_close(json);
	}
	json_close(json);
}

static void json_culprit(struct json *json, const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	uint64_t preempted_ns;
	const struct actor *preemptor = incident_preemptor(incident, &preempted_ns);

	json_actor(json, "holder", &main->holder);
	if (!main->holder.comm && !main->asleep)
		json_actor(json, "running", &main->task);
	if (main->lock)
		json_string(json, "lock", event_lock_name(main->lock));
	if (preemptor) {
		json_actor(json, "preemptor", preemptor);
		json_us(json, "preempted_us", preempted_ns);
	}
	json_open_array(json, "stack");
	for (size_t i = 0; i < main->stack.count; i++)
		json_string(json, NULL, main->stack.names[i]);
	json_close(json);
}

static void json_advice(struct json *json, const struct incident *incident,
			const struct model *model)
{
	struct advice advice;

	advice_find(&advice, model, incident);
	json_open_array(json, "advice");
	for (size_t i = 0; i < advice.count; i++) {
		json_open_line(json, NULL);
		json_incident_text(json, "text", advice_text(incident, advice.items[i].remedy));
		json_string(json, "command",
			    *advice.items[i].command ? advice.items[i].command : NULL);
		json_string(json, "lasting", advice_text_lasting(advice.items[i].remedy));
		json_close(json);
	}
	json_close(json);
}

static void json_incident(struct json *json, const struct incident *incident,
			  const struct model *model)
{
	json_open_object(json, NULL);
	json_us(json, "latency_us", incident->latency_ns);
	json_string(json, "victim", incident->victim);
	json_string(json, "cause", cause_name(incident->cause));
	json_string(json, "culprit", incident->culprit);
	json_string(json, "confidence", confidence_name(incident));
	json_incident_text(json, "summary", incident_text_cause(incident));
	json_uint(json, "time_ns", incident->start_ns);
	json_string(json, "date", incident->wall_ns ? unit_date(incident->wall_ns).text : NULL);
	json_uint(json, "cpu", incident->cpu);
	json_irq(json, incident->irq);
	json_us(json, "late_us", incident_late_ns(incident));
	json_us(json, "bound_us", incident->assumed_ns);
	json_us(json, "error_us", incident->error_ns);
	json_bool(json, "hypothetical", incident->hypothetical);
	json_bool(json, "unfinished", incident->unfinished);
	json_bool(json, "at_least", incident_is_lower_bound(incident));
	json_bool(json, "from_idle", incident->from_idle);
	json_bool(json, "console", incident->console);
	json_actor(json, "thread", &incident->thread);
	json_actor(json, "task", &incident->task);
	json_work(json, "work", incident->work);
	json_clock(json, incident, model);
	json_culprit(json, incident);
	json_incident_text(json, "chain", incident_text_chain(incident));
	json_path(json, incident);
	json_parts(json, incident);
	json_advice(json, incident, model);
	json_close(json);
}

static void json_victim(struct json *json, const struct victim *victim)
{
	json_open_object(json, NULL);
	json_string(json, "victim", victim->key.name);
	json_irq(json, victim->key.irq);
	json_uint(json, "responses", victim->latencies.count);
	json_uint(json, "incidents", victim->incidents);
	json_us(json, "typical_us", histogram_percentile(&victim->latencies, 50));
	json_us(json, "p99_us", histogram_percentile(&victim->latencies, 99));
	json_us(json, "worst_us", victim->worst_ns);
	json_us(json, "late_us", victim->late_ns);
	json_string(json, "rest", victim->rest);
	json_work(json, "usual_work", victim_usual_work(victim));
	json_close(json);
}

static void json_group(struct json *json, const struct group *group)
{
	uint64_t period_ns = group_period_ns(group);

	json_open_line(json, NULL);
	json_string(json, "victim", group->key.victim->key.name);
	json_string(json, "cause", cause_name(group->key.cause));
	json_string(json, "culprit", group->key.culprit);
	json_uint(json, "count", group->count);
	json_us(json, "worst_us", group->worst->latency_ns);
	json_us(json, "mean_us", group->total_ns / group->count);
	if (period_ns)
		json_us(json, "period_us", period_ns);
	else
		json_null(json, "period_us");
	json_close(json);
}

static void json_judgement(struct json *json, const struct findings *findings,
			   const struct model *model)
{
	const struct judgement *judgement = &findings->judgement;

	json_string(json, "verdict", answer_name(judgement->answer));
	json_incident_text(json, "reason", answer_reason(findings, model));
	json_us(json, "limit_us", judgement->limit_ns);
	json_open_array(json, "doubts");
	for (size_t i = 0; i < judgement->nr_doubts; i++) {
		json_open_line(json, NULL);
		json_string(json, "kind", answer_doubt_key(judgement->doubts[i].kind));
		json_incident_text(json, "text",
				   answer_doubt(&judgement->doubts[i], judgement, model));
		json_close(json);
	}
	json_close(json);
}

void verdict_json(struct json *json, const struct findings *findings, const struct model *model)
{
	const struct victim *victim;
	const struct group *group;

	json_judgement(json, findings, model);
	json_us(json, "threshold_us", findings->threshold_ns);
	json_us(json, "probe_us", setup_probe_ns(&model->setup));
	json_uint(json, "incident_count", findings->nr_incidents);
	json_uint(json, "abandoned", findings_unfollowed(findings));
	json_uint(json, "lost", counts_lost(&model->counts));
	json_open_array(json, "victims");
	dict_for_each(victim, &findings->victims)
		json_victim(json, victim);
	json_close(json);
	json_open_array(json, "groups");
	dict_for_each(group, &findings->groups)
		json_group(json, group);
	json_close(json);
	json_open_array(json, "incidents");
	array_for_each(incident, &findings->worst)
		json_incident(json, *incident, model);
	json_close(json);
}

void verdict_csv(FILE *out, const struct findings *findings)
{
	static const struct column columns[] = {
		{ "latency_us", NULL, COLUMN_DURATION }, { "victim", NULL, COLUMN_TEXT },
		{ "cause", NULL, COLUMN_TEXT }, { "culprit", NULL, COLUMN_TEXT },
		{ "confidence", NULL, COLUMN_TEXT }, { "time_ns", NULL, COLUMN_COUNT },
		{ "cpu", NULL, COLUMN_ID }, { "date", NULL, COLUMN_TEXT },
		{ "at_least", NULL, COLUMN_ID },
	};
	struct table table = TABLE(columns);

	array_for_each(item, &findings->worst) {
		const struct incident *incident = *item;

		table_uint(&table, incident->latency_ns);
		table_text(&table, incident->victim);
		table_text(&table, cause_name(incident->cause));
		table_text(&table, incident->culprit);
		table_text(&table, confidence_name(incident));
		table_uint(&table, incident->start_ns);
		table_int(&table, incident->cpu);
		table_text(&table, incident->wall_ns ? unit_date(incident->wall_ns).text : "");
		table_int(&table, incident_is_lower_bound(incident));
	}
	table_print(&table, FORMAT_CSV, out);
	table_free(&table);
}
