// SPDX-License-Identifier: GPL-2.0
#include "symbols/locate.h"

#include <elf.h>
#include <stdlib.h>

#include "support/elf_fixture.h"

#define BOARD_PATH	"/opt/my app/prog"

static const char *const debug_dirs[] = { "extra" };
static const struct locate_options options = { "sym fs", debug_dirs, 1 };

/* Makes NAME, NAME.debug, NAME.stripped and, with a debug link, NAME.linked. */
static void program_build(const char *name, const char *flags)
{
	elf_fixture_run("n=%s; ${X}gcc -O1 -g -no-pie -Wl,-z,separate-code %s \"$SRC/program.c\" "
			"-o $n && ${X}objcopy --only-keep-debug $n $n.debug && "
			"${X}strip $n -o $n.stripped && "
			"${X}objcopy --add-gnu-debuglink=$n.debug $n.stripped $n.linked",
			name, flags);
}

static int setup(void **state)
{
	if (elf_fixture_setup(state))
		return -1;
	program_build("id", "-Wl,--build-id=0xaabbccdd");
	program_build("rebuilt", "-Wl,--build-id=0x11223344 -DFACTOR=5");
	program_build("crc", "-Wl,--build-id=none");
	return 0;
}

static void folders_clear(void)
{
	elf_fixture_run("rm -rf 'sym fs' extra");
}

static void place(const char *file, const char *path)
{
	elf_fixture_run("install -D %s '%s'", file, path);
}

/* Looks for what ran as @mapped, and checks the name of a static function of @full. */
static struct error *expect_name(const char *mapped, const char *full, const char *name)
{
	struct elf_file *board = elf_fixture_open(mapped), *file;
	struct error *err = locate_file(&options, BOARD_PATH, elf_file_info(board), &file);

	assert_string_equal(file ? elf_fixture_name(file, elf_fixture_offset(full, "hidden")) :
			    "no file", name);
	elf_file_close(file);
	elf_file_close(board);
	folders_clear();
	return err;
}

static void nothing_found_is_no_error(void **state UNUSED)
{
	assert_null(expect_name("id.linked", "id", "no file"));
}

static void full_copy_by_name(void **state UNUSED)
{
	static const char *const paths[] = {
		"sym fs" BOARD_PATH, "sym fs/prog", "extra" BOARD_PATH, "extra/prog",
	};

	for (size_t i = 0; i < 4; i++) {
		place("id", paths[i]);
		assert_null(expect_name("id.stripped", "id", "hidden"));
	}
}

static void debug_file_alone_by_build_id(void **state UNUSED)
{
	static const char *const paths[] = {
		"sym fs/.build-id/aa/bbccdd.debug",
		"sym fs/usr/lib/debug/.build-id/aa/bbccdd.debug",
		"extra/.build-id/aa/bbccdd.debug",
	};

	for (size_t i = 0; i < 3; i++) {
		place("id.debug", paths[i]);
		assert_null(expect_name("id.stripped", "id", "hidden"));
	}
}

static void debug_file_by_link(void **state UNUSED)
{
	static const char *const paths[] = {
		"sym fs/opt/my app/crc.debug",
		"sym fs/opt/my app/.debug/crc.debug",
		"sym fs/usr/lib/debug/opt/my app/crc.debug",
		"extra/crc.debug",
	};

	for (size_t i = 0; i < 4; i++) {
		place("crc.debug", paths[i]);
		assert_null(expect_name("crc.linked", "crc", "hidden"));
	}
}

static void stripped_and_debug_files_are_joined(void **state UNUSED)
{
	struct elf_file *board = elf_fixture_open("id.stripped"), *file;

	place("id.debug", "extra/.build-id/aa/bbccdd.debug");
	place("id.stripped", "extra/prog");
	assert_null(locate_file(&options, BOARD_PATH, elf_file_info(board), &file));
	assert_string_equal(elf_fixture_name(file, elf_fixture_offset("id", "hidden")), "hidden");
	assert_string_equal(elf_fixture_name(file, elf_fixture_offset("id", "puts@plt")),
			    "puts@plt");
	elf_file_close(file);
	elf_file_close(board);
	folders_clear();
}

static void other_build_id_is_refused(void **state UNUSED)
{
	place("rebuilt", "sym fs" BOARD_PATH);
	elf_fixture_expect_error(expect_name("id.stripped", "id", "no file"), "sym fs" BOARD_PATH
				 " has build ID 11223344, but the recording has aabbccdd");
	place("id.linked", "sym fs" BOARD_PATH);
	place("rebuilt.debug", "extra/id.debug");
	elf_fixture_expect_error(expect_name("id.linked", "id", "-"), "id.debug has build ID 1122");
}

static void refusal_is_dropped_once_the_right_file_is_found(void **state UNUSED)
{
	place("rebuilt", "sym fs" BOARD_PATH);
	place("id", "extra/prog");
	assert_null(expect_name("id.stripped", "id", "hidden"));
}

static void without_build_id_crc_or_size_decides(void **state UNUSED)
{
	place("crc.debug", "extra/crc.debug");
	elf_fixture_run("echo >>extra/crc.debug");
	elf_fixture_expect_error(expect_name("crc.linked", "crc", "no file"), "crc.debug has CRC");
	place("crc", "extra/prog");
	elf_fixture_expect_error(expect_name("crc.stripped", "crc", "no file"), "bytes, but");
	place("crc", "extra/prog");
	assert_null(expect_name("crc", "crc", "hidden"));
}

static void fifo_is_not_opened(void **state UNUSED)
{
	elf_fixture_run("mkdir extra && mkfifo extra/prog");
	elf_fixture_expect_error(expect_name("id.stripped", "id", "no file"), "not a regular file");
}

static void own_file_of_another_machine_is_passed_over(void **state UNUSED)
{
	struct elf_info recorded = { .build_id = { 1, { 7 } }, .machine = EM_ARM };
	struct locate_options none = { 0 };
	char *path = realpath("id", NULL);
	struct elf_file *file;

	assert_null(locate_file(&none, path, &recorded, &file));
	assert_null(file);
	recorded.machine = EM_AARCH64;
	elf_fixture_expect_error(locate_file(&none, path, &recorded, &file), "recording has 07");
	free(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_found_is_no_error),
		cmocka_unit_test(full_copy_by_name),
		cmocka_unit_test(debug_file_alone_by_build_id),
		cmocka_unit_test(debug_file_by_link),
		cmocka_unit_test(stripped_and_debug_files_are_joined),
		cmocka_unit_test(other_build_id_is_refused),
		cmocka_unit_test(refusal_is_dropped_once_the_right_file_is_found),
		cmocka_unit_test(without_build_id_crc_or_size_decides),
		cmocka_unit_test(fifo_is_not_opened),
		cmocka_unit_test(own_file_of_another_machine_is_passed_over),
	};

	return cmocka_run_group_tests(tests, setup, elf_fixture_teardown);
}
