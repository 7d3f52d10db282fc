// SPDX-License-Identifier: GPL-2.0
/* radiod: the daemon that reads the fake radio's packets, until it is killed. */
#include <err.h>
#include <fcntl.h>
#include <unistd.h>

int main(void)
{
	int fd = open("/proc/radio", O_RDONLY);
	char packet;

	while (read(fd, &packet, 1) == 1)
		;
	err(1, "/proc/radio");
}
