// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/wildcard.h"
#include "capture/device.h"
#include "capture/points.h"
#include "cli/option.h"
#include "render/format/notice.h"
#include "render/format/table.h"

#define PROBE_GROUP	"probe:"
#define PROBE_RETURN	"%return"
#define NAME_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct probe_args {
	ARRAY(struct apmu_kprobe) additions;
	ARRAY(const char *) deletions;
	bool list, as_json, as_csv;
	int fd;
};

static const struct column probe_columns[] = {
	{ "event", "Event", COLUMN_TEXT },
	{ "function", "Function", COLUMN_TEXT },
	{ "at", "At", COLUMN_TEXT },
};

static const char *probe_own_name(const char *event)
{
	return event +
	       (strncasecmp(event, PROBE_GROUP, strlen(PROBE_GROUP)) ? 0 : strlen(PROBE_GROUP));
}

static bool word_is_made_of(const char *word, const char *letters, size_t room)
{
	return *word && !word[strspn(word, letters)] && strlen(word) < room;
}

/* As in perf: f, f__return, and f_part_0 for f.part.0. */
static char *probe_default_name(const char *function, bool on_return)
{
	const char *colon = strchr(function, ':');
	char *name = mem_printf("%s%s", colon ? colon + 1 : function, on_return ? "__return" : "");

	for (char *dot = name; (dot = strchr(dot, '.'));)
		*dot = '_';
	return name;
}

/* [NAME=][MODULE:]FUNCTION[%return], which it cuts up. */
static bool probe_parse(struct apmu_kprobe *probe, char *text)
{
	char *equals = strchr(text, '='), *function = equals ? equals + 1 : text;
	char *percent = strchr(function, '%'), *name;
	bool good = !percent || !strcasecmp(percent, PROBE_RETURN);

	if (equals)
		*equals = '\0';
	if (percent)
		*percent = '\0';
	name = equals ? mem_strdup(probe_own_name(text)) : probe_default_name(function, percent);
	good = good && word_is_made_of(name, NAME_LETTERS, sizeof(probe->name)) &&
	       word_is_made_of(function, NAME_LETTERS ".:", sizeof(probe->function));
	*probe = (struct apmu_kprobe){ APMU_KPROBE_ADD, .flags = percent ? APMU_KPROBE_RETURN : 0 };
	snprintf(probe->name, sizeof(probe->name), "%s", name);
	snprintf(probe->function, sizeof(probe->function), "%s", function);
	free(name);
	return good;
}

static struct error *probe_set_add(void *context, const char *text)
{
	struct probe_args *args = context;
	const char *start = text + strspn(text, " \t");
	size_t length = strcspn(start, " \t\r\n");
	char *copy = mem_strndup(start, length);
	bool good = probe_parse(array_push(&args->additions), copy);

	free(copy);
	if (good && !start[length + strspn(start + length, " \t\r\n")])
		return NULL;
	return error_fix(error_usage("'%s' is not a probe", text),
			 "give [NAME=][MODULE:]FUNCTION[%%return], with no offset or arguments");
}

static struct error *probe_set_delete(void *context, const char *text)
{
	struct probe_args *args = context;

	*array_push(&args->deletions) = text;
	return NULL;
}

#define AT(member) offsetof(struct probe_args, member)

static const struct option_spec probe_options[] = {
	{ 'a', "add", "PROBE", "define a probe: [NAME=][MODULE:]FUNCTION[%return]", probe_set_add,
	  0 },
	{ 'd', "del", "NAME", "delete the probes that match; '*' is all", probe_set_delete, 0 },
	{ 'l', "list", NULL, "list the probes", option_set_flag, AT(list) },
	{ 0, "json", NULL, "list them as JSON", option_set_flag, AT(as_json) },
	{ 0, "csv", NULL, "list them as CSV", option_set_flag, AT(as_csv) },
	{}
};

static struct error *probe_explain(const struct apmu_kprobe *probe, int code)
{
	switch (code) {
	case EOPNOTSUPP:
		return points_need("probe a return", "CONFIG_KRETPROBES");
	case ENOENT:
		return error_fix(error_new("the kernel has no function '%s'", probe->function),
				 "look in /proc/kallsyms: it may be inlined, or end in .isra.0 or the like");
	case EPERM:
		return error_fix(error_new("'%s' cannot be probed safely", probe->function),
				 "probe a function that calls it, or one that it calls");
	case EEXIST:
		return error_fix(error_new("there is a probe '%s' already", probe->name),
				 "delete it with --del, or name this one with NAME=FUNCTION");
	case ENOSPC:
		return error_fix(error_new("there are %d probes already", APMU_MAX_KPROBES),
				 "delete some with --del");
	default:
		return error_fix(error_errno(code, "cannot probe '%s'", probe->function),
				 "see whether 'dmesg' tells more");
	}
}

