// SPDX-License-Identifier: GPL-2.0
#include "analysis/keeper.h"

#include <string.h>

#include "analysis/incident_note.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/order.h"
#include "model/excerpt.h"
#include "model/mention.h"

/* History is in pages of struct kept_event, and the oldest page is reused. */
#define KEEPER_PAGES 16

struct kept {
	uint64_t latency_ns, wall_ns;
	uint64_t told_ns;	/* as it will be in the file */
	uint64_t victim;	/* a hash of its name */
	struct buffer notes;
	struct excerpt *excerpt;
	bool unfinished, cut, earlier;
};

/* What the file must say of the runs that are over. */
struct past_runs {
	uint64_t count;
	uint64_t start_ns, wall_ns, end_ns, threshold_ns;
	uint64_t index, file;	/* the highest that they use */
	uint64_t anchor;
	bool moved;		/* the kernel has been at several addresses */
};

struct keeper {
	struct model *model;
	size_t count;
	uint64_t lead_ns;
	ARRAY(struct kept) worst;	/* worst first */
	bool changed;
	struct past_runs past;
	struct excerpt_shift shift;
	uint64_t index;			/* of the latest event */

	struct { uint8_t *data; size_t used; } pages[KEEPER_PAGES];
	size_t page_bytes, page;
	uint64_t forgotten_ns;		/* the latest event no longer there */
};

struct keeper *keeper_new(size_t count, uint64_t lead_ns, size_t history_bytes)
{
	struct keeper *keeper = mem_zalloc(sizeof(*keeper));

	keeper->count = count;
	keeper->lead_ns = lead_ns;
	keeper->page_bytes = history_bytes / KEEPER_PAGES / 8 * 8;
	for (size_t i = 0; i < KEEPER_PAGES; i++)
		keeper->pages[i].data = mem_zalloc(keeper->page_bytes);
	return keeper;
}

static void keeper_remove(struct keeper *keeper, size_t at)
{
	excerpt_free(keeper->worst.items[at].excerpt);
	buffer_free(&keeper->worst.items[at].notes);
	array_remove(&keeper->worst, at, 1);
}

void keeper_free(struct keeper *keeper)
{
	if (!keeper)
		return;
	for (size_t i = 0; i < KEEPER_PAGES; i++)
		free(keeper->pages[i].data);
	while (keeper->worst.count)
		keeper_remove(keeper, keeper->worst.count - 1);
	array_free(&keeper->worst);
	free(keeper);
}

/* The kernel's clock starts again at each boot, and a file's times must not. */
void keeper_follow(struct keeper *keeper, struct model *model)
{
	struct past_runs *past = &keeper->past;

	keeper->model = model;
	past->moved |= facts_number(&model->facts, "excerpt.moved");
	if (!past->count)
		return;
	past->moved |= past->anchor != model->setup.info.anchor;
	keeper->shift = (struct excerpt_shift){ model->start_ns, 0, past->index + 1, past->file };
	if (model->start_ns <= past->end_ns)
		keeper->shift.time_ns = past->end_ns + NS_PER_S - model->start_ns;
}

void keeper_leave(struct keeper *keeper, uint64_t threshold_ns)
{
	const struct model *model = keeper->model;
	struct past_runs *past = &keeper->past;
	const struct dso *dso;

	past->count = facts_number(&model->facts, "excerpt.runs") ?: 1;
	past->start_ns = model->start_ns;
	past->wall_ns = facts_number(&model->facts, "time.wall_ns");
	past->end_ns = model->end_ns;
	past->threshold_ns = threshold_ns;
	past->index = keeper->index;
	past->anchor = model->setup.info.anchor;
	dict_for_each(dso, &model->code.files)
		past->file = max_u64(past->file, dso->id);
	array_for_each(kept, &keeper->worst)
		kept->earlier = true;
	for (size_t i = 0; i < KEEPER_PAGES; i++)
		keeper->pages[i].used = 0;
	keeper->forgotten_ns = 0;
	keeper->changed = false;
	keeper->model = NULL;
}

static const struct kept_event *keeper_event(const struct keeper *keeper, size_t page, size_t at)
{
	return (const void *)(keeper->pages[page % KEEPER_PAGES].data + at);
}

void keeper_add(struct keeper *keeper, const struct event *event)
{
	size_t size = sizeof(struct kept_event) + event->raw_size;

	keeper->index = event->index;
	if (size > keeper->page_bytes)
		return;
	if (keeper->pages[keeper->page].used + size > keeper->page_bytes) {
		keeper->page = (keeper->page + 1) % KEEPER_PAGES;
		if (keeper->pages[keeper->page].used)
			keeper->forgotten_ns = keeper_event(keeper, keeper->page + 1, 0)->time_ns;
		keeper->pages[keeper->page].used = 0;
	}
	event_keep_at((void *)(keeper->pages[keeper->page].data + keeper->pages[keeper->page].used),
		      event);
	keeper->pages[keeper->page].used += size;
}

static struct excerpt *keeper_excerpt(struct keeper *keeper, uint64_t from_ns, uint64_t to_ns)
{
	struct excerpt *excerpt = excerpt_new(keeper->shift);
	const struct kept_event *event;

	for (size_t page = keeper->page + 1; page <= keeper->page + KEEPER_PAGES; page++) {
		for (size_t at = 0; at < keeper->pages[page % KEEPER_PAGES].used;
		     at += sizeof(*event) + event->raw_size) {
			event = keeper_event(keeper, page, at);
			if (event->time_ns >= from_ns && event->time_ns <= to_ns)
				excerpt_add_kept(excerpt, keeper->model, event);
		}
	}
	return excerpt;
}

