// SPDX-License-Identifier: GPL-2.0
/* From a program's "begin" to its "end", in any task. */
#include "analysis/latency/latency_state.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/order.h"

#define MAX_MARK_NAMES 64

/* NULL if there are too many. */
static struct mark_name *latency_mark_name(struct latency *latency, const char *text)
{
	struct names *names = &latency->model->names;
	const char *name = names_find(names, text);
	struct mark_name *mark = name ? dict_find(&latency->marks, &name) : NULL;

	if (mark || dict_count(&latency->marks) == MAX_MARK_NAMES)
		return mark;
	name = names_intern(names, text);
	return dict_get(&latency->marks, &name);
}

/* Whether the task that began the request is likely to be the one that it is waiting for. */
bool latency_mark_stays(const struct latency *latency, const struct job *job)
{
	const struct mark_name *mark = dict_find(&latency->marks, &job->response->head.victim);
	const struct task_timeline *task = &job->task->timeline;
	uint64_t start_ns = job->response->head.start_ns;

	return mark->stays || (max_u64(task->handed_ns, task->roused_ns) <= start_ns &&
			       !(task->now.state == INTERVAL_ASLEEP && task->resting));
}

static void latency_mark_begin(struct latency *latency, const struct event *event,
			       const struct mark_name *mark, uint64_t key, uint32_t choices)
{
	struct job *job = job_begin(latency, JOB_MARK, event->cpu, event->time_ns);

	if (!job)
		return;
	job->key = key;
	job->counts = true;
	job->choices = choices;
	job->response->head.victim = mark->name;
	job->response->head.marked = true;
	job->response->first_tid = event->label.task.tid;
	job_give(job, followed_of(timelines_task(&latency->timelines, event, event->label.task.tid)));
}

static void latency_mark_end(struct latency *latency, const struct event *event,
			     struct mark_name *mark, struct job *job)
{
	mark->stays = job->task->timeline.tid == event->label.task.tid;
	job->started = true;
	job->task->timeline.pins--;
	job_give(job, followed_of(timelines_task(&latency->timelines, event, event->label.task.tid)));
	job_finish(latency, job, event->time_ns, JOB_DONE);
}

void latency_add_mark(struct latency *latency, const struct event *event)
{
	const char *text = event->label.text;
	char *name = mem_strndup(text, strcspn(text, " "));
	uint32_t choices = choices_of_name(&latency->options.marks, name);
	uint64_t key = hash_bytes(text, strlen(text));
	bool wanted = choices || !latency_options_choose(&latency->options);
	struct mark_name *mark = wanted ? latency_mark_name(latency, name) : NULL;
	struct job *job = mark ? job_find(latency, JOB_MARK, 0, key) : NULL;

	free(name);
	latency->mark_presence.found |= choices;
	latency->findings.abandoned += wanted && !mark && event->label.kind == APMU_LABEL_BEGIN;
	if (job && event->label.kind == APMU_LABEL_END)
		return latency_mark_end(latency, event, mark, job);
	/* Its end never came. */
	if (job) {
		job->cut_ns = event->time_ns;
		latency_give_up(latency, job, true);
	}
	if (mark && event->label.kind == APMU_LABEL_BEGIN)
		latency_mark_begin(latency, event, mark, key, choices);
}
