/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The architected timer that the kernel leaves alone. Its interrupt costs a third of an
 * hrtimer's, and moving it costs next to nothing. Only arm64.
 */
#ifndef APMU_SPARE_TIMER_H
#define APMU_SPARE_TIMER_H

#include <linux/irqflags.h>
#include <linux/timex.h>

/* One CPU's. */
struct apmu_spare_timer {
	enum apmu_spare_kind {
		APMU_SPARE_VIRTUAL,
		APMU_SPARE_PHYSICAL,
		APMU_SPARE_VIRTUAL_FROM_EL2,	/* where the usual names lead to EL2's own */
	} kind;
	u32 mult;		/* ticks a nanosecond, shifted left by 31 */
	u32 tick_ns;		/* shifted left by 16; 0 unless the ticks can be read, with a timer or none */
	u64 due;		/* in ticks */
};

#ifdef CONFIG_ARM64

#define APMU_TIMER_ENABLE BIT(0)

/* Its IRQ; 0 if there is none to be had. */
extern unsigned int apmu_spare_irq;

/* @expire is called in the timer's hard IRQ, with the timer off. */
void apmu_spare_timer_claim(void (*expire)(void));
void apmu_spare_timer_release(void);

/* Returns whether it has interrupted in a trial. @timer starts as zeroes. Context: a thread bound to the CPU. */
bool apmu_spare_timer_cpu_start(struct apmu_spare_timer *timer);
void apmu_spare_timer_cpu_stop(void);

/* The rest is for a CPU where that has passed. Context: IRQs off. */

/* Runs @code, which is given the name of its registers less a last digit: 0 time left, 1 control, 2 due time. */
#define apmu_spare_asm(kind, code, operands...) ({				\
	if ((kind) == APMU_SPARE_VIRTUAL)					\
		asm volatile(code("s3_3_c14_c3_") : operands);			\
	else if ((kind) == APMU_SPARE_PHYSICAL)					\
		asm volatile(code("s3_3_c14_c2_") : operands);			\
	else									\
		asm volatile(code("s3_5_c14_c3_") : operands);			\
})

#define APMU_SPARE_ARM(reg) "msr " reg "0, %1; msr " reg "1, %2; isb; mrs %0, " reg "2"

static __always_inline void apmu_spare_timer_arm_ticks(struct apmu_spare_timer *timer, u64 ticks)
{
	apmu_spare_asm(timer->kind, APMU_SPARE_ARM, "=r" (timer->due) : "r" (ticks), "r" (APMU_TIMER_ENABLE));
}

#define APMU_SPARE_PUT_OFF(reg) "msr " reg "2, %0; isb"

/* For one that is armed, or has fired and is still on. The physical timer is used only where both count alike. */
static __always_inline void apmu_spare_timer_put_off(struct apmu_spare_timer *timer, u64 due)
{
	timer->due = due;
	apmu_spare_asm(timer->kind, APMU_SPARE_PUT_OFF, : "r" (due));
}

static __always_inline u64 apmu_spare_ticks(void)
{
	isb();
	return read_sysreg(cntvct_el0);
}

void apmu_spare_timer_cancel(void);

/* Whether it is as it was last armed. A core that powers down forgets that. */
bool apmu_spare_timer_is_armed(const struct apmu_spare_timer *timer);

#else

#define apmu_spare_irq 0

static inline void apmu_spare_timer_claim(void (*expire)(void)) {}
static inline void apmu_spare_timer_release(void) {}
static inline bool apmu_spare_timer_cpu_start(struct apmu_spare_timer *timer) { return false; }
static inline void apmu_spare_timer_cpu_stop(void) {}
static inline void apmu_spare_timer_arm_ticks(struct apmu_spare_timer *timer, u64 ticks) {}
static inline void apmu_spare_timer_put_off(struct apmu_spare_timer *timer, u64 due) {}
static inline u64 apmu_spare_ticks(void) { return 0; }
static inline void apmu_spare_timer_cancel(void) {}
static inline bool apmu_spare_timer_is_armed(const struct apmu_spare_timer *timer) { return false; }

#endif

static inline u32 apmu_spare_ticks_in(const struct apmu_spare_timer *timer, u32 ns)
{
	return ((u64)ns * timer->mult >> 31) + 1;
}

static inline void apmu_spare_timer_arm(struct apmu_spare_timer *timer, u32 ns)
{
	apmu_spare_timer_arm_ticks(timer, apmu_spare_ticks_in(timer, ns));
}

static __always_inline bool apmu_spare_has_ticks(const struct apmu_spare_timer *timer)
{
	return IS_ENABLED(CONFIG_ARM64) && likely(timer->tick_ns);
}

/* Only for a short time, as it takes no account of NTP. */
static __always_inline s64 apmu_spare_ns_in(const struct apmu_spare_timer *timer, s64 ticks)
{
	return ticks * timer->tick_ns >> 16;
}

static __always_inline s64 apmu_spare_since_ns(const struct apmu_spare_timer *timer, u64 ticks)
{
	return apmu_spare_ns_in(timer, apmu_spare_ticks() - ticks);
}

#endif
