// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/lock_site.h"

#include "base/wildcard.h"
#include "stream/syscall.h"

/* musl's semaphore, with waiters and nothing to take. A lock would have an owner as well. */
#define FUTEX_EMPTY_SEMAPHORE 0x80000000

/* The kernel's functions between a caller and its sleep or spin, less leading underscores. */
static const struct plumbing {
	const char *pattern;
	enum apmu_lock_kind kind;
} kernel_plumbing[] = {
	{ "schedule*", APMU_LOCK_NONE },
	{ "io_schedule*", APMU_LOCK_NONE },
	{ "switch_to", APMU_LOCK_NONE },
	{ "traceiter_*", APMU_LOCK_NONE },
	{ "trace_contention_*", APMU_LOCK_NONE },
	{ "perf_sw*", APMU_LOCK_NONE },
	{ "perf_event_overflow", APMU_LOCK_NONE },
	{ "mutex_lock*", APMU_LOCK_MUTEX },
	{ "ww_mutex_lock*", APMU_LOCK_MUTEX },
	{ "rt_mutex_*", APMU_LOCK_RT_MUTEX },
	{ "rtlock_*", APMU_LOCK_RT_MUTEX },
	{ "rt_*_lock*", APMU_LOCK_RT_MUTEX },
	{ "rwsem_down_*", APMU_LOCK_RWSEM },
	{ "rwbase_*", APMU_LOCK_RWSEM },
	{ "down_read*", APMU_LOCK_RWSEM },
	{ "down_write*", APMU_LOCK_RWSEM },
	{ "percpu_rwsem_wait", APMU_LOCK_PERCPU_RWSEM },
	{ "percpu_down_*", APMU_LOCK_PERCPU_RWSEM },
	{ "down", APMU_LOCK_SEMAPHORE },
	{ "down_common*", APMU_LOCK_SEMAPHORE },
	{ "down_interruptible", APMU_LOCK_SEMAPHORE },
	{ "down_killable", APMU_LOCK_SEMAPHORE },
	{ "down_timeout", APMU_LOCK_SEMAPHORE },
	{ "queued_*_lock_slowpath", APMU_LOCK_NONE },
	{ "raw_*_lock*", APMU_LOCK_NONE },
	{ "do_raw_*_lock", APMU_LOCK_NONE },
};

/* The same in C and C++ libraries. */
static const char *const user_plumbing[] = {
	"*futex*", "lll_*", "pthread_*", "GI___*", "sem_*wait*", "new_sem_wait*", "syscall",
	"syscall_c*", "cp_begin", "cp_end", "internal_syscall_cancel", "wait", "timedwait*", "lock",
	"mtx_*", "cnd_*", "thrd_join", "std::*mutex*", "std::*lock*", "std::condition_variable*",
	"std::thread::join*", "gthread_*", "libc[.-]*+0x*", "libpthread*+0x*", "ld-musl*+0x*",
	NULL
};

static const char *const user_conditions[] = {
	"*cond*", "cnd_*", "*join*", "*sem_*", "*barrier*", NULL
};

static const char *symbol_bare(const char *symbol)
{
	return symbol + strspn(symbol, "_");
}

static const struct plumbing *plumbing_find(const char *symbol)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernel_plumbing); i++)
		if (wildcard_matches(kernel_plumbing[i].pattern, symbol_bare(symbol)))
			return &kernel_plumbing[i];
	return NULL;
}

/* Where the stack has names, they overrule the module's guess at what a sleep is for. */
static struct lock_site site_in_kernel(const struct chain *chain, const struct event_wait *wait,
				       bool sleep)
{
	enum apmu_lock_kind named = APMU_LOCK_NONE;
	const struct plumbing *plumbing;
	size_t first = 0;

	while (first < chain->nr_frames &&
	       (plumbing = plumbing_find(chain->frames[first].symbol))) {
		named = named ?: plumbing->kind;
		first++;
	}
	return (struct lock_site){
		.kind = sleep && first ? named : wait->kind, .path = callpath_of(chain, first),
	};
}

static struct lock_site site_in_program(const struct chain *chain, const struct event_wait *wait)
{
	uint32_t command = futex_command(wait->operation);
	bool condition = false, lock = false;
	size_t first;

	for (first = 0; first < chain->nr_frames; first++) {
		const char *symbol = chain->frames[first].symbol;

		if (!wildcard_any(user_plumbing, symbol_bare(symbol)))
			break;
		condition |= wildcard_any(user_conditions, symbol_bare(symbol));
		lock |= strstr(symbol, "mutex") || strstr(symbol, "rwlock");
	}
	if (command == FUTEX_COMMAND_WAIT_BITSET || command == FUTEX_COMMAND_WAIT_REQUEUE_PI)
		condition |= wait->value != FUTEX_CONTENDED;
	if (command == FUTEX_COMMAND_WAIT && !wait->holder.tid)
		condition |= wait->own_frame || wait->value == FUTEX_EMPTY_SEMAPHORE;
	/* If the chain is all plumbing, its last frame is the best that is known. */
	first -= first && first == chain->nr_frames;
	return (struct lock_site){ APMU_LOCK_FUTEX, condition && !lock, callpath_of(chain, first) };
}

struct lock_site lock_site_of(struct model *model, const struct event *event)
{
	const struct event_wait *wait = &event->wait;
	struct chain chain;

	chain_build(&chain, model, event);
	if (wait->kind == APMU_LOCK_FUTEX)
		return site_in_program(&chain, wait);
	return site_in_kernel(&chain, wait, !(model->setup.config.record & APMU_RECORD_CONTENTION));
}
