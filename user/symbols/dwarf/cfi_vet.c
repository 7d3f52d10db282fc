// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/cfi_vet.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/cursor.h"

#define MAX_REGISTER	127	/* the last that the arm64 ABI numbers */
#define MAX_REMEMBERED	64
#define MAX_CIE_BYTES	256
#define PRIMARY_OPCODE	0xc0

/* r: a register, n: another LEB128 number, b: a block, a: an address, a digit: bytes. */
static const char *const operands[] = {
	[DW_CFA_nop] = "",
	[DW_CFA_set_loc] = "a",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rn",
	[DW_CFA_remember_state] = "",
	[DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "nn",
	[DW_CFA_def_cfa_register] = "n",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "nn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_MIPS_advance_loc8] = "8",
	[DW_CFA_GNU_window_save] = "",
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
};

struct table {
	const unsigned char *ident;
	Elf_Data *data;
	bool is_eh_frame;
};

static void address_skip(struct cursor *code, uint8_t encoding)
{
	static const uint8_t sizes[8] = {
		[DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4,
		[DW_EH_PE_udata8] = 8,
	};

	if (!sizes[encoding & 7] || (encoding & 0x70) == DW_EH_PE_aligned)
		cursor_fail(code);
	cursor_take(code, sizes[encoding & 7]);
}

static void operand_skip(struct cursor *code, char kind, uint8_t encoding)
{
	if (kind == 'a')
		address_skip(code, encoding);
	else if (kind == 'b')
		cursor_take(code, cursor_varint(code));
	else if (kind != 'r' && kind != 'n')
		cursor_take(code, kind - '0');
	else if (cursor_varint(code) > MAX_REGISTER && kind == 'r')
		cursor_fail(code);
}

static bool program_vet(struct cursor code, uint8_t encoding)
{
	unsigned int remembered = 0;

	while (code.left) {
		uint8_t opcode = cursor_byte(&code);
		const char *kinds = NULL;

		if (opcode & PRIMARY_OPCODE)
			kinds = (opcode & PRIMARY_OPCODE) == DW_CFA_offset ? "n" : "";
		else if (opcode < sizeof(operands) / sizeof(*operands))
			kinds = operands[opcode];
		/* libdw gives up on a function here, too. */
		if (!kinds)
			break;
		while (*kinds)
			operand_skip(&code, *kinds++, encoding);
		remembered -= opcode == DW_CFA_restore_state && remembered;
		if (opcode == DW_CFA_remember_state && ++remembered > MAX_REMEMBERED)
			return false;
	}
	return !code.failed;
}

/* Gives the encoding of its FDEs' addresses. */
static bool cie_vet(const Dwarf_CIE *cie, uint8_t *encoding)
{
	struct cursor data = cursor_over(cie->augmentation_data, cie->augmentation_data_size);

	*encoding = DW_EH_PE_absptr;
	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			*encoding = cursor_byte(&data);
		else if (*letter == 'P')
			address_skip(&data, cursor_byte(&data));
		else if (*letter == 'L')
			cursor_byte(&data);
	}
	return !data.failed && (!*cie->augmentation || *cie->augmentation == 'z') &&
	       program_vet(cursor_over(cie->initial_instructions,
				       cie->initial_instructions_end - cie->initial_instructions),
			   *encoding);
}

static int table_read(const struct table *table, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *entry)
{
	if (offset >= table->data->d_size)
		return 1;
	return dwarf_next_cfi(table->ident, table->data, table->is_eh_frame, offset, next, entry);
}

static bool fde_vet(const struct table *table, const Dwarf_FDE *fde)
{
	struct cursor code = cursor_over(fde->start, fde->end - fde->start);
	Dwarf_CFI_Entry entry;
	uint8_t encoding;
	Dwarf_Off end;

	if (table_read(table, fde->CIE_pointer, &end, &entry) || !dwarf_cfi_cie_p(&entry) ||
	    end - fde->CIE_pointer > MAX_CIE_BYTES || !cie_vet(&entry.cie, &encoding))
		return false;
	address_skip(&code, encoding);
	address_skip(&code, encoding);
	if (*entry.cie.augmentation)
		operand_skip(&code, 'b', encoding);
	return program_vet(code, encoding);
}

static bool table_vet_in_order(const struct table *table)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off offset = 0;
	int status;

	while ((status = table_read(table, offset, &offset, &entry)) == 0) {
		if (!dwarf_cfi_cie_p(&entry) && !fde_vet(table, &entry.fde))
			return false;
	}
	return status > 0;
}

