// SPDX-License-Identifier: GPL-2.0
#include "analysis/doctor/doctor_diagnosis.h"

#include <string.h>

#include "analysis/doctor/doctor_wiring.h"
#include "base/mem.h"

#define PARAMETERS	"/sys/module/" APMU_DEVICE_NAME "/parameters/"
#define USUAL_HZ	4000
#define ARM11_MPCORE	0xb02

static struct shortfall *diagnosis_add(struct diagnosis *diagnosis, const char *id,
				       const char *problem, const char *cure, const char *command)
{
	struct shortfall *shortfall = array_push(&diagnosis->shortfalls);

	shortfall->id = id;
	shortfall->problem = mem_strdup(problem);
	shortfall->cure = mem_strdup(cure);
	shortfall->command = command ? mem_strdup(command) : NULL;
	return shortfall;
}

/* Puts @words in place of the %s in @text. */
static void text_fill(char **text, char *words)
{
	char *mark = strstr(*text, "%s");
	char *filled = mem_printf("%.*s%s%s", (int)(mark - *text), *text, words, mark + 2);

	free(words);
	free(*text);
	*text = filled;
}

static void diagnose_loading(struct diagnosis *diagnosis, const struct checkup *checkup)
{
	const bool *has = checkup->kernel.has;
	size_t before = diagnosis->shortfalls.count;

	if (!has[KCONFIG_MODULES])
		diagnosis_add(diagnosis, "no-modules", "The kernel cannot load modules.",
			      "Set CONFIG_MODULES=y.", NULL);
	if (!has[KCONFIG_PROC_FS])
		diagnosis_add(diagnosis, "no-proc", "pmuread needs /proc.",
			      "Set CONFIG_PROC_FS=y.", NULL);
	if (has[KCONFIG_TRIM_UNUSED_KSYMS])
		diagnosis_add(diagnosis, "trimmed",
			      "The kernel drops exports that the module needs.",
			      "Unset CONFIG_TRIM_UNUSED_KSYMS.", NULL);
	if (has[KCONFIG_MODULE_SIG_FORCE] || checkup->settings.signed_modules_only)
		diagnosis_add(diagnosis, "signed-only", "The kernel loads only signed modules.",
			      "Sign armpmu_prof.ko with the kernel's scripts/sign-file and its key.",
			      NULL);
	if (checkup->settings.modules_disabled > 0)
		diagnosis_add(diagnosis, "modules-disabled", "Loading modules has been switched off.",
			      "Reboot, and load it before the sysctl kernel.modules_disabled is set.",
			      NULL);
	if (checkup->stage == CHECKUP_NO_MODULE && diagnosis->shortfalls.count == before)
		diagnosis_add(diagnosis, "not-loaded",
			      "The module is not loaded, so nothing was tried.",
			      "Build it for this kernel with 'make module', then:",
			      "insmod " APMU_DEVICE_NAME ".ko");
}

static enum apmu_reason reason_expected(const struct checkup *checkup, const struct wiring *said)
{
	const bool *has = checkup->kernel.has;
	uint32_t part = checkup->cores[0].midr >> 4 & 0xfff;
	bool node = false;

	if (has[KCONFIG_ARM] &&
	    (!(has[KCONFIG_CPU_V7] || has[KCONFIG_CPU_V6]) || part == ARM11_MPCORE))
		return APMU_REASON_NO_PMU;
	if (wiring_is_shared(said, checkup))
		return APMU_REASON_IRQ_SHARED;
	if (has[KCONFIG_HW_PERF_EVENTS])
		return APMU_REASON_KERNEL_DRIVER;
	array_for_each(pmu, &checkup->tree.pmus)
		node |= !pmu->disabled;
	return node || checkup->stage == CHECKUP_CONFIG ? APMU_REASON_NONE : APMU_REASON_NO_NODE;
}

static void diagnose_sources(struct diagnosis *diagnosis, const struct checkup *checkup,
			     enum apmu_reason reason)
{
	const bool *has = checkup->kernel.has;

