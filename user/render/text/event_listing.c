// SPDX-License-Identifier: GPL-2.0
#include "render/text/event_listing.h"

#include <inttypes.h>

#include "base/order.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "stream/syscall.h"

/* The fields of an event go to @json, or else as "key=value" to @out. */
struct listing {
	struct model *model;
	const struct event *event;
	struct json *json;
	FILE *out;
};

static void field_text(const struct listing *listing, const char *key, const char *text)
{
	if (listing->json) {
		json_string(listing->json, key, text);
		return;
	}
	fprintf(listing->out, " %s=", key);
	text_put(listing->out, text);
}

static void field_number(const struct listing *listing, const char *key, int64_t value)
{
	if (listing->json)
		json_int(listing->json, key, value);
	else
		fprintf(listing->out, " %s=%" PRId64, key, value);
}

static void field_hex(const struct listing *listing, const char *key, uint64_t value)
{
	if (listing->json)
		json_hex(listing->json, key, value);
	else
		fprintf(listing->out, " %s=%#" PRIx64, key, value);
}

static void field_flag(const struct listing *listing, const char *key, bool set)
{
	if (listing->json)
		json_bool(listing->json, key, set);
	else if (set)
		fprintf(listing->out, " %s", key);
}

static void field_state(const struct listing *listing, const char *key, enum apmu_state state)
{
	field_text(listing, key, (char[]){ event_state_letter(state), '\0' });
}

/* In JSON: ROLE_comm, ROLE_tid and ROLE_prio. In text: ROLE=comm:tid[prio]. */
static void field_task(const struct listing *listing, const char *role, struct event_task task)
{
	const char *comm = model_task(listing->model, listing->event->cpu, task.tid)->comm;
	char key[32];

	if (!listing->json) {
		field_text(listing, role, comm);
		fprintf(listing->out, ":%d[%d]", task.tid, task.prio);
		return;
	}
	snprintf(key, sizeof(key), "%s_comm", role);
	json_string(listing->json, key, comm);
	snprintf(key, sizeof(key), "%s_tid", role);
	json_int(listing->json, key, task.tid);
	snprintf(key, sizeof(key), "%s_prio", role);
	json_int(listing->json, key, task.prio);
}

static void field_location(const struct listing *listing, const char *key,
			   const struct location *location)
{
	if (listing->json) {
		json_hex(listing->json, key, location->address);
		json_string(listing->json, "symbol", location->symbol);
		json_uint(listing->json, "offset", location->offset);
		json_string(listing->json, "dso", location->dso->name);
		json_bool(listing->json, "kernel", location->kernel);
		return;
	}
	fputs(location->kernel ? " [k] " : " [.] ", listing->out);
	text_put(listing->out, location->symbol);
	if (location->bounded)
		fprintf(listing->out, "+0x%" PRIx64, location->offset);
	fputs(" (", listing->out);
	text_put(listing->out, location->dso->name);
	fputc(')', listing->out);
}

