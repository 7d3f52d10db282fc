// SPDX-License-Identifier: GPL-2.0
#include "base/perf_event.h"
#include "counter/perf.h"
#include "counter/pmu.h"
#include "counter/source.h"

/* Two readings of one counter, one straight after the other, differ by less. */
#define SAME_CYCLES 2000

bool apmu_perf_has_pmu(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES, .disabled = 1,
	};
	struct perf_event *event = apmu_perf_create(&attr, raw_smp_processor_id(), NULL, NULL);

	/* Only "no driver knows this event" proves that the registers are free. */
	if (IS_ERR(event))
		return PTR_ERR(event) != -ENOENT;
	perf_event_release_kernel(event);
	return true;
}

/*
 * The driver has re-armed the counter already, and clamps period_left when the
 * interrupt is a whole period late. So keep the deadline as a count.
 *
 * Context: the PMU's hard IRQ, or an NMI.
 */
static void perf_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	struct apmu_sampler *sampler = event->overflow_handler_context;
	u64 count = local64_read(&event->count);

	apmu_sampler_overflow(sampler, regs, apmu_clamp_u32(count - sampler->perf.count),
			      apmu_clamp_u32(count - sampler->perf.deadline));
	sampler->perf.count = count;
	sampler->perf.deadline = count + local64_read(&event->hw.period_left);
	event->hw.sample_period = sampler->period;
}

/* The driver's numbers for its counters differ between kernels, so this goes by their values. */
static bool perf_has_cycle_counter(struct perf_event *event)
{
	struct apmu_cpu_info info = {};
	unsigned long flags = apmu_irqs_save();
	bool has = false;

	apmu_pmu_identify(&info);
	if (info.pmu_version && event->state == PERF_EVENT_STATE_ACTIVE) {
		event->pmu->read(event);
		has = apmu_pmu_cycles() - (u32)local64_read(&event->hw.prev_count) < SAME_CYCLES;
	}
	apmu_irqs_restore(flags);
	return has;
}

static int perf_start(struct apmu_sampler *sampler)
{
	bool cycles = sampler->event == APMU_EVENT_CYCLES;
	struct perf_event_attr attr = {
		.type = cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_RAW,
		.config = cycles ? PERF_COUNT_HW_CPU_CYCLES : sampler->event,
		.sample_period = sampler->period,
		.exclude_user = !!(sampler->flags & APMU_COUNT_NO_USER),
		.exclude_kernel = !!(sampler->flags & APMU_COUNT_NO_KERNEL),
		.exclude_hv = !!(sampler->flags & APMU_COUNT_NO_KERNEL),
	};
	struct perf_event *event;

	sampler->perf.count = 0;
	sampler->perf.deadline = sampler->period;
	event = apmu_perf_create(&attr, smp_processor_id(), perf_overflow, sampler);
	if (IS_ERR(event))
		return PTR_ERR(event);
	/* A pinned event that found no free counter is left in error. */
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(event);
		return -ENOSPC;
	}
	sampler->perf.event = event;
	sampler->raw = IS_ENABLED(CONFIG_ARM64) && cycles && !sampler->period && perf_has_cycle_counter(event);
	return 0;
}

static void perf_stop(struct apmu_sampler *sampler)
{
	perf_event_release_kernel(sampler->perf.event);
}

static u32 perf_read(struct apmu_sampler *sampler)
{
	struct perf_event *event = sampler->perf.event;

	if (event->state == PERF_EVENT_STATE_ACTIVE && !(event->hw.state & PERF_HES_STOPPED))
		event->pmu->read(event);
	return local64_read(&event->count);
}

const struct apmu_sampler_ops apmu_perf_ops = {
	.start = perf_start,
	.stop = perf_stop,
	.read = perf_read,
};
