// SPDX-License-Identifier: GPL-2.0
#include "cli/latency_mode.h"

#include "base/clock.h"
#include "base/order.h"
#include "render/format/notice.h"
#include "render/text/verdict_answer.h"

/* While a victim waits each probe leaves two or three records, and the reader may be kept off the CPU. */
#define RING_BYTES (512U << 10)

#define AT(member) offsetof(struct latency_mode, member)

const struct option_spec latency_mode_options[] = {
	{ 0, "irq", "NAME", "follow this IRQ, by name, pattern or number; repeat for more",
	  option_add_choice, AT(options.irqs) },
	{ 0, "task", "NAME|PID", "follow this task, whatever its priority; likewise",
	  option_add_choice, AT(options.tasks) },
	{ 0, "mark", "NAME", "follow the requests that a program marks so; likewise",
	  option_add_choice, AT(options.marks) },
	{ 0, "threshold", "TIME", "a longer response is an incident (500us)", option_set_latency,
	  AT(options.threshold_ns) },
	{ 0, "max", "TIME", "exit with 3 if any is longer, and with 4 if there is no telling",
	  option_set_latency, AT(options.limit_ns) },
	{ 0, "deep-idle", NULL, "let idle CPUs sleep, and measure their waking (the default)",
	  option_clear_flag, AT(keep_awake) },
	{ 0, "no-deep-idle", NULL, "probe idle CPUs too, which keeps them awake", option_set_flag,
	  AT(keep_awake) },
	{}
};

static struct error *latency_mode_prepare(void *context, struct live *live,
					  const struct setup *setup)
{
	struct latency_mode *mode = context;

	watched_tasks_init(&mode->tasks, live, &mode->options, setup);
	return NULL;
}

static struct error *latency_mode_started(void *context)
{
	struct latency_mode *mode = context;

	latency_options_send(&mode->options, live_notes(mode->tasks.live));
	return watched_tasks_start(&mode->tasks);
}

static bool latency_mode_is_sound(void *context)
{
	const struct latency_mode *mode = context;

	return !latency_absent_irq(mode->latency) && !latency_absent_task(mode->latency);
}

static void latency_mode_request(struct latency_mode *mode, struct live_request *request)
{
	struct apmu_config *config = &request->config;
	uint64_t threshold_ns;

	latency_options_complete(&mode->options, NULL);
	threshold_ns = mode->options.threshold_ns;
	config->record |= LIVE_ARGS_DEFAULT_RECORD | APMU_RECORD_SOFTIRQ | APMU_RECORD_WAKE |
			  APMU_RECORD_WAITS | APMU_RECORD_MARKS | APMU_RECORD_COUNTS |
			  (mode->keep_awake ? 0 : APMU_RECORD_DEEP_IDLE);
	/* A recording is for the other views too. */
	config->record |= request->output ? 0 : APMU_RECORD_SUMMARIES;
	request->names_on_demand = !request->output;
	/* The module calls for the reader when it meets a new real-time task, but knows no names. */
	request->patient |= !request->output && !latency_options_choose(&mode->options);
	config->probe_ns = min_u64(max_u64(threshold_ns / LATENCY_PROBES_PER_THRESHOLD,
					   APMU_MIN_PROBE_NS), NS_PER_S);
	config->long_wait_ns = threshold_ns / 2;
	config->ring_bytes = config->ring_bytes ?: RING_BYTES;
	request->hooks = (struct live_hooks){
		.prepare = latency_mode_prepare, .started = latency_mode_started,
		.is_sound = latency_mode_is_sound, .context = mode,
	};
}

struct error *latency_mode_open(struct latency_mode *mode, struct view *view)
{
	struct error *err;

	if (view_is_live(view))
		latency_mode_request(mode, &view->session.request);
	err = view_open(view);
	if (err)
		return err;
	mode->latency = latency_new(view->model, &mode->options);
	if (!view->reader->live || view->session.request.command)
		return NULL;
	/* Now, and not at the end of a long wait. */
	if (latency_absent_irq(mode->latency))
		notice("there is no IRQ '%s' yet", latency_absent_irq(mode->latency));
	if (latency_absent_task(mode->latency))
		notice("there is no task '%s' yet", latency_absent_task(mode->latency));
	return NULL;
}

void latency_mode_free(struct latency_mode *mode)
{
	watched_tasks_free(&mode->tasks);
	latency_free(mode->latency);
	mode->latency = NULL;
}

struct error *latency_mode_check(const struct latency *latency)
{
	if (latency_absent_irq(latency))
		return error_fix(error_new("there is no IRQ '%s'", latency_absent_irq(latency)),
				 "'pmuread irq' and /proc/interrupts list their names; give one to each --irq");
	if (latency_absent_task(latency))
		return error_fix(error_new("no task '%s' was seen", latency_absent_task(latency)),
				 "'pmuread sched' lists those that ran; give one to each --task");
	return NULL;
}

bool latency_mode_has_result(const struct latency *latency)
{
	return dict_count(&latency_findings(latency)->victims) ||
	       (!latency_absent_irq(latency) && !latency_absent_task(latency));
}

struct error *latency_mode_conclude(const struct latency *latency, const struct model *model)
{
	const struct findings *findings = latency_findings(latency);
	const struct judgement *judgement = &findings->judgement;
	bool late = judgement->answer == ANSWER_LATE;
	struct error *err = latency_mode_check(latency);
	char *reason;

	/* What a file was made for is no mistake of whoever reads it. */
	if (err && late && (judgement->limit_is_stated || model->incidents.count)) {
		notice("%s", err->cause);
		error_free(err);
		err = NULL;
	}
	if (err || !judgement->limit_is_stated || judgement->answer == ANSWER_ON_TIME)
		return err;
	reason = answer_reason(findings, model);
	err = error_new("%s%s", late ? "" : "cannot tell whether the limit was kept: ", reason);
	err->kind = late ? ERROR_LIMIT : ERROR_UNDECIDED;
	free(reason);
	return late ? err : error_fix(err, "%s", answer_doubt_cure(judgement->doubts[0].kind));
}
