// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/syscall_stats.h"

#include "base/order.h"

/* Tasks that are in no call are forgotten once there are this many more of them. */
#define SPARE_TASKS 1024

struct open_call {
	int32_t tid;
	bool open;
	struct call call;
};

void calls_init(struct calls *calls)
{
	calls->rows = DICT(struct call_row, key);
	calls->open = DICT(struct open_call, tid);
	calls->dropped = 0;
}

void calls_free(struct calls *calls)
{
	dict_free(&calls->rows);
	dict_free(&calls->open);
}

static void calls_close(struct calls *calls, struct open_call *open, uint64_t time_ns)
{
	struct call *call = &open->call;
	struct call_row *row;

	open->open = false;
	call->duration_ns = time_ns - min_u64(time_ns, call->start_ns);
	if (call->duration_ns < calls->min_ns)
		return;
	row = dict_get(&calls->rows, &(struct call_key){
		call->comm, syscall_is_futex(call->known) ? futex_command_name(call->args[1]) : NULL,
		call->code
	});
	row->count++;
	if (call->returned) {
		row->errors += syscall_failed(call->result);
		row->timed++;
		row->total_ns += call->duration_ns;
		row->max_ns = max_u64(row->max_ns, call->duration_ns);
	}
	if (calls->show)
		calls->show(calls->context, call);
}

static bool call_is_open(void *item, void *context)
{
	(void)context;
	return ((struct open_call *)item)->open;
}

/* These have no exit, or one that the kernel does not report as theirs. */
static bool call_never_returns(const struct syscall_name *known)
{
	return known && (!strncmp(known->name, "exit", strlen("exit")) ||
			 strstr(known->name, "sigreturn"));
}

static struct open_call *calls_slot(struct calls *calls, int32_t tid)
{
	struct open_call *open = dict_find(&calls->open, &tid);

	if (!open && dict_count(&calls->open) % SPARE_TASKS == SPARE_TASKS - 1)
		dict_filter(&calls->open, call_is_open, NULL);
	return open ?: dict_get(&calls->open, &tid);
}

static void calls_enter(struct calls *calls, struct model *model, const struct event *event)
{
	struct open_call *open = calls_slot(calls, event->task->tid);
	struct chain chain;

	if (open->open)
		calls_close(calls, open, event->time_ns);
	chain_build(&chain, model, event);
	open->open = true;
	open->call = (struct call){
		event->task->tid,
		event->task->pid,
		event->task->comm,
		syscall_of(event->syscall.code),
		event->syscall.code,
		.start_ns = event->time_ns,
		.path = callpath_of(&chain, 0),
	};
	memcpy(open->call.args, event->syscall.args, sizeof(open->call.args));
	if (call_never_returns(open->call.known))
		calls_close(calls, open, event->time_ns);
}

/* An exit with no entry is a new task's, or that of a call from before the start. */
static void calls_exit(struct calls *calls, const struct event *event)
{
	struct open_call *open = dict_find(&calls->open, &event->task->tid);

	if (!open || !open->open)
		return;
	open->call.returned = true;
	open->call.result = event->syscall.result;
	calls_close(calls, open, event->time_ns);
}

static void calls_drop(struct calls *calls)
{
	const struct open_call *open;

	dict_for_each(open, &calls->open)
		calls->dropped += open->open;
	dict_free(&calls->open);
}

void calls_add(struct calls *calls, struct model *model, const struct event *event)
{
	if (event->type == EVENT_SYSCALL_ENTRY)
		calls_enter(calls, model, event);
	else if (event->type == EVENT_SYSCALL_EXIT)
		calls_exit(calls, event);
	else if (event->type == EVENT_GAP ||
		 (event->type == EVENT_LOST && event->lost.events[APMU_LOSS_OTHER]))
		calls_drop(calls);
}

static int row_compare(const void *left, const void *right)
{
	const struct call_row *a = left, *b = right;

	return order_u64(b->total_ns, a->total_ns) ?: order_u64(a->key.code, b->key.code) ?:
	       strcmp(a->key.comm, b->key.comm);
}

void calls_finish(struct calls *calls, const struct model *model)
{
	struct open_call *open;

	dict_for_each(open, &calls->open)
		if (open->open)
			calls_close(calls, open, model->end_ns);
	dict_sort(&calls->rows, row_compare);
}
