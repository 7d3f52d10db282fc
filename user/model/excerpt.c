// SPDX-License-Identifier: GPL-2.0
#include "model/excerpt.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "model/note_replay.h"
#include "model/resolve.h"
#include "stream/composer.h"

/* What was said this long ago is said again, well before a reader would forget it. */
#define EXCERPT_REPEAT_NS (20 * NS_PER_S)

/* One event. Its notes and records follow those of the item before, in the excerpt's buffers. */
struct item {
	uint64_t time_ns, index;
	uint32_t cpu;
	size_t notes_end, records_end;
};

struct excerpt {
	struct excerpt_shift shift;
	ARRAY(struct item) items;
	struct buffer notes, records;
	struct note_replay said;
	uint64_t said_since_ns;
	int64_t running[APMU_MAX_CPUS];	/* who a reader will take to be running: a TID plus one */
};

static void excerpt_shift_time(const struct excerpt *excerpt, uint64_t *time_ns)
{
	*time_ns = max_u64(*time_ns, excerpt->shift.start_ns) + excerpt->shift.time_ns;
}

static void excerpt_keep_note(void *context, const struct note *given)
{
	struct excerpt *excerpt = context;
	struct note note = *given;

	if (note.type == NOTE_FILE)
		note.file.id += excerpt->shift.file;
	else if (note.type == NOTE_SEGMENT)
		note.segment.file += excerpt->shift.file;
	else if (note.type == NOTE_SYMBOL)
		note.symbol.file += excerpt->shift.file;
	else
		excerpt_shift_time(excerpt, &note.time_ns);	/* all the others begin with it */
	if (note.type == NOTE_MAP)
		note.map.file += excerpt->shift.file;
	note_encode(&excerpt->notes, &note);
}

struct excerpt *excerpt_new(struct excerpt_shift shift)
{
	struct excerpt *excerpt = mem_zalloc(sizeof(*excerpt));

	excerpt->shift = shift;
	note_replay_init(&excerpt->said, (struct note_sink){ excerpt_keep_note, excerpt });
	return excerpt;
}

void excerpt_free(struct excerpt *excerpt)
{
	if (!excerpt)
		return;
	array_free(&excerpt->items);
	buffer_free(&excerpt->notes);
	buffer_free(&excerpt->records);
	note_replay_forget(&excerpt->said);
	free(excerpt);
}

void event_keep_at(struct kept_event *kept, const struct event *event)
{
	kept->time_ns = event->time_ns;
	kept->index = event->index;
	kept->cpu = event->cpu;
	kept->running = (struct event_task){ event->task->tid, event->task->prio };
	kept->raw_size = event->raw_size;
	memcpy(kept->raw, event->raw, event->raw_size);
}

static void excerpt_say_address(struct excerpt *excerpt, struct model *model, uint32_t space,
				uint64_t address, uint64_t time_ns)
{
	const struct map *map = space ? code_map(&model->code, space, address, time_ns) : NULL;

	if (!space)
		note_replay_kernel(&excerpt->said, &model->code, address, time_ns);
	if (!map)
		return;
	note_replay_map(&excerpt->said, code_space(&model->code, space), map);
	code_file_symbol(&model->code, map->dso, address - map->start + map->offset);
	note_replay_symbol(&excerpt->said, map, address);
}

static void excerpt_say_stack(struct excerpt *excerpt, struct model *model,
			      const struct event_stack *stack, bool user, uint64_t time_ns)
{
	uint32_t space = resolve_space(user, stack->space);

	if (stack->link)
		excerpt_say_address(excerpt, model, space, stack->link - 1, time_ns);
	for (uint32_t i = 0; i < stack->nr_frames; i++)
		excerpt_say_address(excerpt, model, space, stack->frames[i] - !!i, time_ns);
}

static void excerpt_say_payload(struct excerpt *excerpt, struct model *model,
				const struct event *event)
{
	const struct event_sample *sample = &event->sample;

	if (event->type == EVENT_SAMPLE)
		excerpt_say_address(excerpt, model,
				    resolve_space(sample->flags & APMU_SAMPLE_USER, sample->space),
				    sample->pc, event->time_ns);
	else if (event->type == EVENT_IRQ_ENTRY || event->type == EVENT_IRQ_EXIT)
		note_replay_irq(&excerpt->said, model_irq(model, event->irq.number),
				event->time_ns);
	else if (event->type >= EVENT_THREAD_WAKE && event->type <= EVENT_THREAD_END)
		note_replay_irq(&excerpt->said, model_irq(model, event->thread.irq),
				event->time_ns);
	else if ((event->type == EVENT_LONG_WAIT || event->type == EVENT_MISSED_WAIT) &&
		 event->long_wait.flags & APMU_LONG_THREAD)
		note_replay_irq(&excerpt->said, model_irq(model, event->long_wait.irq),
				event->time_ns);
	excerpt_say_stack(excerpt, model, &event->kernel_stack, false, event->time_ns);
	excerpt_say_stack(excerpt, model, &event->user_stack, true, event->time_ns);
}

static void excerpt_say_task(struct excerpt *excerpt, const struct task *task, uint32_t cpu)
{
	/* Without APMU_TASK_NEW: an excerpt does not hold all of a task's switches. */
	struct apmu_rec_task rec = {
		.head = { APMU_REC_TASK, sizeof(rec) / 8 - 1, task->flags & ~APMU_TASK_NEW, 0 },
		.tid = task->tid,
		.pid = task->pid,
	};

	if (!task->named ||
	    !note_replay_is_news(&excerpt->said, NOTE_TASK, task->key, cpu, (uintptr_t)task->comm))
		return;
	memcpy(rec.comm, task->comm, strnlen(task->comm, sizeof(rec.comm)));
	buffer_add(&excerpt->records, &rec, sizeof(rec));
}

