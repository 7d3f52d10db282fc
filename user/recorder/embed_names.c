// SPDX-License-Identifier: GPL-2.0
#include "recorder/embed_names.h"

#include <stdio.h>

#include "base/clock.h"
#include "capture/device.h"
#include "capture/system.h"
#include "model/resolve.h"

/* A map that is still there is noted again this often, so that no reader forgets it. */
#define EMBED_RENOTE_NS (20 * NS_PER_S)

#define EMBED_PAGE_BYTES UINT64_C(4096)

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

void embed_init(struct embedder *embedder, int device, struct model *model, struct note_sink notes)
{
	embedder->device = device;
	embedder->model = model;
	embedder->notes = notes;
	mapped_init(&embedder->files, notes);
	embedder->jit.files = &embedder->files;
	embedder->files.kernel_is_64bit = model->setup.info.kernel & APMU_KERNEL_64BIT;
}

void embed_free(struct embedder *embedder)
{
	if (embedder->model)
		embedder->model->code.namer = (struct code_namer){};
	jit_code_free(&embedder->jit);
	mapped_free(&embedder->files);
}

/* The file of a JIT that names this map's code, or 0. */
static uint64_t embed_jit_file(struct embedder *embedder, const struct apmu_map *map)
{
	return map->flags & (APMU_MAP_FILE | APMU_MAP_VDSO) ? 0 :
	       jit_code_file(&embedder->jit, map->space, (int32_t)map->pid);
}

/* Returns whether the map is a new one. */
static bool embed_map(struct embedder *embedder, const struct apmu_map *map)
{
	struct code *code = &embedder->model->code;
	uint64_t jit = embed_jit_file(embedder, map);
	uint64_t file = jit ?: mapped_add(&embedder->files, embedder->device, map);
	struct map wanted = { map->start, map->end, jit ? map->start : map->offset,
			      .dso = code_file(code, file) };
	const struct space *space = code_space(code, map->space);
	const struct map *same = space ? space_find_same(space, &wanted) : NULL;

	if (same && map->time_ns < same->noted_ns + EMBED_RENOTE_NS)
		return false;
	if (embedder->rotation)
		rotation_state_file(embedder->rotation, wanted.dso);
	note_send(&embedder->notes, &(struct note){ NOTE_MAP, .map = {
		map->time_ns, map->space, map->pid, map->start, map->end - map->start,
		wanted.offset, file
	} });
	return !same;
}

void embed_maps(struct embedder *embedder, uint64_t now_ns)
{
	struct apmu_map map;
	bool changed = false;

	mapped_expire(&embedder->files, now_ns);
	jit_code_refresh(&embedder->jit, &embedder->model->code);
	while (device_ioctl(embedder->device, APMU_IOC_NEXT_MAP, &map) >= 0) {
		TERMINATE(map.path);
		changed |= embed_map(embedder, &map);
	}
	/* A file must stay open for as long as events hit code in it that has no name yet. */
	if (embedder->model->code.namer.name && now_ns > embedder->held_ns + MAPPED_IDLE_NS / 2) {
		embedder->held_ns = now_ns;
		changed = true;
	}
	if (changed)
		embed_restart(embedder);
}

/* A module's PLT has no symbol, so the kernel takes it for part of the function before it. */
static void symbol_part_from_plt(struct apmu_symbol *symbol)
{
	uint64_t offset = system_module_plt(symbol->module) - symbol->start;

	if (!offset || offset >= symbol->size)
		return;
	if (symbol->address - symbol->start < offset) {
		symbol->size = offset;
		return;
	}
	symbol->start += offset;
	symbol->size -= offset;
	snprintf(symbol->name, sizeof(symbol->name), ".plt");
}

