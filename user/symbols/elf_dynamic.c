// SPDX-License-Identifier: GPL-2.0
/* Finds symbols and the PLT as the dynamic loader would, without section headers. */
#include "symbols/elf_image.h"

/* No linker for ARM makes a PLT's header or one of its stubs longer. */
#define PLT_HEADER_BYTES	32
#define PLT_STUB_BYTES		24

struct dynamic_tags {
	uint64_t value[DT_JMPREL + 1];
	uint64_t gnu_hash;
};

static void tags_read(const struct elf_image *image, struct elf_extent dynamic,
		      struct dynamic_tags *tags)
{
	struct elf_cursor cursor;
	const uint8_t *entry;

	elf_cursor_start(&cursor, image, dynamic, ELF_SIZE(image, Dyn));
	while ((entry = elf_cursor_next(&cursor))) {
		uint64_t tag = ELF_FIELD(image, entry, Dyn, d_tag);

		if (tag == DT_NULL)
			break;
		if (tag < ARRAY_SIZE(tags->value))
			tags->value[tag] = ELF_FIELD(image, entry, Dyn, d_un);
		else if (tag == DT_GNU_HASH)
			tags->gnu_hash = ELF_FIELD(image, entry, Dyn, d_un);
	}
}

static struct elf_extent table_at(const struct elf_image *image, uint64_t vaddr, uint64_t size)
{
	struct elf_extent table = elf_image_extent_at(image, vaddr);

	table.size = vaddr ? min_u64(table.size, size) : 0;
	return table;
}

static uint64_t number_at(const struct elf_image *image, uint64_t vaddr, size_t size)
{
	struct elf_extent bytes = table_at(image, vaddr, size);

	return bytes.size == size ? elf_image_read_number(image, bytes.offset, size) : 0;
}

/*
 * The table states no count. The highest bucket begins the last chain, whose
 * last entry, the one with its low bit set, belongs to the last symbol.
 */
static uint64_t gnu_hash_count_symbols(const struct elf_image *image, uint64_t hash)
{
	uint64_t bucket_bytes = 4 * number_at(image, hash, 4);
	uint64_t first_hashed = number_at(image, hash + 4, 4);
	uint64_t buckets = hash + 16 + number_at(image, hash + 8, 4) * ELF_SIZE(image, Addr);
	uint64_t last = 0, chain;
	struct elf_cursor cursor;
	const uint8_t *entry;

	elf_cursor_start(&cursor, image, table_at(image, buckets, bucket_bytes), 4);
	while ((entry = elf_cursor_next(&cursor)))
		last = max_u64(last, elf_image_number(image, entry, 4));
	if (last < first_hashed)
		return first_hashed;

	chain = buckets + bucket_bytes + 4 * (last - first_hashed);
	elf_cursor_start(&cursor, image, elf_image_extent_at(image, chain), 4);
	while ((entry = elf_cursor_next(&cursor)) && !(elf_image_number(image, entry, 4) & 1))
		last++;
	return last + 1;
}

static void dynsym_find(struct elf_image *image, const struct dynamic_tags *tags)
{
	uint64_t count = 0;

	if (tags->value[DT_HASH])
		count = number_at(image, tags->value[DT_HASH] + 4, 4);
	else if (tags->gnu_hash)
		count = gnu_hash_count_symbols(image, tags->gnu_hash);
	image->dynsym.symbols = table_at(image, tags->value[DT_SYMTAB],
					 count * ELF_SIZE(image, Sym));
	image->dynsym.strings = table_at(image, tags->value[DT_STRTAB], tags->value[DT_STRSZ]);
}

/* No tag gives the PLT's address, but a GOT slot holds it until the slot is bound. */
static void plt_find(struct elf_image *image, const struct dynamic_tags *tags)
{
	struct elf_extent relocs = table_at(image, tags->value[DT_JMPREL],
					    tags->value[DT_PLTRELSZ]);
	size_t word = ELF_SIZE(image, Addr);
	uint64_t vaddr, count;
	struct elf_extent plt;

	if (!relocs.size)
		return;
	image->plt_relocs = relocs;
	image->has_addends = tags->value[DT_PLTREL] == DT_RELA;
	count = relocs.size / (image->has_addends ? ELF_SIZE(image, Rela) : ELF_SIZE(image, Rel));
	vaddr = number_at(image, elf_image_read_number(image, relocs.offset, word), word);
	plt = table_at(image, vaddr, PLT_HEADER_BYTES + count * PLT_STUB_BYTES);
	image->plt = (struct elf_segment){ plt.offset, vaddr, plt.size };
}

void elf_dynamic_read(struct elf_image *image, struct elf_extent dynamic)
{
	struct dynamic_tags tags = { 0 };

	tags_read(image, dynamic, &tags);
	if (!image->dynsym.symbols.size)
		dynsym_find(image, &tags);
	if (!image->plt.size)
		plt_find(image, &tags);
}
