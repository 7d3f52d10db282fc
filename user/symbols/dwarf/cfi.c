// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/cfi.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <search.h>

#include "base/mem.h"
#include "symbols/dwarf/cfi_vet.h"
#include "symbols/elf_image.h"

/* mov x8, #__NR_rt_sigreturn; svc #0 */
static const uint8_t sigreturn_code[] = { 0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4 };

struct debug_frame {
	Elf *elf;
	Dwarf *dwarf;
	Dwarf_CFI *table;
};

struct cfi {
	struct elf_file *file;
	Elf *elf;
	Dwarf_CFI *eh_frame;
	ARRAY(struct debug_frame) debug_frames;	/* of each image, opened on need */
	void *sites;				/* a tree, by offset */
};

struct site {
	uint64_t offset;
	bool is_sigreturn;
	struct cfi_rule rule;
};

struct cfi *cfi_new(struct elf_file *file)
{
	struct cfi *cfi = mem_zalloc(sizeof(*cfi));
	const struct elf_image *image = elf_file_image(file, 0);

	cfi->file = file;
	cfi->elf = image->is_debug_only ? NULL : elf_image_begin(image);
	if (cfi->elf && cfi_vet_eh_frame(cfi->elf))
		cfi->eh_frame = dwarf_getcfi_elf(cfi->elf);
	return cfi;
}

void cfi_free(struct cfi *cfi)
{
	array_for_each(debug, &cfi->debug_frames) {
		dwarf_end(debug->dwarf);
		elf_end(debug->elf);
	}
	array_free(&cfi->debug_frames);
	tdestroy(cfi->sites, free);
	dwarf_cfi_end(cfi->eh_frame);
	elf_end(cfi->elf);
	free(cfi);
}

static Dwarf_CFI *cfi_debug_frame(struct cfi *cfi, size_t image)
{
	if (image == cfi->debug_frames.count) {
		struct debug_frame *debug = array_push(&cfi->debug_frames);

		debug->elf = elf_image_begin(elf_file_image(cfi->file, image));
		debug->dwarf = debug->elf ? dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL) : NULL;
		if (debug->dwarf && cfi_vet_debug_frame(debug->elf))
			debug->table = dwarf_getcfi(debug->dwarf);
	}
	return cfi->debug_frames.items[image].table;
}

/* For the caller to free; or NULL. */
static Dwarf_Frame *cfi_read_frame(struct cfi *cfi, uint64_t address)
{
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(cfi->eh_frame, address, &frame) == 0)
		return frame;
	for (size_t i = 0; elf_file_image(cfi->file, i); i++) {
		if (dwarf_cfi_addrframe(cfi_debug_frame(cfi, i), address, &frame) == 0)
			return frame;
	}
	return NULL;
}

/* libdw gives each rule as a DWARF expression. Returns false if it is "undefined". */
static bool rule_set_register(struct cfi_rule *rule, Dwarf_Frame *frame, int number)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	rule->place[number] = CFI_UNKNOWN;
	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return true;
	if (!count) {
		rule->place[number] = CFI_SAME;
		return !ops;
	}
	if (count == 1 && ops[0].atom == DW_OP_regx && ops[0].number <= UNWIND_SP) {
		rule->place[number] = CFI_IN_REGISTER;
		rule->operand[number] = (int32_t)ops[0].number;
	} else if (ops[0].atom == DW_OP_call_frame_cfa &&
		   (count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		rule->place[number] = CFI_ON_STACK;
		rule->operand[number] = count == 2 ? (int32_t)ops[1].number : 0;
	}
	return true;
}

static void rule_set(struct cfi_rule *rule, Dwarf_Frame *frame)
{
	int return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
	Dwarf_Op *cfa;
	size_t count;

	if (return_register < 0 || return_register > UNWIND_LR ||
	    dwarf_frame_cfa(frame, &cfa, &count) || count != 1 ||
	    cfa->atom != DW_OP_bregx || cfa->number > UNWIND_SP)
		return;
	rule->return_register = return_register;
	rule->cfa_register = cfa->number;
	rule->cfa_offset = (int64_t)cfa->number2;
	for (int i = 0; i < UNWIND_LR; i++)
		rule_set_register(rule, frame, i);
	if (rule_set_register(rule, frame, UNWIND_LR) || return_register != UNWIND_LR)
		rule->kind = CFI_CALL;
	else
		rule->kind = CFI_OUTERMOST;
}

/* A PLT stub has no frame information, and touches neither sp nor the link register. */
static void rule_set_if_stub(struct cfi_rule *rule, struct elf_file *file, uint64_t offset)
{
	struct elf_range range;

	elf_file_lookup(file, offset, &range);
	if (!range.name || !strstr(range.name, "@plt"))
		return;
	rule->kind = CFI_CALL;
	rule->return_register = UNWIND_LR;
	rule->cfa_register = UNWIND_SP;
}

static bool code_is_sigreturn(const struct elf_file *file, uint64_t offset)
{
	const struct elf_image *image = elf_file_image(file, 0);
	uint8_t code[sizeof(sigreturn_code)] = { 0 };
	uint64_t address;

	if (!elf_file_address(file, offset, &address))
		return false;
	elf_image_read(image, elf_image_extent_at(image, address).offset, code, sizeof(code));
	return memcmp(code, sigreturn_code, sizeof(code)) == 0;
}

static struct site *site_new(struct cfi *cfi, uint64_t offset)
{
	struct site *site = mem_zalloc(sizeof(*site));
	uint16_t machine = elf_file_info(cfi->file)->machine;
	Dwarf_Frame *frame;
	uint64_t address;

	site->offset = offset;
	if ((machine != EM_AARCH64 && machine != EM_ARM) ||
	    !elf_file_address(cfi->file, offset, &address))
		return site;
	site->is_sigreturn = code_is_sigreturn(cfi->file, offset);
	frame = cfi_read_frame(cfi, address);
	if (frame)
		rule_set(&site->rule, frame);
	else if (machine == EM_AARCH64)
		rule_set_if_stub(&site->rule, cfi->file, offset);
	free(frame);
	return site;
}

/* A site begins with its offset, so an offset alone serves as a key. */
static int site_compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static const struct site *cfi_site(struct cfi *cfi, uint64_t offset)
{
	static const struct site no_memory;
	struct site **site = tsearch(&offset, &cfi->sites, site_compare);

	if (!site)
		return &no_memory;
	if ((void *)*site == &offset)
		*site = site_new(cfi, offset);
	return *site;
}

const struct cfi_rule *cfi_find(struct cfi *cfi, uint64_t offset)
{
	return &cfi_site(cfi, offset)->rule;
}

bool cfi_is_sigreturn(struct cfi *cfi, uint64_t offset)
{
	return cfi_site(cfi, offset)->is_sigreturn;
}

#else

struct cfi *cfi_new(struct elf_file *file)
{
	(void)file;
	return NULL;
}

void cfi_free(struct cfi *cfi)
{
	(void)cfi;
}

const struct cfi_rule *cfi_find(struct cfi *cfi, uint64_t offset)
{
	static const struct cfi_rule none;

	(void)cfi;
	(void)offset;
	return &none;
}

#endif
