/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a stack for the function that an engineer should look at. */
#ifndef ANALYSIS_COMMON_BLAME_H
#define ANALYSIS_COMMON_BLAME_H

#include "model/model.h"

#define CALLERS_MAX 20

/* Interned function names, innermost first. */
struct callers {
	size_t count;
	const char *names[CALLERS_MAX];
};

/* For each of those, the low bits of the address in it. */
struct call_sites {
	uint16_t of[CALLERS_MAX];
};

/*
 * A stack that may never be looked at. Where names are read on demand, the program's
 * frames wait as addresses, in the places of their names, past the count.
 */
struct lazy_callers {
	struct callers callers;
	struct call_sites sites;
	uintptr_t link;
	uint32_t space, nr_waiting;
};

void callers_read(struct callers *callers, struct model *model, const struct event *event);
void callers_read_user(struct callers *callers, struct model *model, const struct event *event);

void callers_read_lazily(struct lazy_callers *lazy, struct model *model, const struct event *event);

/* Names the frames that wait. @time_ns is that of their event. */
const struct callers *callers_complete(struct lazy_callers *lazy, struct model *model, uint64_t time_ns);

/*
 * A function that ends by jumping to a helper has left the stack. If its caller is still at
 * the call that @earlier shows it making, this puts it back, and returns true.
 */
bool callers_mend_tail_call(struct callers *callers, const struct call_sites *sites,
			    const struct callers *earlier, const struct call_sites *earlier_sites);

/* Whether both blame the same function. */
bool callers_agree(const struct callers *callers, const struct callers *other);

/* Keeps of @callers only the frames that were also running when @other was taken. */
void callers_narrow(struct callers *callers, const struct callers *other);

/* The index of the first frame that is not a lock, delay, clock or scheduler helper. */
size_t callers_first_own(const struct callers *callers);

/* Each gives NULL if the stack names none. Compiler suffixes such as ".isra.0" are dropped. */
const char *blame_function(const struct callers *callers, struct names *names);
const char *blame_softirq(const struct callers *callers, struct names *names);
const char *blame_work_item(const struct callers *callers, struct names *names);

bool blame_is_idle(const struct callers *callers);
bool blame_is_delaying(const struct callers *callers);
bool blame_is_napping(const struct callers *callers);
bool blame_is_on_pipe(const struct callers *callers);
bool blame_is_faulting(const struct callers *callers);
bool blame_is_compacting(const struct callers *callers);
bool blame_is_reclaiming(const struct callers *callers);
bool blame_is_printing(const struct callers *callers);
bool blame_is_firmware_call(const struct callers *callers);
bool blame_is_our_unmask(const struct callers *callers);
bool blame_is_on_lock(const struct callers *callers);

/* Whether a task that is off its CPU left it by turning preemption back on. */
bool blame_has_yielded(const struct callers *callers);

#endif
