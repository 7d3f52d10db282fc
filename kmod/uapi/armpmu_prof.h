/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The contract between armpmu_prof.ko and its reader.
 *
 * Every structure has fixed-width fields and no implicit padding, so a 32-bit
 * reader on a 64-bit kernel sees the same layout. Numbers are never reused.
 * An ioctl structure may grow at its end: the module goes by the size in the
 * command, and takes missing fields as zero.
 *
 * A session is: open, INFO, SETUP, mmap, START, then rounds of poll, SYNC and
 * draining, then STOP and a last round. Closing the device undoes everything.
 * A second open fails with EBUSY, unless the session is APMU_RECORD_SHARED or the
 * open is read-only, for WATCHER.
 */
#ifndef _UAPI_ARMPMU_PROF_H
#define _UAPI_ARMPMU_PROF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define APMU_DEVICE_NAME	"armpmu_prof"
#define APMU_MARK_NAME		"armpmu_mark"

#define APMU_MAX_CPUS		64
#define APMU_MAX_COUNTERS	8
#define APMU_MAX_TALLIES	32
#define APMU_MAX_TARGETS	16
#define APMU_MAX_WATCHED	32
#define APMU_MAX_WORKERS	64
#define APMU_MAX_POINTS		32
#define APMU_MAX_KPROBES	64
#define APMU_MAX_SYSCALLS	512
#define APMU_MAX_FRAMES		64
#define APMU_MAX_STACK_COPY	16384
#define APMU_COMM_LEN		16
#define APMU_MAX_RING_BYTES	(256 << 20)
#define APMU_MIN_PROBE_NS	20000
#define APMU_PROBE_BUDGET	6	/* its period grows to this many times its cost */

/*
 * Records
 *
 * A record is a head and @words 8-byte words. Its time, on CLOCK_MONOTONIC, is
 * that of the record before it in the same ring plus @delta_ns.
 */
struct apmu_rec {
	__u8 type;
	__u8 words;
	__u16 arg;
	__u32 delta_ns;
};

/* Types from here up belong to the event before them, and have no delta. */
#define APMU_REC_ATTACHED	0x80

enum apmu_rec_type {
	APMU_REC_WRAP		= 1,	/* go on at the start of the ring */
	APMU_REC_TIME		= 2,
	APMU_REC_LOST		= 3,
	APMU_REC_TASK		= 4,
	APMU_REC_SAMPLE		= 5,
	APMU_REC_IRQ_ENTRY	= 6,	/* head only; arg is the IRQ */
	APMU_REC_IRQ_EXIT	= 7,	/* head only; arg is the IRQ */
	APMU_REC_SWITCH		= 8,
	APMU_REC_RUNNING	= 9,
	APMU_REC_SOFTIRQ_ENTRY	= 10,	/* head only; arg is the vector */
	APMU_REC_SOFTIRQ_EXIT	= 11,	/* head only; arg is the vector */
	APMU_REC_THREAD_WAKE	= 12,
	APMU_REC_THREAD_START	= 13,
	APMU_REC_THREAD_END	= 14,
	APMU_REC_WAKE		= 15,
	APMU_REC_TIMER_DUE	= 16,
	APMU_REC_TASK_STATE	= 17,
	APMU_REC_LOCK_WAIT	= 18,
	APMU_REC_LONG_WAIT	= 19,
	APMU_REC_SLEEP		= 20,
	APMU_REC_MIGRATE	= 21,
	APMU_REC_RECLAIM	= 22,
	APMU_REC_LABEL		= 23,
	APMU_REC_HIT		= 24,
	APMU_REC_RETURN		= 25,
	APMU_REC_SYSCALL_ENTRY	= 26,
	APMU_REC_SYSCALL_EXIT	= 27,
	APMU_REC_WAIT_BEGIN	= 28,
	APMU_REC_WAIT_END	= 29,
	APMU_REC_WAIT_WAKE	= 30,	/* as WAKE, but by a task and never an IRQ */
	APMU_REC_SOFTIRQ_RAISE	= 31,	/* head only; arg is the vector */
	APMU_REC_WORK_QUEUE	= 32,
	APMU_REC_WORK_START	= 33,
	APMU_REC_WORK_END	= 34,
	APMU_REC_JOBS		= 35,
	APMU_REC_MISSED_WAIT	= 36,
	APMU_REC_SOFTIRQ_SERVED	= 37,	/* as RAISE: one that was found pending has been run since */

	APMU_REC_STACK		= APMU_REC_ATTACHED,
	APMU_REC_COUNTS		= APMU_REC_ATTACHED + 1,
	APMU_REC_USER_REGS	= APMU_REC_ATTACHED + 2,
	APMU_REC_USER_BYTES	= APMU_REC_ATTACHED + 3,
};

/*
 * A "task" field packs a thread ID, in the first PID namespace, with the
 * kernel's priority: -1 deadline, 0 to 99 real-time, 100 to 139 normal.
 */
#define APMU_TASK(tid, prio)	((__u32)(tid) | (__u32)((prio) + 1) << 24)
#define APMU_TASK_TID(task)	((task) & 0xffffff)
#define APMU_TASK_PRIO(task)	((int)((task) >> 24) - 1)

