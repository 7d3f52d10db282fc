// SPDX-License-Identifier: GPL-2.0
/*
 * Gives QEMU's arm64 core the habits of a real one. Its counters stand still in WFI,
 * and in the WFEs of udelay(); a long sleep is slow to leave; and firmware takes the
 * last CPU away now and then. scripts/lab loads it, and docs/lab.md has its parameters.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irqchip/arm-gic-v3.h>
#include <linux/module.h>
#include <linux/of_irq.h>
#include <linux/stop_machine.h>
#include <linux/vmalloc.h>

/* The kernel's delay loop waits for an event while this much is left. */
#define EVENT_LIMIT_US	100
#define EVENT_US	85

#define RETRY_US	20

#define TIMER_ENABLE	BIT(0)
#define TIMER_DUE	BIT(2)
#define PHYSICAL_TIMER	1	/* among the timer node's interrupts */

/* Private symbols, by their distance from __delay(). */
static long idle_at, irq_at;
module_param(idle_at, long, 0444);
MODULE_PARM_DESC(idle_at, "Of cpu_do_idle()");
module_param(irq_at, long, 0444);
MODULE_PARM_DESC(irq_at, "Of handle_arch_irq; 0 if no time is to be stolen");

static bool stop;
module_param(stop, bool, 0644);
MODULE_PARM_DESC(stop, "The counters stop in WFI and WFE");

static unsigned int exit_us, deep_us = 1000, exits;
module_param(exit_us, uint, 0644);
MODULE_PARM_DESC(exit_us, "To leave a deep sleep");
module_param(deep_us, uint, 0644);
MODULE_PARM_DESC(deep_us, "A longer sleep is deep");
module_param(exits, uint, 0644);
MODULE_PARM_DESC(exits, "How many deep sleeps there have been");

static unsigned int steal_us, steal_every_us = 23170, steals;
module_param(steal_us, uint, 0644);
MODULE_PARM_DESC(steal_us, "Of each visit to firmware");
module_param(steal_every_us, uint, 0644);
MODULE_PARM_DESC(steal_every_us, "From one visit to the next");
module_param(steals, uint, 0644);
MODULE_PARM_DESC(steals, "How many visits there have been");

static bool steal_counted;
module_param(steal_counted, bool, 0644);
MODULE_PARM_DESC(steal_counted, "The counters run on in firmware");

typedef void (*handle_irq_t)(struct pt_regs *regs);

static handle_irq_t kernel_handle_irq;
static DEFINE_PER_CPU(int, steal_cookie);

static __always_inline u64 ticks_now(void)
{
	isb();
	return read_sysreg(cntvct_el0);
}

static __always_inline u64 ticks_of(u64 us)
{
	return us * read_sysreg(cntfrq_el0) / USEC_PER_SEC;
}

/* Returns what counters_resume() needs. */
static __always_inline u64 counters_pause(bool really)
{
	u64 enabled = really ? read_sysreg(pmcntenset_el0) : 0;

	if (enabled)
		write_sysreg(enabled, pmcntenclr_el0);
	return enabled;
}

static __always_inline void counters_resume(u64 enabled)
{
	if (enabled)
		write_sysreg(enabled, pmcntenset_el0);
	isb();
}

/* Reading the clock is slow to emulate, so it is read seldom. A yield lets other CPUs run. */
static __always_inline void stand_until(u64 end, bool or_irq)
{
	while (ticks_now() < end && !(or_irq && read_sysreg(isr_el1)))
		asm volatile(".rept 256; nop; .endr; yield");
}

/* An interrupt that is masked by its priority would not end a WFI. */
static __always_inline void wait_for_interrupt(void)
{
	u64 daif = read_sysreg(daif), priority = 0;

	asm volatile("msr daifset, #3");
	if (system_uses_irq_prio_masking()) {
		priority = read_sysreg_s(SYS_ICC_PMR_EL1);
		write_sysreg_s(GIC_PRIO_IRQON | GIC_PRIO_PSR_I_SET, SYS_ICC_PMR_EL1);
	}
	dsb(sy);
	wfi();
	if (system_uses_irq_prio_masking())
		write_sysreg_s(priority, SYS_ICC_PMR_EL1);
	write_sysreg(daif, daif);
}

static void notrace realcore_idle(void)
{
	u64 enabled = counters_pause(stop), start = ticks_now();

	wait_for_interrupt();
	if (exit_us && ticks_now() - start > ticks_of(deep_us)) {
		exits++;
		stand_until(ticks_now() + ticks_of(exit_us), false);
	}
	counters_resume(enabled);
}

