// SPDX-License-Identifier: GPL-2.0
#include "render/export/perf_script.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "render/format/text.h"

#define PERF_COMM_COLUMNS 16

static void perf_put_fact(FILE *out, const struct model *model, const char *label, const char *key)
{
	fprintf(out, "# %s : ", label);
	text_put(out, facts_text(&model->facts, "%s", key));
	fputc('\n', out);
}

static void perf_put_event(FILE *out, const struct model *model, uint32_t index)
{
	const struct apmu_counter *counter = &model->setup.config.counters[index];

	fputs("# event : name = ", out);
	text_put(out, model_counter_name(model, index));
	fprintf(out, ", { sample_period, sample_freq } = %u%s\n",
		counter->period ?: counter->frequency, counter->period ? "" : ", freq = 1");
}

void perf_script_header(FILE *out, const struct model *model)
{
	time_t start = facts_number(&model->facts, "time.wall_ns") / NS_PER_S;
	int cpus = __builtin_popcountll(model->setup.info.online_cpus);
	char date[32];

	fprintf(out, "# ========\n# captured on    : %s", ctime_r(&start, date) ?: "\n");
	perf_put_fact(out, model, "hostname", "hostname");
	perf_put_fact(out, model, "os release", "kernel.release");
	perf_put_fact(out, model, "pmuread version", "pmuread.version");
	perf_put_fact(out, model, "arch", "kernel.machine");
	fprintf(out, "# nrcpus online : %d\n", cpus);
	perf_put_fact(out, model, "cmdline", "command");
	for (uint32_t i = 0; i < model->setup.config.nr_counters; i++)
		perf_put_event(out, model, i);
	fputs("# ========\n#\n", out);
}

uint32_t perf_user_space(const struct event *event)
{
	return resolve_space(true, event->user_stack.space ?: event->sample.space);
}

void perf_chain_build(struct chain *chain, struct model *model, const struct event *event)
{
	chain_build(chain, model, event);
	for (struct location *at = chain->frames; at < chain->frames + chain->nr_frames; at++) {
		uint32_t space = at->kernel ? 0 : perf_user_space(event);
		const struct location *plain = resolve_address(model, space, at->address);

		if (plain->symbol != at->symbol || plain->dso != at->dso)
			plain = resolve_address(model, space, at->address - 1);
		*at = *plain;
	}
}

char *perf_comm(const char *comm)
{
	char *escaped = text_escape(*comm ? comm : "[unnamed]"), *safe;

	if (*escaped != '#' && *escaped != ' ')
		return escaped;
	safe = mem_printf("\\x%02x%s", *escaped, escaped + 1);
	free(escaped);
	return safe;
}

static void perf_put_location(FILE *out, uint64_t address, const struct location *location)
{
	const struct dso *dso = location->dso;

	fprintf(out, "%16" PRIx64 " ", address);
	if (dso->kind == DSO_UNKNOWN) {
		fputs("[unknown] ([unknown])\n", out);
		return;
	}
	text_put(out, location->symbol);
	fprintf(out, "+0x%" PRIx64 " (", location->offset);
	text_put(out, dso->kind == DSO_USER ? dso->path : dso->name);
	fputs(")\n", out);
}

static void perf_put_chain(FILE *out, struct model *model, const struct event *event)
{
	struct chain chain;

	perf_chain_build(&chain, model, event);
	fputc('\n', out);
	for (size_t i = 0; i < chain.nr_frames; i++) {
		fputc('\t', out);
		perf_put_location(out, chain.frames[i].position, &chain.frames[i]);
	}
	fputc('\n', out);
}

static size_t perf_event_columns(const struct model *model)
{
	size_t columns = 0;

	for (uint32_t i = 0; i < model->setup.config.nr_counters; i++)
		columns = max_u64(columns, text_width(model_counter_name(model, i)));
	return columns;
}

void perf_script_sample(FILE *out, struct model *model, const struct event *event)
{
	bool stacks = model->setup.config.record & APMU_RECORD_SAMPLE_STACK;
	char *comm;

	if (!event_is_profile(event) || event->sample.counter >= model->setup.config.nr_counters)
		return;
	comm = perf_comm(event->task->comm);
	fprintf(out, "%*s %5d [%03u] %5" PRIu64 ".%06" PRIu64 ": %10u ",
		stacks ? 0 : PERF_COMM_COLUMNS, comm, event->task->tid, event->cpu,
		event->time_ns / NS_PER_S, event->time_ns % NS_PER_S / NS_PER_US,
		event->sample.weight);
	free(comm);
	text_put_right(out, model_counter_name(model, event->sample.counter),
		       perf_event_columns(model));
	fputs(stacks ? ": " : ":  ", out);
	if (stacks)
		perf_put_chain(out, model, event);
	else
		perf_put_location(out, event->sample.pc, resolve_sample(model, event));
}
