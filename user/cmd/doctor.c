// SPDX-License-Identifier: GPL-2.0
#include <sched.h>

#include "base/mem.h"
#include "base/order.h"
#include "capture/device.h"
#include "cli/option.h"
#include "render/text/doctor_bench.h"
#include "render/text/doctor_screen.h"

struct doctor {
	const char *config;
	bool bench, json;
};

static const struct option_spec doctor_options[] = {
	{ 0, "config", "FILE", "judge a kernel's .config or config.gz instead; - is stdin",
	  option_set_text, offsetof(struct doctor, config) },
	{ 0, "bench", NULL, "try the core, and measure what each hook costs, instead",
	  option_set_flag, offsetof(struct doctor, bench) },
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
	struct hook_cost costs[NR_HOOK_COSTS];
	struct apmu_watcher watcher;
	struct checkup *checkup;
	struct silicon silicon;
	struct error *err;

	if (doctor->config)
		return error_fix(error_usage("--bench measures the running board, not a file"),
				 "leave out --config");
	err = device_find_watcher(&watcher);
	if (err || watcher.pid)
		return err ?: error_fix(error_new("--bench would measure 'pmuread watch' too"),
					"stop it first; its PID is %u", watcher.pid);
	checkup = mem_zalloc(sizeof(*checkup));
	err = hook_costs_measure(costs);
	err = err ?: silicon_try(&silicon, min_u64(sched_getcpu(), APMU_MAX_CPUS - 1));
	err = err ?: checkup_board(checkup);
	if (!err)
		doctor_bench_print(stdout, doctor->json, checkup, &silicon, costs);
	checkup_free(checkup);
	free(checkup);
	return err;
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
		   "--bench takes two seconds on one CPU, which should be otherwise idle. It tries\n"
		   "each thing that is assumed of silicon, and its report is one to send in. The\n"
		   "counters may stop or not; any other \"no\" limits what can be told. A sample's\n"
		   "cost includes its interrupt, and an IRQ's is for entry and exit. A dash means\n"
		   "that this kernel has no such hook, or that it ran too seldom to be timed.\n"
		   "\n"
		   "Examples:\n"
		   "  pmuread doctor                           on the board\n"
		   "  taskset 4 pmuread doctor --bench         try CPU 2\n"
		   "  pmuread doctor --config linux/.config    on a PC, before you build anything\n",
	.run = doctor_run,
};