/* Takes the place of __delay(), and so keeps its name. */
static void notrace __delay_in_wfe(unsigned long ticks)
{
	u64 end = ticks_now() + ticks, period = ticks_of(EVENT_US), enabled, daif;
	bool masked = irqs_disabled();

	while (ticks_now() + ticks_of(EVENT_LIMIT_US) < end) {
		daif = read_sysreg(daif);
		asm volatile("msr daifset, #3");
		enabled = counters_pause(stop);
		stand_until((ticks_now() / period + 1) * period, !masked);
		counters_resume(enabled);
		write_sysreg(daif, daif);
	}
	stand_until(end, false);
}

/* EL1's physical timer. A kernel at EL2 has its own under the usual names. */
#define steal_timer_write(value, reg) ({						\
	if (read_sysreg(CurrentEL) == CurrentEL_EL2)					\
		asm volatile("msr s3_5_c14_c2_" reg ", %0" : : "r" ((u64)(value)));	\
	else										\
		asm volatile("msr s3_3_c14_c2_" reg ", %0" : : "r" ((u64)(value)));	\
})

#define TIME_LEFT	"0"
#define CONTROL		"1"

static __always_inline u64 steal_timer_control(void)
{
	return read_sysreg(CurrentEL) == CurrentEL_EL2 ? read_sysreg_s(SYS_CNTP_CTL_EL02) :
							 read_sysreg(cntp_ctl_el0);
}

static void steal_arm(void)
{
	steal_timer_write(ticks_of(steal_every_us), TIME_LEFT);
	steal_timer_write(TIMER_ENABLE, CONTROL);
	isb();
}

/* The timer's line has dropped again before Linux asks the GIC, so it never knows. */
static void notrace realcore_handle_irq(struct pt_regs *regs)
{
	u64 enabled;

	if (steal_timer_control() == (TIMER_ENABLE | TIMER_DUE)) {
		enabled = counters_pause(!steal_counted);
		steal_arm();
		steals += !!steal_us;
		stand_until(ticks_now() + ticks_of(steal_us), false);
		counters_resume(enabled);
	}
	kernel_handle_irq(regs);
}

/* A writable view of read-only memory of the kernel's. It is never given back. */
static void *alias_of(long distance)
{
	phys_addr_t at = (unsigned long)__delay + distance - kimage_voffset;
	struct page *pages[] = { pfn_to_page(PHYS_PFN(at)), pfn_to_page(PHYS_PFN(at) + 1) };
	void *base = vmap(pages, ARRAY_SIZE(pages), VM_MAP, PAGE_KERNEL);

	return base ? base + offset_in_page(at) : NULL;
}

/* QEMU needs no cache maintenance to see new code. */
static void divert(u32 *alias, long distance, void *to)
{
	unsigned long from = (unsigned long)__delay + distance;
	u32 pages = ((unsigned long)to >> 12) - (from >> 12);

	alias[0] = 0x90000010 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5;	/* adrp x16 */
	alias[1] = 0x91000210 | ((unsigned long)to & 0xfff) << 10;		/* add x16 */
	alias[2] = 0xd61f0200;							/* br x16 */
}

struct aliases {
	u32 *idle, *delay;
	handle_irq_t *handle_irq;
};

static int realcore_patch(void *data)
{
	const struct aliases *aliases = data;

	divert(aliases->idle, idle_at, realcore_idle);
	divert(aliases->delay, 0, __delay_in_wfe);
	if (irq_at) {
		kernel_handle_irq = *aliases->handle_irq;
		*aliases->handle_irq = realcore_handle_irq;
	}
	return 0;
}

/* It fell due while Linux was taking another interrupt. */
static irqreturn_t steal_leftover(int irq, void *unused)
{
	steal_timer_write(ticks_of(RETRY_US), TIME_LEFT);
	isb();
	return IRQ_HANDLED;
}

static void steal_start_here(void *irq)
{
	enable_percpu_irq(*(unsigned int *)irq, IRQ_TYPE_LEVEL_HIGH);
	steal_arm();
}

static int steal_start(void)
{
	struct device_node *timer = of_find_node_by_path("/timer");
	unsigned int irq = irq_of_parse_and_map(timer, PHYSICAL_TIMER);

	of_node_put(timer);
	return request_percpu_irq(irq, steal_leftover, "secure", &steal_cookie) ?:
	       smp_call_function_single(num_online_cpus() - 1, steal_start_here, &irq, true);
}

static int __init realcore_init(void)
{
	static struct aliases aliases;

	aliases = (struct aliases){ alias_of(idle_at), alias_of(0), alias_of(irq_at) };
	if (!idle_at || !aliases.idle || !aliases.delay || !aliases.handle_irq)
		return -EINVAL;
	return stop_machine(realcore_patch, &aliases, NULL) ?: irq_at ? steal_start() : 0;
}
module_init(realcore_init);

MODULE_DESCRIPTION("Gives QEMU's core the habits of a real one");
MODULE_LICENSE("GPL");
