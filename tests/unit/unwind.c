// SPDX-License-Identifier: GPL-2.0
/* The truth is libgcc's walk, made inside a program that runs under qemu-aarch64. */
#include "symbols/dwarf/unwind.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "support/elf_fixture.h"

#define MAX_FRAMES	64

struct map {
	uint64_t start, end, offset;
	struct elf_file *file;
};

struct snapshot {
	ARRAY(struct map) maps;
	uint64_t *regs, *truth;
	size_t nr_truth;
	struct unwind_sample sample;
	struct unwind *unwind;
	uint64_t frames[MAX_FRAMES];
	bool is_cut;
};

static struct elf_file *snapshot_find_file(void *context, uint64_t address, uint64_t *offset)
{
	struct snapshot *snapshot = context;

	array_for_each(map, &snapshot->maps) {
		*offset = address - map->start + map->offset;
		if (map->start <= address && address < map->end)
			return map->file;
	}
	return NULL;
}

static void snapshot_read_maps(struct snapshot *snapshot)
{
	char *text = elf_fixture_output("grep ' r-xp .* /' maps"), path[1024];

	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
		struct map *map = array_push(&snapshot->maps);

		assert_int_equal(sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64
					" %*s %*s %1023[^\n]", &map->start, &map->end, &map->offset,
					path), 4);
		map->file = elf_fixture_open(path);
	}
}

static void snapshot_run(const char *flags, const char *argument)
{
	elf_fixture_run("${X}gcc -O2 -fomit-frame-pointer %s \"$SRC/snapshot.c\" -o program && "
			"qemu-aarch64 -L /usr/aarch64-linux-gnu ./program %s", flags, argument);
}

static void snapshot_load(struct snapshot *snapshot)
{
	size_t size;

	*snapshot = (struct snapshot){ .regs = elf_fixture_read("regs", &size) };
	snapshot->truth = elf_fixture_read("truth", &size);
	snapshot->nr_truth = size / sizeof(uint64_t);
	snapshot->sample.regs = snapshot->regs;
	snapshot->sample.stack = elf_fixture_read("stack", &snapshot->sample.stack_size);
	snapshot->sample.find_file = snapshot_find_file;
	snapshot->sample.context = snapshot;
	snapshot_read_maps(snapshot);
	assert_null(unwind_new(&snapshot->unwind));
}

static void snapshot_free(struct snapshot *snapshot)
{
	unwind_free(snapshot->unwind);
	array_for_each(map, &snapshot->maps)
		elf_file_close(map->file);
	array_free(&snapshot->maps);
	free(snapshot->regs);
	free(snapshot->truth);
	free((void *)snapshot->sample.stack);
}

/* The walks part below snapshot(), which calls regs_save() and backtrace() in turn. */
static size_t snapshot_unwind(struct snapshot *snapshot, size_t max)
{
	size_t count = unwind_stack(snapshot->unwind, &snapshot->sample, snapshot->frames, max,
				    &snapshot->is_cut);

	assert_in_range(count, 1, snapshot->nr_truth + 1);
	assert_int_equal(snapshot->frames[0], snapshot->regs[UNWIND_PC]);
	if (count > 1)
		assert_int_equal(snapshot->frames[1], snapshot->regs[UNWIND_LR] << 16 >> 16);
	for (size_t i = 2; i < count; i++)
		assert_int_equal(snapshot->frames[i], snapshot->truth[i - 1]);
	return count;
}

static void snapshot_expect_whole(struct snapshot *snapshot)
{
	assert_in_range(snapshot->nr_truth, 10, MAX_FRAMES - 1);
	assert_int_equal(snapshot_unwind(snapshot, MAX_FRAMES), snapshot->nr_truth + 1);
	assert_false(snapshot->is_cut);
}

static void expect_whole(const char *flags, const char *argument)
{
	struct snapshot snapshot;

	snapshot_run(flags, argument);
	snapshot_load(&snapshot);
	snapshot_expect_whole(&snapshot);
	snapshot_expect_whole(&snapshot);
	snapshot_free(&snapshot);
}

static void through_libc_to_the_entry_point(void **state UNUSED)
{
	expect_whole("-s", "");
	expect_whole("-s -static", "");
}

static void through_a_signal_handler(void **state UNUSED)
{
	expect_whole("-s", "signal");
}

static void signed_return_addresses(void **state UNUSED)
{
	expect_whole("-mbranch-protection=pac-ret", "");
}

