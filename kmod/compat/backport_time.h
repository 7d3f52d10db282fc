/* SPDX-License-Identifier: GPL-2.0 */
/* The part of backport.h for timers. A ktime_t may be a union, so no file adds or compares two. */
#ifndef APMU_BACKPORT_TIME_H
#define APMU_BACKPORT_TIME_H

/* Without these modes, every timer runs in the hard IRQ. */
#ifndef APMU_HAVE_HARD_TIMERS
#define HRTIMER_MODE_ABS_PINNED_HARD HRTIMER_MODE_ABS_PINNED
#define HRTIMER_MODE_REL_PINNED_HARD HRTIMER_MODE_REL_PINNED
#endif

#ifndef APMU_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef APMU_HAVE_HRTIMER_SETUP_ON_STACK
static inline void hrtimer_setup_on_stack(struct hrtimer *timer,
					  enum hrtimer_restart (*function)(struct hrtimer *timer),
					  clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init_on_stack(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef APMU_HAVE_SLEEPER_SETUP
static inline void hrtimer_setup_sleeper_on_stack(struct hrtimer_sleeper *sleeper, clockid_t clock,
						  enum hrtimer_mode mode)
{
#if defined(APMU_HAVE_SLEEPER_INIT) && defined(APMU_HAVE_SLEEPER_TASK)
	/* A tree with the old real-time patches, even where they are turned off. */
	hrtimer_init_sleeper_on_stack(sleeper, clock, mode, current);
#elif defined(APMU_HAVE_SLEEPER_INIT)
	hrtimer_init_sleeper_on_stack(sleeper, clock, mode);
#else
	hrtimer_init_on_stack(&sleeper->timer, clock, mode);
	hrtimer_init_sleeper(sleeper, current);
#endif
}
#endif

#endif
