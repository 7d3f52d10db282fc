// SPDX-License-Identifier: GPL-2.0
/* deep_stack MS: works for that long below 16 KiB of stack, which it keeps changing. */
#include <stdlib.h>
#include <time.h>

#define LEVELS 16

static __attribute__((noinline)) unsigned int descend(unsigned int level, unsigned int seed)
{
	volatile unsigned int words[256];

	for (int i = 0; i < 256; i += level ? 16 : 1)
		words[i] = seed = seed * 1664525 + 1013904223;
	for (int i = 0; !level && i < 20000; i++)
		words[i % 256] += i;
	return (level ? descend(level - 1, seed) : seed) + words[0];
}

int main(int argc, char **argv)
{
	unsigned int seed = 1;

	while (argc == 2 && clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000))
		seed = descend(LEVELS, seed);
	return argc != 2;
}
