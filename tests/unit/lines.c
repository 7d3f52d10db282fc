// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/lines.h"

#include <inttypes.h>
#include <string.h>

#include "support/elf_fixture.h"

/* Prints frames as 'addr2line -fis' does. */
static void frames_print(char *text, const struct lines_frame *frames, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sprintf(text + strlen(text), "%s\n%s:%u\n", frames[i].function,
			basename(frames[i].file), frames[i].line);
}

/* Checks each instruction of @symbol against addr2line. Closes @file. */
static void expect_lines(struct elf_file *file, const char *symbol, size_t deepest)
{
	uint64_t address = elf_fixture_address("full", symbol);
	struct lines_frame frames[LINES_MAX_FRAMES];
	char text[16384] = "";
	struct elf_range range;
	struct lines *lines;
	size_t most = 0;

	assert_null(lines_open(file, &lines));
	elf_file_lookup(file, elf_fixture_offset("full", symbol), &range);
	for (uint64_t offset = range.start; offset < range.end; offset += 4) {
		size_t count = lines_lookup(lines, offset, frames, LINES_MAX_FRAMES);

		frames_print(text, frames, count);
		most = count > most ? count : most;
	}
	elf_fixture_run("printf '%%x\\n' $(seq %" PRIu64 " 4 %" PRIu64 ") >addresses",
			address, address + range.end - range.start - 1);
	assert_string_equal(text, elf_fixture_output("${X}addr2line -fis -e full <addresses | "
						     "sed 's/ (discriminator.*//'"));
	assert_int_equal(most, deepest);
	assert_int_equal(lines_lookup(lines, 0, frames, LINES_MAX_FRAMES), 0);
	lines_close(lines);
	elf_file_close(file);
}

static void expect_program(const char *compiler)
{
	elf_fixture_run("%s -O1 \"$SRC/program.c\" -o full", compiler);
	expect_lines(elf_fixture_open("full"), "hidden", 3);
}

static void inline_chains_match_addr2line(void **state UNUSED)
{
	expect_program("${X}gcc -gdwarf-5");
	expect_program("${X}gcc -gdwarf-4 -no-pie");
	expect_program("${X}gcc -g -gz");
}

static void units_are_found_without_aranges(void **state UNUSED)
{
	elf_fixture_run("${X}gcc -g -O1 \"$SRC/program.c\" -o full && "
			"${X}objcopy -R .debug_aranges full bare");
	expect_lines(elf_fixture_open("bare"), "hidden", 3);
}

static void cxx_from_a_debug_file(void **state UNUSED)
{
	struct elf_file *file;

	elf_fixture_run("${X}g++ -g -O2 -shared \"$SRC/widget.cc\" -o full && "
			"${X}objcopy --only-keep-debug full debug && ${X}strip full -o stripped");
	file = elf_fixture_open("stripped");
	elf_file_attach_debug(file, elf_fixture_open("debug"));
	expect_lines(file, "_ZNK2ui6widgetIiE4drawEi", 2);
}

static void relative_source_has_its_directory(void **state UNUSED)
{
	struct lines_frame frame;
	struct elf_file *file;
	struct lines *lines;

	elf_fixture_run("cp -r \"$SRC\" src && ${X}gcc -g -shared src/thumb.c "
			"-fdebug-prefix-map=\"$(pwd -P)\"=/build -o full");
	file = elf_fixture_open("full");
	assert_null(lines_open(file, &lines));
	assert_int_equal(lines_lookup(lines, elf_fixture_offset("full", "first"), &frame, 1), 1);
	assert_string_equal(frame.directory, "/build");
	assert_string_equal(frame.file, "src/thumb.c");
	lines_close(lines);
	elf_file_close(file);
}

static void no_dwarf_is_an_error(void **state UNUSED)
{
	struct elf_file *file;
	struct lines *lines;

	elf_fixture_run("${X}gcc -s \"$SRC/program.c\" -o stripped");
	file = elf_fixture_open("stripped");
	elf_fixture_expect_error(lines_open(file, &lines), "stripped has no source lines");
	elf_file_close(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(inline_chains_match_addr2line),
		cmocka_unit_test(units_are_found_without_aranges),
		cmocka_unit_test(cxx_from_a_debug_file),
		cmocka_unit_test(relative_source_has_its_directory),
		cmocka_unit_test(no_dwarf_is_an_error),
	};

	return cmocka_run_group_tests(tests, elf_fixture_setup, elf_fixture_teardown);
}
