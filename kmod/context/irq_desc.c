// SPDX-License-Identifier: GPL-2.0
#include "context/irq_desc.h"
#include "context/task.h"

/* Linux 4.4 frees a descriptor with no grace period, so no task may come between. */
bool apmu_desc_peek(unsigned int irq, bool (*peek)(struct irq_desc *desc, void *data), void *data)
{
	struct irq_desc *desc;
	bool result;

	rcu_read_lock();
	preempt_disable();
	desc = apmu_desc_find(irq);
	result = desc && peek(desc, data);
	preempt_enable();
	rcu_read_unlock();
	return result;
}

struct desc_visit {
	bool (*visit)(struct irq_desc *desc, void *data);
	void *data;
};

static bool desc_visit_locked(struct irq_desc *desc, void *data)
{
	const struct desc_visit *visit = data;
	bool result;

	raw_spin_lock_irq(&desc->lock);
	result = visit->visit(desc, visit->data);
	raw_spin_unlock_irq(&desc->lock);
	return result;
}

bool apmu_desc_visit(unsigned int irq, bool (*visit)(struct irq_desc *desc, void *data), void *data)
{
	return apmu_desc_peek(irq, desc_visit_locked, &(struct desc_visit){ visit, data });
}

static bool desc_is_per_cpu(struct irq_desc *desc, void *unused)
{
	return desc->status_use_accessors & IRQ_PER_CPU_DEVID;
}

bool apmu_desc_is_per_cpu(unsigned int irq)
{
	return apmu_desc_peek(irq, desc_is_per_cpu, NULL);
}

static bool desc_in_use(struct irq_desc *desc, void *unused)
{
	return READ_ONCE(desc->action);
}

bool apmu_desc_in_use(unsigned int irq)
{
	return apmu_desc_peek(irq, desc_in_use, NULL);
}

/* A thread with nothing to do sleeps interruptibly, but so may one in its driver. */
bool apmu_desc_thread_is_busy(const struct apmu_thread_line *line, struct task_struct *task)
{
	struct irq_desc *desc;
	bool busy;

	rcu_read_lock();
	desc = apmu_desc_find(line->irq);
	busy = desc && atomic_read(&desc->threads_active) &&
	       (!line->shared || READ_ONCE(desc->threads_oneshot) & line->mask ||
		apmu_task_state(task) != APMU_STATE_SLEEPING);
	rcu_read_unlock();
	return busy;
}

static void desc_add_action(struct apmu_irq_info *info, const struct irqaction *action)
{
	const char *name = action->name ?: "?";

	if (info->name[0])
		strlcat(info->name, ", ", sizeof(info->name));
	strlcat(info->name, name, sizeof(info->name));
	if (action->thread_fn)
		info->flags |= APMU_IRQ_THREADED;
	if (action->thread && !info->thread)
		info->thread = apmu_task_field(action->thread);
	if (action->flags & __IRQF_TIMER || !strcmp(name, "arch_timer"))
		info->flags |= APMU_IRQ_TIMER;
	if (!strcmp(name, KBUILD_MODNAME) || !strcmp(name, APMU_SPARE_TIMER_NAME) || !strcmp(name, "arm-pmu"))
		info->flags |= APMU_IRQ_OURS;
}

static void desc_name_chained(struct apmu_irq_info *info, irq_flow_handler_t flow)
{
	info->flags |= APMU_IRQ_CHAINED;
	snprintf(info->name, sizeof(info->name), "%ps", flow);
	*strchrnul(info->name, ' ') = '\0';
}

/* Context: desc->lock. */
static void desc_fill(struct apmu_irq_info *info, struct irq_desc *desc)
{
	const struct irq_chip *chip = irq_desc_get_chip(desc);
	const struct irqaction *action;
	unsigned int cpu;

	info->hwirq = desc->irq_data.hwirq;
	if (chip && chip->name)
		strscpy_pad(info->chip, chip->name, sizeof(info->chip));
	if (desc->status_use_accessors & IRQ_PER_CPU_DEVID)
		info->flags |= APMU_IRQ_PER_CPU;
	for_each_cpu(cpu, irq_data_get_affinity_mask(&desc->irq_data))
		if (cpu < APMU_MAX_CPUS && cpu_online(cpu))
			info->affinity |= BIT_ULL(cpu);
	for (action = desc->action; action; action = action->next)
		desc_add_action(info, action);
	if (IS_ENABLED(CONFIG_KALLSYMS) && !desc->action->next && !apmu_desc_is_chained(desc))
		snprintf(info->handler, sizeof(info->handler), "%ps", desc->action->handler);
	if (!strcmp(info->name, "IPI")) {
		info->flags |= APMU_IRQ_IPI;
		snprintf(info->name, sizeof(info->name), "IPI%llu", info->hwirq);
	}
}

struct desc_query {
	struct apmu_irq_info *info;
	irq_flow_handler_t (*flow_of)(struct irq_desc *desc);
};

static bool desc_describe(struct irq_desc *desc, void *data)
{
	const struct desc_query *query = data;

	if (!desc->action || (!query->flow_of && apmu_desc_is_chained(desc)))
		return false;
	*query->info = (struct apmu_irq_info){ .irq = irq_desc_get_irq(desc) };
	desc_fill(query->info, desc);
	if (apmu_desc_is_chained(desc))
		desc_name_chained(query->info, query->flow_of(desc));
	return true;
}

int apmu_desc_describe(struct apmu_irq_info *info,
		       irq_flow_handler_t (*flow_of)(struct irq_desc *desc))
{
	struct desc_query query = { info, flow_of };
	unsigned int irq;

	for (irq = info->irq; irq < irq_get_nr_irqs(); irq++)
		if (apmu_desc_visit(irq, desc_describe, &query))
			return 0;
	return -ENOENT;
}
