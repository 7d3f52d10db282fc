// SPDX-License-Identifier: GPL-2.0
#include "render/text/verdict.h"

#include <string.h>

#include "analysis/timeline/idle_exit.h"
#include "base/mem.h"
#include "base/order.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/advice_text.h"
#include "render/text/incident_text.h"
#include "render/text/verdict_answer.h"

#define LABEL_COLUMNS	7
#define NAME_COLUMNS	25

/* A step that is less than this share of an incident gets no line. */
#define STEP_SHARE	50

/* How much to show. It is cut back until the screen fits. */
struct detail {
	size_t victims, steps, groups, advice;
	bool notes;
};

struct verdict {
	FILE *out;
	const struct findings *findings;
	const struct model *model;
	size_t rank;
	struct detail detail;
};

/* Prints and frees @text, which may be NULL. */
static void verdict_paragraph(FILE *out, const char *label, char *text)
{
	if (!text)
		return;
	text_put_labelled(out, LABEL_COLUMNS, label, "%s", text);
	free(text);
}

/* The same on one line. */
static void verdict_line(FILE *out, const char *label, char *text)
{
	if (!text)
		return;
	fprintf(out, "%-*s", LABEL_COLUMNS, label);
	text_put_cut(out, text, TEXT_COLUMNS - max_u64(LABEL_COLUMNS, strlen(label)));
	fputc('\n', out);
	free(text);
}

static void verdict_victim_head(FILE *out, const char *title)
{
	fprintf(out, "%-*s%11s%11s%11s%11s%11s\n", NAME_COLUMNS, title, "Responses", "Typical",
		"p99", "Worst", "Incidents");
}

static void verdict_victim(FILE *out, const char *name, const struct victim *victim)
{
	const struct histogram *latencies = &victim->latencies;

	text_put_left(out, name, NAME_COLUMNS);
	fprintf(out, "%11s%11s%11s%11s%11s\n", unit_count(latencies->count).text,
		latencies->count ? unit_duration(histogram_percentile(latencies, 50)).text : "-",
		latencies->count ? unit_duration(histogram_percentile(latencies, 99)).text : "-",
		unit_duration(victim->worst_ns).text, unit_count(victim->incidents).text);
}

static char *victim_name(const struct victim *victim)
{
	if (victim->key.irq == INCIDENT_NO_IRQ)
		return mem_strdup(victim->key.name);
	return mem_printf("%s (IRQ %d)", victim->key.name, (int)victim->key.irq);
}

static void verdict_victims(const struct verdict *verdict, size_t most)
{
	const struct victim *victim;

	verdict_victim_head(verdict->out, "Victim");
	dict_for_each(victim, &verdict->findings->victims) {
		char *name;

		if (!most--)
			break;
		name = victim_name(victim);
		verdict_victim(verdict->out, name, victim);
		free(name);
	}
}

static char *group_rhythm(const struct group *group)
{
	uint64_t period_ns = group_period_ns(group);

	if (group->count == 1)
		return mem_strdup("once");
	return mem_printf("%s times%s%s", unit_count(group->count).text,
			  period_ns ? ", every " : "",
			  period_ns ? unit_duration(period_ns).text : "");
}

static void verdict_cause(const struct verdict *verdict, const struct incident *incident,
			  const struct group *group)
{
	char *sentence = incident_text_cause(incident), *rhythm = group_rhythm(group);

	verdict_line(verdict->out, "Cause",
		     mem_printf("%s%s%s%s, %s", cause_name(incident->cause),
				*incident->culprit ? ": " : "", incident->culprit,
				incident->measured || !incident->cause ? "" : " (probable)",
				rhythm));
	verdict_paragraph(verdict->out, "", sentence);
	verdict_paragraph(verdict->out, "Chain", incident_text_chain(incident));
	free(rhythm);
}

/* Whether the step at @at is among the @most largest, and is enough to matter. */
static bool step_is_shown(const struct incident *incident, const struct step *steps, size_t count,
			  size_t at, size_t most)
{
	size_t larger = 0;

	for (size_t i = 0; i < count; i++)
		larger += steps[i].ns > steps[at].ns || (steps[i].ns == steps[at].ns && i < at);
	return steps[at].part == incident_main(incident) ||
	       (larger < most && steps[at].ns >= incident->latency_ns / STEP_SHARE);
}

static void verdict_step(FILE *out, uint64_t ns, bool main, char *text)
{
	char label[48];

	snprintf(label, sizeof(label), "%*c%9s  ", LABEL_COLUMNS - 1, main ? '>' : ' ',
		 unit_duration(ns).text);
	verdict_line(out, label, text);
}

