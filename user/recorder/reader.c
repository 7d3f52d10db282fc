// SPDX-License-Identifier: GPL-2.0
#include "recorder/reader.h"

#include "base/mem.h"
#include "stream/playback.h"

/* A few bytes of events can bring in any number of them. */
#define READER_MAX_TASKS 500000

static struct reader *reader_new(void)
{
	struct reader *reader = mem_zalloc(sizeof(*reader));

	reader->model = model_new();
	return reader;
}

struct error *reader_open_file(const char *path, struct reader **opened)
{
	struct reader *reader = reader_new();

	reader->err = playback_open(path, model_sink(reader->model), &reader->source);
	/* The facts come with the first round. */
	reader->round_is_new = reader_next_round(reader);
	if (reader->err)
		return reader_close(reader);
	*opened = reader;
	return NULL;
}

struct error *reader_open_live(const struct live_request *request, struct reader **opened)
{
	struct reader *reader = reader_new();

	reader->err = live_open(request, reader->model, &reader->live);
	if (reader->err)
		return reader_close(reader);
	reader->source = live_source(reader->live);
	*opened = reader;
	return NULL;
}

bool reader_next_round(struct reader *reader)
{
	bool more;

	if (reader->round_is_new) {
		reader->round_is_new = false;
		return true;
	}
	if (reader->err || reader->source->ended)
		return false;
	reader->err = reader->source->ops->next(reader->source, &reader->round);
	reader->model->damaged_chunks = reader->source->damaged_chunks;
	more = !reader->err && !reader->source->ended;
	if (!more)
		reader->round = (struct round){};
	model_begin_round(reader->model, reader->round.end_ns);
	return more;
}

const struct event *reader_next_in_round(struct reader *reader)
{
	if (dict_count(&reader->model->tasks.all) > READER_MAX_TASKS && !reader->err)
		reader->err = error_fix(error_new("there are more than %d tasks at once",
						  READER_MAX_TASKS),
					"record for a shorter time, or only some CPUs with -C");
	if (reader->err || !round_take(&reader->round, &reader->event))
		return NULL;
	reader->event.index = ++reader->nr_events;
	model_apply(reader->model, &reader->event);
	return &reader->event;
}

const struct event *reader_next(struct reader *reader)
{
	const struct event *event;

	while (!(event = reader_next_in_round(reader)) && reader_next_round(reader))
		;
	return event;
}

struct error *reader_close(struct reader *reader)
{
	struct error *err = reader->err;

	if (reader->source)
		err = error_first(err, reader->source->ops->close(reader->source));
	model_free(reader->model);
	free(reader);
	return err;
}
