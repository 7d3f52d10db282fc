// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/lock_waits.h"

#include "base/hash.h"
#include "base/order.h"

/* A sleep; and a lock in the task, one under that, and one each in a softirq and an IRQ. */
#define MAX_OPEN	5
#define MAX_SITES	4096

struct open_wait {
	struct wait_lock *lock;		/* NULL: not in use */
	struct wait_stack *stack;
	uint64_t address;		/* that its end will name; 0 for a sleep */
	uint64_t start_ns;
	bool until_run;
	struct wait_party waiter, holder, waker;
};

struct waiter {
	uint32_t key;
	struct open_wait open[MAX_OPEN];
};

/* Matching names is slow, and the same few stacks come again and again. */
struct known_site {
	uint64_t hash;
	struct lock_site site;
};

void lock_waits_init(struct lock_waits *waits, const struct model *model, bool by_caller)
{
	*waits = (struct lock_waits){
		.by_caller = by_caller,
		.recorder = facts_number(&model->facts, "pmuread.pid"),
		.locks = DICT(struct wait_lock, key),
		.waiters = DICT(struct waiter, key),
		.sites = DICT(struct known_site, hash),
	};
}

void lock_waits_free(struct lock_waits *waits)
{
	struct wait_lock *lock;

	dict_for_each(lock, &waits->locks)
		dict_free(&lock->stacks);
	dict_free(&waits->locks);
	dict_free(&waits->waiters);
	dict_free(&waits->sites);
}

static const struct lock_site *lock_waits_site(struct lock_waits *waits, struct model *model,
					       const struct event *event)
{
	const struct event_wait *wait = &event->wait;
	const struct event_stack *stack = wait->kind == APMU_LOCK_FUTEX ? &event->user_stack :
									  &event->kernel_stack;
	uint64_t context[] = {
		hash_bytes(stack->frames, stack->nr_frames * sizeof(*stack->frames)), stack->link,
		stack->space, model->code.version, wait->kind, wait->operation, wait->value,
		wait->own_frame, !wait->holder.tid,
	};
	uint64_t hash = hash_bytes(context, sizeof(context));
	struct known_site *known = dict_find(&waits->sites, &hash);

	if (known)
		return &known->site;
	if (dict_count(&waits->sites) == MAX_SITES)
		dict_free(&waits->sites);
	known = dict_get(&waits->sites, &hash);
	known->site = lock_site_of(model, event);
	return &known->site;
}

static const char *lock_name(struct model *model, uint64_t address)
{
	const struct location *location = resolve_address(model, 0, address);

	return location->named ? location->symbol : NULL;
}

static struct wait_lock *lock_waits_lock(struct lock_waits *waits, struct model *model,
					 const struct event *event, const struct lock_site *site)
{
	bool futex = site->kind == APMU_LOCK_FUTEX;
	uint64_t address = waits->by_caller ? 0 : event->wait.lock;
	struct wait_key key;
	struct wait_lock *lock;

	memset(&key, 0, sizeof(key));
	key.address = address;
	key.caller = address ? NULL : site->path.symbols[0];
	key.pid = futex && address ? event->task->pid : 0;
	key.kind = site->kind;
	key.condition = site->condition;
	lock = dict_get(&waits->locks, &key);
	if (!lock->stacks.item_size) {
		lock->stacks = DICT(struct wait_stack, path);
		lock->name = address && !futex ? lock_name(model, address) : NULL;
	}
	return lock;
}

static struct wait_party party_of(const struct task *task)
{
	return (struct wait_party){ task->comm, task->tid };
}

static void sum_add(struct wait_sum *sum, const struct open_wait *wait, uint64_t ns, bool finished)
{
	bool worst = ns >= sum->max_ns;

	sum->count++;
	sum->unfinished += !finished;
	sum->total_ns += ns;
	sum->max_ns = max_u64(sum->max_ns, ns);
	if (worst)
		sum->waiter = wait->waiter;
	if (wait->holder.comm && (worst || !sum->holder.comm))
		sum->holder = wait->holder;
	if (wait->waker.comm && (worst || !sum->waker.comm))
		sum->waker = wait->waker;
}

static void wait_close(struct open_wait *wait, uint64_t time_ns, bool finished)
{
	uint64_t ns = time_ns - min_u64(time_ns, wait->start_ns);

	sum_add(&wait->lock->sum, wait, ns, finished);
	sum_add(&wait->stack->sum, wait, ns, finished);
	wait->lock = NULL;
}

#define for_each_open(wait, waiter)							\
	for (struct open_wait *wait = (waiter) ? (waiter)->open : NULL;			\
	     wait && wait < (waiter)->open + MAX_OPEN; wait++)

/* The wait that is open on @address, or else a free slot, or else NULL. */
static struct open_wait *waiter_slot(struct waiter *waiter, uint64_t address)
{
	struct open_wait *unused = NULL;

