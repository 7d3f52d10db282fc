// SPDX-License-Identifier: GPL-2.0
#include "render/text/doctor_screen.h"

#include <inttypes.h>

#include "base/mem.h"
#include "model/pmu_events.h"
#include "render/format/json.h"
#include "render/format/text.h"

#define LABEL_COLUMNS	10
#define CURE_COLUMNS	4

#define row_put(out, ...) text_put_labelled(out, LABEL_COLUMNS, __VA_ARGS__)

static void cores_put(FILE *out, const struct checkup *checkup)
{
	const char *label = "Cores";

	for (uint64_t left = checkup->cpus; left; label = "") {
		const struct apmu_cpu_info *core = &checkup->cores[__builtin_ctzll(left)];
		const char *name = events_core_name(core->midr);
		unsigned int count = 0;

		checkup_for_each_cpu(cpu, checkup) {
			if (checkup->cores[cpu].midr == core->midr) {
				left &= ~(UINT64_C(1) << cpu);
				count++;
			}
		}
		if (checkup->stage != CHECKUP_TRIED)
			row_put(out, label, "%u x %s", count, name);
		else if (!core->pmu_version)
			row_put(out, label, "%u x %s, no usable PMU", count, name);
		else
			row_put(out, label, "%u x %s, PMU%s with a cycle counter and %u more",
				count, name, core->pmu_version == APMU_PMU_ARM11 ? "" :
				core->pmu_version == APMU_PMU_V2 ? "v2" : "v3",
				core->nr_counters);
	}
}

static void source_put(FILE *out, const struct checkup *checkup, const char *label,
		       enum apmu_source source, const char *meaning, uint64_t count)
{
	if (checkup->stage == CHECKUP_TRIED && source)
		row_put(out, label, "%s: %s; %" PRIu64 " in the trial", setup_source_name(source),
			meaning, count);
	else
		row_put(out, label, "%s%s: %s", setup_source_name(source),
			source ? " (expected)" : "", meaning);
}

static void sources_put(FILE *out, const struct diagnosis *diagnosis, const struct checkup *checkup)
{
	const struct counts *counts = &checkup->counts;

	source_put(out, checkup, "Samples", diagnosis->samples,
		   diagnosis->samples == APMU_SOURCE_PMU ? "the module drives the PMU" :
		   diagnosis->samples == APMU_SOURCE_PERF ? "through the kernel's PMU driver" :
		   "time only", counts->samples);
	source_put(out, checkup, "IRQs", diagnosis->irq,
		   diagnosis->irq == APMU_SOURCE_WRAP ? "exact, with the chip's ack" : "exact",
		   counts->irq_entries);
	source_put(out, checkup, "Switches", diagnosis->switches,
		   diagnosis->switches == APMU_SOURCE_INFERRED ? "seen at the next IRQ" : "exact",
		   counts->switches);
	source_put(out, checkup, "Wake-ups",
		   diagnosis->wakes ? APMU_SOURCE_TRACEPOINT : APMU_SOURCE_NONE,
		   diagnosis->wakes ? "exact" : "seen in samples and at IRQ exit",
		   checkup->nr_wakes);
}

static bool kernel_is_named(const struct checkup *checkup)
{
	return checkup->stage == CHECKUP_TRIED ? checkup->names_kernel :
						 checkup->kernel.has[KCONFIG_KALLSYMS];
}

/* Lines to copy: not wrapped, so that they stay as they must be typed. */
static void verbatim_put(FILE *out, const char *text)
{
	char *copy = mem_strdup(text ?: ""), *rest = copy;

	while (rest && *rest) {
		const char *line = strsep(&rest, "\n");
		size_t tabs = strspn(line, "\t");

		fprintf(out, "%*s", (int)(CURE_COLUMNS * (1 + tabs)), "");
		text_put(out, line + tabs);
		fputc('\n', out);
	}
	free(copy);
}

static void shortfalls_put(FILE *out, const struct diagnosis *diagnosis)
{
	bool options = false;

	fputs(diagnosis->shortfalls.count ? "\n" : "\nNothing to improve.\n", out);
	array_for_each(shortfall, &diagnosis->shortfalls) {
		char *text =
			mem_printf("%s%s %s", shortfall->problem,
				   strcmp(shortfall->id, "refused") ? "" : ";", shortfall->cure);

		fputs("* ", out);
		text_put_wrapped(out, text, 2, 2);
		verbatim_put(out, shortfall->command);
		verbatim_put(out, shortfall->node);
		options |= !!strstr(text, "Set CONFIG_");
		free(text);
	}
	if (options)
		fputs("The fragments in kconfig/rungs/ set each option with what it depends on.\n",
		      out);
}

