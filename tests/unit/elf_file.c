// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/elf_fixture.h"

#define GCC		"${X}gcc -O1 -fno-toplevel-reorder "
#define LLD		"-Blld -fuse-ld=lld"

static int setup(void **state)
{
	if (elf_fixture_setup(state))
		return -1;
	elf_fixture_run("mkdir lld && ln -s \"$(command -v ld.lld)\" lld/");
	elf_fixture_run(GCC "-g -fPIC -c \"$SRC/program.c\" && " GCC "program.o -o pie");
	elf_fixture_run("echo 'V1 { global: *; };' >versions && " GCC "-shared -nostdlib "
			"-Wl,--version-script=versions \"$SRC/labels.S\" -o labels");
	return 0;
}

/* Copies @path to "bare" without its section headers, as OpenWrt's sstrip does. */
static void sections_remove(const char *path)
{
	size_t size;
	Elf64_Ehdr *header = elf_fixture_read(path, &size);
	Elf32_Ehdr *narrow = (Elf32_Ehdr *)header;

	if (header->e_ident[EI_CLASS] == ELFCLASS64) {
		header->e_shoff = 0;
		header->e_shnum = 0;
		header->e_shstrndx = 0;
	} else {
		narrow->e_shoff = 0;
		narrow->e_shnum = 0;
		narrow->e_shstrndx = 0;
	}
	elf_fixture_write("bare", header, size);
	free(header);
}

static void expect_range(struct elf_file *file, uint64_t start, uint64_t size, const char *name)
{
	struct elf_range range;

	assert_string_equal(elf_fixture_name(file, start), name);
	elf_file_lookup(file, start + size - 1, &range);
	assert_int_equal(range.start, start);
	assert_int_equal(range.end, start + size);
}

/* @file has @symbol, under @name, where binutils find it in @full. */
static void expect_function(struct elf_file *file, const char *full, const char *symbol,
			    const char *name)
{
	uint64_t offset = elf_fixture_offset(full, symbol), address, size, found = 0;
	struct elf_range range;

	assert_int_equal(sscanf(elf_fixture_output("${X}nm -S %s | grep ' %s$'", full, symbol),
				"%" SCNx64 " %" SCNx64, &address, &size), 2);
	expect_range(file, offset, size, name);
	elf_file_lookup(file, offset, &range);
	assert_true(range.is_function);
	assert_true(elf_file_address(file, offset, &found));
	assert_int_equal(found, address & ~1ULL);
}

static void expect_same_ranges(struct elf_file *plain, struct elf_file *aided)
{
	struct elf_range a, b;

	for (uint64_t offset = 0; offset < UINT64_MAX; offset = a.end) {
		elf_file_lookup(plain, offset, &a);
		elf_file_list(aided, a.end - 1);
		elf_file_lookup(aided, a.end - 1, &b);
		assert_int_equal(a.start, offset);
		assert_int_equal(a.start, b.start);
		assert_int_equal(a.end, b.end);
		assert_int_equal(a.is_function, b.is_function);
		assert_string_equal(a.name ?: "-", b.name ?: "-");
	}
}

/* Ranges tile the file, and neither the list nor the index changes any of them. */
static void expect_index_agrees(const char *path)
{
	struct elf_file *plain = elf_fixture_open(path), *aided = elf_fixture_open(path);

	expect_same_ranges(plain, aided);
	elf_file_index(aided);
	expect_same_ranges(plain, aided);
	elf_file_close(plain);
	elf_file_close(aided);
}

static void expect_layout(const char *flags)
{
	struct elf_file *file;

	elf_fixture_run(GCC "%s program.o -o linked", flags);
	file = elf_fixture_open("linked");
	expect_function(file, "linked", "main", "main");
	expect_function(file, "linked", "hidden", "hidden");
	elf_file_close(file);
	expect_index_agrees("linked");
}

static void every_layout_is_named(void **state UNUSED)
{
	expect_layout("-pie");
	expect_layout("-no-pie");
	expect_layout("-static");
	expect_layout("-shared");
	expect_layout("-Wl,-z,max-page-size=65536,-z,separate-code");
	expect_layout("-pie " LLD);
	expect_layout("-no-pie " LLD);
}

