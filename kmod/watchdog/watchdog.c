// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU ticks, and at each tick looks whether the others have. The looker must
 * itself have ticked through half of the time, so a pause of the whole machine is
 * no hang. Where the PMU can raise an NMI, a CPU also looks at itself.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include <asm/irq_regs.h>

#include "context/task.h"
#include "watchdog/history.h"
#include "watchdog/nmi_counter.h"
#include "watchdog/watchdog.h"

#define TICK_MS		10
#define TICK_NS		(TICK_MS * NSEC_PER_MSEC)
#define MIN_MS		100
#define MAX_MS		600000

/*
 * A CPU that waits for a spinlock sleeps in WFE, where cycles stop. It counts only some
 * dozens each 100 us, when the timer's event stream wakes it: about this many.
 */
#define NMI_CYCLES_PER_MS 500

/* How long a CPU's own NMI and the other CPUs wait for each other. */
#define GRACE_NS	(3 * TICK_NS)

/* Another CPU, as one sees it. */
struct watchdog_peer {
	unsigned int ticks;
	unsigned int stale;	/* looks since that changed */
	u64 seen_ns;		/* of the look that saw it change */
};

struct watchdog_cpu {
	struct hrtimer timer;
	bool watched;
	unsigned int ticks;
	u64 tick_ns;
	unsigned int told;	/* its hang with IRQs off has been printed */

	/* The task that the last tick found in the kernel. */
	u64 task_key;
	unsigned long switches;
	unsigned int unscheduled;

	struct perf_event *event;
	unsigned int nmi_ticks;
	u64 nmi_ns;		/* of the first that found the tick overdue, or 0 */
	bool has_snapshot;
	struct apmu_snapshot snapshot;

	struct watchdog_peer *peers;
};

static struct watchdog_cpu __percpu *watchdog_cpus;	/* NULL while it is off */

/* The module's parameter lock guards these. */
static unsigned int watchdog_ms;
static bool loaded;
static int watchdog_hotplug;

/* None changes while the watchdog runs. */
static unsigned int limit_ticks;
static u64 limit_ns, nmi_cycles;

/* A slow console keeps the printing CPU's IRQs off, and a suspend stops ticks. */
static atomic_t nr_pauses;

static bool watchdog_panic;
module_param(watchdog_panic, bool, 0644);
MODULE_PARM_DESC(watchdog_panic, "Panic once a hang has been printed (default: N)");

static void watchdog_report(unsigned int cpu, bool masked, unsigned int stuck_ms,
			    struct apmu_snapshot *snapshot)
{
	struct apmu_dump dump = { cpu, masked, apmu_now() };

	atomic_inc(&nr_pauses);
	apmu_dump_headline(&dump, stuck_ms);
	if (snapshot)
		apmu_snapshot_print(&dump, snapshot);
	apmu_history_print(&dump);
	if (READ_ONCE(watchdog_panic))
		panic(KBUILD_MODNAME ": CPU %u hung", cpu);
	atomic_dec(&nr_pauses);
}

static void watchdog_report_masked(unsigned int cpu)
{
	struct watchdog_cpu *hung = per_cpu_ptr(watchdog_cpus, cpu);
	/* Pairs with the release in watchdog_nmi(). */
	bool has_snapshot = smp_load_acquire(&hung->has_snapshot);

	if (!xchg(&hung->told, true))
		watchdog_report(cpu, true, div_u64(apmu_now() - hung->tick_ns, NSEC_PER_MSEC),
				has_snapshot ? &hung->snapshot : NULL);
}

static void watchdog_check_peer(struct watchdog_peer *peer, unsigned int cpu, u64 now_ns)
{
	struct watchdog_cpu *other = per_cpu_ptr(watchdog_cpus, cpu);
	unsigned int ticks = READ_ONCE(other->ticks);
	bool wait = READ_ONCE(other->event) && !READ_ONCE(other->has_snapshot);

	if (ticks != peer->ticks || !peer->seen_ns || !READ_ONCE(other->watched) ||
	    atomic_read(&nr_pauses))
		*peer = (struct watchdog_peer){ .ticks = ticks, .seen_ns = now_ns };
	else if (++peer->stale >= limit_ticks / 2 &&
		 now_ns - peer->seen_ns >= limit_ns + (wait ? GRACE_NS : TICK_NS))
		watchdog_report_masked(cpu);
}

/*
 * A task alone on its CPU never has to switch, and may be in the kernel at every
 * tick. So ask for a pass through the scheduler, which takes the request back.
 */
