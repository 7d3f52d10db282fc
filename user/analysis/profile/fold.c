// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/fold.h"

#include "base/order.h"

/* A task that is off a CPU. */
struct fold_wait {
	int32_t tid;
	uint64_t since_ns;
	struct fold_frame *frame;	/* NULL once it runs again */
};

void fold_init(struct fold *fold, const struct fold_options *options)
{
	*fold = (struct fold){
		.options = *options,
		.frames = DICT(struct fold_frame, key),
		.waits = DICT(struct fold_wait, tid),
		.root.key = { .name = "all", .object = "" },
	};
	unseen_time_init(&fold->unseen);
}

void fold_free(struct fold *fold)
{
	unseen_time_free(&fold->unseen);
	array_free(&fold->order);
	dict_free(&fold->waits);
	dict_free(&fold->frames);
	names_free(&fold->names);
}

static struct error *fold_begin_off_cpu(struct fold *fold, const struct apmu_config *config)
{
	if (!(config->record & APMU_RECORD_SWITCH))
		return error_fix(error_new("the recording has no context switches"),
				 "record with '-e sched:sched_switch -g'");
	fold->estimated |= config->switch_source == APMU_SOURCE_INFERRED;
	fold->event = "off-cpu";
	fold->in_ns = !fold->options.by_samples;
	return NULL;
}

struct error *fold_begin(struct fold *fold, const struct model *model, enum fold_side side)
{
	const struct apmu_config *config = &model->setup.config;
	const char *wanted = fold->options.event ?: fold->event;

	fold->side = side;
	unseen_time_free(&fold->unseen);
	unseen_time_init(&fold->unseen);
	fold->has_stacks = config->record & (fold->options.off_cpu ? APMU_RECORD_SWITCH_STACK :
								     APMU_RECORD_SAMPLE_STACK);
	if (fold->options.off_cpu)
		return fold_begin_off_cpu(fold, config);
	if (!config->nr_counters)
		return error_fix(error_new("the recording has no samples"),
				 "%sa plain 'pmuread record' takes them",
				 config->record & APMU_RECORD_SWITCH ?
				 "--off-cpu shows its switches; " : "");
	for (fold->counter = 0; fold->counter < config->nr_counters; fold->counter++) {
		const char *name = model_counter_name(model, fold->counter);

		if (wanted && strcasecmp(wanted, name) != 0)
			continue;
		fold->event = names_intern(&fold->names, name);
		fold->in_ns = !fold->options.by_samples &&
			      lateness_counts_time(&model->setup, fold->counter);
		return NULL;
	}
	return error_fix(error_new("the %srecording has no samples of '%s'",
				   side == FOLD_BEFORE ? "earlier " : "", wanted),
			 "'pmuread info' lists a recording's events");
}

static struct fold_frame *fold_child(struct fold *fold, struct fold_frame *parent,
				     enum fold_kind kind, const char *name, const char *object)
{
	return dict_get(&fold->frames, &(struct fold_key){
		parent, names_intern(&fold->names, *name ? name : "[unnamed]"),
		names_intern(&fold->names, object), kind
	});
}

static struct fold_frame *fold_remark(struct fold *fold, struct fold_frame *parent,
				      const char *remark)
{
	return fold_child(fold, parent, FOLD_REMARK, remark, "");
}

static struct fold_frame *fold_task(struct fold *fold, const struct task *task)
{
	if (fold->options.tasks.count &&
	    !choices_of_task(&fold->options.tasks, task->tid, task->pid, task->comm))
		return NULL;
	return fold_child(fold, &fold->root, FOLD_TASK, task->comm, "");
}

/* The innermost frame of the event's stack; NULL if @task is not wanted. */
static struct fold_frame *fold_stack(struct fold *fold, struct model *model,
				     const struct event *event, const struct task *task)
{
	struct fold_frame *frame = fold_task(fold, task);
	struct chain chain;

	if (!frame)
		return NULL;
	chain_build(&chain, model, event);
	if (!chain.nr_frames)
		return fold_remark(fold, frame, "[no stack]");
	if (chain.user_cut)
		frame = fold_remark(fold, frame, "[cut]");
	for (size_t i = chain.nr_frames; i--;) {
		const struct location *at = &chain.frames[i];

		if (i + 1 == chain.nr_kernel && chain.kernel_cut)
			frame = fold_remark(fold, frame, "[cut]");
		frame = fold_child(fold, frame, at->kernel ? FOLD_KERNEL : FOLD_USER, at->symbol,
				   at->dso->name);
	}
	return frame;
}

static void fold_charge(struct fold *fold, struct fold_frame *frame, uint64_t weight)
{
	bool now = fold->side == FOLD_NOW;

	if (!frame)
		return;
	if (fold->options.by_samples)
		weight = 1;
	frame->self[fold->side] += weight;
	frame->self_samples += now;
	for (; frame; frame = frame->key.parent) {
		frame->total[fold->side] += weight;
		frame->samples += now;
	}
}

static void fold_leave(struct fold *fold, int32_t tid, uint64_t time_ns, struct fold_frame *frame)
{
	*(struct fold_wait *)dict_get(&fold->waits, &tid) =
		(struct fold_wait){ tid, time_ns, frame };
}

static void fold_arrive(struct fold *fold, int32_t tid, uint64_t time_ns)
{
	struct fold_wait *wait = dict_find(&fold->waits, &tid);

	if (!wait)
		return;
	fold_charge(fold, wait->frame, time_ns - min_u64(wait->since_ns, time_ns));
	wait->frame = NULL;
}

