// SPDX-License-Identifier: GPL-2.0
#include "model/note_replay.h"

#include "base/mem.h"

struct said {
	uint64_t key[4];
};

void note_replay_init(struct note_replay *replay, struct note_sink notes)
{
	*replay = (struct note_replay){ notes, DICT(struct said, key) };
}

void note_replay_forget(struct note_replay *replay)
{
	dict_free(&replay->said);
}

bool note_replay_is_news(struct note_replay *replay, enum note_type type, uint64_t a, uint64_t b,
			 uint64_t c)
{
	size_t before = dict_count(&replay->said);

	dict_get(&replay->said, (uint64_t[]){ type, a, b, c });
	return dict_count(&replay->said) > before;
}

void note_replay_facts(const struct note_sink *notes, const struct model *model)
{
	const struct fact *fact;

	dict_for_each(fact, &model->facts.all)
		note_send(notes, &(struct note){ NOTE_FACT, .fact = { fact->key, fact->value } });
}

void note_replay_irq(struct note_replay *replay, const struct irq *irq, uint64_t time_ns)
{
	uint32_t thread = irq->thread.tid ? APMU_TASK(irq->thread.tid, irq->thread.prio) : 0;
	char *handler;

	if (!note_replay_is_news(replay, NOTE_IRQ, irq->number, (uintptr_t)irq->name, thread))
		return;
	handler = irq->module ? mem_printf("%s [%s]", irq->handler, irq->module) : NULL;
	note_send(&replay->notes, &(struct note){ NOTE_IRQ, .irq = {
		time_ns, irq->number, irq->flags, irq->hwirq, irq->affinity, thread,
		irq->name, irq->chip, handler ?: irq->handler
	} });
	free(handler);
}

void note_replay_file(struct note_replay *replay, const struct dso *dso)
{
	if (!note_replay_is_news(replay, NOTE_FILE, dso->id, 0, 0))
		return;
	note_send(&replay->notes, &(struct note){ NOTE_FILE, .file = {
		dso->id, dso->flags, dso->size, dso->mtime_ns, dso->debug_crc, dso->path,
		dso->build_id, dso->debug_link
	} });
	array_for_each(segment, &dso->segments)
		note_send(&replay->notes, &(struct note){
			NOTE_SEGMENT,
			.segment = { dso->id, segment->offset, segment->vaddr, segment->size }
		});
}

void note_replay_map(struct note_replay *replay, const struct space *space, const struct map *map)
{
	note_replay_file(replay, map->dso);
	if (note_replay_is_news(replay, NOTE_MAP, space->id, map->start, map->since_ns))
		note_send(&replay->notes, &(struct note){ NOTE_MAP, .map = {
			map->since_ns, space->id, space->pid, map->start, map->end - map->start,
			map->offset, map->dso->id
		} });
}

void note_replay_space(struct note_replay *replay, const struct space *space)
{
	if (!note_replay_is_news(replay, NOTE_MAP, space->id, 0, UINT64_MAX))
		return;
	array_for_each(map, &space->past)
		note_replay_map(replay, space, map);
	array_for_each(map, &space->maps)
		note_replay_map(replay, space, map);
}

void note_replay_symbol(struct note_replay *replay, const struct map *map, uint64_t address)
{
	const struct symbol *symbol = symtab_find(&map->dso->symtab,
						  address - map->start + map->offset);

	if (symbol && !symbol->is_gap &&
	    note_replay_is_news(replay, NOTE_SYMBOL, map->dso->id, symbol->start, 0))
		note_send(&replay->notes, &(struct note){
			NOTE_SYMBOL,
			.symbol = { map->dso->id, symbol->start, symbol->size,
				    symbol->is_frameless, symbol->name }
		});
}

void note_replay_kernel(struct note_replay *replay, const struct code *code, uint64_t address,
			uint64_t time_ns)
{
	const struct symbol *symbol = code_kernel_symbol(code, address, time_ns);
	const struct epoch *epoch = code_epoch(code, time_ns);
	uint64_t since_ns = epoch && (!symbol || symbol->module) ? epoch->since_ns : 0;

	if (!symbol && since_ns && note_replay_is_news(replay, NOTE_MODULE_CHANGE, since_ns, 0, 0))
		note_send(&replay->notes,
			  &(struct note){ NOTE_MODULE_CHANGE, .time_ns = since_ns });
	if (symbol && note_replay_is_news(replay, NOTE_KERNEL_SYMBOL, since_ns, symbol->start, 0))
		note_send(&replay->notes, &(struct note){ NOTE_KERNEL_SYMBOL, .kernel_symbol = {
			since_ns, symbol->start, symbol->size, symbol->name, symbol->module
		} });
}
