// SPDX-License-Identifier: GPL-2.0
#include "analysis/common/histogram.h"

#include <stdlib.h>

#include "base/mem.h"
#include "base/order.h"

#define STEPS	(1U << HISTOGRAM_STEP_BITS)
#define BUCKETS	(HISTOGRAM_OCTAVES * STEPS)

/* Any 32-bit duration has one of its own. */
static inline unsigned int bucket_unbounded(uint64_t ns)
{
	unsigned int shift = 63 - HISTOGRAM_STEP_BITS - __builtin_clzll(ns | STEPS);

	return shift * STEPS + (ns >> shift);
}

static unsigned int bucket_of(uint64_t ns)
{
	return min_u64(bucket_unbounded(ns), BUCKETS - 1);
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

static inline uint64_t *bucket_get(struct histogram *histogram, unsigned int bucket)
{
	uint64_t **octave = &histogram->octaves[bucket / STEPS];

	if (!*octave)
		*octave = mem_zalloc(STEPS * sizeof(**octave));
	return &(*octave)[bucket % STEPS];
}

static void histogram_sum(struct histogram *histogram, uint64_t count, uint64_t total_ns, uint64_t min_ns,
			  uint64_t max_ns)
{
	histogram->min_ns = histogram->count ? min_u64(histogram->min_ns, min_ns) : min_ns;
	histogram->max_ns = max_u64(histogram->max_ns, max_ns);
	histogram->count += count;
	histogram->total_ns += total_ns;
}

void histogram_add(struct histogram *histogram, uint64_t ns)
{
	++*bucket_get(histogram, bucket_of(ns));
	histogram_sum(histogram, 1, ns, ns, ns);
}

uint64_t histogram_add_jobs(struct histogram *histogram, const struct apmu_job *jobs, size_t count)
{
	uint64_t total_ns = 0, min_ns = UINT64_MAX, max_ns = 0;

	for (const struct apmu_job *job = jobs; job < jobs + count; job++) {
		++*bucket_get(histogram, bucket_unbounded(job->took_ns));
		total_ns += job->took_ns;
		min_ns = min_u64(min_ns, job->took_ns);
		max_ns = max_u64(max_ns, job->took_ns);
	}
	histogram_sum(histogram, count, total_ns, min_ns, max_ns);
	return max_ns;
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
