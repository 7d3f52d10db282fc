// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/moduleparam.h>
#include <linux/of.h>
#include <linux/of_irq.h>

#include "base/lane.h"
#include "context/irq_desc.h"
#include "latency/spare_timer.h"

#define TIMER_MASK	BIT(1)

#define PFR0_EL2	(0xf << 8)
#define CURRENT_EL2	(2 << 2)

/* Their places among the interrupts of the timer's node, unless those have names. */
#define PHYSICAL_INDEX	1
#define VIRTUAL_INDEX	2

#define TRIAL_NS	(50 * NSEC_PER_USEC)
#define TRIAL_STEPS	20

struct spare_cpu {
	u64 fired_ns;		/* in the trial */
	bool proven;
};

static DEFINE_PER_CPU(struct spare_cpu, spare_cpus);

unsigned int apmu_spare_irq;
static struct apmu_spare_timer found;
static void (*spare_expire)(void);

static bool spare_timer = true;
module_param(spare_timer, bool, 0644);
MODULE_PARM_DESC(spare_timer, "Probe by the core's second timer, if it is free (default: Y)");

#define SPARE_CANCEL(reg)	"msr " reg "1, xzr; isb"
#define SPARE_READ(reg)		"mrs %0, " reg "1; mrs %1, " reg "2"

void apmu_spare_timer_cancel(void)
{
	apmu_spare_asm(found.kind, SPARE_CANCEL);
}

bool apmu_spare_timer_is_armed(const struct apmu_spare_timer *timer)
{
	u64 control, due;

	apmu_spare_asm(found.kind, SPARE_READ, "=r" (control), "=r" (due));
	return (control & (APMU_TIMER_ENABLE | TIMER_MASK)) == APMU_TIMER_ENABLE && due == timer->due;
}

/* Until it is proven, the line may be another device's, and never drop. */
static irqreturn_t spare_interrupt(int irq, void *data)
{
	struct spare_cpu *cpu = data;

	apmu_spare_timer_cancel();
	if (cpu->proven) {
		spare_expire();
	} else {
		WRITE_ONCE(cpu->fired_ns, apmu_now());
		disable_percpu_irq(irq);
	}
	return IRQ_HANDLED;
}

/* Asking for a line that is in use would put an error in the kernel's log. */
static unsigned int __cold spare_find_free(struct device_node *node, const char *name, int index)
{
	int named = of_property_match_string(node, "interrupt-names", name);
	unsigned int irq;

	if (named != -EINVAL)
		index = named;
	irq = index < 0 ? 0 : irq_of_parse_and_map(node, index);
	return irq && apmu_desc_is_per_cpu(irq) && !apmu_desc_in_use(irq) ? irq : 0;
}

/* Where the counter may be misread, so may a timer be set wrong. The node then says "VENDOR,erratum-NAME". */
static bool __cold spare_has_erratum(const struct device_node *node)
{
	const struct property *property;

	for (property = node->properties; property; property = property->next)
		if (strstr(property->name, "erratum"))
			return true;
	return false;
}

/* A hypervisor may forbid the physical timer, so that is touched only on a core with no EL2. */
void __cold apmu_spare_timer_claim(void (*expire)(void))
{
	struct device_node *node = of_find_compatible_node(NULL, NULL, "arm,armv8-timer") ?:
				   of_find_compatible_node(NULL, NULL, "arm,armv7-timer");
	u32 hz = read_sysreg(cntfrq_el0);
	unsigned int irq;

	if (!node || spare_has_erratum(node))
		goto out;
	of_property_read_u32(node, "clock-frequency", &hz);
	found.mult = div_u64((u64)hz << 31, NSEC_PER_SEC);
	found.tick_ns = div_u64((u64)NSEC_PER_SEC << 16, hz ?: 1);
	spare_expire = expire;
	found.kind = read_sysreg(CurrentEL) == CURRENT_EL2 ? APMU_SPARE_VIRTUAL_FROM_EL2 : APMU_SPARE_VIRTUAL;
	irq = spare_find_free(node, "virt", VIRTUAL_INDEX);
	if (!irq && !(read_sysreg(id_aa64pfr0_el1) & PFR0_EL2)) {
		found.kind = APMU_SPARE_PHYSICAL;
		irq = spare_find_free(node, "phys", PHYSICAL_INDEX);
	}
	if (irq && READ_ONCE(spare_timer) && !request_percpu_irq(irq, spare_interrupt, APMU_SPARE_TIMER_NAME, &spare_cpus))
		apmu_spare_irq = irq;
out:
	of_node_put(node);
}

void __cold apmu_spare_timer_release(void)
{
	if (apmu_spare_irq)
		free_percpu_irq(apmu_spare_irq, &spare_cpus);
	apmu_spare_irq = 0;
	found.tick_ns = 0;
}

/* A kernel that keeps time by another counter may have left this one stopped, or its rate misstated. */
static bool __cold spare_ticks_keep_time(const struct apmu_spare_timer *timer)
{
	u64 start_ns = apmu_now(), ticks = apmu_spare_ticks(), ticked_ns;

	apmu_spin_us(TRIAL_NS / NSEC_PER_USEC);
	ticked_ns = apmu_spare_since_ns(timer, ticks);
	return ticked_ns > TRIAL_NS - TRIAL_NS / 8 && ticked_ns - ticked_ns / 8 < apmu_now() - start_ns;
}

bool __cold apmu_spare_timer_cpu_start(struct apmu_spare_timer *timer)
{
	struct spare_cpu *cpu = raw_cpu_ptr(&spare_cpus);
	unsigned int step;
	u64 start_ns;

	if (!found.tick_ns || !spare_ticks_keep_time(&found))
		return false;
	*timer = found;
	if (!apmu_spare_irq)
		return false;
	*cpu = (struct spare_cpu){};
	start_ns = apmu_now();
	apmu_spare_timer_arm(timer, TRIAL_NS);
	enable_percpu_irq(apmu_spare_irq, IRQ_TYPE_NONE);
	for (step = 0; step < TRIAL_STEPS && !READ_ONCE(cpu->fired_ns); step++)
		apmu_spin_us(TRIAL_NS / NSEC_PER_USEC);
	apmu_spare_timer_cpu_stop();
	cpu->proven = cpu->fired_ns > start_ns + TRIAL_NS - TRIAL_NS / 8;
	if (cpu->proven)
		enable_percpu_irq(apmu_spare_irq, IRQ_TYPE_NONE);
	return cpu->proven;
}

void __cold apmu_spare_timer_cpu_stop(void)
{
	if (!apmu_spare_irq)
		return;
	apmu_spare_timer_cancel();
	disable_percpu_irq(apmu_spare_irq);
}
