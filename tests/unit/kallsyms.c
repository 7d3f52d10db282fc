// SPDX-License-Identifier: GPL-2.0
#include "symbols/kallsyms.h"

#include <stdlib.h>
#include <string.h>

#include "support/elf_fixture.h"
#include "symbols/dwarf/lines.h"
#include "symbols/vmlinux.h"

#define KERNEL		0xffff800008000000
#define MODULE		0xffff800000a00000
#define SLIDE		0x2a5c00200000

static const char sample[] =
	"ffff800008000000 T _stext\n"
	"ffff800008000000 T __irqentry_text_start\n"
	"ffff800008000000 t gic_handle_irq\n"
	"ffff800008000100 T schedule\n"
	"ffff800008000200 W weak_and_long\n"
	"ffff800008000200 T __memcpy\n"
	"ffff800008000200 T memcpy\n"
	"ffff800008003000 T _etext\n"
	"ffff800008004000 D jiffies\n"
	"ffff800000a00080 t wifi_poll\t[wifi]\n"
	"ffff800000a00010 t $x\t[wifi]\n"
	"ffff800000a00000 t wifi_irq\t[wifi]\n"
	"ffff800000a08000 t led_set\t[leds]\n";

static int setup(void **state)
{
	if (elf_fixture_setup(state))
		return -1;
	elf_fixture_write("sample", sample, strlen(sample));
	elf_fixture_run("${X}gcc -O1 -g -static -nostdlib -e main -Wl,--build-id=0xaabb "
			"-Wl,-Ttext-segment=0xffff800008000000 "
			"-Wl,--defsym=puts=main,--defsym=rand=main \"$SRC/program.c\" -o vmlinux");
	return 0;
}

static void expect_range(const struct kallsyms *table, uint64_t start, uint64_t size,
			 const char *name, const char *module)
{
	struct elf_range range;
	const char *found;

	kallsyms_lookup(table, start + size - 1, &range, &found);
	assert_string_equal(range.name ?: "-", name);
	assert_string_equal(found ?: "-", module);
	assert_int_equal(range.start, start);
	assert_int_equal(range.end, start + size);
}

/* Reads the sample as the shell command @filter leaves it. */
static struct error *variant_open(const char *filter, uint64_t anchor, struct kallsyms **table)
{
	elf_fixture_run("(%s) <sample >variant", filter);
	return kallsyms_open("variant", anchor, table);
}

static void expect_sample(const char *filter)
{
	struct kallsyms *table;

	assert_null(variant_open(filter, KERNEL + 0x100, &table));
	expect_range(table, 0, MODULE, "-", "-");
	expect_range(table, MODULE, 0x80, "wifi_irq", "wifi");
	expect_range(table, MODULE + 0x80, 0xf80, "wifi_poll", "wifi");
	expect_range(table, MODULE + 0x1000, 0x7000, "-", "-");
	expect_range(table, MODULE + 0x8000, 0x1000, "led_set", "leds");
	expect_range(table, KERNEL, 0x100, "gic_handle_irq", "-");
	expect_range(table, KERNEL + 0x200, 0x2e00, "memcpy", "-");
	expect_range(table, KERNEL + 0x3000, 0x1000, "-", "-");
	expect_range(table, KERNEL + 0x4000, UINT64_MAX - KERNEL - 0x4000, "-", "-");
	kallsyms_close(table);
}

static void expect_refusal(const char *filter, uint64_t anchor, const char *cause)
{
	struct kallsyms *table;
	struct error *err = variant_open(filter, anchor, &table);

	assert_null(table);
	assert_non_null(err->fix);
	elf_fixture_expect_error(err, cause);
}

static void order_does_not_matter(void **state UNUSED)
{
	expect_sample("cat");
	expect_sample("tac");
}

static void terminal_captures_read_the_same(void **state UNUSED)
{
	expect_sample("sed 's/$/\\r/'");
	expect_sample("sed G");
	expect_sample("expand | sed 's/^/  /'");
	expect_sample("sed 's/^[0-9a-f]*/\\U&/'");
	expect_sample("echo 'a b c'; echo 'root@board:~# cat /proc/kallsyms'; cat; printf '# '");
	expect_sample("printf '\\357\\273\\277'; tac");
	expect_sample("head -c -1");
}

