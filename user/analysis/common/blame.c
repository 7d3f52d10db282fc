// SPDX-License-Identifier: GPL-2.0
/*
 * The lists hold names from Linux 5.10 to 6.12. A name that is missing only
 * moves the blame one frame inward.
 */
#include "analysis/common/blame.h"

#include <string.h>

#include "base/mem.h"
#include "base/order.h"
#include "base/wildcard.h"
#include "model/chain.h"

static const char *const helpers[] = {
	"_raw_spin_*", "_raw_read_*", "_raw_write_*", "do_raw_*", "queued_*", "rt_spin_*",
	"__local_bh_*", "local_bh_*", "arch_local_irq_*", "preempt_count_*", "trace_hardirqs_*",
	"__rcu_read_*", "cpu_switch_to", "__switch_to", "__schedule", "schedule",
	"schedule_preempt_disabled", "schedule_timeout*", "schedule_hrtimeout*", "schedule_rtlock",
	"preempt_schedule*", "dynamic_preempt_schedule*", "_cond_resched", "__cond_resched*",
	"msleep*", "usleep_range*", "wait_for_com*", "__wait_for_common", "do_wait_for_common",
	"ktime_get*", "arch_counter_*", "arch_timer_read_*", "read_current_timer", "sched_clock*",
	"local_clock*", "memcpy", "memset", "memmove", "__mem*", "__pi_*", "__traceiter_*",
	"io_schedule*", "wait_woken", "*perf_sw*", "__perf_event_overflow",
	/* A program's own. */
	"*clock_gettime*", "\\[vdso*", "*nanosleep*", "usleep", "sleep", "__GI_*", "*syscall_c*",
	"__cp_*", "__libc_[rw]*", "read", "__read", "poll", "epoll_*wait", "libc[.-]*+0x*",
	"ld-musl*+0x*",
	NULL
};

static const char *const delaying[] = {
	"__delay*", "__udelay", "__ndelay", "__const_udelay", "__timer_*delay", "__loop_*delay", NULL
};

static const char *const napping[] = {
	"msleep*", "usleep_range*", "do_nanosleep", "schedule_timeout_*", NULL
};

static const char *const piping[] = { "*pipe_read", NULL };

static const char *const faulting[] = {
	"handle_mm_fault", "do_page_fault", "filemap_fault", "do_swap_page", NULL
};

static const char *const compacting[] = { "try_to_compact_pages", "compact_zone*", NULL };

static const char *const reclaiming[] = {
	"*try_to_free_*pages", "shrink_node*", "*shrink_slab", "shrink_*_list", "shrink_lruvec", NULL
};

static const char *const work_loops[] = {
	"process_one_work", "process_scheduled_works", "worker_thread", NULL
};

static const char *const locking[] = {
	"mutex_lock*", "__mutex_lock*", "mutex_spin_on_owner", "mutex_optimistic_spin", "osq_lock",
	"rt_mutex_*", "__rt_mutex_*", "rtmutex_*", "rtlock_*", "rwsem_*", "down_read*",
	"down_write*", NULL
};

static const char *const printing[] = {
	"printk", "_printk", "vprintk*", "dev_printk*", "dev_vprintk*", "__dev_printk", "_dev_*",
	"console_unlock", "console_flush_all", "console_emit_next_record", "uart_console_write",
	NULL
};

static const char *const firmware_calls[] = {
	"__arm_smccc_*", "arm_smccc_*", "__invoke_psci_fn_*", NULL
};

static const char *const idling[] = {
	"arch_cpu_idle", "cpu_do_idle", "default_idle_call", "cpuidle_enter*", "cpu_idle_poll", NULL
};

static const char *const softirq_loops[] = { "__do_softirq", "handle_softirqs", NULL };

static const char *const softirq_dispatchers[] = {
	"tasklet_action*", "tasklet_hi_action", "run_timer_*", "__run_timer*", "expire_timers",
	"call_timer_fn", "tmigr_*", "timer_expire_remote", "hrtimer_run_softirq",
	"__hrtimer_run_queues", "__run_hrtimer", "net_rx_action", "napi_poll", "__napi_poll",
	"rcu_core*", "rcu_do_batch", "blk_done_softirq", "blk_complete_reqs", "irq_poll_softirq",
	"workqueue_softirq_action", "bh_worker", "process_scheduled_works", "process_one_work",
	NULL
};

