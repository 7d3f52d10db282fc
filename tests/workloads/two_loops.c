// SPDX-License-Identifier: GPL-2.0
/* two_loops ROUNDS: two functions with the same body, looping 5,700 and 4,000 times. */
#include <stdlib.h>

static __attribute__((noinline)) void loop_long(void)
{
	for (int i = 0; i < 5700; i++)
		__asm__ volatile("nop");
}

static __attribute__((noinline)) void loop_short(void)
{
	for (int i = 0; i < 4000; i++)
		__asm__ volatile("nop");
}

int main(int argc, char **argv)
{
	for (long rounds = argc > 1 ? atol(argv[1]) : 1; rounds > 0; rounds--) {
		loop_long();
		loop_short();
	}
	return 0;
}
