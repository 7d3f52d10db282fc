// SPDX-License-Identifier: GPL-2.0
#include "model/code.h"

#include "armpmu_prof.h"
#include "base/mem.h"

#define CODE_MAX_EPOCHS 4096

static void dso_init(struct dso *dso, struct names *names, enum dso_kind kind, const char *name)
{
	dso->kind = kind;
	dso->name = names_intern(names, name);
	dso->path = dso->name;
	dso->build_id = names_intern(names, "");
	dso->debug_link = dso->build_id;
}

static void dso_free(struct dso *dso)
{
	array_free(&dso->segments);
	symtab_free(&dso->symtab);
}

void code_init(struct code *code, struct names *names)
{
	*code = (struct code){
		.names = names,
		.files = DICT(struct dso, id),
		.modules = DICT(struct dso, id),
		.spaces = DICT(struct space, id),
		.version = 1,
	};
	dso_init(&code->kernel, names, DSO_KERNEL, "[kernel.kallsyms]");
	dso_init(&code->unknown, names, DSO_UNKNOWN, "[unknown]");
}

static void code_drop_epoch(struct code *code)
{
	symtab_free(&code->epochs.items[0].symtab);
	array_remove(&code->epochs, 0, 1);
}

void code_free(struct code *code)
{
	struct space *space;
	struct dso *dso;

	dict_for_each(dso, &code->files)
		dso_free(dso);
	dict_for_each(space, &code->spaces)
		space_free(space);
	array_for_each(epoch, &code->epochs)
		symtab_free(&epoch->symtab);
	dso_free(&code->kernel);
	dict_free(&code->files);
	dict_free(&code->modules);
	dict_free(&code->spaces);
	array_free(&code->epochs);
}

struct dso *code_file(struct code *code, uint64_t id)
{
	struct dso *dso = dict_get(&code->files, &id);

	if (!dso->name)
		dso_init(dso, code->names, DSO_USER, "[unknown]");
	return dso;
}

struct dso *code_module(struct code *code, const char *name)
{
	const char *interned = names_intern(code->names, name);
	uint64_t id = (uintptr_t)interned;
	struct dso *dso = dict_get(&code->modules, &id);

	if (!dso->name) {
		char *bracketed = mem_printf("[%s]", name);

		dso_init(dso, code->names, DSO_MODULE, bracketed);
		dso->path = interned;
		free(bracketed);
	}
	return dso;
}

static void code_note_file(struct code *code, const struct note_file *note)
{
	struct dso *dso = code_file(code, note->id);
	const char *slash = strrchr(note->path, '/');

	dso->path = names_intern(code->names, note->path);
	dso->name = names_intern(code->names, slash ? slash + 1 : note->path);
	dso->build_id = names_intern(code->names, note->build_id ?: "");
	dso->debug_link = names_intern(code->names, note->debug_link ?: "");
	dso->debug_crc = note->debug_crc;
	dso->flags = note->flags;
	dso->size = note->size;
	dso->mtime_ns = note->mtime_ns;
	dso->segments.count = 0;
}

static void code_note_segment(struct code *code, const struct note_segment *note)
{
	struct dso *dso = code_file(code, note->file);

	if (dso->segments.count < ELF_MAX_SEGMENTS)
		*array_push(&dso->segments) =
			(struct elf_segment){ note->offset, note->address, note->size };
}

static bool code_note_map(struct code *code, const struct note_map *note)
{
	uint32_t id = note->space;
	struct space *space = dict_get(&code->spaces, &id);

	space->pid = note->pid;
	space->seen = true;
	return space_add(space, &(struct map){
		.start = note->start,
		.end = note->start + note->size,
		.offset = note->offset,
		.dso = code_file(code, note->file),
		.since_ns = note->time_ns,
		.until_ns = UINT64_MAX,
		.noted_ns = note->time_ns,
	});
}

static const char *code_name(struct code *code, const char *text)
{
	return text && *text ? names_intern(code->names, text) : NULL;
}

