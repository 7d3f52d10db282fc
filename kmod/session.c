// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/log2.h>

#include "compat.h"
#include "count.h"
#include "irq.h"
#include "lane.h"
#include "lock.h"
#include "maps.h"
#include "perf.h"
#include "pmu.h"
#include "point.h"
#include "probe.h"
#include "session.h"
#include "source.h"
#include "stack.h"
#include "switch.h"
#include "symbol.h"
#include "syscall.h"
#include "task.h"
#include "watch.h"

#define RECORD_HOOKED	(2 * APMU_RECORD_LOCK_POLL - APMU_RECORD_POINTS)
#define RECORD_KNOWN	((2 * APMU_RECORD_SIGHTINGS - 1) | RECORD_HOOKED)

/* Longer than any hook takes between reading the clock and publishing. */
#define HORIZON_NS	(100 * NSEC_PER_USEC)

struct apmu_config apmu_config __read_mostly;

static enum {
	SESSION_NONE,
	SESSION_READY,
	SESSION_RUNNING,
	SESSION_STOPPED,
} state;

static int hotplug_state;

bool apmu_session_ready(void)
{
	/* Pairs with the release in apmu_session_setup(), for poll() and mmap(). */
	return smp_load_acquire(&state) != SESSION_NONE;
}

bool apmu_session_running(void)
{
	return state == SESSION_RUNNING;
}

bool apmu_session_waiting(void)
{
	return state == SESSION_READY;
}

static u64 session_online_cpus(void)
{
	unsigned int cpu;
	u64 mask = 0;

	for_each_online_cpu(cpu)
		if (cpu < APMU_MAX_CPUS)
			mask |= BIT_ULL(cpu);
	return mask;
}

void apmu_session_info(struct apmu_info *info)
{
	info->features = RECORD_KNOWN;
	info->online_cpus = session_online_cpus();
	info->anchor = (unsigned long)schedule;
	info->tick_hz = HZ;
	info->kernel = (IS_ENABLED(CONFIG_PERF_EVENTS) ? APMU_KERNEL_PERF : 0) |
		       (IS_ENABLED(CONFIG_TRACEPOINTS) ? APMU_KERNEL_TRACEPOINTS : 0) |
		       (IS_ENABLED(CONFIG_KPROBES) ? APMU_KERNEL_KPROBES : 0) |
		       (IS_ENABLED(CONFIG_KALLSYMS) ? APMU_KERNEL_KALLSYMS : 0) |
		       (apmu_timer_is_fine() ? APMU_KERNEL_HRTIMERS : 0) |
		       (IS_ENABLED(CONFIG_PREEMPTION) ? APMU_KERNEL_PREEMPT : 0) |
		       (IS_ENABLED(CONFIG_PREEMPT_RT) ? APMU_KERNEL_RT : 0) |
		       (apmu_kernel_has_nmi() ? APMU_KERNEL_NMI : 0) |
		       (IS_ENABLED(CONFIG_64BIT) ? APMU_KERNEL_64BIT : 0);
}

static bool session_counter_valid(const struct apmu_counter *counter)
{
	return counter->event <= APMU_EVENT_CPU_CLOCK &&
	       counter->flags < (APMU_COUNT_NO_USER | APMU_COUNT_NO_KERNEL) &&
	       !counter->period != !counter->frequency && counter->period <= S32_MAX;
}

static bool session_config_valid(const struct apmu_config *config)
{
	unsigned int i;

	if (config->record & ~RECORD_KNOWN || config->reserved ||
	    config->nr_counters > APMU_MAX_COUNTERS || config->nr_targets > APMU_MAX_TARGETS ||
	    config->max_frames > APMU_MAX_FRAMES ||
	    config->stack_copy_bytes > APMU_MAX_STACK_COPY)
		return false;
	if (!is_power_of_2(config->ring_bytes) || config->ring_bytes < PAGE_SIZE ||
	    config->ring_bytes > APMU_MAX_RING_BYTES ||
	    config->stack_copy_bytes > config->ring_bytes / 4)
		return false;
	if (config->probe_ns &&
	    (config->probe_ns < APMU_MIN_PROBE_NS || config->probe_ns > NSEC_PER_SEC))
		return false;
	for (i = 0; i < config->nr_counters; i++)
		if (!session_counter_valid(&config->counters[i]))
			return false;
	for (i = 0; i < config->nr_targets; i++)
		if (config->targets[i].flags & ~APMU_TARGET_THREAD)
			return false;
	return true;
}

static int session_prepare(void)
{
	int err;

	apmu_config.cpus = (apmu_config.cpus ?: U64_MAX) & session_online_cpus();
	if (!apmu_config.cpus)
		return -EINVAL;
	apmu_config.max_frames = apmu_config.max_frames ?: APMU_MAX_FRAMES;
	apmu_config.stack_copy_bytes = round_up(apmu_config.stack_copy_bytes, 8);
	apmu_irq_choose();
	apmu_switch_choose();
	apmu_lock_choose();
	apmu_syscalls_choose();

	err = apmu_task_setup();
	if (!err)
		err = apmu_source_setup();
	if (!err)
		err = apmu_lanes_alloc();
	apmu_config.nr_rings = apmu_nr_lanes;
	return err;
}

