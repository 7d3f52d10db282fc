/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session with the module, as a source of rounds. It tells the model, and the
 * recording if there is one, all that the events need. SIGINT, SIGTERM and SIGHUP
 * end it cleanly. Views open it with reader_open_live().
 */
#ifndef RECORDER_LIVE_H
#define RECORDER_LIVE_H

#include "capture/points.h"
#include "model/model.h"
#include "stream/source.h"
#include "stream/writer.h"

struct live;

/* For a caller with work of its own to do on the device. Any may be NULL. */
struct live_hooks {
	/* Between the session's set-up and its start. @setup lasts only for the call. */
	struct error *(*prepare)(void *context, struct live *live, const struct setup *setup);

	/* After the start, and before the command runs. */
	struct error *(*started)(void *context);

	/* Just before the stop, which takes a while. */
	struct error *(*stopping)(void *context);

	/* Until it is true, the start may yet prove a mistake, and no earlier file is moved. */
	bool (*is_sound)(void *context);

	void *context;
};

struct live_request {
	struct apmu_config config;	/* any field; ring_bytes may be 0 for the default */
	const char *counter_names[APMU_MAX_COUNTERS];
	struct points points;
	uint64_t duration_ns; /* 0: until a signal, or the end of the command or targets */
	char **command;			/* NULL, or run while the session lasts */
	bool command_is_target;		/* sample only it and its children */
	bool command_to_stderr;		/* keep its output out of ours */
	const char *output;		/* NULL, or also write a recording */
	struct writer_limit limit;	/* a full file ends the session, unless it is rotated */
	bool outlasts_output;		/* go on without the recording if RAM runs short */
	bool patient;			/* few rounds will do, while little is recorded */
	bool names_on_demand;		/* few addresses will be resolved; not with @output */
	struct live_hooks hooks;
};

struct error *live_open(const struct live_request *request, struct model *model,
			struct live **opened);
struct source *live_source(struct live *live);

/* Ends the session; the events up to now are still delivered. */
void live_stop(struct live *live);

/* For 'watch --status' to tell. */
void live_set_unsaved(struct live *live, bool unsaved);

/* Whether to be patient after this round. */
void live_set_patient(struct live *live, bool patient);

/* Where notes reach the model, and the recording if there is one. */
const struct note_sink *live_notes(const struct live *live);

/* The length at which the recording ended for want of RAM, or 0. */
uint64_t live_crowded_ns(const struct live *live);

/* When it ended, or 0. */
uint64_t live_stopped_ns(const struct live *live);

/* No round waits past @time_ns, until another time is set. */
void live_wake_at(struct live *live, uint64_t time_ns);

/* Follows the waits of these tasks, in place of those before; APMU_MAX_WATCHED at most. */
struct error *live_watch(struct live *live, struct apmu_watch *watch);

/* The device's descriptor, for other ioctls. */
int live_fd(const struct live *live);

/* Kept up whether or not the events are read, but for @switches_missed. */
const struct counts *live_counts(const struct live *live);

/* How many files have reached the request's limit. */
uint32_t live_files_filled(const struct live *live);

/* The command's PID, or 0. */
int32_t live_command_pid(const struct live *live);

/* Its wait() status if it ended by itself; else 0. */
int live_command_status(const struct live *live);

#endif
