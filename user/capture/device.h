/* SPDX-License-Identifier: GPL-2.0 */
/* The module's device, with errors that say what to do. */
#ifndef CAPTURE_DEVICE_H
#define CAPTURE_DEVICE_H

#include <stdint.h>

#include "armpmu_prof.h"
#include "base/error.h"

#define DEVICE_PATH "/dev/" APMU_DEVICE_NAME

/* Makes the nodes first, if the kernel has no devtmpfs to do it. */
struct error *device_open(int *fd);

/* Disturbs no session. The PID is 0 if no watch runs. */
struct error *device_find_watcher(struct apmu_watcher *watcher);

/* Returns the result, or a negated errno; never -EINTR. */
int device_ioctl(int fd, unsigned int command, void *argument);

/* For a command that is not expected to fail: "cannot @what". */
struct error *device_call(int fd, unsigned int command, void *argument, const char *what);

/* @cpus has APMU_MAX_CPUS entries. Their clock rates are known only after a set-up. */
struct error *device_describe(int fd, struct apmu_info *info, struct apmu_cpu_info *cpus);

struct error *device_check_cpus(const struct apmu_info *info, uint64_t cpus);
struct error *device_setup(int fd, const struct apmu_info *info, struct apmu_config *config);

#endif
