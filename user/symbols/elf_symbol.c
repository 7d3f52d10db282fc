// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_symbol.h"

#include "symbols/elf_plt.h"

/* Where the section of that index ends; 0 if it holds no code. */
static uint64_t code_section_end(const struct elf_image *image, size_t index)
{
	const struct elf_code_section *section = image->code.items;

	if (index == SHN_UNDEF || index >= SHN_LORESERVE)
		return 0;
	if (!image->code.count)
		return UINT64_MAX;
	/* An index runs it for each symbol, where bsearch() would double the cost. */
	for (size_t count = image->code.count; count > 1; count -= count / 2)
		section += section[count / 2].index <= index ? count / 2 : 0;
	return section->index == index ? section->end : 0;
}

/* Returns false for a symbol that is not code. */
static bool elf_symbol_decode(struct elf_symbol *symbol, const struct elf_image *image,
			      const uint8_t *entry)
{
	uint64_t size, limit;
	unsigned int type;

	symbol->info = ELF_FIELD(image, entry, Sym, st_info);
	type = GELF_ST_TYPE(symbol->info);
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return false;

	symbol->name = ELF_FIELD(image, entry, Sym, st_name);
	symbol->start = ELF_FIELD(image, entry, Sym, st_value);
	/* The low bit marks a Thumb function. */
	if (image->info.machine == EM_ARM)
		symbol->start &= ~1ULL;
	size = ELF_FIELD(image, entry, Sym, st_size);
	limit = code_section_end(image, ELF_FIELD(image, entry, Sym, st_shndx));
	symbol->is_label = !size;
	symbol->end = size ? min_u64(elf_end_of(symbol->start, size), limit) : limit;
	return symbol->name && symbol->start < symbol->end;
}

static const struct elf_symtab *elf_symbol_table(const struct elf_image *image,
						 const struct elf_symbol *symbol)
{
	return symbol->origin == ELF_FROM_SYMTAB ? &image->symtab : &image->dynsym;
}

static inline __attribute__((always_inline)) const uint8_t *
entries_skip_as(const struct elf_image *image, const uint8_t *entry, const uint8_t *end, const struct elf_range *near)
{
	uint64_t first = near->start, last = near->end;

	for (; entry < end; entry += ELF_SIZE(image, Sym)) {
		uint64_t value = ELF_FIELD(image, entry, Sym, st_value), past;

		if (value > last)
			continue;
		if (__builtin_add_overflow(value, ELF_FIELD(image, entry, Sym, st_size), &past) || past >= first)
			break;
	}
	return entry;
}

/* Passes over the entries that lie wholly outside @near, as nearly all do. The usual layouts get their own loops. */
static const uint8_t *entries_skip(const struct elf_image *image, const uint8_t *entry,
				   const uint8_t *end, const struct elf_range *near)
{
	static const struct elf_image little_64 = { .info.is_64bit = true }, little_32;

	if (image->is_big_endian)
		return entries_skip_as(image, entry, end, near);
	return image->info.is_64bit ? entries_skip_as(&little_64, entry, end, near) :
				      entries_skip_as(&little_32, entry, end, near);
}

/* @symbol comes with the image and the origin to visit. */
static void table_for_each(const struct elf_image *image, struct elf_symbol symbol,
			   const struct elf_range *near, elf_symbol_visitor *visit, void *context)
{
	struct elf_cursor cursor;

	elf_cursor_start(&cursor, image, elf_symbol_table(image, &symbol)->symbols,
			 ELF_SIZE(image, Sym));
	while (elf_cursor_fill(&cursor)) {
		const uint8_t *entry = cursor.buffer, *end = entry + cursor.filled;

		for (;; entry += cursor.entry_size) {
			entry = entries_skip(image, entry, end, near);
			if (entry == end)
				break;
			if (elf_symbol_decode(&symbol, image, entry))
				visit(&symbol, context);
		}
	}
}

void elf_symbol_visit_near(const struct elf_file *file, const struct elf_range *near,
			   elf_symbol_visitor *visit, void *context)
{
	const struct elf_image *image;

	for (size_t i = 0; (image = elf_file_image(file, i)); i++) {
		struct elf_symbol symbol = { .image = i, .origin = ELF_FROM_SYMTAB };

		table_for_each(image, symbol, near, visit, context);
		symbol.origin = ELF_FROM_DYNSYM;
		table_for_each(image, symbol, near, visit, context);
	}
	elf_plt_for_each(file, visit, context);
}

void elf_symbol_for_each(const struct elf_file *file, elf_symbol_visitor *visit, void *context)
{
	const struct elf_range all = { .end = UINT64_MAX };

	elf_symbol_visit_near(file, &all, visit, context);
}

void elf_symbol_read_name(const struct elf_file *file, const struct elf_symbol *symbol,
			  char *name, size_t size)
{
	const struct elf_image *image = elf_file_image(file, symbol->image);

	elf_image_read_string(image, elf_symbol_table(image, symbol)->strings, symbol->name, name,
			      size);
}

bool elf_symbol_is_marker(const struct elf_file *file, const struct elf_symbol *label)
{
	char name[4] = "";

	elf_symbol_read_name(file, label, name, sizeof(name));
	if (name[0] == '$')
		return strchr("adtx", name[1]) && (!name[2] || name[2] == '.');
	return !name[0] || strncmp(name, ".L", 2) == 0;
}

void elf_aliases_add(struct elf_aliases *aliases, const struct elf_symbol *symbol)
{
	if (aliases->count && symbol->start < aliases->items[0].start)
		return;
	if (aliases->count && symbol->start > aliases->items[0].start)
		aliases->count = 0;
	if (aliases->count < ELF_MAX_ALIASES)
		aliases->items[aliases->count++] = *symbol;
}

/*
 * In order of weight: not weak, global, few leading underscores, a long name.
 * Above them all, a label from .symtab is known to reach the next symbol.
 */
static uint64_t elf_symbol_rank(const struct elf_file *file, const struct elf_symbol *symbol)
{
	unsigned int binding = GELF_ST_BIND(symbol->info);
	char name[ELF_MAX_NAME];
	uint64_t rank;

	if (symbol->origin == ELF_FROM_PLT)
		return 0;
	elf_symbol_read_name(file, symbol, name, sizeof(name));
	rank = symbol->is_label && symbol->origin == ELF_FROM_SYMTAB;
	rank = rank << 1 | (binding != STB_WEAK);
	rank = rank << 1 | (binding == STB_GLOBAL);
	rank = rank << 16 | (ELF_MAX_NAME - strspn(name, "_"));
	return rank << 16 | strlen(name);
}

const struct elf_symbol *elf_aliases_choose(const struct elf_aliases *aliases,
					    const struct elf_file *file)
{
	const struct elf_symbol *best = aliases->count ? aliases->items : NULL;
	uint64_t best_rank = 0;

	for (size_t i = 0; aliases->count > 1 && i < aliases->count; i++) {
		uint64_t rank = elf_symbol_rank(file, &aliases->items[i]);

		if (rank > best_rank) {
			best = &aliases->items[i];
			best_rank = rank;
		}
	}
	return best;
}