/* In the order of the kernel's letters, "RSDTtXZPI". */
enum apmu_state {
	APMU_STATE_RUNNABLE,
	APMU_STATE_SLEEPING,
	APMU_STATE_BLOCKED,
	APMU_STATE_STOPPED,
	APMU_STATE_TRACED,
	APMU_STATE_DEAD,
	APMU_STATE_ZOMBIE,
	APMU_STATE_PARKED,
	APMU_STATE_IDLE,
};

#define APMU_STATE_MASK		0x000f

/* Sets the ring's time. It comes first, and after a gap too long for a delta. */
struct apmu_rec_time {
	struct apmu_rec head;
	__u64 time_ns;
};

enum apmu_loss {
	APMU_LOSS_SAMPLES,
	APMU_LOSS_IRQS,			/* entries and exits */
	APMU_LOSS_SWITCHES,
	APMU_LOSS_OTHER,
	APMU_NR_LOSSES
};

/* Events dropped since the record before this one, for want of room. */
struct apmu_rec_lost {
	struct apmu_rec head;
	__u32 events[APMU_NR_LOSSES];
};

#define APMU_TASK_KTHREAD	0x0001
#define APMU_TASK_NEW		0x0002	/* created after the session started */
#define APMU_TASK_COMPAT	0x0004	/* 32-bit, on a 64-bit kernel */
#define APMU_TASK_TARGET	0x0008	/* passes the session's task filter */

#define APMU_TASK_SLOTS		128

/*
 * Names a task before a ring first mentions it, when its name changes, and
 * again after each APMU_SYNC_REFRESH. A ring also names it again once it has
 * named another whose TID is the same modulo APMU_TASK_SLOTS. arg: APMU_TASK_*.
 */
struct apmu_rec_task {
	struct apmu_rec head;
	__u32 tid;
	__u32 pid;
	char comm[APMU_COMM_LEN];
};

#define APMU_SAMPLE_COUNTER	0x000f	/* index into apmu_config.counters */
#define APMU_SAMPLE_PROBE	0x000f	/* in its place: the latency probe */
#define APMU_SAMPLE_HELD_IRQ	0x000c	/* likewise: no counter, but an IRQ that was held off */
#define APMU_SAMPLE_USER	0x0010
#define APMU_SAMPLE_HARDIRQ	0x0020	/* these three describe the code hit */
#define APMU_SAMPLE_SOFTIRQ	0x0040
#define APMU_SAMPLE_NO_PREEMPT	0x0080
#define APMU_SAMPLE_RESCHED	0x0100	/* the scheduler wants the CPU back */
#define APMU_SAMPLE_NMI		0x0200
#define APMU_SAMPLE_MASKED	0x0400	/* an NMI hit code with IRQs off */
#define APMU_SAMPLE_THROTTLED	0x0800	/* the period is longer than was asked */
#define APMU_SAMPLE_BYSTANDER	0x1000	/* not a target: kept to explain a delay */
#define APMU_SAMPLE_BH_OFF	0x2000	/* bottom halves were disabled */
#define APMU_SAMPLE_UNSEEN_IRQ	0x4000	/* the interrupt before this one was not hooked */
#define APMU_SAMPLE_NO_UNMASK	0x8000	/* the kernel code hit had not just unmasked IRQs */

/*
 * @weight and @late are in the counter's events; for the probe and for a
 * timer, in nanoseconds. For a held IRQ, @weight is the time since the CPU's last
 * record, and @late is that less a sampling period. arg: APMU_SAMPLE_*.
 */
struct apmu_rec_sample {
	struct apmu_rec head;
	__u32 task;
	__u32 space;		/* see struct apmu_map; 0 for a kernel PC */
	__u64 pc;
	__u32 weight;		/* since the last sample, @late included */
	__u32 late;		/* between the overflow and its interrupt */
};

#define APMU_SWITCH_PREEMPTED	0x0010

/* arg: the enum apmu_state that @prev is left in, and APMU_SWITCH_*. */
struct apmu_rec_switch {
	struct apmu_rec head;
	__u32 prev;
	__u32 next;
};

#define APMU_RUNTIME_NS		1024

/*
 * Where switches are inferred: a hook found another task on the CPU than the
 * hook before it, @window_ns earlier, or the same task after it had been away.
 * The switch lies in that window. The run times are the scheduler's own, and wrap.
 * That of @task stands as of its arrival, or of its last wake-up of another since.
 */
struct apmu_rec_running {
	struct apmu_rec head;
	__u32 task;
	__u32 switches;		/* times that it has left a CPU, in its life */
	__u32 window_ns;	/* saturates */
	__u32 sleeps;		/* the voluntary ones among @switches */
	__u32 runtime;		/* in units of APMU_RUNTIME_NS */
	__u32 prev_runtime;	/* of the task found before; 0 if it is gone, or is idle */
};

/*
 * THREAD_WAKE: the handler, which may itself have been forced into a thread, has asked
 * for its thread. THREAD_START and THREAD_END: the thread's function begins and
 * returns. arg: the IRQ.
 */
struct apmu_rec_thread {
	struct apmu_rec head;
	__u32 task;
	__u32 sleeps;		/* the thread's voluntary switches so far */
};

/* The running context woke @task. Needs tracepoints. arg: its last CPU. */
struct apmu_rec_wake {
	struct apmu_rec head;
	__u32 task;
	__u32 waker;		/* the task on this CPU, even under an IRQ */
};

