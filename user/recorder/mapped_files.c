// SPDX-License-Identifier: GPL-2.0
#include "recorder/mapped_files.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/order.h"
#include "capture/device.h"
#include "symbols/elf_source.h"
#include "symbols/frames/frame_record.h"

#define MAPPED_MAX_OPEN	48

/* An index costs memory, so only a file whose lookups have taken this long gets one. */
#define MAPPED_INDEX_NS	(100 * NS_PER_MS)

/* Before that, the functions near each that is looked up are listed, until all lists take this much. */
#define MAPPED_LIST_BYTES	(64 << 10)

/* One lookup this long shows a library so large that the rings would fill before then. */
#define MAPPED_SLOW_NS	(2 * NS_PER_MS)
#define MAPPED_SLOW_WEIGHT 10

struct mapped_file {
	struct mapped_identity {
		uint64_t inode, size, mtime_ns, path_hash;
		uint32_t device, kind;
	} identity;
	uint64_t id;
	bool is_elf;
	bool unreachable;	/* by its path; only a new map can open it again */
	bool overwritten;
	struct elf_file *elf;	/* NULL while closed */
	dev_t st_dev;		/* as stat() has them, which on overlayfs differs from the map */
	ino_t st_ino;
	bool indexed;
	uint64_t used_ns, checked_ns, lookup_ns;
	size_t listed_bytes;
};

void mapped_init(struct mapped_files *files, struct note_sink notes)
{
	*files = (struct mapped_files){
		.by_identity = DICT(struct mapped_file, identity),
		.notes = notes,
		.now_ns = clock_now_ns(),
	};
}

static void mapped_close(struct mapped_files *files, size_t index)
{
	struct mapped_file *file = files->open.items[index];

	unwind_arm_free(files->unwind);
	files->unwind = NULL;
	elf_file_close(file->elf);
	file->elf = NULL;
	file->indexed = false;
	file->lookup_ns = 0;
	files->listed_bytes -= file->listed_bytes;
	file->listed_bytes = 0;
	array_remove(&files->open, index, 1);
}

void mapped_free(struct mapped_files *files)
{
	while (files->open.count)
		mapped_close(files, 0);
	unwind_arm_free(files->unwind);
	array_free(&files->open);
	array_free(&files->by_id);
	dict_free(&files->by_identity);
}

void mapped_expire(struct mapped_files *files, uint64_t now_ns)
{
	files->now_ns = now_ns;
	for (size_t i = files->open.count; i--;)
		if (files->open.items[i]->used_ns + MAPPED_IDLE_NS < now_ns)
			mapped_close(files, i);
}

/* Closes the least recently used file, sparing those that could not be opened again. */
static void mapped_make_room(struct mapped_files *files)
{
	size_t best = 0;

	for (size_t i = 1; i < files->open.count; i++) {
		const struct mapped_file *a = files->open.items[i], *b = files->open.items[best];

		if (a->unreachable != b->unreachable ? b->unreachable : a->used_ns < b->used_ns)
			best = i;
	}
	mapped_close(files, best);
}

/* Takes the result of opening file->elf. */
static void mapped_opened(struct mapped_files *files, struct mapped_file *file, struct error *err)
{
	if (err) {
		file->elf = NULL;
		error_free(err);
		return;
	}
	while (files->open.count >= MAPPED_MAX_OPEN && !files->unwinding)
		mapped_make_room(files);
	*array_push(&files->open) = file;
	file->used_ns = files->now_ns;
	file->is_elf = true;
}

struct own_elf {
	ElfW(Ehdr) header;
};

/* The kernel gives one vDSO to all processes of one word size, so ours will do. */
static void mapped_open_vdso(struct mapped_files *files, struct mapped_file *file)
{
	const struct own_elf *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	bool compat = file->identity.kind & APMU_MAP_COMPAT;
	size_t size;

	if (!image || (compat && sizeof(long) == sizeof(uint64_t)) ||
	    (!compat && sizeof(long) < sizeof(uint64_t) && files->kernel_is_64bit))
		return;
	size = image->header.e_shoff + (size_t)image->header.e_shnum * image->header.e_shentsize;
	mapped_opened(files, file, elf_file_open_memory(image, size, "[vdso]", &file->elf));
}

static bool mapped_is_same(const struct mapped_file *file, const struct stat *st)
{
	return (uint64_t)st->st_size == file->identity.size &&
	       st->st_mtim.tv_sec * NS_PER_S + st->st_mtim.tv_nsec == file->identity.mtime_ns;
}

/* Whatever is read from a file that was written over in place belongs to other code. */
static bool mapped_check(struct mapped_files *files, struct mapped_file *file, int fd)
{
	struct stat st;

	if (!file->overwritten && !fstat(fd, &st) && !mapped_is_same(file, &st)) {
		file->overwritten = true;
		files->overwritten++;
	}
	return !file->overwritten;
}

static bool mapped_is_at(const struct mapped_file *file, const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && st.st_dev == file->st_dev &&
	       st.st_ino == file->st_ino && mapped_is_same(file, &st);
}

static void mapped_open_map(struct mapped_files *files, struct mapped_file *file, int device,
			    const char *path)
{
	int fd = device_ioctl(device, APMU_IOC_OPEN_MAP, NULL);
	struct stat st;

	if (fd < 0)
		return;
	if (fstat(fd, &st) || !S_ISREG(st.st_mode) || !mapped_check(files, file, fd)) {
		close(fd);
		return;
	}
	file->st_dev = st.st_dev;
	file->st_ino = st.st_ino;
	file->unreachable = !mapped_is_at(file, path);
	mapped_opened(files, file, elf_file_open_fd(fd, path, &file->elf));
}