/* The events that were not chosen may have changed who is running. */
static void excerpt_say_running(struct excerpt *excerpt, struct model *model,
				const struct event *event, struct event_task running)
{
	struct record_context rec = {
		.head = { RECORD_CONTEXT, sizeof(rec) / 8 - 1, 0, 0 },
		.task = APMU_TASK(running.tid, running.prio),
	};
	int64_t *believed = &excerpt->running[event->cpu];

	if (running.tid != TASK_UNKNOWN_TID) {
		excerpt_say_task(excerpt, model_task(model, event->cpu, running.tid), event->cpu);
		if (*believed != running.tid + 1 && event->type != EVENT_RUNNING)
			buffer_add(&excerpt->records, &rec, sizeof(rec));
	}
	*believed = (event->type == EVENT_SWITCH ? event->sched.next.tid : running.tid) + 1;
	if (event->type == EVENT_GAP)
		memset(excerpt->running, 0, sizeof(excerpt->running));
}

static void excerpt_append(struct excerpt *excerpt, struct model *model, const struct event *event,
			   struct event_task running)
{
	struct event_task replay[EVENT_MAX_TASKS];
	size_t count = event_tasks(event, replay);

	if (event->time_ns - excerpt->said_since_ns > EXCERPT_REPEAT_NS) {
		note_replay_forget(&excerpt->said);
		excerpt->said_since_ns = event->time_ns;
	}
	excerpt_say_payload(excerpt, model, event);
	for (size_t i = 0; i < count; i++)
		excerpt_say_task(excerpt, model_task(model, event->cpu, replay[i].tid),
				 event->cpu);
	excerpt_say_running(excerpt, model, event, running);
	buffer_add(&excerpt->records, event->raw, event->raw_size);
	*array_push(&excerpt->items) = (struct item){
		event->time_ns + excerpt->shift.time_ns, event->index + excerpt->shift.index,
		event->cpu, excerpt->notes.size, excerpt->records.size
	};
}

void excerpt_add_kept(struct excerpt *excerpt, struct model *model, const struct kept_event *kept)
{
	struct event event;

	event_decode(&event, kept->raw, kept->raw_size);
	event.time_ns = kept->time_ns;
	event.index = kept->index;
	event.cpu = kept->cpu;
	excerpt_append(excerpt, model, &event, kept->running);
}

/* An item among those of all the excerpts. */
struct pick {
	const struct excerpt *excerpt;
	const struct item *item;
};

static uint64_t pick_last_index(const struct pick *pick)
{
	return pick->excerpt->items.items[pick->excerpt->items.count - 1].index;
}

/* Of two copies of an event, that of the excerpt which began first leads. */
static int pick_compare(const void *left, const void *right)
{
	const struct pick *a = left, *b = right;

	return order_u64(a->item->index, b->item->index) ?:
	       order_u64(a->excerpt->items.items[0].index, b->excerpt->items.items[0].index);
}

static void excerpt_take_note(void *writer, const struct note *note)
{
	writer_note(writer, note);
}

static struct error *pick_write(const struct pick *pick, struct composer *composer, bool is_copy)
{
	const struct excerpt *excerpt = pick->excerpt;
	const struct item *item = pick->item;
	struct item before = item > excerpt->items.items ? item[-1] : (struct item){};
	struct note_sink sink = { excerpt_take_note, composer->writer };

	if (item->notes_end > before.notes_end)
		note_decode_all(cursor_over(excerpt->notes.data + before.notes_end,
					    item->notes_end - before.notes_end), &sink);
	if (is_copy)
		return NULL;
	return composer_add(composer, item->cpu, item->time_ns,
			    excerpt->records.data + before.records_end,
			    item->records_end - before.records_end);
}

/* The gap has a round of its own, so that it comes between the events of all CPUs. */
static struct error *picks_write_gap(struct composer *composer, uint64_t time_ns)
{
	static const struct apmu_rec gap = { .type = RECORD_GAP };

	return composer_flush(composer) ?: composer_add(composer, 0, time_ns, &gap, sizeof(gap)) ?:
	       composer_flush(composer);
}

static struct error *picks_write(const struct pick *picks, size_t count, struct writer *writer)
{
	struct composer composer = { .writer = writer };
	struct error *err = NULL;
	uint64_t covered = 0;

	for (size_t i = 0; !err && i < count; i++) {
		const struct item *item = picks[i].item, *before = i ? picks[i - 1].item : item;

		if (i && item->index > covered + 1)
			err = picks_write_gap(&composer, item->time_ns);
		/*
		 * Notes must not run so far ahead of their events that a reader forgets them,
		 * nor reach it while it still has use for those of another run.
		 */
		if (!err && (item->time_ns - before->time_ns > NS_PER_S ||
			     (i && picks[i].excerpt->shift.index != picks[i - 1].excerpt->shift.index)))
			err = composer_flush(&composer) ?: writer_flush(writer);
		covered = max_u64(covered, pick_last_index(&picks[i]));
		err = err ?: pick_write(&picks[i], &composer, i && item->index == before->index);
	}
	return error_first(err, composer_flush(&composer));
}

struct error *excerpt_write(struct writer *writer, struct excerpt *const *excerpts, size_t count)
{
	ARRAY(struct pick) picks = {};
	struct error *err;

	for (size_t i = 0; i < count; i++)
		array_for_each(item, &excerpts[i]->items)
			*array_push(&picks) = (struct pick){ excerpts[i], item };
	array_sort(&picks, pick_compare);
	err = picks_write(picks.items, picks.count, writer);
	array_free(&picks);
	return err;
}
