// SPDX-License-Identifier: GPL-2.0
/* A list of kernel symbols is refused, or gives ranges that tile the addresses. */
#include "symbols/kallsyms.h"

#include "support/fuzz.h"

#define MOVED_ANCHOR 0xffff800012340100

static void table_walk(const struct kallsyms *table)
{
	struct elf_range range;
	const char *module;

	for (uint64_t address = 0; address < UINT64_MAX; address = range.end) {
		kallsyms_lookup(table, address, &range, &module);
		assert(range.start == address && range.end > address);
		assert(range.name || !module);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *stream = fmemopen((void *)data, size, "r");
	struct kallsyms *table;
	struct error *err = kallsyms_read(stream, "input", size % 2 ? MOVED_ANCHOR : 0, &table);

	if (!err)
		table_walk(table);
	kallsyms_close(table);
	error_free(err);
	fclose(stream);
	return 0;
}
