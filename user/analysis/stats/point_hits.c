// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/point_hits.h"

#include "base/order.h"

#define TRACEPOINT_LOOP "__traceiter_"

void hits_include(struct hits *hits, const char *name, enum event_type type)
{
	*array_push(&hits->points) =
		(struct hit_point){ name, type, .rows = DICT(struct hit_row, key) };
}

void hits_init(struct hits *hits, const struct model *model)
{
	*hits = (struct hits){};
	for (uint32_t i = 0; i < model->setup.nr_points; i++)
		hits_include(hits, model_point_name(model, i), EVENT_HIT);
}

static struct callpath hit_path(struct model *model, const struct event *event)
{
	struct chain chain;

	chain_build(&chain, model, event);
	if (!chain.nr_frames && event->type == EVENT_HIT && event->hit.caller)
		chain.frames[chain.nr_frames++] = resolve_return(model, 0, event->hit.caller);
	return callpath_of(&chain,
			   chain.nr_frames > 1 && !strncmp(chain.frames[0].symbol, TRACEPOINT_LOOP,
							   strlen(TRACEPOINT_LOOP)));
}

static struct hit_point *hits_find(const struct hits *hits, const struct event *event)
{
	bool numbered = event->type == EVENT_HIT || event->type == EVENT_RETURN;

	if (event->type == EVENT_RUNNING && !event->running.changed)
		return NULL;
	array_for_each(point, &hits->points)
		if (numbered ? point->type == EVENT_HIT &&
			       (size_t)(point - hits->points.items) == event->hit.point :
			       point->type == event->type)
			return point;
	return NULL;
}

void hits_add(struct hits *hits, struct model *model, const struct event *event)
{
	struct hit_point *point = hits_find(hits, event);
	struct hit_entry *entry = &hits->entries[event->cpu];
	struct hit_key key = { .comm = hit_task(event)->comm };
	struct hit_row *row;

	if (!point)
		return;
	if (event->type == EVENT_RETURN)
		return histogram_add(&point->durations, event->hit.duration_ns);
	if (event->type == EVENT_IRQ_EXIT && event->irq.paired && entry->irq == event->irq.number)
		key.path = entry->path;
	else
		key.path = hit_path(model, event);
	if (event->type == EVENT_IRQ_ENTRY)
		*entry = (struct hit_entry){ event->irq.number, key.path };
	point->count++;
	row = dict_get(&point->rows, &key);
	row->count++;
}

static int row_compare(const void *left, const void *right)
{
	const struct hit_row *a = left, *b = right;

	return order_u64(b->count, a->count) ?: strcmp(a->key.comm, b->key.comm);
}

void hits_sort(struct hits *hits)
{
	array_for_each(point, &hits->points)
		dict_sort(&point->rows, row_compare);
}

void hits_free(struct hits *hits)
{
	array_for_each(point, &hits->points) {
		dict_free(&point->rows);
		histogram_free(&point->durations);
	}
	array_free(&hits->points);
}
