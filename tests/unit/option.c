// SPDX-License-Identifier: GPL-2.0
/* Values as people type them are taken, or refused with the cause. */
#include "cli/option.h"

#include "base/clock.h"
#include "support/synth.h"
#include "support/unit.h"

static void assert_takes(struct error *(*set)(void *, const char *),
			 const char *text, uint64_t value)
{
	uint64_t field = 0;

	synth_check(set(&field, text));
	if (field != value)
		fail_msg("'%s' is %llu", text, (unsigned long long)field);
}

static void assert_refuses(struct error *(*set)(void *, const char *),
			 const char *text, const char *cause)
{
	struct time_range field = {};
	struct error *err = set(&field, text);

	assert_contains(err ? err->cause : text, cause);
	assert_int_equal(err ? err->kind : 0, ERROR_USAGE);
	error_free(err);
}

UNIT_TEST(times_have_many_spellings)
{
	static const char *const millisecond[] = {
		"1ms", "1MS", "1Ms", "1 ms", " 1ms ", "1ms\r", "1 msec", "1000us", "1000\u00b5s",
		"1000 \u03bcs", "1000USEC", "0.001s", ".001 sec", "1000000ns",
	};

	for (size_t i = 0; i < ARRAY_SIZE(millisecond); i++) {
		assert_takes(option_set_duration, millisecond[i], NS_PER_MS);
		assert_takes(option_set_latency, millisecond[i], NS_PER_MS);
	}
	assert_takes(option_set_duration, "1min", 60 * NS_PER_S);
	assert_takes(option_set_duration, "1.5 Hours", 5400 * NS_PER_S);
	assert_takes(option_set_duration, "10m", 600 * NS_PER_S);
	assert_takes(option_set_duration, "2", 2 * NS_PER_S);
	assert_refuses(option_set_duration, "1,5s", "not a length of time");
	assert_refuses(option_set_duration, "1 m s", "not a length of time");
	assert_refuses(option_set_duration, "ms", "not a length of time");
}

UNIT_TEST(a_limit_is_never_taken_for_seconds_or_minutes)
{
	assert_refuses(option_set_latency, "1m", "minutes or milliseconds");
	assert_refuses(option_set_latency, "1 M ", "minutes or milliseconds");
	assert_refuses(option_set_latency, "500", "no unit");
	assert_refuses(option_set_latency, "500 ", "no unit");
	assert_refuses(option_set_latency, "500ns", "1us or more");
	assert_takes(option_set_latency, "1min", 60 * NS_PER_S);
}

UNIT_TEST(sizes_rates_and_lists)
{
	assert_takes(option_set_bytes, "10MB", 10 << 20);
	assert_takes(option_set_bytes, "10 MiB", 10 << 20);
	assert_takes(option_set_bytes, "512kb", 512 << 10);
	assert_refuses(option_set_bytes, "10Mbit", "not a size");
	assert_takes(option_set_rate, "4k", 4000);
	assert_takes(option_set_rate, "2.5 kHz", 2500);
	assert_takes(option_set_rate, "1M", 1000000);
	assert_refuses(option_set_rate, "5G", "not a number from 1");
	assert_refuses(option_set_rate, "1,000", "not a number from 1");
	assert_takes(option_set_count, " 12\r", 12);
	assert_takes(option_set_cpus, "0, 1", 3);
	assert_takes(option_set_cpus, " 0 ,2 - 3 ", 13);
	assert_refuses(option_set_cpus, "0 1", "not a list of CPUs");
}

UNIT_TEST(choices_add_up_and_take_patterns)
{
	static const char *const given[] = { "eth*", "RADIO", "49", "[mmc0]", "a_task_with_a_long_name" };
	struct choices choices = {};

	for (size_t i = 0; i < ARRAY_SIZE(given); i++)
		synth_check(option_add_choice(&choices, given[i]));
	assert_int_equal(choices_of_irq(&choices, 7, "ETH0-rx"), 1);
	assert_int_equal(choices_of_irq(&choices, 49, "usb, radio, eth1"), 7);
	assert_int_equal(choices_of_irq(&choices, 4, "radio2"), 0);
	assert_int_equal(choices_of_irq(&choices, 4, "[mmc0]"), 8);
	assert_int_equal(choices_of_task(&choices, 50, 49, "a_task_with_a_l"), 4 | 16);
	assert_int_equal(choices_of_task(&choices, 5, 5, "a_task"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_have_many_spellings),
		cmocka_unit_test(a_limit_is_never_taken_for_seconds_or_minutes),
		cmocka_unit_test(sizes_rates_and_lists),
		cmocka_unit_test(choices_add_up_and_take_patterns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
