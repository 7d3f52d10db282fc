// SPDX-License-Identifier: GPL-2.0
#include "model/mention.h"

struct said {
	uint64_t key[4];
};

void mentions_init(struct mentions *mentions, struct note_sink notes)
{
	*mentions = (struct mentions){ notes, DICT(struct said, key) };
}

void mentions_forget(struct mentions *mentions)
{
	dict_free(&mentions->said);
}

bool mention_is_news(struct mentions *mentions, enum note_type type, uint64_t a, uint64_t b,
		     uint64_t c)
{
	size_t before = dict_count(&mentions->said);

	dict_get(&mentions->said, (uint64_t[]){ type, a, b, c });
	return dict_count(&mentions->said) > before;
}

void mention_facts(const struct note_sink *notes, const struct model *model)
{
	const struct fact *fact;

	dict_for_each(fact, &model->facts.all)
		note_send(notes, &(struct note){ NOTE_FACT, .fact = { fact->key, fact->value } });
}

void mention_irq(struct mentions *mentions, const struct irq *irq, uint64_t time_ns)
{
	uint32_t thread = irq->thread.tid ? APMU_TASK(irq->thread.tid, irq->thread.prio) : 0;

	if (mention_is_news(mentions, NOTE_IRQ, irq->number, (uintptr_t)irq->name, thread))
		note_send(&mentions->notes, &(struct note){ NOTE_IRQ, .irq = {
			time_ns, irq->number, irq->flags, irq->hwirq, irq->affinity, thread,
			irq->name, irq->chip
		} });
}

void mention_file(struct mentions *mentions, const struct dso *dso)
{
	if (!mention_is_news(mentions, NOTE_FILE, dso->id, 0, 0))
		return;
	note_send(&mentions->notes, &(struct note){ NOTE_FILE, .file = {
		dso->id, dso->flags, dso->size, dso->mtime_ns, dso->debug_crc, dso->path,
		dso->build_id, dso->debug_link
	} });
	array_for_each(segment, &dso->segments)
		note_send(&mentions->notes, &(struct note){
			NOTE_SEGMENT,
			.segment = { dso->id, segment->offset, segment->vaddr, segment->size }
		});
}

void mention_map(struct mentions *mentions, const struct space *space, const struct map *map)
{
	mention_file(mentions, map->dso);
	if (mention_is_news(mentions, NOTE_MAP, space->id, map->start, map->since_ns))
		note_send(&mentions->notes, &(struct note){ NOTE_MAP, .map = {
			map->since_ns, space->id, space->pid, map->start, map->end - map->start,
			map->offset, map->dso->id
		} });
}

void mention_space(struct mentions *mentions, const struct space *space)
{
	if (!mention_is_news(mentions, NOTE_MAP, space->id, 0, UINT64_MAX))
		return;
	array_for_each(map, &space->past)
		mention_map(mentions, space, map);
	array_for_each(map, &space->maps)
		mention_map(mentions, space, map);
}

void mention_symbol(struct mentions *mentions, const struct map *map, uint64_t address)
{
	const struct symbol *symbol = symtab_find(&map->dso->symtab,
						  address - map->start + map->offset);

	if (symbol && !symbol->is_gap &&
	    mention_is_news(mentions, NOTE_SYMBOL, map->dso->id, symbol->start, 0))
		note_send(&mentions->notes, &(struct note){
			NOTE_SYMBOL,
			.symbol = { map->dso->id, symbol->start, symbol->size, symbol->name }
		});
}

void mention_kernel(struct mentions *mentions, const struct code *code, uint64_t address,
		    uint64_t time_ns)
{
	const struct symbol *symbol = code_kernel_symbol(code, address, time_ns);
	const struct epoch *epoch = code_epoch(code, time_ns);
	uint64_t since_ns = epoch && (!symbol || symbol->module) ? epoch->since_ns : 0;

	if (!symbol && since_ns && mention_is_news(mentions, NOTE_MODULE_CHANGE, since_ns, 0, 0))
		note_send(&mentions->notes,
			  &(struct note){ NOTE_MODULE_CHANGE, .time_ns = since_ns });
	if (symbol && mention_is_news(mentions, NOTE_KERNEL_SYMBOL, since_ns, symbol->start, 0))
		note_send(&mentions->notes, &(struct note){ NOTE_KERNEL_SYMBOL, .kernel_symbol = {
			since_ns, symbol->start, symbol->size, symbol->name, symbol->module
		} });
}
