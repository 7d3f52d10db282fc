// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/cpu_turns.h"

#include "base/clock.h"
#include "base/order.h"

/* The kernel's budget for real-time tasks is a share of each second. */
#define HOG_MAX_LEAD_NS	NS_PER_S
#define HOG_MIN_LEAD_NS	(20 * NS_PER_MS)

/* The latest first. */
#define for_each_turn(turn, turns)							\
	for (size_t turn##_i = 1; turn##_i <= min_u64((turns)->count, TURNS_KEPT) &&	\
	     ((turn) = &(turns)->recent[((turns)->count - turn##_i) % TURNS_KEPT], true);	\
	     turn##_i++)

static struct turn *turns_latest(struct turns *turns)
{
	return turns->count ? &turns->recent[(turns->count - 1) % TURNS_KEPT] : NULL;
}

/* A vote by time, which a task wins only with more than half of it. */
static void turns_vote(struct turns *turns, const struct actor *task, uint64_t ns)
{
	bool realtime = task->tid > 0 && prio_is_realtime(task->prio);

	if (task->tid == TASK_UNKNOWN_TID)
		return;
	if (realtime && task->tid == turns->hog.tid) {
		turns->lead_ns = min_u64(turns->lead_ns + ns, HOG_MAX_LEAD_NS);
	} else if (realtime && ns > turns->lead_ns) {
		turns->hog = *task;
		turns->lead_ns = min_u64(ns - turns->lead_ns, HOG_MAX_LEAD_NS);
	} else {
		turns->lead_ns -= min_u64(ns, turns->lead_ns);
	}
}

void turns_begin(struct turns *turns, const struct actor *task, uint64_t now_ns, uint64_t window_ns)
{
	struct turn *turn = turns_latest(turns);

	if (turn) {
		turn->end_ns = max_u64(now_ns - min_u64(window_ns, now_ns), turn->start_ns);
		turns_vote(turns, &turn->task, turn->end_ns - turn->start_ns);
	}
	turn = &turns->recent[turns->count++ % TURNS_KEPT];
	turn->task = *task;
	turn->start_ns = now_ns;
	turn->end_ns = UINT64_MAX;
	turn->stack.count = 0;
}

void turns_sample(struct turns *turns, struct model *model, const struct event *event)
{
	struct turn *turn = turns_latest(turns);

	if (turn && turn->task.tid == event->task->tid)
		callers_read(&turn->stack, model, event);
}

uint64_t turns_ran_until(const struct turns *turns, int32_t tid)
{
	const struct turn *turn;

	for_each_turn(turn, turns)
		if (turn->task.tid == tid)
			return turn->end_ns;
	return 0;
}

static uint64_t turn_overlap_ns(const struct turn *turn, uint64_t from_ns, uint64_t to_ns)
{
	from_ns = max_u64(from_ns, turn->start_ns);
	to_ns = min_u64(to_ns, turn->end_ns);
	return to_ns - min_u64(from_ns, to_ns);
}

struct turn_share turns_share(const struct turns *turns, int32_t tid, uint64_t from_ns,
			      uint64_t to_ns)
{
	struct turn_share share = {};
	const struct turn *turn;
	uint64_t longest_ns = 0;

	for_each_turn(turn, turns) {
		uint64_t ns = turn->task.tid == tid ? turn_overlap_ns(turn, from_ns, to_ns) : 0;

		share.ns += ns;
		if (ns > longest_ns) {
			longest_ns = ns;
			share.longest = turn;
		}
	}
	return share;
}

struct turn_share turns_rival(const struct turns *turns, const struct actor *task, uint64_t from_ns,
			      uint64_t to_ns)
{
	struct turn_share best = {};
	const struct turn *turn;

	for_each_turn(turn, turns) {
		struct turn_share share;

		if (turn->task.tid == task->tid || !actor_outranks(&turn->task, task))
			continue;
		share = turns_share(turns, turn->task.tid, from_ns, to_ns);
		best = share.ns > best.ns ? share : best;
	}
	return best;
}

const struct actor *turns_hog(const struct turns *turns)
{
	return turns->lead_ns >= HOG_MIN_LEAD_NS ? &turns->hog : NULL;
}

void turns_mark_names(const struct turns *turns, struct names *names)
{
	const struct turn *turn;

	for_each_turn(turn, turns)
		names_mark(names, turn->task.comm);
	names_mark(names, turns->hog.comm);
}
