// SPDX-License-Identifier: GPL-2.0
#include "render/text/doctor_bench.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "base/version.h"
#include "model/facts.h"
#include "model/pmu_events.h"
#include "render/format/table.h"
#include "render/format/text.h"
#include "render/format/unit.h"

#define LABEL_COLUMNS	10
#define ON_TIME_NS	(20 * NS_PER_US)
#define SLOW_EXIT_NS	(100 * NS_PER_US)

static const struct column check_columns[] = {
	{ "check", NULL, COLUMN_TEXT },
	{ NULL, "Check", COLUMN_TEXT },
	{ "answer", "Answer", COLUMN_TEXT },
	{ "value", NULL, COLUMN_COUNT },
	{ "unit", NULL, COLUMN_TEXT },
	{ "found", "Found", COLUMN_TEXT },
};

static const struct column cost_columns[] = {
	{ "hook", "Hook", COLUMN_TEXT },
	{ "source", "Source", COLUMN_TEXT },
	{ "cost_us", "Each costs", COLUMN_DURATION },
};

struct check {
	const char *key, *question;
	const char *untried;	/* why; NULL if it was tried */
	bool yes;
	uint64_t value;
	const char *unit;
};

/* Frees @found. */
static void check_add(struct table *table, struct check check, char *found)
{
	table_text(table, check.key);
	table_text(table, check.question);
	table_text(table, check.untried ? "untried" : check.yes ? "yes" : "no");
	if (check.untried)
		table_blank(table);
	else
		table_uint(table, check.value);
	table_text(table, check.unit);
	table_text(table, check.untried ?: found);
	free(found);
}

static void checks_add_stop(struct table *table, const struct apmu_habits *habits, const char *key,
			    const char *question, uint32_t khz)
{
	check_add(table, (struct check){
		key, question, habits->spin_khz ? NULL : "no counters", khz < habits->spin_khz / 2,
		khz, "kHz"
	}, mem_printf("%s meanwhile", unit_frequency(khz).text));
}

static void checks_add_counters(struct table *table, const struct silicon *silicon)
{
	const struct apmu_habits *habits = &silicon->habits;

	check_add(table, (struct check){
		"cycles-count", "Cycles count", NULL, habits->spin_khz, habits->spin_khz, "kHz"
	}, mem_strdup(habits->spin_khz ? unit_frequency(habits->spin_khz).text :
					 "see 'pmuread doctor'"));
	checks_add_stop(table, habits, "stop-in-idle", "They stop in idle", habits->sleep_khz);
	checks_add_stop(table, habits, "stop-in-udelay", "They stop in udelay()", habits->delay_khz);
	check_add(table, (struct check){
		"events-count", "Events count", habits->executed ? NULL : "no such counter",
		habits->instructions >= habits->executed &&
		habits->instructions < habits->executed + habits->executed / 8,
		habits->instructions, "instructions"
	}, mem_printf("%s for a loop of %s", unit_count(habits->instructions).text,
		      unit_count(habits->executed).text));
	check_add(table, (struct check){
		"overflow-on-time", "Overflows are on time",
		silicon->source == APMU_SOURCE_TIMER ? "a timer samples" : NULL,
		silicon->overflow_late_ns < ON_TIME_NS &&
		silicon->overflows > silicon->expected_overflows * 3 / 4 &&
		silicon->overflows < silicon->expected_overflows * 5 / 4,
		silicon->overflow_late_ns, "ns"
	}, mem_printf("%u of about %u, %s late", silicon->overflows, silicon->expected_overflows,
		      unit_duration(silicon->overflow_late_ns).text));
}

static void checks_add_timers(struct table *table, const struct silicon *silicon)
{
	const char *untried = silicon->fine_timers ? NULL : "no fine timers";
	const struct apmu_habits *habits = &silicon->habits;
	uint64_t exit_ns = max_u64(silicon->sleep_late_ns, silicon->nap_late_ns) -
			   silicon->nap_late_ns;

	check_add(table, (struct check){
		"irq-at-unmask", "An IRQ comes at the unmask", untried,
		habits->prompt_unmasks == habits->unmasks, habits->prompt_unmasks, "times"
	}, mem_printf("%u times of %u", habits->prompt_unmasks, habits->unmasks));
	check_add(table, (struct check){
		"quick-idle-exit", "Idle is quick to leave", untried, exit_ns < SLOW_EXIT_NS, exit_ns,
		"ns"
	}, mem_printf("%s more after a sleep of %d ms", unit_duration(exit_ns).text,
		      SILICON_SLEEP_MS));
}

static void costs_add(struct table *table, const struct hook_cost *costs)
{
	static const char *const hooks[NR_HOOK_COSTS] = {
		"sample", "sample with stack", "irq", "switch"
	};

	for (int hook = 0; hook < NR_HOOK_COSTS; hook++) {
		table_text(table, hooks[hook]);
		table_text(table, setup_source_name(costs[hook].source));
		if (costs[hook].known)
			table_uint(table, costs[hook].ns);
		else
			table_blank(table);
	}
}

void doctor_bench_print(FILE *out, bool as_json, const struct checkup *checkup,
			const struct silicon *silicon, const struct hook_cost costs[NR_HOOK_COSTS])
{
	struct table checks = TABLE(check_columns), hooks = TABLE(cost_columns);
	uint32_t cpu = silicon->habits.cpu, midr = checkup->cores[cpu].midr;
	const char *board = checkup_board_name(checkup);
	struct json json = { .out = out };

	checks_add_counters(&checks, silicon);
	checks_add_timers(&checks, silicon);
	costs_add(&hooks, costs);
	if (as_json) {
		json_open_object(&json, NULL);
		json_string(&json, "version", PMUREAD_VERSION);
		json_string(&json, "board", board);
		json_string(&json, "kernel", checkup->system.release);
		json_uint(&json, "cpu", cpu);
		json_string(&json, "core", events_core_name(midr));
		json_hex(&json, "midr", midr);
		table_json(&checks, &json, "checks");
		table_json(&hooks, &json, "rows");
		json_close(&json);
	} else {
		text_put_labelled(out, LABEL_COLUMNS, "Board", "%s; Linux %s, %s; pmuread %s",
				  board ?: "no device tree", checkup->system.release,
				  checkup->system.machine, PMUREAD_VERSION);
		text_put_labelled(out, LABEL_COLUMNS, "Core", "CPU %u, %s, MIDR %#x; clock %s", cpu,
				  events_core_name(midr), midr, checkup->settings.clock);
		fputc('\n', out);
		table_print(&checks, FORMAT_TEXT, out);
		fputc('\n', out);
		table_print(&hooks, FORMAT_TEXT, out);
	}
	table_free(&checks);
	table_free(&hooks);
}