/* At a timer interrupt, or as a timer wakes it: @task's sleep was due to end @late_ns ago. It may be said again. */
struct apmu_rec_timer_due {
	struct apmu_rec head;
	__u32 task;
	__u32 late_ns;		/* saturates */
};

struct apmu_job {
	__u32 took_ns;		/* from its timer's due time until it slept again */
	__u32 ran_ns;
};

/*
 * In place of all the records of routine jobs. In each, the watched @task was woken by its
 * timer, woke nobody as far as can be seen, and went back to the sleep that it was in. All but
 * the last, which ended @left_ns ago, had the CPU for under a sixteenth of the time.
 */
struct apmu_rec_jobs {
	struct apmu_rec head;
	__u32 task;
	__u32 left_ns;
	struct apmu_job jobs[];
};

#define APMU_STATE_ON_CPU	0x0010
#define APMU_STATE_EARLIER	0x0020	/* it was so before the present handler ran */
#define APMU_STATE_SOFTIRQ	0x0040	/* in the window, softirqs ran that can wake a task */
#define APMU_STATE_WORKER	0x0080	/* see struct apmu_watch */
#define APMU_STATE_DROPPED	0x0100	/* no look: it is no longer watched */

/*
 * A look at a watched task or a busy IRQ thread found it changed since the
 * look @window_ns before. arg: enum apmu_state and APMU_STATE_*. A look tells
 * first of those that were awake, then of the others as they began to run. The
 * fields from @ran_ns on are the scheduler's own account, which may bill a task
 * for its wait; they are held to the window. It ends early if the rest is zero.
 */
struct apmu_rec_task_state {
	struct apmu_rec head;
	__u32 task;
	__u32 switches;
	__u32 window_ns;	/* saturates */
	__u16 cpu;
	__u16 sleeps;		/* low bits of its voluntary switches */
	__u32 ran_ns;		/* since its record before */
	__u32 left_ns;		/* how long ago it last had the CPU */
	__u32 made_way_ns;	/* between its first run and its last, to those that are told of next */
	__u32 reserved;
};

enum apmu_lock_kind {
	APMU_LOCK_NONE,		/* asleep on something that has no owner */
	APMU_LOCK_MUTEX,
	APMU_LOCK_RWSEM,
	APMU_LOCK_RT_MUTEX,
	APMU_LOCK_SPINLOCK,
	APMU_LOCK_RWLOCK,
	APMU_LOCK_SEMAPHORE,
	APMU_LOCK_PERCPU_RWSEM,
	APMU_LOCK_FUTEX,
};

/*
 * @task was found asleep in the middle of its work. Its stack is attached.
 * arg: enum apmu_lock_kind.
 */
struct apmu_rec_lock_wait {
	struct apmu_rec head;
	__u32 task;
	__u32 holder;		/* with its own priority, not a borrowed one */
	__u64 lock;
	__u16 holder_cpu;
	__u16 holder_state;	/* enum apmu_state and APMU_STATE_ON_CPU */
	__u32 reserved;
};

#define APMU_LONG_THREAD	0x0001	/* it is the thread of @irq */
#define APMU_LONG_WORKING	0x0002	/* that thread has begun its work */
#define APMU_LONG_PREEMPTED	0x0004	/* it was not woken, but lost its CPU */
#define APMU_LONG_EARLIER	0x0008	/* the first look found it so: @wait_ns is too short */
#define APMU_LONG_OVER		0x0010	/* it ended in the last @window_ns */
#define APMU_LONG_ASLEEP	0x0020

/*
 * The module's own measure of a watched task's wait for a CPU, or of an IRQ
 * thread's time from wake-up to the end of its work. It comes once that passes
 * apmu_config.long_wait_ns, again each time that it has grown by about a quarter,
 * and at its end. These records, and the sample and LOCK_WAIT that go with them,
 * may use the last eighth of the ring, so they outlast a reader that is starved.
 * arg: APMU_LONG_*.
 *
 * Many waits use that up too. MISSED_WAIT then stands for a wait that is over, and
 * of which the end or all was lost. It follows a LOST and its rival's name. While
 * there is no room, only the longest of an IRQ thread and the longest of a task are
 * kept. Its APMU_LONG_ASLEEP says that some look found it asleep.
 */
struct apmu_rec_long_wait {
	struct apmu_rec head;
	__u32 task;
	__u32 running;		/* the task on its CPU */
	__u64 wait_ns;
	__u32 irq;
	__u32 window_ns;	/* since the look before; saturates */
	__u32 rival;		/* seen most on its CPU since the record before; or 0 */
	__u32 ago_us;		/* since a MISSED_WAIT ended; saturates */
};

/* The running @task passed a tracepoint or a probe. arg: the point's index. */
struct apmu_rec_hit {
	struct apmu_rec head;
	__u32 task;
	__u32 reserved;
	__u64 caller;		/* a return address in the code that led there, or 0 */
};

/* A probed function returned. arg: the point's index. */
struct apmu_rec_return {
	struct apmu_rec head;
	__u32 task;
	__u32 reserved;
	__u64 duration_ns;
	__s64 value;
};

#define APMU_SYSCALL_NUMBER	0x0fff
#define APMU_SYSCALL_ARM32	0x1000	/* numbered as in the 32-bit EABI */

