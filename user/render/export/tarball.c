// SPDX-License-Identifier: GPL-2.0
#include "render/export/tarball.h"

#ifdef HAVE_LIBARCHIVE

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/order.h"
#include "render/format/text.h"

/* A failed write shows in the error flag of @out. */
void tarball_begin(struct tarball *tarball, FILE *out, const char *folder)
{
	*tarball = (struct tarball){ .writer = archive_write_new(), .folder = folder };
	archive_write_set_format_gnutar(tarball->writer);
	archive_write_add_filter_gzip(tarball->writer);
	archive_write_set_options(tarball->writer, "gzip:!timestamp");
	archive_write_set_bytes_in_last_block(tarball->writer, 1);
	archive_write_open_FILE(tarball->writer, out);
}

void tarball_end(struct tarball *tarball)
{
	archive_write_free(tarball->writer);
	names_free(&tarball->members);
}

bool tarball_name_is_safe(const char *name)
{
	for (const char *at = name; *at; at += text_printable(at))
		if (!text_printable(at) || *at == '\\')
			return false;
	for (;; name += strcspn(name, "/") + 1) {
		size_t size = strcspn(name, "/");

		if (size <= 2 && strspn(name, ".") == size)
			return false;
		if (!name[size])
			return true;
	}
}

bool tarball_has(const struct tarball *tarball, const char *name)
{
	return names_find(&tarball->members, name);
}

static struct error *tarball_copy(struct tarball *tarball, int fd, uint64_t size,
				  const char *source)
{
	char bytes[65536];

	for (uint64_t at = 0; at < size;) {
		ssize_t got = pread(fd, bytes, min_u64(sizeof(bytes), size - at), at);

		if (got <= 0)
			return error_fix(error_errno(got ? errno : EIO, "cannot read all of %s",
						     source),
					 "try again once nothing is changing it");
		if (archive_write_data(tarball->writer, bytes, got) < 0)
			break;
		at += got;
	}
	return NULL;
}

struct error *tarball_add(struct tarball *tarball, const char *name, int fd, const char *source)
{
	struct archive_entry *entry;
	struct stat st;
	char *path;

	if (!tarball_name_is_safe(name))
		return error_new("'%s' is no name for a file in an archive", name);
	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		return error_fix(error_new("%s is not a regular file", source),
				 "save it as one, or leave it out");
	names_intern(&tarball->members, name);
	path = mem_printf("%s/%s", tarball->folder, name);
	entry = archive_entry_new();
	archive_entry_copy_pathname(entry, path);
	archive_entry_set_mode(entry, S_IFREG | 0600);
	archive_entry_set_size(entry, st.st_size);
	archive_entry_set_mtime(entry, st.st_mtime, 0);
	archive_write_header(tarball->writer, entry);
	archive_entry_free(entry);
	free(path);
	return tarball_copy(tarball, fd, st.st_size, source);
}

#endif
