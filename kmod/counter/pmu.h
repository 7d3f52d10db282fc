/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU, when the module owns it. */
#ifndef APMU_PMU_H
#define APMU_PMU_H

#include <linux/interrupt.h>

#include "uapi/armpmu_prof.h"

/* pmu.c: hands counters to samplers, and takes their overflows. */

/* Takes the PMU of the session's CPUs, with its interrupts if they can be had. */
enum apmu_reason apmu_pmu_claim(void);
void apmu_pmu_release(void);

/* After a claim: why the counters cannot interrupt, if they cannot. */
enum apmu_reason apmu_pmu_irq_problem(void);

/* How often since the claim a line has been shut off for being stuck. */
u32 apmu_pmu_stuck_lines(void);

/* pmu_irq.c: the overflow interrupt. */

/* All of the session's CPUs get their interrupt, or none does. */
enum apmu_reason apmu_pmu_irq_request(irq_handler_t handler);
void apmu_pmu_irq_free(void);

/* Context: a thread bound to the CPU. */
int apmu_pmu_irq_enable(void);
void apmu_pmu_irq_disable(void);

/* Silences a line that is stuck. Context: its handler, which passes its arguments. */
void apmu_pmu_irq_quench(int irq, void *data);

/*
 * pmu_regs.c: the registers of the calling CPU. Counters are numbered
 * as in the enable and overflow masks. Context: IRQs off.
 */
#define APMU_CYCLE_COUNTER 31

/* Fills in a struct apmu_cpu_info. It only reads, and is safe without a PMU. */
void apmu_pmu_identify(void *info);

/* Whether a counter can leave out the user or the kernel. */
bool apmu_pmu_can_filter(void);

/*
 * From the next reset on, cycles stop wherever events may not be counted. That is in
 * the Secure state, so it must not be asked of a kernel that runs there itself.
 */
void apmu_pmu_pause_in_firmware(bool pause);

/* Every counter off, quiet and clear; the PMU as a whole on or off. */
void apmu_pmu_reset(bool enable);

void apmu_pmu_program(unsigned int counter, u32 event, u32 flags);
void apmu_pmu_enable(unsigned int counter, bool interrupt);
void apmu_pmu_disable(unsigned int counter);
u32 apmu_pmu_read(unsigned int counter);

/* The same for the cycle counter, in one instruction. Only arm64. */
static __always_inline u32 apmu_pmu_cycles(void)
{
#ifdef CONFIG_ARM64
	return read_sysreg(pmccntr_el0);
#else
	return 0;
#endif
}

/* The counter overflows when its low 32 bits next pass zero. */
void apmu_pmu_write(unsigned int counter, u32 value);

/* Returns the overflow flags, and clears them. */
u32 apmu_pmu_take_overflows(void);

/*
 * The three above in one, if only the cycle counter can overflow: re-arms it for
 * apmu_period_left(), which goes in @armed, and returns its value before that. If it
 * had not overflowed, it is left alone and the result is negative.
 */
s64 apmu_pmu_take_cycles(u32 period, u32 *armed);

#endif