void diagnosis_print(const struct diagnosis *diagnosis, const struct checkup *checkup, FILE *out)
{
	const bool *has = checkup->kernel.has;
	const char *clock = checkup->settings.clock;

	if (checkup->stage == CHECKUP_CONFIG) {
		row_put(out, "Kernel", "Linux %s%sfor %s", checkup->kernel.version,
			*checkup->kernel.version ? " " : "",
			has[KCONFIG_ARM64] ? "arm64" : "32-bit ARM");
		row_put(out, "Wiring", "in the device tree, so only the board can tell");
	} else {
		row_put(out, "Board", "%s; Linux %s, %s", checkup_board_name(checkup) ?: "no device tree",
			checkup->system.release, checkup->system.machine);
		cores_put(out, checkup);
		row_put(out, "Wiring", "%s", diagnosis->wiring);
	}
	sources_put(out, diagnosis, checkup);
	row_put(out, "Symbols", kernel_is_named(checkup) ? "the kernel names its own code" :
							    "the kernel has no names");
	row_put(out, "Clock", "%s%s%s timers", clock, *clock ? ", " : "",
		has[KCONFIG_HIGH_RES_TIMERS] ? "high-resolution" : "tick-based");
	shortfalls_put(out, diagnosis);
}

static void line_json(struct json *json, const char *key, struct apmu_line line)
{
	static const char *const kinds[] = { NULL, "ppi", "spi", "local", "other" };
	char text[24];

	if (line.kind == APMU_LINE_NONE || line.kind >= ARRAY_SIZE(kinds)) {
		json_null(json, key);
		return;
	}
	snprintf(text, sizeof(text), "%s:%u", kinds[line.kind], line.number);
	json_string(json, key, text);
}

static void cores_json(struct json *json, const struct checkup *checkup)
{
	json_open_array(json, "cores");
	checkup_for_each_cpu(cpu, checkup) {
		json_open_line(json, NULL);
		json_uint(json, "cpu", cpu);
		json_string(json, "name", events_core_name(checkup->cores[cpu].midr));
		if (checkup->stage == CHECKUP_TRIED) {
			json_bool(json, "pmu", checkup->cores[cpu].pmu_version);
			json_uint(json, "counters", checkup->cores[cpu].nr_counters);
			line_json(json, "irq", checkup->wirings[cpu].said);
			line_json(json, "irq_seen", checkup->wirings[cpu].seen);
		}
		json_close(json);
	}
	json_close(json);
}

static void trial_json(struct json *json, const struct checkup *checkup)
{
	if (checkup->stage != CHECKUP_TRIED) {
		json_null(json, "trial");
		return;
	}
	json_open_line(json, "trial");
	json_uint(json, "samples", checkup->counts.samples);
	json_uint(json, "irqs", checkup->counts.irq_entries);
	json_uint(json, "switches", checkup->counts.switches);
	json_uint(json, "wakes", checkup->nr_wakes);
	json_close(json);
}

void diagnosis_json(const struct diagnosis *diagnosis, const struct checkup *checkup, FILE *out)
{
	bool live = checkup->stage != CHECKUP_CONFIG;
	struct json json = { .out = out };

	json_open_object(&json, NULL);
	json_string(&json, "board", checkup_board_name(checkup));
	json_string(&json, "kernel", live ? checkup->system.release : checkup->kernel.version);
	json_string(&json, "arch", checkup->kernel.has[KCONFIG_ARM64] ? "arm64" : "arm");
	cores_json(&json, checkup);
	json_string(&json, "wiring", diagnosis->wiring);
	json_open_line(&json, "sources");
	json_string(&json, "samples", setup_source_name(diagnosis->samples));
	json_string(&json, "irq", setup_source_name(diagnosis->irq));
	json_string(&json, "switch", setup_source_name(diagnosis->switches));
	json_close(&json);
	trial_json(&json, checkup);
	json_bool(&json, "kernel_symbols", kernel_is_named(checkup));
	json_string(&json, "clock", live ? checkup->settings.clock : NULL);
	json_bool(&json, "high_resolution_timers", checkup->kernel.has[KCONFIG_HIGH_RES_TIMERS]);
	json_open_array(&json, "shortfalls");
	array_for_each(shortfall, &diagnosis->shortfalls) {
		json_open_object(&json, NULL);
		json_string(&json, "id", shortfall->id);
		json_string(&json, "problem", shortfall->problem);
		json_string(&json, "cure", shortfall->cure);
		json_string(&json, "command", shortfall->command);
		json_string(&json, "node", shortfall->node);
		json_close(&json);
	}
	json_close(&json);
	json_close(&json);
}
