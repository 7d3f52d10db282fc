// SPDX-License-Identifier: GPL-2.0
/* The layout is that of tools/perf/Documentation/perf.data-file-format.txt in Linux. */
#include "render/export/perf_data.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "base/clock.h"
#include "base/mem.h"
#include "render/export/perf_script.h"
#include "render/export/perf_symbols.h"
#include "render/format/text.h"

/* perf's own record: what is older than the one before it may be sorted and shown. */
#define PERF_FINISHED_ROUND	68
#define PERF_ROUND_SAMPLES	4096

#define PERF_KERNEL_PID		UINT32_MAX

/* The architecture is left out: a PC's perf would complain at each map that it cannot unwind. */
enum perf_feature {
	FEATURE_HOSTNAME = 3,
	FEATURE_RELEASE,
	FEATURE_VERSION,
	FEATURE_CPUS = 7,
	FEATURE_COMMAND = 11,
	FEATURE_EVENTS,
};

static const enum perf_feature perf_features[] = {
	FEATURE_HOSTNAME, FEATURE_RELEASE, FEATURE_VERSION, FEATURE_CPUS, FEATURE_COMMAND,
	FEATURE_EVENTS,
};

struct perf_section {
	uint64_t offset, size;
};

struct perf_head {
	char magic[8];
	uint64_t size, attr_size;
	struct perf_section attrs, data, unused;
	uint64_t features[4];
};

/* Every perf since 2016 knows an attribute of this size. */
struct perf_attr {
	uint8_t attr[PERF_ATTR_SIZE_VER5];
	struct perf_section ids;
};

/* What perf has been told of a thread and, if it leads one, of its process. */
struct perf_thread {
	int32_t tid, pid;
	uint32_t space;
	const char *comm;
	ARRAY(struct map) maps;
};

/* An address in a module, which may yet have to move. */
struct perf_patch {
	off_t offset;
	uint64_t address;
	const struct stand_in *module;
};

/* The kernel's maps go first but are known last, so the records wait in @spool. */
struct perf_data {
	struct model *model;
	struct stand_ins stand_ins;
	struct dict threads;
	ARRAY(struct perf_patch) patches;
	struct buffer record;
	FILE *spool;
	uint64_t spooled, nr_samples;
};

