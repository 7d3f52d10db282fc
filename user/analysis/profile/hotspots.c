// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/hotspots.h"

#include "base/order.h"

void hotspots_init(struct hotspots *hotspots)
{
	*hotspots = (struct hotspots){ .all = DICT(struct hotspot, key) };
}

void hotspots_free(struct hotspots *hotspots)
{
	struct hotspot *hotspot;

	dict_for_each(hotspot, &hotspots->all)
		dict_free(&hotspot->spots);
	dict_free(&hotspots->all);
}

void hotspots_add(struct hotspots *hotspots, const struct location *location, uint32_t weight)
{
	struct hotspot *hotspot =
		dict_get(&hotspots->all, &(struct hotspot_key){ location->dso, location->symbol });
	struct spot *spot;

	if (!hotspot->samples++)
		hotspot->spots = DICT(struct spot, position);
	spot = dict_get(&hotspot->spots, &location->position);
	spot->samples++;
	spot->weight += weight;
	hotspot->weight += weight;
	hotspots->weight += weight;
}

static int hotspot_compare(const void *left, const void *right)
{
	const struct hotspot *a = left, *b = right;

	return order_u64(b->weight, a->weight) ?: strcmp(a->key.symbol, b->key.symbol);
}

static int spot_compare(const void *left, const void *right)
{
	return order_u64(((const struct spot *)left)->position,
			 ((const struct spot *)right)->position);
}

void hotspots_sort(struct hotspots *hotspots)
{
	struct hotspot *hotspot;

	dict_sort(&hotspots->all, hotspot_compare);
	dict_for_each(hotspot, &hotspots->all)
		dict_sort(&hotspot->spots, spot_compare);
}
