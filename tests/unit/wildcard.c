// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/wildcard.h"
#include "support/unit.h"

UNIT_TEST(test_agrees_with_fnmatch)
{
	static const char *const elements[] = {
		"a", "b", "-", "]", "*", "*", "?", "\\*", "\\[",
		"[ab]", "[!a]", "[a-c]", "[]a]", "[a-]",
	};
	unsigned int seed = 1, matched = 0;

	for (int round = 0; round < 50000; round++) {
		char pattern[32] = "", text[8] = "", *end = pattern;
		bool want;

		for (int i = rand_r(&seed) % 5; i; i--)
			end = stpcpy(end, elements[rand_r(&seed) % ARRAY_SIZE(elements)]);
		for (int i = rand_r(&seed) % 6; i--;)
			text[i] = "aabc-]*["[rand_r(&seed) % 8];
		want = !fnmatch(pattern, text, 0);
		matched += want;
		if (wildcard_matches(pattern, text) != want)
			fail_msg("'%s' on '%s' should give %d", pattern, text, want);
	}
	assert_true(matched > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_agrees_with_fnmatch) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
