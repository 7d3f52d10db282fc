// SPDX-License-Identifier: GPL-2.0
/* A time in which a CPU could take no interrupt is an incident, even if none came. */
#include <stdio.h>

#include "analysis/latency/latency_state.h"
#include "base/order.h"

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

/* A response that will be reported takes the blackouts that it meets with it. */
static bool latency_absorbs(const struct latency *latency, uint32_t cpu, uint64_t now_ns)
{
	const struct job *job;

	for_each_job(job, latency) {
		const struct task_timeline *task = job->task ? &job->task->timeline : NULL;

		if (!job->counts || !job_is_late(latency, job, now_ns) || job->kind == JOB_MARK)
			continue;
		if (task ? task->now.state == INTERVAL_AWAKE && task->now.cpu == cpu &&
			   (job->kind != JOB_TASK || latency->model->cpus[cpu].task->tid != task->tid) :
			   job->cpu == cpu && job->response->irq_choices)
			return true;
	}
	return false;
}

/* No one that we follow was hit by this blackout, but it was only luck. */
void latency_judge_blackout(struct latency *latency, uint32_t number)
{
	const struct blackout *blackout = &latency_timeline(latency, number)->blackout;
	struct latency_cpu *cpu = &latency->cpus[number];
	uint64_t end_ns = blackout_end(blackout);
	uint64_t start_ns = blackout_start(blackout, end_ns, cpu->judged_ns);
	struct incident head, *incident;
	static struct incident_room room;
	const struct line *line;
	char name[16];

	cpu->judged_ns = max_u64(cpu->judged_ns, end_ns);
	if (end_ns - start_ns < latency->findings.threshold_ns || latency_ignores_irqs(latency) ||
	    latency_absorbs(latency, number, end_ns))
		return;
	head = incident_at(number, start_ns);
	incident = incident_open(&room, &head);
	blackout_explain(blackout, incident, start_ns, end_ns);
	incident_name_handlers(incident, latency->model);
	incident_conclude(incident, &latency->model->names);
	line = latency_line_at_risk(latency, number, incident->cause == CAUSE_HARDIRQ ?
				    incident_main(incident)->irq : INCIDENT_NO_IRQ);
	if (!line && latency->options.irqs.count)
		return;
	if (line) {
		incident->victim = line->name;
		incident->irq = line->irq;
		incident->irq_name = line->name;
		incident->task = line->woke;
	} else {
		snprintf(name, sizeof(name), "CPU %u", number);
		incident->victim = names_intern(&latency->model->names, name);
	}
	incident->hypothetical = true;
	incident->clock_khz = cpu_clock_khz(&blackout->clock, NULL);
	incident->assumed_ns = incident->latency_ns;
	latency_report(latency, incident);
}
