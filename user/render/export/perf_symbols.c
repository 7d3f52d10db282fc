// SPDX-License-Identifier: GPL-2.0
#include "render/export/perf_symbols.h"

#include <elf.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/order.h"
#include "render/format/text.h"

#define STAND_IN_MAX_NAME	200
#define STAND_IN_SECTION_NAMES	"\0.text\0.symtab\0.strtab"

enum { SECTION_TEXT = 1, SECTION_SYMBOLS, SECTION_STRINGS, NR_SECTIONS };

struct stand_in_symbol {
	struct { uint64_t start, name; } key;
	const char *name;
	uint64_t size;		/* as far as it was hit */
};

struct stand_in_head {
	Elf64_Ehdr file;
	Elf64_Phdr segment;
	Elf64_Shdr sections[NR_SECTIONS];
};

/* A link in the way is refused, so that nothing lands outside the folder. */
static int folder_make(const char *path)
{
	struct stat st;

	if (!mkdir(path, 0777))
		return 0;
	return errno == EEXIST && !lstat(path, &st) && S_ISDIR(st.st_mode) ? 0 : -1;
}

static struct error *stand_in_error(const char *path)
{
	return error_fix(error_errno(errno, "cannot create %s", path),
			 "name a file in a writable folder with -o");
}

struct error *stand_ins_init(struct stand_ins *stand_ins, const char *path)
{
	char *folder = mem_printf("%s.symbols", path);
	struct error *err = NULL;

	*stand_ins = (struct stand_ins){ .all = DICT(struct stand_in, dso) };
	stand_ins->folder = folder_make(folder) ? NULL : realpath(folder, NULL);
	if (!stand_ins->folder)
		err = stand_in_error(folder);
	free(folder);
	return err;
}

void stand_ins_free(struct stand_ins *stand_ins)
{
	struct stand_in *stand_in;

	dict_for_each(stand_in, &stand_ins->all) {
		dict_free(&stand_in->symbols);
		free(stand_in->path);
	}
	dict_free(&stand_ins->all);
	free(stand_ins->folder);
}

/* perf shows the last part of the path as the object, and "NAME.ko" as "[NAME]". */
static char *stand_in_path(const struct stand_ins *stand_ins, const struct dso *dso)
{
	bool module = dso->kind == DSO_MODULE;
	char *name = text_escape(module ? dso->path : dso->name), *path;

	for (char *slash; (slash = strchr(name, '/'));)
		*slash = '_';
	path = mem_printf("%s/%zu/%s%.*s%s", stand_ins->folder, dict_count(&stand_ins->all),
			  name[strspn(name, ".")] ? "" : "_", STAND_IN_MAX_NAME, name,
			  module ? ".ko" : "");
	free(name);
	return path;
}

struct stand_in *stand_ins_add(struct stand_ins *stand_ins, const struct location *location)
{
	struct stand_in *stand_in = dict_get(&stand_ins->all, &location->dso);
	uint64_t start = location->position - location->offset;
	struct stand_in_symbol *symbol;

	if (!stand_in->path) {
		stand_in->path = stand_in_path(stand_ins, location->dso);
		stand_in->symbols = DICT(struct stand_in_symbol, key);
		stand_in->start = start;
	}
	symbol = dict_get(&stand_in->symbols, (uint64_t[]){ start, (uintptr_t)location->symbol });
	symbol->name = location->symbol;
	symbol->size = max_u64(symbol->size, location->offset + 1);
	stand_in->start = min_u64(stand_in->start, start);
	stand_in->end = max_u64(stand_in->end, location->position + 1);
	return stand_in;
}

/* The kernel proper comes first, and so keeps its place. */
static int stand_in_compare(const void *left, const void *right)
{
	const struct stand_in *a = left, *b = right;

	return order_u64(a->dso->kind, b->dso->kind) ?: order_u64(a->start, b->start);
}

static bool stand_in_collides(const struct stand_ins *stand_ins, const struct stand_in *late)
{
	const struct stand_in *early;

	dict_for_each(early, &stand_ins->all) {
		if (early == late)
			break;
		if (early->dso->kind != DSO_USER && early->base == early->start &&
		    early->start < late->end && late->start < early->end)
			return true;
	}
	return false;
}