	for_each_open(wait, waiter) {
		if (!wait->lock)
			unused = wait;
		else if (wait->address == address)
			return wait;
	}
	return unused;
}

static void lock_waits_begin(struct lock_waits *waits, struct model *model,
			     const struct event *event)
{
	bool sleep = event->wait.until_run || model->setup.config.record & APMU_RECORD_LOCK_POLL;
	const struct lock_site *site = lock_waits_site(waits, model, event);
	uint64_t address = sleep ? 0 : event->wait.lock;
	struct open_wait *wait;

	if (site->kind == APMU_LOCK_NONE ||
	    (waits->recorder && event->task->pid == waits->recorder))
		return;
	wait = waiter_slot(dict_get(&waits->waiters, &event->task->key), address);
	waits->dropped += !wait || (wait->lock && sleep);
	if (!wait)
		return;
	if (!wait->lock || sleep) {
		struct wait_lock *lock = lock_waits_lock(waits, model, event, site);

		*wait = (struct open_wait){
			lock, dict_get(&lock->stacks, &site->path), address, event->time_ns,
			event->wait.until_run, .waiter = party_of(event->task),
		};
	}
	if (event->wait.holder.tid && !wait->holder.comm)
		wait->holder = party_of(model_task(model, event->cpu, event->wait.holder.tid));
}

static struct waiter *lock_waits_waiter(struct lock_waits *waits, struct model *model,
					const struct event *event, struct event_task task)
{
	return dict_find(&waits->waiters, &model_task(model, event->cpu, task.tid)->key);
}

static void waiter_end(struct waiter *waiter, uint64_t address, bool ran, uint64_t time_ns)
{
	for_each_open(wait, waiter)
		if (wait->lock && wait->address == address && wait->until_run == ran)
			wait_close(wait, time_ns, true);
}

static void waiter_wake(struct waiter *waiter, const struct task *waker)
{
	for_each_open(wait, waiter)
		wait->waker = party_of(waker);
}

static void lock_waits_drop(struct lock_waits *waits)
{
	struct waiter *waiter;

	dict_for_each(waiter, &waits->waiters)
		for_each_open(wait, waiter)
			waits->dropped += !!wait->lock;
	dict_free(&waits->waiters);
}

void lock_waits_add(struct lock_waits *waits, struct model *model, const struct event *event)
{
	switch (event->type) {
	case EVENT_WAIT_BEGIN:
		return lock_waits_begin(waits, model, event);
	case EVENT_WAIT_END:
		return waiter_end(lock_waits_waiter(waits, model, event, event->wait.task),
				  event->wait.lock, false, event->time_ns);
	case EVENT_SWITCH:
		return waiter_end(lock_waits_waiter(waits, model, event, event->sched.next), 0,
				  true, event->time_ns);
	case EVENT_WAIT_WAKE:
		return waiter_wake(lock_waits_waiter(waits, model, event, event->wake.task),
				   event->task);
	case EVENT_LOST:
	case EVENT_GAP:
		return lock_waits_drop(waits);
	default:
		return;
	}
}

static void sum_rank(struct wait_sum *sum, enum wait_order order)
{
	const uint64_t figures[] = { sum->total_ns, sum->count, sum->max_ns, wait_mean_ns(sum) };

	sum->rank = figures[order];
}

static int sum_compare(const struct wait_sum *a, const struct wait_sum *b)
{
	return order_u64(b->rank, a->rank) ?: order_u64(b->total_ns, a->total_ns);
}

static int lock_compare(const void *left, const void *right)
{
	const struct wait_lock *a = left, *b = right;

	return sum_compare(&a->sum, &b->sum) ?: order_u64(a->key.address, b->key.address);
}

static int stack_compare(const void *left, const void *right)
{
	const struct wait_stack *a = left, *b = right;

	return sum_compare(&a->sum, &b->sum);
}

/* Each of these two ranks its item, and keeps it unless all its waits were dropped. */
static bool stack_finish(void *item, void *order)
{
	struct wait_stack *stack = item;

	sum_rank(&stack->sum, *(enum wait_order *)order);
	return stack->sum.count;
}

static bool lock_finish(void *item, void *order)
{
	struct wait_lock *lock = item;

	sum_rank(&lock->sum, *(enum wait_order *)order);
	dict_filter(&lock->stacks, stack_finish, order);
	dict_sort(&lock->stacks, stack_compare);
	if (!lock->sum.count)
		dict_free(&lock->stacks);
	return lock->sum.count;
}

void lock_waits_finish(struct lock_waits *waits, const struct model *model, enum wait_order order)
{
	struct waiter *waiter;

	dict_for_each(waiter, &waits->waiters)
		for_each_open(wait, waiter)
			if (wait->lock)
				wait_close(wait, model->end_ns, false);
	dict_filter(&waits->locks, lock_finish, &order);
	dict_sort(&waits->locks, lock_compare);
}
