// SPDX-License-Identifier: GPL-2.0
/*
 * wild_stack KIND LOOPS: spins with a frame pointer and a stack pointer that lead
 * nowhere good, and prints the microseconds that it took.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DEPTH 4096

struct frame {
	uintptr_t next, caller;
};

static struct frame frames[DEPTH];

static __attribute__((noinline)) void spin_astray(uintptr_t fp, uintptr_t sp, long loops)
{
#ifdef __aarch64__
	__asm__ volatile("mov x9, x29; mov x10, sp; mov x29, %1; mov sp, %2\n"
			 "1: subs %0, %0, #1; b.ne 1b\n"
			 "mov x29, x9; mov sp, x10"
			 : "+&r" (loops) : "r" (fp), "r" (sp) : "x9", "x10", "cc", "memory");
#else
	__asm__ volatile("mov r4, r11; mov r5, sp; mov r11, %1; mov sp, %2\n"
			 "1: subs %0, %0, #1; bne 1b\n"
			 "mov r11, r4; mov sp, r5"
			 : "+&r" (loops) : "r" (fp), "r" (sp) : "r4", "r5", "cc", "memory");
#endif
}

static long long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
	uintptr_t start = (uintptr_t)frames, sp = start;
	long long start_us;

	if (argc != 3)
		return EXIT_FAILURE;
	for (int i = 0; i < DEPTH; i++)
		frames[i] = (struct frame){ (uintptr_t)&frames[i + 1], (uintptr_t)main + 4 };
	if (!strcmp(argv[1], "loop"))
		frames[2].next = start;
	else if (!strcmp(argv[1], "to-kernel"))
		frames[2].next = -(uintptr_t)0x10000;
	else if (!strcmp(argv[1], "in-kernel"))
		start = -(uintptr_t)0x10000;
	else if (!strcmp(argv[1], "nothing"))
		start = 0x1000;
	else if (strcmp(argv[1], "deep") != 0)
		return EXIT_FAILURE;
	start_us = now_us();
	spin_astray(start, start == sp ? sp : start, atol(argv[2]));
	printf("%lld\n", now_us() - start_us);
	return EXIT_SUCCESS;
}
