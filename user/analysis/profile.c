// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile.h"

#include "base/order.h"

void profile_init(struct profile *profile)
{
	*profile = (struct profile){ .rows = DICT(struct profile_row, key) };
}

void profile_free(struct profile *profile)
{
	dict_free(&profile->rows);
}

void profile_add(struct profile *profile, struct model *model, const struct event *event)
{
	const struct event_sample *sample = &event->sample;
	const struct location *location;
	struct profile_row *row;

	if (!event_is_profile(event) || sample->counter >= APMU_MAX_COUNTERS)
		return;
	location = resolve_sample(model, event);
	row = dict_get(&profile->rows, &(struct profile_key){
		event->task->comm, location->symbol, location->dso, sample->counter
	});
	row->kernel = location->kernel;
	row->samples++;
	row->weight += sample->weight;
	profile->totals[sample->counter].samples++;
	profile->totals[sample->counter].weight += sample->weight;
}

static int profile_compare(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return order_u64(a->key.counter, b->key.counter) ?: order_u64(b->weight, a->weight) ?:
	       strcmp(a->key.comm, b->key.comm) ?: strcmp(a->key.dso->path, b->key.dso->path) ?:
	       strcmp(a->key.symbol, b->key.symbol) ?: order_u64(a->key.dso->id, b->key.dso->id);
}

void profile_sort(struct profile *profile)
{
	dict_sort(&profile->rows, profile_compare);
}

double profile_percent(const struct profile *profile, const struct profile_row *row)
{
	uint64_t total = profile->totals[row->key.counter].weight;

	return total ? 100.0 * row->weight / total : 0;
}
