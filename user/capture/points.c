// SPDX-License-Identifier: GPL-2.0
#include "capture/points.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/mem.h"
#include "capture/device.h"

struct error *points_need(const char *what, const char *option)
{
	return error_fix(error_new("cannot %s: the kernel has no %s", what, option),
			 "rebuild the kernel with the options in " POINTS_FRAGMENT);
}

static struct error *point_explain(const struct apmu_point *point, const char *what, int code)
{
	bool probe = point->kind == APMU_POINT_KPROBE;

	switch (code) {
	case EOPNOTSUPP:
		return points_need(what, probe ? "CONFIG_KPROBES" : "CONFIG_TRACEPOINTS");
	case ENOENT:
		if (probe)
			return error_fix(error_new("cannot %s: there is no such probe", what),
					 "define it with 'pmuread probe --add FUNCTION'");
		return error_fix(error_new("cannot %s: the kernel has no such tracepoint", what),
				 "/sys/kernel/tracing/available_events lists those that it has");
	case ESTALE:
		return error_fix(error_new("cannot %s: its function has gone", what),
				 "load the module that it was in");
	case ENOEXEC:
		return error_fix(error_new("cannot %s: the kernel checks indirect calls", what),
				 "use 'pmuread probe', or a kernel without CONFIG_CFI_CLANG");
	default:
		return error_fix(error_errno(code, "cannot %s", what),
				 "build the module and pmuread from the same release");
	}
}

static struct error *point_request(int fd, struct apmu_point point, const char *name)
{
	int result = device_ioctl(fd, APMU_IOC_POINT, &point);
	char *what = mem_printf("record %s", name);
	struct error *err = result < 0 ? point_explain(&point, what, -result) : NULL;

	free(what);
	return err;
}

static struct error *syscalls_request(int fd, struct apmu_syscalls syscalls)
{
	int result = device_ioctl(fd, APMU_IOC_SYSCALLS, &syscalls);

	return result < 0 ? point_explain(&(struct apmu_point){}, "trace system calls", -result) :
			    NULL;
}

struct error *points_request(int fd, const struct points *points, __u64 record)
{
	struct error *err = NULL;

	for (size_t i = 0; !err && i < points->count; i++)
		err = point_request(fd, points->items[i], points->names[i]);
	if (!err && record & APMU_RECORD_SYSCALLS)
		err = syscalls_request(fd, points->syscalls);
	return err;
}
