// SPDX-License-Identifier: GPL-2.0
#include "model/debuginfo.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "base/order.h"
#include "symbols/dwarf/module_file.h"
#include "symbols/dwarf/unwind_arm.h"
#include "symbols/go_table.h"
#include "symbols/kallsyms.h"
#include "symbols/locate.h"
#include "symbols/vmlinux.h"

#define DEBUGINFO_MAX_WARNINGS 8

/* Shown around code whose function is not known. */
#define DEBUGINFO_MARGIN_BYTES UINT64_C(32)

/* What was found for one object. */
struct found {
	const struct dso *dso;
	struct elf_file *file;
	struct lines *lines;
	struct module_file *module;
	struct symtab functions;	/* of a module: those met, which outlast its unloading */
	bool searched, indexed, asked_for_lines, asked_to_unwind;
};

struct debuginfo {
	struct model *model;
	struct debuginfo_options options;
	struct kallsyms *kallsyms;
	struct dict found;
	struct unwind *unwind;
	struct unwind_arm *unwind_arm;
	bool asked_to_unwind;
	uint32_t space;		/* of the stack being unwound */
	ARRAY(struct error *) warnings;
};

static void debuginfo_warn(struct debuginfo *debuginfo, struct error *warning)
{
	array_for_each(earlier, &debuginfo->warnings) {
		if (warning && !strcmp((*earlier)->cause, warning->cause)) {
			error_free(warning);
			return;
		}
	}
	if (warning && debuginfo->warnings.count < DEBUGINFO_MAX_WARNINGS)
		*array_push(&debuginfo->warnings) = warning;
	else
		error_free(warning);
}

struct error *debuginfo_next_warning(struct debuginfo *debuginfo)
{
	struct error *warning;

	if (!debuginfo || !debuginfo->warnings.count)
		return NULL;
	warning = debuginfo->warnings.items[0];
	array_remove(&debuginfo->warnings, 0, 1);
	return warning;
}

static struct elf_build_id build_id_parse(const char *hex)
{
	struct elf_build_id id = {};

	for (; id.size < ELF_MAX_BUILD_ID && isxdigit((unsigned char)hex[0]) && hex[1]; hex += 2)
		id.bytes[id.size++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return id;
}

static bool debuginfo_is_directed(const struct debuginfo *debuginfo)
{
	return debuginfo->options.symfs || debuginfo->options.nr_dirs;
}

/* A PC has its own /bin/sh, and that is no mismatch to speak of. */
static void debuginfo_search(struct debuginfo *debuginfo, struct found *found)
{
	const struct debuginfo_options *options = &debuginfo->options;
	const struct dso *dso = found->dso;
	struct elf_info recorded = {
		.build_id = build_id_parse(dso->build_id),
		.debug_link = *dso->debug_link ? dso->debug_link : NULL,
		.debug_link_crc = dso->debug_crc,
		.file_size = dso->size,
	};
	struct error *refusal;

	array_for_each(segment, &dso->segments)
		recorded.segments[recorded.nr_segments++] = *segment;
	refusal = locate_file(&(struct locate_options){ options->symfs, options->dirs,
							options->nr_dirs },
			      dso->path, &recorded, &found->file);
	if (debuginfo_is_directed(debuginfo))
		debuginfo_warn(debuginfo, refusal);
	else
		error_free(refusal);
}

static void debuginfo_search_module(struct debuginfo *debuginfo, struct found *found)
{
	const struct debuginfo_options *options = &debuginfo->options;
	const char *name = found->dso->path, *folders[DEBUGINFO_MAX_DIRS + 2] = {};
	struct elf_build_id id = build_id_parse(facts_text(&debuginfo->model->facts,
							   "modules.%s.build_id", name));

	memcpy(folders, options->dirs, options->nr_dirs * sizeof(*folders));
	folders[options->nr_dirs] = options->symfs;
	debuginfo_warn(debuginfo, module_file_find(folders, name, &id, &found->module));
}

static struct found *debuginfo_find(struct debuginfo *debuginfo, const struct dso *dso)
{
	struct found *found = dict_get(&debuginfo->found, &dso);

