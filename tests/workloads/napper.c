// SPDX-License-Identifier: GPL-2.0
/* napper WORK_US SLEEP_MS COUNT: works and sleeps by turns, and prints its own CPU time in us. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static long long read_us(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return EXIT_FAILURE;
	for (int left = atoi(argv[3]); left--;) {
		long long end_us = read_us(CLOCK_MONOTONIC) + atoi(argv[1]);

		/* Reading the clock is slow to emulate. */
		while (read_us(CLOCK_MONOTONIC) < end_us)
			for (volatile int i = 0; i < 200; i++)
				;
		usleep(atoi(argv[2]) * 1000);
	}
	printf("%lld\n", read_us(CLOCK_PROCESS_CPUTIME_ID));
	return EXIT_SUCCESS;
}