static void put_u32(struct buffer *buffer, uint32_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

static void put_u64(struct buffer *buffer, uint64_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

static size_t padded_size(const char *text)
{
	return strlen(text) / 8 * 8 + 8;
}

static void put_padded(struct buffer *buffer, const char *text)
{
	size_t size = padded_size(text);

	strncpy((char *)buffer_reserve(buffer, size), text, size);
	buffer->size += size;
}

static void put_string(struct buffer *buffer, const char *text)
{
	char *escaped = text_escape(text);

	put_u32(buffer, padded_size(escaped));
	put_padded(buffer, escaped);
	free(escaped);
}

static struct error *perf_spool_error(void)
{
	return error_fix(error_errno(errno, "cannot write a temporary file"),
			 "make room in " P_tmpdir ", or export on a PC");
}

struct error *perf_data_open(struct model *model, const char *path, struct perf_data **opened)
{
	struct perf_data *perf = mem_zalloc(sizeof(*perf));

	*opened = perf;
	perf->model = model;
	perf->threads = DICT(struct perf_thread, tid);
	perf->spool = tmpfile();
	return perf->spool ? stand_ins_init(&perf->stand_ins, path) : perf_spool_error();
}

void perf_data_free(struct perf_data *perf)
{
	struct perf_thread *thread;

	if (!perf)
		return;
	dict_for_each(thread, &perf->threads)
		array_free(&thread->maps);
	dict_free(&perf->threads);
	array_free(&perf->patches);
	buffer_free(&perf->record);
	stand_ins_free(&perf->stand_ins);
	if (perf->spool)
		fclose(perf->spool);
	free(perf);
}

static struct buffer *record_begin(struct buffer *record, uint32_t type, uint16_t misc)
{
	record->size = 0;
	buffer_add(record, &(struct perf_event_header){ type, misc, 0 },
		   sizeof(struct perf_event_header));
	return record;
}

static void record_close(struct buffer *record)
{
	((struct perf_event_header *)record->data)->size = record->size;
}

static void record_put_context(struct buffer *record, const struct event *event)
{
	put_u32(record, event ? event->task->pid : 0);
	put_u32(record, event ? event->task->tid : 0);
	put_u64(record, event ? event->time_ns : 0);
	put_u64(record, event ? event->cpu : 0);
}

/* Every record but a sample ends with its task, time, CPU and event. */
static void record_put_identity(struct buffer *record, const struct event *event)
{
	record_put_context(record, event);
	put_u64(record, 1);
}

static void record_map(struct buffer *record, uint32_t pid, const struct map *map, const char *path)
{
	record_begin(record, PERF_RECORD_MMAP,
		     pid == PERF_KERNEL_PID ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	put_u32(record, pid);
	put_u32(record, pid == PERF_KERNEL_PID ? 0 : pid);
	put_u64(record, map->start);
	put_u64(record, map->end - map->start);
	put_u64(record, map->offset);
	put_padded(record, path);
}

static void perf_spool(struct perf_data *perf)
{
	record_close(&perf->record);
	fwrite(perf->record.data, 1, perf->record.size, perf->spool);
	perf->spooled += perf->record.size;
}

static void perf_spool_for(struct perf_data *perf, const struct event *event)
{
	record_put_identity(&perf->record, event);
	perf_spool(perf);
}

/* A fork makes perf forget the earlier owner of a thread ID, or the mappings before an exec. */
static void perf_tell_fork(struct perf_data *perf, const struct event *event)
{
	struct buffer *record = record_begin(&perf->record, PERF_RECORD_FORK, 0);

	put_u64(record, (uint32_t)event->task->pid);
	put_u64(record, (uint32_t)event->task->tid);
	put_u64(record, event->time_ns);
	perf_spool_for(perf, event);
}

static void perf_tell_task(struct perf_data *perf, const struct event *event)
{
	const struct task *task = event->task;
	struct perf_thread *thread = dict_get(&perf->threads, &task->tid);
	uint32_t space = event->user_stack.space ?: event->sample.space ?: thread->space;
	bool execed = task->tid == task->pid && thread->space && space != thread->space;
	char *comm;

	thread->space = space;
	if (thread->comm && (thread->pid != task->pid || execed)) {
		perf_tell_fork(perf, event);
		thread->comm = NULL;
		thread->maps.count = 0;
	}
	if (thread->comm == task->comm)
		return;
	thread->comm = task->comm;
	thread->pid = task->pid;
	comm = perf_comm(task->comm);
	put_u32(record_begin(&perf->record, PERF_RECORD_COMM, 0), task->pid);
	put_u32(&perf->record, task->tid);
	put_padded(&perf->record, comm);
	perf_spool_for(perf, event);
	free(comm);
}

static void perf_tell_map(struct perf_data *perf, const struct event *event,
			  const struct location *location, const char *path)
{
	struct perf_thread *leader = dict_get(&perf->threads, &event->task->pid);
	const struct map *map = code_map(&perf->model->code, perf_user_space(event),
					 location->address, event->time_ns);

	for (size_t i = leader->maps.count; map && i--;) {
		const struct map *old = &leader->maps.items[i];

		if (old->dso == map->dso && old->start == map->start && old->end == map->end &&
		    old->offset == map->offset)
			return;
		if (old->start < map->end && map->start < old->end)
			array_remove(&leader->maps, i, 1);
	}
	if (!map)
		return;
	*array_push(&leader->maps) = *map;
	record_map(&perf->record, event->task->pid, map, path);
	perf_spool_for(perf, event);
}

static void perf_tell_frame(struct perf_data *perf, const struct event *event,
			    const struct location *location)
{
	const struct stand_in *stand_in;

	if (location->dso->kind == DSO_UNKNOWN)
		return;
	stand_in = stand_ins_add(&perf->stand_ins, location);
	if (!location->kernel)
		perf_tell_map(perf, event, location, stand_in->path);
}

static void perf_put_address(struct perf_data *perf, const struct location *location)
{
	if (location->dso->kind == DSO_MODULE)
		*array_push(&perf->patches) = (struct perf_patch){
			perf->spooled + perf->record.size, location->address,
			stand_ins_add(&perf->stand_ins, location)
		};
	put_u64(&perf->record, location->address);
}

static bool perf_has_stacks(const struct perf_data *perf)
{
	return perf->model->setup.config.record & APMU_RECORD_SAMPLE_STACK;
}

static void perf_put_chain(struct perf_data *perf, const struct chain *chain)
{
	put_u64(&perf->record,
		chain->nr_frames + !!chain->nr_kernel + (chain->nr_frames > chain->nr_kernel));
	for (size_t i = 0; i < chain->nr_frames; i++) {
		if (!i || i == chain->nr_kernel)
			put_u64(&perf->record,
				i < chain->nr_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
		perf_put_address(perf, &chain->frames[i]);
	}
}

static void perf_add_sample(struct perf_data *perf, const struct event *event)
{
	struct location hit = *resolve_sample(perf->model, event);
	struct buffer *record = &perf->record;
	struct chain chain;

	perf_tell_task(perf, event);
	perf_tell_frame(perf, event, &hit);
	perf_chain_build(&chain, perf->model, event);
	for (size_t i = 0; i < chain.nr_frames; i++)
		perf_tell_frame(perf, event, &chain.frames[i]);
	record_begin(record, PERF_RECORD_SAMPLE,
		     hit.kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	put_u64(record, event->sample.counter + 1);
	perf_put_address(perf, &hit);
	record_put_context(record, event);
	put_u64(record, event->sample.weight);
	if (perf_has_stacks(perf))
		perf_put_chain(perf, &chain);
	perf_spool(perf);
	if (++perf->nr_samples % PERF_ROUND_SAMPLES)
		return;
	record_begin(record, PERF_FINISHED_ROUND, 0);
	perf_spool(perf);
}

void perf_data_add(struct perf_data *perf, const struct event *event)
{
	if (event_is_profile(event) &&
	    event->sample.counter < perf->model->setup.config.nr_counters) {
		perf_add_sample(perf, event);
	} else if (event->type == EVENT_LOST && event->lost.events[APMU_LOSS_SAMPLES]) {
		put_u64(record_begin(&perf->record, PERF_RECORD_LOST_SAMPLES, 0),
			event->lost.events[APMU_LOSS_SAMPLES]);
		perf_spool_for(perf, event);
	}
}

static void perf_put_attr(const struct perf_data *perf, struct buffer *out, uint32_t index)
{
	const struct apmu_counter *counter = &perf->model->setup.config.counters[index];
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = PERF_ATTR_SIZE_VER5,
		.config = counter->event,
		.sample_period = counter->period ?: counter->frequency,
		.freq = !counter->period,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
			       (perf_has_stacks(perf) ? PERF_SAMPLE_CALLCHAIN : 0),
		.exclude_user = !!(counter->flags & APMU_COUNT_NO_USER),
		.exclude_kernel = !!(counter->flags & APMU_COUNT_NO_KERNEL),
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	if (lateness_counts_time(&perf->model->setup, index)) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
	}
	buffer_add(out, &attr, PERF_ATTR_SIZE_VER5);
}

static void perf_put_events(const struct perf_data *perf, struct buffer *out)
{
	put_u32(out, perf->model->setup.config.nr_counters);
	put_u32(out, PERF_ATTR_SIZE_VER5);
	for (uint32_t i = 0; i < perf->model->setup.config.nr_counters; i++) {
		perf_put_attr(perf, out, i);
		put_u32(out, 1);
		put_string(out, model_counter_name(perf->model, i));
		put_u64(out, i + 1);
	}
}

static void perf_put_feature(const struct perf_data *perf, struct buffer *out,
			     enum perf_feature feature)
{
	static const char *const keys[] = {
		[FEATURE_HOSTNAME] = "hostname", [FEATURE_RELEASE] = "kernel.release",
		[FEATURE_VERSION] = "pmuread.version", [FEATURE_COMMAND] = "command",
	};
	uint64_t cpus = perf->model->setup.info.online_cpus | 1;

	if (feature == FEATURE_EVENTS) {
		perf_put_events(perf, out);
	} else if (feature == FEATURE_CPUS) {
		put_u32(out, 64 - __builtin_clzll(cpus));
		put_u32(out, __builtin_popcountll(cpus));
	} else {
		if (feature == FEATURE_COMMAND)
			put_u32(out, 1);
		put_string(out, facts_text(&perf->model->facts, "%s", keys[feature]));
	}
}

static void perf_write_features(const struct perf_data *perf, FILE *out, uint64_t offset)
{
	struct perf_section sections[ARRAY_SIZE(perf_features)];
	struct buffer bytes = {};

	for (size_t i = 0; i < ARRAY_SIZE(perf_features); i++) {
		size_t start = bytes.size;

		perf_put_feature(perf, &bytes, perf_features[i]);
		sections[i].offset = offset + sizeof(sections) + start;
		sections[i].size = bytes.size - start;
	}
	fwrite(sections, sizeof(sections), 1, out);
	fwrite(bytes.data, 1, bytes.size, out);
	buffer_free(&bytes);
}

static void perf_put_kernel_map(struct perf_data *perf, struct buffer *out, struct map map,
				const char *path)
{
	record_map(&perf->record, PERF_KERNEL_PID, &map, path);
	record_put_identity(&perf->record, NULL);
	record_close(&perf->record);
	buffer_add(out, perf->record.data, perf->record.size);
}

/*
 * The kernel is mapped as a module is, since perf reads a module's symbols from its
 * path. The usual map follows, where nothing hits it, or perf would warn of its lack.
 */
static void perf_put_kernel_maps(struct perf_data *perf, struct buffer *out)
{
	const struct stand_in *object;

	dict_for_each(object, &perf->stand_ins.all) {
		struct map map = { .start = object->base };

		if (object->dso->kind == DSO_USER)
			continue;
		map.end = map.start + object->end - object->start;
		perf_put_kernel_map(perf, out, map, object->path);
	}
	perf_put_kernel_map(perf, out, (struct map){ .start = 1, .end = 2, .offset = 1 },
			    "[kernel.kallsyms]_text");
}

/* Writes all that comes before the spooled records, and returns where those end. */
static uint64_t perf_write_head(struct perf_data *perf, FILE *out)
{
	uint32_t count = perf->model->setup.config.nr_counters;
	struct perf_head head = { .size = sizeof(head), .attr_size = sizeof(struct perf_attr) };
	struct buffer bytes = {};

	memcpy(head.magic, "PERFILE2", sizeof(head.magic));
	for (size_t i = 0; i < ARRAY_SIZE(perf_features); i++)
		head.features[0] |= 1 << perf_features[i];
	for (uint32_t i = 0; i < count; i++)
		put_u64(&bytes, i + 1);
	head.attrs = (struct perf_section){ sizeof(head) + bytes.size, count * head.attr_size };
	for (uint32_t i = 0; i < count; i++) {
		perf_put_attr(perf, &bytes, i);
		put_u64(&bytes, sizeof(head) + i * sizeof(uint64_t));
		put_u64(&bytes, sizeof(uint64_t));
	}
	head.data.offset = sizeof(head) + bytes.size;
	perf_put_kernel_maps(perf, &bytes);
	head.data.size = sizeof(head) + bytes.size + perf->spooled - head.data.offset;
	fwrite(&head, sizeof(head), 1, out);
	fwrite(bytes.data, 1, bytes.size, out);
	buffer_free(&bytes);
	return head.data.offset + head.data.size;
}

static void perf_move_modules(struct perf_data *perf)
{
	array_for_each(patch, &perf->patches) {
		uint64_t address = patch->address - patch->module->start + patch->module->base;

		if (address != patch->address && !fseeko(perf->spool, patch->offset, SEEK_SET))
			fwrite(&address, sizeof(address), 1, perf->spool);
	}
}

struct error *perf_data_write(struct perf_data *perf, FILE *out)
{
	char bytes[16384];
	uint64_t end;
	size_t size;

	if (!perf->nr_samples)
		return error_fix(error_new("there are no samples to export"),
				 "a plain 'pmuread record' takes them, while the board is at work");
	stand_ins_place(&perf->stand_ins);
	perf_move_modules(perf);
	if (fseeko(perf->spool, 0, SEEK_SET) || ferror(perf->spool))
		return perf_spool_error();
	end = perf_write_head(perf, out);
	while ((size = fread(bytes, 1, sizeof(bytes), perf->spool)))
		fwrite(bytes, 1, size, out);
	perf_write_features(perf, out, end);
	return ferror(perf->spool) ? perf_spool_error() : stand_ins_write(&perf->stand_ins);
}
