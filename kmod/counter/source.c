// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "base/config.h"
#include "base/state.h"
#include "counter/perf.h"
#include "counter/pmu.h"
#include "counter/proof.h"
#include "counter/source.h"

/* The counters that either reader asked for, the probe, the sightings, and the two behind APMU_RECORD_COUNTS. */
#define MAX_SAMPLERS	(APMU_MAX_COUNTERS + 4)

#define SIGHTINGS_HZ	4000

struct source_cpu {
	unsigned int nr_samplers;
	u8 nr_counters;		/* of the reader that is adding them */
	bool tapped;
	struct apmu_sampler *cycles;
	struct apmu_sampler *instructions;
	struct apmu_sampler samplers[MAX_SAMPLERS];
};

static DEFINE_PER_CPU(struct source_cpu *, source_cpus);
static DEFINE_PER_CPU(struct apmu_proof, proofs);

/* Counters that can be read, even if they cannot interrupt; or NULL. */
static const struct apmu_sampler_ops *hardware;

static bool timer;
module_param(timer, bool, 0644);
MODULE_PARM_DESC(timer, "Sample on a timer and leave the PMU alone (default: N)");

/* Context: a worker on the CPU, as are the next two. */
static long source_prove_counting(void *unused)
{
	return apmu_proof_counting(hardware, this_cpu_ptr(&proofs));
}

static long source_prove_interrupt(void *unused)
{
	return apmu_proof_interrupt(hardware);
}

static long source_try_habits(void *habits)
{
	apmu_proof_habits(hardware, habits);
	return 0;
}

int apmu_source_habits(struct apmu_habits *habits)
{
	int err = -ENXIO;

	if (!apmu_session_is(APMU_SESSION_READY))
		return -EINVAL;
	cpus_read_lock();
	if (apmu_cpu_in(habits->cpu, apmu_config.cpus) && cpu_online(habits->cpu))
		err = work_on_cpu(habits->cpu, source_try_habits, habits);
	cpus_read_unlock();
	return err;
}

static bool source_events_count(void)
{
	unsigned int cpu;

	apmu_for_each_cpu(cpu)
		if (!per_cpu(proofs, cpu).events_count)
			return false;
	return true;
}

static enum apmu_reason source_prove(long (*proof)(void *))
{
	enum apmu_reason reason = APMU_REASON_NONE;
	unsigned int cpu;

	cpus_read_lock();
	apmu_for_each_cpu(cpu)
		if (!reason && cpu_online(cpu))
			reason = work_on_cpu(cpu, proof, NULL);
	cpus_read_unlock();
	return reason;
}

/* Finds counters that count. Never shares the registers with the kernel's driver. */
static enum apmu_reason source_find_counters(void)
{
	enum apmu_reason reason;

	if (READ_ONCE(timer))
		return APMU_REASON_PARAMETER;
	if (apmu_perf_has_pmu()) {
		hardware = &apmu_perf_ops;
	} else {
		reason = apmu_pmu_claim();
		if (reason)
			return reason;
		hardware = &apmu_pmu_ops;
	}
	reason = source_prove(source_prove_counting);
	apmu_pmu_pause_in_firmware(source_events_count());
	if (reason)
		hardware = NULL;
	return reason;
}

static void source_choose_samples(struct apmu_config *config)
{
	enum apmu_reason reason = source_find_counters();

	if (!reason && hardware == &apmu_pmu_ops)
		reason = apmu_pmu_irq_problem();
	if (!reason)
		reason = source_prove(source_prove_interrupt);
	if (apmu_pmu_stuck_lines())
		reason = APMU_REASON_IRQ_STUCK;

	config->sample_reason = reason;
	if (reason) {
		config->sample_source = APMU_SOURCE_TIMER;
	} else if (hardware == &apmu_pmu_ops) {
		config->sample_source = APMU_SOURCE_PMU;
	} else {
		config->sample_source = APMU_SOURCE_PERF;
		config->sample_reason = APMU_REASON_KERNEL_DRIVER;
	}
}

static struct apmu_sampler *source_add(unsigned int cpu, const struct apmu_sampler_ops *ops,
				       const struct apmu_counter *counter, u16 index)
{
	struct source_cpu *source = per_cpu(source_cpus, cpu);
	struct apmu_sampler *sampler = &source->samplers[source->nr_samplers++];

	*sampler = (struct apmu_sampler){
		.ops = ops, .nr_counters = source->nr_counters, .of_tap = source->tapped,
	};
	apmu_sampler_init(sampler, counter, index, per_cpu(proofs, cpu).cycles_khz);
	return sampler;
}

