/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one CPU has done lately, in slices. A brief handler makes no slice of its
 * own, so neither the probe nor a storm can push the rest out of the window.
 */
#ifndef ANALYSIS_TIMELINE_CPU_TIMELINE_H
#define ANALYSIS_TIMELINE_CPU_TIMELINE_H

#include "analysis/timeline/blackout.h"

#define CPU_SLICES	1024
#define CPU_SAMPLES	128

enum slice_kind {
	SLICE_LOST,
	SLICE_TASK,
	SLICE_SOFTIRQ,
	SLICE_HANDLER,
};

/* It lasts until the next one starts. */
struct slice {
	uint64_t start_ns;
	struct actor task;
	uint32_t sample;	/* the number of the one that stands for it, or 0 */
	uint32_t turn;		/* counts the tasks that have had the CPU */
	uint32_t blur_ns;	/* a turn may have begun so much earlier */
	uint32_t brief_ns;	/* of it, in devices' brief handlers */
	uint16_t irq;		/* a handler's; else that of most of the brief ones */
	uint8_t vector;
	uint8_t kind;
	bool sampled;		/* @sample came after it, and not before */
};

struct cpu_sample {
	uint64_t time_ns;
	uint32_t flags;		/* APMU_SAMPLE_* */
	bool yielded;		/* it is no sample, but where the task turned preemption back on */
	struct lazy_callers stack;	/* read it by cpu_timeline_stack() */
};

/* Starts as zeroes. */
struct cpu_timeline {
	struct blackout blackout;
	uint64_t last_ns;	/* of its latest event */
	uint64_t nr_slices;	/* ever */
	uint32_t nr_samples;
	uint32_t handler_sample;	/* an NMI's, in the handler that is running */
	uint32_t brief_lead_ns;

	/* The real-time task that has had more of the CPU than all others, and by how much. */
	struct actor hog;
	uint64_t hog_lead_ns, turn_ns;

	/* The last task to make way as it enabled preemption: its stack then, and in a sample before. */
	struct callers section, inside;

	struct slice slices[CPU_SLICES];
	struct cpu_sample samples[CPU_SAMPLES];
};

void cpu_timeline_add(struct cpu_timeline *cpu, struct model *model, const struct event *event);

/* @task has had the CPU for that time, since the latest event, and has given it back. */
void cpu_timeline_add_run(struct cpu_timeline *cpu, const struct actor *task, uint64_t from_ns, uint64_t until_ns);


/* Events are missing, from the latest up to now. */
void cpu_timeline_lose(struct cpu_timeline *cpu, uint64_t now_ns);

/* @task had the CPU in whatever was lost since @since_ns. */
void cpu_timeline_fill(struct cpu_timeline *cpu, const struct actor *task, uint64_t since_ns);

/* The task of @event's stack has kept preemption off since @since_ns, up to that place. */
void cpu_timeline_blame_blocker(struct cpu_timeline *cpu, struct model *model,
				const struct event *event, uint64_t since_ns);

/* Slices are numbered from 0. This gives the one at @time_ns, or else the oldest that is kept. */
uint64_t cpu_timeline_find(const struct cpu_timeline *cpu, uint64_t time_ns);

static inline const struct slice *cpu_timeline_slice(const struct cpu_timeline *cpu, uint64_t number)
{
	return number < cpu->nr_slices ? &cpu->slices[number % CPU_SLICES] : NULL;
}

/* NULL if it has none, or that is forgotten. */
const struct cpu_sample *cpu_timeline_sample(const struct cpu_timeline *cpu,
					     const struct slice *slice);

/* That of the slice's sample, which it must have. */
const struct callers *cpu_timeline_stack(struct cpu_timeline *cpu, struct model *model, const struct slice *slice);

/* Names the stacks of all samples since then, while their programs' maps and files are to be had. */
void cpu_timeline_name_since(struct cpu_timeline *cpu, struct model *model, uint64_t since_ns);

/* The earliest that @tid can have left the CPU: 0 if not lately, UINT64_MAX if it has it now. */
uint64_t cpu_timeline_ran_until(const struct cpu_timeline *cpu, int32_t tid);

/* The task that can have used up the real-time budget; NULL if none has run enough. */
const struct actor *cpu_timeline_hog(const struct cpu_timeline *cpu);

void cpu_timeline_mark_names(const struct cpu_timeline *cpu, struct names *names);

#endif
