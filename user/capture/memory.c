// SPDX-License-Identifier: GPL-2.0
#include "capture/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/order.h"

/* What the file may still grow by before the next look, and at its end. */
#define MEMORY_MARGIN_BYTES (512 << 10)

/* The kernel may raise its watermarks by this much at any time, which MemAvailable leaves out. */
#define MEMORY_BOOST_BYTES (4 << 20)

void memory_volunteer(bool on)
{
	static char before[16];
	int fd = open("/proc/self/oom_score_adj", O_RDWR | O_CLOEXEC);
	const char *score = on ? "1000" : before;

	if (fd < 0)
		return;
	if (!on || read(fd, before, sizeof(before) - 1) > 0)
		(void)!write(fd, score, strlen(score));
	close(fd);
}

bool memory_is_crowded_by(uint64_t bytes)
{
	static const char key[] = "MemAvailable:";
	int fd = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
	const char *found = NULL;
	char text[256] = {};

	if (fd < 0)
		return false;
	if (read(fd, text, sizeof(text) - 1) > 0)
		found = strstr(text, key);
	close(fd);
	bytes += min_u64(3 * bytes, MEMORY_BOOST_BYTES);
	return found && bytes + MEMORY_MARGIN_BYTES >= strtoull(found + strlen(key), NULL, 10) << 10;
}
