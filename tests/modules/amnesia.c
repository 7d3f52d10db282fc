// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU's cores keep their PMU through a power-down, and its firmware cannot
 * suspend the board. This wrecks the PMU, and the timer that a kernel at EL1 leaves
 * alone, whenever a real one would lose them. It also supplies a suspend that ends at once.
 */
#include <linux/cpu_pm.h>
#include <linux/module.h>
#include <linux/suspend.h>

#define FILTER_ALL_OUT GENMASK(31, 30)

static unsigned int power_downs;
module_param(power_downs, uint, 0444);
MODULE_PARM_DESC(power_downs, "How many there have been");

static unsigned int suspends;
module_param(suspends, uint, 0444);
MODULE_PARM_DESC(suspends, "How many there have been");

static int amnesia_strike(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action != CPU_PM_ENTER)
		return NOTIFY_DONE;
	write_sysreg(0, pmcr_el0);
	write_sysreg(U32_MAX, pmcntenclr_el0);
	write_sysreg(U32_MAX, pmintenclr_el1);
	write_sysreg(FILTER_ALL_OUT, pmccfiltr_el0);
	write_sysreg(1, pmccntr_el0);
	write_sysreg(0, cntp_ctl_el0);
	write_sysreg(0, cntp_cval_el0);
	isb();
	power_downs++;
	return NOTIFY_OK;
}

/* Last, once the others have saved what they want. */
static struct notifier_block amnesia_notifier = {
	.notifier_call = amnesia_strike,
	.priority = INT_MIN,
};

static int amnesia_suspend(suspend_state_t state)
{
	suspends++;
	return 0;
}

static int amnesia_valid(suspend_state_t state)
{
	return state == PM_SUSPEND_MEM;
}

static const struct platform_suspend_ops amnesia_ops = {
	.valid = amnesia_valid,
	.enter = amnesia_suspend,
};

static int __init amnesia_init(void)
{
	suspend_set_ops(&amnesia_ops);
	return cpu_pm_register_notifier(&amnesia_notifier);
}
module_init(amnesia_init);

MODULE_DESCRIPTION("Makes cores forget their PMU and spare timer");
MODULE_LICENSE("GPL");
