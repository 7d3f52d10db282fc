// SPDX-License-Identifier: GPL-2.0
#include "base/mem.h"
#include "cmd/option.h"
#include "render/diagnosis.h"

struct doctor {
	const char *config;
	bool json;
};

static const struct option_spec doctor_options[] = {
	{ 0, "config", "FILE", "judge a kernel's .config or config.gz instead; - is stdin",
	  option_set_text, offsetof(struct doctor, config) },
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

static struct error *doctor_run(int argc, char **argv)
{
	struct doctor doctor = {};
	const struct option_group groups[] = { { doctor_options, &doctor }, {} };

	return option_parse(&doctor_command, argc, argv, groups, NULL) ?: doctor_examine(&doctor);
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what works on this board, and how to cure what does not",
	.usage = "[OPTIONS]",
	.details = "With the module loaded it records for a moment, to try each source, and if the\n"
		   "PMU's interrupt is wrong it looks for the right one. Without the module it says\n"
		   "what to expect. A shortfall does not change the exit status.\n"
		   "\n"
		   "Examples:\n"
		   "  pmuread doctor                           on the board\n"
		   "  pmuread doctor --config linux/.config    on a PC, before you build anything\n",
	.run = doctor_run,
};