static void mapped_reopen(struct mapped_files *files, struct mapped_file *file, const char *path)
{
	if (file->identity.kind & APMU_MAP_VDSO)
		mapped_open_vdso(files, file);
	else if (mapped_is_at(file, path))
		mapped_opened(files, file, elf_file_open_path(path, &file->elf));
	file->unreachable = !file->elf;
}

static void mapped_describe(struct mapped_files *files, const struct mapped_file *file,
			    const char *path, uint32_t flags)
{
	static const struct elf_info none;
	const struct elf_info *info = file->elf ? elf_file_info(file->elf) : &none;
	char hex[ELF_BUILD_ID_TEXT];

	note_send(&files->notes, &(struct note){ NOTE_FILE, .file = {
		.id = file->id,
		.flags = flags,
		.size = file->identity.size,
		.mtime_ns = file->identity.mtime_ns,
		.debug_crc = info->debug_link_crc,
		.path = path,
		.build_id = info->build_id.size ? elf_build_id_format(&info->build_id, hex) : "",
		.debug_link = info->debug_link,
	} });
	for (const struct elf_segment *at = info->segments; at < info->segments + info->nr_segments;
	     at++)
		note_send(&files->notes, &(struct note){
			NOTE_SEGMENT, .segment = { file->id, at->offset, at->vaddr, at->size }
		});
}

static const char *map_path(const struct apmu_map *map)
{
	if (map->flags & APMU_MAP_VDSO)
		return "[vdso]";
	return *map->path ? map->path : MAPPED_ANONYMOUS;
}

static struct mapped_file *mapped_find(struct mapped_files *files, const struct apmu_map *map)
{
	const char *path = map_path(map);
	struct mapped_identity identity = {
		.inode = map->inode,
		.size = map->size,
		.mtime_ns = map->mtime_ns,
		.path_hash = hash_bytes(path, strlen(path)),
		.device = map->device,
		.kind = map->flags & (APMU_MAP_FILE | APMU_MAP_VDSO | APMU_MAP_COMPAT),
	};

	return dict_get(&files->by_identity, &identity);
}

uint64_t mapped_add(struct mapped_files *files, int device, const struct apmu_map *map)
{
	struct mapped_file *file = mapped_find(files, map);
	bool known = file->id;

	if (known && (file->elf || !file->is_elf))
		return file->id;
	if (map->flags & APMU_MAP_VDSO)
		mapped_open_vdso(files, file);
	else if ((map->flags & APMU_MAP_FILE) && (!known || !mapped_is_at(file, map->path)))
		mapped_open_map(files, file, device, map->path);
	else
		file->unreachable = false;
	if (!known) {
		*array_push(&files->by_id) = file;
		file->id = files->by_id.count;
		files->met_ns = files->now_ns;
		mapped_describe(files, file, map_path(map), map->flags);
	}
	return file->id;
}

/* NULL unless it is open now. */
static struct mapped_file *mapped_use(struct mapped_files *files, const struct dso *dso)
{
	struct mapped_file *file = files->by_id.items[dso->id - 1];

	if (!file->elf && file->is_elf && !file->unreachable)
		mapped_reopen(files, file, dso->path);
	if (!file->elf || file->overwritten)
		return NULL;
	file->used_ns = files->now_ns;
	return file;
}

void mapped_hold(struct mapped_files *files, const struct dso *dso)
{
	mapped_use(files, dso);
}

static void mapped_index(struct mapped_file *file)
{
	if (!file->indexed)
		elf_file_index(file->elf);
	file->indexed = true;
}

static bool mapped_is_intact(struct mapped_files *files, struct mapped_file *file)
{
	struct elf_source source;

	file->checked_ns = files->now_ns;
	return !elf_source_get(file->elf, 0, &source) || mapped_check(files, file, source.fd);
}

bool mapped_lookup(struct mapped_files *files, const struct dso *dso, uint64_t offset,
		   struct elf_range *range)
{
	struct mapped_file *file = mapped_use(files, dso);
	uint64_t start_ns, took_ns;
	size_t listed_bytes;

	if (!file || offset == UINT64_MAX)
		return false;
	if (file->lookup_ns > MAPPED_INDEX_NS)
		mapped_index(file);
	start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	listed_bytes = files->listed_bytes < MAPPED_LIST_BYTES ? elf_file_list(file->elf, offset) : 0;
	file->listed_bytes += listed_bytes;
	files->listed_bytes += listed_bytes;
	elf_file_lookup(file->elf, offset, range);
	took_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	file->lookup_ns += took_ns * (took_ns > MAPPED_SLOW_NS ? MAPPED_SLOW_WEIGHT : 1);
	return mapped_is_intact(files, file);
}

bool mapped_is_frameless(const struct mapped_files *files, const struct dso *dso,
			 const struct elf_range *function)
{
	return frame_record_is_missing(files->by_id.items[dso->id - 1]->elf, function);
}

struct elf_file *mapped_indexed(struct mapped_files *files, const struct dso *dso)
{
	struct mapped_file *file = mapped_use(files, dso);

	if (!file || (file->checked_ns != files->now_ns && !mapped_is_intact(files, file)))
		return NULL;
	mapped_index(file);
	return file->elf;
}

size_t mapped_unwind(struct mapped_files *files, const struct unwind_sample *sample,
		     uint64_t *frames, size_t max, bool *is_cut)
{
	size_t count;

	files->unwind = files->unwind ?: unwind_arm_new();
	files->unwinding = true;
	count = unwind_arm_stack(files->unwind, sample, frames, max, is_cut);
	files->unwinding = false;
	return count;
}
