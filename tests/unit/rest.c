// SPDX-License-Identifier: GPL-2.0
/* Which of a task's sleeps is taken for its rest, and how long its jobs usually run. */
#include "analysis/timeline/rest.h"

#include "base/clock.h"
#include "support/unit.h"

/*
 * Each letter is a sleep: i for input, r for a reply there and a in another place, t and u
 * until a deadline, d for a delay, k in a driver and l on a lock; ? is a whose end nobody saw, and ! one
 * that a stranger has probably ended.
 * Returns a '.' for each that is rest, and an 'x' for each that is not.
 */
static const char *judge(struct rest *rest, const char *sleeps)
{
	static const struct { char letter; uint32_t place; enum site_kind kind; uint32_t ms; } table[] = {
		{ 'i', 1, SITE_INPUT, 8 }, { 'r', 1, SITE_INPUT, 1 }, { 'a', 2, SITE_INPUT, 5 },
		{ 't', 3, SITE_DEADLINE, 9 }, { 'u', 4, SITE_DEADLINE, 6 }, { 'd', 5, SITE_DELAY, 6 },
		{ 'k', 6, SITE_DRIVER, 9 }, { 'l', 7, SITE_BUSY, 9 }, { '?', 2, SITE_INPUT, 5 },
		{ '!', 2, SITE_INPUT, 5 },
	};
	static char said[64];
	size_t count = 0;

	*rest = (struct rest){};
	for (; *sleeps; sleeps++) {
		enum rest_end end = *sleeps == 'r' || *sleeps == 'a' ? REST_END_REPLY : REST_END_OTHER;
		__auto_type sleep = table;

		end = *sleeps == '?' ? REST_END_UNKNOWN : *sleeps == '!' ? REST_END_PROBABLY_OTHER : end;
		while (sleep->letter != *sleeps)
			sleep++;
		said[count++] = rest_learn(rest, sleep->place, sleep->kind, sleep->ms * NS_PER_MS,
					   end) ? '.' : 'x';
	}
	said[count] = '\0';
	return said;
}

static struct rest rest;

UNIT_TEST(a_sleep_whose_end_was_not_seen_teaches_nothing)
{
	assert_string_equal(judge(&rest, "?iaiaia?"), "......xx");
	assert_string_equal(judge(&rest, "i?i?i?i?"), "........");
	assert_string_equal(judge(&rest, "i!iaiaiaia"), ".......x.x");
	assert_string_equal(judge(&rest, "i!i!i!iai!"), "..........");
	/* A periodic task does not rest on input as well. */
	assert_string_equal(judge(&rest, "t?t?t?t?"), ".....x.x");
}

UNIT_TEST(a_sleep_in_the_midst_of_a_job_is_no_rest)
{
	assert_string_equal(judge(&rest, "iiidii"), "...x..");
	assert_string_equal(judge(&rest, "idididididid"), ".....x.x.x.x");
	assert_string_equal(judge(&rest, "tttttutt"), ".....x..");
	assert_string_equal(judge(&rest, "tttatata"), "...x.x.x");
	assert_string_equal(judge(&rest, "ilikikikik"), ".x.x.x.x.x");
}

UNIT_TEST(a_reply_that_passed_for_a_job_is_outweighed)
{
	assert_string_equal(judge(&rest, "titrtrtrtrtr"), ".........x.x");
	assert_false(rest_is_mixed(&rest));
	assert_string_equal(judge(&rest, "titrtrtrtrti"), ".........x..");
	assert_string_equal(judge(&rest, "ittttr"), ".....x");
}

UNIT_TEST(a_healthy_loop_is_not_taken_for_one_long_job)
{
	assert_string_equal(judge(&rest, "itttt"), ".....");
	assert_string_equal(judge(&rest, "tutututututu"), "............");
	assert_string_equal(judge(&rest, "?t?t?t?t"), "......x.");
	assert_string_equal(judge(&rest, "aaaaa"), ".....");
	assert_string_equal(judge(&rest, "kkkkk"), "xxx..");
	assert_false(rest_is_mixed(&rest));
}

UNIT_TEST(an_event_loop_needs_marks)
{
	assert_string_equal(judge(&rest, "iririr"), "......");
	assert_true(rest_is_mixed(&rest));
}

UNIT_TEST(a_slow_job_does_not_move_the_usual)
{
	rest = (struct rest){};
	assert_true(rest_usual_ns(&rest) == UINT64_MAX);
	rest_add_job(&rest, 6000);
	rest_add_job(&rest, 20);
	assert_int_equal(rest_usual_ns(&rest), 20);
	for (int i = 0; i < REST_JOBS; i++)
		rest_add_job(&rest, i % 3 ? 2000 : 9000);
	assert_int_equal(rest_usual_ns(&rest), 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sleep_whose_end_was_not_seen_teaches_nothing),
		cmocka_unit_test(a_sleep_in_the_midst_of_a_job_is_no_rest),
		cmocka_unit_test(a_reply_that_passed_for_a_job_is_outweighed),
		cmocka_unit_test(a_healthy_loop_is_not_taken_for_one_long_job),
		cmocka_unit_test(an_event_loop_needs_marks),
		cmocka_unit_test(a_slow_job_does_not_move_the_usual),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
