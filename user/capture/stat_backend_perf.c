// SPDX-License-Identifier: GPL-2.0
/* Each event is opened on each CPU, since the CPU is what chooses among clusters' PMUs. */
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/mem.h"
#include "base/order.h"
#include "capture/proc_tasks.h"
#include "capture/stat_backend.h"

#define ALL_TASKS (-1)

struct perf_backend {
	struct stat_backend backend;
	ARRAY(struct perf_thread { int32_t tid; bool inherit; }) threads;
	ARRAY(struct perf_counter { int fd; uint32_t event; int32_t tid; }) counters;
};

static void perf_describe(struct perf_event_attr *attr, const struct apmu_counter *event)
{
	static const uint8_t software[] = {
		PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES,
		PERF_COUNT_SW_CPU_MIGRATIONS, PERF_COUNT_SW_PAGE_FAULTS,
		PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_PAGE_FAULTS_MAJ,
	};

	attr->type = PERF_TYPE_RAW;
	attr->config = event->event;
	if (event->event >= APMU_EVENT_CPU_CLOCK) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = software[event->event - APMU_EVENT_CPU_CLOCK];
	} else if (event->event == APMU_EVENT_CYCLES) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_CPU_CYCLES;
	}
	attr->exclude_user = !!(event->flags & APMU_COUNT_NO_USER);
	attr->exclude_kernel = !!(event->flags & APMU_COUNT_NO_KERNEL);
	attr->exclude_hv = attr->exclude_kernel;
}

static struct error *perf_open_event(struct perf_backend *perf, const struct perf_thread *thread,
				     uint32_t index)
{
	const struct stat_backend_request *request = &perf->backend.request;
	const struct apmu_counter *event = &request->events[index];
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = thread->inherit,
		.disabled = thread->tid == request->command_pid,
		.enable_on_exec = thread->tid == request->command_pid,
	};

	perf_describe(&attr, event);
	for (uint64_t left = event->cpus ?: request->cpus; left; left &= left - 1) {
		int fd = syscall(SYS_perf_event_open, &attr, thread->tid, __builtin_ctzll(left), -1,
				 PERF_FLAG_FD_CLOEXEC);

		if (fd >= 0)
			*array_push(&perf->counters) =
				(struct perf_counter){ fd, index, thread->tid };
		else if (errno != ESRCH)
			return error_fix(error_errno(errno, "the kernel's perf refused an event"),
					 "count fewer events or threads, or all tasks with -a");
	}
	return NULL;
}

static void perf_find_thread(void *context, int32_t pid, int32_t tid)
{
	struct perf_backend *perf = context;
	const struct apmu_config *config = &perf->backend.request.config;

	for (const struct apmu_target *target = config->targets;
	     target < config->targets + config->nr_targets; target++) {
		bool alone = target->flags & APMU_TARGET_THREAD;

		if ((int32_t)target->id == (alone ? tid : pid)) {
			*array_push(&perf->threads) = (struct perf_thread){ tid, !alone };
			return;
		}
	}
}

static struct error *perf_open(const struct stat_backend_request *request,
			       struct stat_backend **backend)
{
	struct perf_backend *perf = mem_zalloc(sizeof(*perf));
	struct error *err = NULL;
	struct rlimit files;

	*backend = &perf->backend;
	perf->backend = (struct stat_backend){
		&stat_backend_perf_ops, *request,
		.source = APMU_SOURCE_PERF, .switch_source = APMU_SOURCE_PERF,
	};
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	if (request->config.nr_targets)
		proc_tasks_walk(perf_find_thread, perf);
	else
		array_push(&perf->threads)->tid = ALL_TASKS;
	array_for_each(thread, &perf->threads)
		for (uint32_t i = 0; !err && i < request->nr_events; i++)
			err = perf_open_event(perf, thread, i);
	return err;
}

/* Adds the counters of one event and thread, and returns the one after them. */
static const struct perf_counter *perf_add(const struct perf_backend *perf,
					   const struct perf_counter *first, struct reading *total)
{
	const struct perf_counter *counter = first,
				  *end = perf->counters.items + perf->counters.count;
	const struct stat_backend_request *request = &perf->backend.request;
	struct reading part, sum = {};

	for (; counter < end && counter->event == first->event && counter->tid == first->tid;
	     counter++) {
		if (read(counter->fd, &part, sizeof(part)) != sizeof(part))
			continue;
		sum.value += part.value;
		sum.running_ns += part.running_ns;
		/* A thread's event is enabled on every CPU for as long as it runs on any. */
		sum.enabled_ns = first->tid == ALL_TASKS ? sum.enabled_ns + part.enabled_ns :
							   max_u64(sum.enabled_ns, part.enabled_ns);
	}
	/* Its time on CPUs that were left out must not be made up for. */
	if (first->tid != ALL_TASKS &&
	    (request->events[first->event].cpus ?: request->cpus) != request->config.cpus)
		sum.enabled_ns = sum.running_ns;
	total->value += sum.value;
	total->enabled_ns += max_u64(sum.enabled_ns, sum.running_ns);
	total->running_ns += sum.running_ns;
	return counter;
}

static struct error *perf_read(struct stat_backend *backend, struct reading *readings)
{
	const struct perf_backend *perf = (const struct perf_backend *)backend;
	const struct perf_counter *counter = perf->counters.items;

	memset(readings, 0, backend->request.nr_events * sizeof(*readings));
	while (counter && counter < perf->counters.items + perf->counters.count)
		counter = perf_add(perf, counter, &readings[counter->event]);
	return NULL;
}

static void perf_close(struct stat_backend *backend)
{
	struct perf_backend *perf = (struct perf_backend *)backend;

	array_for_each(counter, &perf->counters)
		close(counter->fd);
	array_free(&perf->counters);
	array_free(&perf->threads);
	free(perf);
}

const struct stat_backend_ops stat_backend_perf_ops = { perf_open, perf_read, perf_close };
