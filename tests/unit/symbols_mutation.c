// SPDX-License-Identifier: GPL-2.0
/* Damaged input gives an error, or ranges that still tile the addresses. */
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"
#include "support/elf_fixture.h"
#include "symbols/demangle.h"
#include "symbols/kallsyms.h"

#define ROUNDS		2000

static unsigned short seed[3] = { 1, 2, 3 };

static size_t random_below(size_t limit)
{
	return nrand48(seed) % limit;
}

/* Returns whether the input was accepted. */
typedef bool input_check(void *bytes, size_t size);

static void mutants_check(const char *path, input_check *check)
{
	size_t size, accepted = 0;
	uint8_t *original = elf_fixture_read(path, &size);

	for (int round = 0; round < ROUNDS; round++) {
		uint8_t *bytes = mem_dup(original, size);

		for (size_t left = 1 + random_below(12); left; left--) {
			size_t at = random_below(size - 8);

			if (random_below(4))
				bytes[at] = random_below(256);
			else
				memset(bytes + (at & ~7U), random_below(2) ? 0xff : 0, 8);
		}
		accepted += check(bytes, random_below(8) ? size : 1 + random_below(size));
		free(bytes);
	}
	assert_in_range(accepted, 1, ROUNDS - 1);
	free(original);
}

static bool elf_check(void *bytes, size_t size)
{
	struct elf_file *plain, *indexed;
	struct error *err = elf_file_open_memory(bytes, size, "mutant", &plain);
	struct elf_range a, b;

	if (err) {
		elf_fixture_expect_error(err, "mutant");
		return false;
	}
	assert_null(elf_file_open_memory(bytes, size, "mutant", &indexed));
	elf_file_index(indexed);
	for (uint64_t offset = 0; offset < UINT64_MAX; offset = a.end) {
		elf_file_lookup(plain, offset, &a);
		assert_int_equal(a.start, offset);
		assert_true(a.end > offset);
		elf_file_lookup(indexed, a.end - 1, &b);
		assert_int_equal(b.start, a.start);
		assert_int_equal(b.end, a.end);
		assert_string_equal(b.name ?: "-", a.name ?: "-");
		free(demangle_name(a.name ?: "", DEMANGLE_PARAMETERS));
	}
	elf_file_close(plain);
	elf_file_close(indexed);
	return true;
}

static bool kallsyms_check(void *bytes, size_t size)
{
	FILE *stream = fmemopen(bytes, size, "r");
	struct kallsyms *table;
	struct error *err = kallsyms_read(stream, "mutant", 0, &table);
	struct elf_range range;
	const char *module;

	assert_int_equal(fclose(stream), 0);
	if (err) {
		elf_fixture_expect_error(err, "mutant");
		return false;
	}
	for (uint64_t address = 0; address < UINT64_MAX; address = range.end) {
		kallsyms_lookup(table, address, &range, &module);
		assert_int_equal(range.start, address);
		assert_true(range.end > address);
	}
	kallsyms_close(table);
	return true;
}

static int setup(void **state)
{
	if (elf_fixture_setup(state))
		return -1;
	elf_fixture_run("echo 'V1 { global: *; };' >versions && ${X}gcc -O1 -shared -fPIC -nostdlib "
			"-Wl,--version-script=versions,-z,max-page-size=16,-z,common-page-size=16 "
			"\"$SRC/program.c\" \"$SRC/labels.S\" \"$SRC/widget.cc\" -o whole");
	return 0;
}

static void elf_with_sections(void **state UNUSED)
{
	mutants_check("whole", elf_check);
}

/* The section headers come last. */
static void elf_without_sections(void **state UNUSED)
{
	elf_fixture_run("${X}strip whole -o cut && truncate -s -1000 cut");
	mutants_check("cut", elf_check);
}

static void kernel_symbols(void **state UNUSED)
{
	elf_fixture_run("${X}nm whole | sed '1~3s/$/\\t[module]/' | grep '^0' >map");
	mutants_check("map", kallsyms_check);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(elf_with_sections),
		cmocka_unit_test(elf_without_sections),
		cmocka_unit_test(kernel_symbols),
	};

	return cmocka_run_group_tests(tests, setup, elf_fixture_teardown);
}