static void verdict_steps(const struct verdict *verdict, const struct incident *incident)
{
	struct step steps[INCIDENT_MAX_PARTS];
	size_t count = incident_path(incident, steps);
	size_t most = verdict->detail.steps - (count > verdict->detail.steps);
	char *victim = incident_text_victim(incident), label[32] = "Worst";
	uint64_t rest_ns = 0;

	if (verdict->rank)
		snprintf(label, sizeof(label), "#%zu ", verdict->rank + 1);
	verdict_line(verdict->out, label,
		     mem_printf("%s%s at %s on CPU %u, for %s",
				incident_is_lower_bound(incident) ? "at least " : "",
				unit_duration(incident->latency_ns).text,
				unit_timestamp(incident->start_ns).text, incident->cpu, victim));
	free(victim);
	if (verdict->findings->dated && incident->wall_ns)
		verdict_line(verdict->out, "When", mem_strdup(unit_date(incident->wall_ns).text));
	for (size_t i = 0; i < count; i++) {
		if (step_is_shown(incident, steps, count, i, most))
			verdict_step(verdict->out, steps[i].ns, steps[i].part == incident_main(incident),
				     incident_text_step(steps[i].part));
		else
			rest_ns += steps[i].ns;
	}
	if (rest_ns > incident->latency_ns / 10)
		verdict_step(verdict->out, rest_ns, false, mem_strdup("shorter steps"));
	/* Where such time was noticed says nothing of who took it. */
	if (*incident->culprit || incident->cause == CAUSE_UNKNOWN)
		verdict_line(verdict->out, "Stack", incident_text_stack(incident_main(incident)));
}

static void verdict_notes(const struct verdict *verdict, const struct incident *incident,
			  const struct group *group)
{
	verdict_paragraph(verdict->out, "Note", incident_text_flags(incident, verdict->model));
	if (incident->task.comm && !incident->hypothetical &&
	    (verdict->detail.notes || incident->cause == CAUSE_SLEEP))
		verdict_paragraph(verdict->out, "Rest",
				  incident_text_rest(incident->task.comm, incident->rest,
						     incident->rest_is_mixed));
	verdict_paragraph(verdict->out, "Clock", incident_text_clock(incident, verdict->model));
	verdict_paragraph(verdict->out, "Bound", incident_text_bounds(incident));
	if (incident_main(incident)->phase <= PHASE_THREAD_RUN && !incident_main(incident)->asleep &&
	    incident_main(incident)->phase != PHASE_SOFTIRQ &&
	    (verdict->detail.notes || incident->cause == CAUSE_OWN_WORK))
		verdict_paragraph(verdict->out, "Work",
				  incident_text_work(incident, group->key.victim));
}

static void verdict_others(const struct verdict *verdict, const struct group *told)
{
	const struct dict *groups = &verdict->findings->groups;
	const struct group *group;
	size_t shown = 1;

	dict_for_each(group, groups) {
		char *rhythm;

		if (group == told || shown > verdict->detail.groups)
			continue;
		rhythm = group_rhythm(group);
		verdict_line(verdict->out, shown++ == 1 ? "Also" : "",
			     mem_printf("%s%s%s, %s; %s for %s", cause_name(group->key.cause),
					*group->key.culprit ? ": " : "", group->key.culprit, rhythm,
					unit_duration(group->worst->latency_ns).text,
					group->key.victim->key.name));
		free(rhythm);
	}
	if (shown < dict_count(groups))
		verdict_line(verdict->out, "", mem_printf("and %zu more, which --json lists",
							  dict_count(groups) - shown));
}

/* It is there to be copied, so it gives up its indent and none of its end. */
static void verdict_command(FILE *out, const char *command)
{
	size_t spare = TEXT_COLUMNS - min_u64(strlen(command), TEXT_COLUMNS);

	fprintf(out, "%*s%s\n", (int)min_u64(LABEL_COLUMNS + 2, spare), "", command);
}

static void verdict_advice(const struct verdict *verdict, const struct incident *incident)
{
	struct advice advice;

	advice_find(&advice, verdict->model, incident);
	for (size_t i = 0; i < advice.count && i < verdict->detail.advice; i++) {
		const char *command = advice.items[i].command;
		const char *lasting = advice_text_lasting(advice.items[i].remedy);
		char *remedy = advice_text(incident, advice.items[i].remedy);

		verdict_paragraph(verdict->out, i ? "or" : "Try",
				  mem_printf("%s%s", remedy, *command ? ":" : ""));
		if (*command)
			verdict_command(verdict->out, command);
		if (lasting && !i && verdict->detail.advice > 1)
			verdict_line(verdict->out, "", mem_strdup(lasting));
		free(remedy);
	}
}

