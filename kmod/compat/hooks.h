/* SPDX-License-Identifier: GPL-2.0 */
/* The parameters of tracepoints, as features.mk has read them from this kernel's headers. */
#ifndef APMU_COMPAT_HOOKS_H
#define APMU_COMPAT_HOOKS_H

#include <linux/bug.h>

struct bio;
struct irqaction;
struct mem_cgroup;
struct pool_workqueue;
struct request;
struct request_queue;

#ifndef APMU_PARAMETERS_contention_begin
#define APMU_PARAMETERS_contention_begin	void *lock, unsigned int flags
#define APMU_PARAMETERS_contention_end		void *lock, int ret
#endif

/* For a hook whose parameters differ between kernels. They have the kernel's names. */
#define APMU_PARAMETERS(event) void *data, APMU_PARAMETERS_##event

/* kCFI panics at a call of any other type, so such a hook must not compile. */
#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
#define APMU_HAS_CFI true
#define APMU_CHECKED_HOOK(event, hook) _Generic(hook, void (*)(APMU_PARAMETERS(event)) : hook)
#else
#define APMU_HAS_CFI false
#define APMU_CHECKED_HOOK(event, hook) (hook)
#endif

/* What mm_filemap_add_to_page_cache has added. */
#ifdef APMU_HAVE_FOLIO_EVENT
#define APMU_ADDED_PAGE folio
#else
#define APMU_ADDED_PAGE page
#endif

#endif
