// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"
#include "capture/device.h"
#include "capture/stat_backend.h"

static struct error *module_open(const struct stat_backend_request *request,
				 struct stat_backend **backend)
{
	struct apmu_count count = {};

	*backend = mem_zalloc(sizeof(**backend));
	**backend = (struct stat_backend){ &stat_backend_module_ops, *request, .source = APMU_SOURCE_PMU };
	for (size_t i = 0; i < request->nr_events; i++)
		if (request->events[i].event < APMU_EVENT_CPU_CLOCK)
			count.events[count.nr_events++] = request->events[i];
	return device_call(request->device, APMU_IOC_COUNT, &count, "set up the counters");
}

static uint64_t tally_software(const struct apmu_tally *tally, uint32_t event, bool by_task)
{
	const __u64 *usage = tally->usage;

	switch (event) {
	case APMU_EVENT_SWITCHES:
		return usage[APMU_USAGE_SWITCHES];
	case APMU_EVENT_MIGRATIONS:
		return usage[APMU_USAGE_MIGRATIONS];
	case APMU_EVENT_FAULTS:
		return usage[APMU_USAGE_MINOR_FAULTS] + usage[APMU_USAGE_MAJOR_FAULTS];
	case APMU_EVENT_MINOR_FAULTS:
		return usage[APMU_USAGE_MINOR_FAULTS];
	case APMU_EVENT_MAJOR_FAULTS:
		return usage[APMU_USAGE_MAJOR_FAULTS];
	default:
		return by_task ? usage[APMU_USAGE_RUN_NS] : tally->enabled_ns;
	}
}

static void module_add(const struct stat_backend_request *request, const struct apmu_tally *tally,
		       struct reading *reading)
{
	const struct apmu_tally_event *counted = tally->events;
	bool by_task = request->config.nr_targets;

	for (size_t i = 0; i < request->nr_events; i++, reading++) {
		const struct apmu_counter *event = &request->events[i];

		if (event->event >= APMU_EVENT_CPU_CLOCK) {
			reading->value += tally_software(tally, event->event, by_task);
			reading->enabled_ns += tally_software(tally, APMU_EVENT_TASK_CLOCK,
							      by_task);
			reading->running_ns = reading->enabled_ns;
			continue;
		}
		if (!event->cpus || event->cpus >> tally->cpu & 1) {
			reading->value += counted->value;
			reading->enabled_ns += tally->enabled_ns;
			reading->running_ns += counted->running_ns;
		}
		counted++;
	}
}

static struct error *module_read(struct stat_backend *backend, struct reading *readings)
{
	const struct stat_backend_request *request = &backend->request;

	memset(readings, 0, request->nr_events * sizeof(*readings));
	for (uint64_t left = request->cpus; left; left &= left - 1) {
		struct apmu_tally tally = {
			.cpu = __builtin_ctzll(left),
			.flags = left == request->cpus ? APMU_TALLY_SWEEP : 0,
		};
		struct error *err = device_call(request->device, APMU_IOC_TALLY, &tally,
						"read the counters");

		if (err)
			return err;
		backend->switch_source = tally.switch_source;
		backend->untracked |= !!(tally.flags & APMU_TALLY_UNTRACKED);
		module_add(request, &tally, readings);
	}
	return NULL;
}

static void module_close(struct stat_backend *backend)
{
	free(backend);
}

const struct stat_backend_ops stat_backend_module_ops = { module_open, module_read, module_close };
