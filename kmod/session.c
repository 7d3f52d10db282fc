// SPDX-License-Identifier: GPL-2.0
#include <linux/hrtimer.h>
#include <linux/log2.h>
#include <linux/slab.h>

#include "base/config.h"
#include "base/lane.h"
#include "base/state.h"
#include "compat/compat.h"
#include "compat/locks.h"
#include "context/maps.h"
#include "context/stack.h"
#include "context/symbol.h"
#include "context/task.h"
#include "counter/pmu.h"
#include "counter/source.h"
#include "hooks/irq.h"
#include "hooks/lock.h"
#include "hooks/point.h"
#include "hooks/stat.h"
#include "hooks/switch.h"
#include "hooks/switch_perf.h"
#include "hooks/syscall.h"
#include "hooks/waits.h"
#include "latency/held_irq.h"
#include "latency/latency_probe.h"
#include "latency/routine.h"
#include "latency/spare_timer.h"
#include "session.h"
#include "victims/task_poll.h"

#define RECORD_KNOWN	(2 * APMU_RECORD_SUMMARIES - 1)

/* Longer than any hook takes between reading the clock and publishing. */
#define HORIZON_NS	(100 * NSEC_PER_USEC)

static int session_hotplug;
static struct apmu_watcher watcher;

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
		       (IS_ENABLED(CONFIG_64BIT) ? APMU_KERNEL_64BIT : 0) |
		       (APMU_MUTEX_OWNER == APMU_NO_OWNER && !IS_ENABLED(CONFIG_PREEMPT_RT) ?
			APMU_KERNEL_NO_OWNERS : 0) |
		       (APMU_RWSEMS_NAME_READERS ? 0 : APMU_KERNEL_OLD_RWSEMS) |
		       (APMU_WORKERS_IDLE ? 0 : APMU_KERNEL_NO_IDLE) |
		       (num_possible_cpus() > 1 && !APMU_IPIS_ARE_IRQS ? APMU_KERNEL_NO_IPIS : 0);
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

	if (config->record & APMU_RECORD_SHARED &&
	    (!config->probe_ns || config->nr_counters || config->stack_copy_bytes ||
	     config->record & APMU_RECORD_SAMPLE_STACK))
		return false;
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

int apmu_session_check(struct apmu_config *config)
{
	if (!session_config_valid(config))
		return -EINVAL;
	config->cpus = (config->cpus ?: U64_MAX) & session_online_cpus();
	config->max_frames = config->max_frames ?: APMU_MAX_FRAMES;
	config->stack_copy_bytes = round_up(config->stack_copy_bytes, 8);
	return config->cpus ? 0 : -EINVAL;
}

int apmu_session_add_lanes(enum apmu_reader reader, struct apmu_config *config)
{
	int err = apmu_lanes_alloc(reader, config);
	struct apmu_lane *lane;
	unsigned int i;

	if (err)
		return err;
	apmu_for_each_lane(lane, i, reader) {
		lane->tasks = kcalloc(APMU_TASK_SLOTS, sizeof(*lane->tasks), GFP_KERNEL);
		lane->scratch = kzalloc(APMU_SCRATCH_BYTES, GFP_KERNEL);
		lane->spaces = apmu_maps_cache_new();
		if (!lane->tasks || !lane->scratch || !lane->spaces)
			return -ENOMEM;
	}
	config->nr_rings = apmu_lanes[reader].count;
	apmu_maps_start(reader);
	return 0;
}

/* Turns what was asked for into what this kernel and board can give. */
static int session_prepare(struct apmu_config *config)
{
	int err;

	apmu_irq_choose(config);
	apmu_switch_choose(config);
	apmu_waits_choose(config);
	apmu_lock_choose(config);
	apmu_syscalls_choose(config);

	/* The counters are chosen by trying them, on the session's CPUs. */
	apmu_config_set(config);
	err = apmu_task_setup(config);
	if (err)
		return err;
	apmu_source_choose(config);
	apmu_config_set(config);
	apmu_latency_probe_setup();
	return apmu_source_setup() ?: apmu_session_add_lanes(APMU_OWNER, config);
}

static void session_free(void)
{
	apmu_stat_release();
	apmu_points_release();
	apmu_task_poll_release();
	apmu_maps_stop(APMU_OWNER);
	apmu_maps_release(APMU_OWNER);
	apmu_lanes_free(APMU_OWNER);
	apmu_spare_timer_release();
	apmu_source_release();
}

int apmu_session_setup(struct apmu_config *config)
{
	int err;

	if (apmu_session_exists())
		return -EBUSY;
	err = apmu_session_check(config);
	if (err)
		return err;
	err = session_prepare(config);
	if (err) {
		session_free();
		return err;
	}
	apmu_reader_enter(APMU_OWNER, APMU_SESSION_READY);
	return 0;
}

