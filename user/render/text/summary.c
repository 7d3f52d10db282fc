// SPDX-License-Identifier: GPL-2.0
#include "render/text/summary.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/stats/overhead.h"
#include "base/clock.h"
#include "base/mem.h"
#include "model/pmu_events.h"
#include "render/format/text.h"
#include "render/format/unit.h"

#define SUMMARY_INDENT 12
#define summary_line(out, ...) text_put_labelled(out, SUMMARY_INDENT, __VA_ARGS__)

static const char *const reasons[] = {
	[APMU_REASON_NO_PMU] = "the CPU has no PMU",
	[APMU_REASON_NO_NODE] = "the device tree has no PMU node",
	[APMU_REASON_NO_IRQ] = "a CPU has no usable PMU interrupt",
	[APMU_REASON_KERNEL_DRIVER] = "the kernel's driver owns the PMU",
	[APMU_REASON_NOT_COUNTING] = "the PMU's counters do not advance",
	[APMU_REASON_IRQ_SILENT] = "the PMU's interrupt never came; check the device tree",
	[APMU_REASON_PARAMETER] = "a module parameter says so",
	[APMU_REASON_PERF_REFUSED] = "the kernel's perf refused the event",
	[APMU_REASON_IRQ_SHARED] = "several CPUs share one PMU interrupt",
	[APMU_REASON_IRQ_BUSY] = "the PMU's interrupt is another driver's; check the device tree",
	[APMU_REASON_IRQ_STUCK] = "the PMU's interrupt is stuck; check the device tree",
};

static const char *const loss_names[APMU_NR_LOSSES] = { "samples", "irqs", "switches", "other" };

static const char *summary_reason(const struct apmu_config *config)
{
	if (!config->nr_counters || config->sample_source == APMU_SOURCE_PMU ||
	    config->sample_reason >= ARRAY_SIZE(reasons))
		return NULL;
	return reasons[config->sample_reason];
}

const char *summary_fallback(const struct apmu_config *config)
{
	static char sentence[128];
	const char *reason = summary_reason(config);

	if (!reason)
		return NULL;
	snprintf(sentence, sizeof(sentence), "samples come from %s: %s",
		 config->sample_source == APMU_SOURCE_PERF ? "perf" : "a timer", reason);
	return sentence;
}

static void summary_print_cpus(const struct setup *setup, FILE *out)
{
	uint64_t left = setup->config.cpus & setup->info.online_cpus;

	for (const char *label = "CPUs"; left; label = "") {
		uint32_t midr = setup->cpus[__builtin_ctzll(left)].midr, count = 0;

		for (int cpu = 0; cpu < APMU_MAX_CPUS; cpu++) {
			if ((left >> cpu & 1) && setup->cpus[cpu].midr == midr) {
				left &= ~(UINT64_C(1) << cpu);
				count++;
			}
		}
		summary_line(out, label, "%u x %s (MIDR %#x)", count, events_core_name(midr), midr);
	}
}

static void summary_print_system(const struct reader *reader, FILE *out)
{
	const struct model *model = reader->model;
	const struct facts *facts = &model->facts;
	uint64_t wall_ns = facts_number(facts, "time.wall_ns");
	struct unit_text iso = unit_date(wall_ns);
	char date[32] = "unknown";

	if (wall_ns >= NS_PER_S)
		snprintf(date, sizeof(date), "%.10s %.8s UTC", iso.text, strchr(iso.text, 'T') + 1);
	summary_line(out, "Recording", "%s in %s, %s%s",
		     unit_duration(model_duration_ns(model)).text,
		     unit_bytes(reader->source->bytes).text,
		     model->complete ? "complete" : "incomplete",
		     facts_number(facts, "excerpt") ? ", an excerpt" : "");
	summary_line(out, "Started", "%s, at %s on the kernel's clock", date,
		     unit_timestamp(model->start_ns).text);
	summary_line(out, "Command", "%s", facts_text(facts, "command"));
	summary_line(out, "System", "%s, Linux %s, %s", facts_text(facts, "hostname"),
		     facts_text(facts, "kernel.release"), facts_text(facts, "kernel.machine"));
	summary_print_cpus(&model->setup, out);
}

