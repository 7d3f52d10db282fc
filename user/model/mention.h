/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what a model knows back into notes, each once, for a recording that starts late. */
#ifndef MODEL_MENTION_H
#define MODEL_MENTION_H

#include "model/model.h"

struct mentions {
	struct note_sink notes;
	struct dict said;
};

void mentions_init(struct mentions *mentions, struct note_sink notes);

/* Frees its memory, and has everything said afresh. */
void mentions_forget(struct mentions *mentions);

/* True the first time that it is asked about this type and key. */
bool mention_is_news(struct mentions *mentions, enum note_type type, uint64_t a, uint64_t b,
		     uint64_t c);

void mention_facts(const struct note_sink *notes, const struct model *model);
void mention_irq(struct mentions *mentions, const struct irq *irq, uint64_t time_ns);
void mention_file(struct mentions *mentions, const struct dso *dso);

/* One map with its file; and all that a space has or had. */
void mention_map(struct mentions *mentions, const struct space *space, const struct map *map);
void mention_space(struct mentions *mentions, const struct space *space);

/* The symbol at @address, if one is known. */
void mention_symbol(struct mentions *mentions, const struct map *map, uint64_t address);
void mention_kernel(struct mentions *mentions, const struct code *code, uint64_t address,
		    uint64_t time_ns);

#endif
