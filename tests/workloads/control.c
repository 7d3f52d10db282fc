// SPDX-License-Identifier: GPL-2.0
/*
 * control PERIOD_US WORK_US ROUNDS [LONG_US]: a loop on an absolute timer, whose round
 * in the middle works for LONG_US instead. It prints, by its own clock, how late its
 * latest round began, and the longest that it lost the CPU in one, in us.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static uint64_t worst_gap_ns;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Time off the CPU does not count as work. */
static __attribute__((noinline)) void plan_route(uint64_t work_ns)
{
	for (uint64_t last_ns = now_ns(), done_ns = 0; done_ns < work_ns;) {
		uint64_t step_ns;

		for (volatile int i = 0; i < 1500; i++)
			;
		step_ns = now_ns() - last_ns;
		last_ns += step_ns;
		done_ns += step_ns < 50000 ? step_ns : 0;
		worst_gap_ns = step_ns > worst_gap_ns ? step_ns : worst_gap_ns;
	}
}

int main(int argc, char **argv)
{
	uint64_t due_ns = now_ns(), worst_ns = 0, late_ns;
	long rounds = argc > 3 ? atol(argv[3]) : 0;

	for (long round = 0; round < rounds; round++) {
		due_ns += atol(argv[1]) * 1000ULL;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ due_ns / 1000000000, due_ns % 1000000000 }, NULL);
		late_ns = now_ns() - due_ns;
		worst_ns = late_ns > worst_ns ? late_ns : worst_ns;
		plan_route(atol(argv[argc > 4 && round == rounds / 2 ? 4 : 2]) * 1000ULL);
	}
	printf("%llu %llu\n", worst_ns / 1000ULL, worst_gap_ns / 1000ULL);
	return !rounds;
}
