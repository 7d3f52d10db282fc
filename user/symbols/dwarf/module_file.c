// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/module_file.h"

#ifdef HAVE_LIBDW

#include <dirent.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "base/order.h"
#include "symbols/elf_match.h"

#define MAX_FOLDER_DEPTH 24

/* libdwfl gives the sections addresses of its own, and applies the relocations of the DWARF. */
struct module_file {
	char *path;
	Dwfl *dwfl;
	Dwfl_Module *module;
	struct lines *lines;	/* NULL if there is no DWARF */
	struct module_function {
		const char *name;
		uint64_t listed_size, address;
		GElf_Sym symbol;
		GElf_Word section;
	} last;			/* looked up */
};

struct search {
	const char *name;
	const struct elf_build_id *build_id;
	struct module_file *file;
	struct error *refusal;
};

static int no_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
			 const char *path, const char *link, GElf_Word crc, char **found)
{
	(void)module, (void)user, (void)name, (void)base;
	(void)path, (void)link, (void)crc, (void)found;
	return -1;
}

static struct error *module_file_open(struct module_file *file, const struct elf_build_id *wanted)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_debug_file, .section_address = dwfl_offline_section_address,
	};
	struct elf_build_id id = {};
	const unsigned char *bits;
	Dwarf_Addr unused;
	int size;

	file->dwfl = dwfl_begin(&callbacks);
	file->module = dwfl_report_offline(file->dwfl, "", file->path, -1);
	if (!file->module || dwfl_report_end(file->dwfl, NULL, NULL))
		return error_fix(error_new("cannot read %s: %s", file->path, dwfl_errmsg(-1)),
				 "use the file from the module's build");
	size = dwfl_module_build_id(file->module, &bits, &unused);
	if (size > 0 && size <= ELF_MAX_BUILD_ID) {
		id.size = size;
		memcpy(id.bytes, bits, size);
	}
	return wanted->size ? elf_match_ids(file->path, &id, wanted) : NULL;
}

/* A copy with DWARF takes the place of one without. */
static void search_try(struct search *search, const char *path)
{
	struct module_file *file = mem_zalloc(sizeof(*file));
	struct error *err;
	Dwarf_Addr bias;
	Dwarf *dwarf;

	file->path = mem_strdup(path);
	err = module_file_open(file, search->build_id);
	dwarf = err ? NULL : dwfl_module_getdwarf(file->module, &bias);
	file->lines = dwarf ? lines_of_dwarf(dwarf) : NULL;
	search->refusal = error_first(search->refusal, err);
	if (err || (search->file && !file->lines)) {
		module_file_close(file);
		return;
	}
	module_file_close(search->file);
	search->file = file;
}

/* The kernel writes each dash of a file's name as an underscore. */
static bool file_is_named(const char *file, const char *name)
{
	for (; *name; name++, file++)
		if (*name != (*file == '-' ? '_' : *file))
			return false;
	return !strcmp(file, ".ko") || !strcmp(file, ".ko.debug");
}

/* Links to folders are not followed: lib/modules has one to the kernel's sources. */
static void search_folder(struct search *search, const char *folder, int depth)
{
	DIR *dir = depth < MAX_FOLDER_DEPTH ? opendir(folder) : NULL;
	const struct dirent *entry;
	struct stat st;

	while (dir && !(search->file && search->file->lines) && (entry = readdir(dir))) {
		char *path = mem_printf("%s/%s", folder, entry->d_name);

		if (file_is_named(entry->d_name, search->name)) {
			if (!stat(path, &st) && S_ISREG(st.st_mode))
				search_try(search, path);
		} else if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
			   entry->d_type != DT_REG && !lstat(path, &st) && S_ISDIR(st.st_mode)) {
			search_folder(search, path, depth + 1);
		}
		free(path);
	}
	if (dir)
		closedir(dir);
}

