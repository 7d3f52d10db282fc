// SPDX-License-Identifier: GPL-2.0
#include <strings.h>
#include <unistd.h>

#include "capture/device.h"
#include "cli/event_selector.h"
#include "cli/view.h"
#include "model/pmu_events.h"
#include "render/format/notice.h"

struct list {
	const char *pattern;
	enum core_set core;	/* as asked for, or 0 */
	struct setup setup;	/* no CPU is online if there is no board to ask */
};

static struct error *list_set_core(void *field, const char *text)
{
	text += strncasecmp(text, "cortex-", strlen("cortex-")) ? 0 : strlen("cortex-");
	*(enum core_set *)field = !strcasecmp(text, "a53") ? CORE_A53 :
				  !strcasecmp(text, "a55") ? CORE_A55 : 0;
	return *(enum core_set *)field ? NULL : error_usage("'%s' is not a53 or a55", text);
}

static const struct option_spec list_options[] = {
	{ 0, "core", "a53|a55", "that core's events, with no board at hand", list_set_core,
	  offsetof(struct list, core) },
	{}
};

static const struct column list_columns[] = {
	{ "name", "Event", COLUMN_TEXT },
	{ "group", NULL, COLUMN_TEXT },
	{ "code", "Code", COLUMN_TEXT },
	{ "counted", "Counted", COLUMN_TEXT },
	{ "meaning", "Meaning", COLUMN_TEXT },
};

static const char *const group_names[] = { "software", "generic", "core" };

static const char *list_by_manual(const struct list *list, const struct event_name *entry)
{
	if (list->core)
		return entry->cores & list->core ? "assumed" : NULL;
	if ((entry->cores & CORE_A53) && (entry->cores & CORE_A55))
		return "assumed";
	return entry->cores & CORE_A53 ? "on A53" : "on A55";
}

/* NULL if no core at hand has such an event. */
static const char *list_counted(const struct list *list, const struct event_name *entry)
{
	static const char *const words[] = { "no", "yes", "assumed" };
	uint64_t online = list->setup.info.online_cpus, named = 0, counting = 0;
	enum event_support support = SUPPORT_NO;

	if (entry->group == GROUP_SOFTWARE)
		return entry->code == APMU_EVENT_CPU_CLOCK ? "yes" : "by stat";
	if (!online)
		return list_by_manual(list, entry);
	for (uint64_t left = online; left; left &= left - 1) {
		const struct apmu_cpu_info *cpu = &list->setup.cpus[__builtin_ctzll(left)];

		if (!(entry->cores & events_core(cpu->midr)))
			continue;
		named |= left & -left;
		if (!events_support(cpu, entry->code))
			continue;
		counting |= left & -left;
		support = events_support(cpu, entry->code);
	}
	return !named ? NULL : counting && counting != online ? "some CPUs" : words[support];
}

static void list_add(struct table *table, const struct list *list, const char *const cells[])
{
	bool wanted = !list->pattern || !strcasecmp(cells[1], list->pattern) ||
		      strcasestr(cells[0], list->pattern) || strcasestr(cells[4], list->pattern);

	for (size_t i = 0; wanted && cells[3] && i < ARRAY_SIZE(list_columns); i++)
		table_text(table, cells[i]);
}

static void list_print(const struct list *list, enum format format)
{
	bool traced = list->setup.info.kernel & APMU_KERNEL_TRACEPOINTS;
	struct table table = TABLE(list_columns);
	char code[16];

	for (const struct event_name *entry = event_names; entry->name; entry++) {
		snprintf(code, sizeof(code), "r%02x", entry->code);
		list_add(&table, list, (const char *[]){
			entry->name, group_names[entry->group],
			entry->group == GROUP_SOFTWARE ? NULL : code, list_counted(list, entry),
			entry->meaning });
	}
	for (const struct selector_trace *trace = selector_traces; trace->name; trace++)
		list_add(&table, list, (const char *[]){
			trace->name, "tracepoint", NULL,
			traced || !(trace->record & SELECTOR_NEED_TRACEPOINTS) ? "yes" :
			list->setup.info.online_cpus ? "no" : "assumed", trace->meaning });
	table_print(&table, format, stdout);
	table_free(&table);
}

static void list_ask_board(struct setup *setup)
{
	int fd = -1;
	struct error *err = device_open(&fd);

	err = err ?: device_describe(fd, &setup->info, setup->cpus);
	if (err)
		notice("listing by Arm's manuals: %s", err->cause);
	if (fd >= 0)
		close(fd);
	error_free(err);
}

static struct error *list_run(int argc, char **argv)
{
	struct view view = { .file_only = true, .no_symbols = true, .operands.max = 1 };
	struct list list = {};
	struct error *err = view_parse(&view, &list_command, argc, argv, list_options, &list);

	list.pattern = view.operands.items[0];
	if (!err && view.input)
		err = view_open(&view);
	if (err)
		return view_close(&view, err);
	if (view.model && !list.core)
		list.setup = view.model->setup;
	else if (!list.core)
		list_ask_board(&list.setup);
	list_print(&list, view.format);
	return view_close(&view, NULL);
}

const struct command list_command = {
	.name = "list",
	.summary = "list the events that -e takes, and which this board counts",
	.usage = "[OPTIONS] [WORD]",
	.details = "WORD is part of a name or a meaning, or a group: software, generic, core or\n"
		   "tracepoint. Counted is 'yes' or 'no' where the core says so, and 'assumed' where\n"
		   "only its manual does. With -i it is for the board that made the recording.\n"
		   "Any PMU event also goes by its code. Add :u for user code only, or :k for the\n"
		   "kernel only.\n"
		   "\nExamples:\n"
		   "  pmuread list generic\n"
		   "  pmuread list --core a55 stall\n",
	.run = list_run,
};
