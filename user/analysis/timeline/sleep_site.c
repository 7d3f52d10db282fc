// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/sleep_site.h"

#include <time.h>

#include "analysis/stats/lock_site.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/wildcard.h"
#include "stream/syscall.h"

#define MAX_SITES	256

/* A module or a library may have come to the same addresses since. */
#define REREAD_NS	NS_PER_S

static const char *const finishing[] = {
	"write*", "pwrite*", "send*", "*sync*", "flock", "fcntl*", "connect", "close", "msgsnd",
	"mq_timedsend*", NULL
};

static uint64_t stack_hash(uint64_t hash, const struct event_stack *stack)
{
	hash = hash_mix(hash_mix(hash, stack->space), stack->link);
	for (uint32_t i = 0; i < stack->nr_frames; i++)
		hash = hash_mix(hash, stack->frames[i]);
	return hash;
}

/* While this stays, to read a site again would give the same. */
static uint64_t site_basis(const struct model *model, const struct event *event)
{
	const struct event_wait *wait = &event->wait;
	uint64_t hash = hash_mix(0, model->code.layout);

	if (event->type != EVENT_SLEEP)
		return hash;
	hash = hash_mix(hash, (uint64_t)wait->operation << 32 | wait->value);
	return hash_mix(hash, wait->kind << 2 | wait->io << 1 | wait->own_frame);
}

static void site_read_lock(struct sleep_site *site, struct model *model, const struct event *event)
{
	const struct event_wait *wait = &event->wait;
	struct lock_site lock = lock_site_of(model, event);

	if (lock.kind == APMU_LOCK_FUTEX && !wait->holder.tid &&
	    (lock.condition || wait->value < FUTEX_CONTENDED))
		lock.kind = APMU_LOCK_NONE;
	/* A driver may wait on a semaphore for its interrupt. */
	site->lock = lock.kind == APMU_LOCK_SEMAPHORE ? APMU_LOCK_NONE : lock.kind;
	site->on_lock = site->lock;
}

static enum site_kind site_kind(const struct sleep_site *site, const char *call,
				const struct event_wait *wait)
{
	if (site->on_lock || site->io || site->fault || blame_is_reclaiming(&site->stack) ||
	    wildcard_any(finishing, call))
		return SITE_BUSY;
	if (wildcard_matches("clock_nanosleep*", call) && wait->operation & TIMER_ABSTIME)
		return SITE_DEADLINE;
	if (site->timed)
		return SITE_DELAY;
	return wildcard_matches("wait[4i]*", call) ? SITE_CHILD : SITE_INPUT;
}

static void site_read_sleep(struct sleep_site *site, struct model *model, const struct event *event)
{
	const struct syscall_name *syscall = site->fault ? NULL : syscall_of(event->wait.syscall);
	const char *call = syscall ? syscall->name : "", *function;
	struct callers program;
	char *name;

	callers_read_user(&program, model, event);
	site->timed |= !!strstr(call, "nanosleep");
	site->io = event->wait.io;
	/* The kernel's part of these is always the same. */
	if (program.count && (strstr(call, "nanosleep") || site->io || site->fault))
		site->stack = program;
	site_read_lock(site, model, event);
	site->kind = site_kind(site, call, &event->wait);
	function = blame_function(program.count ? &program : &site->stack, &model->names);
	name = mem_printf("%s%s%s", call, *call && function ? "(), from " : "", function ?: "");
	site->name = names_intern(&model->names, name);
	free(name);
}

static bool site_is_recent(void *item, void *room)
{
	size_t *left = room;

	(void)item;
	return (*left)-- <= MAX_SITES / 2;
}

const struct sleep_site *sleep_site_of(struct dict *sites, struct model *model,
				       const struct event *event)
{
	bool sleep = event->type == EVENT_SLEEP;
	uint64_t place = stack_hash(sleep ? event->wait.syscall : 0, &event->user_stack);
	uint64_t key = stack_hash(hash_mix(place, sleep && event->wait.holder.tid),
				  &event->kernel_stack) | 1;
	struct sleep_site *site = dict_find(sites, &key);

	if (site && (event->time_ns < site->read_ns + REREAD_NS || site->basis == site_basis(model, event)))
		return site;
	if (!site && dict_count(sites) == MAX_SITES)
		dict_filter(sites, site_is_recent, &(size_t){ MAX_SITES });
	site = dict_get(sites, &key);
	*site = (struct sleep_site){
		key, event->time_ns, .place = (event->user_stack.nr_frames ? place : key) >> 32,
	};
	callers_read(&site->stack, model, event);
	site->on_lock = blame_is_on_lock(&site->stack);
	site->on_pipe = blame_is_on_pipe(&site->stack);
	site->fault = blame_is_faulting(&site->stack);
	site->timed = blame_is_napping(&site->stack);
	if (sleep)
		site_read_sleep(site, model, event);
	site->basis = site_basis(model, event);
	return site;
}
