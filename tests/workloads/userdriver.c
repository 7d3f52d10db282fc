// SPDX-License-Identifier: GPL-2.0
/*
 * userdriver work|pointer|edge|touch: maps a device's registers right above the stack
 * that it then runs on. Only 'touch' reads them. With 'pointer' it keeps their address
 * where a frame pointer would be, and with 'edge' an address half a frame before.
 */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define STACK_BYTES	(64 << 10)
#define ROUNDS		10000000UL

static char *registers;
static const char *how;

static __attribute__((noinline)) void poll_ring(void)
{
	for (volatile unsigned long i = 0; i < ROUNDS / 4; i++)
		;
}

static __attribute__((noinline)) void poll_with_pointer(const char *pointer)
{
#ifdef __aarch64__
	unsigned long left = ROUNDS, saved;

	__asm__ volatile("mov %1, x29; mov x29, %2; 1: subs %0, %0, #1; bne 1b; mov x29, %1"
			 : "+r" (left), "=&r" (saved) : "r" (pointer) : "cc");
#else
	(void)pointer;
	poll_ring();
#endif
}

static void drive(void)
{
	if (!strcmp(how, "touch"))
		(void)*(volatile int *)registers;
	else if (!strcmp(how, "work"))
		poll_ring();
	else
		poll_with_pointer(strcmp(how, "edge") ? registers : registers - sizeof(long));
}

int main(int argc, char **argv)
{
	char *stack = mmap(NULL, 2 * STACK_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	ucontext_t back, driver;

	if (argc != 2)
		return 2;
	how = argv[1];
	registers = mmap(stack + STACK_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_FIXED, open("/proc/registers", O_RDWR), 0);
	if (registers == MAP_FAILED)
		err(1, "/proc/registers");
	getcontext(&driver);
	driver.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	driver.uc_link = &back;
	makecontext(&driver, drive, 0);
	return swapcontext(&back, &driver);
}
