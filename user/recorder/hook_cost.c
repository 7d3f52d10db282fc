// SPDX-License-Identifier: GPL-2.0
/*
 * A loop reads the clock, and an interrupt makes one of its laps long. So with N
 * samples, the N longest laps show what a sample costs. Taking the middle half of
 * those leaves out ticks, other tasks and cold caches.
 */
#include "recorder/hook_cost.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "recorder/reader.h"

#define HOOK_COST_SPIN_NS	(50 * NS_PER_MS)
#define HOOK_COST_HZ		8000
#define HOOK_COST_CALLS	6
#define HOOK_COST_TRIPS	2000
#define HOOK_COST_MIN_LAPS	40
#define LAP_STEP_NS	8
#define LAP_STEPS	(1 << 16)

#define RECORD_IRQS (APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT)

struct laps {
	uint64_t start_ns, last_ns, count;
	uint32_t by_length[LAP_STEPS];
};

struct trial {
	int cpu;
	struct laps laps;
	struct apmu_config config;	/* as in force */
	uint64_t nr_samples;		/* during the laps */
};

static void laps_start(struct laps *laps)
{
	memset(laps, 0, sizeof(*laps));
	laps->start_ns = clock_now_ns();
	laps->last_ns = laps->start_ns;
}

static void laps_add(struct laps *laps)
{
	uint64_t now_ns = clock_now_ns();

	laps->by_length[min_u64((now_ns - laps->last_ns) / LAP_STEP_NS, LAP_STEPS - 1)]++;
	laps->last_ns = now_ns;
	laps->count++;
}

/* The mean of the middle half of the @count longest. */
static uint64_t laps_typical_ns(const struct laps *laps, uint64_t count)
{
	uint64_t skip = count / 4, left = count / 2, sum = 0;

	for (size_t step = LAP_STEPS; left && step--;) {
		uint64_t skipped = min_u64(skip, laps->by_length[step]);
		uint64_t taken = min_u64(left, laps->by_length[step] - skipped);

		skip -= skipped;
		left -= taken;
		sum += taken * step * LAP_STEP_NS;
	}
	return sum / (count / 2 ?: 1);
}

static __attribute__((noinline)) void hook_cost_spin_below(struct laps *laps, int calls)
{
	if (calls)
		hook_cost_spin_below(laps, calls - 1);
	while (laps->last_ns - laps->start_ns < HOOK_COST_SPIN_NS)
		laps_add(laps);
}

static struct error *hook_cost_spin(struct laps *laps)
{
	laps_start(laps);
	hook_cost_spin_below(laps, HOOK_COST_CALLS);
	return NULL;
}

/* @context is two pipes: it reads the first, and writes the second. */
static void *hook_cost_echo(void *context)
{
	const int *ends = context;
	char byte;

	while (read(ends[0], &byte, 1) == 1 && write(ends[3], &byte, 1) == 1)
		;
	return NULL;
}

/* Each lap is a round trip to another thread, so two switches. */
static struct error *hook_cost_bounce(struct laps *laps)
{
	int ends[4] = { -1, -1, -1, -1 };
	pthread_t echo = 0;
	char byte = 0;
	int code =
		pipe(ends) || pipe(ends + 2) ? errno : pthread_create(&echo, NULL, hook_cost_echo,
								      ends);

	laps_start(laps);
	while (!code && laps->count < HOOK_COST_TRIPS && write(ends[1], &byte, 1) == 1 &&
	       read(ends[2], &byte, 1) == 1)
		laps_add(laps);
	close(ends[1]);
	if (!code)
		pthread_join(echo, NULL);
	close(ends[0]);
	close(ends[2]);
	close(ends[3]);
	return code ? error_fix(error_errno(code, "cannot start a second thread"),
				"raise the limits on tasks and open files") : NULL;
}

