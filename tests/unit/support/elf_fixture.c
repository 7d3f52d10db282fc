// SPDX-License-Identifier: GPL-2.0
#include "elf_fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

static char *scratch;

int elf_fixture_setup(void **state)
{
	char *sources = realpath("tests/fixtures/symbols", NULL);

	(void)state;
	assert_non_null(sources);
	setenv("SRC", sources, 1);
	setenv("X", "aarch64-linux-gnu-", 1);
	setenv("LC_ALL", "C", 1);
	free(sources);
	scratch = mem_printf("%s/symbols.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	return mkdtemp(scratch) ? chdir(scratch) : -1;
}

int elf_fixture_teardown(void **state)
{
	(void)state;
	elf_fixture_run("rm -r '%s'", scratch);
	free(scratch);
	return 0;
}

static char *command_run(const char *format, va_list args)
{
	static char output[1 << 20];
	char *command = mem_vprintf(format, args);
	FILE *pipe = popen(command, "r");

	assert_non_null(pipe);
	output[fread(output, 1, sizeof(output) - 1, pipe)] = '\0';
	if (pclose(pipe))
		fail_msg("failed: %s", command);
	free(command);
	return output;
}

void elf_fixture_run(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	command_run(format, args);
	va_end(args);
}

char *elf_fixture_output(const char *format, ...)
{
	va_list args;
	char *output;

	va_start(args, format);
	output = command_run(format, args);
	va_end(args);
	return output;
}

struct elf_file *elf_fixture_open(const char *path)
{
	struct elf_file *file;
	struct error *err = elf_file_open_path(path, &file);

	if (err)
		fail_msg("%s", err->cause);
	return file;
}

void *elf_fixture_read(const char *path, size_t *size)
{
	FILE *stream = fopen(path, "r");
	struct stat status;
	void *data;

	assert_int_equal(stat(path, &status), 0);
	data = mem_zalloc(status.st_size + 1);
	*size = fread(data, 1, status.st_size, stream);
	assert_int_equal(fclose(stream), 0);
	return data;
}

void elf_fixture_write(const char *path, const void *data, size_t size)
{
	FILE *stream = fopen(path, "w");

	assert_int_equal(fwrite(data, 1, size, stream), size);
	assert_int_equal(fclose(stream), 0);
}

uint64_t elf_fixture_address(const char *path, const char *symbol)
{
	return strtoull(elf_fixture_output("${X}nm '%s' | grep ' %s$'", path, symbol), NULL, 16);
}

uint64_t elf_fixture_offset(const char *path, const char *symbol)
{
	char *line = elf_fixture_output("${X}objdump -dF '%s' | grep -F '<%s> (File' | grep ':$'",
					path, symbol);

	return strtoull(strstr(line, "0x"), NULL, 16);
}

const char *elf_fixture_name(struct elf_file *file, uint64_t offset)
{
	struct elf_range range;

	elf_file_lookup(file, offset, &range);
	assert_in_range(offset, range.start, range.end - 1);
	return range.name ?: "-";
}

void elf_fixture_expect_error(struct error *err, const char *text)
{
	assert_non_null(err);
	if (!strstr(err->cause, text))
		fail_msg("'%s' lacks '%s'", err->cause, text);
	error_free(err);
}