static void summary_print_samples(const struct model *model, FILE *out)
{
	const struct apmu_config *config = &model->setup.config;
	const struct counts *counts = &model->counts;

	summary_line(out, "Samples", "%s, source %s", unit_count(counts->samples).text,
		     setup_source_name(config->sample_source));
	if (summary_reason(config))
		summary_line(out, "", "because %s", summary_reason(config));
	for (uint32_t i = 0; i < config->nr_counters; i++) {
		const struct apmu_counter *counter = &config->counters[i];

		summary_line(out, "", counter->period ? "%s, every %s%s" : "%s at %s Hz%s",
			     model_counter_name(model, i),
			     unit_count(counter->period ?: counter->frequency).text,
			     config->record & APMU_RECORD_SAMPLE_STACK ? ", with stacks" : "");
	}
	if (counts->throttled)
		summary_line(out, "", "%s throttled: taken less often than was asked",
			     unit_count(counts->throttled).text);
	if (config->probe_ns)
		summary_line(out, "Probe", "%s, every %s, source %s",
			     unit_count(counts->probes).text, unit_duration(config->probe_ns).text,
			     setup_source_name(config->probe_source));
}

static void summary_print_traces(const struct model *model, FILE *out)
{
	const struct apmu_config *config = &model->setup.config;
	const struct counts *counts = &model->counts;

	summary_line(out, "IRQs", "%s entries, %s exits, source %s",
		     unit_count(counts->irq_entries).text, unit_count(counts->irq_exits).text,
		     setup_source_name(config->irq_source));
	if (config->switch_source == APMU_SOURCE_INFERRED)
		summary_line(out, "Switches", "%s seen, %s missed, source inferred",
			     unit_count(counts->switches).text,
			     unit_count(counts->switches_missed).text);
	else
		summary_line(out, "Switches", "%s, source %s", unit_count(counts->switches).text,
			     setup_source_name(config->switch_source));
	if (facts_number(&model->facts, "kernel.switches"))
		summary_line(out, "", "of %s by the kernel's own count",
			     unit_count(facts_number(&model->facts, "kernel.switches")).text);
}

static void summary_print_overhead(const struct model *model, FILE *out)
{
	struct overhead overhead;

	if (!overhead_estimate(&overhead, model))
		return;
	summary_line(out, "Overhead", "%.2f%% of the CPUs%s, estimated: hooks %s, pmuread %s",
		     overhead.percent, overhead.partial ? " or more" : "",
		     unit_duration(overhead.hooks_ns).text,
		     overhead.reader_ns ? unit_duration(overhead.reader_ns).text : "unknown");
}

static void summary_print_loss(FILE *out, uint64_t count, const char *what)
{
	if (count)
		summary_line(out, "", "%s: %s", what, unit_count(count).text);
}

void summary_print(const struct reader *reader, FILE *out)
{
	const struct model *model = reader->model;

	summary_print_system(reader, out);
	summary_print_samples(model, out);
	summary_print_traces(model, out);
	summary_print_overhead(model, out);
	summary_line(out, "Lost", "%s events", unit_count(counts_lost(&model->counts)).text);
	for (int kind = 0; kind < APMU_NR_LOSSES; kind++)
		summary_print_loss(out, model->counts.lost[kind], loss_names[kind]);
	summary_print_loss(out, facts_number(&model->facts, "lost.maps"),
			   "address spaces that could not be read");
	summary_print_loss(out, facts_number(&model->facts, "lost.irqs_unseen"),
			   "interrupts taken before their IRQ was hooked");
	summary_print_loss(out, facts_number(&model->facts, "lost.lines_stuck"),
			   "CPUs' further samples, as their PMU interrupt got stuck");
	summary_print_loss(out, facts_number(&model->facts, "lost.files"),
			   "files written over before all their names were read");
	summary_print_loss(out, reader->source->damaged_chunks, "damaged chunks, skipped");
}

