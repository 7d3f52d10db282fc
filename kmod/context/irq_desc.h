/* SPDX-License-Identifier: GPL-2.0 */
/* Reaching and describing the kernel's IRQ descriptors. */
#ifndef APMU_IRQ_DESC_H
#define APMU_IRQ_DESC_H

#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/rcupdate.h>

#include "uapi/armpmu_prof.h"

#define APMU_SPARE_TIMER_NAME "armpmu_probe"

/* Context: RCU with preemption off, or IRQs off. */
static inline struct irq_desc *apmu_desc_find(unsigned int irq)
{
	struct irq_data *data = irq_get_irq_data(irq);

	return data ? irq_data_to_desc(data) : NULL;
}

/* Calls @visit with the descriptor's lock held and IRQs off. False if there is none. */
bool apmu_desc_visit(unsigned int irq, bool (*visit)(struct irq_desc *desc, void *data), void *data);

/* The same without the lock, for a glance. */
bool apmu_desc_peek(unsigned int irq, bool (*peek)(struct irq_desc *desc, void *data), void *data);

/* A demultiplexer, whose children are IRQs of their own. Context: desc->lock. */
static inline bool apmu_desc_is_chained(const struct irq_desc *desc)
{
	return desc->action && desc->status_use_accessors & IRQ_NOREQUEST;
}

bool apmu_desc_is_per_cpu(unsigned int irq);
bool apmu_desc_in_use(unsigned int irq);

/* Where an IRQ thread belongs. */
struct apmu_thread_line {
	unsigned int irq;
	unsigned long mask;	/* its bit in the descriptor's threads_oneshot */
	bool shared;		/* the IRQ has other threads */
};

/* Whether @task has been woken for its IRQ, and has not finished. Context: any. */
bool apmu_desc_thread_is_busy(const struct apmu_thread_line *line, struct task_struct *task);

/* A chained IRQ is named by the handler that @flow_of gives, or left out if that is NULL. */
int apmu_desc_describe(struct apmu_irq_info *info,
		       irq_flow_handler_t (*flow_of)(struct irq_desc *desc));

#endif
