/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds out, while the system is still there to ask, what the events refer to,
 * and sends it as notes: maps, files, the symbols hit, and IRQ names.
 */
#ifndef RECORDER_EMBED_NAMES_H
#define RECORDER_EMBED_NAMES_H

#include "base/hash.h"
#include "recorder/jit_code.h"
#include "recorder/rotation_state.h"

#define EMBED_SEEN_BITS 11

struct embedder {
	int device;
	struct model *model;	/* @notes must reach it */
	struct note_sink notes;
	struct rotation_state *rotation;	/* NULL unless the recording is rotated */
	struct mapped_files files;
	struct jit_code jit;
	uint64_t modules_ns;	/* when the set of modules last changed */
	uint64_t held_ns;	/* when @seen was last cleared for the sake of the open files */
	uint64_t seen[1 << EMBED_SEEN_BITS];	/* hashes of addresses and stacks that are done */
	uint8_t irqs_seen[(UINT16_MAX + 1) / 8];
};

void embed_init(struct embedder *embedder, int device, struct model *model, struct note_sink notes);
void embed_free(struct embedder *embedder);

/* From now on a file's symbols are read only when the model asks. Until then the file is held open. */
void embed_on_demand(struct embedder *embedder);

/* Takes all the maps that the module has queued. */
void embed_maps(struct embedder *embedder, uint64_t now_ns);

/* @space is 0 for the kernel. */
void embed_address(struct embedder *embedder, uint32_t space, uint64_t address, uint64_t time_ns);
void embed_stack(struct embedder *embedder, const struct apmu_rec_stack *stack, uint64_t time_ns);

void embed_all_irqs(struct embedder *embedder, uint64_t time_ns);
void embed_new_irq(struct embedder *embedder, uint16_t irq, uint64_t time_ns);

static inline void embed_irq(struct embedder *embedder, uint16_t irq, uint64_t time_ns)
{
	if (!(embedder->irqs_seen[irq / 8] >> irq % 8 & 1))
		embed_new_irq(embedder, irq, time_ns);
}

/* Has each IRQ described afresh when it is next seen. */
void embed_refresh(struct embedder *embedder);

/* Has each address looked at again, for a new file. */
void embed_restart(struct embedder *embedder);

/* From @time_ns on, an address in a module may be another function's. */
void embed_module_change(struct embedder *embedder, uint64_t time_ns);

#endif
