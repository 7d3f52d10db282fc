/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching to the kernel's tracepoints by name, since few are exported. */
#ifndef APMU_TRACEPOINT_H
#define APMU_TRACEPOINT_H

#include <linux/errno.h>
#include <linux/tracepoint.h>
#include <linux/types.h>

#include "compat/hooks.h"

struct module;

/* A table of these ends with an empty one. */
struct apmu_tracepoint {
	const char *name;
	void *hook;
	u32 record;		/* wanted if the session has any of these bits; 0: always */
	bool attached;
	struct tracepoint *found;
};

#define APMU_HOOK(event, function, wanted) { #event, APMU_CHECKED_HOOK(event, function), wanted }

#ifdef CONFIG_TRACEPOINTS

/* Whether the kernel has them all. If not, attaching does nothing. */
bool apmu_tracepoints_find(struct apmu_tracepoint *table);

/* Finds one, in the kernel or in a module, whose @owner the caller then puts. */
int apmu_tracepoint_get(struct apmu_tracepoint *point, const char *name, struct module **owner);

/* The caller detaches, even after a failure. */
int apmu_tracepoints_attach(struct apmu_tracepoint *table);

/* Returns when no hook is running any more. */
void apmu_tracepoints_detach(struct apmu_tracepoint *table);

/* Whether another tracer listens to one that is attached. Context: IRQs off. */
static __always_inline bool apmu_tracepoint_is_shared(const struct apmu_tracepoint *point)
{
	const struct tracepoint_func *funcs = point->found ? rcu_dereference_sched(point->found->funcs) : NULL;

	return funcs && READ_ONCE(funcs[1].func);
}

#else

static inline bool apmu_tracepoint_is_shared(const struct apmu_tracepoint *point) { return false; }
static inline bool apmu_tracepoints_find(struct apmu_tracepoint *table) { return false; }
static inline int apmu_tracepoints_attach(struct apmu_tracepoint *table) { return 0; }
static inline void apmu_tracepoints_detach(struct apmu_tracepoint *table) {}

static inline int apmu_tracepoint_get(struct apmu_tracepoint *point, const char *name,
				      struct module **owner)
{
	return -EOPNOTSUPP;
}

#endif

#endif
