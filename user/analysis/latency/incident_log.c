// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/incident_log.h"

#include <string.h>

#include "analysis/latency/incident_note.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/order.h"
#include "model/excerpt.h"
#include "model/note_replay.h"

/* History is in pages of struct kept_event, and the oldest page is reused. */
#define INCIDENT_LOG_PAGES 16

struct kept {
	uint64_t latency_ns, rank_ns, wall_ns;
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

struct incident_log {
	struct model *model;
	size_t count;
	uint64_t lead_ns;
	ARRAY(struct kept) worst;	/* worst first */
	bool changed;
	struct past_runs past;
	struct excerpt_shift shift;
	uint64_t index;			/* of the latest event */

	struct { uint8_t *data; size_t used; } pages[INCIDENT_LOG_PAGES];
	size_t page_bytes, page;
	uint64_t forgotten_ns;		/* the latest event no longer there */
};

struct incident_log *incident_log_new(size_t count, uint64_t lead_ns, size_t history_bytes)
{
	struct incident_log *log = mem_zalloc(sizeof(*log));

	log->count = count;
	log->lead_ns = lead_ns;
	log->page_bytes = history_bytes / INCIDENT_LOG_PAGES / 8 * 8;
	for (size_t i = 0; i < INCIDENT_LOG_PAGES; i++)
		log->pages[i].data = mem_zalloc(log->page_bytes);
	return log;
}

static void incident_log_remove(struct incident_log *log, size_t at)
{
	excerpt_free(log->worst.items[at].excerpt);
	buffer_free(&log->worst.items[at].notes);
	array_remove(&log->worst, at, 1);
}

void incident_log_free(struct incident_log *log)
{
	if (!log)
		return;
	for (size_t i = 0; i < INCIDENT_LOG_PAGES; i++)
		free(log->pages[i].data);
	while (log->worst.count)
		incident_log_remove(log, log->worst.count - 1);
	array_free(&log->worst);
	free(log);
}

/* The kernel's clock starts again at each boot, and a file's times must not. */
void incident_log_follow(struct incident_log *log, struct model *model)
{
	struct past_runs *past = &log->past;

	log->model = model;
	past->moved |= facts_number(&model->facts, "excerpt.moved");
	if (!past->count)
		return;
	past->moved |= past->anchor != model->setup.info.anchor;
	log->shift = (struct excerpt_shift){ model->start_ns, 0, past->index + 1, past->file };
	if (model->start_ns <= past->end_ns)
		log->shift.time_ns = past->end_ns + NS_PER_S - model->start_ns;
}

void incident_log_leave(struct incident_log *log, uint64_t threshold_ns)
{
	const struct model *model = log->model;
	struct past_runs *past = &log->past;
	const struct dso *dso;

	past->count = facts_number(&model->facts, "excerpt.runs") ?: 1;
	past->start_ns = model->start_ns;
	past->wall_ns = facts_number(&model->facts, "time.wall_ns");
	past->end_ns = model->end_ns;
	past->threshold_ns = threshold_ns;
	past->index = log->index;
	past->anchor = model->setup.info.anchor;
	dict_for_each(dso, &model->code.files)
		past->file = max_u64(past->file, dso->id);
	array_for_each(kept, &log->worst)
		kept->earlier = true;
	for (size_t i = 0; i < INCIDENT_LOG_PAGES; i++)
		log->pages[i].used = 0;
	log->forgotten_ns = 0;
	log->changed = false;
	log->model = NULL;
}

static const struct kept_event *incident_log_event(const struct incident_log *log, size_t page,
						   size_t at)
{
	return (const void *)(log->pages[page % INCIDENT_LOG_PAGES].data + at);
}

void incident_log_add(struct incident_log *log, const struct event *event)
{
	size_t size = sizeof(struct kept_event) + event->raw_size;

	log->index = event->index;
	if (size > log->page_bytes)
		return;
	if (log->pages[log->page].used + size > log->page_bytes) {
		log->page = (log->page + 1) % INCIDENT_LOG_PAGES;
		if (log->pages[log->page].used)
			log->forgotten_ns = incident_log_event(log, log->page + 1, 0)->time_ns;
		log->pages[log->page].used = 0;
	}
	event_keep_at((void *)(log->pages[log->page].data + log->pages[log->page].used),
		      event);
	log->pages[log->page].used += size;
}

static struct excerpt *incident_log_excerpt(struct incident_log *log, uint64_t from_ns,
					    uint64_t to_ns)
{
	struct excerpt *excerpt = excerpt_new(log->shift);
	const struct kept_event *event;

	for (size_t page = log->page + 1; page <= log->page + INCIDENT_LOG_PAGES; page++) {
		for (size_t at = 0; at < log->pages[page % INCIDENT_LOG_PAGES].used;
		     at += sizeof(*event) + event->raw_size) {
			event = incident_log_event(log, page, at);
			if (event->time_ns >= from_ns && event->time_ns <= to_ns)
				excerpt_add_kept(excerpt, log->model, event);
		}
	}
	return excerpt;
}

/* Returns whether @news is worth having, and then removes what it takes the place of. */
static bool incident_log_make_way(struct incident_log *log, const struct kept *news)
{
	array_for_each(kept, &log->worst) {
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
		if (news->unfinished && !log->model->complete &&
		    news->latency_ns / 2 < kept->latency_ns)
			return false;
		incident_log_remove(log, kept - log->worst.items);
		break;
	}
	return true;
}

void incident_log_on_incident(void *context, const struct incident *incident)
{
	struct incident_log *log = context;
	struct kept news = {
		.latency_ns = incident->latency_ns,
		.rank_ns = incident_rank_ns(incident),
		.wall_ns = incident->wall_ns,
		.told_ns = incident->told_ns + log->shift.time_ns,
		.victim = hash_bytes(incident->victim, strlen(incident->victim)),
		.unfinished = incident->unfinished,
		.cut = log->forgotten_ns > incident->start_ns,
	};
	size_t at;

	if (!incident_log_make_way(log, &news))
		return;
	for (at = log->worst.count; at && log->worst.items[at - 1].rank_ns < news.rank_ns;)
		at--;
	if (at >= log->count)
		return;
	if (log->worst.count == log->count)
		incident_log_remove(log, log->count - 1);
	incident_encode(incident, log->shift.time_ns, &news.notes);
	news.excerpt = incident_log_excerpt(log, incident->start_ns -
				      min_u64(log->lead_ns, incident->start_ns), incident->told_ns);
	*array_insert(&log->worst, at) = news;
	log->changed = true;
}

struct latency *incident_log_read(struct incident_log *log, struct reader *reader,
				  struct latency_options options)
{
	const struct event *event;
	struct latency *latency;

