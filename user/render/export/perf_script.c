// SPDX-License-Identifier: GPL-2.0
#include "render/export/perf_script.h"

#include <inttypes.h>
#include <strings.h>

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
	return resolve_space(true, event->user_stack.space ?:
				   event->type == EVENT_SAMPLE ? event->sample.space : 0);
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

unsigned int perf_script_field(const char *name)
{
	static const char names[][8] = {
		"comm", "pid", "tid", "cpu", "time", "period", "event", "ip", "sym", "symoff", "dso",
		"srcline", "trace"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(names[i], name))
			return 1U << i;
	return 0;
}

static void perf_put_location(FILE *out, struct model *model, uint64_t address,
			      const struct location *location, unsigned int fields)
{
	const char *line = fields & PERF_FIELD_SRCLINE ? resolve_line(model, location) : NULL;
	const struct dso *dso = location->dso;

	fprintf(out, "%16" PRIx64, address);
	if (fields & PERF_FIELD_SYM) {
		fputc(' ', out);
		text_put(out, dso->kind == DSO_UNKNOWN ? dso->name : location->symbol);
		if (fields & PERF_FIELD_SYMOFF && dso->kind != DSO_UNKNOWN)
			fprintf(out, "+0x%" PRIx64, location->offset);
	}
	if (fields & PERF_FIELD_DSO) {
		fputs(" (", out);
		text_put(out, dso->kind == DSO_USER ? dso->path : dso->name);
		fputc(')', out);
	}
	if (line) {
		fputs("\n  ", out);
		text_put(out, line);
	}
}

static void perf_put_chain(FILE *out, struct model *model, const struct event *event,
			   unsigned int fields)
{
	struct chain chain;

	perf_chain_build(&chain, model, event);
	fputc('\n', out);
	for (size_t i = 0; i < chain.nr_frames; i++) {
		fputc('\t', out);
		perf_put_location(out, model, chain.frames[i].position, &chain.frames[i], fields);
		fputc('\n', out);
	}
}

static size_t perf_event_columns(const struct model *model)
{
	size_t columns = 0;

	for (uint32_t i = 0; i < model->setup.config.nr_counters; i++)
		columns = max_u64(columns, text_width(model_counter_name(model, i)));
	return columns;
}

static void perf_put_origin(FILE *out, const struct event *event, unsigned int fields, bool stacks)
{
	char *comm = perf_comm(event->task->comm);

	if (fields & PERF_FIELD_COMM)
		fprintf(out, "%*s ", stacks ? 0 : PERF_COMM_COLUMNS, comm);
	free(comm);
	if (fields & PERF_FIELD_PID && fields & PERF_FIELD_TID)
		fprintf(out, "%5d/%-5d ", event->task->pid, event->task->tid);
	else if (fields & (PERF_FIELD_PID | PERF_FIELD_TID))
		fprintf(out, "%5d ", fields & PERF_FIELD_PID ? event->task->pid : event->task->tid);
	if (fields & PERF_FIELD_CPU)
		fprintf(out, "[%03u] ", event->cpu);
	if (fields & PERF_FIELD_TIME)
		fprintf(out, "%5" PRIu64 ".%06" PRIu64 ": ", event->time_ns / NS_PER_S,
			event->time_ns % NS_PER_S / NS_PER_US);
}

void perf_script_event(FILE *out, struct model *model, const struct event *event,
		       unsigned int fields)
{
	const struct apmu_config *config = &model->setup.config;
	bool hit = event->type == EVENT_HIT;
	bool stacks = fields & PERF_FIELD_IP &&
		      config->record & (hit ? APMU_RECORD_POINT_STACK : APMU_RECORD_SAMPLE_STACK);
	const char *name;

	if (!hit && (!event_is_profile(event) || event->sample.counter >= config->nr_counters))
		return;
	name = hit ? model_point_name(model, event->hit.point) :
		     model_counter_name(model, event->sample.counter);
	perf_put_origin(out, event, fields, stacks);
	if (fields & PERF_FIELD_PERIOD)
		fprintf(out, "%10u ", hit ? 1 : event->sample.weight);
	if (fields & PERF_FIELD_EVENT) {
		text_put_right(out, name, max_u64(perf_event_columns(model), text_width(name)));
		fputs(": ", out);
	}
	if (stacks) {
		perf_put_chain(out, model, event, fields);
	} else if (fields & PERF_FIELD_IP && !hit) {
		struct location location = *resolve_sample(model, event);

		fputc(' ', out);
		perf_put_location(out, model, event->sample.pc, &location, fields);
	}
	fputc('\n', out);
}
