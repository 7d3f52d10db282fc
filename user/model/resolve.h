/* SPDX-License-Identifier: GPL-2.0 */
/* From an address to its object and function, at the time of the model's latest event. */
#ifndef MODEL_RESOLVE_H
#define MODEL_RESOLVE_H

#include "model/model.h"

struct location {
	uint64_t address;
	struct dso *dso;	/* never NULL */
	const char *symbol;	/* interned and demangled; "file+0x1a30" if it has no name */
	uint64_t offset;	/* of @address from there */
	uint64_t position;	/* in the file; for the kernel, the address */
	uint64_t until_ns;	/* the address may mean something else from then on */
	bool named;		/* @symbol is a real name */
	bool bounded;		/* the function's extent is known, even if its name is not */
	bool frameless;		/* a walk by frame pointers misses its caller */
	bool kernel;
};

/* @space is 0 for the kernel. The result lasts until the next call: copy it. */
const struct location *resolve_address(struct model *model, uint32_t space, uint64_t address);

/* The same for a return address, which may lie just past the function that made the call. */
struct location resolve_return(struct model *model, uint32_t space, uint64_t address);

/* Where a sample hit. */
const struct location *resolve_sample(struct model *model, const struct event *event);

/* The space to look a stack's or a sample's addresses up in. */
static inline uint32_t resolve_space(bool user, uint32_t space)
{
	return user ? space ?: UINT32_MAX : 0;
}

/* "file.c:12", interned; NULL if no file at hand has the lines. */
const char *resolve_line(struct model *model, const struct location *location);

/* As objdump and addr2line count, where the file's segments are known. */
uint64_t dso_link_address(const struct dso *dso, uint64_t position);

#endif
