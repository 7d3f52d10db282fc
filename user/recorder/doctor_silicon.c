// SPDX-License-Identifier: GPL-2.0
#include "recorder/doctor_silicon.h"

#include <stdlib.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "base/order.h"
#include "capture/device.h"
#include "recorder/reader.h"

#define SPIN_NS		(25 * NS_PER_MS)
#define SPIN_HZ		4000
#define MAX_OVERFLOWS	256

#define NAP_NS		(100 * NS_PER_US)
#define SLEEPS		9

static int value_compare(const void *a, const void *b)
{
	return order_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t values_median(uint64_t *values, size_t count)
{
	qsort(values, count, sizeof(*values), value_compare);
	return count ? values[count / 2] : 0;
}

static struct error *silicon_try_habits(void *context, struct live *live, const struct setup *setup)
{
	struct silicon *silicon = context;

	silicon->source = setup->config.sample_source;
	silicon->fine_timers = setup->info.kernel & APMU_KERNEL_HRTIMERS;
	return device_call(live_fd(live), APMU_IOC_HABITS, &silicon->habits, "try the core");
}

static struct error *silicon_try_overflows(struct silicon *silicon)
{
	const struct live_request request = {
		.config = {
			.cpus = UINT64_C(1) << silicon->habits.cpu,
			.nr_counters = 1,
			.counters = { { .event = APMU_EVENT_CYCLES, .frequency = SPIN_HZ } },
		},
		.counter_names = { "cycles" },
		.hooks = { .prepare = silicon_try_habits, .context = silicon },
	};
	uint64_t late_ns[MAX_OVERFLOWS], start_ns, end_ns;
	struct reader *reader;
	struct error *err = reader_open_live(&request, &reader);
	const struct event *event;

	if (err)
		return err;
	start_ns = clock_now_ns();
	while ((end_ns = clock_now_ns()) - start_ns < SPIN_NS)
		;
	live_stop(reader->live);
	while ((event = reader_next(reader)))
		if (event->type == EVENT_SAMPLE && event->time_ns > start_ns &&
		    event->time_ns < end_ns && silicon->overflows < MAX_OVERFLOWS)
			late_ns[silicon->overflows++] = event->sample.late_ns;
	silicon->expected_overflows = (end_ns - start_ns) * SPIN_HZ / NS_PER_S;
	silicon->overflow_late_ns = values_median(late_ns, silicon->overflows);
	return reader_close(reader);
}

static uint64_t sleep_late_ns(uint64_t ns)
{
	uint64_t late_ns[SLEEPS];

	for (size_t i = 0; i < SLEEPS; i++) {
		uint64_t due_ns = clock_now_ns() + ns;

		nanosleep(&(struct timespec){ .tv_nsec = ns }, NULL);
		late_ns[i] = max_u64(clock_now_ns(), due_ns) - due_ns;
	}
	return values_median(late_ns, SLEEPS);
}

struct error *silicon_try(struct silicon *silicon, uint32_t cpu)
{
	struct error *err;

	*silicon = (struct silicon){ .habits.cpu = cpu };
	err = silicon_try_overflows(silicon);
	if (err || !silicon->fine_timers)
		return err;
	prctl(PR_SET_TIMERSLACK, 1);
	silicon->nap_late_ns = sleep_late_ns(NAP_NS);
	silicon->sleep_late_ns = sleep_late_ns(SILICON_SLEEP_MS * NS_PER_MS);
	return NULL;
}