/* Context: the hotplug thread of @cpu, at the end and whenever it goes offline. */
static int session_cpu_stop(unsigned int cpu)
{
	if (apmu_cpu_in(cpu, apmu_config.cpus)) {
		apmu_stat_cpu_stop();
		apmu_switch_cpu_stop();
		apmu_latency_probe_cpu_stop();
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
		err = apmu_stat_cpu_start();
	if (!err) {
		apmu_held_irq_cpu_start();
		apmu_latency_probe_cpu_start();
	} else {
		session_cpu_stop(cpu);
	}
	/* A profiler's trouble must not keep a CPU offline. */
	return apmu_session_is(APMU_SESSION_RUNNING) ? 0 : err;
}

static void session_unhook(void)
{
	apmu_perf_unhook_switches();
	apmu_stat_stop();
	apmu_points_stop();
	apmu_syscalls_stop();
	apmu_lock_stop();
	apmu_switch_stop();
	apmu_waits_stop();
	apmu_irq_stop();
	/* Hooks run with IRQs off, which RCU waits for. */
	synchronize_rcu();
	apmu_irq_release();
	apmu_hooks_finish();
}

int apmu_session_start(void)
{
	int err;

	if (!apmu_session_is(APMU_SESSION_READY))
		return -EINVAL;
	err = apmu_irq_start();
	if (!err)
		err = apmu_waits_start() ?: apmu_switch_start();
	if (!err)
		err = apmu_lock_start() ?: apmu_syscalls_start() ?: apmu_points_start();
	if (!err)
		err = apmu_stat_start();
	if (!err)
		err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
					session_cpu_start, session_cpu_stop);
	if (err < 0) {
		session_unhook();
		return err;
	}
	session_hotplug = err;
	watcher = (struct apmu_watcher){ .started_ns = apmu_now() };
	watcher.synced_ns = watcher.started_ns;
	apmu_symbol_start(APMU_OWNER);
	apmu_reader_enter(APMU_OWNER, APMU_SESSION_RUNNING);
	apmu_lanes_set_live(APMU_OWNER, true);
	return 0;
}

int apmu_session_stop(void)
{
	u64 end_ns;

	if (!apmu_session_is(APMU_SESSION_RUNNING))
		return -EINVAL;
	apmu_lock_poll_stop();
	apmu_lanes_set_live(APMU_OWNER, false);
	end_ns = apmu_now();
	apmu_stat_freeze();
	apmu_symbol_stop(APMU_OWNER);
	cpuhp_remove_state(session_hotplug);
	session_unhook();
	apmu_lanes_finish(APMU_OWNER, end_ns);
	apmu_reader_enter(APMU_OWNER, APMU_SESSION_STOPPED);
	return 0;
}

static void session_refresh(enum apmu_reader reader)
{
	struct apmu_lane *lane;
	unsigned int i;

	apmu_for_each_lane(lane, i, reader) {
		apmu_task_forget(lane);
		apmu_maps_forget(lane);
	}
}

int apmu_session_sync(enum apmu_reader reader, struct apmu_sync *sync)
{
	bool urgent;

	if (apmu_reader_state(reader) == APMU_SESSION_NONE ||
	    sync->flags & ~(APMU_SYNC_REFRESH | APMU_SYNC_UNSAVED))
		return -EINVAL;
	urgent = apmu_symbol_sync(reader, sync);
	sync->horizon_ns = apmu_now();
	if (reader == APMU_OWNER) {
		watcher.flags = sync->flags;
		watcher.synced_ns = sync->horizon_ns;
	}
	if (apmu_session_is(APMU_SESSION_RUNNING)) {
		apmu_routine_flush();
		apmu_switch_flush();
		apmu_irq_rescan(urgent);
		if (urgent)
			kick_all_cpus_sync();
		else if (num_online_cpus() > 1)
			sync->horizon_ns -= HORIZON_NS;
	}
	apmu_maps_sync(reader, sync);
	apmu_lock_poll_sync(sync);
	sync->irqs_unseen = apmu_irq_unseen();
	sync->probe_cost_ns = apmu_latency_probe_cost();
	if (apmu_config.sample_source == APMU_SOURCE_PMU)
		sync->lines_stuck = apmu_pmu_stuck_lines();
	if (sync->flags & APMU_SYNC_REFRESH) {
		session_refresh(APMU_OWNER);
		session_refresh(APMU_TAP);
	}
	return 0;
}

int apmu_session_watcher(struct apmu_watcher *answer)
{
	*answer = watcher;
	answer->pid = apmu_reader_pids[APMU_OWNER];
	return apmu_session_is_shared() ? 0 : -ESRCH;
}

void apmu_session_release(void)
{
	if (!apmu_session_exists())
		return;
	apmu_session_stop();
	apmu_reader_enter(APMU_OWNER, APMU_SESSION_NONE);
	session_free();
}
