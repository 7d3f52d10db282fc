// SPDX-License-Identifier: GPL-2.0
#include "model/facts.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/mem.h"

#define FACT_MAX_KEY 160

#define KEY_FORMAT(text, format) do {			\
	va_list args;					\
							\
	va_start(args, format);				\
	vsnprintf(text, sizeof(text), format, args);	\
	va_end(args);					\
} while (0)

void facts_init(struct facts *facts, struct names *names)
{
	*facts = (struct facts){ .all = DICT(struct fact, key), .names = names, .changed = true };
}

static struct fact *facts_find(const struct facts *facts, const char *key)
{
	const char *interned = names_find(facts->names, key);

	return interned ? dict_find(&facts->all, &interned) : NULL;
}

void facts_set(struct facts *facts, const char *key, const char *value)
{
	struct fact *fact;

	if (dict_count(&facts->all) >= FACTS_MAX_COUNT && !facts_find(facts, key))
		return;
	key = names_intern(facts->names, key);
	fact = dict_get(&facts->all, &key);
	free(fact->value);
	fact->value = mem_strdup(value);
	facts->changed = true;
}

void facts_free(struct facts *facts)
{
	struct fact *fact;

	dict_for_each(fact, &facts->all)
		free(fact->value);
	dict_free(&facts->all);
}

static const char *facts_value(const struct facts *facts, const char *key)
{
	const struct fact *fact = facts_find(facts, key);

	return fact ? fact->value : "";
}

const char *facts_text(const struct facts *facts, const char *key, ...)
{
	char text[FACT_MAX_KEY];

	KEY_FORMAT(text, key);
	return facts_value(facts, text);
}

uint64_t facts_number(const struct facts *facts, const char *key, ...)
{
	char text[FACT_MAX_KEY];

	KEY_FORMAT(text, key);
	return strtoull(facts_value(facts, text), NULL, 0);
}

void fact_send_text(const struct note_sink *sink, const char *value, const char *key, ...)
{
	char text[FACT_MAX_KEY];

	KEY_FORMAT(text, key);
	note_send(sink, &(struct note){ NOTE_FACT, .fact = { text, value } });
}

void fact_send_number(const struct note_sink *sink, uint64_t value, const char *key, ...)
{
	char text[FACT_MAX_KEY], digits[24];

	KEY_FORMAT(text, key);
	snprintf(digits, sizeof(digits), "%" PRIu64, value);
	fact_send_text(sink, digits, "%s", text);
}

enum field_style { FIELD_DECIMAL, FIELD_HEX, FIELD_SOURCE };

struct field {
	const char *key;
	uint16_t offset;
	uint8_t size, style;
};