	if (!found->searched && dso->kind == DSO_USER && dso->segments.count)
		debuginfo_search(debuginfo, found);
	else if (!found->searched && dso->kind == DSO_MODULE)
		debuginfo_search_module(debuginfo, found);
	found->searched = true;
	if (found->file && !found->indexed)
		elf_file_index(found->file);
	found->indexed = true;
	return found;
}

struct error *debuginfo_cure(const struct debuginfo *debuginfo, const struct dso *dso,
			     struct error *err)
{
	if (!debuginfo)
		return err;
	if (dso->kind == DSO_KERNEL && !debuginfo->options.vmlinux)
		return error_fix(err, "name it with --vmlinux");
	if (dso->kind == DSO_MODULE)
		return error_fix(err, debuginfo_is_directed(debuginfo) ?
				 "put the %s.ko that ran in the folder that you named" :
				 "on a PC, give --debug-dir a folder that holds %s.ko", dso->path);
	if (!(dso->flags & APMU_MAP_FILE))
		return err;
	if (debuginfo->options.symfs)
		return error_fix(err, "copy the file that ran to %s%s", debuginfo->options.symfs,
				 dso->path);
	return error_fix(err, "give --symfs a copy of the board's files");
}

struct elf_file *debuginfo_file(struct debuginfo *debuginfo, struct dso *dso)
{
	return debuginfo ? debuginfo_find(debuginfo, dso)->file : NULL;
}

static bool found_module_code(struct found *found, uint64_t position, struct objdump_code *code,
			      uint64_t *address)
{
	const struct symbol *function = symtab_find(&found->functions, position);

	if (!function || !module_file_code(found->module, function, code))
		return false;
	*address = code->start + position - (function->start & ~UINT64_C(1));
	return true;
}

bool debuginfo_code(struct debuginfo *debuginfo, struct dso *dso, uint64_t position,
		    struct objdump_code *code, uint64_t *address)
{
	struct found *found = debuginfo ? debuginfo_find(debuginfo, dso) : NULL;
	uint64_t before, after;
	struct elf_range range;

	if (found && found->module)
		return found_module_code(found, position, code, address);
	if (!found || !found->file || !elf_file_address(found->file, position, address))
		return false;
	elf_file_lookup(found->file, position, &range);
	before = position - range.start;
	after = range.end - position;
	if (!range.is_function && !range.name) {
		before = min_u64(before, DEBUGINFO_MARGIN_BYTES);
		after = min_u64(after, DEBUGINFO_MARGIN_BYTES);
	}
	*code = (struct objdump_code){
		elf_file_name(found->file), NULL, elf_file_info(found->file)->machine,
		*address - before, *address + after
	};
	return true;
}

bool debuginfo_name(struct debuginfo *debuginfo, struct dso *dso, uint64_t position,
		    const struct symbol *recorded, struct symbol *better)
{
	bool named = recorded && recorded->name;
	struct elf_range range = {};
	const char *module = NULL;
	struct elf_file *file;

	if (debuginfo && named && dso->kind == DSO_MODULE)
		symtab_add(&((struct found *)dict_get(&debuginfo->found, &dso))->functions, recorded);
	if (!debuginfo || position == UINT64_MAX || dso->kind == DSO_UNKNOWN ||
	    dso->kind == DSO_MODULE ||
	    (named && dso->kind == DSO_USER && !debuginfo_is_directed(debuginfo)))
		return false;
	file = debuginfo_file(debuginfo, dso);
	if (file)
		elf_file_lookup(file, position, &range);
	if (!range.name && dso->kind == DSO_KERNEL && debuginfo->kallsyms)
		kallsyms_lookup(debuginfo->kallsyms, position, &range, &module);
	*better = (struct symbol){ range.start, range.end - range.start, range.name, .module = module };
	return range.name || (range.is_function && !recorded);
}

static void debuginfo_open_lines(struct debuginfo *debuginfo, struct found *found)
{
	struct error *err = lines_open(found->file, &found->lines);

	found->asked_for_lines = true;
	if (go_table_is_in(found->file))
		error_free(err);
	else
		debuginfo_warn(debuginfo, err);
}

static bool debuginfo_go_line(struct debuginfo *debuginfo, const struct elf_file *file,
			      uint64_t position, struct lines_frame *frame)
{
	char path[ELF_MAX_NAME];
	unsigned int line = go_table_line(file, position, path);

	if (line)
		*frame = (struct lines_frame){
			.file = names_intern(&debuginfo->model->names, path), .line = line
		};
	return line;
}

static size_t debuginfo_module_lines(struct debuginfo *debuginfo, struct found *found,
				     uint64_t position, struct lines_frame *frames, size_t max)
{
	const struct symbol *function = symtab_find(&found->functions, position);

	if (!found->asked_for_lines)
		debuginfo_warn(debuginfo, module_file_check_lines(found->module));
	found->asked_for_lines = true;
	return function ? module_file_lines(found->module, function, position, frames, max) : 0;
}

size_t debuginfo_lines(struct debuginfo *debuginfo, struct dso *dso, uint64_t position,
		       struct lines_frame *frames, size_t max)
{
	struct found *found = debuginfo ? debuginfo_find(debuginfo, dso) : NULL;
	size_t count;

