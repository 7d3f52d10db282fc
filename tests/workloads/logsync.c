// SPDX-License-Identifier: GPL-2.0
/* logsync PERIOD_MS WORK_US: a background job that wakes up to checksum its log. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

static volatile uint32_t checksum;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static __attribute__((noinline)) void checksum_log(uint64_t work_ns)
{
	for (uint64_t end_ns = now_ns() + work_ns; now_ns() < end_ns;)
		for (uint32_t i = 0; i < 1000; i++)
			checksum = checksum * 31 + i;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	for (uint64_t next_ns = now_ns();;) {
		next_ns += atol(argv[1]) * 1000000ULL;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ next_ns / 1000000000, next_ns % 1000000000 },
				NULL);
		checksum_log(atol(argv[2]) * 1000ULL);
	}
}