static void embed_kernel(struct embedder *embedder, uint64_t address, uint64_t time_ns)
{
	struct apmu_symbol symbol;

	if (code_kernel_symbol(&embedder->model->code, address, time_ns))
		return;
	symbol = (struct apmu_symbol){ .address = address };
	if (device_ioctl(embedder->device, APMU_IOC_SYMBOL, &symbol) < 0 ||
	    address - symbol.start >= symbol.size)
		return;
	TERMINATE(symbol.name);
	TERMINATE(symbol.module);
	if (*symbol.module)
		symbol_part_from_plt(&symbol);
	note_send(&embedder->notes, &(struct note){ NOTE_KERNEL_SYMBOL, .kernel_symbol = {
		*symbol.module ? embedder->modules_ns : 0, symbol.start, symbol.size, symbol.name,
		symbol.module
	} });
}

/* A JIT may begin its file after it has mapped its code. Returns whether it now has. */
static bool embed_late_jit(struct embedder *embedder, uint32_t space, const struct map *map)
{
	struct apmu_map again = {
		.time_ns = map->since_ns, .start = map->start, .end = map->end, .space = space,
		.pid = code_space(&embedder->model->code, space)->pid,
	};

	return map->until_ns == UINT64_MAX && embed_jit_file(embedder, &again) &&
	       embed_map(embedder, &again);
}

/* The module may be slow to list code that is also writable, but a JIT's file vouches for its page. */
static bool embed_unlisted_jit(struct embedder *embedder, uint32_t id, uint64_t address,
			       uint64_t time_ns)
{
	const struct space *space = code_space(&embedder->model->code, id);
	struct apmu_map page;

	if (!space ||
	    !jit_code_lists(&embedder->jit, jit_code_file(&embedder->jit, id, space->pid), address))
		return false;
	page = (struct apmu_map){ time_ns, address & -EMBED_PAGE_BYTES, .space = id, .pid = space->pid };
	page.end = page.start + EMBED_PAGE_BYTES;
	return page.end && embed_map(embedder, &page);
}

static void embed_symbol(void *context, struct dso *dso, uint64_t offset)
{
	struct embedder *embedder = context;
	struct elf_range range;

	if (!mapped_lookup(&embedder->files, dso, offset, &range))
		return;
	if (range.name || range.is_function)
		note_send(&embedder->notes, &(struct note){ NOTE_SYMBOL, .symbol = {
			dso->id, range.start, range.end - range.start,
			mapped_is_frameless(&embedder->files, dso, &range), range.name
		} });
	else
		symtab_add(&dso->symtab, &(struct symbol){ range.start, range.end - range.start, .is_gap = true });
}

void embed_on_demand(struct embedder *embedder)
{
	embedder->model->code.namer = (struct code_namer){ embed_symbol, embedder };
}

/* Returns false if the address may yet come to mean something else in this round. */
static bool embed_user(struct embedder *embedder, uint32_t space, uint64_t address,
		       uint64_t time_ns)
{
	const struct map *map = code_map(&embedder->model->code, space, address, time_ns);
	uint64_t offset;

	if (!map && embed_unlisted_jit(embedder, space, address, time_ns))
		map = code_map(&embedder->model->code, space, address, time_ns);
	if (!map)
		return true;
	if (!strcmp(map->dso->path, MAPPED_ANONYMOUS))
		map = embed_late_jit(embedder, space, map) ?
		      code_map(&embedder->model->code, space, address, time_ns) : NULL;
	if (!map)
		return false;
	offset = address - map->start + map->offset;
	if (symtab_find(&map->dso->symtab, offset) || jit_code_name(&embedder->jit, map->dso, offset))
		return map->until_ns == UINT64_MAX;
	if (embedder->model->code.namer.name)
		mapped_hold(&embedder->files, map->dso);
	else
		embed_symbol(embedder, map->dso, offset);
	return map->until_ns == UINT64_MAX;
}

static uint64_t *embed_slot(struct embedder *embedder, uint64_t hash)
{
	return &embedder->seen[hash_slot(hash, EMBED_SEEN_BITS)];
}

static uint64_t address_hash(uint32_t space, uint64_t address)
{
	return hash_mix(hash_mix(0, space), address);
}

