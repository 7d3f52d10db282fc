// SPDX-License-Identifier: GPL-2.0
#include "recorder/doctor_checkup.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/wildcard.h"
#include "capture/device.h"
#include "recorder/reader.h"

#define TRIAL_HZ	1000
#define TRIAL_STEPS	3

static void line_read(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, (int)size, file))
		*line = '\0';
	line[strcspn(line, "\n")] = '\0';
	if (file)
		fclose(file);
}

static long number_read(const char *path)
{
	char line[24];

	line_read(path, line, sizeof(line));
	return *line ? strtol(line, NULL, 10) : -1;
}

static bool path_exists(const char *path)
{
	return !access(path, F_OK);
}

static bool folder_holds(const char *path, const char *pattern)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	bool any = false;

	if (!folder)
		return false;
	while (!any && (entry = readdir(folder)))
		any = wildcard_matches(pattern, entry->d_name);
	closedir(folder);
	return any;
}

static void checkup_read_settings(struct checkup_settings *settings)
{
	char line[64];

	settings->kptr_restrict = number_read("/proc/sys/kernel/kptr_restrict");
	settings->modules_disabled = number_read("/proc/sys/kernel/modules_disabled");
	settings->max_sample_rate = number_read("/proc/sys/kernel/perf_event_max_sample_rate");
	settings->pmu_driver = folder_holds("/sys/bus/event_source/devices", "armv[678]*");
	settings->acpi = path_exists("/sys/firmware/acpi/tables");
	line_read("/sys/module/module/parameters/sig_enforce", line, sizeof(line));
	settings->signed_modules_only = *line == 'Y';
	line_read("/sys/kernel/security/lockdown", line, sizeof(line));
	settings->signed_modules_only |= *line && !strstr(line, "[none]");
	line_read("/sys/devices/system/clocksource/clocksource0/current_clocksource",
		  settings->clock, sizeof(settings->clock));
	line_read("/sys/module/" APMU_DEVICE_NAME "/parameters/irq", settings->irq_parameter,
		  sizeof(settings->irq_parameter));
}

static void checkup_read_cores(struct checkup *checkup)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	unsigned int cpu = 0;
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		const char *colon = strchr(line, ':');
		unsigned int value = colon ? strtoul(colon + 1, NULL, 0) : 0;

		if (!strncmp(line, "processor", strlen("processor")))
			cpu = value;
		if (cpu >= APMU_MAX_CPUS)
			break;
		checkup->cpus |= UINT64_C(1) << cpu;
		if (!strncmp(line, "CPU implementer", strlen("CPU implementer")))
			checkup->cores[cpu].midr |= value << 24;
		if (!strncmp(line, "CPU part", strlen("CPU part")))
			checkup->cores[cpu].midr |= value << 4;
	}
	if (file)
		fclose(file);
}

static void checkup_scan_symbols(struct kconfig *kernel)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[512];

	kernel->has[KCONFIG_KALLSYMS] = file;
	while (file && fgets(line, sizeof(line), file)) {
		kernel->has[KCONFIG_TRACEPOINTS] |= !!strstr(line, " tracepoint_probe_register\n");
		kernel->has[KCONFIG_KPROBES] |= !!strstr(line, " register_kprobe\n");
	}
	if (file)
		fclose(file);
}

/* Few boards keep their configuration, but each option leaves a trace. */
static void checkup_infer_kernel(struct checkup *checkup)
{
	struct kconfig *kernel = &checkup->kernel;
	struct timespec resolution;

	kernel->has[KCONFIG_ARM64] = checkup->system.machine[1] == 'a' ||
				     path_exists("/sys/devices/system/cpu/cpu0/regs");
	kernel->has[KCONFIG_ARM] = !kernel->has[KCONFIG_ARM64];
	kernel->has[KCONFIG_CPU_V6] = strcmp(checkup->system.machine, "armv6") >= 0;
	kernel->has[KCONFIG_CPU_V7] = strcmp(checkup->system.machine, "armv7") >= 0;
	kernel->has[KCONFIG_PROC_FS] = true;
	kernel->has[KCONFIG_MODULES] = path_exists("/proc/modules");
	kernel->has[KCONFIG_PERF_EVENTS] = path_exists("/sys/bus/event_source");
	kernel->has[KCONFIG_HW_PERF_EVENTS] = checkup->settings.pmu_driver;
	kernel->has[KCONFIG_HIGH_RES_TIMERS] = !clock_getres(CLOCK_MONOTONIC, &resolution) &&
					       resolution.tv_nsec == 1;
	if (checkup->stage != CHECKUP_TRIED) {
		checkup_scan_symbols(kernel);
		return;
	}
	kernel->has[KCONFIG_TRACEPOINTS] = checkup->info.kernel & APMU_KERNEL_TRACEPOINTS;
	kernel->has[KCONFIG_KPROBES] = checkup->info.kernel & APMU_KERNEL_KPROBES;
	kernel->has[KCONFIG_KALLSYMS] = checkup->info.kernel & APMU_KERNEL_KALLSYMS;
}

