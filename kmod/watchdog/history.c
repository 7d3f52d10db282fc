// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "base/tracepoint.h"
#include "context/irq_desc.h"
#include "context/task.h"
#include "watchdog/history.h"

#define DEPTH		6

/* Room for the IRQs of drivers that load later. */
#define SPARE_IRQS	256

struct history_task {
	u64 time_ns;
	unsigned long pc;
	bool user;
	pid_t tid;
	char comm[TASK_COMM_LEN];
};

struct history_tasks {
	unsigned int count;
	struct history_task items[DEPTH];
};

struct history_irq {
	u64 time_ns;
	unsigned int irq;
	unsigned int count;
};

struct history {
	struct history_tasks samples, switches;
	struct history_irq irqs[DEPTH];		/* each a different one, the latest first */
	u64 seen_key;
	unsigned long seen_switches;
	int handling;				/* with tracepoints: an IRQ, or -1 */
	unsigned int counts[];			/* without: of each IRQ, at the last tick */
};

static DEFINE_PER_CPU(struct history *, histories);
static unsigned int nr_counts;
static bool traced;

static struct history_task *history_add_task(struct history_tasks *tasks,
					     const struct task_struct *task, u64 now_ns)
{
	struct history_task *item = &tasks->items[tasks->count++ % DEPTH];

	*item = (struct history_task){ .time_ns = now_ns, .tid = task->pid };
	memcpy(item->comm, task->comm, sizeof(item->comm) - 1);
	return item;
}

static void history_add_irq(struct history *history, unsigned int irq, unsigned int count,
			    u64 now_ns)
{
	struct history_irq *irqs = history->irqs;
	unsigned int i;

	for (i = 0; i < DEPTH - 1 && irqs[i].irq != irq; i++)
		;
	if (irqs[i].irq == irq)
		count += irqs[i].count;
	memmove(irqs + 1, irqs, i * sizeof(*irqs));
	irqs[0] = (struct history_irq){ now_ns, irq, count };
}

static void history_irq_entered(void *data, int irq, struct irqaction *action)
{
	struct history *history = __this_cpu_read(histories);

	if (in_nmi())
		return;
	history->handling = irq;
	history_add_irq(history, irq, 1, apmu_now());
}

static void history_irq_left(void *data, int irq, struct irqaction *action, int ret)
{
	if (!in_nmi())
		__this_cpu_read(histories)->handling = -1;
}

static void history_switched(APMU_PARAMETERS(sched_switch))
{
	history_add_task(&__this_cpu_read(histories)->switches, next, apmu_now());
}

static struct apmu_tracepoint history_tracepoints[] = {
	APMU_HOOK(irq_handler_entry, history_irq_entered, 0),
	APMU_HOOK(irq_handler_exit, history_irq_left, 0),
	APMU_HOOK(sched_switch, history_switched, 0),
	{}
};

/* How often @cpu has taken @irq. Context: RCU, or IRQs off. */
static unsigned int history_count(unsigned int irq, unsigned int cpu)
{
	struct irq_desc *desc = apmu_desc_find(irq);

	return desc && desc->kstat_irqs ? apmu_desc_count(desc, cpu) : 0;
}

static unsigned int history_nr_irqs(void)
{
	return min(irq_get_nr_irqs(), nr_counts);
}

static void history_count_irqs(struct history *history, unsigned int cpu, u64 now_ns)
{
	unsigned int irq, count;

	for (irq = 0; irq < history_nr_irqs(); irq++) {
		count = history_count(irq, cpu);
		/* A number that is freed and used again starts from zero. */
		if (now_ns && (int)(count - history->counts[irq]) > 0)
			history_add_irq(history, irq, count - history->counts[irq], now_ns);
		history->counts[irq] = count;
	}
}

void apmu_history_tick(struct pt_regs *regs, u64 now_ns)
{
	struct history *history = __this_cpu_read(histories);
	struct history_task *sample = history_add_task(&history->samples, current, now_ns);

	sample->pc = instruction_pointer(regs);
	sample->user = user_mode(regs);
	if (traced)
		return;
	history_count_irqs(history, smp_processor_id(), now_ns);
	if (history->seen_key != apmu_task_key(current) ||
	    history->seen_switches != apmu_task_switches(current))
		history_add_task(&history->switches, current, now_ns);
	history->seen_key = apmu_task_key(current);
	history->seen_switches = apmu_task_switches(current);
}

