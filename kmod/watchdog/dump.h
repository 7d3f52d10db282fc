/* SPDX-License-Identifier: GPL-2.0 */
/* Printing the state of a CPU that has hung. Context: IRQs off, or an NMI. */
#ifndef APMU_DUMP_H
#define APMU_DUMP_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#define APMU_DUMP_FRAMES 24

struct apmu_dump {
	unsigned int cpu;
	bool masked;		/* it takes no interrupts */
	u64 now_ns;
};

/* A CPU as an interrupt of its own found it. */
struct apmu_snapshot {
	struct pt_regs regs;
	unsigned int depth;
	u64 frames[APMU_DUMP_FRAMES];
};

struct apmu_dump_word {
	char text[4 * TASK_COMM_LEN + 12];
};

__printf(2, 3) void apmu_dump_line(struct apmu_dump *dump, const char *format, ...);

/* "12.345 ms ago", right-aligned; and "comm:tid", with any control code escaped. */
struct apmu_dump_word apmu_dump_age(const struct apmu_dump *dump, u64 time_ns);
struct apmu_dump_word apmu_dump_task(const char *comm, pid_t tid);

/* The first line: the CPU, what is wrong with it and for how long, and its task. */
void apmu_dump_headline(struct apmu_dump *dump, unsigned int stuck_ms);

void apmu_snapshot_take(struct apmu_snapshot *snapshot, struct pt_regs *regs);
void apmu_snapshot_print(struct apmu_dump *dump, struct apmu_snapshot *snapshot);

#endif
