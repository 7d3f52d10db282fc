// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's half of 'make bench': interrupts on demand, a deep kernel stack,
 * and a stopwatch around everyone else's tracepoint hooks.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "radio.h"

#define BENCH_SPI	111

static unsigned int pause;
module_param(pause, uint, 0644);
MODULE_PARM_DESC(pause, "Hundreds of instructions between two interrupts");

static char timed[32];
module_param_string(timed, timed, sizeof(timed), 0444);
MODULE_PARM_DESC(timed, "Time this handler, and every switch, with all hooks on them");

static unsigned int longest_ns;
module_param(longest_ns, uint, 0644);
MODULE_PARM_DESC(longest_ns, "The longest of those times");

static unsigned int bench_irq;

static irqreturn_t bench_handler(int irq, void *data)
{
	return IRQ_HANDLED;
}

static void bench_spin(unsigned int hundreds)
{
	while (hundreds--)
		asm volatile(".rept 98\n nop\n .endr");
}

static int bench_raise(const char *text, const struct kernel_param *param)
{
	unsigned int count;
	int err = kstrtouint(text, 0, &count);

	while (!err && count--) {
		radio_raise_line(bench_irq);
		bench_spin(pause);
	}
	return err;
}
module_param_call(raise, bench_raise, NULL, NULL, 0200);
MODULE_PARM_DESC(raise, "Take this many interrupts now");

static noinline void bench_descend(unsigned int depth)
{
	if (depth) {
		bench_descend(depth - 1);
	} else {
		bench_spin(10000);
		usleep_range(50, 51);
	}
	/* Keeps the call from becoming a jump. */
	barrier();
}

static int bench_dive(const char *text, const struct kernel_param *param)
{
	u8 depth;
	int err = kstrtou8(text, 0, &depth);

	if (!err)
		bench_descend(depth);
	return err;
}
module_param_call(dive, bench_dive, NULL, NULL, 0200);
MODULE_PARM_DESC(dive, "Spin, then sleep, this many calls deep");

#ifdef CONFIG_TRACEPOINTS

/* For a guest with one CPU. */
static u64 started_ns;

static void watch_start(void *data)
{
	started_ns = ktime_get_mono_fast_ns();
}

static void watch_stop(void *data)
{
	if (started_ns)
		longest_ns = max_t(u64, longest_ns, ktime_get_mono_fast_ns() - started_ns);
	started_ns = 0;
}

static void watch_start_irq(void *data, int irq, struct irqaction *action)
{
	if (!strcmp(action->name, timed))
		watch_start(data);
}

static const struct {
	const char *name;
	void *hook;
	int priority;
} watch_hooks[] = {
	{ "irq_handler_entry", watch_start_irq, INT_MAX },
	{ "irq_handler_exit", watch_stop, 0 },
	{ "sched_switch", watch_start, INT_MAX },
	{ "sched_switch", watch_stop, 0 },
};

static void watch_visit(struct tracepoint *point, void *attach)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(watch_hooks); i++) {
		if (strcmp(point->name, watch_hooks[i].name))
			continue;
		if (attach)
			WARN_ON(tracepoint_probe_register_prio(point, watch_hooks[i].hook, NULL,
							       watch_hooks[i].priority));
		else
			tracepoint_probe_unregister(point, watch_hooks[i].hook, NULL);
	}
}

static void watch_attach(bool attach)
{
	if (*timed)
		for_each_kernel_tracepoint(watch_visit, attach ? timed : NULL);
	tracepoint_synchronize_unregister();
}

#else

static void watch_attach(bool attach) {}

#endif

static int __init bench_init(void)
{
	int err;

	bench_irq = radio_map_line(BENCH_SPI);
	err = request_irq(bench_irq, bench_handler, IRQF_NO_THREAD, "bench", &bench_irq);
	if (!err)
		watch_attach(true);
	return err;
}
module_init(bench_init);

static void __exit bench_exit(void)
{
	watch_attach(false);
	free_irq(bench_irq, &bench_irq);
	irq_dispose_mapping(bench_irq);
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Loads and a stopwatch for the benchmarks");
MODULE_LICENSE("GPL");
