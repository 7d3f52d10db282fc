// SPDX-License-Identifier: GPL-2.0
/*
 * slewed PERCENT...: runs the system's clock so much faster, as NTP does, and naps 300 times
 * at each rate. Prints when each nap was due to end and when it had, in nanoseconds.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timex.h>
#include <time.h>

#define NAPS		300
#define NAP_NS		200000
#define NS_PER_S	1000000000LL
#define TICK_US		10000

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct timex rate = { .modes = ADJ_TICK, .tick = TICK_US + atoi(argv[i]) * TICK_US / 100 };

		if (adjtimex(&rate) < 0)
			err(EXIT_FAILURE, "adjtimex");
		for (int nap = 0; nap < NAPS; nap++) {
			long long due_ns = now_ns() + NAP_NS;

			clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
					&(struct timespec){ due_ns / NS_PER_S, due_ns % NS_PER_S }, NULL);
			printf("%lld %lld\n", due_ns, now_ns());
		}
	}
	return EXIT_SUCCESS;
}
