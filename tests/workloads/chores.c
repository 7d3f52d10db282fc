// SPDX-License-Identifier: GPL-2.0
/*
 * chores THOUSANDS ROUNDS [PAGES [MOVES]]: each round is that many thousand
 * instructions and a sleep. It then touches new pages, and hops between two CPUs.
 */
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static __attribute__((noinline)) void count_down(unsigned long thousands)
{
	unsigned long left = thousands * 500;

	__asm__ volatile("1: subs %0, %0, #1; bne 1b" : "+r" (left) : : "cc");
}

static void touch(long pages)
{
	char *memory = mmap(NULL, (pages + 1) * 4096, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	while (pages--)
		memory[pages * 4096] = 1;
}

static void hop(long moves)
{
	cpu_set_t cpus;

	while (moves--) {
		CPU_ZERO(&cpus);
		CPU_SET(!sched_getcpu(), &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
	}
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	for (long rounds = atol(argv[2]); rounds > 0; rounds--) {
		count_down(atol(argv[1]));
		usleep(1000);
	}
	touch(argc > 3 ? atol(argv[3]) : 0);
	hop(argc > 4 ? atol(argv[4]) : 0);
	return 0;
}
