// SPDX-License-Identifier: GPL-2.0
/* Which function an incident's samples blame. */
#include "analysis/latency/incident.h"

#include "support/unit.h"

/* Each letter is a sample of equal time: in a(), in b(), or with that frame missing. */
static void expect_culprit(const char *samples, const char *culprit)
{
	static struct incident incident;
	struct names names = {};

	incident_begin(&incident, 0, 0);
	for (; *samples; samples++) {
		struct part part = { .cause = CAUSE_SOFTIRQ, .ns = 100, .samples = 1 };
		struct callers *stack = &part.stack;
		const char name[2] = { *samples };

		stack->names[stack->count++] = names_intern(&names, "__delay");
		if (*samples != '-')
			stack->names[stack->count++] = names_intern(&names, name);
		stack->names[stack->count++] = names_intern(&names, "caller");
		incident_add(&incident, &part);
	}
	incident_conclude(&incident, &names);
	assert_string_equal(incident.culprit, culprit);
	names_free(&names);
}

UNIT_TEST(a_stray_sample_does_not_move_the_blame)
{
	expect_culprit("a", "a");
	expect_culprit("-aaaa", "a");
	expect_culprit("aa-aa", "a");
	expect_culprit("baaaaaaa-", "a");
}

UNIT_TEST(time_in_two_functions_is_their_callers)
{
	expect_culprit("ab", "caller");
	expect_culprit("aaab", "caller");
	expect_culprit("bbaaaaa", "caller");
	expect_culprit("a----", "caller");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stray_sample_does_not_move_the_blame),
		cmocka_unit_test(time_in_two_functions_is_their_callers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
