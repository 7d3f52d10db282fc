// SPDX-License-Identifier: GPL-2.0
/* Reads the file, section and program headers into an elf_image. */
#include <limits.h>

#include "base/mem.h"
#include "symbols/elf_image.h"

#define MAX_PROGRAM_HEADERS	256
#define MAX_SECTIONS		8192
#define MAX_NOTE_BYTES		4096

/* Room for all the names of most files, which then take one read. */
#define SECTION_NAMES_BYTES	1024

static struct elf_extent section_extent(const GElf_Shdr *section)
{
	if (section->sh_type == SHT_NOBITS)
		return (struct elf_extent){ 0 };
	return (struct elf_extent){ section->sh_offset, section->sh_size };
}

static struct elf_extent section_extent_by_index(Elf *elf, size_t index)
{
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(elf, index), &section))
		return (struct elf_extent){ 0 };
	return section_extent(&section);
}

static struct elf_segment section_segment(const GElf_Shdr *section)
{
	return (struct elf_segment){ section->sh_offset, section->sh_addr,
				     section_extent(section).size };
}

static bool note_is_build_id(const GElf_Nhdr *note, const char *owner)
{
	return note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof(ELF_NOTE_GNU) &&
	       memcmp(owner, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0 &&
	       note->n_descsz <= ELF_MAX_BUILD_ID;
}

static void notes_read(struct elf_image *image, struct elf_extent notes, uint64_t align)
{
	struct elf_build_id *id = &image->info.build_id;
	uint64_t bytes[MAX_NOTE_BYTES / sizeof(uint64_t)];
	uint64_t size, at = 0;

	size = elf_image_read(image, notes.offset, bytes, min_u64(notes.size, sizeof(bytes)));
	align = align == 8 ? 8 : 4;
	while (!id->size && at + sizeof(GElf_Nhdr) <= size) {
		const uint8_t *head = (uint8_t *)bytes + at;
		GElf_Nhdr note = {
			.n_namesz = ELF_FIELD_OF(image, head, GElf_Nhdr, n_namesz),
			.n_descsz = ELF_FIELD_OF(image, head, GElf_Nhdr, n_descsz),
			.n_type = ELF_FIELD_OF(image, head, GElf_Nhdr, n_type),
		};

		at = (at + sizeof(note) + note.n_namesz + align - 1) & -align;
		if (at + note.n_descsz > size)
			return;
		if (note_is_build_id(&note, (const char *)head + sizeof(note))) {
			id->size = note.n_descsz;
			memcpy(id->bytes, (uint8_t *)bytes + at, id->size);
		}
		at = (at + note.n_descsz + align - 1) & -align;
	}
}

/* The section holds a file name, padded to four bytes, and then a CRC. */
static void debug_link_read(struct elf_image *image, struct elf_extent link)
{
	char name[NAME_MAX + 1];
	size_t crc_at;

	elf_image_read_string(image, link, 0, name, sizeof(name));
	crc_at = (strlen(name) + 4) & ~3U;
	if (!name[0] || crc_at + 4 > link.size || image->info.debug_link)
		return;
	image->info.debug_link = mem_strdup(name);
	image->info.debug_link_crc = elf_image_read_number(image, link.offset + crc_at, 4);
}

static void section_read_named(struct elf_image *image, const GElf_Shdr *section, const char *name)
{
	if (strcmp(name, ".plt") == 0) {
		image->plt = section_segment(section);
	} else if (strcmp(name, ".text") == 0) {
		image->text = section_segment(section);
	} else if (strcmp(name, ".gopclntab") == 0 || strcmp(name, ".data.rel.ro.gopclntab") == 0) {
		image->go_table = section_extent(section);
	} else if (strcmp(name, ".iplt") == 0) {
		image->iplt = section_segment(section);
	} else if (strcmp(name, ".rela.plt") == 0 || strcmp(name, ".rel.plt") == 0) {
		image->plt_relocs = section_extent(section);
		image->has_addends = section->sh_type == SHT_RELA;
	} else if (strcmp(name, ".rela.dyn") == 0) {
		image->other_relocs = section_extent(section);
		image->has_addends = true;
	} else if (strcmp(name, ".gnu_debuglink") == 0) {
		debug_link_read(image, section_extent(section));
	} else if (strcmp(name, ".gnu_debugdata") == 0) {
		image->minidebug = section_extent(section);
	} else if (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0) {
		image->has_dwarf = section_extent(section).size;
	}
}

static void section_read_typed(struct elf_image *image, Elf *elf, const GElf_Shdr *section)
{
	struct elf_symtab *table = section->sh_type == SHT_SYMTAB ? &image->symtab : &image->dynsym;

	if (section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM) {
		table->symbols = section_extent(section);
		table->strings = section_extent_by_index(elf, section->sh_link);
	} else if (section->sh_type == SHT_NOTE) {
		notes_read(image, section_extent(section), section->sh_addralign);
	}
}

static void section_add_code(struct elf_image *image, const GElf_Shdr *section, size_t index)
{
	bool is_first = !image->code.count;
	struct elf_code_section *code = array_push(&image->code);

	code->index = index;
	code->end = elf_end_of(section->sh_addr, section->sh_size);
	image->is_debug_only = (is_first || image->is_debug_only) && section->sh_type == SHT_NOBITS;
}

static void sections_read(struct elf_image *image, Elf *elf, const GElf_Ehdr *header)
{
	struct elf_extent names = section_extent_by_index(elf, header->e_shstrndx);
	GElf_Shdr section;
	char first[SECTION_NAMES_BYTES], name[32];
	size_t got = elf_image_read(image, names.offset, first, min_u64(names.size, sizeof(first)));

	for (size_t i = 1; gelf_getshdr(elf_getscn(elf, i), &section); i++) {
		if (section.sh_flags & SHF_EXECINSTR)
			section_add_code(image, &section, i);
		section_read_typed(image, elf, &section);
		if (section.sh_name < got && memchr(first + section.sh_name, '\0', got - section.sh_name)) {
			section_read_named(image, &section, first + section.sh_name);
			continue;
		}
		elf_image_read_string(image, names, section.sh_name, name, sizeof(name));
		section_read_named(image, &section, name);
	}
}

static void segment_add_code(struct elf_image *image, const GElf_Phdr *header)
{
	struct elf_info *info = &image->info;
	uint64_t size = image->is_debug_only ? header->p_memsz : header->p_filesz;

	if (info->nr_segments < ELF_MAX_SEGMENTS)
		info->segments[info->nr_segments++] =
			(struct elf_segment){ header->p_offset, header->p_vaddr, size };
}

static void segments_read(struct elf_image *image, Elf *elf)
{
	struct elf_extent dynamic = { 0 };
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		struct elf_segment segment = { header.p_offset, header.p_vaddr, header.p_filesz };
		struct elf_extent extent = { header.p_offset, header.p_filesz };

		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			segment_add_code(image, &header);
		if (image->is_debug_only)
			continue;
		if (header.p_type == PT_LOAD)
			*array_push(&image->loads) = segment;
		else if (header.p_type == PT_GNU_EH_FRAME)
			image->eh_frame_hdr = segment;
		else if (header.p_type == PT_ARM_EXIDX)
			image->exidx = segment;
		else if (header.p_type == PT_NOTE)
			notes_read(image, extent, header.p_align);
		else if (header.p_type == PT_DYNAMIC)
			dynamic = extent;
	}
	elf_dynamic_read(image, dynamic);
}