/* Both builds have the same code, but libgcc can walk only the first. */
static void debug_frame_in_a_debug_file(void **state UNUSED)
{
	struct snapshot snapshot;
	uint64_t offset;

	snapshot_run("-no-pie", "");
	elf_fixture_run("${X}gcc -O2 -fomit-frame-pointer -no-pie -g -fno-unwind-tables "
			"-fno-asynchronous-unwind-tables \"$SRC/snapshot.c\" -o full && "
			"${X}objcopy --only-keep-debug full debug && ${X}strip full -o program");
	snapshot_load(&snapshot);
	assert_in_range(snapshot_unwind(&snapshot, MAX_FRAMES), 1, 2);
	assert_true(snapshot.is_cut);
	snapshot_free(&snapshot);

	snapshot_load(&snapshot);
	elf_file_attach_debug(snapshot_find_file(&snapshot, snapshot.regs[UNWIND_PC], &offset),
			      elf_fixture_open("debug"));
	snapshot_expect_whole(&snapshot);
	snapshot_free(&snapshot);
}

static void from_a_plt_stub(void **state UNUSED)
{
	struct snapshot snapshot;

	snapshot_run("-no-pie", "");
	snapshot_load(&snapshot);
	snapshot.regs[UNWIND_PC] += elf_fixture_offset("program", "qsort@plt") -
				    elf_fixture_offset("program", "restorer") + 8;
	snapshot_expect_whole(&snapshot);
	snapshot_free(&snapshot);
}

static void cut_stack_is_right_as_far_as_it_goes(void **state UNUSED)
{
	struct snapshot snapshot;

	snapshot_run("", "");
	snapshot_load(&snapshot);
	assert_int_equal(snapshot_unwind(&snapshot, 5), 5);
	assert_true(snapshot.is_cut);
	while (snapshot.sample.stack_size--) {
		size_t count = snapshot_unwind(&snapshot, MAX_FRAMES);

		assert_int_equal(snapshot.is_cut, count <= snapshot.nr_truth);
	}
	assert_true(snapshot.is_cut);
	snapshot.regs[UNWIND_PC] = 8;
	assert_int_equal(snapshot_unwind(&snapshot, MAX_FRAMES), 1);
	assert_true(snapshot.is_cut);
	snapshot_free(&snapshot);
}

static void without_section_headers(void **state UNUSED)
{
	struct snapshot snapshot;

	snapshot_run("-s", "");
	elf_fixture_run("dd if=/dev/zero of=program bs=1 seek=40 count=8 conv=notrunc status=none && "
			"dd if=/dev/zero of=program bs=1 seek=60 count=4 conv=notrunc status=none");
	snapshot_load(&snapshot);
	snapshot_expect_whole(&snapshot);
	snapshot_free(&snapshot);
}

static struct elf_file *find_the_file(void *file, uint64_t address, uint64_t *offset)
{
	*offset = address;
	return file;
}

/* Whether a function that has @directives in its frame information gets a caller. */
static bool unwinds_with(const char *section, const char *directives)
{
	uint64_t regs[UNWIND_NR_REGS] = { [UNWIND_LR] = 8 }, frames[2];
	struct unwind_sample sample = { regs, regs, sizeof(regs), find_the_file, NULL };
	struct unwind *unwind;
	size_t count;
	bool is_cut;

	elf_fixture_run("echo '.cfi_sections %s; leaf: .cfi_startproc; %s; nop; ret; .cfi_endproc' | "
			"${X}gcc -x assembler -shared -nostdlib - -o leaf", section, directives);
	sample.context = elf_fixture_open("leaf");
	regs[UNWIND_PC] = elf_fixture_offset("leaf", "leaf") + 4;
	assert_null(unwind_new(&unwind));
	count = unwind_stack(unwind, &sample, frames, 2, &is_cut);
	unwind_free(unwind);
	elf_file_close(sample.context);
	return count == 2;
}

static void tables_past_the_limits_are_not_used(void **state UNUSED)
{
	static const char *const sections[] = { ".eh_frame", ".debug_frame" };

	for (size_t i = 0; i < 2; i++) {
		assert_true(unwinds_with(sections[i], ".cfi_undefined 127"));
		assert_false(unwinds_with(sections[i], ".cfi_undefined 128"));
		assert_false(unwinds_with(sections[i], "nop; .cfi_offset 50000000, -8"));
		assert_true(unwinds_with(sections[i], ".rept 64; .cfi_remember_state; .endr"));
		assert_false(unwinds_with(sections[i], ".rept 65; .cfi_remember_state; .endr"));
		assert_true(unwinds_with(sections[i],
					 ".rept 99; .cfi_remember_state; .cfi_restore_state; .endr"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(through_libc_to_the_entry_point),
		cmocka_unit_test(through_a_signal_handler),
		cmocka_unit_test(signed_return_addresses),
		cmocka_unit_test(debug_frame_in_a_debug_file),
		cmocka_unit_test(from_a_plt_stub),
		cmocka_unit_test(cut_stack_is_right_as_far_as_it_goes),
		cmocka_unit_test(without_section_headers),
		cmocka_unit_test(tables_past_the_limits_are_not_used),
	};

	return cmocka_run_group_tests(tests, elf_fixture_setup, elf_fixture_teardown);
}
