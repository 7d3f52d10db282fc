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
};

struct note_fact {
	const char *key, *value;
};

struct note_irq {
	uint64_t time_ns, number, flags, hwirq, affinity, thread;
	const char *name, *chip;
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
	uint64_t file, start, size;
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
		uint64_t time_ns;	/* NOTE_MODULE_CHANGE, NOTE_END */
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