static const char *const yielding[] = {
	"preempt_schedule", "preempt_schedule_common", "preempt_schedule_notrace", NULL
};

static const char *const interrupted[] = { "preempt_schedule_irq", "__cond_resched",
					   "_cond_resched", NULL };

/* The compiler's copies of a function have a suffix, such as ".isra.0". */
static bool name_is_in(const char *name, const char *const *list)
{
	const char *dot = strchr(name, '.');
	char stem[128];

	if (!dot)
		return wildcard_any(list, name);
	*(char *)mempcpy(stem, name, min_u64(dot - name, sizeof(stem) - 1)) = '\0';
	return wildcard_any(list, stem);
}

static bool name_is_helper(const char *name)
{
	return name_is_in(name, helpers) || name_is_in(name, delaying);
}

/* The index of the innermost frame in @list, or the count. */
static size_t callers_find(const struct callers *callers, const char *const *list)
{
	size_t i = 0;

	while (i < callers->count && !name_is_in(callers->names[i], list))
		i++;
	return i;
}

static bool callers_have(const struct callers *callers, const char *const *list)
{
	return callers_find(callers, list) < callers->count;
}

static struct chain scratch;

static void callers_append(struct callers *callers, struct call_sites *sites, const struct chain *chain, size_t first)
{
	/* Of a deep stack, the innermost frames say the most. */
	for (size_t i = first; i < chain->nr_frames && callers->count < CALLERS_MAX; i++) {
		const struct dso *dso = chain->frames[i].dso;

		/* Our wrapper of an IRQ thread is there only because we are looking. */
		if (i && dso->kind == DSO_MODULE && !strcmp(dso->name, "[" APMU_DEVICE_NAME "]"))
			continue;
		if (sites)
			sites->of[callers->count] = chain->frames[i].address;
		callers->names[callers->count++] = chain->frames[i].symbol;
	}
}

static void callers_take(struct callers *callers, struct model *model, const struct event *event,
			 bool only_user, struct call_sites *sites)
{
	chain_build(&scratch, model, event);
	callers->count = 0;
	callers_append(callers, sites, &scratch, only_user ? scratch.nr_kernel : 0);
}

void callers_read(struct callers *callers, struct model *model, const struct event *event)
{
	callers_take(callers, model, event, false, NULL);
}

void callers_read_user(struct callers *callers, struct model *model, const struct event *event)
{
	callers_take(callers, model, event, true, NULL);
}

/* A copy of a stack is too large to keep, and so are 64-bit addresses for a 32-bit pmuread. */
static bool callers_may_wait(const struct model *model, const struct event *event)
{
	return model->code.namer.name && event->user_stack.nr_frames && !event->user_regs.count &&
	       (sizeof(uintptr_t) == sizeof(uint64_t) || !(model->setup.info.kernel & APMU_KERNEL_64BIT));
}

void callers_read_lazily(struct lazy_callers *lazy, struct model *model, const struct event *event)
{
	const struct event_stack *user = &event->user_stack;
	struct callers *callers = &lazy->callers;

	lazy->nr_waiting = 0;
	if (!callers_may_wait(model, event))
		return callers_take(callers, model, event, false, &lazy->sites);
	chain_build_kernel(&scratch, model, event);
	callers->count = 0;
	callers_append(callers, &lazy->sites, &scratch, 0);
	lazy->link = user->link;
	lazy->space = user->space;
	lazy->nr_waiting = min_u64(user->nr_frames, CALLERS_MAX - callers->count);
	for (size_t i = 0; i < lazy->nr_waiting; i++)
		callers->names[callers->count + i] = (const char *)(uintptr_t)user->frames[i];
}

const struct callers *callers_complete(struct lazy_callers *lazy, struct model *model, uint64_t time_ns)
{
	struct callers *callers = &lazy->callers;
	__u64 frames[CALLERS_MAX];

	if (!lazy->nr_waiting)
		return callers;
	for (size_t i = 0; i < lazy->nr_waiting; i++)
		frames[i] = (uintptr_t)callers->names[callers->count + i];
	chain_build_past(&scratch, model,
			 &(struct event_stack){ frames, lazy->nr_waiting, lazy->space, .link = lazy->link }, time_ns);
	callers_append(callers, &lazy->sites, &scratch, 0);
	lazy->nr_waiting = 0;
	return callers;
}