#define FIELD(key, type, member, style) \
	{ key, offsetof(struct type, member), sizeof(((struct type *)0)->member), FIELD_##style }

static const struct field setup_fields[] = {
	FIELD("module.features", setup, info.features, HEX),
	FIELD("cpus.online", setup, info.online_cpus, HEX),
	FIELD("kernel.anchor", setup, info.anchor, HEX),
	FIELD("kernel.flags", setup, info.kernel, HEX),
	FIELD("kernel.tick_hz", setup, info.tick_hz, DECIMAL),
	FIELD("config.record", setup, config.record, HEX),
	FIELD("config.cpus", setup, config.cpus, HEX),
	FIELD("config.ring_bytes", setup, config.ring_bytes, DECIMAL),
	FIELD("config.rings", setup, config.nr_rings, DECIMAL),
	FIELD("config.probe_ns", setup, config.probe_ns, DECIMAL),
	FIELD("probe.cost_ns", setup, probe_cost_ns, DECIMAL),
	FIELD("config.long_wait_ns", setup, config.long_wait_ns, DECIMAL),
	FIELD("config.max_frames", setup, config.max_frames, DECIMAL),
	FIELD("config.stack_copy_bytes", setup, config.stack_copy_bytes, DECIMAL),
	FIELD("config.counters", setup, config.nr_counters, DECIMAL),
	FIELD("config.targets", setup, config.nr_targets, DECIMAL),
	FIELD("config.points", setup, nr_points, DECIMAL),
	FIELD("source.samples", setup, config.sample_source, SOURCE),
	FIELD("source.irq", setup, config.irq_source, SOURCE),
	FIELD("source.switch", setup, config.switch_source, SOURCE),
	FIELD("source.probe", setup, config.probe_source, SOURCE),
	FIELD("source.reason", setup, config.sample_reason, DECIMAL),
	{}
};

static const struct field counter_fields[] = {
	FIELD("event", apmu_counter, event, HEX),
	FIELD("flags", apmu_counter, flags, HEX),
	FIELD("cpus", apmu_counter, cpus, HEX),
	FIELD("period", apmu_counter, period, DECIMAL),
	FIELD("frequency", apmu_counter, frequency, DECIMAL),
	{}
};

static const struct field target_fields[] = {
	FIELD("id", apmu_target, id, DECIMAL),
	FIELD("flags", apmu_target, flags, HEX),
	{}
};

static const struct field cpu_fields[] = {
	FIELD("midr", apmu_cpu_info, midr, HEX),
	FIELD("pmu_version", apmu_cpu_info, pmu_version, DECIMAL),
	FIELD("counters", apmu_cpu_info, nr_counters, DECIMAL),
	FIELD("common_events", apmu_cpu_info, common_events, HEX),
	FIELD("cycles_khz", apmu_cpu_info, cycles_khz, DECIMAL),
	FIELD("flags", apmu_cpu_info, flags, HEX),
	{}
};

static const char *const source_names[] = {
	[APMU_SOURCE_NONE] = "none",
	[APMU_SOURCE_PMU] = "pmu",
	[APMU_SOURCE_PERF] = "perf",
	[APMU_SOURCE_TIMER] = "timer",
	[APMU_SOURCE_TRACEPOINT] = "tracepoint",
	[APMU_SOURCE_WRAP] = "wrap",
	[APMU_SOURCE_NOTIFIER] = "notifier",
	[APMU_SOURCE_INFERRED] = "inferred",
};

const char *setup_source_name(unsigned int source)
{
	return source < ARRAY_SIZE(source_names) ? source_names[source] : "unknown";
}

static uint64_t field_parse(const struct field *field, const char *text)
{
	if (field->style != FIELD_SOURCE)
		return strtoull(text, NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(source_names); i++)
		if (!strcmp(text, source_names[i]))
			return i;
	return *text ? UINT8_MAX : APMU_SOURCE_NONE;
}

/* The key of a field of the @index'th @group, or of the setup itself. It may be in @room. */
static const char *field_key(char *room, const struct field *field, const char *group, unsigned int index)
{
	if (!group)
		return field->key;
	snprintf(room, FACT_MAX_KEY, "%s.%u.%s", group, index, field->key);
	return room;
}

static void fields_send(const struct note_sink *sink, const struct field *field, const void *base,
			const char *group, unsigned int index)
{
	for (; field->key; field++) {
		char key[FACT_MAX_KEY], digits[24];
		uint64_t value = 0;

		memcpy(&value, (const char *)base + field->offset, field->size);
		snprintf(digits, sizeof(digits),
			 field->style == FIELD_HEX ? "%#" PRIx64 : "%" PRIu64, value);
		fact_send_text(sink,
			       field->style == FIELD_SOURCE ? setup_source_name(value) : digits,
			       "%s", field_key(key, field, group, index));
	}
}

static void fields_load(const struct facts *facts, const struct field *field, void *base,
			const char *group, unsigned int index)
{
	for (; field->key; field++) {
		char key[FACT_MAX_KEY];
		uint64_t value = field_parse(field, facts_value(facts, field_key(key, field, group, index)));

		memcpy((char *)base + field->offset, &value, field->size);
	}
}

void setup_send(const struct setup *setup, const struct note_sink *sink)
{
	const struct apmu_config *config = &setup->config;

	fields_send(sink, setup_fields, setup, NULL, 0);
	for (unsigned int i = 0; i < config->nr_counters; i++) {
		fact_send_text(sink, setup->counter_names[i] ?: "", "counter.%u.name", i);
		fields_send(sink, counter_fields, &config->counters[i], "counter", i);
	}
	for (unsigned int i = 0; i < setup->nr_points; i++)
		fact_send_text(sink, setup->point_names[i], "point.%u.name", i);
	for (unsigned int i = 0; i < config->nr_targets; i++)
		fields_send(sink, target_fields, &config->targets[i], "target", i);
	for (unsigned int i = 0; i < APMU_MAX_CPUS; i++)
		if (setup->info.online_cpus >> i & 1)
			fields_send(sink, cpu_fields, &setup->cpus[i], "cpu", i);
}

void setup_load(struct setup *setup, const struct facts *facts)
{
	struct apmu_config *config = &setup->config;

	fields_load(facts, setup_fields, setup, NULL, 0);
	if (config->nr_counters > APMU_MAX_COUNTERS)
		config->nr_counters = APMU_MAX_COUNTERS;
	if (config->nr_targets > APMU_MAX_TARGETS)
		config->nr_targets = APMU_MAX_TARGETS;
	for (unsigned int i = 0; i < APMU_MAX_COUNTERS; i++) {
		const char *name = i < config->nr_counters ? facts_text(facts, "counter.%u.name", i) : "";

		setup->counter_names[i] = names_intern(facts->names, *name ? name : "unknown");
	}
	memset(config->counters, 0, sizeof(config->counters));
	for (unsigned int i = 0; i < config->nr_counters; i++)
		fields_load(facts, counter_fields, &config->counters[i], "counter", i);
	if (setup->nr_points > APMU_MAX_POINTS)
		setup->nr_points = APMU_MAX_POINTS;
	for (unsigned int i = 0; i < setup->nr_points; i++)
		setup->point_names[i] = names_intern(facts->names,
						     facts_text(facts, "point.%u.name", i));
	for (unsigned int i = 0; i < config->nr_targets; i++)
		fields_load(facts, target_fields, &config->targets[i], "target", i);
	for (unsigned int i = 0; i < APMU_MAX_CPUS; i++) {
		setup->cpus[i].cpu = i;
		if (setup->info.online_cpus >> i & 1)
			fields_load(facts, cpu_fields, &setup->cpus[i], "cpu", i);
	}
}
