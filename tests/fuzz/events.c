// SPDX-License-Identifier: GPL-2.0
/* A list of event names is refused as wrong usage, or gives a request that the module takes. */
#include "base/mem.h"
#include "cli/event_selector.h"
#include "model/pmu_events.h"
#include "support/fuzz.h"

/* A Cortex-A53, a Cortex-A55, and a core of another maker. */
static const struct setup board = {
	.cpus = { { .midr = 0x410fd034 }, { .midr = 0x412fd050 }, { .midr = 0x51af8014 } },
};

static void counter_check(const char *name, struct apmu_counter counter, uint64_t cpus)
{
	error_free(events_bind(name, &board, cpus, &counter));
	assert(counter.event <= APMU_EVENT_CPU_CLOCK);
	assert(counter.flags < (APMU_COUNT_NO_USER | APMU_COUNT_NO_KERNEL));
	assert(!(counter.cpus & ~cpus));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *list = mem_strndup((const char *)data, size);
	struct live_request request = {};
	struct error *err = selector_parse(&request, list);

	assert(!err || err->kind == ERROR_USAGE);
	assert(request.config.nr_counters <= APMU_MAX_COUNTERS);
	assert(request.points.count <= APMU_MAX_POINTS);
	for (size_t i = 0; i < request.config.nr_counters; i++)
		counter_check(request.counter_names[i], request.config.counters[i], 1 + size % 7);
	for (size_t i = 0; i < request.points.count; i++)
		assert(memchr(request.points.items[i].name, 0,
			      sizeof(request.points.items[i].name)));
	error_free(err);
	selector_free(&request);
	free(list);
	return 0;
}
