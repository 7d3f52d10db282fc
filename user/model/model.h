/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine at the moment of the latest event. A reader (recorder/reader.h) feeds
 * it; views only look. Every name in it is interned: it stays valid until the
 * model is freed, or model_shed_tasks() is called, and equal names are one pointer.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/code.h"
#include "model/counts.h"
#include "model/facts.h"
#include "model/lateness.h"
#include "model/span.h"
#include "model/task.h"

struct irq {
	uint32_t number;
	uint32_t flags;		/* APMU_IRQ_* */
	const char *name;	/* "irq N" if it was never described */
	const char *chip;
	const char *handler;	/* its function; NULL if that is not known */
	const char *module;	/* which holds that; NULL for the kernel itself */
	uint64_t hwirq, affinity;
	struct event_task thread;	/* TID 0: none */
};

static inline bool irq_is_device(const struct irq *irq)
{
	return !(irq->flags & (APMU_IRQ_PER_CPU | APMU_IRQ_TIMER | APMU_IRQ_OURS));
}

struct model_cpu {
	struct task *task;	/* running; never NULL */
	uint64_t arrived_ns;	/* its arrival, where switches are inferred */
	struct spans spans;
	struct lateness lateness;
};

/* The notes of an incident that the recording carries ready explained. */
struct model_incident {
	uint64_t start_ns, told_ns;
	struct buffer notes;
};

struct model {
	struct names names;
	struct facts facts;
	struct setup setup;
	struct code code;
	struct tasks tasks;
	struct dict irqs;
	struct model_cpu cpus[APMU_MAX_CPUS];
	struct counts counts;
	ARRAY(struct model_incident) incidents;

	uint64_t start_ns;	/* of the recording */
	uint64_t now_ns;	/* of the latest event */
	uint64_t end_ns;	/* as far as it has been read */
	bool complete;		/* its end note has been read */
	struct note_end end;
	uint64_t damaged_chunks;

	bool keep_all;		/* a view may set it: forget no task, space or module */
	bool mangled;		/* likewise: leave names as they are */
	struct debuginfo *debuginfo;	/* may be NULL; see model/debuginfo.h */

	uint64_t swept_ns;
	struct irq *last_irq;	/* looked up, as it is several times for each event */
	struct resolve_cache *resolve_cache;
};

struct model *model_new(void);
void model_free(struct model *model);

/* For the reader: notes, then their round, then its events in order. */
struct note_sink model_sink(struct model *model);
void model_note(struct model *model, const struct note *note);
void model_begin_round(struct model *model, uint64_t end_ns);
void model_apply(struct model *model, struct event *event);

/*
 * For a reader that must run for weeks while tasks come and go: once there are
 * many, forgets those that the module will name again, and frees their names.
 * @mark is then called to names_mark() those of tasks that the caller still holds.
 */
void model_shed_tasks(struct model *model, void (*mark)(void *context), void *context);

/* Never NULL. @cpu tells the idle tasks apart. */
struct task *model_task(struct model *model, uint32_t cpu, int32_t tid);
const struct irq *model_irq(struct model *model, uint32_t number);

/* "cycles", "probe" and so on. */
const char *model_counter_name(const struct model *model, uint32_t counter);

/* "sched:sched_wakeup", "probe:vfs_read" and so on. */
const char *model_point_name(const struct model *model, uint32_t point);

static inline uint64_t model_duration_ns(const struct model *model)
{
	return model->end_ns > model->start_ns ? model->end_ns - model->start_ns : 0;
}

#endif
