/* SPDX-License-Identifier: GPL-2.0 */
/* Where code lies: objects, address spaces and the kernel's symbols, as the notes tell. */
#ifndef MODEL_CODE_H
#define MODEL_CODE_H

#include "base/dict.h"
#include "base/names.h"
#include "model/dso.h"
#include "model/space.h"
#include "stream/note.h"

/* The modules' symbols between two changes to the set of modules. */
struct epoch {
	uint64_t since_ns;
	struct symtab symtab;
};

/* Whoever can still read the files, and answers with notes. */
struct code_namer {
	void (*name)(void *context, struct dso *dso, uint64_t offset);
	void *context;
};

struct code {
	struct names *names;
	struct dict files;	/* struct dso, by id */
	struct dict modules;	/* struct dso, by the address of the interned name */
	struct dict spaces;
	struct dso kernel, unknown;
	ARRAY(struct epoch) epochs;	/* oldest first */
	uint64_t version;		/* moves on whenever a lookup might change */
	uint64_t layout;		/* the same, but not for a kernel address's first name */
	struct code_namer namer;	/* none if the notes come unasked */
};

void code_init(struct code *code, struct names *names);
void code_free(struct code *code);

/* Takes the notes about files, maps and symbols, and ignores others. */
void code_note(struct code *code, const struct note *note);

/* Forgets the spaces unseen since the last sweep, and what was replaced before @old_ns. */
void code_sweep(struct code *code, uint64_t old_ns);

struct dso *code_file(struct code *code, uint64_t id);
struct dso *code_module(struct code *code, const char *name);

/* Each gives NULL if there is none. */
struct space *code_space(struct code *code, uint32_t id);
const struct map *code_map(struct code *code, uint32_t id, uint64_t address, uint64_t time_ns);
const struct symbol *code_file_symbol(struct code *code, struct dso *dso, uint64_t offset);
struct epoch *code_epoch(const struct code *code, uint64_t time_ns);
const struct symbol *code_kernel_symbol(const struct code *code, uint64_t address,
					uint64_t time_ns);

#endif