struct error *module_file_find(const char *const *folders, const char *name,
			       const struct elf_build_id *build_id, struct module_file **file)
{
	struct search search = { .name = name, .build_id = build_id };

	for (; *folders; folders++)
		search_folder(&search, *folders, 0);
	*file = search.file;
	if (!*file)
		return search.refusal;
	error_free(search.refusal);
	return NULL;
}

void module_file_close(struct module_file *file)
{
	if (!file)
		return;
	lines_close(file->lines);
	dwfl_end(file->dwfl);
	free(file->path);
	free(file);
}

/*
 * The kernel's size reaches to the next symbol. Of static functions with one name, it is
 * the longest that fits in that; two as long cannot be told apart.
 */
static const struct module_function *module_file_function(struct module_file *file,
							  const struct symbol *function)
{
	struct module_function *best = &file->last, at = {
		.name = function->name, .listed_size = function->size
	};
	bool found = false, tied = false;

	if (best->name == function->name && best->listed_size == function->size)
		return best;
	for (int i = 1; i < dwfl_module_getsymtab(file->module); i++) {
		const char *name = dwfl_module_getsym_info(file->module, i, &at.symbol, &at.address,
							   &at.section, NULL, NULL);

		if (!name || strcmp(name, function->name) != 0 || at.symbol.st_size > function->size ||
		    (found && at.symbol.st_size < best->symbol.st_size))
			continue;
		tied = found && at.symbol.st_size == best->symbol.st_size;
		found = true;
		*best = at;
	}
	/* The low bit marks a Thumb function. */
	best->address &= ~UINT64_C(1);
	if (!found || tied)
		best->name = NULL;
	return best->name ? best : NULL;
}

bool module_file_code(struct module_file *file, const struct symbol *function,
		      struct objdump_code *code)
{
	const struct module_function *found = module_file_function(file, function);
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(file->module, &bias);
	GElf_Shdr section;
	GElf_Ehdr header;

	if (!found || !gelf_getehdr(elf, &header) ||
	    !gelf_getshdr(elf_getscn(elf, found->section), &section))
		return false;
	*code = (struct objdump_code){
		.path = file->path,
		.section = elf_strptr(elf, header.e_shstrndx, section.sh_name),
		.machine = header.e_machine,
		.start = found->address - bias - section.sh_addr,
	};
	code->end = code->start + (found->symbol.st_size ?: function->size);
	return code->section;
}

struct error *module_file_check_lines(const struct module_file *file)
{
	return file->lines ? NULL :
	       error_fix(error_new("%s has no source lines", file->path),
			 "use a copy built with CONFIG_DEBUG_INFO or KCFLAGS=-g, and not stripped");
}

size_t module_file_lines(struct module_file *file, const struct symbol *function, uint64_t address,
			 struct lines_frame *frames, size_t max)
{
	const struct module_function *found = module_file_function(file, function);
	uint64_t start = function->start & ~UINT64_C(1);

	return found && file->lines ?
	       lines_at(file->lines, found->address + address - start, frames, max) : 0;
}

#else

struct error *module_file_find(const char *const *folders, const char *name,
			       const struct elf_build_id *build_id, struct module_file **file)
{
	(void)build_id;
	*file = NULL;
	return *folders ? error_fix(error_new("this build cannot read %s.ko", name),
				    "copy the recording to a PC, and use a pmuread built with libdw") :
			  NULL;
}

void module_file_close(struct module_file *file)
{
	(void)file;
}

bool module_file_code(struct module_file *file, const struct symbol *function,
		      struct objdump_code *code)
{
	(void)file, (void)function, (void)code;
	return false;
}

struct error *module_file_check_lines(const struct module_file *file)
{
	(void)file;
	return NULL;
}

size_t module_file_lines(struct module_file *file, const struct symbol *function, uint64_t address,
			 struct lines_frame *frames, size_t max)
{
	(void)file, (void)function, (void)address, (void)frames, (void)max;
	return 0;
}

#endif