	options.on_incident = incident_log_on_incident;
	options.context = log;
	options.prompt = true;
	latency = latency_new(reader->model, &options);
	incident_log_follow(log, reader->model);
	while ((event = reader_next(reader))) {
		incident_log_add(log, event);
		latency_add(latency, event);
	}
	latency_finish(latency);
	return latency;
}

struct incident_log_counts incident_log_counts(const struct incident_log *log)
{
	struct incident_log_counts counts = { .kept = log->worst.count };

	array_for_each(kept, &log->worst) {
		counts.earlier += kept->earlier;
		counts.cut += kept->cut && !kept->earlier;
	}
	return counts;
}

bool incident_log_take_news(struct incident_log *log)
{
	bool changed = log->changed;

	log->changed = false;
	return changed;
}

static void incident_log_take_note(void *writer, const struct note *note)
{
	writer_note(writer, note);
}

static void incident_log_send_facts(const struct incident_log *log, struct latency_options options,
				    const struct note_sink *notes)
{
	const struct past_runs *past = &log->past;

	note_replay_facts(notes, log->model);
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

static struct error *incident_log_write_incidents(const struct incident_log *log,
						  struct writer *writer)
{
	ARRAY(const struct kept *) by_time = {};
	ARRAY(struct excerpt *) excerpts = {};
	struct error *err;

	array_for_each(kept, &log->worst)
		*array_push(&by_time) = kept;
	array_sort(&by_time, kept_compare);
	array_for_each(kept, &by_time) {
		note_decode_all(cursor_over((*kept)->notes.data, (*kept)->notes.size),
				&(struct note_sink){ incident_log_take_note, writer });
		*array_push(&excerpts) = (*kept)->excerpt;
	}
	err = excerpt_write(writer, excerpts.items, excerpts.count);
	array_free(&by_time);
	array_free(&excerpts);
	return err;
}

struct error *incident_log_write(const struct incident_log *log, const struct latency_options *options,
				 const char *path, bool keep_old)
{
	struct note_end end = { .time_ns = log->model->end_ns + log->shift.time_ns };
	struct writer *writer;
	struct error *err = writer_open(path, (struct writer_limit){}, &writer);

	if (err)
		return err;
	incident_log_send_facts(log, *options,
				&(struct note_sink){ incident_log_take_note, writer });
	err = incident_log_write_incidents(log, writer) ?: writer_end(writer, end);
	err = err ?: outfile_commit(writer_file(writer), keep_old);
	return error_first(err, writer_close(writer));
}
