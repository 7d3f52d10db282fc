// SPDX-License-Identifier: GPL-2.0
/* The module's code for the ARM11's PMU, against a model of the registers in Arm's manuals. */
#include <stdbool.h>
#include <stdlib.h>

#include "base/array.h"
#include "support/unit.h"

#define CYCLES		31
#define EVENT_CYCLES	0x11

/* The control register, and the counters in the order of its bits. */
static struct { uint32_t control, counters[3]; } model;

static uint32_t *model_counter(int reg)
{
	return &model.counters[reg == 1 ? 2 : reg - 2];
}

static uint32_t arm11_get(int reg)
{
	return reg ? *model_counter(reg) : model.control;
}

static void arm11_set(int reg, uint32_t value)
{
	if (reg) {
		*model_counter(reg) = value;
		return;
	}
	/* Neither the resets, nor the divider, nor the export, nor a reserved bit. */
	assert_int_equal(value & 0xf000088e, 0);
	model.control = (value & ~0x700U) | (model.control & 0x700 & ~value);
}

/* The core's own event @event happens so many @times; 0xff is a cycle. */
static void model_count(uint32_t event, uint32_t times)
{
	const uint32_t chosen[] = { model.control >> 20 & 0xff, model.control >> 12 & 0xff, 0xff };

	for (int i = 0; i < 3 && model.control & 1; i++) {
		if (chosen[i] != event)
			continue;
		model.counters[i] += times;
		if (model.counters[i] < times)
			model.control |= 0x100 << i;
	}
}

static bool model_interrupts(void)
{
	return model.control & 1 && model.control >> 8 & model.control >> 4 & 7;
}

#define u8			uint8_t
#define u32			uint32_t
#define u64			uint64_t
#define APMU_CYCLE_COUNTER	CYCLES
#include "../../kmod/counter/pmu_arm11.h"

/* As the module's pmu.c starts one. */
static void start(unsigned int counter, uint32_t event, uint32_t period)
{
	arm11_program(counter, event);
	arm11_write(counter, -period);
	arm11_enable(counter, period);
}

UNIT_TEST(test_knows_its_cores)
{
	assert_true(arm11_is_core(0x4117b363));
	assert_true(arm11_is_core(0x410fb767));
	assert_false(arm11_is_core(0x410fb024));
	assert_false(arm11_is_core(0x410fc075));
}

UNIT_TEST(test_counts_each_event_by_the_cores_own_number)
{
	static const uint32_t events[][2] = {
		{ 0x08, 0x07 }, { 0x03, 0x0b }, { 0x04, 0x0a }, { 0x01, 0x00 }, { 0x10, 0x06 },
		{ 0x0c, 0x05 }, { EVENT_CYCLES, 0xff }, { 0x112, 0x12 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		arm11_reset(true);
		start(i % 2, events[i][0], 0);
		for (uint32_t own = 0; own <= 0xff; own++)
			model_count(own, own + 1);
		assert_int_equal(arm11_read(i % 2), events[i][1] + 1);
		assert_true(events[i][0] > 63 || arm11_common_events() >> events[i][0] & 1);
	}
	assert_false(arm11_common_events() >> 0x1d & 1);
}

UNIT_TEST(test_a_stopped_counter_is_still_and_quiet_while_the_others_go_on)
{
	arm11_reset(true);
	start(0, 0x08, 100);
	start(1, 0x08, 0);
	start(CYCLES, EVENT_CYCLES, 100);
	model_count(0x07, 40);
	arm11_disable(0);
	arm11_disable(CYCLES);
	model_count(0x07, 500);
	model_count(0xff, 500);
	assert_int_equal(arm11_read(0), (uint32_t)-60);
	assert_int_equal(arm11_read(1), 540);
	assert_false(model_interrupts());

	start(CYCLES, EVENT_CYCLES, 100);
	assert_false(model_interrupts());
	arm11_reset(false);
	model_count(0xff, 500);
	assert_int_equal(arm11_read(CYCLES), (uint32_t)-100);
}

UNIT_TEST(test_setting_one_counter_up_loses_no_overflow_of_another)
{
	arm11_reset(true);
	start(CYCLES, EVENT_CYCLES, 100);
	model_count(0xff, 130);
	start(0, 0x08, 100);
	arm11_disable(1);
	assert_true(model_interrupts());
	assert_int_equal(arm11_take_overflows(), 1U << CYCLES);
	assert_int_equal(arm11_read(CYCLES), 30);
	assert_false(model_interrupts());
}

UNIT_TEST(test_the_weights_of_samples_add_up_to_what_happened)
{
	struct { unsigned int counter; uint32_t event, own, period; uint64_t happened, sampled; } runs[] = {
		{ .counter = CYCLES, .event = EVENT_CYCLES, .own = 0xff, .period = 10000 },
		{ .counter = 0, .event = 0x08, .own = 0x07, .period = 7000 },
		{ .counter = 1, .event = 0x03, .own = 0x0b, .period = 3000 },
	};
	unsigned int seed = 1;

	arm11_reset(true);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		start(runs[i].counter, runs[i].event, runs[i].period);
	for (int step = 0; step < 100000; step++) {
		uint32_t overflows;

		for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
			uint32_t times = rand_r(&seed) % 900;

			model_count(runs[i].own, times);
			runs[i].happened += times;
		}
		overflows = model_interrupts() ? arm11_take_overflows() : 0;
		for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
			if (!(overflows >> runs[i].counter & 1))
				continue;
			runs[i].sampled += runs[i].period + arm11_read(runs[i].counter);
			arm11_write(runs[i].counter, -runs[i].period);
		}
		assert_false(model_interrupts());
	}
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		assert_in_range(runs[i].happened - runs[i].sampled, 0, runs[i].period);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_knows_its_cores),
		cmocka_unit_test(test_counts_each_event_by_the_cores_own_number),
		cmocka_unit_test(test_a_stopped_counter_is_still_and_quiet_while_the_others_go_on),
		cmocka_unit_test(test_setting_one_counter_up_loses_no_overflow_of_another),
		cmocka_unit_test(test_the_weights_of_samples_add_up_to_what_happened),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
