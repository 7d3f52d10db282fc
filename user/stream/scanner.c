// SPDX-License-Identifier: GPL-2.0
#include "stream/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SCANNER_READ_BYTES	(32 << 10)
#define SCANNER_MAX_WASTE	(UINT64_C(64) << 20)

static size_t scanner_held(const struct scanner *scanner)
{
	return scanner->window.size - scanner->at;
}

static void scanner_read(struct scanner *scanner)
{
	struct buffer *window = &scanner->window;
	ssize_t got;

	if (window->data && scanner->at > scanner_held(scanner)) {
		window->size = scanner_held(scanner);
		memmove(window->data, window->data + scanner->at, window->size);
		scanner->at = 0;
	}
	got = read(scanner->fd, buffer_reserve(window, SCANNER_READ_BYTES), SCANNER_READ_BYTES);
	if (got > 0) {
		window->size += got;
		scanner->bytes += got;
	} else if (!got || errno != EINTR) {
		scanner->drained = true;
		scanner->read_errno = got ? errno : 0;
	}
}

/* The next @size bytes, not consumed; NULL if the input ends first. */
static const uint8_t *scanner_peek(struct scanner *scanner, size_t size)
{
	while (scanner_held(scanner) < size && !scanner->drained)
		scanner_read(scanner);
	return scanner_held(scanner) < size ? NULL : scanner->window.data + scanner->at;
}

static struct error *scanner_read_error(const struct scanner *scanner)
{
	if (!scanner->read_errno)
		return NULL;
	return error_fix(error_errno(scanner->read_errno, "cannot read %s", scanner->name),
			 "name a readable recording");
}

static struct error *scanner_check_header(struct scanner *scanner)
{
	const uint8_t *bytes = scanner_peek(scanner, sizeof(struct file_header));
	struct file_header header = {};

	if (scanner->read_errno)
		return scanner_read_error(scanner);
	if (bytes)
		memcpy(&header, bytes, sizeof(header));
	if (memcmp(header.magic, FILE_MAGIC, sizeof(header.magic)) != 0)
		return error_fix(error_new("%s is not a recording%s", scanner->name,
					   scanner->bytes ? "" : ": it is empty"),
				 "name a file made by 'pmuread record', copied in binary mode");
	if (header.version != FILE_VERSION)
		return error_fix(error_new("%s has format version %u, and this pmuread reads %u",
					   scanner->name, header.version, FILE_VERSION),
				 "read it with the pmuread that made it, or a later one");
	scanner->at += sizeof(header);
	return NULL;
}

struct error *scanner_open(struct scanner *scanner, const char *path)
{
	bool piped = !strcmp(path, "-");
	int code;

	*scanner = (struct scanner){ .name = piped ? "standard input" : path };
	scanner->fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (scanner->fd >= 0)
		return scanner_check_header(scanner);
	code = errno;
	return error_fix(error_errno(code, "cannot open %s", scanner->name), code == EACCES ?
			 "recordings are private: read it as its owner, or chown it" :
			 "name another, or make one with 'pmuread record'");
}

struct error *scanner_refuse(const struct scanner *scanner, const char *what)
{
	return error_fix(error_new("%s is past the format's limits: %s", scanner->name, what),
			 "pmuread writes no such file; get a fresh copy of the recording");
}

/* A file system can expose chunks of an older recording after a power cut. */
static bool scanner_accepts(const struct scanner *scanner, const struct chunk_header *header)
{
	if (memcmp(header->magic, CHUNK_MAGIC, sizeof(header->magic)) != 0 ||
	    header->header_crc != chunk_header_crc(header))
		return false;
	return !scanner->started || (header->recording == scanner->last.recording &&
				     header->sequence > scanner->last.sequence);
}

static bool scanner_find_header(struct scanner *scanner, struct chunk_header *header)
{
	const uint8_t *bytes;

	for (; (bytes = scanner_peek(scanner, sizeof(*header))); scanner->at++) {
		memcpy(header, bytes, sizeof(*header));
		if (scanner_accepts(scanner, header))
			return true;
	}
	return false;
}

/* Counts the chunks missing before @header. Returns whether its content is new. */
static bool scanner_account(struct scanner *scanner, const struct chunk_header *header)
{
	uint32_t missing = header->sequence - (scanner->started ? scanner->last.sequence + 1 : 0);
	uint32_t copied =
		!!(header->flags & CHUNK_REPEAT) + !!(scanner->last.flags & CHUNK_REPEATED);

	scanner->damaged += missing;
	scanner->gap |= missing > copied;
	scanner->started = true;
	scanner->last = *header;
	return missing || !(header->flags & CHUNK_REPEAT);
}

struct error *scanner_next(struct scanner *scanner, struct chunk_header *header,
			   const uint8_t **body)
{
	uint32_t unsound = 0;

	*body = NULL;
	while (scanner_find_header(scanner, header)) {
		const uint8_t *bytes;

		if (header->stored_size > CHUNK_MAX_BYTES || header->plain_size > CHUNK_MAX_BYTES)
			return scanner_refuse(scanner, "a chunk is larger than 8 MiB");
		if (scanner->wasted > SCANNER_MAX_WASTE + 2 * scanner->bytes)
			return scanner_refuse(scanner, "its chunks overlap");
		scanner->at += sizeof(*header);
		bytes = scanner_peek(scanner, header->stored_size);
		if (!bytes)
			continue;
		if (chunk_crc(bytes, header->stored_size) != header->body_crc) {
			scanner->wasted += header->stored_size;
			unsound++;
			continue;
		}
		scanner->at += header->stored_size;
		unsound = 0;
		if (scanner_account(scanner, header)) {
			*body = bytes;
			return NULL;
		}
	}
	/* No later sequence number will tell of these. */
	scanner->damaged += unsound;
	return scanner_read_error(scanner);
}

void scanner_close(struct scanner *scanner)
{
	if (scanner->fd >= 0)
		close(scanner->fd);
	buffer_free(&scanner->window);
}