static bool watchdog_is_unscheduled(struct watchdog_cpu *self, struct pt_regs *regs)
{
	bool same = self->task_key == apmu_task_key(current) &&
		    self->switches == apmu_task_switches(current);
	bool asked = need_resched();

	self->task_key = apmu_task_key(current);
	self->switches = apmu_task_switches(current);
	if (!same || user_mode(regs) || (is_idle_task(current) && !softirq_count()))
		return false;
	/* The usual helper has a tracepoint, which some kernels do not export. */
	set_thread_flag(TIF_NEED_RESCHED);
	set_preempt_need_resched();
	return asked;
}

static void watchdog_check_self(struct watchdog_cpu *self, struct pt_regs *regs)
{
	if (!watchdog_is_unscheduled(self, regs)) {
		if (self->unscheduled >= limit_ticks)
			pr_emerg("CPU %u: schedules again\n", smp_processor_id());
		self->unscheduled = 0;
	} else if (self->unscheduled < limit_ticks && ++self->unscheduled == limit_ticks) {
		struct apmu_snapshot snapshot;

		apmu_snapshot_take(&snapshot, regs);
		watchdog_report(smp_processor_id(), false, limit_ticks * TICK_MS, &snapshot);
	}
}

static void watchdog_beat(struct watchdog_cpu *self, u64 now_ns)
{
	u64 gap_ns = now_ns - self->tick_ns;

	WRITE_ONCE(self->ticks, self->ticks + 1);
	self->tick_ns = now_ns;
	WRITE_ONCE(self->has_snapshot, false);
	if (unlikely(READ_ONCE(self->told)) && xchg(&self->told, false))
		pr_emerg("CPU %u: takes interrupts again, after %llu ms\n", smp_processor_id(),
			 div_u64(gap_ns, NSEC_PER_MSEC));
}

/* Context: the timer's hard IRQ, on RT too. */
static enum hrtimer_restart watchdog_tick(struct hrtimer *timer)
{
	struct watchdog_cpu *self = container_of(timer, struct watchdog_cpu, timer);
	struct pt_regs *regs = get_irq_regs();
	u64 now_ns = apmu_now();
	unsigned int cpu;

	watchdog_beat(self, now_ns);
	if (regs) {
		apmu_history_tick(regs, now_ns);
		watchdog_check_self(self, regs);
	}
	for_each_online_cpu(cpu)
		if (cpu != smp_processor_id())
			watchdog_check_peer(&self->peers[cpu], cpu, now_ns);
	hrtimer_forward_now(timer, ms_to_ktime(TICK_MS));
	return HRTIMER_RESTART;
}

/* It is safer for another CPU to print, so this one does so only if none has. */
static void watchdog_nmi(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	struct watchdog_cpu *self = this_cpu_ptr(watchdog_cpus);
	u64 now_ns = apmu_now();

	apmu_nmi_counter_unthrottle(event);
	if (now_ns - self->tick_ns < 2 * TICK_NS || atomic_read(&nr_pauses)) {
		self->nmi_ns = 0;
		return;
	}
	if (self->nmi_ticks != self->ticks || !self->nmi_ns) {
		self->nmi_ticks = self->ticks;
		self->nmi_ns = now_ns;
	}
	if (now_ns - self->nmi_ns < limit_ns / 2)
		return;
	if (!self->has_snapshot) {
		apmu_snapshot_take(&self->snapshot, regs);
		/* Pairs with the acquire in watchdog_report_masked(). */
		smp_store_release(&self->has_snapshot, true);
	}
	if (now_ns - self->tick_ns >= limit_ns + (num_online_cpus() > 1 ? 2 * GRACE_NS : TICK_NS))
		watchdog_report_masked(smp_processor_id());
}

/* Context: the hotplug thread of @cpu, as is the next. */
static int watchdog_cpu_start(unsigned int cpu)
{
	struct watchdog_cpu *self = per_cpu_ptr(watchdog_cpus, cpu);
	struct perf_event *event;

	memset(self->peers, 0, nr_cpu_ids * sizeof(*self->peers));
	/* The others have not looked while it was away, and must count afresh. */
	watchdog_beat(self, apmu_now());
	self->nmi_ns = 0;
	hrtimer_setup(&self->timer, watchdog_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&self->timer, ms_to_ktime(TICK_MS), HRTIMER_MODE_REL_PINNED_HARD);
	WRITE_ONCE(self->watched, true);
	event = apmu_kernel_has_nmi() ? apmu_nmi_counter_start(nmi_cycles, watchdog_nmi) : NULL;
	WRITE_ONCE(self->event, IS_ERR(event) ? NULL : event);
	return 0;
}

