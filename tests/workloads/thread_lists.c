// SPDX-License-Identifier: GPL-2.0
/* thread_lists COUNT: so many times, the real-time programs' threads as the module lists them. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "armpmu_prof.h"

#define ROOM		1024
#define NORMAL_PRIO	100

int main(int argc, char **argv)
{
	static struct apmu_thread threads[ROOM];
	int fd = open("/dev/" APMU_DEVICE_NAME, O_RDWR);

	for (long left = argc > 1 ? atol(argv[1]) : 0; left; left--) {
		struct apmu_threads list = { .address = (unsigned long)threads, .room = ROOM };

		if (ioctl(fd, APMU_IOC_THREADS, &list) || list.count > ROOM)
			err(1, "%u threads", list.count);
		for (const struct apmu_thread *at = threads; at < threads + list.count; at++)
			if (at->prio < NORMAL_PRIO && !(at->flags & APMU_TASK_KTHREAD))
				printf("%u (%s) %d\n", at->tid, at->comm, at->prio - NORMAL_PRIO);
	}
	return 0;
}
