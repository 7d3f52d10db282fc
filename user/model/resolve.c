// SPDX-License-Identifier: GPL-2.0
#include "model/resolve.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/mem.h"
#include "model/debuginfo.h"
#include "symbols/demangle.h"

#define RESOLVE_CACHE_BITS 12

/* The latency probe takes few samples, and may run for weeks. The rest of the cache is never touched. */
#define RESOLVE_PROBE_BITS 10

struct resolve_cache {
	struct resolve_entry {
		struct location location;
		uint64_t version;
		uint32_t space;
	} entries[1 << RESOLVE_CACHE_BITS];
};

static const char *resolve_intern(struct model *model, char *text)
{
	const char *interned = names_intern(&model->names, text);

	free(text);
	return interned;
}

uint64_t dso_link_address(const struct dso *dso, uint64_t position)
{
	array_for_each(segment, &dso->segments)
		if (position - segment->offset < segment->size)
			return position - segment->offset + segment->vaddr;
	return position;
}

static char *location_placeholder(const struct location *location)
{
	uint64_t position = location->position - location->offset;

	if (location->dso->kind != DSO_USER)
		return mem_printf("%#" PRIx64, position);
	return mem_printf("%s+0x%" PRIx64, location->dso->name,
			  dso_link_address(location->dso, position));
}

static void resolve_name(struct model *model, struct location *location,
			 const struct symbol *symbol)
{
	struct symbol found = {};

	location->frameless = symbol && symbol->is_frameless;
	if (debuginfo_name(model->debuginfo, location->dso, location->position, symbol, &found))
		symbol = &found;
	if (symbol && symbol->module)
		location->dso = code_module(&model->code, symbol->module);
	location->bounded = symbol && !symbol->is_gap;
	location->named = location->bounded && symbol->name;
	location->offset = location->bounded ? location->position - symbol->start : 0;
	if (!location->named)
		location->symbol = resolve_intern(model, location_placeholder(location));
	else if (!model->mangled && demangle_may_apply(symbol->name))
		location->symbol = resolve_intern(model, demangle_name(symbol->name, DEMANGLE_SHORT));
	else	/* The notes' names are interned already. */
		location->symbol = symbol == &found ? names_intern(&model->names, symbol->name) : symbol->name;
}

static void resolve_kernel(struct model *model, struct resolve_entry *entry)
{
	struct location *location = &entry->location;
	struct code *code = &model->code;
	const struct symbol *symbol = code_kernel_symbol(code, location->address, model->now_ns);

	array_for_each(epoch, &code->epochs)
		if (epoch->since_ns > model->now_ns && epoch->since_ns < location->until_ns)
			location->until_ns = epoch->since_ns;
	location->kernel = true;
	location->dso = symbol && symbol->module ? code_module(code, symbol->module) :
						   &code->kernel;
	resolve_name(model, location, symbol);
}

static void resolve_user(struct model *model, struct resolve_entry *entry)
{
	struct location *location = &entry->location;
	const struct map *map = code_map(&model->code, entry->space, location->address,
					 model->now_ns);

	location->dso = map ? map->dso : &model->code.unknown;
	if (map) {
		location->position = location->address - map->start + map->offset;
		location->until_ns = map->until_ns;
	}
	resolve_name(model, location, map ? code_file_symbol(&model->code, map->dso, location->position) : NULL);
}

const struct location *resolve_address(struct model *model, uint32_t space, uint64_t address)
{
	unsigned int bits = model->setup.config.probe_ns ? RESOLVE_PROBE_BITS : RESOLVE_CACHE_BITS;
	struct resolve_entry *entry;

	if (!model->resolve_cache)
		model->resolve_cache = mem_zalloc(sizeof(*model->resolve_cache));
	entry = &model->resolve_cache->entries[hash_slot(hash_mix(space, address), bits)];
	if (entry->location.address == address && entry->space == space &&
	    entry->version == model->code.version && model->now_ns < entry->location.until_ns)
		return &entry->location;
	*entry = (struct resolve_entry){
		.location = { .address = address, .position = address, .until_ns = UINT64_MAX },
		.version = model->code.version,
		.space = space,
	};
	if (space)
		resolve_user(model, entry);
	else
		resolve_kernel(model, entry);
	return &entry->location;
}

struct location resolve_return(struct model *model, uint32_t space, uint64_t address)
{
	struct location location = *resolve_address(model, space, address - 1);

	location.address = address;
	location.offset += location.bounded;
	return location;
}

const struct location *resolve_sample(struct model *model, const struct event *event)
{
	const struct event_sample *sample = &event->sample;

	return resolve_address(model,
			       resolve_space(sample->flags & APMU_SAMPLE_USER, sample->space),
			       sample->pc);
}

const char *resolve_line(struct model *model, const struct location *location)
{
	struct lines_frame frame;
	const char *slash;

	if (!debuginfo_lines(model->debuginfo, location->dso, location->position, &frame, 1) ||
	    !frame.file || !frame.line)
		return NULL;
	slash = strrchr(frame.file, '/');
	return resolve_intern(model,
			      mem_printf("%s:%u", slash ? slash + 1 : frame.file, frame.line));
}
