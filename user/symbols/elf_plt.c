// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_plt.h"

#define A64_BTI_C		0xd503245f
#define A64_BR_X17		0xd61f0220
#define A64_ADRP_X16		0x90000010
#define A64_ADRP_MASK		0x9f00001f
#define A64_LDR_X17_X16		0xf9400211
#define A64_LDR_MASK		0xffc003ff

#define A32_ADD_IP_PC		0xe28fc000
#define A32_ADD_IP_IP		0xe28cc000
#define A32_LDR_PC_IP		0xe5bcf000
#define A32_MASK		0xfffff000

#define MAX_STUB_BYTES		24

struct stub_decoder {
	struct elf_symbol stub;
	uint32_t previous;	/* instruction */
};

static uint64_t a64_adrp_page(uint32_t insn, uint64_t pc)
{
	uint64_t pages = (insn >> 5 & 0x7ffff) << 2 | (insn >> 29 & 3);
	uint64_t sign = 1 << 20;

	return (pc & ~0xfffULL) + (((pages ^ sign) - sign) << 12);
}

/* [bti c]; adrp x16, page; ldr x17, [x16, #slot]; add; [autia1716]; br x17 */
static bool a64_decode(struct stub_decoder *decoder, uint32_t insn, uint64_t pc)
{
	if ((insn & A64_ADRP_MASK) == A64_ADRP_X16) {
		decoder->stub.start = decoder->previous == A64_BTI_C ? pc - 4 : pc;
		decoder->stub.name = a64_adrp_page(insn, pc);
	} else if ((insn & A64_LDR_MASK) == A64_LDR_X17_X16) {
		decoder->stub.name += (uint64_t)(insn >> 10 & 0xfff) * 8;
	}
	decoder->previous = insn;
	return insn == A64_BR_X17;
}

static uint32_t a32_immediate(uint32_t insn)
{
	uint32_t value = insn & 0xff, rotation = (insn >> 8 & 0xf) * 2;

	return value >> rotation | value << (-rotation & 31);
}

/* add ip, pc, #high; add ip, ip, #middle (once or twice); ldr pc, [ip, #low]! */
static bool a32_decode(struct stub_decoder *decoder, uint32_t insn, uint64_t pc)
{
	struct elf_symbol *stub = &decoder->stub;

	if ((insn & A32_MASK) == A32_ADD_IP_PC) {
		stub->start = pc;
		stub->name = pc + 8 + a32_immediate(insn);
	} else if ((insn & A32_MASK) == A32_ADD_IP_IP) {
		stub->name += a32_immediate(insn);
	} else if ((insn & A32_MASK) == A32_LDR_PC_IP) {
		stub->name = (uint32_t)(stub->name + (insn & 0xfff));
		return true;
	}
	return false;
}

static void stubs_for_each(const struct elf_image *image, const struct elf_segment *plt,
			   elf_symbol_visitor *visit, void *context)
{
	struct stub_decoder decoder = { .stub = { .start = UINT64_MAX, .origin = ELF_FROM_PLT } };
	struct elf_symbol *stub = &decoder.stub;
	struct elf_cursor cursor;
	const uint8_t *entry;
	uint32_t insn;

	elf_cursor_start(&cursor, image, (struct elf_extent){ plt->offset, plt->size }, 4);
	for (uint64_t pc = plt->vaddr; (entry = elf_cursor_next(&cursor)); pc += 4) {
		/* Instructions are little-endian even where data is not. */
		memcpy(&insn, entry, sizeof(insn));
		insn = le32toh(insn);
		if (image->info.machine == EM_ARM ? !a32_decode(&decoder, insn, pc) :
						    !a64_decode(&decoder, insn, pc))
			continue;
		stub->end = pc + 4;
		if (stub->start < stub->end && stub->end - stub->start <= MAX_STUB_BYTES)
			visit(stub, context);
		stub->start = UINT64_MAX;
	}
}

void elf_plt_for_each(const struct elf_file *file, elf_symbol_visitor *visit, void *context)
{
	const struct elf_image *image = elf_file_image(file, 0);

	if (image->info.machine != EM_AARCH64 && image->info.machine != EM_ARM)
		return;
	stubs_for_each(image, &image->plt, visit, context);
	stubs_for_each(image, &image->iplt, visit, context);
}

struct ifunc_search {
	uint64_t resolver;
	struct elf_aliases aliases;
};

static void ifunc_visit(const struct elf_symbol *symbol, void *context)
{
	struct ifunc_search *search = context;

	if (symbol->start == search->resolver && GELF_ST_TYPE(symbol->info) == STT_GNU_IFUNC)
		elf_aliases_add(&search->aliases, symbol);
}

static void ifunc_read_name(const struct elf_file *file, uint64_t resolver, char *name, size_t size)
{
	struct ifunc_search search = { .resolver = resolver };
	const struct elf_symbol *symbol;

	elf_symbol_for_each(file, ifunc_visit, &search);
	symbol = elf_aliases_choose(&search.aliases, file);
	if (symbol)
		elf_symbol_read_name(file, symbol, name, size);
}

/* The table's size is no bound here: counted by DT_GNU_HASH, it may leave imports out. */
static void import_read_name(const struct elf_image *image, uint64_t index, char *name, size_t size)
{
	uint64_t entry = image->dynsym.symbols.offset + index * ELF_SIZE(image, Sym);

	elf_image_read_string(image, image->dynsym.strings, elf_image_read_number(image, entry, 4),
			      name, size);
}

static void reloc_read_name(const struct elf_file *file, const uint8_t *reloc, char *name,
			    size_t size)
{
	const struct elf_image *image = elf_file_image(file, 0);
	uint64_t info = ELF_FIELD(image, reloc, Rel, r_info);
	uint64_t index = image->info.is_64bit ? ELF64_R_SYM(info) : ELF32_R_SYM(info);

	if (index)
		import_read_name(image, index, name, size);
	else if (image->has_addends)
		ifunc_read_name(file, ELF_FIELD(image, reloc, Rela, r_addend), name, size);
}

/* The relocation of @slot, which lasts as long as @cursor; or NULL. */
static const uint8_t *reloc_find(struct elf_cursor *cursor, const struct elf_image *image,
				 struct elf_extent table, uint64_t slot)
{
	const uint8_t *reloc;

	elf_cursor_start(cursor, image, table,
			 image->has_addends ? ELF_SIZE(image, Rela) : ELF_SIZE(image, Rel));
	do {
		reloc = elf_cursor_next(cursor);
	} while (reloc && ELF_FIELD(image, reloc, Rel, r_offset) != slot);
	return reloc;
}

void elf_plt_read_target(const struct elf_file *file, const struct elf_symbol *stub,
			 char *name, size_t size)
{
	const struct elf_image *image = elf_file_image(file, 0);
	struct elf_cursor cursor;
	const uint8_t *reloc = reloc_find(&cursor, image, image->plt_relocs, stub->name);

	/* lld keeps those of IFUNC stubs with the data's. */
	if (!reloc)
		reloc = reloc_find(&cursor, image, image->other_relocs, stub->name);
	name[0] = '\0';
	if (reloc)
		reloc_read_name(file, reloc, name, size);
}
