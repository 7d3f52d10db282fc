/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the latency analysis share. Private to them. */
#ifndef ANALYSIS_LATENCY_LATENCY_STATE_H
#define ANALYSIS_LATENCY_LATENCY_STATE_H

#include "analysis/latency/latency.h"
#include "analysis/latency/presence.h"
#include "analysis/timeline/walk.h"

#define MAX_JOBS	256
#define MAX_UNDECIDED	16

/* Where nothing says so, what turns up this soon after an IRQ's work is taken for its doing. */
#define LINGER_NS	50000

/* A task that has responded this often is missed if it exits. */
#define STEADY_RESPONSES 5

struct line {
	uint32_t irq;
	const char *name;	/* as of which the next two hold */
	uint32_t choices;	/* those of the user's that name it, as a mask */
	bool followed;
	bool threaded, timer;
	uint32_t cpu;
	uint64_t count, entered_ns;
	struct actor woke;	/* the task that it last led to */
	uint32_t woke_choices;

	/* Where work items cannot be seen: the worker that it has woken, and how often in a row. */
	int32_t worker;
	uint32_t worker_wakes;
};

/* All that one interrupt, timer, wake-up or mark has set going. */
struct response {
	struct incident head;	/* with no parts */
	uint32_t nr_jobs;
	uint32_t irq_choices, task_choices;
	bool of_irq;		/* the IRQ is a victim; else each task is, for itself */
	bool told;		/* and has been reported */
	bool woke_worker;
	int32_t first_tid;
	int32_t members[INCIDENT_MAX_HOPS];	/* each task joins only once */
	size_t nr_members;

	uint64_t end_ns;	/* of the last job that counts; 0 if there was none yet */
	struct incident *worst;	/* of those that were long enough to explain */

	bool has_counts;
	uint32_t counts_cpu, cycles, instructions;
	struct clock_sum clock;	/* of its CPU, at the start */
};

enum job_kind {
	JOB_HANDLER,
	JOB_SOFTIRQ,
	JOB_WORK,
	JOB_THREAD,
	JOB_TASK,
	JOB_MARK,
};

/* A piece of a response that is not done yet. */
struct job {
	enum job_kind kind;
	struct response *response;
	struct followed *task;	/* that does it, once there is one */
	struct edge edge;	/* until then, how far it has come */
	uint64_t key;		/* the IRQ, the vector, the work item or the mark */
	uint32_t cpu;
	uint64_t born_ns, ran_ns;	/* the latter when its task last got a CPU, or 0 */

	uint64_t at_ns;		/* the time up to here is in @so_far */
	struct incident *so_far;	/* may be NULL */
	uint64_t error_ns;

	bool counts;		/* else it only carries the response on to a victim */
	uint32_t choices;	/* those of the user's that name its task or mark */
	bool started;		/* its function is running; or, for a mark, its end has come */
	bool handed;		/* on, to a task that counts */
	bool passed;		/* on, to a victim or towards one */
	bool until_rest;	/* else it ends when its task runs */
	bool doubted;		/* it does not count, but may be a named IRQ's for all that looks show */
	bool doubt_counted;	/* it is among the unseen hops */
	bool preempted;		/* it did not begin with a wake-up */

	uint64_t over_ns;	/* it is kept for a while after this, for what it may have set going */
	uint64_t until_ns;	/* it is over or cut, and kept until then; or 0 */
	uint64_t cut_ns;	/* records were lost from here on; or 0 */
	bool bridged;		/* the module has told of it, and will tell of its end */
};

struct followed {
	struct task_timeline timeline;
	struct job *job;
	const char *comm;	/* as of which @choices holds */
	uint32_t choices;
	bool leads;		/* it has handed a job on towards a victim */
	uint8_t passes;		/* whether each of its last jobs was passed, the latest in bit 0 */
	const struct line *fed_by;	/* whose handler or thread gave it its last known job; or NULL */
	uint64_t responses;
	uint64_t job_ns;	/* when its timer was last due, with it asleep */
	uint64_t behind_ns, behind_at_ns;	/* how late it last was, and when */
};

