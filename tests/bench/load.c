// SPDX-License-Identifier: GPL-2.0
/*
 * load KIND AMOUNT: does a fixed amount of work, then writes to /tmp/load how many
 * nanoseconds that took, and the interrupts and switches that the kernel counted.
 *
 *   switches N   N context switches, by round trips through two pipes
 *   irqs N       N interrupts, from bench.ko
 *   spin MS      MS million instructions, 12 frames deep
 *   tree MS      about as many, down 4,096 paths through 64 functions
 *   gateway MS   the same, while a real-time thread wakes 2,375 times a second
 *   deep MS      about as many, deeper in user space and kernel than any stack is kept
 *
 * The work is NOPs, which count as instructions but cost the emulator little.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "marks.h"

#define NOINLINE	__attribute__((noipa))
#define NOPS(count)	({ asm volatile(".rept " #count "\n nop\n .endr"); })
#define MARK(word)	({ asm volatile(".inst %c0" : : "i"(word)); })

/* With the tick, 10,000 IRQ entries, IRQ exits and switches a second. */
#define WAKE_MEAN_NS	421000
#define TREE_PATHS	4096
#define DEEP_FRAMES	80

struct tally {
	long long ns, irqs, switches;
};

static uint32_t random_next(uint32_t *state)
{
	*state = *state * 1664525 + 1013904223;
	return *state >> 8;
}

static void bench_set(const char *name, long value)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/sys/module/bench/parameters/%s", name);
	fd = open(path, O_WRONLY);
	if (fd < 0 || dprintf(fd, "%ld", value) < 0)
		err(1, "%s", path);
	close(fd);
}

static void load_irqs(long count)
{
	bench_set("raise", count);
}

static void load_switches(long count)
{
	int there[2], back[2];
	char byte = 0;

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	if (!fork()) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		_exit(0);
	}
	for (; count > 0; count -= 2)
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			err(1, "round trip");
}

static NOINLINE void spin_below(int calls, long ms)
{
	if (calls)
		spin_below(calls - 1, ms);
	else
		for (long i = ms * 4000; i; i--)
			NOPS(248);
	NOPS(1);
}

/* With its callers and the C library's, the PC and 11 return addresses. */
static void load_spin(long ms)
{
	spin_below(7, ms);
}

typedef void branch_t(uint32_t path, int calls);
static branch_t *branch_at(uint32_t index);

#define BRANCH(n)								\
	static NOINLINE void branch_##n(uint32_t path, int calls)		\
	{									\
		if (calls)							\
			branch_at(random_next(&path) >> 18)(path, calls - 1);	\
		else								\
			for (int i = 0; i < 200; i++)				\
				NOPS(98);					\
		NOPS(1);							\
	}
#define BRANCHES(n) \
	BRANCH(n##0); BRANCH(n##1); BRANCH(n##2); BRANCH(n##3); \
	BRANCH(n##4); BRANCH(n##5); BRANCH(n##6); BRANCH(n##7); \
	static branch_t *const row_##n[] = { \
		branch_##n##0, branch_##n##1, branch_##n##2, branch_##n##3, \
		branch_##n##4, branch_##n##5, branch_##n##6, branch_##n##7, \
	}

BRANCHES(0);
BRANCHES(1);
BRANCHES(2);
BRANCHES(3);
BRANCHES(4);
BRANCHES(5);
BRANCHES(6);
BRANCHES(7);

static branch_t *branch_at(uint32_t index)
{
	static branch_t *const *const rows[] = { row_0, row_1, row_2, row_3,
						 row_4, row_5, row_6, row_7 };

	return rows[index / 8][index % 8];
}

/* As in a real program, a few paths are hot and most are not. */
static void load_tree(long ms)
{
	uint32_t state = 1;

	for (long i = ms * 50; i; i--) {
		uint32_t among = TREE_PATHS >> random_next(&state) % 12;
		uint32_t path = random_next(&state) % among;

		branch_00(path * 2654435761U, 4 + path % 8);
	}
}

static void *gateway_wake(void *unused)
{
	struct sched_param param = { .sched_priority = 50 };
	uint32_t state = 1;

	pthread_setschedparam(pthread_self(), SCHED_FIFO, &param);
	for (;;) {
		long ns = WAKE_MEAN_NS / 2 + random_next(&state) % WAKE_MEAN_NS;

		nanosleep(&(struct timespec){ .tv_nsec = ns }, NULL);
	}
	return unused;
}

static void load_gateway(long ms)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, gateway_wake, NULL))
		errx(1, "cannot start a thread");
	load_tree(ms);
}

/* Each frame is large enough that the largest copy of the stack is filled too. */
static NOINLINE void deep_below(int calls, long ms)
{
	volatile char room[256];

	room[0] = 0;
	if (calls)
		deep_below(calls - 1, ms);
	for (; !calls && ms > 0; ms -= 2) {
		spin_below(0, 1);
		bench_set("dive", DEEP_FRAMES);
	}
	room[1] = room[0];
}

static void load_deep(long ms)
{
	deep_below(DEEP_FRAMES, ms);
}

static const struct {
	const char *name;
	void (*run)(long amount);
} kinds[] = {
	{ "switches", load_switches }, { "irqs", load_irqs }, { "spin", load_spin },
	{ "tree", load_tree }, { "gateway", load_gateway }, { "deep", load_deep }, {}
};

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void tally_read(struct tally *tally)
{
	FILE *file = fopen("/proc/stat", "r");
	char line[4096];

	if (!file)
		err(1, "/proc/stat");
	while (fgets(line, sizeof(line), file)) {
		sscanf(line, "intr %lld", &tally->irqs);
		sscanf(line, "ctxt %lld", &tally->switches);
	}
	fclose(file);
}

int main(int argc, char **argv)
{
	struct tally before = {}, after = {};
	FILE *out;
	int kind = 0;

	while (argc == 3 && kinds[kind].name && strcmp(kinds[kind].name, argv[1]))
		kind++;
	if (argc != 3 || !kinds[kind].name)
		errx(2, "usage: load KIND AMOUNT");
	/* Lets the recorder finish starting. */
	usleep(250000);
	tally_read(&before);
	MARK(MARK_BEGIN);
	before.ns = now_ns();
	kinds[kind].run(atol(argv[2]));
	after.ns = now_ns();
	MARK(MARK_END);
	tally_read(&after);
	out = fopen("/tmp/load", "w");
	if (!out)
		err(1, "/tmp/load");
	fprintf(out, "%lld %lld %lld\n", after.ns - before.ns, after.irqs - before.irqs,
		after.switches - before.switches);
	return fclose(out);
}