/* What this way of measuring cannot have seen. */
static char *verdict_blind_spot(const struct model *model)
{
	const struct apmu_config *config = &model->setup.config;

	if (!config->probe_ns)
		return mem_strdup("This recording is coarse. 'pmuread latency -d 60' looks more closely.");
	if (!(config->record & APMU_RECORD_DEEP_IDLE) && config->probe_source == APMU_SOURCE_TIMER &&
	    idle_deepest_state(model, 0) >= 0)
		return mem_strdup("The probe kept the CPUs out of deep idle, as it does with --no-deep-idle.");
	if (config->record & APMU_RECORD_LOOKS)
		return mem_strdup("Without tracepoints, a wait for a task that is not watched may go unseen.");
	if (!(config->record & APMU_RECORD_WAITS) && model->setup.info.features & APMU_RECORD_WAITS)
		return mem_strdup("Without tracepoints, a task is followed only until it runs.");
	return NULL;
}

static void verdict_sentence(FILE *out, const char *label, char *text)
{
	fputs(label, out);
	text_put_wrapped(out, text, strlen(label), LABEL_COLUMNS);
	free(text);
}

/* The answer and its reason, and then up to @most further doubts. */
static void verdict_answer(FILE *out, const struct findings *findings, const struct model *model,
			   size_t most)
{
	static const char *const labels[] = {
		[ANSWER_UNKNOWN] = "Could not tell: ", [ANSWER_ON_TIME] = "On time: ",
		[ANSWER_LATE] = "Late: ",
	};
	const struct judgement *judgement = &findings->judgement;

	verdict_sentence(out, labels[judgement->answer], answer_reason(findings, model));
	for (size_t i = judgement->answer == ANSWER_UNKNOWN; i < judgement->nr_doubts && most--; i++)
		verdict_sentence(out, judgement->answer == ANSWER_LATE ? "There may be worse: " : "And ",
				 answer_doubt(&judgement->doubts[i], judgement, model));
}

/* "No incidents" is never the first thing read, nor said at all, unless it can be trusted. */
static void verdict_head(const struct verdict *verdict)
{
	const struct findings *findings = verdict->findings;
	uint64_t probe_ns = setup_probe_ns(&verdict->model->setup);
	bool unknown = findings->judgement.answer == ANSWER_UNKNOWN;

	if (unknown)
		verdict_answer(verdict->out, findings, verdict->model, 2);
	if (findings->nr_incidents)
		fprintf(verdict->out, "%s incident%s", unit_count(findings->nr_incidents).text,
			findings->nr_incidents == 1 ? "" : "s");
	else
		fputs(unknown ? "Nothing was seen" : "No incidents", verdict->out);
	fprintf(verdict->out, " over %s in %s", unit_duration(findings->threshold_ns).text,
		facts_number(&verdict->model->facts, "excerpt") ? "excerpts" :
		unit_duration(model_duration_ns(verdict->model)).text);
	if (probe_ns)
		fprintf(verdict->out, ", probing every %s", unit_duration(probe_ns).text);
	fputc('\n', verdict->out);
	if (!unknown)
		verdict_answer(verdict->out, findings, verdict->model, 1);
}

/* "On time" holds only up to the place that was taken for each task's rest. */
static void verdict_rests(const struct verdict *verdict)
{
	size_t most = verdict->detail.victims;
	const struct victim *victim;

	dict_for_each(victim, &verdict->findings->victims)
		if (victim->rest && most && most--)
			verdict_paragraph(verdict->out, "Rest",
					  incident_text_rest(victim->key.irq == INCIDENT_NO_IRQ ?
							     victim->key.name : "Its task", victim->rest,
							     victim->rest_is_mixed));
}

static void verdict_compose(const struct verdict *verdict)
{
	const struct findings *findings = verdict->findings;
	const struct group *group = findings->nr_incidents ? findings->groups.all.items[0] : NULL;
	const struct incident *incident = group ? group->worst : NULL;

	if (group && verdict->rank) {
		incident = findings->worst.items[verdict->rank];
		group = findings_group_of(findings, incident) ?: group;
	}
	verdict_head(verdict);
	if (dict_count(&findings->victims))
		verdict_victims(verdict, verdict->detail.victims * (group ? 1 : 6));
	if (group) {
		fputc('\n', verdict->out);
		verdict_cause(verdict, incident, group);
		verdict_steps(verdict, incident);
		verdict_notes(verdict, incident, group);
		verdict_others(verdict, group);
		verdict_advice(verdict, incident);
	}
	if (!group)
		verdict_rests(verdict);
	if (!group || verdict->detail.notes)
		verdict_paragraph(verdict->out, "Note", verdict_blind_spot(verdict->model));
}