	if (checkup->stage == CHECKUP_TRIED) {
		diagnosis->samples = checkup->config.sample_source;
		diagnosis->irq = checkup->config.irq_source;
		diagnosis->switches = checkup->config.switch_source;
		diagnosis->wakes = checkup->config.record & APMU_RECORD_WAKE;
		return;
	}
	diagnosis->samples = !reason ? APMU_SOURCE_PMU :
			     reason == APMU_REASON_KERNEL_DRIVER ? APMU_SOURCE_PERF :
			     APMU_SOURCE_TIMER;
	diagnosis->wakes = has[KCONFIG_TRACEPOINTS];
	diagnosis->irq = diagnosis->wakes ? APMU_SOURCE_TRACEPOINT : APMU_SOURCE_WRAP;
	diagnosis->switches = diagnosis->wakes ? APMU_SOURCE_TRACEPOINT :
			      has[KCONFIG_ARM] ? APMU_SOURCE_NOTIFIER :
			      has[KCONFIG_PERF_EVENTS] ? APMU_SOURCE_PERF : APMU_SOURCE_INFERRED;
}

/* @how has a %s for the lines. */
static void cure_by_wiring(struct shortfall *shortfall, const struct checkup *checkup,
			   const struct wiring *right, const char *how)
{
	const char *driver = checkup->kernel.has[KCONFIG_ARM64] ? "armv8_pmu_driver_init" :
								  "armv7_pmu_driver_init";
	const char *limit = wiring_is_shared(right, checkup) ?
			    " That is shared, so it serves one CPU at a time (record -C)." : "";
	char *parameter = wiring_parameter(right);

	shortfall->node = wiring_node(right, checkup);
	free(shortfall->cure);
	if (checkup->settings.pmu_driver) {
		shortfall->cure = mem_printf("%s%s %s with initcall_blacklist=%s, and then:",
					     how, limit, !shortfall->node ? "Boot" :
					     "Add the node below to the device tree. Or boot",
					     driver);
	} else {
		shortfall->cure = mem_printf("%s%s Run this%s:", how, limit, shortfall->node ?
					     ", or add the node to the device tree" : "");
	}
	text_fill(&shortfall->cure, wiring_words(right));
	if (checkup->stage == CHECKUP_TRIED && !checkup->settings.pmu_driver)
		shortfall->command = mem_printf("echo %s >" PARAMETERS "irq", parameter);
	else
		shortfall->command = mem_printf("insmod " APMU_DEVICE_NAME ".ko irq=%s", parameter);
	free(parameter);
}

static void diagnose_wiring(struct diagnosis *diagnosis, const struct checkup *checkup,
			    const struct wiring *said, const char *id, const char *problem)
{
	struct shortfall *shortfall;
	struct wiring right;
	const char *cure = "An overflow raises nothing that Linux can see: the line may be "
			   "secure, or not wired. Ask the SoC's vendor; the timer works meanwhile.";

	if (checkup->settings.acpi)
		cure = "With ACPI only the kernel's driver finds it: set CONFIG_HW_PERF_EVENTS=y.";
	else if (!checkup->tree.gic)
		cure = "Check the node against the SoC's manual and dts/; the timer works meanwhile.";
	else if (checkup->stage != CHECKUP_TRIED)
		cure = "Load the module and run this again: it finds the interrupt by trial.";
	else if (checkup->cpus & (checkup->cpus + 1))
		cure = "Bring every CPU online and run this again: it finds the interrupt by trial.";
	shortfall = diagnosis_add(diagnosis, id, problem, cure, NULL);
	if (wiring_seen(&right, checkup)) {
		if (wiring_is_shared(&right, checkup) && wiring_equal(&right, said))
			return;
		cure_by_wiring(shortfall, checkup, &right, "A forced overflow raises %s.");
	} else if (wiring_known(&right, checkup) && !wiring_equal(&right, said)) {
		cure_by_wiring(shortfall, checkup, &right, "This SoC is known to use %s.");
	}
}

static void diagnose_shared(struct diagnosis *diagnosis, const struct checkup *checkup,
			    const struct wiring *said)
{
	const char *problem = "Several CPUs share one PMU interrupt, so a timer samples.";
	struct wiring seen;

	if (wiring_seen(&seen, checkup) && !wiring_is_shared(&seen, checkup))
		diagnose_wiring(diagnosis, checkup, said, "irq-shared", problem);
	else
		diagnosis_add(diagnosis, "irq-shared", problem,
			      "The PMU can still sample one CPU at a time:", "pmuread record -C 0");
}