bool callers_mend_tail_call(struct callers *callers, const struct call_sites *sites,
			    const struct callers *earlier, const struct call_sites *earlier_sites)
{
	size_t own = callers_first_own(callers);

	for (size_t i = callers_first_own(earlier) + 1; own && i < earlier->count; i++) {
		if (earlier->names[i] != callers->names[own] ||
		    earlier_sites->of[i] != sites->of[own])
			continue;
		callers->count += callers->count < CALLERS_MAX;
		memmove(callers->names + own + 1, callers->names + own,
			(callers->count - own - 1) * sizeof(*callers->names));
		callers->names[own] = earlier->names[i - 1];
		return true;
	}
	return false;
}

bool callers_agree(const struct callers *callers, const struct callers *other)
{
	return callers->count && other->count &&
	       callers->names[callers_first_own(callers)] == other->names[callers_first_own(other)];
}

void callers_narrow(struct callers *callers, const struct callers *other)
{
	/* Two functions may well call the same helper. */
	size_t i = callers_agree(callers, other) ? 0 : callers_first_own(callers);

	if (!callers->count) {
		callers->count = other->count;
		memcpy(callers->names, other->names, other->count * sizeof(*other->names));
		return;
	}
	for (; i < callers->count; i++) {
		for (size_t j = 0; j < other->count; j++) {
			if (callers->names[i] != other->names[j])
				continue;
			callers->count -= i;
			memmove(callers->names, callers->names + i,
				callers->count * sizeof(*callers->names));
			return;
		}
	}
}

size_t callers_first_own(const struct callers *callers)
{
	size_t first = 0;

	/* What printk() calls is never the cause: whoever printed is. */
	for (size_t i = 0; i < callers->count; i++)
		if (name_is_in(callers->names[i], printing))
			first = i + 1;
	while (first < callers->count && (name_is_helper(callers->names[first]) ||
					  name_is_in(callers->names[first], locking) ||
					  name_is_in(callers->names[first], firmware_calls)))
		first++;
	return first < callers->count ? first : 0;
}

static const char *blame_name(const char *name, struct names *names)
{
	size_t length = strcspn(name, ".");
	char *plain;

	/* A nameless address prints as file+offset, and the dots there are the file's. */
	if (!length || !name[length] || strstr(name, "+0x"))
		return name;
	plain = mem_strndup(name, length);
	name = names_intern(names, plain);
	free(plain);
	return name;
}

const char *blame_function(const struct callers *callers, struct names *names)
{
	return callers->count ? blame_name(callers->names[callers_first_own(callers)], names) :
				NULL;
}

const char *blame_softirq(const struct callers *callers, struct names *names)
{
	size_t i = callers_find(callers, softirq_loops);

	if (i == callers->count)
		return blame_function(callers, names);
	while (i && name_is_in(callers->names[i - 1], softirq_dispatchers))
		i--;
	if (i && !name_is_helper(callers->names[i - 1]))
		i--;
	return blame_name(callers->names[i], names);
}

const char *blame_work_item(const struct callers *callers, struct names *names)
{
	size_t i = callers_find(callers, work_loops);

	return i && i < callers->count ? blame_name(callers->names[i - 1], names) : NULL;
}

bool blame_is_idle(const struct callers *callers)
{
	return callers_have(callers, idling) && !callers_have(callers, softirq_loops);
}

bool blame_is_delaying(const struct callers *callers)
{
	return callers_have(callers, delaying);
}

bool blame_is_napping(const struct callers *callers)
{
	return callers_have(callers, napping);
}

bool blame_is_on_pipe(const struct callers *callers)
{
	return callers_have(callers, piping);
}

bool blame_is_faulting(const struct callers *callers)
{
	return callers_have(callers, faulting);
}

bool blame_is_compacting(const struct callers *callers)
{
	return callers_have(callers, compacting);
}

bool blame_is_reclaiming(const struct callers *callers)
{
	return callers_have(callers, reclaiming);
}

bool blame_is_printing(const struct callers *callers)
{
	return callers_have(callers, printing);
}

bool blame_is_firmware_call(const struct callers *callers)
{
	return callers_find(callers, firmware_calls) == 0 && callers->count;
}

bool blame_is_our_unmask(const struct callers *callers)
{
	return callers->count && !strcmp(callers->names[0], "apmu_irqs_restore");
}

bool blame_is_on_lock(const struct callers *callers)
{
	return callers_have(callers, locking);
}

bool blame_has_yielded(const struct callers *callers)
{
	return callers_have(callers, yielding) && !callers_have(callers, interrupted);
}