static void code_note_symbol(struct code *code, const struct note_symbol *note)
{
	struct symbol symbol = {
		note->start, note->size, code_name(code, note->name), .is_frameless = note->frameless
	};

	symtab_add(&code_file(code, note->file)->symtab, &symbol);
}

static struct epoch *code_open_epoch(struct code *code, uint64_t since_ns)
{
	struct epoch *epoch = code_epoch(code, since_ns);
	size_t index;

	if (epoch && epoch->since_ns == since_ns)
		return epoch;
	index = epoch ? epoch - code->epochs.items + 1 : 0;
	if (code->epochs.count == CODE_MAX_EPOCHS) {
		code_drop_epoch(code);
		index -= !!index;
	}
	epoch = array_insert(&code->epochs, index);
	epoch->since_ns = since_ns;
	return epoch;
}

static void code_note_kernel_symbol(struct code *code, const struct note_kernel_symbol *note)
{
	struct symbol symbol = {
		.start = note->start,
		.size = note->size,
		.name = code_name(code, note->name),
		.module = code_name(code, note->module),
	};

	symtab_add(symbol.module ? &code_open_epoch(code, note->since_ns)->symtab :
				   &code->kernel.symtab, &symbol);
}

void code_note(struct code *code, const struct note *note)
{
	switch (note->type) {
	case NOTE_FILE:
		code_note_file(code, &note->file);
		break;
	case NOTE_SEGMENT:
		code_note_segment(code, &note->segment);
		break;
	case NOTE_MAP:
		if (!code_note_map(code, &note->map))
			return;
		break;
	case NOTE_SYMBOL:
		code_note_symbol(code, &note->symbol);
		break;
	case NOTE_KERNEL_SYMBOL:
		code_note_kernel_symbol(code, &note->kernel_symbol);
		break;
	case NOTE_MODULE_CHANGE:
		code_open_epoch(code, note->time_ns);
		break;
	default:
		return;
	}
	code->version++;
	code->layout += note->type != NOTE_KERNEL_SYMBOL;
}

static bool space_survives(void *item, void *old_ns)
{
	struct space *space = item;

	if (!space->seen) {
		space_free(space);
		return false;
	}
	space->seen = false;
	while (space->past.count && space->past.items[0].until_ns < *(uint64_t *)old_ns)
		array_remove(&space->past, 0, 1);
	return true;
}

void code_sweep(struct code *code, uint64_t old_ns)
{
	dict_filter(&code->spaces, space_survives, &old_ns);
	while (code->epochs.count > 1 && code->epochs.items[1].since_ns < old_ns)
		code_drop_epoch(code);
	code->version++;
	code->layout++;
}

struct space *code_space(struct code *code, uint32_t id)
{
	struct space *space = dict_find(&code->spaces, &id);

	if (space)
		space->seen = true;
	return space;
}

const struct map *code_map(struct code *code, uint32_t id, uint64_t address, uint64_t time_ns)
{
	const struct space *space = code_space(code, id);

	return space ? space_find(space, address, time_ns) : NULL;
}

const struct symbol *code_file_symbol(struct code *code, struct dso *dso, uint64_t offset)
{
	const struct symbol *symbol = symtab_find(&dso->symtab, offset);

	if (symbol || !code->namer.name)
		return symbol;
	code->namer.name(code->namer.context, dso, offset);
	return symtab_find(&dso->symtab, offset);
}

struct epoch *code_epoch(const struct code *code, uint64_t time_ns)
{
	for (size_t i = code->epochs.count; i--;)
		if (code->epochs.items[i].since_ns <= time_ns)
			return &code->epochs.items[i];
	return NULL;
}

const struct symbol *code_kernel_symbol(const struct code *code, uint64_t address,
					uint64_t time_ns)
{
	const struct symbol *symbol = symtab_find(&code->kernel.symtab, address);
	const struct epoch *epoch;

	if (symbol)
		return symbol;
	epoch = code_epoch(code, time_ns);
	return epoch ? symtab_find(&epoch->symtab, address) : NULL;
}