static void diagnose_samples(struct diagnosis *diagnosis, const struct checkup *checkup,
			     const struct wiring *said, enum apmu_reason reason)
{
	switch (reason) {
	case APMU_REASON_NO_PMU:
		diagnosis_add(diagnosis, "no-pmu",
			      "The CPU has no PMU that the module can use, so a timer samples.",
			      "Profiles are still true, but nothing else is counted. In a virtual "
			      "machine, give the guest a PMU (QEMU: -cpu MODEL,pmu=on).", NULL);
		break;
	case APMU_REASON_NO_NODE:
		diagnose_wiring(diagnosis, checkup, said, "no-node",
				"The device tree has no enabled PMU node, so a timer samples.");
		break;
	case APMU_REASON_NO_IRQ:
		diagnose_wiring(diagnosis, checkup, said, "no-irq",
				"A CPU has no usable PMU interrupt, so a timer samples.");
		break;
	case APMU_REASON_IRQ_SILENT:
		diagnose_wiring(diagnosis, checkup, said, "irq-silent",
				"The PMU's interrupt never came, so a timer samples.");
		break;
	case APMU_REASON_IRQ_STUCK:
		diagnose_wiring(diagnosis, checkup, said, "irq-stuck",
				"The interrupt named never stops, so a timer samples.");
		break;
	case APMU_REASON_IRQ_BUSY:
		diagnose_wiring(diagnosis, checkup, said, "irq-busy",
				"The interrupt named is another driver's, so a timer samples.");
		break;
	case APMU_REASON_IRQ_SHARED:
		diagnose_shared(diagnosis, checkup, said);
		break;
	case APMU_REASON_NOT_COUNTING:
		diagnosis_add(diagnosis, "not-counting",
			      "The cycle counter does not advance, so a timer samples.",
			      "The boot firmware must allow non-invasive debug (NIDEN).", NULL);
		break;
	case APMU_REASON_PARAMETER:
		diagnosis_add(diagnosis, "timer-parameter", "The parameter 'timer' is set.",
			      "To use the PMU:", "echo N >" PARAMETERS "timer");
		break;
	case APMU_REASON_PERF_REFUSED:
	case APMU_REASON_KERNEL_DRIVER:
		if (diagnosis->samples == APMU_SOURCE_TIMER)
			diagnosis_add(diagnosis, "pmu-taken",
				      "Another driver has the PMU and lends no counter.",
				      "Stop other profilers, or apply dts/hand-over.dtso.", NULL);
		break;
	default:
		break;
	}
}

static void diagnose_hooks(struct diagnosis *diagnosis, const struct checkup *checkup)
{
	const bool *has = checkup->kernel.has;

	if (diagnosis->switches == APMU_SOURCE_INFERRED && !has[KCONFIG_TRACEPOINTS])
		diagnosis_add(diagnosis, "no-switches", "Context switches are only inferred.",
			      "Set CONFIG_PERF_EVENTS=y.", NULL);
	if (!has[KCONFIG_TRACEPOINTS])
		diagnosis_add(diagnosis, "no-tracepoints", "Wake-ups and softirqs go untimed.",
			      "Set CONFIG_ENABLE_DEFAULT_TRACERS=y.", NULL);
	else if (!diagnosis->wakes)
		diagnosis_add(diagnosis, "tracepoints-parameter",
			      "The kernel's tracepoints go unused.",
			      "To use them:", "echo Y >" PARAMETERS "tracepoints");
	if (!has[KCONFIG_KPROBES])
		diagnosis_add(diagnosis, "no-kprobes", "'pmuread probe' cannot work.",
			      "Set CONFIG_KPROBES=y.", NULL);
	if (checkup->info.kernel & APMU_KERNEL_NO_OWNERS)
		diagnosis_add(diagnosis, "no-lock-owners",
			      "This kernel's mutexes name no holder, so a wait for one has no culprit.",
			      "Set CONFIG_DEBUG_MUTEXES=y, or use Linux 4.10 or later.", NULL);
	if (checkup->info.kernel & APMU_KERNEL_OLD_RWSEMS)
		diagnosis_add(diagnosis, "no-rwsem-readers", "A wait for the readers of an rwsem has no culprit.",
			      "That needs Linux 5.3 or later.", NULL);
	if (checkup->info.kernel & APMU_KERNEL_NO_IDLE)
		diagnosis_add(diagnosis, "no-idle-workers",
			      "A kworker that sleeps interruptibly in a work item is taken to be idle.",
			      "That needs Linux 4.14 or later.", NULL);
	if (checkup->info.kernel & APMU_KERNEL_NO_IPIS)
		diagnosis_add(diagnosis, "no-ipis", "Interrupts between CPUs go unrecorded.",
			      "That needs Linux 5.10 or later.", NULL);
}

