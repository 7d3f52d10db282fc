// SPDX-License-Identifier: GPL-2.0
#include "symbols/go_table.h"

#include "base/cursor.h"
#include "base/mem.h"
#include "symbols/elf_image.h"

#define MAGIC_1_2		0xfffffffb
#define MAGIC_1_16		0xfffffffa
#define MAGIC_1_18		0xfffffff0
#define MAGIC_1_20		0xfffffff1
#define HEADER_QUANTUM_AT	6
#define HEADER_WORD_BYTES_AT	7
#define HEADER_WORDS_AT		8
#define MAX_TEXT_PADDING	64
#define MAX_STEPS		65536

/* As from Go 1.18 on. All from WORD_NAMES on say where a part of the table begins. */
enum header_word {
	WORD_NR_FUNCTIONS,
	WORD_NR_FILES,
	WORD_TEXT,
	WORD_NAMES,
	WORD_UNITS,
	WORD_FILES,
	WORD_STEPS,
	WORD_FUNCTIONS,
	NR_HEADER_WORDS,
	WORD_RECORDS = NR_HEADER_WORDS,
	NR_WORDS
};

/* Where the fields of a function's record are, after its start address. */
enum record_field {
	RECORD_NAME = 0,
	RECORD_SP_STEPS = 12,
	RECORD_FILE_STEPS = 16,
	RECORD_LINE_STEPS = 20,
	RECORD_UNIT = 28,
};

struct table {
	const struct elf_image *image;
	uint64_t words[NR_WORDS];
	unsigned int quantum;	/* the unit of a step, in bytes of code */
	size_t start_bytes;	/* of a function's start, and of the place of its record */
	bool has_units;
};

struct function {
	uint64_t start, record;
};

/* 0 if it lies outside the table. */
static uint64_t table_number(const struct table *table, uint64_t at, size_t size)
{
	const struct elf_extent *extent = &table->image->go_table;

	if (at > extent->size || size > extent->size - at)
		return 0;
	return elf_image_read_number(table->image, elf_end_of(extent->offset, at), size);
}

static uint32_t table_field(const struct table *table, enum header_word part, uint64_t at)
{
	return table_number(table, elf_end_of(table->words[part], at), sizeof(uint32_t));
}

static void table_string(const struct table *table, enum header_word part, uint64_t at,
			 char text[ELF_MAX_NAME])
{
	elf_image_read_string(table->image, table->image->go_table,
			      elf_end_of(table->words[part], at), text, ELF_MAX_NAME);
}

/* The functions are a sorted list of pairs: a start, and where the record is. */
static uint64_t table_pair(const struct table *table, uint64_t index, bool record)
{
	return table_number(table, elf_end_of(table->words[WORD_FUNCTIONS],
					      (2 * index + record) * table->start_bytes), table->start_bytes);
}

/* A header may leave the start of the code to the loader. It is that of .text, if all of that is Go's. */
static uint64_t table_guess_text(const struct table *table)
{
	uint64_t size = table_pair(table, table->words[WORD_NR_FUNCTIONS], false);

	return table->image->text.size - size < MAX_TEXT_PADDING ? table->image->text.vaddr : 0;
}

/* Before Go 1.16 the pairs follow their number, all else is found from the top, and there is one unit. */
static void table_read_plain_header(struct table *table, size_t word)
{
	table->words[WORD_FUNCTIONS] = HEADER_WORDS_AT + word;
	table->words[WORD_UNITS] = table_field(table, WORD_FUNCTIONS,
					       (2 * table->words[WORD_NR_FUNCTIONS] + 1) * word);
}

/* Before Go 1.18 a function's start is a whole address, so no word gives that of the code. */
static void table_read_header(struct table *table, size_t word, bool has_text)
{
	uint64_t at = HEADER_WORDS_AT;

	for (size_t i = 0; i < NR_HEADER_WORDS; i++) {
		if (i == WORD_TEXT && !has_text)
			continue;
		table->words[i] = table_number(table, at, word);
		at += word;
	}
	table->words[WORD_RECORDS] = table->words[WORD_FUNCTIONS];
	table->has_units = true;
}

static bool table_open(struct table *table, const struct elf_image *image)
{
	size_t word = image->info.is_64bit ? sizeof(uint64_t) : sizeof(uint32_t);
	uint32_t magic;
	bool relative;

	*table = (struct table){ .image = image };
	magic = table_number(table, 0, sizeof(magic));
	relative = magic == MAGIC_1_18 || magic == MAGIC_1_20;
	table->quantum = table_number(table, HEADER_QUANTUM_AT, 1);
	table->start_bytes = relative ? sizeof(uint32_t) : word;
	table->words[WORD_NR_FUNCTIONS] = table_number(table, HEADER_WORDS_AT, word);
	if ((!relative && magic != MAGIC_1_16 && magic != MAGIC_1_2) ||
	    table_number(table, HEADER_WORD_BYTES_AT, 1) != word ||
	    table->words[WORD_NR_FUNCTIONS] > ELF_MAX_ENTRIES)
		return false;
	if (magic == MAGIC_1_2)
		table_read_plain_header(table, word);
	else
		table_read_header(table, word, relative);
	/* Whole addresses may be left to the loader too, and are then of no use. */
	if (!relative)
		return table_pair(table, 0, false);
	table->words[WORD_TEXT] = table->words[WORD_TEXT] ?: table_guess_text(table);
	return table->words[WORD_TEXT];
}