static void constants_and_undefined_symbols_are_skipped(void **state UNUSED)
{
	expect_sample("sed '4a ffff800008000204 A constant\\n                 w undefined'");
}

static void addresses_of_32_bits(void **state UNUSED)
{
	struct kallsyms *table;

	assert_null(variant_open("sed s/^ffff80000./c0/", 0xc0000101, &table));
	expect_range(table, 0xc0000100, 0x100, "schedule", "-");
	kallsyms_close(table);
}

static void another_boot_is_moved_and_loses_its_modules(void **state UNUSED)
{
	struct kallsyms *table;

	assert_null(variant_open("cat", KERNEL + SLIDE + 0x100, &table));
	expect_range(table, KERNEL + SLIDE + 0x100, 0x100, "schedule", "-");
	expect_range(table, 0, KERNEL + SLIDE, "-", "-");
	kallsyms_close(table);
}

static void unusable_lists_are_refused(void **state UNUSED)
{
	expect_refusal("sed 's/^[0-9a-f]*/0000000000000000/'", 0,
		       "every address in variant is zero");
	expect_refusal("sed '5s/^ffff8//'", 0, "line 5 is not");
	expect_refusal("true", 0, "not a list of kernel symbols");
	expect_refusal("head -c 20M /dev/zero", 0, "not a list of kernel symbols");
	expect_refusal("grep -v schedule", KERNEL, "lacks the symbol 'schedule'");
	expect_refusal("cat", KERNEL + 0x140, "is of another kernel");
}

static void endless_list_is_refused(void **state UNUSED)
{
	struct kallsyms *table;

	elf_fixture_expect_error(variant_open("yes '' | head -n 1000001", 0, &table), "more than");
}

static void vmlinux_and_its_map_agree(void **state UNUSED)
{
	uint64_t anchor = elf_fixture_address("vmlinux", "schedule") + SLIDE;
	uint64_t address = elf_fixture_address("vmlinux", "hidden") + SLIDE;
	struct elf_build_id id = { 2, { 0xaa, 0xbb } };
	struct lines_frame frame;
	struct kallsyms *table;
	struct elf_range range;
	struct elf_file *file;
	struct lines *lines;

	assert_null(vmlinux_open("vmlinux", &id, anchor, &file));
	elf_file_lookup(file, address + 4, &range);
	assert_string_equal(range.name, "hidden");
	assert_null(variant_open("${X}nm -n vmlinux", anchor, &table));
	expect_range(table, address, range.end - range.start, "hidden", "-");
	assert_null(lines_open(file, &lines));
	assert_int_equal(lines_lookup(lines, anchor, &frame, 1), 1);
	assert_string_equal(frame.function, "schedule");
	lines_close(lines);
	kallsyms_close(table);
	elf_file_close(file);
}

static void wrong_vmlinux_is_refused(void **state UNUSED)
{
	struct elf_build_id id = { 2, { 0xaa, 0xcc } };
	struct elf_file *file;

	elf_fixture_expect_error(vmlinux_open("vmlinux", &id, 0, &file),
				 "vmlinux has build ID aabb, but the recording has aacc");
	elf_fixture_expect_error(vmlinux_open("vmlinux", NULL, KERNEL + 2, &file),
				 "another kernel");
	elf_fixture_expect_error(vmlinux_open("sample", NULL, 0, &file), "not an ELF file");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(order_does_not_matter),
		cmocka_unit_test(terminal_captures_read_the_same),
		cmocka_unit_test(constants_and_undefined_symbols_are_skipped),
		cmocka_unit_test(addresses_of_32_bits),
		cmocka_unit_test(another_boot_is_moved_and_loses_its_modules),
		cmocka_unit_test(unusable_lists_are_refused),
		cmocka_unit_test(endless_list_is_refused),
		cmocka_unit_test(vmlinux_and_its_map_agree),
		cmocka_unit_test(wrong_vmlinux_is_refused),
	};

	return cmocka_run_group_tests(tests, setup, elf_fixture_teardown);
}
