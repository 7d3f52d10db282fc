// SPDX-License-Identifier: GPL-2.0
#include "synth.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/mem.h"

#define SYNTH_NORMAL_PRIO	120
#define SYNTH_MAX_ARGUMENTS	32

void synth_check(struct error *err)
{
	if (!err)
		return;
	fail_msg("%s", err->cause);
	abort();
}

uint32_t synth_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

struct setup synth_setup(void)
{
	struct setup setup = {
		.info = {
			.features = APMU_RECORD_WAITS, .online_cpus = 0xf, .kernel = APMU_KERNEL_64BIT,
			.tick_hz = 250,
		},
		.config = {
			.record = APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT | APMU_RECORD_SWITCH,
			.cpus = 0xf,
			.nr_counters = 1,
			.counters = { { .event = APMU_EVENT_CYCLES, .frequency = 4000 } },
			.sample_source = APMU_SOURCE_PMU,
			.irq_source = APMU_SOURCE_WRAP,
			.switch_source = APMU_SOURCE_TRACEPOINT,
		},
		.counter_names = { "cycles" },
	};

	for (uint32_t cpu = 0; cpu < 4; cpu++)
		setup.cpus[cpu] = (struct apmu_cpu_info){ cpu, 0x410fd034, .cycles_khz = 1000000 };
	return setup;
}

static void synth_take_note(void *context, const struct note *note)
{
	struct synth *synth = context;

	writer_note(synth->writer, note);
}

struct synth *synth_new(const struct setup *setup)
{
	struct synth *synth = mem_zalloc(sizeof(*synth));
	struct setup usual = synth_setup();

	strcpy(synth->path, P_tmpdir "/pmuread-test-XXXXXX");
	assert_int_equal(close(mkstemp(synth->path)), 0);
	unlink(synth->path);
	synth_check(writer_open(synth->path, (struct writer_limit){}, &synth->writer));
	synth_check(outfile_commit(writer_file(synth->writer), false));
	synth->composer.writer = synth->writer;
	synth->notes = (struct note_sink){ synth_take_note, synth };
	synth->time_ns = SYNTH_START_NS;
	setup_send(setup ?: &usual, &synth->notes);
	fact_send_number(&synth->notes, SYNTH_START_NS, "time.start_ns");
	return synth;
}

void synth_free(struct synth *synth)
{
	unlink(synth_finish(synth));
	if (synth->reader)
		synth_check(reader_close(synth->reader));
	buffer_free(&synth->event);
	free(synth->output);
	free(synth);
}

static void synth_close_event(struct synth *synth)
{
	if (synth->event.size)
		synth_check(composer_add(&synth->composer, synth->cpu, synth->time_ns,
					 synth->event.data, synth->event.size));
	synth->event.size = 0;
}

void synth_at(struct synth *synth, uint32_t cpu, uint64_t time_ns)
{
	synth_close_event(synth);
	synth->cpu = cpu;
	synth->time_ns = time_ns;
}

void synth_record(struct synth *synth, uint8_t type, uint16_t arg, const void *rec, size_t size)
{
	struct apmu_rec head = { type, size / 8 - 1, arg, 0 };

	if (!record_is_attached(&head))
		synth_close_event(synth);
	buffer_add(&synth->event, &head, sizeof(head));
	buffer_add(&synth->event, (const char *)rec + sizeof(head), size - sizeof(head));
}

uint32_t synth_field(uint32_t task)
{
	return task == APMU_TASK_TID(task) ? APMU_TASK(task, SYNTH_NORMAL_PRIO) : task;
}

void synth_task(struct synth *synth, uint32_t tid, const char *comm)
{
	struct apmu_rec_task rec = { .tid = tid, .pid = tid };

	memcpy(rec.comm, comm, strnlen(comm, sizeof(rec.comm)));
	synth_record(synth, APMU_REC_TASK, 0, &rec, sizeof(rec));
}

void synth_sample(struct synth *synth, uint32_t task, uint64_t pc, uint32_t weight, uint32_t late)
{
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, 0, apmu_rec_sample, .task = synth_field(task),
		     .pc = pc, .weight = weight, .late = late);
}

void synth_user_sample(struct synth *synth, uint32_t task, uint32_t space, uint64_t pc,
		       uint32_t weight)
{
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_USER, apmu_rec_sample,
		     .task = synth_field(task), .space = space, .pc = pc, .weight = weight);
}

void synth_irq_entry(struct synth *synth, uint16_t irq)
{
	SYNTH_RECORD(synth, APMU_REC_IRQ_ENTRY, irq, apmu_rec, 0);
}

void synth_irq_exit(struct synth *synth, uint16_t irq)
{
	SYNTH_RECORD(synth, APMU_REC_IRQ_EXIT, irq, apmu_rec, 0);
}

