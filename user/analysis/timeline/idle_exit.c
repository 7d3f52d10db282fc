// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/idle_exit.h"

#include "base/clock.h"
#include "base/order.h"

#define SLOW_EXIT_NS	(10 * NS_PER_US)

/* The kernel's way from the state to the handler, and the like. */
#define SLACK_NS	(30 * NS_PER_US)

uint64_t idle_state_exit_ns(const struct model *model, uint32_t cpu, int state)
{
	if (facts_number(&model->facts, "idle.%u.%d.disabled", cpu, state))
		return 0;
	return (uint32_t)facts_number(&model->facts, "idle.%u.%d.exit_us", cpu, state) * NS_PER_US;
}

int idle_deepest_state(const struct model *model, uint32_t cpu)
{
	uint64_t slowest_ns = SLOW_EXIT_NS;
	int deepest = -1;

	for (int state = 0; state < IDLE_MAX_STATES; state++) {
		uint64_t exit_ns = idle_state_exit_ns(model, cpu, state);

		if (exit_ns > slowest_ns) {
			slowest_ns = exit_ns;
			deepest = state;
		}
	}
	return deepest;
}

bool idle_state_matters(const struct model *model, uint32_t cpu, int state)
{
	const struct apmu_config *config = &model->setup.config;
	const char *end = facts_text(&model->facts, "idle.%u.%d.end_usage", cpu, state);

	return (config->probe_ns && !(config->record & APMU_RECORD_DEEP_IDLE)) || !*end ||
	       strcmp(end, facts_text(&model->facts, "idle.%u.%d.usage", cpu, state)) != 0;
}

static bool wakes_agree(struct idle_wake a, struct idle_wake b)
{
	uint64_t most_ns = max_u64(a.late_ns, b.late_ns);

	return b.late_ns && most_ns - min_u64(a.late_ns, b.late_ns) <= most_ns / 16 + SLACK_NS;
}

enum cause idle_exits_cause(const struct idle_exits *exits, const struct model *model, uint32_t cpu,
			    struct idle_wake wake)
{
	int deepest = idle_deepest_state(model, cpu);
	uint64_t stated_ns = deepest < 0 ? 0 : idle_state_exit_ns(model, cpu, deepest);
	unsigned int alike = 0, quicker = 0;

	if (stated_ns && wake.late_ns <= stated_ns + stated_ns / 4 + SLACK_NS)
		return CAUSE_IDLE_EXIT;
	for (size_t i = 0; i < min_u64(exits->count, IDLE_EXITS_KEPT); i++) {
		struct idle_wake other = exits->recent[i];

		alike += wakes_agree(wake, other);
		quicker += other.slept_ns >= wake.slept_ns - wake.slept_ns / 8 &&
			   other.late_ns < wake.late_ns / 2;
	}
	if (alike >= 3 && alike > quicker)
		return CAUSE_IDLE_EXIT;
	/* A timer that falls due once a device has begun the way out is late by any part of that. */
	if (wake.late_ns <= exits->slowest_ns)
		return CAUSE_UNKNOWN;
	/* A governor need not choose the same state each time, and its figures may be too low. */
	if (quicker >= 3 && quicker > 2 * alike && wake.late_ns > 4 * stated_ns)
		return CAUSE_FIRMWARE;
	return CAUSE_UNKNOWN;
}

enum cause idle_exits_add(struct idle_exits *exits, const struct model *model, uint32_t cpu,
			  struct idle_wake wake)
{
	enum cause cause;

	if (wake.late_ns || wake.slept_ns >= exits->telling_ns)
		exits->recent[exits->count++ % IDLE_EXITS_KEPT] = wake;
	if (!wake.late_ns)
		return CAUSE_UNKNOWN;
	exits->telling_ns = wake.slept_ns / 2;
	cause = idle_exits_cause(exits, model, cpu, wake);
	if (cause == CAUSE_IDLE_EXIT)
		exits->slowest_ns = max_u64(exits->slowest_ns, wake.late_ns);
	return cause;
}