static void fold_switch(struct fold *fold, struct model *model, const struct event *event)
{
	enum apmu_state state = event->sched.state;
	struct fold_frame *frame = NULL;

	fold_arrive(fold, event->sched.next.tid, event->time_ns);
	if (!task_is_idle(event->task) && state != APMU_STATE_DEAD && state != APMU_STATE_ZOMBIE)
		frame = fold_stack(fold, model, event, event->task);
	if (frame && state == APMU_STATE_RUNNABLE)
		frame = fold_remark(fold, frame, "[preempted]");
	fold_leave(fold, event->task->tid, event->time_ns, frame);
}

/* Stays on a CPU that went unseen are no part of the wait. */
static void fold_running(struct fold *fold, const struct event *event)
{
	uint64_t time_ns = event->time_ns - event->running.ago_ns;
	const struct task *prev = event->running.prev;
	struct fold_frame *frame;

	fold_arrive(fold, event->task->tid, time_ns - min_u64(event->running.unseen_ns, time_ns));
	if (!event->running.changed || task_is_idle(prev))
		return;
	frame = fold_task(fold, prev);
	fold_leave(fold, prev->tid, time_ns, frame ? fold_remark(fold, frame, "[no stack]") : NULL);
}

/* An inferred switch has no stack, but the sleeper's may be looked at later. */
static void fold_sleeper(struct fold *fold, struct model *model, const struct event *event)
{
	int32_t tid = event->kernel_stack.task.tid;
	struct fold_wait *wait = dict_find(&fold->waits, &tid);

	if (wait && wait->frame && tid != event->task->tid)
		wait->frame = fold_stack(fold, model, event, model_task(model, event->cpu, tid));
}

static void fold_add_off_cpu(struct fold *fold, struct model *model, const struct event *event)
{
	if (event->type == EVENT_SWITCH)
		fold_switch(fold, model, event);
	else if (event->type == EVENT_RUNNING)
		fold_running(fold, event);
	else if (event->type == EVENT_GAP ||
		 (event->type == EVENT_LOST && event->lost.events[APMU_LOSS_SWITCHES]))
		dict_free(&fold->waits);
	else if (fold->estimated && event->kernel_stack.nr_frames)
		fold_sleeper(fold, model, event);
}

static void fold_handler(struct fold *fold, const struct task *task,
			 const struct unseen_share *share)
{
	struct fold_frame *frame = fold_task(fold, task);

	if (!frame)
		return;
	frame = fold_child(fold, fold_remark(fold, frame, "[hardirq]"), FOLD_KERNEL,
			   share->location.symbol, share->location.dso->name);
	frame->self[fold->side] += share->weight;
	for (; frame; frame = frame->key.parent)
		frame->total[fold->side] += share->weight;
}

static void fold_add_on_cpu(struct fold *fold, struct model *model, const struct event *event)
{
	struct unseen_share shares[UNSEEN_MAX_SHARES];
	size_t count = fold->options.by_samples ? 0 :
		       unseen_time_add(&fold->unseen, model, event, shares);
	uint32_t weight;

	if (!event_is_profile(event) || event->sample.counter != fold->counter)
		return;
	for (weight = event->sample.weight; count--; weight -= shares[count].weight)
		fold_handler(fold, event->task, &shares[count]);
	fold_charge(fold, fold_stack(fold, model, event, event->task), weight);
}

void fold_add(struct fold *fold, struct model *model, const struct event *event)
{
	if (fold->options.off_cpu)
		fold_add_off_cpu(fold, model, event);
	else if (fold->event)
		fold_add_on_cpu(fold, model, event);
}

/* Where switches are inferred, a task that never came back may as well have exited. */
void fold_end(struct fold *fold, uint64_t end_ns)
{
	struct fold_wait *wait;

	if (!fold->estimated)
		dict_for_each(wait, &fold->waits)
			fold_arrive(fold, wait->tid, end_ns);
	dict_free(&fold->waits);
}

static int fold_compare_backwards(const void *left, const void *right)
{
	const struct fold_frame *a = left, *b = right;

	return strcmp(b->key.name, a->key.name) ?: strcmp(b->key.object, a->key.object) ?:
	       order_u64(b->key.kind, a->key.kind);
}

static void fold_lay_out(struct fold *fold, struct fold_frame *frame, uint32_t depth,
			 uint64_t start)
{
	*array_push(&fold->order) = frame;
	frame->depth = depth;
	frame->start = start;
	for (struct fold_frame *child = frame->child; child; child = child->sibling) {
		fold_lay_out(fold, child, depth + 1, start);
		start += child->total[FOLD_NOW];
	}
}

void fold_finish(struct fold *fold)
{
	struct fold_frame *frame;

	dict_sort(&fold->frames, fold_compare_backwards);
	dict_for_each(frame, &fold->frames) {
		if (!frame->total[FOLD_NOW])
			continue;
		frame->sibling = frame->key.parent->child;
		frame->key.parent->child = frame;
	}
	fold_lay_out(fold, &fold->root, 0, 0);
}

double fold_percent(const struct fold *fold, enum fold_side side, uint64_t weight)
{
	return fold->root.total[side] ? 100.0 * weight / fold->root.total[side] : 0;
}

double fold_percent_gone(const struct fold *fold)
{
	const struct fold_frame *frame;
	uint64_t gone = 0;

	dict_for_each(frame, &fold->frames)
		if (!frame->total[FOLD_NOW])
			gone += frame->self[FOLD_BEFORE];
	return fold_percent(fold, FOLD_BEFORE, gone);
}
