/* SPDX-License-Identifier: GPL-2.0 */
/* Builds ELF files in a scratch folder, and asks binutils what is in them. */
#ifndef SUPPORT_ELF_FIXTURE_H
#define SUPPORT_ELF_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "symbols/elf_file.h"

#define UNUSED __attribute__((unused))

/* For a group of tests: they run inside the folder. */
int elf_fixture_setup(void **state);
int elf_fixture_teardown(void **state);

/* Shell commands, in which $SRC holds the sources and $X is the arm64 tools' prefix. */
void elf_fixture_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The command's output, which lasts until the next call. */
char *elf_fixture_output(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct elf_file *elf_fixture_open(const char *path);
void *elf_fixture_read(const char *path, size_t *size);
void elf_fixture_write(const char *path, const void *data, size_t size);

/* A symbol's address by nm, and its file offset by objdump. */
uint64_t elf_fixture_address(const char *path, const char *symbol);
uint64_t elf_fixture_offset(const char *path, const char *symbol);

/* The name at @offset, or "-". */
const char *elf_fixture_name(struct elf_file *file, uint64_t offset);

/* Checks that the cause of @err holds @text, and frees it. */
void elf_fixture_expect_error(struct error *err, const char *text);

#endif
