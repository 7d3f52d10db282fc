// SPDX-License-Identifier: GPL-2.0
#include "context/irq_desc.h"
#include "context/task.h"

bool apmu_desc_is_per_cpu(unsigned int irq)
{
	struct irq_desc *desc;
	bool per_cpu;

	apmu_descs_lock();
	desc = apmu_desc_find(irq);
	per_cpu = desc && desc->status_use_accessors & IRQ_PER_CPU_DEVID;
	apmu_descs_unlock();
	return per_cpu;
}

bool apmu_desc_in_use(unsigned int irq)
{
	struct irq_desc *desc;
	bool in_use;

	apmu_descs_lock();
	desc = apmu_desc_find(irq);
	in_use = desc && READ_ONCE(desc->action);
	apmu_descs_unlock();
	return in_use;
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
	if (!strcmp(name, KBUILD_MODNAME) || !strcmp(name, "arm-pmu"))
		info->flags |= APMU_IRQ_OURS;
}

static void desc_name_function(char *name, size_t size, void *function)
{
	snprintf(name, size, "%ps", function);
	*strchrnul(name, ' ') = '\0';
}

static void desc_name_chained(struct apmu_irq_info *info, irq_flow_handler_t flow)
{
	info->flags |= APMU_IRQ_CHAINED;
	desc_name_function(info->name, sizeof(info->name), flow);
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
		desc_name_function(info->handler, sizeof(info->handler), desc->action->handler);
	if (!strcmp(info->name, "IPI")) {
		info->flags |= APMU_IRQ_IPI;
		snprintf(info->name, sizeof(info->name), "IPI%llu", info->hwirq);
	}
}

int apmu_desc_describe(struct apmu_irq_info *info,
		       irq_flow_handler_t (*flow_of)(struct irq_desc *desc))
{
	bool found = false;
	unsigned int irq;

	for (irq = info->irq; irq < irq_get_nr_irqs() && !found; irq++) {
		struct irq_desc *desc;

		apmu_descs_lock();
		desc = apmu_desc_find(irq);
		if (desc) {
			*info = (struct apmu_irq_info){ .irq = irq };
			raw_spin_lock_irq(&desc->lock);
			found = desc->action && (flow_of || !apmu_desc_is_chained(desc));
			if (found)
				desc_fill(info, desc);
			if (found && apmu_desc_is_chained(desc))
				desc_name_chained(info, flow_of(desc));
			raw_spin_unlock_irq(&desc->lock);
		}
		apmu_descs_unlock();
	}
	return found ? 0 : -ENOENT;
}
