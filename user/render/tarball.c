// SPDX-License-Identifier: GPL-2.0
#include "render/tarball.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tar.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/order.h"
#include "render/text.h"

#define TAR_BLOCK	512
#define TAR_MAX_NUMBER	077777777777ULL
#define TAR_LONG_NAME	'L'	/* GNU's: this member holds the name of the next */

struct tar_header {
	char name[100], mode[8], uid[8], gid[8], size[12], mtime[12], checksum[8];
	char type, link[100], magic[8], unused[247];
};

_Static_assert(sizeof(struct tar_header) == TAR_BLOCK, "a header is one block");

static const char tar_zeroes[2 * TAR_BLOCK];

void tarball_begin(struct tarball *tarball, FILE *out, const char *folder)
{
	*tarball = (struct tarball){ .folder = folder };
	gzip_begin(&tarball->gzip, out);
}

void tarball_end(struct tarball *tarball)
{
	gzip_add(&tarball->gzip, tar_zeroes, sizeof(tar_zeroes));
	gzip_end(&tarball->gzip);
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

static void tar_put_header(struct gzip *gzip, const char *path, char type, uint64_t size,
			   uint64_t mtime)
{
	struct tar_header header = {
		.mode = "0000600", .uid = "0000000", .gid = "0000000", .type = type,
		.magic = "ustar  ",
	};
	unsigned int sum = 0;

	memcpy(header.name, path, strnlen(path, sizeof(header.name)));
	snprintf(header.size, sizeof(header.size), "%011llo", size & TAR_MAX_NUMBER);
	snprintf(header.mtime, sizeof(header.mtime), "%011llo", mtime & TAR_MAX_NUMBER);
	memset(header.checksum, ' ', sizeof(header.checksum));
	for (size_t i = 0; i < sizeof(header); i++)
		sum += ((const uint8_t *)&header)[i];
	snprintf(header.checksum, sizeof(header.checksum), "%06o", sum & 0777777);
	gzip_add(gzip, &header, sizeof(header));
}

static void tar_put_padding(struct gzip *gzip, uint64_t size)
{
	gzip_add(gzip, tar_zeroes, -size % TAR_BLOCK);
}

static void tar_put_name(struct gzip *gzip, const char *path, const struct stat *st)
{
	size_t size = strlen(path) + 1;

	if (size > sizeof(((struct tar_header *)0)->name)) {
		tar_put_header(gzip, "././@LongLink", TAR_LONG_NAME, size, 0);
		gzip_add(gzip, path, size);
		tar_put_padding(gzip, size);
	}
	tar_put_header(gzip, path, REGTYPE, st->st_size, st->st_mtime);
}

static struct error *tar_put_bytes(struct gzip *gzip, int fd, uint64_t size, const char *source)
{
	char bytes[65536];

	for (uint64_t at = 0; at < size && !ferror(gzip->out);) {
		ssize_t got = pread(fd, bytes, min_u64(sizeof(bytes), size - at), at);

		if (got <= 0)
			return error_fix(error_errno(got ? errno : EIO, "cannot read all of %s",
						     source),
					 "try again once nothing is changing it");
		gzip_add(gzip, bytes, got);
		at += got;
	}
	tar_put_padding(gzip, size);
	return NULL;
}

struct error *tarball_add(struct tarball *tarball, const char *name, int fd, const char *source)
{
	struct stat st;
	char *path;

	if (!tarball_name_is_safe(name))
		return error_new("'%s' is no name for a file in an archive", name);
	if (fstat(fd, &st) || !S_ISREG(st.st_mode) || (uint64_t)st.st_size > TAR_MAX_NUMBER)
		return error_fix(error_new("%s is not a regular file of under 8 GiB", source),
				 "save it as one, or leave it out");
	names_intern(&tarball->members, name);
	path = mem_printf("%s/%s", tarball->folder, name);
	tar_put_name(&tarball->gzip, path, &st);
	free(path);
	return tar_put_bytes(&tarball->gzip, fd, st.st_size, source);
}
