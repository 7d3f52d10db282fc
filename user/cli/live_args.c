// SPDX-License-Identifier: GPL-2.0
#include "cli/live_args.h"

#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "cli/event_selector.h"
#include "model/pmu_events.h"
#include "render/format/notice.h"
#include "render/format/unit.h"
#include "render/text/summary.h"

#define LIVE_ARGS_STACK_COPY 8192
#define LIVE_ARGS_MAX_HZ 50000	/* the module's ceiling */

static struct error *live_args_set_events(void *field, const char *text)
{
	struct live_args *session = field;

	session->has_events = true;
	return selector_parse(&session->request, text);
}

static struct error *config_add_targets(struct apmu_config *config, const char *text,
					uint32_t flags)
{
	char *copy = mem_strdup(text), *rest = copy;
	struct error *err = NULL;

	while (!err && rest && config->nr_targets < APMU_MAX_TARGETS) {
		struct apmu_target *target = &config->targets[config->nr_targets++];

		target->flags = flags;
		err = option_set_count(&target->id, strsep(&rest, ","));
	}
	if (!err && rest)
		err = error_fix(error_usage("more than %d tasks", APMU_MAX_TARGETS),
				"record all tasks with -a");
	free(copy);
	return err;
}

static struct error *config_set_pids(void *field, const char *text)
{
	return config_add_targets(field, text, 0);
}

static struct error *config_set_tids(void *field, const char *text)
{
	return config_add_targets(field, text, APMU_TARGET_THREAD);
}

/* As in perf: pages, or a size with a unit; rounded up to a power of two. */
static struct error *config_set_ring(void *field, const char *text)
{
	uint64_t page = sysconf(_SC_PAGESIZE), bytes, ring = page;
	struct error *err = option_set_bytes(&bytes, text);

	if (err)
		return err;
	if (!text[strspn(text, "0123456789 \t\r\n")] && bytes <= APMU_MAX_RING_BYTES)
		bytes *= page;
	if (bytes > APMU_MAX_RING_BYTES)
		return error_usage("a ring holds %d MiB at most", APMU_MAX_RING_BYTES >> 20);
	while (ring < bytes)
		ring *= 2;
	*(uint32_t *)field = ring;
	return NULL;
}

struct error *live_args_set_call_graph(void *field, const char *text)
{
	struct live_args *session = field;
	uint32_t bytes = LIVE_ARGS_STACK_COPY;
	struct error *err = NULL;

	if (!strcasecmp(text, "fp"))
		bytes = 0;
	else if (!strncasecmp(text, "dwarf,", strlen("dwarf,")))
		err = option_set_count(&bytes, text + strlen("dwarf,"));
	else if (strcasecmp(text, "dwarf") != 0)
		err = error_usage("'%s' is not fp, dwarf or dwarf,BYTES", text);
	if (!err && bytes > APMU_MAX_STACK_COPY)
		err = error_usage("at most %d bytes of stack are copied", APMU_MAX_STACK_COPY);
	session->stacks = true;
	session->request.config.stack_copy_bytes = (bytes + 7) / 8 * 8;
	return err;
}

struct error *live_args_set_frequency(void *field, const char *text)
{
	if (strcasecmp(text, "max") != 0)
		return option_set_rate(field, text);
	*(uint32_t *)field = LIVE_ARGS_MAX_HZ;
	return NULL;
}

#define AT(member) offsetof(struct live_args, member)

const struct option_spec live_args_options[] = {
	{ 'd', "duration", "SECONDS", "measure for this long; 500ms, 10m and 2h work too",
	  option_set_duration, AT(request.duration_ns) },
	{ 'a', "all-cpus", NULL, "sample all tasks, even with a command, -p or -t",
	  option_set_flag, AT(all_tasks) },
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0,2-3",
	  option_set_cpus, AT(request.config.cpus) },
	{ 'p', "pid", "LIST", "sample only these processes, and their new children",
	  config_set_pids, AT(request.config) },
	{ 't', "tid", "LIST", "sample only these threads", config_set_tids, AT(request.config) },
	{ 'm', "mmap-pages", "SIZE", "each CPU's ring, in pages or with K or M (256K; more with dwarf)",
	  config_set_ring, AT(request.config.ring_bytes) },
	{}
};

const struct option_spec live_args_sampling_options[] = {
	{ 'e', "event", "LIST", "only these events; see 'pmuread list'", live_args_set_events, 0 },
	{ 'F', "freq", "HZ", "samples a second on each CPU (4000), or max", live_args_set_frequency,
	  AT(frequency) },
	{ 'c', "count", "N", "sample every N events instead", option_set_rate, AT(period) },
	{ 'g', "stacks", NULL, "record call stacks", option_set_flag, AT(stacks) },
	{ 0, "call-graph", "HOW", "fp, or dwarf[,BYTES] to copy user stacks as well (8192)",
	  live_args_set_call_graph, 0 },
	{}
};

