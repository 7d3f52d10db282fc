// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "cli/event_selector.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/format/unit.h"
#include "render/text/lock_table.h"

#define LOCK_RECORD \
	(APMU_RECORD_LOCKS | APMU_RECORD_CONTENTION | APMU_RECORD_LOCK_POLL | APMU_RECORD_SWITCH)

struct lock_args {
	struct contention_style style;
	enum wait_order order;
	bool by_caller;
};

static struct error *lock_set_sort(void *field, const char *text)
{
	/* Ours, and perf's. */
	static const char *const keys[][2] = {
		[WAIT_BY_TOTAL] = { "total", "wait_total" },
		[WAIT_BY_COUNT] = { "count", "contended" },
		[WAIT_BY_MAX] = { "worst", "wait_max" },
		[WAIT_BY_MEAN] = { "mean", "avg_wait" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!strcasecmp(text, keys[i][0]) || !strcasecmp(text, keys[i][1])) {
			*(enum wait_order *)field = i;
			return NULL;
		}
	}
	return error_usage("'%s' is not total, count, worst or mean", text);
}

#define AT(member) offsetof(struct lock_args, member)

static const struct option_spec lock_options[] = {
	{ 'k', "sort", "KEY", "total, count, worst or mean", lock_set_sort, AT(order) },
	{ 0, "by-caller", NULL, "a row for each calling function, not for each lock",
	  option_set_flag, AT(by_caller) },
	{ 0, "all", NULL, "with waits for conditions, semaphores and joins in programs",
	  option_set_flag, AT(style.conditions) },
	{ 0, "top", "N", "show the stacks of this many locks (3)", option_set_count,
	  AT(style.top) },
	{ 'C', "cpu", "LIST", NULL, selector_refuse_cpus, 0 },
	{}
};

static struct error *lock_show(struct view *view, struct lock_args *args)
{
	const struct event *event;
	struct lock_waits waits;

	if (!(view->model->setup.config.record & APMU_RECORD_LOCKS))
		return error_fix(error_new("the recording has no waits for locks"),
				 "make one with 'pmuread lock record', or measure live with -d SECONDS");
	lock_waits_init(&waits, view->model, args->by_caller);
	while ((event = reader_next(view->reader)))
		lock_waits_add(&waits, view->model, event);
	lock_waits_finish(&waits, view->model, args->order);
	args->style.format = view->format;
	if (!view->reader->err)
		contention_print(stdout, &waits, view->model, &args->style);
	lock_waits_free(&waits);
	return NULL;
}

static struct error *lock_run(int argc, char **argv)
{
	const char *verb = argc > 1 ? argv[1] : "";
	bool record = !strcmp(verb, "record");
	int skip = record || !strcmp(verb, "report") || !strcmp(verb, "contention");
	struct view view = {
		.no_sampling = true,
		.always_live = record,
		.only_records = record,
		.operands.bare_command = record,
		.session.default_record = LOCK_RECORD,
		.session.request.output = record ? VIEW_DEFAULT_PATH : NULL,
	};
	struct lock_args args = { .style.top = 3 };
	struct error *err = view_parse(&view, &lock_command, argc - skip, argv + skip, lock_options,
				       &args);

	if (!err && record && view.input)
		err = error_fix(error_usage("'lock record' reads no recording"),
				"name the file to write with -o");
	err = err ?: view_open(&view);
	if (!err && record)
		view_record(&view);
	else if (!err)
		err = lock_show(&view, &args);
	return view_close(&view, err);
}

const struct command lock_command = {
	.name = "lock",
	.summary = "waits for kernel locks and futexes, by lock and by caller",
	.usage = "[record|report] [OPTIONS] [-- COMMAND]",
	.details = "It needs no lockdep, and says how this kernel let it measure. 'record' only\n"
		   "writes a recording, and 'report' reads one. A command, -p or -t narrows the\n"
		   "waiters. A futex is shown as PID:ADDRESS.\n"
		   "\nExamples:\n"
		   "  pmuread lock -d 10\n"
		   "  pmuread lock record -p 412 -d 60\n"
		   "  pmuread lock report --sort worst\n",
	.run = lock_run,
};