static int watchdog_cpu_stop(unsigned int cpu)
{
	struct watchdog_cpu *self = per_cpu_ptr(watchdog_cpus, cpu);

	if (self->event)
		apmu_nmi_counter_stop(self->event);
	WRITE_ONCE(self->event, NULL);
	WRITE_ONCE(self->watched, false);
	hrtimer_cancel(&self->timer);
	return 0;
}

static int watchdog_power_changed(struct notifier_block *block, unsigned long event, void *unused)
{
	if (event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
	    event == PM_RESTORE_PREPARE)
		atomic_inc(&nr_pauses);
	else
		atomic_dec_if_positive(&nr_pauses);
	return NOTIFY_OK;
}

static struct notifier_block watchdog_power = {
	.notifier_call = watchdog_power_changed,
};

static void watchdog_stop(void)
{
	unsigned int cpu;

	if (watchdog_hotplug > 0)
		cpuhp_remove_state(watchdog_hotplug);
	watchdog_hotplug = 0;
	apmu_history_stop();
	if (watchdog_cpus)
		for_each_possible_cpu(cpu)
			kfree(per_cpu_ptr(watchdog_cpus, cpu)->peers);
	free_percpu(watchdog_cpus);
	watchdog_cpus = NULL;
	watchdog_ms = 0;
}

static int watchdog_prepare(void)
{
	unsigned int cpu;

	watchdog_cpus = alloc_percpu(struct watchdog_cpu);
	if (!watchdog_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct watchdog_cpu *self = per_cpu_ptr(watchdog_cpus, cpu);

		self->peers = kcalloc(nr_cpu_ids, sizeof(*self->peers), GFP_KERNEL);
		if (!self->peers)
			return -ENOMEM;
	}
	return apmu_history_start();
}

static void watchdog_announce(void)
{
	bool nmi = per_cpu_ptr(watchdog_cpus, cpumask_first(cpu_online_mask))->event;

	pr_info("watching for hangs of %u ms, %s NMIs\n", watchdog_ms, nmi ? "with" : "without");
	if (!nmi && num_online_cpus() == 1)
		pr_warn("one CPU and no NMI: a hang with IRQs off will go unseen\n");
}

static int watchdog_start(unsigned int ms)
{
	if (!ms)
		return 0;
	limit_ticks = DIV_ROUND_UP(ms, TICK_MS);
	limit_ns = (u64)ms * NSEC_PER_MSEC;
	nmi_cycles = min_t(u64, (u64)ms * NMI_CYCLES_PER_MS, S32_MAX);
	watchdog_hotplug = watchdog_prepare() ?:
			cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":watchdog",
					  watchdog_cpu_start, watchdog_cpu_stop);
	if (watchdog_hotplug < 0) {
		int err = watchdog_hotplug;

		watchdog_stop();
		return err;
	}
	watchdog_ms = ms;
	watchdog_announce();
	return 0;
}

static int watchdog_set(const char *text, const struct kernel_param *param)
{
	unsigned int ms;

	if (kstrtouint(text, 0, &ms) || (ms && (ms < MIN_MS || ms > MAX_MS))) {
		pr_err("watchdog_ms is 0, or from %u to %u\n", MIN_MS, MAX_MS);
		return -EINVAL;
	}
	if (!loaded) {
		watchdog_ms = ms;
		return 0;
	}
	watchdog_stop();
	return watchdog_start(ms);
}

static const struct kernel_param_ops watchdog_ops = {
	.set = watchdog_set,
	.get = param_get_uint,
};

module_param_cb(watchdog_ms, &watchdog_ops, &watchdog_ms, 0644);
MODULE_PARM_DESC(watchdog_ms,
		 "Print what a CPU is doing once it has hung this long (default: 0, off)");

int apmu_watchdog_init(void)
{
	int err;

	kernel_param_lock(THIS_MODULE);
	err = watchdog_start(watchdog_ms);
	loaded = !err;
	kernel_param_unlock(THIS_MODULE);
	if (!err)
		register_pm_notifier(&watchdog_power);
	return err;
}

void apmu_watchdog_exit(void)
{
	unregister_pm_notifier(&watchdog_power);
	kernel_param_lock(THIS_MODULE);
	loaded = false;
	watchdog_stop();
	kernel_param_unlock(THIS_MODULE);
}
