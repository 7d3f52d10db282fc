// SPDX-License-Identifier: GPL-2.0
#include "recorder/perf_map.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/elf_fixture.h"

static void append(const struct perf_map *map, const char *text)
{
	assert_int_equal(write(map->fd, text, strlen(text)), strlen(text));
}

static void expect_code(struct perf_map *map, uint64_t address, const char *expected)
{
	char name[ELF_MAX_NAME], text[64] = "-";
	struct perf_map_entry entry;

	perf_map_read(map);
	if (perf_map_find(map, address, &entry)) {
		perf_map_name(map, &entry, name);
		snprintf(text, sizeof(text), "%x+%x %.20s", (unsigned int)entry.start, entry.size, name);
	}
	assert_string_equal(text, expected);
}

static void lines_as_runtimes_write_them(void **state UNUSED)
{
	struct perf_map map = { .fd = memfd_create("map", 0) };

	append(&map, "100 10 JS:*f a.js:1\r\n\n0x0200 0x20\tvoid g(int)\nprompt$\n300 0 empty\n"
		     "400 10\nffffffffffffffff 10 wraps\n500 10 half");
	expect_code(&map, 0x10f, "100+10 JS:*f a.js:1");
	expect_code(&map, 0x110, "-");
	expect_code(&map, 0x200, "200+20 void g(int)");
	expect_code(&map, 0x500, "-");
	assert_int_equal(map.entries.count, 2);
	append(&map, " written\n");
	expect_code(&map, 0x500, "500+10 half written");
	perf_map_close(&map);
}

static void later_lines_win(void **state UNUSED)
{
	struct perf_map map = { .fd = memfd_create("map", 0) };

	append(&map, "100 100 old\n140 10 new\n");
	expect_code(&map, 0x100, "100+40 old");
	expect_code(&map, 0x140, "140+10 new");
	expect_code(&map, 0x150, "150+b0 old");
	assert_int_equal(ftruncate(map.fd, 0) | lseek(map.fd, 0, SEEK_SET), 0);
	append(&map, "100 8 afresh\n");
	expect_code(&map, 0x100, "100+8 afresh");
	expect_code(&map, 0x140, "-");
	perf_map_close(&map);
}

static void limits_hold(void **state UNUSED)
{
	struct perf_map map = { .fd = memfd_create("map", 0) };
	FILE *out = fdopen(dup(map.fd), "w");

	fprintf(out, "10 1 %0100000d\n20 1 after\n", 0);
	fflush(out);
	expect_code(&map, 0x10, "10+1 00000000000000000000");
	expect_code(&map, 0x20, "20+1 after");
	for (int i = 0; i < PERF_MAP_MAX_ENTRIES; i++)
		fputs("30 1 f\n", out);
	fprintf(out, "%10000s\n40 1 last\n", "");
	fclose(out);
	perf_map_read(&map);
	expect_code(&map, 0x40, "40+1 last");
	expect_code(&map, 0x20, "-");
	perf_map_close(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_as_runtimes_write_them),
		cmocka_unit_test(later_lines_win),
		cmocka_unit_test(limits_hold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