/* Returns whether the address is done for good. */
static bool embed_once(struct embedder *embedder, uint32_t space, uint64_t address,
		       uint64_t time_ns)
{
	uint64_t hash = address_hash(space, address), *slot = embed_slot(embedder, hash);

	if (*slot == hash)
		return true;
	if (embedder->rotation)
		rotation_state_address(embedder->rotation, space, address, time_ns);
	if (!space)
		embed_kernel(embedder, address, time_ns);
	else if (!embed_user(embedder, space, address, time_ns))
		return false;
	*slot = hash;
	return true;
}

void embed_address(struct embedder *embedder, uint32_t space, uint64_t address, uint64_t time_ns)
{
	embed_once(embedder, space, address, time_ns);
}

void embed_stack(struct embedder *embedder, const struct apmu_rec_stack *stack, uint64_t time_ns)
{
	size_t count = (record_size(&stack->head) - sizeof(*stack)) / sizeof(*stack->frames);
	uint32_t space = resolve_space(stack->head.arg & APMU_STACK_USER, stack->space);
	uint64_t hash = hash_mix(address_hash(space, stack->link), count);
	bool done = true;

	if (count)
		embed_once(embedder, space, stack->frames[0], time_ns);
	for (size_t i = 1; i < count; i++)
		hash = hash_mix(hash, stack->frames[i]);
	if (*embed_slot(embedder, hash) == hash)
		return;
	if (stack->link)
		done = embed_once(embedder, space, stack->link - 1, time_ns);
	for (size_t i = 1; i < count; i++)
		done &= embed_once(embedder, space, stack->frames[i] - 1, time_ns);
	if (done)
		*embed_slot(embedder, hash) = hash;
}

static bool irq_is_described(const struct irq *irq, const struct apmu_irq_info *info)
{
	uint32_t thread = irq->thread.tid ? APMU_TASK(irq->thread.tid, irq->thread.prio) : 0;

	return !strcmp(irq->name, info->name) && !strcmp(irq->chip, info->chip) &&
	       irq->flags == info->flags && irq->affinity == info->affinity &&
	       irq->hwirq == info->hwirq && thread == info->thread;
}

/* Describes the first IRQ from @first on, and returns its number; negative past the last. */
static int embed_next_irq(struct embedder *embedder, uint32_t first, uint64_t time_ns)
{
	struct apmu_irq_info info = { .irq = first };

	if (device_ioctl(embedder->device, APMU_IOC_IRQ, &info) < 0 || info.irq > UINT16_MAX)
		return -1;
	TERMINATE(info.name);
	TERMINATE(info.chip);
	TERMINATE(info.handler);
	if (!irq_is_described(model_irq(embedder->model, info.irq), &info))
		note_send(&embedder->notes, &(struct note){ NOTE_IRQ, .irq = {
			time_ns, info.irq, info.flags, info.hwirq, info.affinity, info.thread,
			info.name, info.chip, info.handler
		} });
	return info.irq;
}

void embed_all_irqs(struct embedder *embedder, uint64_t time_ns)
{
	for (int irq = 0; (irq = embed_next_irq(embedder, irq, time_ns)) >= 0;)
		irq++;
}

void embed_new_irq(struct embedder *embedder, uint16_t irq, uint64_t time_ns)
{
	embedder->irqs_seen[irq / 8] |= 1 << irq % 8;
	embed_next_irq(embedder, irq, time_ns);
}

void embed_refresh(struct embedder *embedder)
{
	memset(embedder->irqs_seen, 0, sizeof(embedder->irqs_seen));
}

void embed_restart(struct embedder *embedder)
{
	memset(embedder->seen, 0, sizeof(embedder->seen));
}

void embed_module_change(struct embedder *embedder, uint64_t time_ns)
{
	embedder->modules_ns = time_ns;
	note_send(&embedder->notes, &(struct note){ NOTE_MODULE_CHANGE, .time_ns = time_ns });
	embed_restart(embedder);
	embed_refresh(embedder);
}