static void info_is_as_readelf_has_it(void **state UNUSED)
{
	struct elf_file *file = elf_fixture_open("pie");
	const struct elf_info *info = elf_file_info(file);
	char id[ELF_BUILD_ID_TEXT];
	struct elf_segment code;

	assert_int_equal(info->machine, EM_AARCH64);
	assert_true(info->is_64bit);
	assert_null(info->debug_link);
	assert_int_equal(info->nr_segments, 1);
	assert_int_equal(sscanf(elf_fixture_output("${X}readelf -lW pie | grep 'LOAD.*R E'"),
				" LOAD %" SCNx64 " %" SCNx64 " %*x %" SCNx64,
				&code.offset, &code.vaddr, &code.size), 3);
	assert_memory_equal(info->segments, &code, sizeof(code));
	elf_fixture_run("${X}readelf -n pie | grep 'Build ID: %s$'",
			elf_build_id_format(&info->build_id, id));
	elf_file_close(file);
}

static void stripped_function_is_bounded_and_unnamed(void **state UNUSED)
{
	struct elf_file *file;
	struct elf_range range;

	elf_fixture_run(GCC "-shared program.o -o full && ${X}strip full -o stripped");
	file = elf_fixture_open("stripped");
	expect_function(file, "full", "before", "before");
	expect_function(file, "full", "hidden", "-");
	expect_function(file, "full", "after", "after");
	elf_file_close(file);

	elf_fixture_run("${X}strip -R .eh_frame_hdr full -o stripped");
	file = elf_fixture_open("stripped");
	elf_file_lookup(file, elf_fixture_offset("full", "hidden"), &range);
	assert_null(range.name);
	assert_false(range.is_function);
	assert_int_equal(range.end, elf_fixture_offset("full", "after"));
	elf_file_close(file);
}

static void expect_without_sections(const char *flags)
{
	static const char *const exported[] = { "before", "after", "schedule", "main" };
	struct elf_file *file;
	char id[ELF_BUILD_ID_TEXT];

	elf_fixture_run(GCC "-shared -Wl,--build-id=0x0123abcd %s program.o -o full", flags);
	sections_remove("full");
	file = elf_fixture_open("bare");
	for (size_t i = 0; i < 4; i++)
		expect_function(file, "full", exported[i], exported[i]);
	expect_function(file, "full", "hidden", "-");
	expect_range(file, elf_fixture_offset("full", "puts@plt"), 16, "puts@plt");
	assert_string_equal(elf_build_id_format(&elf_file_info(file)->build_id, id), "0123abcd");
	elf_file_close(file);
}

static void no_section_headers(void **state UNUSED)
{
	expect_without_sections("-Wl,--hash-style=sysv");
	expect_without_sections("-Wl,--hash-style=gnu,-z,now");
	expect_without_sections("-Wl,--hash-style=gnu " LLD);
}

/* Branches lead to the stubs, so they give the truth where objdump's labels are wrong. */
static void expect_stub(const char *flags, const char *caller, const char *name)
{
	struct elf_file *file;
	uint64_t offset;

	elf_fixture_run(GCC "%s program.o -o linked 2>/dev/null", flags);
	offset = strtoull(elf_fixture_output("${X}objdump -F --disassemble=%s linked | "
					     "grep -w bl | tail -1 | grep -o '0x[0-9a-f]*)$'",
					     caller), NULL, 16);
	file = elf_fixture_open("linked");
	assert_string_equal(elf_fixture_name(file, offset), name);
	assert_string_equal(elf_fixture_name(file, offset + 12), name);
	elf_file_close(file);
}

static void plt_stubs(void **state UNUSED)
{
	expect_stub("-pie", "hidden", "rand@plt");
	expect_stub("-pie " LLD, "hidden", "rand@plt");
	expect_stub("-no-pie -Wl,-z,force-bti,-z,pac-plt", "hidden", "rand@plt");
	expect_stub("-no-pie -Wl,-z,force-bti,-z,pac-plt " LLD, "before", "puts@plt");
}

static void ifunc_stubs(void **state UNUSED)
{
	expect_stub("-pie", "main", "picked@plt");
	expect_stub("-static", "main", "picked@plt");
	expect_stub("-pie " LLD, "main", "picked@plt");
	expect_stub("-static " LLD, "main", "picked@plt");
}

static void expect_label(const char *path, const char *symbol, int from, int size, const char *name)
{
	struct elf_file *file = elf_fixture_open(path);

	expect_range(file, elf_fixture_address("labels", symbol) + from, size, name);
	elf_file_close(file);
}

static void labels_reach_over_mapping_symbols(void **state UNUSED)
{
	expect_label("labels", "bare", 0, 16, "bare");
	expect_label("labels", "private", 0, 8, "private");
	expect_index_agrees("labels");
}

static void labels_end_with_their_function_or_section(void **state UNUSED)
{
	expect_label("labels", "sized", 0, 12, "sized");
	expect_label("labels", "sized", 12, 4, "-");
	expect_label("labels", "framed", 0, 12, "framed");
	expect_label("labels", "framed", 12, 8, "-");
	expect_label("labels", "last", 0, 8, "last");
}

