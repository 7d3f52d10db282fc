// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/point_hits.h"

#include "base/order.h"

#define TRACEPOINT_LOOP "__traceiter_"

static struct callpath hit_path(struct model *model, const struct event *event)
{
	struct chain chain;

	chain_build(&chain, model, event);
	if (!chain.nr_frames && event->hit.caller)
		chain.frames[chain.nr_frames++] = resolve_return(model, 0, event->hit.caller);
	return callpath_of(&chain,
			   chain.nr_frames > 1 && !strncmp(chain.frames[0].symbol, TRACEPOINT_LOOP,
							   strlen(TRACEPOINT_LOOP)));
}

void hits_add(struct hits *hits, struct model *model, const struct event *event)
{
	struct hit_point *point;
	struct hit_row *row;

	if (!event_is_hit(event) || event->hit.point >= APMU_MAX_POINTS)
		return;
	point = &hits->points[event->hit.point];
	if (event->type == EVENT_RETURN)
		return histogram_add(&point->durations, event->hit.duration_ns);
	if (!point->count++)
		point->rows = DICT(struct hit_row, key);
	row = dict_get(&point->rows,
		       &(struct hit_key){ event->task->comm, hit_path(model, event) });
	row->count++;
}

static int row_compare(const void *left, const void *right)
{
	const struct hit_row *a = left, *b = right;

	return order_u64(b->count, a->count) ?: strcmp(a->key.comm, b->key.comm);
}

void hits_sort(struct hits *hits)
{
	for (size_t i = 0; i < APMU_MAX_POINTS; i++)
		dict_sort(&hits->points[i].rows, row_compare);
}

void hits_free(struct hits *hits)
{
	for (size_t i = 0; i < APMU_MAX_POINTS; i++) {
		dict_free(&hits->points[i].rows);
		histogram_free(&hits->points[i].durations);
	}
}
