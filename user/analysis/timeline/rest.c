// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/rest.h"

#include "base/order.h"

static struct rest_place rest_place(const struct rest *rest, uint32_t key, enum site_kind kind)
{
	for (size_t i = 0; i < REST_PLACES; i++)
		if (rest->places[i].key == key && rest->places[i].kind == kind)
			return rest->places[i];
	return (struct rest_place){ .key = key, .kind = kind };
}

static bool place_is_timed(const struct rest_place *place)
{
	return place->kind >= SITE_DELAY;
}

static uint32_t place_jobs(const struct rest_place *place)
{
	return place->visits - place->replies - place->unknowns - place->doubts;
}

/* A reply may pass for a job while the server's own rest is being learnt, and after a loss. */
static bool place_has_only_replies(const struct rest_place *place)
{
	uint32_t mistaken = min_u64(place->replies / 4, REST_SETTLED - 1) + place->replies / 64;

	return place_jobs(place) <= mistaken && place->replies > 2 * place->doubts;
}

/* A task rests for longer than it pauses, and more likely for input than for a time. */
static uint64_t place_weight(const struct rest_place *place)
{
	return place->ns * (place->kind == SITE_DELAY ? 1 : place->kind == SITE_DEADLINE ? 2 : 3);
}

/* The likeliest rest besides @place, among those with @visits; or NULL. */
static const struct rest_place *rest_elsewhere(const struct rest *rest,
					       const struct rest_place *place, uint32_t visits)
{
	const struct rest_place *best = NULL;

	for (const struct rest_place *other = rest->places; other < rest->places + REST_PLACES;
	     other++)
		if (other->key != place->key && other->kind >= SITE_INPUT &&
		    other->visits - other->replies >= visits &&
		    (!best || place_weight(other) > place_weight(best)))
			best = other;
	return best;
}

bool rest_expects(const struct rest *rest, uint32_t key, enum site_kind kind)
{
	const struct rest_place place = rest_place(rest, key, kind);
	const struct rest_place *other = rest_elsewhere(rest, &place, REST_SETTLED);

	if (kind == SITE_BUSY)
		return false;
	if (kind == SITE_DRIVER)
		return place.visits >= REST_SETTLED && !rest_elsewhere(rest, &place, 1);
	if (!other)
		return true;
	if (!place_is_timed(&place))
		return !place_has_only_replies(&place);
	/* The other may be where each period's reply is awaited, and have settled one visit sooner. */
	if (kind == SITE_DEADLINE && (place_has_only_replies(other) ||
				      (place.visits < REST_SETTLED && other->visits <= place.visits + 1)))
		return true;
	/* A schedule may have several deadlines in each round. */
	if (place_is_timed(other) &&
	    other->visits < REST_SETTLED + (kind == SITE_DEADLINE ? 2 * place.visits : place.visits / 3))
		return true;
	return place.visits >= REST_SETTLED && place_weight(&place) > place_weight(other);
}

/* A sleep whose end was not seen is like those before it. A periodic task's is a wait for a reply. */
static bool rest_expects_reply(const struct rest *rest, const struct rest_place *place)
{
	const struct rest_place *other = rest_elsewhere(rest, place, REST_SETTLED);

	if (place->visits > place->unknowns)
		return place_has_only_replies(place);
	return other && other->kind == SITE_DEADLINE && place->visits <= other->visits + 1;
}

bool rest_learn(struct rest *rest, uint32_t key, enum site_kind kind, uint64_t ns, enum rest_end end)
{
	struct rest_place place = rest_place(rest, key, kind), *slot = rest->places;
	bool rested = rest_expects(rest, key, kind);

	if (kind == SITE_BUSY)
		return false;
	if (end == REST_END_UNKNOWN && rest_expects_reply(rest, &place))
		end = REST_END_REPLY;
	place.visits++;
	place.replies += end == REST_END_REPLY && kind == SITE_INPUT;
	place.doubts += end == REST_END_PROBABLY_OTHER;
	place.unknowns += end == REST_END_UNKNOWN;
	place.ns += ns;
	if (end == REST_END_REPLY && rest_is_unusual(rest, key, kind))
		rested = false;
	else if (kind == SITE_INPUT)
		rested = end == REST_END_OTHER || !place_has_only_replies(&place) ||
			 !rest_elsewhere(rest, &place, REST_SETTLED);
	for (size_t i = 0; i < REST_PLACES; i++) {
		if (rest->places[i].key == key && rest->places[i].kind == kind) {
			slot = &rest->places[i];
			break;
		}
		if (rest->places[i].visits < slot->visits)
			slot = &rest->places[i];
	}
	*slot = place;
	return rested;
}

void rest_repeat(struct rest *rest, uint32_t key, enum site_kind kind, uint64_t ns, uint32_t count)
{
	rest_learn(rest, key, kind, ns, REST_END_OTHER);
	for (struct rest_place *place = rest->places; place < rest->places + REST_PLACES; place++)
		if (place->visits && place->key == key && place->kind == kind)
			place->visits += count - 1;
}

bool rest_is_unusual(const struct rest *rest, uint32_t key, enum site_kind kind)
{
	const struct rest_place place = rest_place(rest, key, kind);
	const struct rest_place *other = rest_elsewhere(rest, &place, REST_SETTLED);

	return kind == SITE_INPUT && other && 2 * place.visits < other->visits;
}

bool rest_is_mixed(const struct rest *rest)
{
	for (const struct rest_place *place = rest->places; place < rest->places + REST_PLACES; place++)
		if (place->replies >= REST_SETTLED && place_jobs(place) >= REST_SETTLED &&
		    !place_has_only_replies(place))
			return true;
	return false;
}

void rest_add_job(struct rest *rest, uint64_t run_ns)
{
	rest->runs_ns[rest->nr_jobs++ % REST_JOBS] = min_u64(run_ns, UINT32_MAX);
}

/* The median; of two in the middle, the lower. */
uint64_t rest_usual_ns(const struct rest *rest)
{
	size_t count = min_u64(rest->nr_jobs, REST_JOBS);
	uint64_t usual_ns = UINT64_MAX;

	for (size_t i = 0; i < count; i++) {
		size_t within = 0;

		for (size_t j = 0; j < count; j++)
			within += rest->runs_ns[j] <= rest->runs_ns[i];
		if (2 * within >= count)
			usual_ns = min_u64(usual_ns, rest->runs_ns[i]);
	}
	return usual_ns;
}