static void exported_label_does_not_take_stripped_code(void **state UNUSED)
{
	elf_fixture_run("${X}strip labels -o stripped");
	expect_label("stripped", "bare", 0, 4, "bare");
	expect_label("stripped", "bare", 4, 20, "-");
	expect_label("stripped", "framed", 0, 12, "framed");
	expect_index_agrees("stripped");
}

static void innermost_symbol_wins(void **state UNUSED)
{
	expect_label("labels", "outer", 0, 8, "outer");
	expect_label("labels", "outer", 8, 8, "nested");
	expect_label("labels", "outer", 16, 8, "outer");
}

/* "wide" lies across several of a list's blocks, with "inner" far inside. The last block is crowded. */
static void lists_hold_only_what_is_near(void **state UNUSED)
{
	static const char source[] =
		".macro function name, bytes\n"
		".type \\name, %function\n\\name: .space \\bytes\n.size \\name, \\bytes\n.endm\n"
		".macro tiny\nfunction tiny\\@, 4\n.endm\n"
		".text\n.balign 32768\nfunction first, 64\nfunction second, 64\n.space 64\n"
		".type wide, %function\nwide: .space 70000\nfunction inner, 16\n.space 70000\n.size wide, . - wide\n"
		".balign 32768\n.rept 1500\ntiny\n.endr\nfunction last, 8\n";
	struct elf_file *file;

	elf_fixture_write("blocks.s", source, strlen(source));
	elf_fixture_run(GCC "-shared -nostdlib blocks.s -o blocks");
	expect_index_agrees("blocks");
	file = elf_fixture_open("blocks");
	assert_in_range(elf_file_list(file, elf_fixture_offset("blocks", "first")), 1, 1024);
	assert_int_equal(elf_file_list(file, elf_fixture_offset("blocks", "second")), 0);
	assert_in_range(elf_file_list(file, elf_fixture_offset("blocks", "last")), 1, 1024);
	expect_range(file, elf_fixture_offset("blocks", "wide"), 70000, "wide");
	expect_function(file, "blocks", "second", "second");
	expect_function(file, "blocks", "last", "last");
	elf_file_close(file);
}

static void aliases_and_versions(void **state UNUSED)
{
	expect_label("labels", "weak_and_long", 0, 8, "strong");
	expect_label("labels", "local_and_long", 0, 8, "__global");
	expect_label("labels", "__underscored", 0, 8, "plain");
	expect_label("labels", "brief", 0, 8, "lengthier");
	expect_label("labels", "versioned@V1", 0, 8, "versioned");
}

static void expect_32bit(const char *linker)
{
	struct elf_file *file;
	uint64_t stub;

	elf_fixture_run("clang --target=armv7-linux-gnueabihf -mthumb -O1 -fPIC -c \"$SRC/thumb.c\""
			" && %s -shared thumb.o -o thumb", linker);
	stub = elf_fixture_offset("thumb", ".plt") + (strstr(linker, "lld") ? 32 : 20);
	sections_remove("thumb");
	for (int i = 0; i < 2; i++) {
		file = elf_fixture_open(i ? "bare" : "thumb");
		assert_false(elf_file_info(file)->is_64bit);
		expect_function(file, "thumb", "first", "first");
		expect_function(file, "thumb", "second", "second");
		expect_range(file, stub, 12, "imported@plt");
		elf_file_close(file);
	}
}

static void thumb_code(void **state UNUSED)
{
	expect_32bit("${X}ld -m armelf_linux_eabi");
	expect_32bit("ld.lld");
}

static void big_endian(void **state UNUSED)
{
	struct elf_file *file;

	elf_fixture_run(GCC "-mbig-endian -shared -fPIC -nostdlib -Wl,--hash-style=gnu "
			"\"$SRC/thumb.c\" -o full");
	sections_remove("full");
	file = elf_fixture_open("bare");
	expect_function(file, "full", "second", "second");
	expect_range(file, elf_fixture_offset("full", "imported@plt"), 16, "imported@plt");
	elf_file_close(file);
}

static void minidebuginfo(void **state UNUSED)
{
	struct elf_file *file;

	elf_fixture_run("${X}objcopy --only-keep-debug pie mini && ${X}strip -K hidden mini && "
			"xz mini && ${X}objcopy -S --add-section .gnu_debugdata=mini.xz pie packed");
	file = elf_fixture_open("packed");
	expect_function(file, "pie", "hidden", "hidden");
	expect_function(file, "pie", "after", "-");
	elf_file_close(file);
}

