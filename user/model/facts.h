/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says of its system and its session. docs/format.md lists the keys. */
#ifndef MODEL_FACTS_H
#define MODEL_FACTS_H

#include "armpmu_prof.h"
#include "base/dict.h"
#include "base/names.h"
#include "base/order.h"
#include "stream/note.h"

#define FACTS_MAX_COUNT 65536
#define FACTS_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

struct fact {
	const char *key;
	char *value;
};

/* The facts about the session, as the module gave them. */
struct setup {
	struct apmu_info info;
	struct apmu_config config;
	struct apmu_cpu_info cpus[APMU_MAX_CPUS];
	const char *counter_names[APMU_MAX_COUNTERS];	/* as given to -e */
	const char *point_names[APMU_MAX_POINTS];	/* likewise */
	uint32_t nr_points;
	uint32_t probe_cost_ns;	/* the most that one expiry of the probe has usually taken */
	uint64_t look_ns;	/* see lateness_look_ns(); the model sets it */
};

struct facts {
	struct dict all;	/* of struct fact, in the order first given */
	struct names *names;
	bool changed;
};

void facts_init(struct facts *facts, struct names *names);
void facts_set(struct facts *facts, const char *key, const char *value);
void facts_free(struct facts *facts);

/* The key is a format, such as "idle.%u.%u.exit_us". A missing fact is "" or 0. */
const char *facts_text(const struct facts *facts, const char *key, ...) FACTS_PRINTF(2);
uint64_t facts_number(const struct facts *facts, const char *key, ...) FACTS_PRINTF(2);

void fact_send_text(const struct note_sink *sink, const char *value, const char *key, ...)
	FACTS_PRINTF(3);
void fact_send_number(const struct note_sink *sink, uint64_t value, const char *key, ...)
	FACTS_PRINTF(3);

/* From a setup to facts, and back. */
void setup_send(const struct setup *setup, const struct note_sink *sink);
void setup_load(struct setup *setup, const struct facts *facts);

/* The hooks and the probe can by themselves make a response nearly this long. */
static inline uint64_t setup_floor_ns(const struct setup *setup)
{
	return (uint64_t)APMU_PROBE_BUDGET * setup->probe_cost_ns;
}

/* The one that was asked for, or the longest that the probe's budget made it. */
static inline uint64_t setup_probe_ns(const struct setup *setup)
{
	return max_u64(setup->config.probe_ns, setup_floor_ns(setup));
}

/* "pmu", "wrap", "inferred" and so on. */
const char *setup_source_name(unsigned int source);

#endif
