// SPDX-License-Identifier: GPL-2.0
/* A summary of jobs fills a histogram just as the jobs would, one by one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/common/histogram.h"
#include "base/array.h"
#include "base/order.h"

static void jobs_count_as_one_by_one(void **state)
{
	struct histogram summed = {}, single = {};
	struct apmu_job jobs[5];

	(void)state;
	/* Each summary straddles a power of two, upwards and back. The last wraps to zero. */
	for (unsigned int bit = 32; bit > 1; bit--) {
		uint32_t edge = UINT64_C(1) << bit, times[] = { edge - 1, edge, edge + edge / 3, edge - 2, edge / 4 };
		uint64_t worst_ns = 0;

		for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
			jobs[i] = (struct apmu_job){ .took_ns = times[i] };
			histogram_add(&single, times[i]);
			worst_ns = max_u64(worst_ns, times[i]);
		}
		assert_int_equal(histogram_add_jobs(&summed, jobs, ARRAY_SIZE(jobs)), worst_ns);
		assert_memory_equal(&summed, &single, offsetof(struct histogram, octaves));
	}
	for (uint64_t ns = 0; ns <= UINT32_MAX; ns += ns / 32 + 1)
		assert_int_equal(histogram_below(&summed, ns), histogram_below(&single, ns));
	histogram_free(&summed);
	histogram_free(&single);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(jobs_count_as_one_by_one) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
