/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The PMU of the ARM1136 and ARM1176: a cycle counter and two more, under one control
 * register. No counter stops by itself, so a free one is given an event that never comes.
 * Its user defines arm11_get() and arm11_set(); tests/unit/arm11.c does so with a model.
 */
#ifndef APMU_PMU_ARM11_H
#define APMU_PMU_ARM11_H

/* The last operand of the registers in c15, c12. */
#define ARM11_CONTROL		0
#define ARM11_CYCLES		1
#define ARM11_FIRST		2
#define ARM11_SECOND		3

#define ARM11_NR_COUNTERS	2

#define ARM11_ENABLE		0x001U
#define ARM11_INTERRUPT_SHIFT	4	/* three bits each, as arm11_bit() gives them */
#define ARM11_OVERFLOW_SHIFT	8
#define ARM11_OVERFLOWS		0x700U	/* writing one clears it */
#define ARM11_FIRST_SHIFT	20
#define ARM11_SECOND_SHIFT	12
#define ARM11_EVENT_MASK	0xffU

#define ARM11_NEVER		0x20	/* a signal from the trace unit */
#define ARM11_OWN_EVENTS	0x100	/* added to a number from the ARM11's own manual */

/* The architecture's events, in this core's numbers. */
static const struct { u8 common, own; } arm11_events[] = {
	{ 0x01, 0x00 },	/* instruction cache misses */
	{ 0x02, 0x03 },	/* instruction TLB misses */
	{ 0x03, 0x0b },	/* data cache misses */
	{ 0x04, 0x0a },	/* data cache accesses */
	{ 0x05, 0x04 },	/* data TLB misses */
	{ 0x08, 0x07 },	/* instructions */
	{ 0x0c, 0x05 },	/* branches */
	{ 0x10, 0x06 },	/* branches predicted wrongly */
	{ 0x11, 0xff },	/* cycles */
	{ 0x13, 0x10 },	/* data accesses */
	{ 0x15, 0x0c },	/* data cache write-backs */
};

static inline bool arm11_is_core(u32 midr)
{
	return (midr & 0xff00fff0) == 0x4100b360 || (midr & 0xff00fff0) == 0x4100b760;
}

static inline u64 arm11_common_events(void)
{
	unsigned int i;
	u64 events = 0;

	for (i = 0; i < ARRAY_SIZE(arm11_events); i++)
		events |= 1ULL << arm11_events[i].common;
	return events;
}

static inline u32 arm11_event(u32 event)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(arm11_events); i++)
		if (arm11_events[i].common == event)
			return arm11_events[i].own;
	return (event & ~ARM11_EVENT_MASK) == ARM11_OWN_EVENTS ? event & ARM11_EVENT_MASK : ARM11_NEVER;
}

static inline u32 arm11_bit(unsigned int counter)
{
	return 1U << (counter == APMU_CYCLE_COUNTER ? ARM11_NR_COUNTERS : counter);
}

/* Clears only the overflows that are in @set. */
static inline void arm11_change(u32 clear, u32 set)
{
	arm11_set(ARM11_CONTROL, (arm11_get(ARM11_CONTROL) & ~(ARM11_OVERFLOWS | clear)) | set);
}

static inline void arm11_reset(bool enable)
{
	arm11_set(ARM11_CONTROL, ARM11_NEVER << ARM11_FIRST_SHIFT | ARM11_NEVER << ARM11_SECOND_SHIFT |
				 ARM11_OVERFLOWS | (enable ? ARM11_ENABLE : 0));
}

/* The cycle counter runs on while it is free, so it may have an overflow to forget. */
static inline void arm11_program(unsigned int counter, u32 event)
{
	unsigned int shift = counter ? ARM11_SECOND_SHIFT : ARM11_FIRST_SHIFT;
	u32 overflow = arm11_bit(counter) << ARM11_OVERFLOW_SHIFT;

	if (counter == APMU_CYCLE_COUNTER)
		arm11_change(0, overflow);
	else
		arm11_change(ARM11_EVENT_MASK << shift, arm11_event(event) << shift | overflow);
}

static inline void arm11_enable(unsigned int counter, bool interrupt)
{
	if (interrupt)
		arm11_change(0, arm11_bit(counter) << ARM11_INTERRUPT_SHIFT);
}

static inline void arm11_disable(unsigned int counter)
{
	arm11_change(arm11_bit(counter) << ARM11_INTERRUPT_SHIFT, 0);
	arm11_program(counter, ARM11_OWN_EVENTS + ARM11_NEVER);
}

static inline u32 arm11_read(unsigned int counter)
{
	if (counter == APMU_CYCLE_COUNTER)
		return arm11_get(ARM11_CYCLES);
	return counter ? arm11_get(ARM11_SECOND) : arm11_get(ARM11_FIRST);
}

static inline void arm11_write(unsigned int counter, u32 value)
{
	if (counter == APMU_CYCLE_COUNTER)
		arm11_set(ARM11_CYCLES, value);
	else if (counter)
		arm11_set(ARM11_SECOND, value);
	else
		arm11_set(ARM11_FIRST, value);
}

/* With the bits where later PMUs have them. */
static inline u32 arm11_take_overflows(void)
{
	u32 control = arm11_get(ARM11_CONTROL);
	u32 flags = (control & ARM11_OVERFLOWS) >> ARM11_OVERFLOW_SHIFT;
	u32 cycles = arm11_bit(APMU_CYCLE_COUNTER);

	arm11_set(ARM11_CONTROL, control);
	return (flags & ~cycles) | (flags & cycles ? 1U << APMU_CYCLE_COUNTER : 0);
}

#endif