/* One more pair than there are functions gives the end of the last. */
static bool table_find(const struct table *table, uint64_t address, struct elf_range *range,
		       struct function *function)
{
	uint64_t count = table->words[WORD_NR_FUNCTIONS], low = 0, high = count + 1;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		uint64_t start = elf_end_of(table->words[WORD_TEXT], table_pair(table, middle, false));

		if (start > address) {
			range->end = min_u64(range->end, start);
			high = middle;
		} else {
			range->start = max_u64(range->start, start);
			function->start = start;
			low = middle + 1;
		}
	}
	if (!low || low > count)
		return false;
	function->record = elf_end_of(table_pair(table, low - 1, true), table->start_bytes);
	return true;
}

static uint32_t function_field(const struct table *table, const struct function *function,
			       enum record_field field)
{
	return table_field(table, WORD_RECORDS, elf_end_of(function->record, field));
}

bool go_table_is_in(const struct elf_file *file)
{
	struct table table;

	return table_open(&table, elf_file_image(file, 0));
}

bool go_table_narrow(const struct elf_image *image, uint64_t address, struct elf_range *range)
{
	struct function function = {};
	char name[ELF_MAX_NAME];
	struct table table;

	if (!table_open(&table, image) || !table_find(&table, address, range, &function))
		return false;
	table_string(&table, WORD_NAMES, function_field(&table, &function, RECORD_NAME), name);
	range->name = name[0] ? mem_strdup(name) : NULL;
	range->is_function = true;
	return true;
}

/* Each step is a signed change of the value, and the length of code that it then holds for. */
static int32_t steps_follow(struct cursor steps, unsigned int quantum, uint64_t distance)
{
	uint32_t value = -1;
	uint64_t end = 0;

	for (;;) {
		uint32_t change = cursor_varint(&steps), length = cursor_varint(&steps);

		if (steps.failed || (!change && end))
			return -1;
		value += -(change & 1) ^ change >> 1;
		end += (uint64_t)length * quantum;
		if (distance < end)
			return (int32_t)value;
	}
}

/* Negative if it is not known. */
static int32_t function_value(const struct table *table, const struct function *function,
			      enum record_field field, uint64_t address)
{
	const struct elf_extent *extent = &table->image->go_table;
	uint32_t first = function_field(table, function, field);
	uint64_t at = elf_end_of(table->words[WORD_STEPS], first), size;
	uint8_t *bytes;
	int32_t value;

	if (!first || at >= extent->size)
		return -1;
	/* No step is of more than ten bytes, or for less than one byte of code. */
	size = min_u64(min_u64(address - function->start + 1, MAX_STEPS) * 10, extent->size - at);
	bytes = mem_zalloc(size);
	size = elf_image_read(table->image, elf_end_of(extent->offset, at), bytes, size);
	value = steps_follow(cursor_over(bytes, size), table->quantum, address - function->start);
	free(bytes);
	return value;
}

int32_t go_table_frame_bytes(const struct elf_image *image, uint64_t address)
{
	struct function function = {};
	struct elf_range range = {};
	struct table table;

	if (!table_open(&table, image) || !table_find(&table, address, &range, &function))
		return -1;
	return function_value(&table, &function, RECORD_SP_STEPS, address);
}

unsigned int go_table_line(const struct elf_file *file, uint64_t offset, char path[ELF_MAX_NAME])
{
	struct function function = {};
	struct elf_range range = {};
	uint64_t address, unit;
	int32_t index, line;
	struct table table;

	if (!elf_file_address(file, offset, &address) ||
	    !table_open(&table, elf_file_image(file, 0)) ||
	    !table_find(&table, address, &range, &function))
		return 0;
	index = function_value(&table, &function, RECORD_FILE_STEPS, address);
	line = function_value(&table, &function, RECORD_LINE_STEPS, address);
	if (index < 0 || line < 0)
		return 0;
	unit = table.has_units ? function_field(&table, &function, RECORD_UNIT) : 0;
	table_string(&table, WORD_FILES,
		     table_field(&table, WORD_UNITS, (unit + index) * sizeof(uint32_t)), path);
	return path[0] ? line : 0;
}