static void diagnose_settings(struct diagnosis *diagnosis, const struct checkup *checkup)
{
	const struct checkup_settings *settings = &checkup->settings;
	const bool *has = checkup->kernel.has;

	if (!has[KCONFIG_KALLSYMS])
		diagnosis_add(diagnosis, "no-kallsyms", "Recordings carry no kernel names.",
			      "Give the views --vmlinux, or set CONFIG_KALLSYMS=y.", NULL);
	if (settings->kptr_restrict > 1)
		diagnosis_add(diagnosis, "kptr-restrict", "The addresses of modules are hidden.",
			      "To match modules with their files on the PC:",
			      "sysctl -w kernel.kptr_restrict=1");
	if (diagnosis->samples == APMU_SOURCE_PERF && settings->max_sample_rate > 0 &&
	    settings->max_sample_rate < USUAL_HZ)
		diagnosis_add(diagnosis, "sample-rate", "perf throttles samples below the usual rate.",
			      "Raise its limit:", "sysctl -w kernel.perf_event_max_sample_rate=100000");
	if (!has[KCONFIG_HIGH_RES_TIMERS])
		diagnosis_add(diagnosis, "no-hrtimers", "Timers fire only at the tick.",
			      "Set CONFIG_HIGH_RES_TIMERS=y.", NULL);
	if (!strcmp(settings->clock, "jiffies"))
		diagnosis_add(diagnosis, "coarse-clock", "The clock moves only at the tick.",
			      "Enable the SoC's timer node and driver, or no duration is right.",
			      NULL);
}

static void diagnose_trial(struct diagnosis *diagnosis, const struct checkup *checkup)
{
	const struct counts *counts = &checkup->counts;

	if (!counts->samples || !counts->irq_entries || !counts->switches)
		diagnosis_add(diagnosis, "empty-trial", "A source gave no events in the trial.",
			      "See whether the kernel has logged the reason:", "dmesg");
	checkup_for_each_cpu(cpu, checkup) {
		if (!(checkup->cores[cpu].flags & APMU_CPU_EVENTS_DEAD))
			continue;
		diagnosis_add(diagnosis, "events-dead", "Cycles count, and no other event does.",
			      "If Linux runs in the Secure state, boot it non-secure, or have the "
			      "firmware raise SPNIDEN. In QEMU, use -icount.", NULL);
		break;
	}
}

static char *diagnose_wiring_words(const struct checkup *checkup, const struct wiring *said)
{
	const struct devtree *tree = &checkup->tree;
	char *text;

	if (*checkup->settings.irq_parameter)
		text = mem_strdup("%s, from the parameter 'irq'");
	else if (tree->pmus.count > 1)
		text = mem_printf("%%s, from %zu nodes", tree->pmus.count);
	else if (tree->pmus.count)
		text = mem_printf("%%s, from the node %s%s", tree->pmus.items->path,
				  tree->pmus.items->disabled ? ", which is disabled" : "");
	else
		return mem_strdup(checkup->settings.acpi ? "by ACPI" : "no PMU node");
	text_fill(&text, said->count ? wiring_words(said) :
		  mem_strdup(checkup->stage == CHECKUP_TRIED || tree->gic ?
			     "none" : "not a GIC's"));
	return text;
}

void diagnosis_make(struct diagnosis *diagnosis, const struct checkup *checkup)
{
	enum apmu_reason reason = checkup->config.sample_reason;
	struct wiring said;

	*diagnosis = (struct diagnosis){};
	wiring_said(&said, checkup);
	if (checkup->stage != CHECKUP_CONFIG)
		diagnosis->wiring = diagnose_wiring_words(checkup, &said);
	if (checkup->stage != CHECKUP_TRIED)
		reason = reason_expected(checkup, &said);
	else if (reason == APMU_REASON_IRQ_SILENT && wiring_is_shared(&said, checkup))
		reason = APMU_REASON_IRQ_SHARED;
	diagnose_sources(diagnosis, checkup, reason);

	if (checkup->stage == CHECKUP_REFUSED)
		diagnosis_add(diagnosis, "refused", checkup->refusal->cause,
			      checkup->refusal->fix ?: "see whether 'dmesg' tells more", NULL);
	else if (checkup->stage == CHECKUP_TRIED)
		diagnose_trial(diagnosis, checkup);
	else
		diagnose_loading(diagnosis, checkup);
	diagnose_samples(diagnosis, checkup, &said, reason);
	diagnose_hooks(diagnosis, checkup);
	diagnose_settings(diagnosis, checkup);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	array_for_each(shortfall, &diagnosis->shortfalls) {
		free(shortfall->problem);
		free(shortfall->cure);
		free(shortfall->command);
		free(shortfall->node);
	}
	array_free(&diagnosis->shortfalls);
	free(diagnosis->wiring);
}