	if (found && found->module)
		return debuginfo_module_lines(debuginfo, found, position, frames, max);
	if (!found || !found->file || !max)
		return 0;
	if (!found->asked_for_lines)
		debuginfo_open_lines(debuginfo, found);
	count = found->lines ? lines_lookup(found->lines, position, frames, max) : 0;
	return count ?: debuginfo_go_line(debuginfo, found->file, position, frames);
}

static struct elf_file *debuginfo_file_at(void *context, uint64_t address, uint64_t *offset)
{
	struct debuginfo *debuginfo = context;
	struct model *model = debuginfo->model;
	const struct map *map = code_map(&model->code, debuginfo->space, address, model->now_ns);
	struct found *found;

	if (!map)
		return NULL;
	found = debuginfo_find(debuginfo, map->dso);
	if (!found->file && !found->asked_to_unwind && map->dso->flags & APMU_MAP_FILE)
		debuginfo_warn(debuginfo,
			       debuginfo_cure(debuginfo, map->dso,
					      error_new("cannot unwind through %s", map->dso->path)));
	found->asked_to_unwind = true;
	*offset = address - map->start + map->offset;
	return found->file;
}

size_t debuginfo_unwind(struct debuginfo *debuginfo, const struct event *event, uint64_t *frames,
			size_t max, bool *is_cut)
{
	uint64_t regs[UNWIND_NR_REGS], stack[APMU_MAX_STACK_COPY / sizeof(uint64_t)];
	size_t nr_regs = event->user_regs.compat ? UNWIND_ARM_NR_REGS : UNWIND_NR_REGS;
	struct unwind_sample sample = { regs, stack, 0, debuginfo_file_at, debuginfo };

	if (!debuginfo || event->user_regs.count < nr_regs)
		return 0;
	memcpy(regs, event->user_regs.values, nr_regs * sizeof(*regs));
	sample.stack_size = event_user_bytes(event, stack, sizeof(stack));
	debuginfo->space = event->user_stack.space;
	if (event->user_regs.compat) {
		debuginfo->unwind_arm = debuginfo->unwind_arm ?: unwind_arm_new();
		return unwind_arm_stack(debuginfo->unwind_arm, &sample, frames, max, is_cut);
	}
	if (!debuginfo->asked_to_unwind)
		debuginfo_warn(debuginfo, unwind_new(&debuginfo->unwind));
	debuginfo->asked_to_unwind = true;
	return debuginfo->unwind ? unwind_stack(debuginfo->unwind, &sample, frames, max, is_cut) : 0;
}

static struct error *folder_check(const char *path)
{
	struct stat st;

	if (!path || (!stat(path, &st) && S_ISDIR(st.st_mode)))
		return NULL;
	return error_fix(error_new("%s is not a folder", path),
			 "name one that holds the board's files, or their debug files");
}

static struct error *debuginfo_open_kernel(struct debuginfo *debuginfo)
{
	const struct debuginfo_options *options = &debuginfo->options;
	struct model *model = debuginfo->model;
	struct elf_build_id id = build_id_parse(facts_text(&model->facts, "kernel.build_id"));
	struct found *kernel = debuginfo_find(debuginfo, &model->code.kernel);
	uint64_t anchor = model->setup.info.anchor;
	struct error *err = NULL;

	if ((options->vmlinux || options->kallsyms) && facts_number(&model->facts, "excerpt.moved"))
		return error_fix(error_new("the incidents come from boots with the kernel at different addresses"),
				 "leave out --vmlinux and --kallsyms: the file has the names");
	if (options->vmlinux)
		err = vmlinux_open(options->vmlinux, &id, anchor, &kernel->file);
	if (!err && options->kallsyms)
		err = kallsyms_open(options->kallsyms, anchor, &debuginfo->kallsyms);
	if (err && !err->fix)
		error_fix(err, "name that file of the recorded kernel, or leave the option out");
	return err;
}

struct error *debuginfo_attach(struct model *model, const struct debuginfo_options *options)
{
	struct debuginfo *debuginfo = mem_zalloc(sizeof(*debuginfo));
	struct error *err = folder_check(options->symfs);

	*debuginfo = (struct debuginfo){ model, *options, .found = DICT(struct found, dso) };
	model->debuginfo = debuginfo;
	model->code.version++;
	for (size_t i = 0; !err && i < options->nr_dirs; i++)
		err = folder_check(options->dirs[i]);
	return err ?: debuginfo_open_kernel(debuginfo);
}

void debuginfo_free(struct debuginfo *debuginfo)
{
	struct found *found;

	if (!debuginfo)
		return;
	unwind_free(debuginfo->unwind);
	unwind_arm_free(debuginfo->unwind_arm);
	dict_for_each(found, &debuginfo->found) {
		lines_close(found->lines);
		module_file_close(found->module);
		symtab_free(&found->functions);
		elf_file_close(found->file);
	}
	dict_free(&debuginfo->found);
	array_for_each(warning, &debuginfo->warnings)
		error_free(*warning);
	array_free(&debuginfo->warnings);
	kallsyms_close(debuginfo->kallsyms);
	free(debuginfo);
}