/* arg, here and in the next: APMU_SYSCALL_*. */
struct apmu_rec_syscall_entry {
	struct apmu_rec head;
	__u32 task;
	__u32 reserved;
	__u64 args[6];
};

struct apmu_rec_syscall_exit {
	struct apmu_rec head;
	__u32 task;
	__u32 reserved;
	__s64 result;
};

#define APMU_WAIT_KIND		0x00ff	/* enum apmu_lock_kind */
#define APMU_WAIT_UNTIL_RUN	0x0100	/* it ends at the switch to @task, not in a WAIT_END */
#define APMU_WAIT_OWN_FRAME	0x0200	/* the futex is at the top of @task's own stack */

/*
 * @task starts to wait; its stack is attached. One wait for a mutex may begin
 * several times. With APMU_LOCK_NONE it is a sleep, which the stack may yet show
 * to be on a lock. arg: APMU_WAIT_*.
 */
struct apmu_rec_wait_begin {
	struct apmu_rec head;
	__u32 task;
	__u32 holder;		/* or 0 */
	__u64 lock;		/* or 0 */
	__u32 operation;	/* these two are a futex call's arguments */
	__u32 value;
};

#define APMU_WAIT_IO		0x0400	/* the scheduler counts it as a wait for I/O */
#define APMU_WAIT_FOUND		0x0800	/* a look has found @task asleep */
#define APMU_NO_SYSCALL		0xffff

/*
 * The running task is about to leave its CPU for a sleep, or another is found in one.
 * Its stacks are attached, for a futex only the user one. @wait has the arguments of
 * its system call besides the first. arg: APMU_WAIT_*.
 */
struct apmu_rec_sleep {
	struct apmu_rec_wait_begin wait;
	__u32 syscall;		/* APMU_SYSCALL_*; stale in a page fault on ARM32 */
	__u32 reserved;
};

/*
 * MIGRATE: @task is moved to the CPU @value. RECLAIM: the running @task begins to
 * free memory for its own allocation if @value is 1, and else ends. WORK_*: the work
 * item @value is queued, or the running @task starts or ends it. A start has the
 * item's function attached, as a stack.
 */
struct apmu_rec_change {
	struct apmu_rec head;
	__u32 task;
	__u32 value;
};

enum apmu_label {
	APMU_LABEL_BEGIN,	/* @task has written a mark: "NAME" or "NAME ID" */
	APMU_LABEL_END,
	APMU_LABEL_DISK,	/* the running context is completing I/O of this disk */
	APMU_LABEL_FILE,	/* @task is bringing this mapped file into the page cache */
	APMU_LABEL_CGROUP,	/* @task is runnable, and this cgroup has used up its quota */
	APMU_LABEL_AWAITED,	/* @task sleeps until this block device has done its I/O */
};

#define APMU_LABEL_LEN		96

/* The record ends with the word that holds the text's zero. arg: enum apmu_label. */
struct apmu_rec_label {
	struct apmu_rec head;
	__u32 task;
	__u32 reserved;
	char text[APMU_LABEL_LEN];
};

struct apmu_rec_wait_end {
	struct apmu_rec head;
	__u32 task;
	__u32 reserved;
	__u64 lock;		/* 0: whatever it slept on */
};

#define APMU_STACK_USER		0x0001
#define APMU_STACK_CUT		0x0002	/* it goes on, or its chain is broken */
#define APMU_STACK_UNWOUND	0x0004	/* by the reader, from a copy: no caller is missing */

/*
 * A frame-pointer walk: the PC, then return addresses, innermost first. @link
 * is the link register, or 0. It is the caller of a function that has no frame
 * of its own, and stale otherwise; only symbols can tell which. An event may
 * have a kernel stack, then a user stack. arg: APMU_STACK_*.
 */
struct apmu_rec_stack {
	struct apmu_rec head;
	__u32 task;		/* whose stack it is */
	__u32 space;
	__u64 link;
	__u64 frames[];
};

/*
 * Free-running counters of the CPU; only differences mean anything. On a sample of the
 * latency probe they are as of the start of its weight, whose interrupt left no record,
 * and @instructions may be 0.
 */
struct apmu_rec_counts {
	struct apmu_rec head;
	__u32 cycles;
	__u32 instructions;
};

/*
 * With a sample's stack, up to this much of a 32-bit task's is copied even if no copies were
 * asked for, unless the ring is three quarters full.
 */
#define APMU_32BIT_STACK_COPY 8192

/* x0 to x30, sp and pc; with APMU_TASK_COMPAT in arg, r0 to r15, the last odd in Thumb code. */
struct apmu_rec_user_regs {
	struct apmu_rec head;
	__u64 regs[];
};

/* A piece of the user stack; the pieces follow on from the stack pointer, rounded down to 8. */
struct apmu_rec_user_bytes {
	struct apmu_rec head;
	__u8 bytes[];
};

/*
 * Rings
 *
 * Ring N is mapped at offset N * APMU_RING_STRIDE(): this page, then the
 * data. Indices count bytes and wrap at 2^32. An event and its attachments are
 * contiguous and published together. The reader acquires @head and releases
 * @tail. A CPU has another ring if it can take NMIs, and another for points,
 * system calls and locks.
 */
struct apmu_ring_page {
	__u32 head;
	__u32 cpu;
	__u32 reserved[30];
	__u32 tail;
};

