// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/lines.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/mem.h"
#include "symbols/elf_image.h"

#define MAX_SCOPE_DEPTH	256

/* A run of the code of a compilation unit or of a function. */
struct span {
	uint64_t start, end;
	Dwarf_Die die;
	size_t unit;
};

struct spans {
	ARRAY(struct span) list;
};

/*
 * libdw finds a unit only through .debug_aranges, which clang omits, and walks
 * all of it for each function. So both have a table here.
 */
struct lines {
	const struct elf_file *file;	/* NULL if @dwarf is another's */
	Elf *elf;
	Dwarf *dwarf;
	struct spans units;
	ARRAY(struct spans) functions;	/* of each unit, read on first use */
};

static void spans_add(struct spans *spans, Dwarf_Die *die, size_t unit)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	/* Code that the linker has discarded is left at address 0. */
	while ((at = dwarf_ranges(die, at, &base, &start, &end)) > 0) {
		if (start && start < end)
			*array_push(&spans->list) = (struct span){ start, end, *die, unit };
	}
}

static int span_compare(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int span_compare_address(const void *key, const void *item)
{
	uint64_t address = *(const uint64_t *)key;
	const struct span *span = item;

	return (address >= span->end) - (address < span->start);
}

static struct span *spans_find(const struct spans *spans, uint64_t address)
{
	if (!spans->list.count)
		return NULL;
	return bsearch(&address, spans->list.items, spans->list.count, sizeof(struct span),
		       span_compare_address);
}

static void lines_read_units(struct lines *lines)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
		if (!die.addr)
			continue;
		spans_add(&lines->units, &die, lines->functions.count);
		array_push(&lines->functions);
	}
	array_sort(&lines->units.list, span_compare);
}

static const struct elf_image *image_with_dwarf(const struct elf_file *file)
{
	const struct elf_image *image;
	size_t index = 0;

	do {
		image = elf_file_image(file, index++);
	} while (image && !image->has_dwarf);
	return image;
}

struct error *lines_open(const struct elf_file *file, struct lines **lines)
{
	const struct elf_image *image = image_with_dwarf(file);
	struct lines *opened;

	*lines = NULL;
	if (!image)
		return error_fix(error_new("%s has no source lines", elf_file_name(file)),
				 "use a copy that has debug information, and is not stripped");
	opened = mem_zalloc(sizeof(*opened));
	opened->file = file;
	opened->elf = elf_image_begin(image);
	opened->dwarf = opened->elf ? dwarf_begin_elf(opened->elf, DWARF_C_READ, NULL) : NULL;
	if (!opened->dwarf) {
		lines_close(opened);
		return error_new("cannot read the DWARF of %s: %s", image->name, dwarf_errmsg(-1));
	}
	lines_read_units(opened);
	*lines = opened;
	return NULL;
}

struct lines *lines_of_dwarf(struct Dwarf *dwarf)
{
	struct lines *lines = mem_zalloc(sizeof(*lines));

	lines->dwarf = dwarf;
	lines_read_units(lines);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	array_for_each(functions, &lines->functions)
		array_free(&functions->list);
	array_free(&lines->functions);
	array_free(&lines->units.list);
	if (lines->file)
		dwarf_end(lines->dwarf);
	elf_end(lines->elf);
	free(lines);
}

static int function_add(Dwarf_Die *die, void *spans)
{
	spans_add(spans, die, 0);
	return DWARF_CB_OK;
}

static struct span *lines_find_function(struct lines *lines, struct span *unit, uint64_t address)
{
	struct spans *functions = &lines->functions.items[unit->unit];

	if (!functions->list.count) {
		dwarf_getfuncs(&unit->die, function_add, functions, 0);
		array_sort(&functions->list, span_compare);
	}
	return spans_find(functions, address);
}

/* Moves @scope to its child that holds @address. */
static bool scope_descend(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* Lists @function, then the calls inlined into it down to @address. */
static size_t calls_list(Dwarf_Die function, uint64_t address, Dwarf_Die calls[LINES_MAX_FRAMES])
{
	Dwarf_Die scope = function;
	size_t count = 0;

	calls[count++] = function;
	for (int depth = 0; depth < MAX_SCOPE_DEPTH && count < LINES_MAX_FRAMES; depth++) {
		if (!scope_descend(&scope, address))
			break;
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			calls[count++] = scope;
	}
	return count;
}

static const char *die_string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word die_number(Dwarf_Die *die, unsigned int name, Dwarf_Word otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}

static struct lines_frame frame_at(Dwarf_Die *unit, const char *file, unsigned int line)
{
	struct lines_frame frame = { .file = file, .line = line };

	if (file && file[0] != '/')
		frame.directory = die_string(unit, DW_AT_comp_dir);
	return frame;
}

static struct lines_frame frame_of_address(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	int number = 0;

	dwarf_lineno(line, &number);
	return frame_at(unit, dwarf_linesrc(line, NULL, NULL), number);
}

static struct lines_frame frame_of_call(Dwarf_Die *unit, Dwarf_Die *call)
{
	Dwarf_Files *files;
	const char *file = NULL;

	if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
		file = dwarf_filesrc(files, die_number(call, DW_AT_call_file, -1), NULL, NULL);
	return frame_at(unit, file, die_number(call, DW_AT_call_line, 0));
}

size_t lines_at(struct lines *lines, uint64_t address, struct lines_frame *frames, size_t max)
{
	Dwarf_Die calls[LINES_MAX_FRAMES];
	struct span *unit = spans_find(&lines->units, address), *function;
	size_t depth, count = 0;

	if (!unit || !max)
		return 0;
	frames[0] = frame_of_address(&unit->die, address);
	function = lines_find_function(lines, unit, address);
	if (!function)
		return frames[0].file ? 1 : 0;

	for (depth = calls_list(function->die, address, calls); depth && count < max; count++) {
		if (count)
			frames[count] = frame_of_call(&unit->die, &calls[depth]);
		depth--;
		frames[count].function = die_string(&calls[depth], DW_AT_linkage_name) ?:
					 die_string(&calls[depth], DW_AT_name);
	}
	return count;
}

size_t lines_lookup(struct lines *lines, uint64_t offset, struct lines_frame *frames, size_t max)
{
	uint64_t address;

	return elf_file_address(lines->file, offset, &address) ?
	       lines_at(lines, address, frames, max) : 0;
}

#else

struct error *lines_open(const struct elf_file *file, struct lines **lines)
{
	*lines = NULL;
	return error_fix(error_new("this build cannot read the source lines of %s",
				   elf_file_name(file)),
			 "copy the recording to a PC, and use a pmuread built with libdw");
}

void lines_close(struct lines *lines)
{
	(void)lines;
}

size_t lines_lookup(struct lines *lines, uint64_t offset, struct lines_frame *frames, size_t max)
{
	(void)lines, (void)offset, (void)frames, (void)max;
	return 0;
}

#endif
