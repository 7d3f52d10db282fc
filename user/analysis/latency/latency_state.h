/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the latency analysis share. Private to them. */
#ifndef ANALYSIS_LATENCY_LATENCY_STATE_H
#define ANALYSIS_LATENCY_LATENCY_STATE_H

#include "analysis/latency/blackout.h"
#include "analysis/latency/chase.h"
#include "analysis/latency/cpu_turns.h"
#include "analysis/latency/latency.h"
#include "analysis/latency/presence.h"

#define MAX_CHASES	64
#define MAX_UNDECIDED	16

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
};

struct followed {
	int32_t tid;
	uint64_t responses;

	/* As the module last saw it. */
	uint32_t switches, sleeps;
	bool known, asleep;

	uint64_t job_ns;	/* when its timer was last due, with it asleep */
	uint64_t behind_ns, behind_at_ns;	/* how late it last was, and when */
};

struct latency_cpu {
	struct activity activity;
	struct blackout blackout;
	struct turns turns;
	uint64_t expired_ns;	/* the timers due by then have been run */
	uint64_t judged_ns;	/* blackouts up to here have been dealt with */
};

struct latency {
	struct model *model;
	struct latency_options options;
	struct findings findings;
	bool exact_switches;
	struct presence irq_presence, task_presence;
	struct dict lines, followed;
	struct line *last_line;
	uint64_t lost_ns;	/* when records were last missing */

	/* Of the incidents that the recording carries ready explained. */
	bool as_kept;		/* they are the answer, as no other question was asked */
	size_t nr_replayed;

	struct chase *chases[MAX_CHASES];	/* the first @nr_open, then spares */
	size_t nr_open;
	struct incident *undecided[MAX_UNDECIDED];
	size_t nr_undecided;
	struct latency_cpu *cpus[APMU_MAX_CPUS];
};

/* Backwards, so that the body may close the chase. */
#define for_each_chase(chase, latency)							\
	for (size_t chase##_i = (latency)->nr_open;					\
	     chase##_i-- && ((chase) = (latency)->chases[chase##_i], true);)

/* How long ago in a window a wait ended: the middle, unless that guess could make an incident. */
static inline uint64_t latency_guess_ns(const struct latency *latency, uint64_t window_ns)
{
	return window_ns <= latency->findings.threshold_ns ? window_ns / 2 : window_ns;
}

/* responses.c */
struct latency_cpu *latency_cpu(struct latency *latency, uint32_t number);
struct line *latency_line(struct latency *latency, uint32_t number);
struct followed *latency_followed(struct latency *latency, int32_t tid);
uint32_t latency_task_choices(struct latency *latency, const struct task *task);
bool latency_task_matters(struct latency *latency, const struct task *task);
bool latency_only_tasks(const struct latency *latency);
void latency_list(struct latency *latency, struct incident *incident);
void latency_replay_kept(struct latency *latency, uint64_t before_ns);
bool latency_is_kept(struct latency *latency, const struct incident *incident);
void latency_date(const struct latency *latency, struct incident *incident);
void latency_report(struct latency *latency, struct incident *incident);
struct chase *latency_open(struct latency *latency, enum phase phase, uint32_t cpu,
			   uint64_t start_ns);
void latency_drop(struct latency *latency, struct chase *chase);
void latency_catch_up(struct latency *latency, struct chase *chase, uint64_t now_ns);
bool latency_wind_up(struct latency *latency, struct chase *chase);
void latency_close(struct latency *latency, struct chase *chase);
bool latency_is_late_already(const struct latency *latency, const struct chase *chase);
void latency_give_up(struct latency *latency, struct chase *chase, bool counted);
void latency_work_done(struct latency *latency, struct chase *chase,
		       const struct event *event);
struct chase *latency_thread_chase(struct latency *latency, int32_t tid);
struct chase *latency_task_chase(struct latency *latency, int32_t tid);
struct chase *latency_handler_chase(struct latency *latency, uint32_t cpu, uint32_t irq);
struct chase *latency_open_before(struct latency *latency, enum phase phase,
				  const struct event *event, uint64_t start_ns,
				  const struct part *overrun);

/* undecided.c */
bool latency_hold_undecided(struct latency *latency, struct incident *incident);
void latency_review_undecided(struct latency *latency, uint64_t now_ns);

/* irq_response.c */
void latency_judge_blackout(struct latency *latency, uint32_t number);
bool latency_absorbs(const struct latency *latency, const struct chase *chase);
void chase_set_irq(struct chase *chase, const struct line *line);
void latency_irq_entry(struct latency *latency, const struct event *event);
void latency_irq_exit(struct latency *latency, const struct event *event);
struct actor latency_actor(struct latency *latency, const struct event *event,
			   const struct event_task *task);
void latency_thread_wake(struct latency *latency, const struct event *event);
void latency_thread_start(struct latency *latency, const struct event *event);
void latency_thread_end(struct latency *latency, const struct event *event);
void latency_softirq(struct latency *latency, const struct event *event);

/* task_response.c */
void latency_set_task(struct latency *latency, struct chase *chase, const struct task *task,
		      uint32_t cpu);
void latency_timer_due(struct latency *latency, const struct event *event);
void latency_switch(struct latency *latency, const struct event *event);
void latency_running(struct latency *latency, const struct event *event);
void latency_wake(struct latency *latency, const struct event *event);
void latency_task_state(struct latency *latency, const struct event *event);

/* wait_evidence.c */
void latency_long_wait(struct latency *latency, const struct event *event);
void latency_sample(struct latency *latency, const struct event *event);
void latency_firmware(struct latency *latency, const struct event *entry);
void latency_lock_wait(struct latency *latency, const struct event *event);
void latency_forget(struct latency *latency, const struct event *event);

#endif