/* Stacks on IRQs and switches are costly, so -g puts them only on those named by -e. */
static uint64_t live_args_stack_bits(const struct live_args *session)
{
	const struct apmu_config *config = &session->request.config;
	uint64_t named = session->has_events ? config->record : 0;

	return (config->nr_counters ? APMU_RECORD_SAMPLE_STACK : 0) |
	       (named & APMU_RECORD_IRQ_ENTRY ? APMU_RECORD_IRQ_STACK : 0) |
	       (named & APMU_RECORD_POINTS ? APMU_RECORD_POINT_STACK : 0) |
	       (named & APMU_RECORD_SWITCH ? APMU_RECORD_SWITCH_STACK : 0);
}

static void live_args_set_rates(struct live_args *session)
{
	struct apmu_config *config = &session->request.config;

	for (size_t i = 0; i < config->nr_counters; i++) {
		struct apmu_counter *counter = &config->counters[i];

		if (counter->period || counter->frequency)
			continue;
		counter->period = session->period;
		counter->frequency = session->period ? 0 :
				     session->frequency ?: LIVE_ARGS_DEFAULT_HZ;
	}
}

static struct error *live_args_complete(struct live_args *session)
{
	struct live_request *request = &session->request;
	struct error *err = NULL;

	if (session->frequency && session->period)
		return error_fix(error_usage("-F and -c both set the rate of samples"),
				 "give one of them");
	if (!session->has_events) {
		request->config.record |= session->default_record;
		if (session->default_events)
			err = selector_parse(request, session->default_events);
	}
	live_args_set_rates(session);
	if (session->stacks)
		request->config.record |= live_args_stack_bits(session);
	if (session->has_events && !request->config.nr_counters &&
	    request->config.record & APMU_RECORD_SWITCH)
		request->config.record |= APMU_RECORD_SIGHTINGS;
	if (session->all_tasks)
		request->config.nr_targets = 0;
	request->command_is_target = !session->all_tasks && !request->config.nr_targets;
	return err;
}

static void live_args_warn_of_event(const struct setup *setup, size_t index)
{
	const struct apmu_counter *counter = &setup->config.counters[index];

	if (setup->config.sample_source == APMU_SOURCE_TIMER)
		return;
	if (!events_counted(counter, setup, setup->config.cpus))
		notice("this core says that it does not count %s", setup->counter_names[index]);
	else if (counter->cpus)
		notice("only some CPUs have %s; see 'pmuread list'", setup->counter_names[index]);
}

static void live_args_warn(const struct live_args *session, const struct setup *setup)
{
	uint64_t refused = session->request.config.record & ~setup->config.record;
	const char *fallback = summary_fallback(&setup->config);

	if (fallback && !session->quiet)
		notice("%s", fallback);
	for (size_t i = 0; i < setup->config.nr_counters; i++)
		live_args_warn_of_event(setup, i);
	if (session->has_events && refused & SELECTOR_NEED_TRACEPOINTS)
		notice("softirqs and wake-ups are left out: the kernel has no tracepoints");
	if (session->has_events && setup->config.switch_source == APMU_SOURCE_INFERRED)
		notice("this kernel has no hook on switches: they are inferred, and short stays go unseen");
}

struct error *live_args_open(struct live_args *session, struct reader **reader)
{
	struct error *err = live_args_complete(session);

	err = err ?: reader_open_live(&session->request, reader);
	if (!err)
		live_args_warn(session, &(*reader)->model->setup);
	return err;
}

void live_args_report_end(const struct live_args *session, const struct reader *reader)
{
	uint64_t crowded_ns = live_crowded_ns(reader->live);
	int status = live_command_status(reader->live);

	if (crowded_ns)
		notice("%s is in RAM, and was ended after %s, before memory runs short; "
		       "record to flash, to a pipe, or %s",
		       session->request.output, unit_duration(crowded_ns).text,
		       session->request.limit.bytes ? "into smaller files" :
						      "with --max-size and --rotate");
	if (reader->model->end.reason == END_WATCH_GONE)
		notice("this ran beside 'pmuread watch', and ended with it; run it again");
	if (WIFSIGNALED(status))
		notice("'%s' was killed by signal %d (%s)", session->request.command[0],
		       WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status))
		notice("'%s' failed with status %d", session->request.command[0],
		       WEXITSTATUS(status));
}

void live_args_free(struct live_args *session)
{
	selector_free(&session->request);
}