/* An offset decides the colour of a mapping, which in an aliasing cache must be the kernel's. */
#define APMU_RING_STRIDE(page_bytes, ring_bytes) (((page_bytes) + (ring_bytes) + 0xffff) & ~0xffffU)

/* Sessions */

enum apmu_source {
	APMU_SOURCE_NONE,
	APMU_SOURCE_PMU,
	APMU_SOURCE_PERF,
	APMU_SOURCE_TIMER,
	APMU_SOURCE_TRACEPOINT,
	APMU_SOURCE_WRAP,
	APMU_SOURCE_NOTIFIER,
	APMU_SOURCE_INFERRED,
};

/* Why samples do not come from the PMU's registers directly. */
enum apmu_reason {
	APMU_REASON_NONE,
	APMU_REASON_NO_PMU,
	APMU_REASON_NO_NODE,		/* nothing in the device tree */
	APMU_REASON_NO_IRQ,		/* a CPU has no usable interrupt */
	APMU_REASON_KERNEL_DRIVER,	/* the kernel's driver has the PMU */
	APMU_REASON_NOT_COUNTING,
	APMU_REASON_IRQ_SILENT,		/* a forced overflow raised nothing */
	APMU_REASON_PARAMETER,		/* a module parameter chose otherwise */
	APMU_REASON_PERF_REFUSED,
	APMU_REASON_IRQ_SHARED,		/* several CPUs have one line */
	APMU_REASON_IRQ_BUSY,		/* the line is another driver's */
	APMU_REASON_IRQ_STUCK,		/* the line never drops */
};

#define APMU_KERNEL_PERF	(1 << 0)
#define APMU_KERNEL_TRACEPOINTS	(1 << 1)
#define APMU_KERNEL_KPROBES	(1 << 2)
#define APMU_KERNEL_KALLSYMS	(1 << 3)
#define APMU_KERNEL_HRTIMERS	(1 << 4)
#define APMU_KERNEL_PREEMPT	(1 << 5)
#define APMU_KERNEL_RT		(1 << 6)
#define APMU_KERNEL_NMI		(1 << 7)
#define APMU_KERNEL_64BIT	(1 << 8)
#define APMU_KERNEL_NO_OWNERS	(1 << 9)	/* a mutex does not name its holder */
#define APMU_KERNEL_NO_IPIS	(1 << 10)	/* those between CPUs pass no hook */
#define APMU_KERNEL_OLD_RWSEMS	(1 << 11)	/* an rwsem does not name its readers */
#define APMU_KERNEL_NO_IDLE	(1 << 12)	/* an idle kworker sleeps as a busy one may */

struct apmu_info {
	__u64 features;		/* the APMU_RECORD_* bits that are understood */
	__u64 online_cpus;
	__u64 anchor;		/* the address of schedule(), to undo KASLR */
	__u32 kernel;		/* APMU_KERNEL_* */
	__u32 tick_hz;
};

/* Later versions are numbered as in ID_AA64DFR0_EL1. */
#define APMU_PMU_V3		1
#define APMU_PMU_V2		0x100	/* ARMv7 */
#define APMU_PMU_ARM11		0x101

/* Found by SETUP: cycles count and no other event does, as in the Secure state of ARMv7. */
#define APMU_CPU_EVENTS_DEAD	(1 << 0)

struct apmu_cpu_info {
	__u32 cpu;		/* in */
	__u32 midr;
	__u32 pmu_version;	/* 0: no PMU */
	__u32 nr_counters;	/* besides the cycle counter */
	__u64 common_events;	/* PMCEID: bit N is event N */
	__u32 cycles_khz;	/* measured by SETUP; 0 if unknown */
	__u32 flags;		/* APMU_CPU_* */
};

/*
 * What a core does, by trial. HABITS comes between SETUP and START, and takes up to
 * a tenth of a second. The counts are 0 if the session has no counters.
 */
struct apmu_habits {
	__u32 cpu;		/* in */
	__u32 spin_khz;		/* the cycle counter's rate in a busy loop */
	__u32 delay_khz;	/* in udelay() */
	__u32 sleep_khz;	/* the lowest in a sleep, in which others may run */
	__u32 instructions;	/* counted, of @executed */
	__u32 executed;
	__u32 unmasks;		/* with a timer's interrupt waiting; 0 if timers are coarse */
	__u32 prompt_unmasks;	/* those of them after which it came at once */
};

#define APMU_EVENT_INSTRUCTIONS	0x08
#define APMU_EVENT_CYCLES	0x11
#define APMU_EVENT_CPU_CLOCK	0x10000	/* a timer; counts nanoseconds */

/* The reader's numbers for other software events. The module takes none of them. */
#define APMU_EVENT_TASK_CLOCK	0x10001
#define APMU_EVENT_SWITCHES	0x10002
#define APMU_EVENT_MIGRATIONS	0x10003
#define APMU_EVENT_FAULTS	0x10004
#define APMU_EVENT_MINOR_FAULTS	0x10005
#define APMU_EVENT_MAJOR_FAULTS	0x10006

#define APMU_COUNT_NO_USER	(1 << 0)
#define APMU_COUNT_NO_KERNEL	(1 << 1)

