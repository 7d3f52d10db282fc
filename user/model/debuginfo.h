/* SPDX-License-Identifier: GPL-2.0 */
/* What files on this machine add to a recording: names, source lines and unwinding. */
#ifndef MODEL_DEBUGINFO_H
#define MODEL_DEBUGINFO_H

#include "base/error.h"
#include "model/model.h"
#include "symbols/dwarf/lines.h"
#include "symbols/objdump.h"

#define DEBUGINFO_MAX_DIRS 8

/* All zeroes looks only where the files were, and in this machine's debug folder. */
struct debuginfo_options {
	const char *symfs, *vmlinux, *kallsyms;
	const char *dirs[DEBUGINFO_MAX_DIRS];
	size_t nr_dirs;
};

/* The model frees it. A kernel file that does not match is an error. */
struct error *debuginfo_attach(struct model *model, const struct debuginfo_options *options);
void debuginfo_free(struct debuginfo *debuginfo);

/* All of these accept a NULL @debuginfo, and then find nothing. */

/*
 * Improves on @recorded, which may be NULL, or returns false. @position is a file
 * offset, or for the kernel an address.
 */
bool debuginfo_name(struct debuginfo *debuginfo, struct dso *dso, uint64_t position,
		    const struct symbol *recorded, struct symbol *better);

/* Gives @err the cure for a @dso whose file is not at hand, if there is one; returns it. */
struct error *debuginfo_cure(const struct debuginfo *debuginfo, const struct dso *dso,
			     struct error *err);

/* The file that matches @dso, or NULL. */
struct elf_file *debuginfo_file(struct debuginfo *debuginfo, struct dso *dso);

/* The code of the function at @position, or that around it; @address is its place in there. */
bool debuginfo_code(struct debuginfo *debuginfo, struct dso *dso, uint64_t position,
		    struct objdump_code *code, uint64_t *address);

/* As lines_lookup(). */
size_t debuginfo_lines(struct debuginfo *debuginfo, struct dso *dso, uint64_t position,
		       struct lines_frame *frames, size_t max);

/* As unwind_stack(), on the event's copy of its user stack; 0 if there is none. */
size_t debuginfo_unwind(struct debuginfo *debuginfo, const struct event *event, uint64_t *frames,
			size_t max, bool *is_cut);

/* Takes the next thing that the user should be told, or returns NULL. */
struct error *debuginfo_next_warning(struct debuginfo *debuginfo);

#endif