static size_t text_lines(const char *text)
{
	size_t lines = 0;

	for (; (text = strchr(text, '\n')); text++)
		lines++;
	return lines;
}

void verdict_print(FILE *out, const struct findings *findings, const struct model *model,
		   size_t rank)
{
	static const struct detail details[] = {
		{ 3, 7, 4, 3, true }, { 3, 5, 3, 2, true }, { 2, 5, 3, 2, false },
		{ 2, 4, 2, 2, false }, { 1, 3, 1, 1, false },
	};
	char *text = NULL;
	size_t size;

	for (size_t i = 0; i < ARRAY_SIZE(details) && (!text || text_lines(text) > VERDICT_LINES);
	     i++) {
		struct verdict verdict = { NULL, findings, model, rank, details[i] };

		free(text);
		verdict.out = mem_open_text(&text, &size);
		verdict_compose(&verdict);
		fclose(verdict.out);
	}
	fputs(text, out);
	free(text);
}

static void change_victim(FILE *out, const char *name, const struct victim *before,
			  const struct victim *after)
{
	text_put_cut(out, name, NAME_COLUMNS);
	if (before && after && before->worst_ns)
		fprintf(out, ": worst %+.0f%%", 100.0 * after->worst_ns / before->worst_ns - 100);
	fputc('\n', out);
	if (before)
		verdict_victim(out, "  before", before);
	if (after)
		verdict_victim(out, "  after", after);
}

static uint64_t groups_like(const struct findings *findings, const struct group *like,
			    const struct group **first)
{
	const struct group *group;
	uint64_t count = 0;

	*first = NULL;
	dict_for_each(group, &findings->groups) {
		if (group->key.cause != like->key.cause ||
		    strcmp(group->key.culprit, like->key.culprit) != 0)
			continue;
		*first = *first ?: group;
		count += group->count;
	}
	return count;
}

static void change_side(FILE *out, uint64_t count, const struct group *worst)
{
	fprintf(out, "%7s%11s", unit_count(count).text,
		worst ? unit_duration(worst->worst->latency_ns).text : "-");
}

/* Lists each cause of @side once, unless the side before has it. */
static void change_causes(FILE *out, const struct findings *before, const struct findings *after,
			  const struct findings *side, size_t most)
{
	const struct group *group, *old, *new;

	dict_for_each(group, &side->groups) {
		uint64_t nr_old = groups_like(before, group, &old);
		uint64_t nr_new = groups_like(after, group, &new);
		char *name;

		if (group != (old ?: new))
			continue;
		if (!most--)
			break;
		name = mem_printf("%s%s%s", cause_name(group->key.cause),
				  *group->key.culprit ? ": " : "", group->key.culprit);
		text_put_left(out, name, TEXT_COLUMNS - 2 * 18);
		change_side(out, nr_old, old);
		change_side(out, nr_new, new);
		fputc('\n', out);
		free(name);
	}
}

void verdict_print_change(FILE *out, const struct findings *before, const struct findings *after,
			  const struct model *model)
{
	const struct victim *victim;
	size_t shown = 0;

	verdict_answer(out, after, model, 1);
	verdict_victim_head(out, "Victim");
	dict_for_each(victim, &before->victims)
		if (shown++ < 3)
			change_victim(out, victim->key.name, victim,
				      findings_victim_named(after, victim->key.name));
	victim = dict_count(&after->victims) ? after->victims.all.items[0] : NULL;
	if (victim && !findings_victim_named(before, victim->key.name))
		change_victim(out, victim->key.name, NULL, victim);
	if (!before->nr_incidents && !after->nr_incidents) {
		fprintf(out, "\n%s over %s, before or after.\n",
			after->judgement.answer == ANSWER_UNKNOWN ? "Nothing was seen" : "No incidents",
			unit_duration(after->threshold_ns).text);
		return;
	}
	fprintf(out, "\nIncidents over %-*s%7s%11s%7s%11s\n", TEXT_COLUMNS - 2 * 18 - 15,
		unit_duration(after->threshold_ns).text, "Before", "Worst", "After", "Worst");
	change_causes(out, before, after, before, 4);
	change_causes(out, before, after, after, 4);
}
