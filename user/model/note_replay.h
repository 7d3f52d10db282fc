/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what a model knows back into notes, each once, for a recording that starts late. */
#ifndef MODEL_NOTE_REPLAY_H
#define MODEL_NOTE_REPLAY_H

#include "model/model.h"

struct note_replay {
	struct note_sink notes;
	struct dict said;
};

void note_replay_init(struct note_replay *replay, struct note_sink notes);

/* Frees its memory, and has everything said afresh. */
void note_replay_forget(struct note_replay *replay);

/* True the first time that it is asked about this type and key. */
bool note_replay_is_news(struct note_replay *replay, enum note_type type, uint64_t a, uint64_t b,
			 uint64_t c);

void note_replay_facts(const struct note_sink *notes, const struct model *model);
void note_replay_irq(struct note_replay *replay, const struct irq *irq, uint64_t time_ns);
void note_replay_file(struct note_replay *replay, const struct dso *dso);

/* One map with its file; and all that a space has or had. */
void note_replay_map(struct note_replay *replay, const struct space *space, const struct map *map);
void note_replay_space(struct note_replay *replay, const struct space *space);

/* The symbol at @address, if one is known. */
void note_replay_symbol(struct note_replay *replay, const struct map *map, uint64_t address);
void note_replay_kernel(struct note_replay *replay, const struct code *code, uint64_t address,
			uint64_t time_ns);

#endif
