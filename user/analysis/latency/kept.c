// SPDX-License-Identifier: GPL-2.0
/* The incidents that a recording carries ready explained. */
#include "analysis/latency/incident_note.h"
#include "analysis/latency/latency_state.h"

/* Decodes one, and returns it if it answers the question asked. */
static struct incident *latency_load_kept(struct latency *latency, const struct model_incident *kept,
					  struct incident_room *room)
{
	const struct latency_options *options = &latency->options;
	struct incident *incident = incident_decode(room, &kept->notes, &latency->model->names);
	const struct actor *task = &incident->task;
	uint32_t irqs = 0, tasks = 0, marks = 0;

	if (incident->irq_name)
		irqs = choices_of_irq(&options->irqs, incident->irq, incident->irq_name);
	if (task->comm)
		tasks = choices_of_task(&options->tasks, task->tid, task->tid, task->comm);
	if (incident->marked)
		marks = choices_of_name(&options->marks, incident->victim);
	latency->irq_presence.found |= irqs;
	latency->task_presence.found |= tasks;
	latency->mark_presence.found |= marks;
	if (latency->as_kept || (incident_late_ns(incident) >= options->threshold_ns &&
				 (irqs || tasks || marks || !latency_options_choose(options))))
		return incident;
	return NULL;
}

void latency_replay_kept(struct latency *latency, uint64_t before_ns)
{
	const struct model *model = latency->model;
	static struct incident_room room;

	while (latency->nr_replayed < model->incidents.count &&
	       model->incidents.items[latency->nr_replayed].told_ns < before_ns)
		if (latency_load_kept(latency, &model->incidents.items[latency->nr_replayed++], &room))
			latency_list(latency, &room.incident);
}

/* Whether the recording explains that time already, and from more than it holds. */
bool latency_is_kept(struct latency *latency, const struct incident *incident)
{
	static struct incident_room other;

	array_for_each(kept, &latency->model->incidents)
		if (latency->as_kept ||
		    (kept->start_ns < incident->start_ns + incident->latency_ns &&
		     incident->start_ns < kept->told_ns && latency_load_kept(latency, kept, &other)))
			return true;
	return false;
}