/* .eh_frame_hdr, as linkers write it. Pairs of a function and its FDE may follow. */
struct header {
	uint8_t version, pointer_encoding, count_encoding, pair_encoding;
	int32_t pointer;
	uint32_t count;
};

static bool header_read(const Elf_Data *data, struct header *header)
{
	*header = (struct header){};
	if (!data || !data->d_buf || data->d_size < offsetof(struct header, count))
		return false;
	memcpy(header, data->d_buf, data->d_size < sizeof(*header) ? data->d_size : sizeof(*header));
	if (header->count_encoding == DW_EH_PE_omit)
		header->count = 0;
	else if (header->count_encoding != DW_EH_PE_udata4 ||
		 header->pair_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	return header->pointer_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) &&
	       (!header->count || sizeof(*header) + 8ULL * header->count <= data->d_size);
}

/* How far .eh_frame lies from the header's start. */
static int64_t header_distance(const struct header *header)
{
	return (int64_t)offsetof(struct header, pointer) + header->pointer;
}

/* libdw goes wherever the header points. Real FDEs do not overlap, which bounds the work. */
static bool table_vet_by_header(const struct table *table, const Elf_Data *data,
				const struct header *header)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < header->count; i++) {
		Dwarf_CFI_Entry entry;
		Dwarf_Off offset, end;
		int32_t pair[2];

		memcpy(pair, (char *)data->d_buf + sizeof(*header) + i * sizeof(pair), sizeof(pair));
		offset = pair[1] - header_distance(header);
		if (table_read(table, offset, &end, &entry) || dwarf_cfi_cie_p(&entry))
			return false;
		bytes += end - offset;
		if (bytes > table->data->d_size || !fde_vet(table, &entry.fde))
			return false;
	}
	return true;
}

static bool table_init(struct table *table, Elf *elf, Elf_Data *data, bool is_eh_frame)
{
	*table = (struct table){ (unsigned char *)elf_getident(elf, NULL), data, is_eh_frame };
	return data && data->d_buf && table->ident && table->ident[EI_CLASS] == ELFCLASS64 &&
	       table->ident[EI_DATA] == ELFDATA2LSB;
}

static const char *section_name(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(section, &header))
		return "";
	return elf_strptr(elf, names, header.sh_name) ?: "";
}

static bool section_vet(Elf *elf, Elf_Scn *section, Elf_Data *index)
{
	struct header header;
	struct table table;

	return table_init(&table, elf, elf_rawdata(section, NULL), true) &&
	       table_vet_in_order(&table) &&
	       (!index || (header_read(index, &header) && table_vet_by_header(&table, index, &header)));
}

/* Without section headers, the table may run to the end of the file. */
static bool segment_vet(Elf *elf, const GElf_Phdr *segment)
{
	Elf_Data *index = elf_getdata_rawchunk(elf, segment->p_offset, segment->p_filesz, ELF_T_BYTE);
	struct header header;
	struct table table;
	size_t start, size;

	if (!header_read(index, &header) || !elf_rawfile(elf, &size))
		return false;
	start = segment->p_offset + header_distance(&header);
	if (start >= size ||
	    !table_init(&table, elf, elf_getdata_rawchunk(elf, start, size - start, ELF_T_BYTE), true))
		return false;
	return header.count ? table_vet_by_header(&table, index, &header) :
			      table_vet_in_order(&table);
}

/* Looks where dwarf_getcfi_elf() does, in the same order. */
bool cfi_vet_eh_frame(Elf *elf)
{
	Elf_Scn *section = NULL;
	Elf_Data *index = NULL;
	GElf_Phdr segment;

	while ((section = elf_nextscn(elf, section))) {
		if (strcmp(section_name(elf, section), ".eh_frame_hdr") == 0)
			index = elf_rawdata(section, NULL);
		else if (strcmp(section_name(elf, section), ".eh_frame") == 0)
			return section_vet(elf, section, index);
	}
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_GNU_EH_FRAME)
			return segment_vet(elf, &segment);
	}
	return false;
}

bool cfi_vet_debug_frame(Elf *elf)
{
	Elf_Scn *section = NULL;
	struct table table;

	while ((section = elf_nextscn(elf, section))) {
		if (strstr(section_name(elf, section), "debug_frame") &&
		    !(table_init(&table, elf, elf_getdata(section, NULL), false) &&
		      table_vet_in_order(&table)))
			return false;
	}
	return true;
}

#endif
