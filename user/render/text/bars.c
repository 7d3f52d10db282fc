// SPDX-License-Identifier: GPL-2.0
#include "render/text/bars.h"

#include "base/order.h"
#include "render/format/unit.h"

#define BAR_COLUMNS	48
#define LONGEST_NS	(1ULL << 62)

/* The upper end of the first bucket in use. */
static uint64_t bars_first(const struct histogram *histogram)
{
	uint64_t end_ns = 1;

	while (end_ns <= histogram->min_ns && end_ns < LONGEST_NS)
		end_ns *= 2;
	return end_ns;
}

#define for_each_bar(end_ns, histogram)							\
	for (uint64_t end_ns = bars_first(histogram);					\
	     (histogram)->count && end_ns / 2 <= (histogram)->max_ns && end_ns <= LONGEST_NS;	\
	     end_ns *= 2)

static uint64_t bars_count(const struct histogram *histogram, uint64_t end_ns)
{
	return histogram_below(histogram, end_ns) - histogram_below(histogram, end_ns / 2);
}

void bars_print(FILE *out, const struct histogram *histogram)
{
	uint64_t most = 1;

	for_each_bar(end_ns, histogram)
		most = max_u64(most, bars_count(histogram, end_ns));
	for_each_bar(end_ns, histogram) {
		uint64_t count = bars_count(histogram, end_ns);

		fprintf(out, "  < %9s %13s%s", unit_duration(end_ns).text, unit_count(count).text,
			count ? "  " : "");
		/* Rounded up: the rare ones matter most. */
		for (uint64_t i = 0; i < (count * BAR_COLUMNS + most - 1) / most; i++)
			fputc('#', out);
		fputc('\n', out);
	}
}

void bars_json(struct json *json, const char *key, const struct histogram *histogram)
{
	json_open_array(json, key);
	for_each_bar(end_ns, histogram) {
		json_open_line(json, NULL);
		json_us(json, "below_us", end_ns);
		json_uint(json, "count", bars_count(histogram, end_ns));
		json_close(json);
	}
	json_close(json);
}