static void listing_sample(const struct listing *listing, const struct event_sample *sample)
{
	static const struct { const char *key; uint32_t bit; } flags[] = {
		{ "hardirq", APMU_SAMPLE_HARDIRQ }, { "softirq", APMU_SAMPLE_SOFTIRQ },
		{ "no_preempt", APMU_SAMPLE_NO_PREEMPT }, { "bh_off", APMU_SAMPLE_BH_OFF },
		{ "resched", APMU_SAMPLE_RESCHED }, { "nmi", APMU_SAMPLE_NMI },
		{ "masked", APMU_SAMPLE_MASKED }, { "throttled", APMU_SAMPLE_THROTTLED },
		{ "bystander", APMU_SAMPLE_BYSTANDER }, { "no_unmask", APMU_SAMPLE_NO_UNMASK },
	};

	field_text(listing, "event", model_counter_name(listing->model, sample->counter));
	field_location(listing, "pc", resolve_sample(listing->model, listing->event));
	field_number(listing, "weight", sample->weight);
	if (listing->json || sample->late_kind == LATE_UNKNOWN)
		field_number(listing, "late", sample->late);
	if (listing->json && sample->late_kind != LATE_UNKNOWN) {
		json_uint(listing->json, "late_ns", sample->late_ns);
		json_bool(listing->json, "late_estimated", sample->late_kind == LATE_ESTIMATED);
	} else if (sample->late_kind != LATE_UNKNOWN) {
		fprintf(listing->out, " late_ns=%s%" PRIu64,
			sample->late_kind == LATE_ESTIMATED ? "~" : "", sample->late_ns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		field_flag(listing, flags[i].key, sample->flags & flags[i].bit);
}

static void field_irq(const struct listing *listing, uint32_t number)
{
	field_number(listing, "irq", number);
	field_text(listing, "name", model_irq(listing->model, number)->name);
}

static void listing_handler(const struct listing *listing, const struct event *event)
{
	if (event->type == EVENT_IRQ_ENTRY || event->type == EVENT_IRQ_EXIT) {
		field_irq(listing, event->irq.number);
	} else {
		field_number(listing, "vector", event->irq.number);
		field_text(listing, "name", event_softirq_name(event->irq.number));
	}
	if (event->irq.paired)
		field_number(listing, "duration_ns", event->irq.duration_ns);
	if (event->irq.nested_ns)
		field_number(listing, "nested_ns", event->irq.nested_ns);
}

static void listing_switch(const struct listing *listing, const struct event_switch *sched)
{
	field_task(listing, "prev", sched->prev);
	field_state(listing, "prev_state", sched->state);
	field_flag(listing, "preempted", sched->preempted);
	field_task(listing, "next", sched->next);
}

static void listing_running(const struct listing *listing, const struct event_running *running)
{
	if (running->changed)
		field_task(listing, "prev",
			   (struct event_task){ running->prev->tid, running->prev->prio });
	field_task(listing, "next", running->task);
	field_number(listing, "window_ns", running->window_ns);
	field_number(listing, "missed", running->missed);
	field_number(listing, "switches", running->switches);
	field_number(listing, "sleeps", running->sleeps);
}

static void listing_task_state(const struct listing *listing, const struct event *event)
{
	field_task(listing, "task", event->task_state.task);
	field_state(listing, "state", event->task_state.state);
	field_flag(listing, "on_cpu", event->task_state.on_cpu);
	field_number(listing, "task_cpu", event->task_state.cpu);
	field_number(listing, "window_ns", event->task_state.window_ns);
	field_number(listing, "switches", event->task_state.switches);
	field_number(listing, "sleeps", event->task_state.sleeps);
}

static void listing_lock_wait(const struct listing *listing, const struct event *event)
{
	field_task(listing, "task", event->lock_wait.task);
	field_text(listing, "kind", event_lock_name(event->lock_wait.kind));
	field_hex(listing, "lock", event->lock_wait.lock);
	if (!event->lock_wait.holder.tid)
		return;
	field_task(listing, "holder", event->lock_wait.holder);
	field_state(listing, "holder_state", event->lock_wait.holder_state);
	field_flag(listing, "holder_on_cpu", event->lock_wait.holder_on_cpu);
	field_number(listing, "holder_cpu", event->lock_wait.holder_cpu);
}

static void listing_hit(const struct listing *listing, const struct event *event)
{
	struct location caller;

	field_text(listing, "event", model_point_name(listing->model, event->hit.point));
	if (event->type == EVENT_RETURN) {
		field_number(listing, "duration_ns", event->hit.duration_ns);
		field_hex(listing, "value", event->hit.value);
	} else if (event->hit.caller) {
		caller = resolve_return(listing->model, 0, event->hit.caller);
		field_location(listing, "caller", &caller);
	}
}

static void listing_syscall(const struct listing *listing, const struct event_syscall *syscall)
{
	const struct syscall_name *call = syscall_of(syscall->code);

	field_number(listing, "number", syscall->code & APMU_SYSCALL_NUMBER);
	field_text(listing, "name", call ? call->name : "unknown");
	if (!syscall->args)
		field_number(listing, "result", syscall->result);
	for (int i = 0; syscall->args && i < (call ? call->nr_args : SYSCALL_MAX_ARGS); i++)
		field_hex(listing, (char[]){ 'a', 'r', 'g', '0' + i, '\0' }, syscall->args[i]);
}

static void listing_wait(const struct listing *listing, const struct event *event)
{
	if (event->type == EVENT_WAIT_BEGIN)
		field_text(listing, "kind", event_lock_name(event->wait.kind));
	field_hex(listing, "lock", event->wait.lock);
	if (event->wait.kind == APMU_LOCK_FUTEX)
		field_text(listing, "op", futex_command_name(event->wait.operation));
	if (event->wait.holder.tid)
		field_task(listing, "holder", event->wait.holder);
}

static void listing_sleep(const struct listing *listing, const struct event_wait *wait)
{
	const struct syscall_name *call = syscall_of(wait->syscall);

	if (call)
		field_text(listing, "syscall", call->name);
	field_flag(listing, "io", wait->io);
	if (wait->holder.tid)
		field_task(listing, "holder", wait->holder);
}

static void listing_jobs(const struct listing *listing, const struct event_jobs *jobs)
{
	uint64_t worst_ns = 0, ran_ns = 0;

	for (const struct apmu_job *job = jobs->items; job < jobs->items + jobs->count; job++) {
		worst_ns = max_u64(worst_ns, job->took_ns);
		ran_ns += job->ran_ns;
	}
	field_task(listing, "task", jobs->task);
	field_number(listing, "count", jobs->count);
	field_number(listing, "worst_ns", worst_ns);
	field_number(listing, "ran_ns", ran_ns);
	field_number(listing, "left_ns", jobs->left_ns);
}

static void listing_label(const struct listing *listing, const struct event_label *label)
{
	static const char *const kinds[] = { "begin", "end", "disk", "file", "cgroup", "awaits" };

	field_task(listing, "task", label->task);
	field_text(listing, label->kind < ARRAY_SIZE(kinds) ? kinds[label->kind] : "text",
		   label->text);
}

static void listing_named(const struct listing *listing, const struct event *event)
{
	field_text(listing, "task_comm", event->named.comm);
	field_number(listing, "task_tid", event->named.tid);
	field_number(listing, "task_pid", event->named.pid);
	field_flag(listing, "kthread", event->named.flags & APMU_TASK_KTHREAD);
	field_flag(listing, "new", event->named.flags & APMU_TASK_NEW);
	field_flag(listing, "compat", event->named.flags & APMU_TASK_COMPAT);
	field_flag(listing, "target", event->named.flags & APMU_TASK_TARGET);
}

static void listing_lost(const struct listing *listing, const uint32_t *events)
{
	field_number(listing, "samples", events[APMU_LOSS_SAMPLES]);
	field_number(listing, "irqs", events[APMU_LOSS_IRQS]);
	field_number(listing, "switches", events[APMU_LOSS_SWITCHES]);
	field_number(listing, "other", events[APMU_LOSS_OTHER]);
}

static void listing_payload(const struct listing *listing, const struct event *event)
{
	switch (event->type) {
	case EVENT_SAMPLE:
		listing_sample(listing, &event->sample);
		break;
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		listing_handler(listing, event);
		break;
	case EVENT_SWITCH:
		listing_switch(listing, &event->sched);
		break;
	case EVENT_RUNNING:
		listing_running(listing, &event->running);
		break;
	case EVENT_THREAD_WAKE:
	case EVENT_THREAD_START:
	case EVENT_THREAD_END:
		field_irq(listing, event->thread.irq);
		field_task(listing, "thread", event->thread.task);
		field_number(listing, "sleeps", event->thread.sleeps);
		break;
	case EVENT_WAKE:
	case EVENT_WAIT_WAKE:
		field_task(listing, "task", event->wake.task);
		field_number(listing, "last_cpu", event->wake.last_cpu);
		break;
	case EVENT_TIMER_DUE:
		field_task(listing, "task", event->timer_due.task);
		field_number(listing, "late_ns", event->timer_due.late_ns);
		break;
	case EVENT_JOBS:
		listing_jobs(listing, &event->jobs);
		break;
	case EVENT_TASK_STATE:
		listing_task_state(listing, event);
		break;
	case EVENT_LOCK_WAIT:
		listing_lock_wait(listing, event);
		break;
	case EVENT_LONG_WAIT:
		field_task(listing, "task", event->long_wait.task);
		field_number(listing, "wait_ns", event->long_wait.wait_ns);
		field_flag(listing, "over", event->long_wait.flags & APMU_LONG_OVER);
		break;
	case EVENT_MISSED_WAIT:
		field_task(listing, "task", event->long_wait.task);
		field_number(listing, "wait_ns", event->long_wait.wait_ns);
		field_number(listing, "ago_us", event->long_wait.ago_us);
		break;
	case EVENT_SLEEP:
		listing_sleep(listing, &event->wait);
		break;
	case EVENT_MIGRATE:
		field_task(listing, "task", event->change.task);
		field_number(listing, "to_cpu", event->change.value);
		break;
	case EVENT_RECLAIM:
		field_flag(listing, "over", !event->change.value);
		break;
	case EVENT_LABEL:
		listing_label(listing, &event->label);
		break;
	case EVENT_SOFTIRQ_RAISE:
	case EVENT_SOFTIRQ_SERVED:
		field_text(listing, "name", event_softirq_name(event->irq.number));
		break;
	case EVENT_WORK_QUEUE:
	case EVENT_WORK_START:
	case EVENT_WORK_END:
		field_hex(listing, "work", event->change.value);
		break;
	case EVENT_HIT:
	case EVENT_RETURN:
		listing_hit(listing, event);
		break;
	case EVENT_SYSCALL_ENTRY:
	case EVENT_SYSCALL_EXIT:
		listing_syscall(listing, &event->syscall);
		break;
	case EVENT_WAIT_BEGIN:
	case EVENT_WAIT_END:
		listing_wait(listing, event);
		break;
	case EVENT_TASK:
		listing_named(listing, event);
		break;
	case EVENT_LOST:
		listing_lost(listing, event->lost.events);
		break;
	case EVENT_GAP:
	case EVENT_CONTEXT:
		break;
	}
}

static void listing_fields(const struct listing *listing, const struct event *event)
{
	listing_payload(listing, event);
	if (event->counts.present) {
		field_number(listing, "cycles", event->counts.cycles);
		field_number(listing, "instructions", event->counts.instructions);
	}
	if (event->user_bytes_size)
		field_number(listing, "user_stack_bytes", event->user_bytes_size);
}

static bool event_has_stack(const struct event *event)
{
	return event->kernel_stack.nr_frames || event->user_stack.nr_frames;
}

static void listing_print_stack(const struct listing *listing)
{
	struct chain chain;

	chain_build(&chain, listing->model, listing->event);
	for (size_t i = 0; i < chain.nr_frames; i++) {
		fprintf(listing->out, "\t%16" PRIx64, chain.frames[i].address);
		field_location(listing, NULL, &chain.frames[i]);
		fputc('\n', listing->out);
		if ((i + 1 == chain.nr_kernel && chain.kernel_cut) ||
		    (i + 1 == chain.nr_frames && chain.user_cut))
			fprintf(listing->out, "\t%16s (cut)\n", "...");
	}
}

void listing_print(FILE *out, struct model *model, const struct event *event)
{
	const struct listing listing = { model, event, NULL, out };

	text_put_right(out, event->task->comm, APMU_COMM_LEN - 1);
	fprintf(out, " %5d [%03u] %12s: %s:", event->task->tid, event->cpu,
		unit_timestamp(event->time_ns).text, event_type_name(event->type));
	listing_fields(&listing, event);
	fputc('\n', out);
	if (event_has_stack(event))
		listing_print_stack(&listing);
}

static void listing_json_stack(const struct listing *listing)
{
	struct chain chain;

	chain_build(&chain, listing->model, listing->event);
	json_bool(listing->json, "stack_cut", chain_is_cut(&chain));
	json_open_array(listing->json, "stack");
	for (size_t i = 0; i < chain.nr_frames; i++) {
		json_open_line(listing->json, NULL);
		field_location(listing, "address", &chain.frames[i]);
		json_close(listing->json);
	}
	json_close(listing->json);
}

void listing_json(struct json *json, struct model *model, const struct event *event)
{
	const struct listing listing = { model, event, json, NULL };

	json_open_line(json, NULL);
	json_uint(json, "time_ns", event->time_ns);
	json_uint(json, "cpu", event->cpu);
	json_string(json, "type", event_type_name(event->type));
	json_string(json, "comm", event->task->comm);
	json_int(json, "pid", event->task->pid);
	json_int(json, "tid", event->task->tid);
	listing_fields(&listing, event);
	if (event->user_regs.count) {
		json_open_array(json, "user_regs");
		for (uint32_t i = 0; i < event->user_regs.count; i++)
			json_hex(json, NULL, event->user_regs.values[i]);
		json_close(json);
	}
	if (event_has_stack(event))
		listing_json_stack(&listing);
	json_close(json);
}