/* Cycles to sample, and sleeps that take an interrupt, a wake-up and a switch. */
static void checkup_keep_busy(void)
{
	for (int step = 0; step < TRIAL_STEPS; step++) {
		uint64_t end_ns = clock_now_ns() + CHECKUP_TRIAL_MS * NS_PER_MS / (TRIAL_STEPS + 1);

		while (clock_now_ns() < end_ns)
			;
		usleep(1000);
	}
}

static struct error *checkup_record(struct checkup *checkup)
{
	const struct live_request request = {
		.config = {
			.record = APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT |
				  APMU_RECORD_SWITCH | APMU_RECORD_WAKE,
			.nr_counters = 1,
			.counters = { { .event = APMU_EVENT_CYCLES, .frequency = TRIAL_HZ } },
		},
		.counter_names = { "cycles" },
		.duration_ns = CHECKUP_TRIAL_MS * NS_PER_MS,
	};
	struct reader *reader;
	struct error *err = reader_open_live(&request, &reader);
	const struct event *event;

	if (err)
		return err;
	checkup_keep_busy();
	while ((event = reader_next(reader)))
		checkup->nr_wakes += event->type == EVENT_WAKE;
	checkup->info = reader->model->setup.info;
	checkup->config = reader->model->setup.config;
	checkup->counts = reader->model->counts;
	checkup->cpus = checkup->config.cpus;
	memcpy(checkup->cores, reader->model->setup.cpus, sizeof(checkup->cores));
	return reader_close(reader);
}

static bool reason_is_wiring(uint32_t reason)
{
	return reason == APMU_REASON_NO_NODE || reason == APMU_REASON_NO_IRQ ||
	       reason == APMU_REASON_IRQ_SILENT || reason == APMU_REASON_IRQ_SHARED ||
	       reason == APMU_REASON_IRQ_BUSY || reason == APMU_REASON_IRQ_STUCK;
}

static struct error *checkup_ask(struct checkup *checkup)
{
	struct apmu_symbol symbol = { .address = checkup->info.anchor };
	struct error *err;
	int fd;

	err = device_open(&fd);
	if (err)
		return err;
	checkup->names_kernel = !device_ioctl(fd, APMU_IOC_SYMBOL, &symbol);
	checkup_for_each_cpu(cpu, checkup) {
		struct apmu_wiring *wiring = &checkup->wirings[cpu];

		wiring->cpu = cpu;
		/* The search needs the PMU to itself. */
		if (reason_is_wiring(checkup->config.sample_reason) &&
		    !(checkup->config.record & APMU_RECORD_SHARED))
			wiring->flags = APMU_WIRING_SEARCH;
		err = err ?: device_call(fd, APMU_IOC_WIRING, wiring, "ask for the PMU's wiring");
	}
	close(fd);
	return err;
}

struct error *checkup_board(struct checkup *checkup)
{
	const char *machine = checkup->system.machine;

	uname(&checkup->system);
	if (strncmp(machine, "arm", 3) != 0 && strncmp(machine, "aarch64", 7) != 0)
		return error_fix(error_new("this machine is %s, not an ARM board", machine),
				 "run it on the board, or give --config the board's .config");
	checkup_read_settings(&checkup->settings);
	checkup_read_cores(checkup);
	if (!checkup->cpus || !path_exists("/sys/devices"))
		return error_fix(error_new("/proc or /sys is not mounted"),
				 "mount -t proc none /proc; mount -t sysfs none /sys");
	devtree_read(&checkup->tree);
	checkup->refusal = checkup_record(checkup) ?: checkup_ask(checkup);
	if (!checkup->refusal)
		checkup->stage = CHECKUP_TRIED;
	else if (path_exists("/sys/module/" APMU_DEVICE_NAME))
		checkup->stage = CHECKUP_REFUSED;
	else
		checkup->stage = CHECKUP_NO_MODULE;
	checkup_infer_kernel(checkup);
	return NULL;
}

const char *checkup_board_name(const struct checkup *checkup)
{
	const struct devtree *tree = &checkup->tree;

	return tree->model ?: tree->compatibles.count ? tree->compatibles.items[0] : NULL;
}

void checkup_free(struct checkup *checkup)
{
	devtree_free(&checkup->tree);
	error_free(checkup->refusal);
}
