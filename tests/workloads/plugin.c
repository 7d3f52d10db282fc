// SPDX-License-Identifier: GPL-2.0
/*
 * plugin ROUNDS LIBRARY: loads it, and works in it. Built with HOT, this is that
 * library, in which only the function of that name ever runs.
 */
#include <dlfcn.h>
#include <stdlib.h>

#ifdef HOT

static volatile unsigned int sink;

#ifdef COLD
void COLD(void)
{
	for (unsigned int i = 0; i < 100000; i++)
		sink += i;
}
#endif

__attribute__((noinline)) void HOT(void)
{
	for (unsigned int i = 0; i < 100000; i++)
		sink ^= i;
}

void work(void)
{
	HOT();
	sink++;
}

#else

int main(int argc, char **argv)
{
	void *library = argc == 3 ? dlopen(argv[2], RTLD_NOW) : NULL;
	void (*work)(void) = library ? dlsym(library, "work") : NULL;

	for (int round = work ? atoi(argv[1]) : 0; round--;)
		work();
	return !work;
}

#endif