void stand_ins_place(struct stand_ins *stand_ins)
{
	uint64_t lowest = UINT64_MAX;
	struct stand_in *stand_in;

	dict_sort(&stand_ins->all, stand_in_compare);
	dict_for_each(stand_in, &stand_ins->all)
		if (stand_in->dso->kind != DSO_USER)
			lowest = min_u64(lowest, stand_in->start);
	dict_for_each(stand_in, &stand_ins->all) {
		stand_in->base = stand_in->start;
		if (stand_in->dso->kind != DSO_MODULE || !stand_in_collides(stand_ins, stand_in))
			continue;
		lowest -= stand_in->end - stand_in->start;
		stand_in->base = lowest;
	}
}

/* A user file's symbols lie at their file offsets, and the kernel's count from its start. */
static void stand_in_tables(const struct stand_in *stand_in, struct buffer *symbols,
			    struct buffer *strings)
{
	uint64_t origin = stand_in->dso->kind == DSO_USER ? 0 : stand_in->start;
	const struct stand_in_symbol *symbol;

	buffer_add(symbols, &(Elf64_Sym){}, sizeof(Elf64_Sym));
	buffer_add(strings, STAND_IN_SECTION_NAMES, sizeof(STAND_IN_SECTION_NAMES));
	dict_for_each(symbol, &stand_in->symbols) {
		char *name = text_escape(symbol->name);

		buffer_add(symbols, &(Elf64_Sym){
			.st_name = strings->size,
			.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = SECTION_TEXT,
			.st_value = symbol->key.start - origin,
			.st_size = symbol->size,
		}, sizeof(Elf64_Sym));
		buffer_add(strings, name, strlen(name) + 1);
		free(name);
	}
}

static void stand_in_put(FILE *out, const struct stand_in *stand_in)
{
	bool user = stand_in->dso->kind == DSO_USER;
	uint64_t size = stand_in->end - (user ? 0 : stand_in->start);
	struct buffer symbols = {}, strings = {};
	struct stand_in_head head = {
		.file = {
			.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_DYN,
			.e_version = EV_CURRENT,
			.e_phoff = offsetof(struct stand_in_head, segment),
			.e_shoff = offsetof(struct stand_in_head, sections),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_phentsize = sizeof(Elf64_Phdr),
			.e_phnum = 1,
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = NR_SECTIONS,
			.e_shstrndx = SECTION_STRINGS,
		},
		.segment = { .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_memsz = size },
		.sections[SECTION_TEXT] = {
			.sh_name = 1, .sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		},
	};

	stand_in_tables(stand_in, &symbols, &strings);
	head.sections[SECTION_SYMBOLS] = (Elf64_Shdr){
		.sh_name = sizeof("\0.text"), .sh_type = SHT_SYMTAB, .sh_offset = sizeof(head),
		.sh_size = symbols.size, .sh_link = SECTION_STRINGS, .sh_info = 1,
		.sh_entsize = sizeof(Elf64_Sym),
	};
	head.sections[SECTION_STRINGS] = (Elf64_Shdr){
		.sh_name = sizeof("\0.text\0.symtab"), .sh_type = SHT_STRTAB,
		.sh_offset = sizeof(head) + symbols.size, .sh_size = strings.size,
	};
	fwrite(&head, sizeof(head), 1, out);
	fwrite(symbols.data, 1, symbols.size, out);
	fwrite(strings.data, 1, strings.size, out);
	buffer_free(&symbols);
	buffer_free(&strings);
}

static struct error *stand_in_write(const struct stand_in *stand_in)
{
	char *folder = mem_strndup(stand_in->path, strrchr(stand_in->path, '/') - stand_in->path);
	FILE *out = NULL;
	bool failed;

	if (!folder_make(folder)) {
		unlink(stand_in->path);
		out = fopen(stand_in->path, "wxe");
	}
	free(folder);
	if (!out)
		return stand_in_error(stand_in->path);
	stand_in_put(out, stand_in);
	failed = ferror(out);
	return fclose(out) || failed ? stand_in_error(stand_in->path) : NULL;
}

struct error *stand_ins_write(const struct stand_ins *stand_ins)
{
	const struct stand_in *stand_in;
	struct error *err = NULL;

	dict_for_each(stand_in, &stand_ins->all)
		err = err ?: stand_in_write(stand_in);
	return err;
}