static void summary_json_sources(const struct apmu_config *config, struct json *json)
{
	json_open_object(json, "sources");
	json_string(json, "samples", setup_source_name(config->sample_source));
	json_string(json, "irq", setup_source_name(config->irq_source));
	json_string(json, "switch", setup_source_name(config->switch_source));
	json_string(json, "probe", setup_source_name(config->probe_source));
	json_string(json, "reason", summary_reason(config));
	json_close(json);
}

static void summary_json_counts(const struct counts *counts, struct json *json)
{
	json_open_object(json, "counts");
	json_uint(json, "samples", counts->samples);
	json_uint(json, "irq_entries", counts->irq_entries);
	json_uint(json, "irq_exits", counts->irq_exits);
	json_uint(json, "switches", counts->switches);
	json_uint(json, "switches_missed", counts->switches_missed);
	json_uint(json, "lost", counts_lost(counts));
	json_uint(json, "throttled", counts->throttled);
	json_uint(json, "probes", counts->probes);
	json_uint(json, "bystanders", counts->bystanders);
	json_close(json);
}

static void summary_json_losses(const struct reader *reader, struct json *json)
{
	const struct model *model = reader->model;

	json_open_object(json, "losses");
	for (int kind = 0; kind < APMU_NR_LOSSES; kind++)
		json_uint(json, loss_names[kind], model->counts.lost[kind]);
	json_uint(json, "maps", facts_number(&model->facts, "lost.maps"));
	json_uint(json, "irqs_unseen", facts_number(&model->facts, "lost.irqs_unseen"));
	json_uint(json, "lines_stuck", facts_number(&model->facts, "lost.lines_stuck"));
	json_uint(json, "files", facts_number(&model->facts, "lost.files"));
	json_uint(json, "damaged_chunks", reader->source->damaged_chunks);
	json_close(json);
}

static void summary_json_overhead(const struct model *model, struct json *json)
{
	struct overhead overhead;

	if (!overhead_estimate(&overhead, model)) {
		json_null(json, "overhead");
		return;
	}
	json_open_object(json, "overhead");
	json_real(json, "estimated_percent", overhead.percent);
	json_uint(json, "hooks_ns", overhead.hooks_ns);
	json_uint(json, "reader_ns", overhead.reader_ns);
	json_bool(json, "partial", overhead.partial);
	json_close(json);
}

static void summary_json_events(const struct model *model, struct json *json)
{
	const struct apmu_config *config = &model->setup.config;

	json_open_array(json, "events");
	for (uint32_t i = 0; i < config->nr_counters; i++) {
		json_open_line(json, NULL);
		json_string(json, "name", model_counter_name(model, i));
		json_uint(json, "period", config->counters[i].period);
		json_uint(json, "frequency", config->counters[i].frequency);
		json_close(json);
	}
	json_close(json);
}

void summary_json(const struct reader *reader, FILE *out)
{
	const struct model *model = reader->model;
	struct json json = { .out = out };
	const struct fact *fact;

	json_open_object(&json, NULL);
	json_bool(&json, "complete", model->complete);
	json_uint(&json, "start_ns", model->start_ns);
	json_uint(&json, "duration_ns", model_duration_ns(model));
	json_uint(&json, "bytes", reader->source->bytes);
	summary_json_sources(&model->setup.config, &json);
	summary_json_counts(&model->counts, &json);
	summary_json_losses(reader, &json);
	summary_json_overhead(model, &json);
	summary_json_events(model, &json);
	json_open_object(&json, "facts");
	dict_for_each(fact, &model->facts.all)
		json_string(&json, fact->key, fact->value);
	json_close(&json);
	json_close(&json);
}
