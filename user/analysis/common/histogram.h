/* SPDX-License-Identifier: GPL-2.0 */
/* Durations in fixed memory. A percentile is right to within 3%; the extremes are exact. */
#ifndef ANALYSIS_COMMON_HISTOGRAM_H
#define ANALYSIS_COMMON_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

#include "armpmu_prof.h"

/* Sixteen buckets for each power of two, up to 18 minutes. */
#define HISTOGRAM_STEP_BITS	4
#define HISTOGRAM_OCTAVES	37

/* Starts as zeroes. */
struct histogram {
	uint64_t count, total_ns, min_ns, max_ns;
	uint64_t *octaves[HISTOGRAM_OCTAVES];	/* each made when first hit */
};

void histogram_add(struct histogram *histogram, uint64_t ns);

/* Adds the time that each took, and returns the longest. There is at least one. */
uint64_t histogram_add_jobs(struct histogram *histogram, const struct apmu_job *jobs, size_t count);

void histogram_free(struct histogram *histogram);

/* @percent of the durations are at most this long. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

/* How many are shorter than @ns: exact for a power of two, else to the bucket. */
uint64_t histogram_below(const struct histogram *histogram, uint64_t ns);

#endif