/* Exactly one of @period and @frequency is set. */
struct apmu_counter {
	__u64 cpus;		/* 0: all of the session's */
	__u32 event;		/* a PMU event number, or APMU_EVENT_CPU_CLOCK */
	__u32 flags;		/* APMU_COUNT_* */
	__u32 period;
	__u32 frequency;
};

#define APMU_TARGET_THREAD	(1 << 0)	/* that thread alone */

/* A process, with its threads and the children that it starts from now on. */
struct apmu_target {
	__u32 id;
	__u32 flags;
};

#define APMU_RECORD_IRQ_ENTRY	(1ULL << 0)
#define APMU_RECORD_IRQ_EXIT	(1ULL << 1)
#define APMU_RECORD_SWITCH	(1ULL << 2)
#define APMU_RECORD_THREADS	(1ULL << 3)	/* IRQ threads, and their waits */
#define APMU_RECORD_SOFTIRQ	(1ULL << 4)	/* where there are tracepoints */
#define APMU_RECORD_WAKE	(1ULL << 5)	/* where there are tracepoints */
#define APMU_RECORD_SAMPLE_STACK (1ULL << 6)
#define APMU_RECORD_IRQ_STACK	(1ULL << 7)
#define APMU_RECORD_SWITCH_STACK (1ULL << 8)
#define APMU_RECORD_COUNTS	(1ULL << 9)	/* on IRQ and thread events */
#define APMU_RECORD_DEEP_IDLE	(1ULL << 10)	/* the probe backs off in idle */
#define APMU_RECORD_TALLY	(1ULL << 11)	/* unless the kernel's driver has the PMU */
#define APMU_RECORD_SIGHTINGS	(1ULL << 12)	/* look for switches, if they are inferred */
#define APMU_RECORD_WAITS	(1ULL << 13)	/* sleeps and queues; needs APMU_RECORD_WAKE */
#define APMU_RECORD_MARKS	(1ULL << 14)
#define APMU_RECORD_LOOKS	(1ULL << 15)	/* out: looks stand in for APMU_RECORD_WAITS */
#define APMU_RECORD_POINTS	(1ULL << 16)	/* see struct apmu_point */
#define APMU_RECORD_POINT_STACK	(1ULL << 17)	/* on hits and system calls */
#define APMU_RECORD_SYSCALLS	(1ULL << 18)	/* see struct apmu_syscalls */
#define APMU_RECORD_LOCKS	(1ULL << 19)	/* waits; ask for switches too */
#define APMU_RECORD_CONTENTION	(1ULL << 20)	/* by their own tracepoints, if any */
#define APMU_RECORD_LOCK_POLL	(1ULL << 21)	/* by polling, if nothing else will do */

/*
 * While such a session runs, one more reader may tap it, by the same calls. It gets copies
 * of the records that it asks for, and samples of its own; its SETUP fails with EBUSY if it
 * asks for more. A shared session has a probe and no counters. Out: shared, or a tap.
 */
#define APMU_RECORD_SHARED	(1ULL << 22)

/* With a probe: leave out the timer interrupts that tell nothing, and see struct apmu_rec_jobs. */
#define APMU_RECORD_SUMMARIES	(1ULL << 23)

/*
 * SETUP fails with EINVAL for a malformed request, ENOENT for a PMU event on a
 * board that can only offer the timer (cycles fall back to it), ENOSPC for more
 * events than counters, ESRCH for a target that does not exist, and ENOMEM.
 * The fields marked "out" are filled in even then, as far as they are known.
 */
struct apmu_config {
	__u64 record;		/* APMU_RECORD_*; out: those in force */
	__u64 cpus;		/* 0: all; out: those in force */
	__u32 ring_bytes;	/* a power of two, at least a page */
	__u32 probe_ns;		/* the latency probe's period; 0: none */
	__u32 max_frames;	/* of each stack; 0: APMU_MAX_FRAMES */
	__u32 stack_copy_bytes;	/* user stack to copy with a sample's stack */
	__u32 nr_counters;
	__u32 nr_targets;	/* 0: all tasks. Only samples are filtered. */
	struct apmu_counter counters[APMU_MAX_COUNTERS];
	struct apmu_target targets[APMU_MAX_TARGETS];

	__u32 nr_rings;		/* out */
	__u8 sample_source;	/* out: enum apmu_source, as are the next three */
	__u8 irq_source;
	__u8 switch_source;
	__u8 probe_source;	/* the timer; else its unit is cycles */
	__u32 sample_reason;	/* out: enum apmu_reason */
	__u32 reserved;

	__u64 long_wait_ns;	/* see struct apmu_rec_long_wait; 0: none */
};

/* Name tasks and maps afresh, so that the reader may forget the old ones. */
#define APMU_SYNC_REFRESH	(1 << 0)
#define APMU_SYNC_UNSAVED	(1 << 1)	/* the reader cannot write its file */
#define APMU_SYNC_STOPPED	(1 << 2)	/* out: the tap ended at @horizon_ns */

/*
 * When a module's code is about to be freed, @module_seq moves on and poll()
 * wakes. The kernel waits a moment for the reader to drain up to @horizon_ns,
 * look up its symbols, and pass that number back in @module_ack.
 */
