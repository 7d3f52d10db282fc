/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds a recording by hand, in a temporary file:
 *
 *	struct synth *synth = synth_new(NULL);
 *
 *	synth_task(synth, 100, "worker");
 *	synth_kernel_symbol(synth, "do_work", 0x1000, 0x100);
 *	synth_at(synth, 0, 5000);
 *	synth_sample(synth, 100, 0x1010, 250000, 0);
 *	reader = synth_read(synth);
 *	...
 *	synth_free(synth);
 *
 * Events take the CPU and time of the last synth_at(), and times must not go back.
 * A task is a TID, of normal priority, or a whole APMU_TASK() field.
 */
#ifndef SUPPORT_SYNTH_H
#define SUPPORT_SYNTH_H

#include "cli/command.h"
#include "recorder/reader.h"
#include "stream/composer.h"

#define SYNTH_START_NS 1000

struct synth {
	char path[64];
	struct writer *writer;		/* NULL once it is finished */
	struct composer composer;
	struct note_sink notes;
	struct buffer event;		/* the latest, open for attachments */
	uint32_t cpu;
	uint64_t time_ns, nr_files;
	struct note_end end;		/* its reason may be set */
	struct reader *reader;
	char *output;
};

/* Four CPUs at 1 GHz; cycles from the PMU, wrapped IRQs and exact switches. */
struct setup synth_setup(void);

/* NULL means synth_setup(). */
struct synth *synth_new(const struct setup *setup);
void synth_free(struct synth *synth);

void synth_at(struct synth *synth, uint32_t cpu, uint64_t time_ns);

/* Any record; its head is filled in. A type from APMU_REC_ATTACHED joins the event before. */
void synth_record(struct synth *synth, uint8_t type, uint16_t arg, const void *rec, size_t size);

#define SYNTH_RECORD(synth, type, arg, rec, ...) \
	synth_record(synth, type, arg, &(struct rec){ __VA_ARGS__ }, sizeof(struct rec))

uint32_t synth_field(uint32_t task);

void synth_task(struct synth *synth, uint32_t tid, const char *comm);
void synth_sample(struct synth *synth, uint32_t task, uint64_t pc, uint32_t weight, uint32_t late);
void synth_user_sample(struct synth *synth, uint32_t task, uint32_t space, uint64_t pc,
		       uint32_t weight);
void synth_irq_entry(struct synth *synth, uint16_t irq);
void synth_irq_exit(struct synth *synth, uint16_t irq);
void synth_switch(struct synth *synth, uint32_t prev, enum apmu_state state, uint32_t next);
void synth_running(struct synth *synth, uint32_t task, uint32_t switches);
void synth_lost(struct synth *synth, enum apmu_loss kind, uint32_t count);

/* @space is 0 for a kernel stack. @frames ends with 0. */
void synth_stack(struct synth *synth, uint32_t task, uint32_t space, uint64_t link,
		 const uint64_t *frames);

void synth_irq_name(struct synth *synth, uint16_t irq, const char *name);
void synth_kernel_symbol(struct synth *synth, const char *name, uint64_t start, uint64_t size);

/* Returns the file's ID. */
uint64_t synth_file(struct synth *synth, const char *path);
void synth_symbol(struct synth *synth, uint64_t file, const char *name, uint64_t offset,
		  uint64_t size);

/* Maps the file from its start, from now on. */
void synth_map(struct synth *synth, uint32_t space, uint64_t file, uint64_t start, uint64_t size);

/* Ends the chunk. */
void synth_flush(struct synth *synth);

/* Ends the recording, if it is still open, and returns its path. */
const char *synth_finish(struct synth *synth);

/* Finishes it and opens it. The reader lasts until the next call, or synth_free(). */
struct reader *synth_read(struct synth *synth);

/* Finishes it, runs a view on it, and returns the stdout. The arguments end with NULL. */
const char *synth_run(struct synth *synth, const struct command *command, ...)
	__attribute__((sentinel));

/* The next event of that type; the test fails if there is none. */
const struct event *synth_next(struct reader *reader, enum event_type type);

/* Fails the test, with the cause, if there is an error. */
void synth_check(struct error *err);

/* A repeatable sequence for each seed. */
uint32_t synth_random(uint64_t *state);

#endif
