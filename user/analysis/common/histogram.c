// SPDX-License-Identifier: GPL-2.0
#include "analysis/common/histogram.h"

#include <stdlib.h>

#include "base/mem.h"
#include "base/order.h"

#define STEPS	(1U << HISTOGRAM_STEP_BITS)
#define BUCKETS	(HISTOGRAM_OCTAVES * STEPS)

static unsigned int bucket_of(uint64_t ns)
{
	unsigned int shift;

	if (ns < STEPS)
		return ns;
	shift = 63 - __builtin_clzll(ns) - HISTOGRAM_STEP_BITS;
	return min_u64((uint64_t)shift * STEPS + (ns >> shift), BUCKETS - 1);
}

static uint64_t bucket_start(unsigned int bucket)
{
	return bucket < STEPS ? bucket : (uint64_t)(STEPS + bucket % STEPS) << (bucket / STEPS - 1);
}

static uint64_t bucket_count(const struct histogram *histogram, unsigned int bucket)
{
	const uint64_t *octave = histogram->octaves[bucket / STEPS];

	return octave ? octave[bucket % STEPS] : 0;
}

void histogram_add(struct histogram *histogram, uint64_t ns)
{
	unsigned int bucket = bucket_of(ns);
	uint64_t **octave = &histogram->octaves[bucket / STEPS];

	if (!*octave)
		*octave = mem_zalloc(STEPS * sizeof(**octave));
	(*octave)[bucket % STEPS]++;
	histogram->min_ns = histogram->count++ ? min_u64(histogram->min_ns, ns) : ns;
	histogram->max_ns = max_u64(histogram->max_ns, ns);
	histogram->total_ns += ns;
}

void histogram_free(struct histogram *histogram)
{
	for (unsigned int i = 0; i < HISTOGRAM_OCTAVES; i++)
		free(histogram->octaves[i]);
	*histogram = (struct histogram){};
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t rank = (histogram->count * percent + 99) / 100, seen = 0, middle;
	unsigned int bucket;

	if (rank >= histogram->count)
		return histogram->max_ns;
	for (bucket = 0; (seen += bucket_count(histogram, bucket)) < rank; bucket++)
		;
	middle = (bucket_start(bucket) + bucket_start(bucket + 1)) / 2;
	return max_u64(histogram->min_ns, min_u64(middle, histogram->max_ns));
}

uint64_t histogram_below(const struct histogram *histogram, uint64_t ns)
{
	unsigned int end = bucket_of(ns);
	uint64_t count = 0;

	if (ns > histogram->max_ns)
		return histogram->count;
	for (unsigned int bucket = 0; bucket < end; bucket++)
		count += bucket_count(histogram, bucket);
	return count;
}