struct apmu_sync {
	__u32 flags;		/* APMU_SYNC_* */
	__u32 module_ack;	/* in */
	__u64 horizon_ns;	/* the rings hold every event up to this time */
	__u32 module_seq;
	__u32 maps_lost;	/* address spaces that could not be looked at */
	__u32 irqs_unseen;	/* taken by new IRQs before they were wrapped */
	__u32 lines_stuck;	/* PMU interrupts shut off, each ending a CPU's samples */
	__u32 poller;		/* the thread behind APMU_RECORD_LOCK_POLL, or 0 */
	__u32 poller_late_ms;	/* for which it was kept from looking, in all */
	__u32 probe_cost_ns;	/* of one expiry, on the slowest CPU; 0 until it is known */
	__u32 reserved;
};

/* The reader of the shared session; ESRCH if none runs. */
struct apmu_watcher {
	__u32 pid;
	__u32 flags;		/* of its last SYNC */
	__u64 started_ns;
	__u64 synced_ns;
};

#define APMU_MAP_FILE		(1 << 0)
#define APMU_MAP_DELETED	(1 << 1)
#define APMU_MAP_VDSO		(1 << 2)
#define APMU_MAP_COMPAT		(1 << 3)	/* of a 32-bit process */

/*
 * An executable mapping, in force from @time_ns. @space tells one address
 * space from another, across exec and PID reuse. Before a ring carries a user
 * address, all such mappings of its space are queued, and again when they
 * change. NEXT_MAP fails with EAGAIN once the queue is empty; SYNC completes it
 * up to the horizon. OPEN_MAP returns a descriptor for the file of the map last
 * taken, even if that file has been deleted.
 */
struct apmu_map {
	__u64 time_ns;
	__u64 start;
	__u64 end;
	__u64 offset;
	__u64 inode;
	__u64 size;
	__u64 mtime_ns;
	__u32 device;
	__u32 space;
	__u32 pid;
	__u32 flags;		/* APMU_MAP_* */
	char path[1024];
};

/* The function around @address, by the kernel's own table; ENOENT if none. */
struct apmu_symbol {
	__u64 address;		/* in */
	__u64 start;
	__u64 size;
	char name[256];
	char module[64];	/* empty for the kernel proper */
};

#define APMU_IRQ_PER_CPU	(1 << 0)
#define APMU_IRQ_IPI		(1 << 1)
#define APMU_IRQ_THREADED	(1 << 2)
#define APMU_IRQ_TIMER		(1 << 3)
#define APMU_IRQ_OURS		(1 << 4)	/* the PMU's overflow, or the probe's own timer */
#define APMU_IRQ_CHAINED	(1 << 5)	/* it only passes others on; named by its handler */

/* The first requested IRQ numbered @irq or higher; ENOENT past the last. */
struct apmu_irq_info {
	__u32 irq;		/* in and out */
	__u32 flags;		/* APMU_IRQ_* */
	__u64 hwirq;
	__u64 affinity;
	__u32 thread;		/* a task field, or 0 */
	__u32 reserved;
	char chip[32];
	char name[96];		/* of its handlers, joined with ", " */
	char handler[64];	/* if there is only one: "function", or "function [module]" */
};

/*
 * Tasks whose waits are followed. It replaces the list before. @workers are the kernel's
 * threads that devices hand work to; one is followed only from a device's interrupt
 * until it is idle again, and only with APMU_RECORD_LOOKS.
 */
struct apmu_watch {
	__u32 nr_tids;
	__u32 nr_workers;
	__u32 tids[APMU_MAX_WATCHED];
	__u32 workers[APMU_MAX_WORKERS];
};

struct apmu_thread {
	__u32 tid, pid;		/* in the caller's namespace */
	__s32 prio;
	__u32 flags;		/* APMU_TASK_KTHREAD */
	__u64 sleeps;
	char comm[APMU_COMM_LEN];
};

/* The threads that are alive, in the order of their processes' birth. It needs no session. */
struct apmu_threads {
	__u64 address;		/* of @room struct apmu_thread */
	__u32 room;
	__u32 count;		/* out: of all, though there was no room for some */
};

/*
 * PMU events to count, for the targets or else for all tasks; their rates are
 * ignored. COUNT comes between SETUP and START, and needs APMU_RECORD_TALLY.
 * Events take turns where there are too few counters.
 */
struct apmu_count {
	__u32 nr_events;
	__u32 reserved;
	struct apmu_counter events[APMU_MAX_TALLIES];
};

enum apmu_usage {
	APMU_USAGE_RUN_NS,
	APMU_USAGE_SWITCHES,
	APMU_USAGE_MIGRATIONS,
	APMU_USAGE_MINOR_FAULTS,
	APMU_USAGE_MAJOR_FAULTS,
	APMU_NR_USAGES
};

#define APMU_TALLY_SWEEP	(1 << 0)	/* in: first bring all of @usage up to date */
#define APMU_TALLY_UNTRACKED	(1 << 1)	/* out: too many tasks between two sweeps */

struct apmu_tally_event {
	__u64 value;
	__u64 running_ns;	/* the part of @enabled_ns in which it had a counter */
};

/* One CPU's running totals. */
struct apmu_tally {
	__u32 cpu;		/* in */
	__u32 flags;		/* APMU_TALLY_* */
	__u32 switch_source;	/* enum apmu_source */
	__u32 reserved;
	__u64 enabled_ns;
	__u64 usage[APMU_NR_USAGES];
	struct apmu_tally_event events[APMU_MAX_TALLIES];
};