static void history_print_tasks(struct apmu_dump *dump, const struct history_tasks *tasks)
{
	unsigned int i, count = READ_ONCE(tasks->count);

	for (i = 1; i <= min_t(unsigned int, count, DEPTH); i++) {
		const struct history_task *item = &tasks->items[(count - i) % DEPTH];
		struct apmu_dump_word age = apmu_dump_age(dump, item->time_ns);
		struct apmu_dump_word task = apmu_dump_task(item->comm, item->tid);

		if (!item->pc)
			apmu_dump_line(dump, "  %s  %s", age.text, task.text);
		else if (item->user)
			apmu_dump_line(dump, "  %s  %s  user %#lx", age.text, task.text, item->pc);
		else
			apmu_dump_line(dump, "  %s  %s  %pS", age.text, task.text,
				       (void *)item->pc);
	}
}

/* Its action may be freed meanwhile, so nothing is read in a way that can fault. */
static void history_print_irq(struct apmu_dump *dump, const char *when, unsigned int irq,
			      unsigned int count)
{
	struct irq_desc *desc = apmu_desc_find(irq);
	struct irqaction action = {};
	char name[24] = "";
	unsigned int i;

	if (desc && READ_ONCE(desc->action))
		copy_from_kernel_nofault(&action, READ_ONCE(desc->action), sizeof(action));
	for (i = 0; action.name && i < sizeof(name) - 1; i++)
		if (copy_from_kernel_nofault(&name[i], action.name + i, 1) || !name[i])
			break;
	name[i] = '\0';
	apmu_dump_line(dump, "  %s  IRQ %u %*pEp (%ps) x %u", when, irq, (int)i, name,
		       action.handler, count);
}

/* The kernel counts an IRQ before it calls the handler. */
static void history_print_new_irqs(struct apmu_dump *dump, const struct history *history)
{
	unsigned int irq, shown = 0;

	for (irq = 0; irq < history_nr_irqs() && shown < 2 * DEPTH; irq++) {
		int count = history_count(irq, dump->cpu) - history->counts[irq];
		struct irq_desc *desc = apmu_desc_find(irq);

		if (count <= 0 || !desc)
			continue;
		history_print_irq(dump, irqd_irq_inprogress(&desc->irq_data) ? "  in its handler" :
									       " after last tick",
				  irq, count);
		shown++;
	}
}

static void history_print_irqs(struct apmu_dump *dump, const struct history *history)
{
	const struct history_irq *item;

	if (!traced)
		history_print_new_irqs(dump, history);
	for (item = history->irqs; item < history->irqs + DEPTH && item->count; item++) {
		struct apmu_dump_word age = apmu_dump_age(dump, item->time_ns);
		bool inside = item->irq == history->handling && dump->masked;

		history_print_irq(dump, inside ? "  in its handler" : age.text, item->irq,
				  item->count);
	}
}

void apmu_history_print(struct apmu_dump *dump)
{
	const struct history *history = per_cpu(histories, dump->cpu);

	apmu_dump_line(dump, "last samples:");
	history_print_tasks(dump, &history->samples);
	apmu_dump_line(dump, "last IRQs%s:", traced ? "" : ", as counted at each tick");
	history_print_irqs(dump, history);
	apmu_dump_line(dump, "last switches%s:", traced ? "" : ", as seen at each tick");
	history_print_tasks(dump, &history->switches);
}

int apmu_history_start(void)
{
	struct history *history;
	unsigned int cpu;

	traced = apmu_tracepoints_find(history_tracepoints);
	nr_counts = traced ? 0 : irq_get_nr_irqs() + SPARE_IRQS;
	for_each_possible_cpu(cpu) {
		history = kvzalloc(struct_size(history, counts, nr_counts), GFP_KERNEL);
		if (!history)
			return -ENOMEM;
		history->handling = -1;
		rcu_read_lock();
		history_count_irqs(history, cpu, 0);
		rcu_read_unlock();
		per_cpu(histories, cpu) = history;
	}
	return apmu_tracepoints_attach(history_tracepoints);
}

void apmu_history_stop(void)
{
	unsigned int cpu;

	apmu_tracepoints_detach(history_tracepoints);
	for_each_possible_cpu(cpu) {
		kvfree(per_cpu(histories, cpu));
		per_cpu(histories, cpu) = NULL;
	}
}
