// SPDX-License-Identifier: GPL-2.0
#include "cli/fold_args.h"

#include "base/order.h"
#include "cli/view.h"
#include "render/format/notice.h"

#define AT(member) offsetof(struct fold_args, member)

const struct option_spec fold_args_options[] = {
	{ 0, "off-cpu", NULL, "the time that tasks waited, by the stack that they left on",
	  option_set_flag, AT(options.off_cpu) },
	{ 0, "of", "EVENT", "which of several recorded events (the first)", option_set_text,
	  AT(options.event) },
	{ 0, "task", "NAME", "only this task, by name, pattern, PID or TID; repeat for more",
	  option_add_choice, AT(options.tasks) },
	{ 0, "samples", NULL, "count samples, instead of weighing each by its events",
	  option_set_flag, AT(options.by_samples) },
	{ 0, "time", "FROM,TO", "only this range, in seconds as script prints them",
	  option_set_time_range, AT(range) },
	{}
};

static struct error *fold_args_check(const struct fold *fold, const struct model *model,
				     const struct time_range *range)
{
	bool blind = fold->estimated && !(model->setup.config.record & APMU_RECORD_IRQ_ENTRY);
	bool narrowed = fold->options.tasks.count || range->from_ns || range->to_ns;

	if (!fold->root.total[fold->side])
		return error_fix(error_new("the %srecording has no %s%s",
					   fold->side == FOLD_BEFORE ? "earlier " : "",
					   fold->options.off_cpu ? "waits" : "samples",
					   narrowed ? " that match" : ""),
				 narrowed ? "'pmuread script' shows the tasks and times" :
				 blind ? "a plain 'pmuread record' has IRQs, which reveal switches" :
					 "record for longer, while the board is at work");
	if (fold->side == FOLD_BEFORE)
		return NULL;
	if (fold->estimated)
		notice("switches were inferred: waits are estimates, and most have no stack");
	else if (!fold->has_stacks)
		notice("there are no call stacks; record with %s",
		       fold->options.off_cpu ? "'-e sched:sched_switch -g'" : "-g");
	return NULL;
}

struct error *fold_args_read(struct fold *fold, enum fold_side side, struct reader *reader,
			     const struct time_range *range)
{
	struct error *err = fold_begin(fold, reader->model, side);
	const struct event *event;

	if (err)
		return err;
	while ((event = reader_next(reader)))
		if (time_range_holds(range, event->time_ns))
			fold_add(fold, reader->model, event);
	fold_end(fold, min_u64(reader->model->end_ns, range->to_ns ?: UINT64_MAX));
	err = reader->err;
	reader->err = NULL;
	return err ?: fold_args_check(fold, reader->model, range);
}