static void session_free(void)
{
	apmu_count_release();
	apmu_points_release();
	apmu_watch_release();
	apmu_maps_release();
	apmu_lanes_free();
	apmu_source_release();
}

int apmu_session_setup(struct apmu_config *config)
{
	int err;

	if (state != SESSION_NONE)
		return -EBUSY;
	if (!session_config_valid(config))
		return -EINVAL;
	apmu_config = *config;
	err = session_prepare();
	*config = apmu_config;
	if (err) {
		session_free();
		return err;
	}
	/* Pairs with the acquire in apmu_session_ready(). */
	smp_store_release(&state, SESSION_READY);
	return 0;
}

/* Context: the hotplug thread of @cpu, at the end and whenever it goes offline. */
static int session_cpu_stop(unsigned int cpu)
{
	if (apmu_cpu_in(cpu, apmu_config.cpus)) {
		apmu_count_cpu_stop();
		apmu_switch_cpu_stop();
		apmu_probe_cpu_stop();
		apmu_source_cpu_stop();
	}
	return 0;
}

/* Context: the hotplug thread of @cpu, at the start and whenever it comes back. */
static int session_cpu_start(unsigned int cpu)
{
	int err;

	if (!apmu_cpu_in(cpu, apmu_config.cpus))
		return 0;
	apmu_perf_cpu_start();
	err = apmu_source_cpu_start();
	if (!err)
		err = apmu_count_cpu_start();
	if (!err)
		apmu_probe_cpu_start();
	else
		session_cpu_stop(cpu);
	/* A profiler's trouble must not keep a CPU offline. */
	return state == SESSION_RUNNING ? 0 : err;
}

static void session_unhook(void)
{
	apmu_perf_unhook_switches();
	apmu_count_stop();
	apmu_points_stop();
	apmu_syscalls_stop();
	apmu_lock_stop();
	apmu_switch_stop();
	apmu_irq_stop();
	/* Hooks run with IRQs off, which RCU waits for. */
	synchronize_rcu();
	apmu_irq_release();
	apmu_hooks_finish();
}

int apmu_session_start(void)
{
	int err;

	if (state != SESSION_READY)
		return -EINVAL;
	err = apmu_irq_start();
	if (!err)
		err = apmu_switch_start();
	if (!err)
		err = apmu_lock_start() ?: apmu_syscalls_start() ?: apmu_points_start();
	if (!err)
		err = apmu_count_start();
	if (!err)
		err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
					session_cpu_start, session_cpu_stop);
	if (err < 0) {
		session_unhook();
		return err;
	}
	hotplug_state = err;
	apmu_symbol_start();
	WRITE_ONCE(state, SESSION_RUNNING);
	apmu_lanes_set_live(true);
	return 0;
}

int apmu_session_stop(void)
{
	struct apmu_lane *lane;
	unsigned int i;
	u64 end_ns;

	if (state != SESSION_RUNNING)
		return -EINVAL;
	apmu_lock_poll_stop();
	apmu_lanes_set_live(false);
	end_ns = apmu_now();
	apmu_count_freeze();
	apmu_symbol_stop();
	cpuhp_remove_state(hotplug_state);
	session_unhook();
	apmu_for_each_lane(lane, i)
		apmu_ring_finish(&lane->ring, end_ns);
	WRITE_ONCE(state, SESSION_STOPPED);
	return 0;
}

int apmu_session_sync(struct apmu_sync *sync)
{
	struct apmu_lane *lane;
	bool urgent;
	unsigned int i;

	if (state == SESSION_NONE || sync->flags & ~APMU_SYNC_REFRESH)
		return -EINVAL;
	urgent = apmu_symbol_sync(sync);
	sync->horizon_ns = apmu_now();
	if (state == SESSION_RUNNING) {
		apmu_switch_flush();
		apmu_irq_rescan(urgent);
		if (urgent)
			kick_all_cpus_sync();
		else if (num_online_cpus() > 1)
			sync->horizon_ns -= HORIZON_NS;
	}
	apmu_maps_sync(sync);
	apmu_lock_poll_sync(sync);
	sync->irqs_unseen = apmu_irq_unseen();
	if (apmu_config.sample_source == APMU_SOURCE_PMU)
		sync->lines_stuck = apmu_pmu_stuck_lines();
	if (sync->flags & APMU_SYNC_REFRESH) {
		apmu_for_each_lane(lane, i) {
			apmu_task_forget(lane);
			apmu_maps_forget(lane);
		}
	}
	return 0;
}

void apmu_session_release(void)
{
	if (state == SESSION_NONE)
		return;
	apmu_session_stop();
	WRITE_ONCE(state, SESSION_NONE);
	session_free();
}
