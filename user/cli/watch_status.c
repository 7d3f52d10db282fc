// SPDX-License-Identifier: GPL-2.0
#include "cli/watch_status.h"

#include <errno.h>

#include "base/clock.h"
#include "capture/device.h"
#include "render/format/json.h"
#include "render/format/unit.h"

/* It reads several times a second, but may have to wait its turn. */
#define STUCK_NS (5 * NS_PER_S)

static struct error *watch_status_judge(const struct apmu_watcher *watcher, uint64_t quiet_ns,
					const char **state)
{
	if (!watcher->pid)
		return error_fix(error_new("no watch is running"), "start 'pmuread watch', or its service");
	if (quiet_ns > STUCK_NS) {
		*state = "stuck";
		return error_fix(error_new("watch (PID %u) has read nothing for %s", watcher->pid,
					   unit_duration(quiet_ns).text),
				 "see in 'ps' whether it is stopped or starved, or restart it");
	}
	if (watcher->flags & APMU_SYNC_UNSAVED) {
		*state = "unsaved";
		return error_fix(error_new("watch (PID %u) cannot write its file", watcher->pid),
				 "make room on that disk; it tries again by itself");
	}
	*state = "healthy";
	return NULL;
}

struct error *watch_status_print(bool json)
{
	struct apmu_watcher watcher;
	struct error *err = device_find_watcher(&watcher);
	uint64_t now_ns = clock_now_ns();
	struct json out = { .out = stdout };
	const char *state = "dead";

	if (err && err->code != ENOENT)
		return err;
	err = err ?: watch_status_judge(&watcher, now_ns - watcher.synced_ns, &state);
	if (json) {
		json_open_object(&out, NULL);
		json_string(&out, "state", state);
		json_uint(&out, "pid", watcher.pid);
		json_close(&out);
	} else if (!err) {
		printf("watch (PID %u) is healthy: running for %s, last read %s ago\n", watcher.pid,
		       unit_duration(now_ns - watcher.started_ns).text,
		       unit_duration(now_ns - watcher.synced_ns).text);
	}
	return err;
}
