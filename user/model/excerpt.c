// SPDX-License-Identifier: GPL-2.0
#include "model/excerpt.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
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

/* Something that the excerpt has said already. */
struct said {
	uint64_t key[4];
};

struct excerpt {
	ARRAY(struct item) items;
	struct buffer notes, records;
	struct dict said;
	uint64_t said_since_ns;
	int64_t running[APMU_MAX_CPUS];	/* who a reader will take to be running: a TID plus one */
};

struct excerpt *excerpt_new(void)
{
	struct excerpt *excerpt = mem_zalloc(sizeof(*excerpt));

	excerpt->said = DICT(struct said, key);
	return excerpt;
}

void excerpt_free(struct excerpt *excerpt)
{
	if (!excerpt)
		return;
	array_free(&excerpt->items);
	buffer_free(&excerpt->notes);
	buffer_free(&excerpt->records);
	dict_free(&excerpt->said);
	free(excerpt);
}

size_t excerpt_bytes(const struct excerpt *excerpt)
{
	return excerpt->items.room * sizeof(struct item) + excerpt->notes.room +
	       excerpt->records.room + dict_count(&excerpt->said) * 2 * sizeof(struct said);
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

static bool excerpt_is_news(struct excerpt *excerpt, enum note_type type, uint64_t a, uint64_t b,
			    uint64_t c)
{
	size_t before = dict_count(&excerpt->said);

	dict_get(&excerpt->said, (uint64_t[]){ type, a, b, c });
	return dict_count(&excerpt->said) > before;
}

static void excerpt_say_file(struct excerpt *excerpt, const struct dso *dso)
{
	if (!excerpt_is_news(excerpt, NOTE_FILE, dso->id, 0, 0))
		return;
	note_encode(&excerpt->notes, &(struct note){ NOTE_FILE, .file = {
		dso->id, dso->flags, dso->size, dso->mtime_ns, dso->debug_crc, dso->path,
		dso->build_id, dso->debug_link
	} });
	array_for_each(segment, &dso->segments)
		note_encode(&excerpt->notes, &(struct note){
			NOTE_SEGMENT,
			.segment = { dso->id, segment->offset, segment->vaddr, segment->size }
		});
}

static void excerpt_say_user(struct excerpt *excerpt, struct code *code, uint32_t space,
			     uint64_t address, uint64_t time_ns)
{
	const struct map *map = code_map(code, space, address, time_ns);
	const struct symbol *symbol;

	if (!map)
		return;
	excerpt_say_file(excerpt, map->dso);
	if (excerpt_is_news(excerpt, NOTE_MAP, space, map->start, map->since_ns))
		note_encode(&excerpt->notes, &(struct note){ NOTE_MAP, .map = {
			map->since_ns, space, code_space(code, space)->pid, map->start,
			map->end - map->start, map->offset, map->dso->id
		} });
	symbol = symtab_find(&map->dso->symtab, address - map->start + map->offset);
	if (symbol && !symbol->is_gap &&
	    excerpt_is_news(excerpt, NOTE_SYMBOL, map->dso->id, symbol->start, 0))
		note_encode(&excerpt->notes, &(struct note){
			NOTE_SYMBOL,
			.symbol = { map->dso->id, symbol->start, symbol->size, symbol->name }
		});
}

static void excerpt_say_kernel(struct excerpt *excerpt, const struct code *code, uint64_t address,
			       uint64_t time_ns)
{
	const struct symbol *symbol = code_kernel_symbol(code, address, time_ns);
	const struct epoch *epoch = code_epoch(code, time_ns);
	uint64_t since_ns = epoch && (!symbol || symbol->module) ? epoch->since_ns : 0;

	if (!symbol && since_ns && excerpt_is_news(excerpt, NOTE_MODULE_CHANGE, since_ns, 0, 0))
		note_encode(&excerpt->notes,
			    &(struct note){ NOTE_MODULE_CHANGE, .time_ns = since_ns });
	if (symbol && excerpt_is_news(excerpt, NOTE_KERNEL_SYMBOL, since_ns, symbol->start, 0))
		note_encode(&excerpt->notes, &(struct note){ NOTE_KERNEL_SYMBOL, .kernel_symbol = {
			since_ns, symbol->start, symbol->size, symbol->name, symbol->module
		} });
}

static void excerpt_say_address(struct excerpt *excerpt, struct model *model, uint32_t space,
				uint64_t address, uint64_t time_ns)
{
	if (space)
		excerpt_say_user(excerpt, &model->code, space, address, time_ns);
	else
		excerpt_say_kernel(excerpt, &model->code, address, time_ns);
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

static void excerpt_say_irq(struct excerpt *excerpt, const struct irq *irq, uint64_t time_ns)
{
	uint32_t thread = irq->thread.tid ? APMU_TASK(irq->thread.tid, irq->thread.prio) : 0;

	if (excerpt_is_news(excerpt, NOTE_IRQ, irq->number, (uintptr_t)irq->name, thread))
		note_encode(&excerpt->notes, &(struct note){ NOTE_IRQ, .irq = {
			time_ns, irq->number, irq->flags, irq->hwirq, irq->affinity, thread,
			irq->name, irq->chip
		} });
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
		excerpt_say_irq(excerpt, model_irq(model, event->irq.number), event->time_ns);
	else if (event->type >= EVENT_THREAD_WAKE && event->type <= EVENT_THREAD_END)
		excerpt_say_irq(excerpt, model_irq(model, event->thread.irq), event->time_ns);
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
	    !excerpt_is_news(excerpt, NOTE_TASK, task->key, cpu, (uintptr_t)task->comm))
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
	struct event_task mentions[EVENT_MAX_TASKS];
	size_t count = event_tasks(event, mentions);

	if (event->time_ns - excerpt->said_since_ns > EXCERPT_REPEAT_NS) {
		dict_free(&excerpt->said);
		excerpt->said_since_ns = event->time_ns;
	}
	excerpt_say_payload(excerpt, model, event);
	for (size_t i = 0; i < count; i++)
		excerpt_say_task(excerpt, model_task(model, event->cpu, mentions[i].tid), event->cpu);
	excerpt_say_running(excerpt, model, event, running);
	buffer_add(&excerpt->records, event->raw, event->raw_size);
	*array_push(&excerpt->items) = (struct item){
		event->time_ns, event->index, event->cpu, excerpt->notes.size, excerpt->records.size
	};
}

void excerpt_add(struct excerpt *excerpt, struct model *model, const struct event *event)
{
	excerpt_append(excerpt, model, event,
		       (struct event_task){ event->task->tid, event->task->prio });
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

		/* Notes must not run so far ahead of their events that a reader forgets them. */
		if (item->time_ns - before->time_ns > NS_PER_S)
			err = composer_flush(&composer) ?: writer_flush(writer);
		if (!err && i && item->index > covered + 1)
			err = picks_write_gap(&composer, item->time_ns);
		covered = max_u64(covered, pick_last_index(&picks[i]));
		err = err ?: pick_write(&picks[i], &composer, i && item->index == before->index);
	}
	return error_first(err, composer_flush(&composer));
}

static void excerpt_write_facts(struct writer *writer, const struct model *model)
{
	struct note_sink sink = { excerpt_take_note, writer };
	const struct fact *fact;

	dict_for_each(fact, &model->facts.all)
		writer_note(writer, &(struct note){ NOTE_FACT, .fact = { fact->key, fact->value } });
	fact_send_number(&sink, 1, "excerpt");
}

struct error *excerpt_write(const char *path, struct model *model,
			    struct excerpt *const *excerpts, size_t count)
{
	ARRAY(struct pick) picks = {};
	struct writer *writer;
	struct error *err = writer_open(path, &writer);

	if (err)
		return err;
	for (size_t i = 0; i < count; i++)
		array_for_each(item, &excerpts[i]->items)
			*array_push(&picks) = (struct pick){ excerpts[i], item };
	array_sort(&picks, pick_compare);
	excerpt_write_facts(writer, model);
	err = picks_write(picks.items, picks.count, writer) ?: writer_end(writer, model->end_ns);
	array_free(&picks);
	return error_first(err, writer_close(writer));
}
