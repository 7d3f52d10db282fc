// SPDX-License-Identifier: GPL-2.0
#include "symbols/locate.h"

#include <errno.h>

#include "base/mem.h"
#include "symbols/elf_image.h"
#include "symbols/elf_match.h"

#define SYSTEM_DEBUG_DIR	"/usr/lib/debug"

struct locator {
	const char *symfs;		/* "" for none */
	ARRAY(char *) debug_dirs;
	struct elf_info wanted;
	struct elf_file *file;
	struct error *refusal;
};

enum file_content {
	CONTENT_CODE = 1,
	CONTENT_SYMTAB = 2,
	CONTENT_DWARF = 4,
	CONTENT_ALL = 7,
};

static unsigned int file_content(const struct elf_file *file)
{
	const struct elf_image *image;
	unsigned int content = 0;

	for (size_t i = 0; file && (image = elf_file_image(file, i)); i++) {
		content |= !i && !image->is_debug_only ? CONTENT_CODE : 0;
		/* MiniDebugInfo, the one kind held in memory, is no full table. */
		content |= image->symtab.symbols.size && !image->memory ? CONTENT_SYMTAB : 0;
		content |= image->has_dwarf ? CONTENT_DWARF : 0;
	}
	return content;
}

static struct error *locator_match(const struct locator *locator, const struct elf_file *file)
{
	const struct elf_info *wanted = &locator->wanted, *info = elf_file_info(file);

	if (wanted->build_id.size)
		return elf_match_build_id(file, &wanted->build_id);
	if (wanted->debug_link && info->file_size != wanted->file_size)
		return elf_match_crc(file, wanted->debug_link_crc);
	if (info->file_size != wanted->file_size)
		return elf_match_size(file, wanted->file_size);
	return elf_match_build_id(file, &wanted->build_id);
}

/* The file with the code leads, since the PLT and .eh_frame are read from it. */
static void locator_take(struct locator *locator, struct elf_file *file)
{
	unsigned int news = file_content(file) & ~file_content(locator->file);

	if (!news) {
		elf_file_close(file);
	} else if (!locator->file) {
		locator->file = file;
	} else if (news & CONTENT_CODE) {
		elf_file_attach_debug(file, locator->file);
		locator->file = file;
	} else {
		elf_file_attach_debug(locator->file, file);
	}
}

/* The PC's own /bin/sh is not a wrong copy of the board's, and deserves no warning. */
static bool locator_is_unrelated(const struct locator *locator, const struct elf_file *file)
{
	return !locator->symfs[0] && locator->wanted.machine &&
	       locator->wanted.machine != elf_file_info(file)->machine;
}

/* Frees @path. */
static void locator_try(struct locator *locator, char *path)
{
	struct elf_file *file = NULL;
	struct error *err = NULL;

	if (file_content(locator->file) != CONTENT_ALL)
		err = elf_file_open_path(path, &file);
	free(path);
	if (file && !locator_is_unrelated(locator, file)) {
		err = locator_match(locator, file);
		if (!err) {
			locator_take(locator, file);
			return;
		}
	}
	elf_file_close(file);
	if (err && (err->code == ENOENT || err->code == ENOTDIR))
		error_free(err);
	else
		locator->refusal = error_first(locator->refusal, err);
}

static void locator_try_build_id(struct locator *locator)
{
	char id[ELF_BUILD_ID_TEXT];

	if (!locator->wanted.build_id.size)
		return;
	elf_build_id_format(&locator->wanted.build_id, id);
	if (locator->symfs[0])
		locator_try(locator, mem_printf("%s/.build-id/%.2s/%s.debug", locator->symfs, id,
						id + 2));
	array_for_each(dir, &locator->debug_dirs)
		locator_try(locator, mem_printf("%s/.build-id/%.2s/%s.debug", *dir, id, id + 2));
}

/* Looks for @name in the debug folders: below the board's @folder, and at their top. */
static void locator_try_debug_dirs(struct locator *locator, const char *folder, const char *name)
{
	array_for_each(dir, &locator->debug_dirs) {
		locator_try(locator, mem_printf("%s%s/%s", *dir, folder, name));
		locator_try(locator, mem_printf("%s/%s", *dir, name));
	}
}

static void locator_try_debug_link(struct locator *locator, const char *folder)
{
	struct elf_info *wanted = &locator->wanted;
	const char *link;

	if (!wanted->debug_link && locator->file) {
		wanted->debug_link = elf_file_info(locator->file)->debug_link;
		wanted->debug_link_crc = elf_file_info(locator->file)->debug_link_crc;
	}
	link = wanted->debug_link;
	if (!link || strchr(link, '/'))
		return;
	locator_try(locator, mem_printf("%s%s/%s", locator->symfs, folder, link));
	locator_try(locator, mem_printf("%s%s/.debug/%s", locator->symfs, folder, link));
	locator_try_debug_dirs(locator, folder, link);
}

static void locator_try_path(struct locator *locator, const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	char *folder = mem_strndup(path, name - 1 - path);

	locator_try(locator, mem_printf("%s%s", locator->symfs, path));
	locator_try_build_id(locator);
	locator_try_debug_link(locator, folder);
	locator_try_debug_dirs(locator, folder, name);
	if (locator->symfs[0])
		locator_try(locator, mem_printf("%s/%s", locator->symfs, name));
	free(folder);
}

static void locator_start(struct locator *locator, const struct locate_options *options)
{
	locator->symfs = options->symfs ? options->symfs : "";
	for (size_t i = 0; i < options->nr_debug_dirs; i++)
		*array_push(&locator->debug_dirs) = mem_strdup(options->debug_dirs[i]);
	if (locator->symfs[0])
		*array_push(&locator->debug_dirs) =
			mem_printf("%s" SYSTEM_DEBUG_DIR, locator->symfs);
	*array_push(&locator->debug_dirs) = mem_strdup(SYSTEM_DEBUG_DIR);
}

struct error *locate_file(const struct locate_options *options, const char *path,
			  const struct elf_info *recorded, struct elf_file **file)
{
	struct locator locator = { .wanted = *recorded };

	locator_start(&locator, options);
	if (path[0] == '/')
		locator_try_path(&locator, path);
	else
		locator_try_build_id(&locator);
	array_for_each(dir, &locator.debug_dirs)
		free(*dir);
	array_free(&locator.debug_dirs);

	*file = locator.file;
	if (*file && recorded->nr_segments)
		elf_file_set_segments(*file, recorded->segments, recorded->nr_segments);
	if (!(file_content(*file) & CONTENT_SYMTAB))
		return locator.refusal;
	error_free(locator.refusal);
	return NULL;
}
