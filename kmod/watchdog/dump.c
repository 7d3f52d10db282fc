// SPDX-License-Identifier: GPL-2.0
#include <linux/console.h>
#include <linux/hardirq.h>
#include <linux/math64.h>

#include "base/regs.h"
#include "compat/compat.h"
#include "context/stack.h"
#include "watchdog/dump.h"

#define LINE_BYTES	192
#define REGS_PER_LINE	3
#define REG_DIGITS	(2 * (int)sizeof(long))

/* A screen or a network needs far too much of the kernel. */
static bool dump_is_serial(const struct console *console)
{
	return READ_ONCE(console->flags) & CON_ENABLED && console->write &&
	       str_has_prefix(console->name, "tty") && strcmp(console->name, "tty");
}

/*
 * In an NMI, printk() leaves the consoles to an interrupt that this CPU will not
 * take. While there is an oops in progress, their drivers wait for no lock.
 */
static void dump_to_consoles(const char *text)
{
	int cookie = console_srcu_read_lock();
	struct console *console;

	oops_in_progress++;
	for_each_console_srcu(console)
		if (dump_is_serial(console))
			console->write(console, text, strlen(text));
	oops_in_progress--;
	console_srcu_read_unlock(cookie);
}

void apmu_dump_line(struct apmu_dump *dump, const char *format, ...)
{
	char text[LINE_BYTES];
	va_list args;
	int length;

	length = scnprintf(text, sizeof(text), KBUILD_MODNAME ": CPU %u: ", dump->cpu);
	va_start(args, format);
	length += vscnprintf(text + length, sizeof(text) - length - 1, format, args);
	va_end(args);
	memcpy(text + length, "\n", sizeof("\n"));
	pr_emerg("%s", text);
	if (in_nmi())
		dump_to_consoles(text);
}

struct apmu_dump_word apmu_dump_age(const struct apmu_dump *dump, u64 time_ns)
{
	u64 age_us = div_u64(max_t(s64, dump->now_ns - time_ns, 0), NSEC_PER_USEC);
	u32 part = do_div(age_us, USEC_PER_MSEC);
	struct apmu_dump_word word;

	snprintf(word.text, sizeof(word.text), "%5llu.%03u ms ago", age_us, part);
	return word;
}

struct apmu_dump_word apmu_dump_task(const char *comm, pid_t tid)
{
	struct apmu_dump_word word;

	snprintf(word.text, sizeof(word.text), "%*pEhp:%d", (int)strnlen(comm, TASK_COMM_LEN), comm,
		 tid);
	return word;
}

/* The runqueues are private, but each task says where it runs. NULL is the idle task. */
static struct task_struct *dump_running_task(unsigned int cpu)
{
	struct task_struct *process, *task;

	if (cpu == smp_processor_id())
		return current;
	for_each_process_thread(process, task)
		if (apmu_task_on_cpu(task) && task_cpu(task) == cpu)
			return task;
	return NULL;
}

void apmu_dump_headline(struct apmu_dump *dump, unsigned int stuck_ms)
{
	struct apmu_dump_word name;
	struct task_struct *task;

	rcu_read_lock();
	task = dump_running_task(dump->cpu);
	name = apmu_dump_task(task ? task->comm : "swapper", task ? task->pid : 0);
	rcu_read_unlock();
	apmu_dump_line(dump, "%s for %u ms, in task %s",
		       dump->masked ? "has taken no interrupts" : "has not scheduled", stuck_ms,
		       name.text);
}

void apmu_snapshot_take(struct apmu_snapshot *snapshot, struct pt_regs *regs)
{
	snapshot->regs = *regs;
	snapshot->depth = user_mode(regs) ? 0 :
			  apmu_stack_list(regs, snapshot->frames, ARRAY_SIZE(snapshot->frames));
}

static void snapshot_print_general(struct apmu_dump *dump, struct pt_regs *regs)
{
	char text[REGS_PER_LINE * (REG_DIGITS + 8)];
	unsigned int i, length = 0;

	for (i = 0; i < APMU_REGS_GENERAL; i++) {
		length += scnprintf(text + length, sizeof(text) - length,
				    "  " APMU_REGS_PREFIX "%-2u %0*lx", i, REG_DIGITS,
				    (unsigned long)regs_get_register(regs, i * sizeof(long)));
		if (i % REGS_PER_LINE == REGS_PER_LINE - 1 || i == APMU_REGS_GENERAL - 1) {
			apmu_dump_line(dump, "%s", text);
			length = 0;
		}
	}
}

void apmu_snapshot_print(struct apmu_dump *dump, struct apmu_snapshot *snapshot)
{
	struct pt_regs *regs = &snapshot->regs;
	unsigned int i;

	apmu_dump_line(dump, "registers:");
	apmu_dump_line(dump, "  pc  %pS", (void *)instruction_pointer(regs));
	apmu_dump_line(dump, "  lr  %pS", (void *)apmu_regs_link(regs));
	apmu_dump_line(dump, "  sp  %0*lx  psr %08lx", REG_DIGITS, kernel_stack_pointer(regs),
		       apmu_regs_status(regs));
	snapshot_print_general(dump, regs);
	apmu_dump_line(dump, "stack:");
	for (i = 0; i < snapshot->depth; i++)
		apmu_dump_line(dump, i ? "  %pB" : "  %pS",
			       (void *)(unsigned long)snapshot->frames[i]);
}