static int source_add_counter(unsigned int cpu, const struct apmu_config *config, u16 index)
{
	const struct apmu_counter *counter = &config->counters[index];
	bool unfiltered = counter->flags && !apmu_pmu_can_filter();
	bool timer_only = config->sample_source == APMU_SOURCE_TIMER;

	if (counter->cpus && !apmu_cpu_in(cpu, counter->cpus))
		return 0;
	if (counter->event == APMU_EVENT_CPU_CLOCK ||
	    ((timer_only || unfiltered) && counter->event == APMU_EVENT_CYCLES))
		source_add(cpu, &apmu_timer_ops, counter, index);
	else if (!timer_only && !unfiltered)
		source_add(cpu, hardware, counter, index);
	else
		return timer_only ? -ENOENT : -EDOM;
	return 0;
}

/* Those that must overflow on time come first, and so get the cycle counter. */
static void source_add_latency(unsigned int cpu)
{
	struct source_cpu *source = per_cpu(source_cpus, cpu);
	struct apmu_counter counter = { .event = APMU_EVENT_CYCLES };

	if (apmu_config.probe_ns && apmu_config.probe_source != APMU_SOURCE_TIMER) {
		counter.frequency = NSEC_PER_SEC / apmu_config.probe_ns;
		source_add(cpu, hardware, &counter, APMU_SAMPLE_PROBE);
		counter.frequency = 0;
	}
	if (apmu_config.record & APMU_RECORD_COUNTS) {
		source->cycles = source_add(cpu, hardware, &counter, 0);
		counter.event = APMU_EVENT_INSTRUCTIONS;
		source->instructions = source_add(cpu, hardware, &counter, 0);
	}
}

static void source_add_sightings(unsigned int cpu)
{
	const struct apmu_counter counter = {
		.event = APMU_EVENT_CYCLES, .frequency = SIGHTINGS_HZ,
	};
	bool by_timer = apmu_timer_is_fine() || apmu_config.sample_source != APMU_SOURCE_PMU;

	if (apmu_config.record & APMU_RECORD_SIGHTINGS)
		source_add(cpu, by_timer ? &apmu_timer_ops : hardware, &counter,
			   APMU_SAMPLER_SIGHTINGS);
}

static bool source_fits(unsigned int cpu)
{
	struct source_cpu *source = per_cpu(source_cpus, cpu);
	struct apmu_cpu_info info = { .cpu = cpu };
	unsigned int i, nr_hardware = 0;
	bool cycle_counter = false;

	for (i = 0; i < source->nr_samplers; i++) {
		nr_hardware += source->samplers[i].ops != &apmu_timer_ops;
		cycle_counter |= source->samplers[i].event == APMU_EVENT_CYCLES;
	}
	return apmu_source_cpu_info(&info) || nr_hardware <= info.nr_counters + cycle_counter;
}

static int source_add_all(unsigned int cpu, const struct apmu_config *config)
{
	struct source_cpu *source = per_cpu(source_cpus, cpu);
	unsigned int i;
	int err;

	source->nr_counters = config->nr_counters;
	source->tapped = config != &apmu_config;
	for (i = 0; i < config->nr_counters; i++) {
		err = source_add_counter(cpu, config, i);
		if (err)
			return err;
	}
	if (!source->tapped) {
		source_add_sightings(cpu);
		source_add_latency(cpu);
	}
	return source_fits(cpu) ? 0 : -ENOSPC;
}

static bool source_samples_events(const struct apmu_config *config)
{
	unsigned int i;

	for (i = 0; i < config->nr_counters; i++)
		if (config->counters[i].event != APMU_EVENT_CPU_CLOCK)
			return true;
	return false;
}

static bool source_needs_hardware(void)
{
	if (source_samples_events(&apmu_config) || apmu_config.record & (APMU_RECORD_COUNTS | APMU_RECORD_TALLY))
		return true;
	return !apmu_timer_is_fine() &&
	       (apmu_config.probe_ns || apmu_config.record & APMU_RECORD_SIGHTINGS);
}

/* A timer knows its due time exactly. Without a fine one, cycles must do. */
static void source_choose_probe(struct apmu_config *config)
{
	config->probe_source = APMU_SOURCE_NONE;
	if (!config->probe_ns)
		return;
	config->probe_source = apmu_timer_is_fine() ? APMU_SOURCE_TIMER : config->sample_source;
	if (config->probe_source == APMU_SOURCE_TIMER)
		config->probe_ns = max(config->probe_ns, hrtimer_resolution);
}

bool apmu_source_owns_pmu(void)
{
	return hardware == &apmu_pmu_ops;
}

void apmu_source_choose(struct apmu_config *config)
{
	config->sample_source = APMU_SOURCE_TIMER;
	config->sample_reason = APMU_REASON_NONE;
	if (source_needs_hardware())
		source_choose_samples(config);
	if (!hardware)
		config->record &= ~APMU_RECORD_COUNTS;
	if (hardware && !apmu_source_owns_pmu())
		config->record &= ~APMU_RECORD_TALLY;
	source_choose_probe(config);
	if (!config->nr_counters && config->sample_source == APMU_SOURCE_TIMER)
		config->sample_source = APMU_SOURCE_NONE;
}

