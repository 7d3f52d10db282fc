// SPDX-License-Identifier: GPL-2.0
/* Deletes its own file, then works in a frameless leaf and in the vDSO. */
#include <time.h>
#include <unistd.h>

static volatile unsigned int sink;

static __attribute__((noipa)) void vanish_leaf(void)
{
	for (int i = 0; i < 2000; i++)
		sink++;
}

static __attribute__((noipa)) void vanish_caller(void)
{
	struct timespec now;

	vanish_leaf();
	for (int i = 0; i < 100; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

int main(int argc, char **argv)
{
	if (argc != 1 || unlink(argv[0]))
		return 1;
	for (int i = 0; i < 3000; i++)
		vanish_caller();
	return 0;
}