void synth_switch(struct synth *synth, uint32_t prev, enum apmu_state state, uint32_t next)
{
	SYNTH_RECORD(synth, APMU_REC_SWITCH, state, apmu_rec_switch, .prev = synth_field(prev),
		     .next = synth_field(next));
}

void synth_running(struct synth *synth, uint32_t task, uint32_t switches)
{
	SYNTH_RECORD(synth, APMU_REC_RUNNING, 0, apmu_rec_running, .task = synth_field(task),
		     .switches = switches);
}

void synth_lost(struct synth *synth, enum apmu_loss kind, uint32_t count)
{
	struct apmu_rec_lost rec = {};

	rec.events[kind] = count;
	synth_record(synth, APMU_REC_LOST, 0, &rec, sizeof(rec));
}

void synth_stack(struct synth *synth, uint32_t task, uint32_t space, uint64_t link,
		 const uint64_t *frames)
{
	struct apmu_rec_stack rec = { .task = synth_field(task), .space = space, .link = link };
	struct buffer bytes = {};

	buffer_add(&bytes, &rec, sizeof(rec));
	for (; *frames; frames++)
		buffer_add(&bytes, frames, sizeof(*frames));
	synth_record(synth, APMU_REC_STACK, space ? APMU_STACK_USER : 0, bytes.data, bytes.size);
	buffer_free(&bytes);
}

void synth_irq_name(struct synth *synth, uint16_t irq, const char *name)
{
	note_send(&synth->notes,
		  &(struct note){ NOTE_IRQ, .irq = { .number = irq, .name = name } });
}

void synth_kernel_symbol(struct synth *synth, const char *name, uint64_t start, uint64_t size)
{
	note_send(&synth->notes, &(struct note){ NOTE_KERNEL_SYMBOL,
						 .kernel_symbol = { 0, start, size, name, "" } });
}

uint64_t synth_file(struct synth *synth, const char *path)
{
	note_send(&synth->notes, &(struct note){
		NOTE_FILE, .file = { .id = ++synth->nr_files, .flags = APMU_MAP_FILE, .path = path }
	});
	return synth->nr_files;
}

void synth_symbol(struct synth *synth, uint64_t file, const char *name, uint64_t offset,
		  uint64_t size)
{
	note_send(&synth->notes,
		  &(struct note){ NOTE_SYMBOL, .symbol = { file, offset, size, .name = name } });
}

void synth_map(struct synth *synth, uint32_t space, uint64_t file, uint64_t start, uint64_t size)
{
	note_send(&synth->notes, &(struct note){
		NOTE_MAP, .map = { synth->time_ns, space, space, start, size, 0, file }
	});
}

void synth_flush(struct synth *synth)
{
	synth_close_event(synth);
	synth_check(composer_flush(&synth->composer) ?: writer_flush(synth->writer));
}

const char *synth_finish(struct synth *synth)
{
	if (synth->writer) {
		synth_flush(synth);
		synth->end.time_ns = synth->time_ns;
		synth_check(writer_end(synth->writer, synth->end) ?: writer_close(synth->writer));
		synth->writer = NULL;
	}
	return synth->path;
}

struct reader *synth_read(struct synth *synth)
{
	if (synth->reader)
		synth_check(reader_close(synth->reader));
	synth->reader = NULL;
	synth_check(reader_open_file(synth_finish(synth), &synth->reader));
	return synth->reader;
}

static char *synth_capture(const struct command *command, int argc, char **argv)
{
	int saved = dup(STDOUT_FILENO);
	FILE *file = tmpfile();
	struct error *err;
	off_t size;
	char *text;

	fflush(stdout);
	dup2(fileno(file), STDOUT_FILENO);
	err = command->run(argc, argv);
	fflush(stdout);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	size = lseek(fileno(file), 0, SEEK_END);
	text = mem_zalloc(size + 1);
	assert_int_equal(pread(fileno(file), text, size, 0), size);
	fclose(file);
	synth_check(err);
	return text;
}

const char *synth_run(struct synth *synth, const struct command *command, ...)
{
	char *argv[SYNTH_MAX_ARGUMENTS] = { "pmuread", "-i", (char *)synth_finish(synth) };
	va_list args;
	int argc = 3;

	va_start(args, command);
	for (char *word; argc < SYNTH_MAX_ARGUMENTS - 1 && (word = va_arg(args, char *));)
		argv[argc++] = word;
	va_end(args);
	free(synth->output);
	synth->output = synth_capture(command, argc, argv);
	return synth->output;
}

const struct event *synth_next(struct reader *reader, enum event_type type)
{
	const struct event *event;

	while ((event = reader_next(reader)))
		if (event->type == type)
			return event;
	fail_msg("no further %s event", event_type_name(type));
	abort();
}