int apmu_source_setup(void)
{
	unsigned int cpu;
	int err;

	apmu_for_each_cpu(cpu) {
		per_cpu(source_cpus, cpu) = kzalloc(sizeof(struct source_cpu), GFP_KERNEL);
		err = per_cpu(source_cpus, cpu) ? source_add_all(cpu, &apmu_config) : -ENOMEM;
		if (err)
			return err;
	}
	return 0;
}

void apmu_source_release(void)
{
	unsigned int cpu;

	apmu_pmu_release();
	apmu_pmu_pause_in_firmware(false);
	hardware = NULL;
	apmu_for_each_cpu(cpu) {
		kfree(per_cpu(source_cpus, cpu));
		per_cpu(source_cpus, cpu) = NULL;
		per_cpu(proofs, cpu) = (struct apmu_proof){};
	}
}

int apmu_source_cpu_start(void)
{
	struct source_cpu *source = this_cpu_read(source_cpus);
	unsigned int i;
	int err;

	for (i = 0; i < source->nr_samplers; i++) {
		struct apmu_sampler *sampler = &source->samplers[i];

		err = sampler->started ? 0 : sampler->ops->start(sampler);
		if (err)
			return err;
		WRITE_ONCE(sampler->started, true);
	}
	return 0;
}

static long source_start_tap(void *unused)
{
	return apmu_source_cpu_start();
}

/* With @tap_only, the owner's samplers go on. */
static long source_stop(void *tap_only)
{
	struct source_cpu *source = this_cpu_read(source_cpus);
	unsigned int i;

	for (i = 0; i < source->nr_samplers; i++) {
		struct apmu_sampler *sampler = &source->samplers[i];

		if (!sampler->started || (tap_only && !sampler->of_tap))
			continue;
		WRITE_ONCE(sampler->started, false);
		sampler->ops->stop(sampler);
	}
	return 0;
}

void apmu_source_cpu_stop(void)
{
	source_stop(NULL);
}

/* The owner has the cycle counter, so even cycles need one that counts events. */
int apmu_source_tap(struct apmu_config *config)
{
	unsigned int cpu;
	int err = 0;

	config->sample_source = apmu_config.sample_source;
	config->sample_reason = apmu_config.sample_reason;
	if (!config->nr_counters)
		return 0;
	if (!source_samples_events(config))
		config->sample_reason = APMU_REASON_NONE;
	else if (config->sample_source && !source_events_count())
		config->sample_reason = APMU_REASON_NOT_COUNTING;
	if (!config->sample_source || !source_samples_events(config) || !source_events_count())
		config->sample_source = APMU_SOURCE_TIMER;
	cpus_read_lock();
	apmu_for_each_cpu(cpu) {
		if (err || !apmu_cpu_in(cpu, config->cpus))
			continue;
		err = source_add_all(cpu, config);
		if (!err && cpu_online(cpu))
			err = work_on_cpu(cpu, source_start_tap, NULL);
	}
	cpus_read_unlock();
	return err;
}

void apmu_source_untap(void)
{
	unsigned int cpu;

	cpus_read_lock();
	apmu_for_each_cpu(cpu) {
		struct source_cpu *source = per_cpu(source_cpus, cpu);

		if (source->tapped && cpu_online(cpu))
			work_on_cpu(cpu, source_stop, source);
		while (source->nr_samplers && source->samplers[source->nr_samplers - 1].of_tap)
			source->nr_samplers--;
		source->tapped = false;
	}
	cpus_read_unlock();
}

int apmu_source_cpu_info(struct apmu_cpu_info *info)
{
	const struct apmu_proof *proof;

	if (info->cpu >= nr_cpu_ids || !cpu_possible(info->cpu))
		return -ENXIO;
	proof = per_cpu_ptr(&proofs, info->cpu);
	info->cycles_khz = proof->cycles_khz;
	info->flags = proof->events_tried && !proof->events_count ? APMU_CPU_EVENTS_DEAD : 0;
	return smp_call_function_single(info->cpu, apmu_pmu_identify, info, true);
}

u32 apmu_source_put_counts(void *at)
{
	struct source_cpu *source = __this_cpu_read(source_cpus);
	struct apmu_rec_counts *rec = at;

	if (!source->cycles || !source->cycles->started || !source->instructions->started)
		return 0;
	apmu_rec_set(rec, APMU_REC_COUNTS, sizeof(*rec), 0, 0);
	rec->cycles = hardware->read(source->cycles);
	rec->instructions = hardware->read(source->instructions);
	return sizeof(*rec);
}

struct apmu_sampler *apmu_source_cycles(void)
{
	return this_cpu_read(source_cpus)->cycles;
}
