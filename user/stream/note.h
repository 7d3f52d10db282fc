/* SPDX-License-Identifier: GPL-2.0 */
/* Notes: what a reader needs to know besides the events. docs/format.md has their meaning. */
#ifndef STREAM_NOTE_H
#define STREAM_NOTE_H

#include "base/buffer.h"
#include "base/cursor.h"

#define NOTE_MAX_TEXT 4095

enum note_type {
	NOTE_FACT = 1,
	NOTE_IRQ,
	NOTE_FILE,
	NOTE_SEGMENT,
	NOTE_MAP,
	NOTE_SYMBOL,
	NOTE_KERNEL_SYMBOL,
	NOTE_MODULE_CHANGE,
	NOTE_TASK,
	NOTE_END,
	NOTE_INCIDENT,
	NOTE_INCIDENT_PART,
};

struct note_fact {
	const char *key, *value;
};

struct note_irq {
	uint64_t time_ns, number, flags, hwirq, affinity, thread;
	const char *name, *chip, *handler;
};

struct note_file {
	uint64_t id, flags, size, mtime_ns, debug_crc;
	const char *path, *build_id, *debug_link;
};

struct note_segment {
	uint64_t file, offset, address, size;
};

struct note_map {
	uint64_t time_ns, space, pid, start, size, offset, file;
};

struct note_symbol {
	uint64_t file, start, size, frameless;
	const char *name;
};

struct note_kernel_symbol {
	uint64_t since_ns, start, size;
	const char *name, *module;
};

struct note_task {
	uint64_t time_ns, cpu, tid, pid, flags;
	const char *comm;
};

enum end_reason {
	END_AS_PLANNED,
	END_BY_SIGNAL,		/* detail: the signal */
	END_COMMAND_FAILED,	/* detail: as wait() gives it */
	END_TARGETS_GONE,
	END_FILE_FULL,
	END_MEMORY_SHORT,
	END_WATCH_GONE,		/* that it ran beside */
};

struct note_end {
	uint64_t time_ns, reason, detail;
};

struct note_incident {
	uint64_t start_ns, told_ns, wall_ns, cpu, irq, flags, thread, task;
	uint64_t assumed_ns, error_ns, cycles, instructions, clock_khz;
	const char *victim, *irq_name, *thread_comm, *task_comm, *rest;
};

struct note_incident_part {
	uint64_t start_ns, ns, irq, flags, task, samples, lock, preemptor, preempted_ns;
	uint64_t who, waiter, holder, usual_ns, cpu;
	const char *phase, *cause, *culprit, *task_comm, *preemptor_comm, *stack;
	const char *who_comm, *waiter_comm, *holder_comm, *via;
};

struct note {
	enum note_type type;
	union {
		struct note_fact fact;
		struct note_irq irq;
		struct note_file file;
		struct note_segment segment;
		struct note_map map;
		struct note_symbol symbol;
		struct note_kernel_symbol kernel_symbol;
		struct note_task task;
		struct note_end end;
		struct note_incident incident;
		struct note_incident_part part;
		uint64_t time_ns;	/* NOTE_MODULE_CHANGE */
	};
};

/* Where notes go. The note and its text last only for the call. */
struct note_sink {
	void (*take)(void *context, const struct note *note);
	void *context;
};

static inline void note_send(const struct note_sink *sink, const struct note *note)
{
	sink->take(sink->context, note);
}

/* NULL text is written as empty, and long text is cut at NOTE_MAX_TEXT. */
void note_encode(struct buffer *out, const struct note *note);

/* Sends each note of a known type to @sink. Returns false at a malformed one. */
bool note_decode_all(struct cursor in, const struct note_sink *sink);

#endif
