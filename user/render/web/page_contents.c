// SPDX-License-Identifier: GPL-2.0
#include "render/web/page_contents.h"

#include "analysis/stats/timeline_marks.h"
#include "model/resolve.h"

void page_contents_add(struct page_contents *contents, struct model *model,
		       const struct event *event)
{
	const struct location *location;

	if (!event_is_profile(event))
		return;
	location = resolve_sample(model, event);
	contents->samples++;
	contents->unnamed_kernel += !location->named && location->kernel;
	contents->unnamed_user += !location->named && !location->kernel;
}

static const char *page_contents_kind(const struct model *model)
{
	const struct apmu_config *config = &model->setup.config;

	if (facts_number(&model->facts, "excerpt"))
		return "excerpt";
	if (config->record & APMU_RECORD_LOCKS)
		return "locks";
	if (config->probe_ns)
		return "latency";
	if (config->nr_counters)
		return "profile";
	if (config->record & APMU_RECORD_SYSCALLS)
		return "syscalls";
	return config->record & APMU_RECORD_POINTS ? "points" : "events";
}

void page_contents_json(const struct page_contents *contents, struct json *json,
			const struct model *model)
{
	const struct setup *setup = &model->setup;

	json_open_line(json, "contents");
	json_string(json, "kind", page_contents_kind(model));
	json_bool(json, "irqs", setup->config.record & (APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT));
	json_bool(json, "tasks", timeline_sees_tasks(model));
	json_bool(json, "wakes", setup->config.record & APMU_RECORD_WAKE);
	json_bool(json, "tracepoints", setup->info.kernel & APMU_KERNEL_TRACEPOINTS);
	json_uint(json, "samples", contents->samples);
	json_bool(json, "stacks", setup->config.record & APMU_RECORD_SAMPLE_STACK);
	json_uint(json, "unnamed_user", contents->unnamed_user);
	json_uint(json, "unnamed_kernel", contents->unnamed_kernel);
	json_close(json);
}