/* Returns whether @news is worth having, and then removes what it takes the place of. */
static bool keeper_make_way(struct keeper *keeper, const struct kept *news)
{
	array_for_each(kept, &keeper->worst) {
		if (kept->victim != news->victim)
			continue;
		/* The same recording, read again. */
		if (kept->earlier && kept->wall_ns == news->wall_ns &&
		    kept->latency_ns == news->latency_ns)
			return false;
		if (kept->earlier || !kept->unfinished ||
		    kept->told_ns + news->latency_ns < news->told_ns ||
		    kept->latency_ns > news->latency_ns)
			continue;
		/* To spare the flash while a driver is stuck for good. */
		if (news->unfinished && !keeper->model->complete &&
		    news->latency_ns / 2 < kept->latency_ns)
			return false;
		keeper_remove(keeper, kept - keeper->worst.items);
		break;
	}
	return true;
}

void keeper_on_incident(void *context, const struct incident *incident)
{
	struct keeper *keeper = context;
	struct kept news = {
		.latency_ns = incident->latency_ns,
		.wall_ns = incident->wall_ns,
		.told_ns = incident->told_ns + keeper->shift.time_ns,
		.victim = hash_bytes(incident->victim, strlen(incident->victim)),
		.unfinished = incident->unfinished,
		.cut = keeper->forgotten_ns > incident->start_ns,
	};
	size_t at;

	if (!keeper_make_way(keeper, &news))
		return;
	for (at = keeper->worst.count; at && keeper->worst.items[at - 1].latency_ns < news.latency_ns;)
		at--;
	if (at >= keeper->count)
		return;
	if (keeper->worst.count == keeper->count)
		keeper_remove(keeper, keeper->count - 1);
	incident_encode(incident, keeper->shift.time_ns, &news.notes);
	news.excerpt = keeper_excerpt(keeper, incident->start_ns -
				      min_u64(keeper->lead_ns, incident->start_ns), incident->told_ns);
	*array_insert(&keeper->worst, at) = news;
	keeper->changed = true;
}

struct latency *keeper_read(struct keeper *keeper, struct reader *reader,
			    struct latency_options options)
{
	const struct event *event;
	struct latency *latency;

	options.on_incident = keeper_on_incident;
	options.context = keeper;
	latency = latency_new(reader->model, &options);
	keeper_follow(keeper, reader->model);
	while ((event = reader_next(reader))) {
		keeper_add(keeper, event);
		latency_add(latency, event);
	}
	latency_finish(latency);
	return latency;
}

struct keeper_counts keeper_counts(const struct keeper *keeper)
{
	struct keeper_counts counts = { .kept = keeper->worst.count };

	array_for_each(kept, &keeper->worst) {
		counts.earlier += kept->earlier;
		counts.cut += kept->cut && !kept->earlier;
	}
	return counts;
}

bool keeper_changed(const struct keeper *keeper)
{
	return keeper->changed;
}

static void keeper_take_note(void *writer, const struct note *note)
{
	writer_note(writer, note);
}

static void keeper_send_facts(const struct keeper *keeper, struct latency_options options,
			      const struct note_sink *notes)
{
	const struct past_runs *past = &keeper->past;

	mention_facts(notes, keeper->model);
	fact_send_number(notes, 1, "excerpt");
	if (past->count) {
		options.threshold_ns = min_u64(options.threshold_ns, past->threshold_ns);
		fact_send_number(notes, past->count + 1, "excerpt.runs");
		fact_send_number(notes, past->moved, "excerpt.moved");
		fact_send_number(notes, past->start_ns, "time.start_ns");
		fact_send_number(notes, past->wall_ns, "time.wall_ns");
	}
	latency_options_send(&options, notes);
}

static int kept_compare(const void *left, const void *right)
{
	const struct kept *a = *(const struct kept *const *)left;
	const struct kept *b = *(const struct kept *const *)right;

	return order_u64(a->told_ns, b->told_ns) ?: order_u64(b->latency_ns, a->latency_ns);
}

static struct error *keeper_write_incidents(const struct keeper *keeper, struct writer *writer)
{
	ARRAY(const struct kept *) by_time = {};
	ARRAY(struct excerpt *) excerpts = {};
	struct error *err;

	array_for_each(kept, &keeper->worst)
		*array_push(&by_time) = kept;
	array_sort(&by_time, kept_compare);
	array_for_each(kept, &by_time) {
		note_decode_all(cursor_over((*kept)->notes.data, (*kept)->notes.size),
				&(struct note_sink){ keeper_take_note, writer });
		*array_push(&excerpts) = (*kept)->excerpt;
	}
	err = excerpt_write(writer, excerpts.items, excerpts.count);
	array_free(&by_time);
	array_free(&excerpts);
	return err;
}

struct error *keeper_write(struct keeper *keeper, const struct latency_options *options,
			   const char *path, bool keep_old)
{
	struct note_end end = { .time_ns = keeper->model->end_ns + keeper->shift.time_ns };
	struct writer *writer;
	struct error *err = writer_open(path, (struct writer_limit){}, &writer);

	if (err)
		return err;
	keeper_send_facts(keeper, *options, &(struct note_sink){ keeper_take_note, writer });
	err = keeper_write_incidents(keeper, writer) ?: writer_end(writer, end);
	err = err ?: outfile_commit(writer_file(writer), keep_old);
	err = error_first(err, writer_close(writer));
	keeper->changed = err;
	return err;
}
