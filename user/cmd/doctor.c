// SPDX-License-Identifier: GPL-2.0
#include "base/mem.h"
#include "cli/option.h"
#include "model/facts.h"
#include "recorder/hook_cost.h"
#include "render/format/table.h"
#include "render/text/doctor_screen.h"

struct doctor {
	const char *config;
	bool bench, json;
};

static const struct option_spec doctor_options[] = {
	{ 0, "config", "FILE", "judge a kernel's .config or config.gz instead; - is stdin",
	  option_set_text, offsetof(struct doctor, config) },
	{ 0, "bench", NULL, "measure what each hook costs on this board instead", option_set_flag,
	  offsetof(struct doctor, bench) },
	{ 0, "json", NULL, "print JSON", option_set_flag, offsetof(struct doctor, json) },
	{}
};

static struct error *doctor_examine(const struct doctor *doctor)
{
	struct checkup *checkup = mem_zalloc(sizeof(*checkup));
	struct diagnosis diagnosis;
	struct error *err;

	err = doctor->config ? kconfig_read(doctor->config, &checkup->kernel) :
			       checkup_board(checkup);
	if (!err) {
		diagnosis_make(&diagnosis, checkup);
		(doctor->json ? diagnosis_json : diagnosis_print)(&diagnosis, checkup, stdout);
		diagnosis_free(&diagnosis);
	}
	checkup_free(checkup);
	free(checkup);
	return err;
}

static struct error *doctor_bench(const struct doctor *doctor)
{
	static const char *const hooks[NR_HOOK_COSTS] = { "sample", "sample with stack", "irq",
						     "switch" };
	static const struct column columns[] = {
		{ "hook", "Hook", COLUMN_TEXT },
		{ "source", "Source", COLUMN_TEXT },
		{ "cost_us", "Each costs", COLUMN_DURATION },
	};
	struct table table = TABLE(columns);
	struct hook_cost costs[NR_HOOK_COSTS];
	struct error *err;

	if (doctor->config)
		return error_fix(error_usage("--bench measures the running board, not a file"),
				 "leave out --config");
	err = hook_costs_measure(costs);
	if (err)
		return err;
	for (int hook = 0; hook < NR_HOOK_COSTS; hook++) {
		table_text(&table, hooks[hook]);
		table_text(&table, setup_source_name(costs[hook].source));
		if (costs[hook].known)
			table_uint(&table, costs[hook].ns);
		else
			table_blank(&table);
	}
	table_print(&table, doctor->json ? FORMAT_JSON : FORMAT_TEXT, stdout);
	table_free(&table);
	return NULL;
}

static struct error *doctor_run(int argc, char **argv)
{
	struct doctor doctor = {};
	const struct option_group groups[] = { { doctor_options, &doctor }, {} };

	return option_parse(&doctor_command, argc, argv, groups, NULL) ?:
	       (doctor.bench ? doctor_bench : doctor_examine)(&doctor);
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what works on this board, and how to cure what does not",
	.usage = "[OPTIONS]",
	.details = "With the module loaded it records for a moment, to try each source, and if the\n"
		   "PMU's interrupt is wrong it looks for the right one. Without the module it says\n"
		   "what to expect. A shortfall does not change the exit status.\n"
		   "\n"
		   "--bench keeps one CPU busy for a second. A sample's cost includes its\n"
		   "interrupt, and an IRQ's is for entry and exit. A dash means that this kernel\n"
		   "has no such hook, or that it ran too seldom to be timed.\n"
		   "\n"
		   "Examples:\n"
		   "  pmuread doctor                           on the board\n"
		   "  taskset 4 pmuread doctor --bench         the cost on CPU 2\n"
		   "  pmuread doctor --config linux/.config    on a PC, before you build anything\n",
	.run = doctor_run,
};