enum apmu_abi {
	APMU_ABI_ARM64,
	APMU_ABI_ARM32,
	APMU_NR_ABIS
};

enum apmu_point_kind {
	APMU_POINT_TRACEPOINT,
	APMU_POINT_KPROBE,
	APMU_POINT_SYSCALL_ENTRY,
	APMU_POINT_SYSCALL_EXIT,
};

/*
 * Between SETUP and START, adds a point to the session; they count from 0. It
 * fails with EOPNOTSUPP if the kernel lacks the means, ENOEXEC under control-flow
 * integrity, ENOENT for an unknown name, ESTALE if a probe's function has gone,
 * and ENOSPC.
 */
struct apmu_point {
	__u32 kind;
	__u16 syscalls[APMU_NR_ABIS];	/* the call's number in each */
	char name[96];			/* of the probe, or the tracepoint less its subsystem */
};

enum apmu_kprobe_action {
	APMU_KPROBE_ADD,
	APMU_KPROBE_DELETE,
	APMU_KPROBE_NEXT,	/* the first at @index or above */
};

#define APMU_KPROBE_RETURN	(1 << 0)

/*
 * Probes are defined outside any session. This fails with EOPNOTSUPP if the
 * kernel lacks the means, ENOENT for an unknown probe or function, EPERM for a
 * function that is not safe to probe, EEXIST and ENOSPC.
 */
struct apmu_kprobe {
	__u32 action;
	__u32 index;
	__u32 flags;		/* APMU_KPROBE_* */
	__u32 reserved;
	char name[96];
	char function[128];	/* or MODULE:FUNCTION */
};

/* Between SETUP and START, chooses the calls to record: bit N is number N. */
struct apmu_syscalls {
	__u64 numbers[APMU_NR_ABIS][APMU_MAX_SYSCALLS / 64];
};

enum apmu_line_kind {
	APMU_LINE_NONE,
	APMU_LINE_PPI,
	APMU_LINE_SPI,
	APMU_LINE_LOCAL,	/* not of a GIC; each core has its own */
	APMU_LINE_OTHER,	/* not of a GIC */
};

/* An interrupt, numbered as in the device tree. */
struct apmu_line {
	__u32 kind;
	__u32 number;
};

/* Fill in @seen. It fails with EBUSY once a session is set up. */
#define APMU_WIRING_SEARCH	(1 << 0)

/* The overflow interrupt of one CPU. */
struct apmu_wiring {
	__u32 cpu;		/* in */
	__u32 flags;		/* in: APMU_WIRING_* */
	struct apmu_line said;	/* by the device tree or the irq parameter */
	struct apmu_line seen;	/* left pending in the GIC by a forced overflow */
};

#define APMU_IOC_MAGIC		0xa7
#define APMU_IOC_INFO		_IOR(APMU_IOC_MAGIC, 1, struct apmu_info)
#define APMU_IOC_CPU		_IOWR(APMU_IOC_MAGIC, 2, struct apmu_cpu_info)
#define APMU_IOC_SETUP		_IOWR(APMU_IOC_MAGIC, 3, struct apmu_config)
#define APMU_IOC_START		_IO(APMU_IOC_MAGIC, 4)
#define APMU_IOC_STOP		_IO(APMU_IOC_MAGIC, 5)
#define APMU_IOC_SYNC		_IOWR(APMU_IOC_MAGIC, 6, struct apmu_sync)
#define APMU_IOC_NEXT_MAP	_IOR(APMU_IOC_MAGIC, 7, struct apmu_map)
#define APMU_IOC_OPEN_MAP	_IO(APMU_IOC_MAGIC, 8)
#define APMU_IOC_SYMBOL		_IOWR(APMU_IOC_MAGIC, 9, struct apmu_symbol)
#define APMU_IOC_IRQ		_IOWR(APMU_IOC_MAGIC, 10, struct apmu_irq_info)
#define APMU_IOC_WATCH		_IOW(APMU_IOC_MAGIC, 11, struct apmu_watch)
#define APMU_IOC_COUNT		_IOW(APMU_IOC_MAGIC, 12, struct apmu_count)
#define APMU_IOC_TALLY		_IOWR(APMU_IOC_MAGIC, 13, struct apmu_tally)
#define APMU_IOC_POINT		_IOW(APMU_IOC_MAGIC, 14, struct apmu_point)
#define APMU_IOC_KPROBE		_IOWR(APMU_IOC_MAGIC, 15, struct apmu_kprobe)
#define APMU_IOC_SYSCALLS	_IOW(APMU_IOC_MAGIC, 16, struct apmu_syscalls)
#define APMU_IOC_HABITS		_IOWR(APMU_IOC_MAGIC, 17, struct apmu_habits)
#define APMU_IOC_WIRING		_IOWR(APMU_IOC_MAGIC, 20, struct apmu_wiring)
#define APMU_IOC_WATCHER	_IOR(APMU_IOC_MAGIC, 21, struct apmu_watcher)
#define APMU_IOC_THREADS	_IOWR(APMU_IOC_MAGIC, 22, struct apmu_threads)

/* As poll(), for about as many milliseconds as the argument itself says. It queues no hrtimer. */
#define APMU_IOC_WAIT		_IO(APMU_IOC_MAGIC, 23)

#endif