static struct error *trial_run(struct trial *trial, uint64_t record,
			       struct error *(*work)(struct laps *laps))
{
	const struct live_request request = {
		.config = {
			.record = record,
			.cpus = UINT64_C(1) << trial->cpu,
			.nr_counters = work == hook_cost_spin,
			.counters = { { .event = APMU_EVENT_CYCLES, .frequency = HOOK_COST_HZ } },
		},
		.counter_names = { "cycles" },
	};
	struct reader *reader;
	struct error *err = reader_open_live(&request, &reader);
	const struct event *event;

	if (err)
		return err;
	err = work(&trial->laps);
	live_stop(reader->live);
	trial->config = reader->model->setup.config;
	trial->nr_samples = 0;
	while ((event = reader_next(reader)))
		trial->nr_samples += event->type == EVENT_SAMPLE &&
				     event->time_ns > trial->laps.start_ns &&
				     event->time_ns < trial->laps.last_ns;
	return error_first(err, reader_close(reader));
}

static uint64_t hook_cost_beyond(uint64_t with_ns, uint64_t without_ns)
{
	return with_ns - min_u64(with_ns, without_ns);
}

static struct error *hook_cost_of_samples(struct trial *trial, uint64_t record,
					  struct hook_cost *cost)
{
	const struct laps *laps = &trial->laps;
	struct error *err = trial_run(trial, record, hook_cost_spin);

	if (err)
		return err;
	cost->source =
		record & RECORD_IRQS ? trial->config.irq_source : trial->config.sample_source;
	cost->known = trial->nr_samples >= HOOK_COST_MIN_LAPS;
	cost->ns = hook_cost_beyond(laps_typical_ns(laps, trial->nr_samples),
				    laps_typical_ns(laps, laps->count));
	return NULL;
}

static struct error *hook_cost_of_switches(struct trial *trial, struct hook_cost *cost)
{
	struct error *err = hook_cost_bounce(&trial->laps);
	uint64_t plain_ns = laps_typical_ns(&trial->laps, trial->laps.count);

	err = err ?: trial_run(trial, APMU_RECORD_SWITCH, hook_cost_bounce);
	cost->source = trial->config.switch_source;
	cost->known = cost->source != APMU_SOURCE_INFERRED && trial->laps.count == HOOK_COST_TRIPS;
	cost->ns = hook_cost_beyond(laps_typical_ns(&trial->laps, trial->laps.count), plain_ns) / 2;
	return err;
}

static struct error *trial_pin(struct trial *trial)
{
	cpu_set_t cpus;

	trial->cpu = (int)min_u64(sched_getcpu(), APMU_MAX_CPUS - 1);
	CPU_ZERO(&cpus);
	CPU_SET(trial->cpu, &cpus);
	if (!sched_setaffinity(0, sizeof(cpus), &cpus))
		return NULL;
	return error_fix(error_errno(errno, "cannot stay on CPU %d", trial->cpu),
			 "choose another with taskset");
}

struct error *hook_costs_measure(struct hook_cost costs[NR_HOOK_COSTS])
{
	struct trial *trial = mem_zalloc(sizeof(*trial));
	struct error *err = trial_pin(trial);

	memset(costs, 0, NR_HOOK_COSTS * sizeof(*costs));
	err = err ?: hook_cost_of_samples(trial, 0, &costs[HOOK_COST_SAMPLE]);
	err = err ?: hook_cost_of_samples(trial, APMU_RECORD_SAMPLE_STACK, &costs[HOOK_COST_STACK]);
	/* The samples' own interrupts are the IRQs. */
	err = err ?: hook_cost_of_samples(trial, RECORD_IRQS, &costs[HOOK_COST_IRQ]);
	costs[HOOK_COST_IRQ].ns = hook_cost_beyond(costs[HOOK_COST_IRQ].ns,
						   costs[HOOK_COST_SAMPLE].ns);
	err = err ?: hook_cost_of_switches(trial, &costs[HOOK_COST_SWITCH]);
	free(trial);
	return err;
}
