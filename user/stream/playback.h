/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as a source of notes and rounds. */
#ifndef STREAM_PLAYBACK_H
#define STREAM_PLAYBACK_H

#include "stream/note.h"
#include "stream/source.h"

/* "-" is standard input. @path must outlast the source. */
struct error *playback_open(const char *path, struct note_sink notes, struct source **source);

#endif
