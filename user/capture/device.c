// SPDX-License-Identifier: GPL-2.0
#include "capture/device.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define MISC_MAJOR 10

enum { MINOR_ABSENT = -1, MINOR_UNKNOWN = -2 };

static int device_minor(const char *wanted)
{
	FILE *file = fopen("/proc/misc", "re");
	int found = MINOR_ABSENT;
	char line[80], *name;

	if (!file)
		return MINOR_UNKNOWN;
	while (fgets(line, sizeof(line), file)) {
		long minor = strtol(line, &name, 10);

		if (!strcmp(name, wanted))
			found = minor;
	}
	fclose(file);
	return found;
}

static struct error *device_explain(struct error *err)
{
	switch (err->code) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return error_fix(err, "load the module with 'insmod armpmu_prof.ko'");
	case EDOM:
		return error_fix(err, "leave out :u and :k, which an ARM11's PMU cannot tell apart");
	case EACCES:
	case EPERM:
		return error_fix(err, "run pmuread as root");
	case EBUSY:
		return error_fix(err, "another pmuread is measuring; stop it, or wait for it");
	case ENOMEM:
		return error_fix(err, "ask for smaller rings with -m, or fewer CPUs with -C");
	case ENOTTY:
		return error_fix(err, "build the module and pmuread from the same release");
	default:
		return error_fix(err, "see whether 'dmesg' tells more");
	}
}

/* The minor number may differ each time the module is loaded. */
static struct error *device_make_node(const char *path, mode_t mode, int minor)
{
	dev_t number = makedev(MISC_MAJOR, minor);
	struct error *err;
	struct stat st;

	if (!stat(path, &st) && S_ISCHR(st.st_mode) && st.st_rdev == number)
		return NULL;
	if ((!unlink(path) || errno == ENOENT) && !mknod(path, S_IFCHR, number) && !chmod(path, mode))
		return NULL;
	err = error_errno(errno, "cannot create %s", path);
	if (geteuid())
		return error_fix(err, "run pmuread as root");
	return error_fix(err, "make /dev writable, or 'mount -t devtmpfs none /dev'");
}

static struct error *device_open_as(int *fd, int access)
{
	int minor = device_minor(" " APMU_DEVICE_NAME "\n");
	int mark_minor = device_minor(" " APMU_MARK_NAME "\n");
	struct error *err = minor >= 0 ? device_make_node(DEVICE_PATH, 0600, minor) : NULL;

	if (err)
		return err;
	/* Without it, only a program that would write marks is in trouble, and says so. */
	if (mark_minor >= 0)
		error_free(device_make_node("/dev/" APMU_MARK_NAME, 0222, mark_minor));
	/* A node that was left behind may lead to another driver by now. */
	errno = ENOENT;
	*fd = minor == MINOR_ABSENT ? -1 : open(DEVICE_PATH, access | O_CLOEXEC);
	if (*fd >= 0)
		return NULL;
	err = device_explain(error_errno(errno, "cannot open " DEVICE_PATH));
	if (minor == MINOR_UNKNOWN && err->code == ENOENT)
		error_fix(err, "load the module with 'insmod armpmu_prof.ko', and mount /proc");
	return err;
}

struct error *device_open(int *fd)
{
	return device_open_as(fd, O_RDWR);
}

struct error *device_find_watcher(struct apmu_watcher *watcher)
{
	int fd, result;
	struct error *err = device_open_as(&fd, O_RDONLY);

	*watcher = (struct apmu_watcher){};
	if (err)
		return err;
	result = device_ioctl(fd, APMU_IOC_WATCHER, watcher);
	close(fd);
	if (result >= 0)
		return NULL;
	watcher->pid = 0;
	return result == -ESRCH ? NULL : device_explain(error_errno(-result, "cannot query the module"));
}

int device_ioctl(int fd, unsigned int command, void *argument)
{
	int result;

	do {
		result = ioctl(fd, command, argument);
	} while (result < 0 && errno == EINTR);
	return result < 0 ? -errno : result;
}

struct error *device_call(int fd, unsigned int command, void *argument, const char *what)
{
	int result = device_ioctl(fd, command, argument);

	return result < 0 ? device_explain(error_errno(-result, "cannot %s", what)) : NULL;
}

static struct error *device_setup_error(int code)
{
	switch (code) {
	case ENOENT:
		return error_fix(error_new("this board cannot sample that event: it has only a timer"),
				 "use -e cycles or -e cpu-clock, and pmuread will say why");
	case ENOSPC:
		return error_fix(error_new("there are more events than the PMU has counters"),
				 "name fewer with -e, and record in several runs");
	case ESRCH:
		return error_fix(error_new("no such process or thread"),
				 "check the numbers given to -p and -t against 'ps'");
	case EBUSY:
		return error_fix(error_new("'pmuread watch' is running, and this cannot run beside it"),
				 "stop it first; top, record and latency can, on its CPUs");
	case EINVAL:
		return error_fix(error_errno(code, "the module refused these settings"),
				 "check the values of -e, -F, -c, -C and -m");
	default:
		return device_explain(error_errno(code, "cannot set up the session"));
	}
}

struct error *device_describe(int fd, struct apmu_info *info, struct apmu_cpu_info *cpus)
{
	struct error *err = device_call(fd, APMU_IOC_INFO, info, "query the module");

	for (uint32_t cpu = 0; !err && cpu < APMU_MAX_CPUS; cpu++) {
		cpus[cpu].cpu = cpu;
		/* A CPU that has just gone offline stays undescribed. */
		if (info->online_cpus >> cpu & 1)
			device_ioctl(fd, APMU_IOC_CPU, &cpus[cpu]);
	}
	return err;
}

struct error *device_check_cpus(const struct apmu_info *info, uint64_t cpus)
{
	uint64_t offline = cpus & ~info->online_cpus;

	if (!offline)
		return NULL;
	return error_fix(error_new("CPU %d is not online", __builtin_ctzll(offline)),
			 "give -C some of /sys/devices/system/cpu/online");
}

struct error *device_setup(int fd, const struct apmu_info *info, struct apmu_config *config)
{
	struct error *err = device_check_cpus(info, config->cpus);
	int result;

	if (err)
		return err;
	config->record &= info->features;
	result = device_ioctl(fd, APMU_IOC_SETUP, config);
	if (result >= 0)
		return NULL;
	err = device_setup_error(-result);
	err->code = -result;
	return err;
}