static uint64_t header_count_sections(const struct elf_image *image, const uint8_t *header)
{
	uint64_t count = ELF_FIELD(image, header, Ehdr, e_shnum);
	uint64_t table = ELF_FIELD(image, header, Ehdr, e_shoff);
	uint8_t first[sizeof(Elf64_Shdr)] = { 0 };

	if (count || !table)
		return count;
	/* A count too large for its field is kept in the first section header. */
	elf_image_read(image, table, first, sizeof(first));
	return ELF_FIELD(image, first, Shdr, sh_size);
}

/* libelf allocates by these counts as it opens a file, so they are checked first. */
static struct error *header_check(struct elf_image *image)
{
	uint8_t bytes[sizeof(Elf64_Ehdr)];

	if (elf_image_read(image, 0, bytes, sizeof(bytes)) != sizeof(bytes) ||
	    memcmp(bytes, ELFMAG, SELFMAG) != 0)
		return error_new("%s is not an ELF file", image->name);
	image->info.is_64bit = bytes[EI_CLASS] == ELFCLASS64;
	image->is_big_endian = bytes[EI_DATA] == ELFDATA2MSB;

	if (header_count_sections(image, bytes) > MAX_SECTIONS ||
	    ELF_FIELD(image, bytes, Ehdr, e_phnum) > MAX_PROGRAM_HEADERS)
		return error_new("%s has more than %d sections or %d segments", image->name,
				 MAX_SECTIONS, MAX_PROGRAM_HEADERS);
	return NULL;
}

struct error *elf_headers_read(struct elf_image *image)
{
	struct error *err = header_check(image);
	GElf_Ehdr header;
	Elf *elf;

	if (err)
		return err;
	elf = elf_image_begin(image);
	if (!elf || !gelf_getehdr(elf, &header)) {
		err = error_new("%s has a damaged ELF header", image->name);
	} else if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
		err = error_new("%s is neither a program nor a shared library", image->name);
	} else {
		image->info.machine = header.e_machine;
		image->entry = header.e_entry;
		sections_read(image, elf, &header);
		segments_read(image, elf);
	}
	elf_end(elf);
	return err;
}