static struct error *probe_add(int fd, struct apmu_kprobe *probe)
{
	int result = device_ioctl(fd, APMU_IOC_KPROBE, probe);

	if (result < 0)
		return probe_explain(probe, -result);
	notice("added; use it with 'record -e " PROBE_GROUP "%s -g'", probe->name);
	return NULL;
}

/* Starts with @probe as zeroes. */
static bool probe_next(int fd, struct apmu_kprobe *probe)
{
	probe->index += !!*probe->name;
	probe->action = APMU_KPROBE_NEXT;
	return device_ioctl(fd, APMU_IOC_KPROBE, probe) >= 0;
}

static bool probe_matches(const struct apmu_kprobe *probe, const char *pattern)
{
	char *spelled = mem_printf("%s%s", probe->function, probe->flags ? PROBE_RETURN : "");
	bool matches = wildcard_matches(probe_own_name(pattern), probe->name) ||
		       !strcmp(pattern, spelled);

	free(spelled);
	return matches;
}

static struct error *probe_delete(int fd, const char *pattern)
{
	struct apmu_kprobe probe = {};
	struct error *err = NULL;
	bool any = !strcmp(probe_own_name(pattern), "*");

	while (!err && probe_next(fd, &probe)) {
		if (!probe_matches(&probe, pattern))
			continue;
		any = true;
		probe.action = APMU_KPROBE_DELETE;
		err = device_call(fd, APMU_IOC_KPROBE, &probe, "delete the probe");
	}
	if (!any)
		return error_fix(error_new("no probe matches '%s'", pattern),
				 "'pmuread probe --list' shows them");
	return err;
}

static void probe_list(int fd, enum format format)
{
	struct table table = TABLE(probe_columns);
	struct apmu_kprobe probe = {};

	while (probe_next(fd, &probe)) {
		char *event = mem_printf(PROBE_GROUP "%s", probe.name);

		table_text(&table, event);
		table_text(&table, probe.function);
		table_text(&table, probe.flags & APMU_KPROBE_RETURN ? "return" : "entry");
		free(event);
	}
	if (table_rows(&table) || format != FORMAT_TEXT)
		table_print(&table, format, stdout);
	else
		notice("there are no probes; define one with --add FUNCTION");
	table_free(&table);
}

static struct error *probe_apply(struct probe_args *args)
{
	enum format format = args->as_json ? FORMAT_JSON : args->as_csv ? FORMAT_CSV : FORMAT_TEXT;
	struct apmu_info info;
	struct error *err = device_open(&args->fd);

	err = err ?: device_call(args->fd, APMU_IOC_INFO, &info, "query the module");
	if (!err && !(info.kernel & APMU_KERNEL_KPROBES))
		err = points_need("probe functions", "CONFIG_KPROBES");
	array_for_each(pattern, &args->deletions)
		err = err ?: probe_delete(args->fd, *pattern);
	array_for_each(probe, &args->additions)
		err = err ?: probe_add(args->fd, probe);
	if (!err && (args->list || format != FORMAT_TEXT ||
		     !(args->additions.count + args->deletions.count)))
		probe_list(args->fd, format);
	return err;
}

static struct error *probe_run(int argc, char **argv)
{
	struct probe_args args = { .fd = -1 };
	const struct option_group groups[] = { { probe_options, &args }, {} };
	struct operands operands = { .max = OPTION_MAX_OPERANDS };
	struct error *err = option_parse(&probe_command, argc, argv, groups, &operands);

	for (size_t i = 0; i < operands.count; i++)
		err = err ?: probe_set_add(&args, operands.items[i]);
	err = err ?: probe_apply(&args);
	if (args.fd >= 0)
		close(args.fd);
	array_free(&args.additions);
	array_free(&args.deletions);
	return err;
}

const struct command probe_command = {
	.name = "probe",
	.summary = "define probes on kernel functions, for record and stat",
	.usage = "[OPTIONS] [PROBE...]",
	.details = "A probe is the event probe:NAME. It costs nothing until a session uses it, and\n"
		   "goes when the module does. 'pmuread report' shows its hits, their stacks and\n"
		   "the time spent in the function. The kernel needs CONFIG_KPROBES.\n"
		   "\nExamples:\n"
		   "  pmuread probe --add schedule_timeout\n"
		   "  pmuread record -e probe:schedule_timeout -g -d 10 && pmuread report\n"
		   "  pmuread probe --add 'done=i2c_transfer%return'\n"
		   "  pmuread probe --del '*'\n",
	.run = probe_run,
};
