/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that are mapped while recording, kept open for their symbols. Few
 * stay open, and none for long, so that a file system can still be unmounted.
 */
#ifndef RECORDER_MAPPED_FILES_H
#define RECORDER_MAPPED_FILES_H

#include "armpmu_prof.h"
#include "base/clock.h"
#include "base/dict.h"
#include "model/dso.h"
#include "stream/note.h"
#include "symbols/dwarf/unwind_arm.h"

#define MAPPED_ANONYMOUS "[anon]"
#define MAPPED_IDLE_NS	(10 * NS_PER_S)

struct mapped_files {
	struct dict by_identity;
	ARRAY(struct mapped_file *) by_id;	/* IDs count from 1 */
	ARRAY(struct mapped_file *) open;
	struct note_sink notes;
	uint64_t now_ns;
	uint64_t met_ns;	/* when the latest new file turned up */
	size_t listed_bytes;	/* by elf_file_list(), of the open files */
	uint32_t overwritten;	/* files that changed before all their names were read */
	struct unwind_arm *unwind;	/* knows only of open files; or NULL */
	bool unwinding, kernel_is_64bit;
};

void mapped_init(struct mapped_files *files, struct note_sink notes);
void mapped_free(struct mapped_files *files);

/* Returns the ID of the file of the map just taken from @device. A new file gets its notes. */
uint64_t mapped_add(struct mapped_files *files, int device, const struct apmu_map *map);

/* Keeps the file open for a lookup that may follow, as a lookup does. */
void mapped_hold(struct mapped_files *files, const struct dso *dso);

/* False if the file is not ELF, or is no longer to be had. */
bool mapped_lookup(struct mapped_files *files, const struct dso *dso, uint64_t offset,
		   struct elf_range *range);

/* As frame_record_is_missing(), for a function that mapped_lookup() has just given. */
bool mapped_is_frameless(const struct mapped_files *files, const struct dso *dso,
			 const struct elf_range *function);

/* As unwind_arm_stack(). The sample's files must come from mapped_indexed(). */
size_t mapped_unwind(struct mapped_files *files, const struct unwind_sample *sample,
		     uint64_t *frames, size_t max, bool *is_cut);

/* NULL if the file is not ELF, or is no longer to be had. It is checked once a round. */
struct elf_file *mapped_indexed(struct mapped_files *files, const struct dso *dso);

/* Sets the time, and closes the files that have been idle for ten seconds. */
void mapped_expire(struct mapped_files *files, uint64_t now_ns);

#endif