struct mark_name {
	const char *name;
	bool stays;		/* its last request ended in the task that began it */
};

struct latency_cpu {
	uint64_t expired_ns;	/* the timers due by then have been run */
	uint64_t judged_ns;	/* blackouts up to here have been dealt with */
};

struct latency {
	struct model *model;
	struct latency_options options;
	struct findings findings;
	struct timelines timelines;
	struct presence irq_presence, task_presence, mark_presence;
	struct dict lines, marks;
	struct line *last_line;
	uint64_t lost_ns;	/* when records were last missing */
	uint64_t turned_ns;	/* when the timelines' window last turned */

	/* Of the incidents that the recording carries ready explained. */
	bool as_kept;		/* they are the answer, as no other question was asked */
	size_t nr_replayed;

	struct job *jobs[MAX_JOBS];	/* the first @nr_jobs, then spares */
	size_t nr_jobs;
	uint64_t expiry_ns;	/* no job's @until_ns is sooner */
	ARRAY(struct response *) spares;
	struct incident *undecided[MAX_UNDECIDED];
	size_t nr_undecided;
	struct latency_cpu cpus[APMU_MAX_CPUS];
};

/* Backwards, so that the body may drop the job. */
#define for_each_job(job, latency)							\
	for (size_t job##_i = (latency)->nr_jobs;					\
	     job##_i-- && ((job) = (latency)->jobs[job##_i], true);)

static inline struct followed *followed_of(const struct task_timeline *task)
{
	return (struct followed *)task;
}

static inline struct cpu_timeline *latency_timeline(struct latency *latency, uint32_t cpu)
{
	return &timelines_cpu(&latency->timelines, cpu)->timeline;
}

/* How long ago in a window a wait ended: the middle, unless that guess could make an incident. */
static inline uint64_t latency_guess_ns(const struct latency *latency, uint64_t window_ns)
{
	return window_ns <= latency->findings.threshold_ns ? window_ns / 2 : window_ns;
}

static inline void followed_respond(struct followed *task, uint32_t count)
{
	task->responses += count;
	task->timeline.valued = task->responses >= STEADY_RESPONSES;
}

static inline bool followed_is_program(const struct followed *task)
{
	return !(task->timeline.flags & APMU_TASK_KTHREAD);
}

static inline bool followed_is_realtime_program(const struct followed *task)
{
	return followed_is_program(task) && prio_is_realtime(task->timeline.actor.prio);
}

static inline bool response_has(const struct response *response, int32_t tid)
{
	for (size_t i = 0; i < response->nr_members; i++)
		if (response->members[i] == tid)
			return true;
	return response->nr_members == ARRAY_SIZE(response->members);
}

/* Whether the user has named victims, and no IRQ among them. */
static inline bool latency_ignores_irqs(const struct latency *latency)
{
	return latency_options_choose(&latency->options) && !latency->options.irqs.count;
}

static inline bool job_is_served(const struct job *job, uint32_t cpu, uint32_t vector)
{
	return job->kind == JOB_SOFTIRQ && job->cpu == cpu && job->key == vector && job->started && !job->until_ns;
}

/* job.c */
struct job *job_begin(struct latency *latency, enum job_kind kind, uint32_t cpu, uint64_t start_ns);
struct job *job_hand_on(struct latency *latency, const struct job *from, enum job_kind kind);
void job_give(struct job *job, struct followed *task);
void job_add_part(struct job *job, const struct part *part);
void job_explain_entry(struct latency *latency, struct job *job, const struct event *event);
struct incident *job_explain(struct latency *latency, const struct job *job, uint64_t end_ns,
			     struct incident_room *room);
struct job *job_find(const struct latency *latency, enum job_kind kind, uint32_t cpu, uint64_t key);
struct job *job_acting(struct latency *latency, const struct event *event);
void job_keep_until(struct latency *latency, struct job *job, uint64_t until_ns);
void job_drop(struct latency *latency, struct job *job);
void job_fold(struct latency *latency, struct job *job, uint64_t until_ns);
void jobs_fold(struct latency *latency, uint64_t until_ns);

static inline bool job_is_late(const struct latency *latency, const struct job *job, uint64_t now_ns)
{
	return now_ns >= job->response->head.start_ns + latency->findings.threshold_ns;
}

/* response.c */
enum job_end {
	JOB_DONE,
	JOB_UNFINISHED,		/* at the end of the recording */
	JOB_LOST,
};

void job_measure(struct latency *latency, struct job *job, uint64_t end_ns, enum job_end how);
bool job_would_be_incident(struct latency *latency, const struct job *job, uint64_t end_ns);
void job_finish(struct latency *latency, struct job *job, uint64_t end_ns, enum job_end how);
void job_conclude(struct latency *latency, struct job *job, uint64_t end_ns);
void job_peek(struct latency *latency, const struct job *job, uint64_t end_ns);
void response_tell(struct latency *latency, struct response *response);
void latency_list(struct latency *latency, struct incident *incident);
void latency_report(struct latency *latency, struct incident *incident);

/* kept.c */
void latency_replay_kept(struct latency *latency, uint64_t before_ns);
bool latency_is_kept(struct latency *latency, const struct incident *incident);

/* undecided.c */
bool latency_decide(struct latency *latency, struct incident *incident);
bool latency_hold_undecided(struct latency *latency, struct incident *incident);
void latency_review_undecided(struct latency *latency, uint64_t now_ns);

/* irq_response.c */
struct line *latency_line(struct latency *latency, uint32_t number);
void job_set_irq(struct latency *latency, struct job *job, const struct line *line);
void latency_irq_entry(struct latency *latency, const struct event *event);
void latency_irq_exit(struct latency *latency, const struct event *event);
void latency_thread_wake(struct latency *latency, const struct event *event);
void latency_thread_start(struct latency *latency, const struct event *event);
void latency_thread_end(struct latency *latency, const struct event *event);

/* deferred_response.c */
void latency_softirq(struct latency *latency, const struct event *event);
void latency_work_queue(struct latency *latency, const struct event *event);
void latency_work(struct latency *latency, const struct event *event);

/* unhit_blackout.c */
void latency_judge_blackout(struct latency *latency, uint32_t number);

/* task_response.c */
uint32_t followed_choices(struct latency *latency, struct followed *task);
bool latency_is_victim(struct latency *latency, struct followed *task);
struct job *latency_begin_task(struct latency *latency, struct followed *task, uint32_t cpu,
			       uint64_t start_ns);
void latency_hand_to_worker(struct latency *latency, struct job *from);
void latency_add_change(struct latency *latency, const struct event *event,
			const struct change *change);

/* waking_job.c. @waker is the task of @task's edge, or NULL. Returns NULL if it cannot be told. */
struct job *latency_waker(struct latency *latency, const struct event *event, struct followed *task,
			  const struct followed *waker);

/* unseen_hop.c */
void latency_doubt_rousing(struct latency *latency, struct followed *task, const struct event *event);
void latency_doubt_dead_end(struct latency *latency, const struct job *job);

/* overrun.c */
bool latency_overrun(struct latency *latency, struct followed *task, const struct event *event);

/* mark_response.c */
void latency_add_mark(struct latency *latency, const struct event *event);
bool latency_mark_stays(const struct latency *latency, const struct job *job);

/* losses.c */
void latency_lose(struct latency *latency, const struct event *event);
void latency_give_up(struct latency *latency, struct job *job, bool counted);
void latency_long_wait(struct latency *latency, const struct event *event);
void latency_missed_wait(struct latency *latency, const struct event *event);

#endif
