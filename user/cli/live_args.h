/* SPDX-License-Identifier: GPL-2.0 */
/* The options that shape a live session, shared by record and the views. */
#ifndef CLI_LIVE_ARGS_H
#define CLI_LIVE_ARGS_H

#include "cli/option.h"
#include "recorder/reader.h"

#define LIVE_ARGS_DEFAULT_HZ 4000
#define LIVE_ARGS_DEFAULT_RECORD \
	(APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT | APMU_RECORD_SWITCH | APMU_RECORD_THREADS)

/* Starts as zeroes. A command may set any of it, before or after the options are parsed. */
struct live_args {
	struct live_request request;
	const char *default_events;	/* for want of -e; may be NULL */
	uint64_t default_record;	/* for want of -e: APMU_RECORD_* */
	bool has_events;
	uint32_t frequency, period;
	bool all_tasks, stacks, quiet;
};

/* Tables over a struct live_args: -d -a -C -p -t -m, and -e -F -c -g --call-graph. */
extern const struct option_spec live_args_options[];
extern const struct option_spec live_args_sampling_options[];

/* The setters of -F and of --call-graph. */
struct error *live_args_set_frequency(void *field, const char *text);
struct error *live_args_set_call_graph(void *field, const char *text);

/* Completes the request, starts it, and warns of what the kernel cannot give. */
struct error *live_args_open(struct live_args *session, struct reader **reader);

/* Warns if the command failed or RAM ran short, once the events have ended. */
void live_args_report_end(const struct live_args *session, const struct reader *reader);

void live_args_free(struct live_args *session);

#endif
