// SPDX-License-Identifier: GPL-2.0
#include "analysis/keeper.h"

#include <string.h>

#include "base/mem.h"
#include "base/order.h"
#include "model/excerpt.h"

struct kept {
	uint64_t latency_ns;
	struct excerpt *excerpt;
	bool cut;
};

/* History is in pages of struct kept_event, and the oldest page is reused. */
#define KEEPER_PAGES 16

struct keeper {
	struct model *model;
	size_t count;
	uint64_t lead_ns;
	ARRAY(struct kept) worst;	/* worst first */
	bool changed;

	struct { uint8_t *data; size_t used; } pages[KEEPER_PAGES];
	size_t page_bytes, page;
	uint64_t forgotten_ns;		/* the latest event no longer there */
};

struct keeper *keeper_new(struct model *model, size_t count, uint64_t lead_ns, size_t history_bytes)
{
	struct keeper *keeper = mem_zalloc(sizeof(*keeper));

	keeper->model = model;
	keeper->count = count;
	keeper->lead_ns = lead_ns;
	keeper->page_bytes = history_bytes / KEEPER_PAGES / 8 * 8;
	for (size_t i = 0; i < KEEPER_PAGES; i++)
		keeper->pages[i].data = mem_zalloc(keeper->page_bytes);
	return keeper;
}

void keeper_free(struct keeper *keeper)
{
	if (!keeper)
		return;
	for (size_t i = 0; i < KEEPER_PAGES; i++)
		free(keeper->pages[i].data);
	array_for_each(kept, &keeper->worst)
		excerpt_free(kept->excerpt);
	array_free(&keeper->worst);
	free(keeper);
}

static const struct kept_event *keeper_event(const struct keeper *keeper, size_t page, size_t at)
{
	return (const void *)(keeper->pages[page % KEEPER_PAGES].data + at);
}

void keeper_add(struct keeper *keeper, const struct event *event)
{
	size_t size = sizeof(struct kept_event) + event->raw_size;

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

static struct excerpt *keeper_excerpt(struct keeper *keeper, uint64_t from_ns)
{
	struct excerpt *excerpt = excerpt_new();
	const struct kept_event *event;

	for (size_t page = keeper->page + 1; page <= keeper->page + KEEPER_PAGES; page++) {
		for (size_t at = 0; at < keeper->pages[page % KEEPER_PAGES].used;
		     at += sizeof(*event) + event->raw_size) {
			event = keeper_event(keeper, page, at);
			if (event->time_ns >= from_ns)
				excerpt_add_kept(excerpt, keeper->model, event);
		}
	}
	return excerpt;
}

void keeper_on_incident(void *context, const struct incident *incident)
{
	struct keeper *keeper = context;
	size_t at = keeper->worst.count;

	while (at && keeper->worst.items[at - 1].latency_ns < incident->latency_ns)
		at--;
	if (at >= keeper->count)
		return;
	if (keeper->worst.count == keeper->count)
		excerpt_free(keeper->worst.items[--keeper->worst.count].excerpt);
	*array_insert(&keeper->worst, at) = (struct kept){
		.latency_ns = incident->latency_ns,
		.excerpt = keeper_excerpt(keeper, incident->start_ns -
					  min_u64(keeper->lead_ns, incident->start_ns)),
		.cut = keeper->forgotten_ns > incident->start_ns,
	};
	keeper->changed = true;
}

size_t keeper_count(const struct keeper *keeper)
{
	return keeper->worst.count;
}

size_t keeper_cut(const struct keeper *keeper)
{
	size_t count = 0;

	array_for_each(kept, &keeper->worst)
		count += kept->cut;
	return count;
}

bool keeper_changed(const struct keeper *keeper)
{
	return keeper->changed;
}

struct error *keeper_write(struct keeper *keeper, const char *path)
{
	ARRAY(struct excerpt *) excerpts = {};
	struct error *err;

	array_for_each(kept, &keeper->worst)
		*array_push(&excerpts) = kept->excerpt;
	err = excerpt_write(path, keeper->model, excerpts.items, excerpts.count);
	keeper->changed = err;
	array_free(&excerpts);
	return err;
}