static void minidebuginfo_bomb_is_ignored(void **state UNUSED)
{
	struct elf_file *file;

	elf_fixture_run("(cat pie; head -c 40M /dev/zero) | xz -0 >bomb && "
			"${X}objcopy -S --add-section .gnu_debugdata=bomb pie packed");
	file = elf_fixture_open("packed");
	expect_function(file, "pie", "hidden", "-");
	elf_file_close(file);
}

static void memory_is_copied(void **state UNUSED)
{
	struct elf_file *file;
	size_t size;
	void *bytes = elf_fixture_read("pie", &size);

	assert_null(elf_file_open_memory(bytes, size, "[vdso]", &file));
	free(bytes);
	expect_function(file, "pie", "main", "main");
	elf_file_close(file);
}

static void descriptor_is_always_closed(void **state UNUSED)
{
	int fd = open("pie", O_RDONLY);
	struct elf_file *file;

	assert_null(elf_file_open_fd(fd, "pie", &file));
	elf_file_close(file);
	assert_int_equal(fcntl(fd, F_GETFD), -1);
	fd = open("versions", O_RDONLY);
	elf_fixture_expect_error(elf_file_open_fd(fd, "text", &file), "text is not an ELF file");
	assert_int_equal(fcntl(fd, F_GETFD), -1);
}

static void file_cut_while_open_loses_names(void **state UNUSED)
{
	uint64_t offset = elf_fixture_offset("pie", "main");
	struct elf_file *file;

	elf_fixture_run("cp pie shrinking");
	file = elf_fixture_open("shrinking");
	assert_string_equal(elf_fixture_name(file, offset), "main");
	assert_int_equal(truncate("shrinking", 100), 0);
	assert_string_equal(elf_fixture_name(file, offset), "-");
	elf_file_close(file);
}

static void unsuitable_files_are_refused(void **state UNUSED)
{
	struct elf_file *file;
	size_t size;
	Elf64_Ehdr *header = elf_fixture_read("pie", &size);

	elf_fixture_run("mkfifo fifo");
	elf_fixture_expect_error(elf_file_open_path("fifo", &file), "not a regular file");
	elf_fixture_expect_error(elf_file_open_path("program.o", &file), "neither a program");
	header->e_shnum = 0;
	((Elf64_Shdr *)((char *)header + header->e_shoff))->sh_size = 1 << 30;
	elf_fixture_expect_error(elf_file_open_memory(header, size, "huge", &file), "more than");
	free(header);
}

size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static void lookups_keep_no_memory(void **state UNUSED)
{
	struct elf_file *file;
	uint64_t offset;
	size_t before;

	if (!__sanitizer_get_current_allocated_bytes)
		skip();
	elf_fixture_run(GCC "-static program.o -o big");
	offset = elf_fixture_offset("big", "main");
	before = __sanitizer_get_current_allocated_bytes();
	file = elf_fixture_open("big");
	for (int i = 200; i > 0; i--)
		elf_fixture_name(file, offset + i * 1000);
	assert_string_equal(elf_fixture_name(file, offset), "main");
	assert_in_range(__sanitizer_get_current_allocated_bytes() - before, 1, 2048);
	elf_file_close(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_layout_is_named),
		cmocka_unit_test(info_is_as_readelf_has_it),
		cmocka_unit_test(stripped_function_is_bounded_and_unnamed),
		cmocka_unit_test(no_section_headers),
		cmocka_unit_test(plt_stubs),
		cmocka_unit_test(ifunc_stubs),
		cmocka_unit_test(labels_reach_over_mapping_symbols),
		cmocka_unit_test(labels_end_with_their_function_or_section),
		cmocka_unit_test(exported_label_does_not_take_stripped_code),
		cmocka_unit_test(innermost_symbol_wins),
		cmocka_unit_test(lists_hold_only_what_is_near),
		cmocka_unit_test(aliases_and_versions),
		cmocka_unit_test(thumb_code),
		cmocka_unit_test(big_endian),
		cmocka_unit_test(minidebuginfo),
		cmocka_unit_test(minidebuginfo_bomb_is_ignored),
		cmocka_unit_test(memory_is_copied),
		cmocka_unit_test(descriptor_is_always_closed),
		cmocka_unit_test(file_cut_while_open_loses_names),
		cmocka_unit_test(unsuitable_files_are_refused),
		cmocka_unit_test(lookups_keep_no_memory),
	};

	return cmocka_run_group_tests(tests, setup, elf_fixture_teardown);
}
