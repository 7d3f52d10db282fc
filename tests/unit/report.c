// SPDX-License-Identifier: GPL-2.0
/* report, diff and top on stacks whose weights are known. */
#include "support/synth.h"
#include "support/unit.h"

enum { ENTRY = 0x1000, PARSE = 0x2000, SEND = 0x3000, COPY = 0x4000 };

static void sample(struct synth *synth, uint32_t task, uint32_t weight, const uint64_t *frames)
{
	synth_sample(synth, task, frames[0], weight, 0);
	synth_stack(synth, task, 0, 0, frames);
}

/* copy takes 30 under parse and @sending under send; parse recurses, and takes 20 itself. */
static struct synth *synth_calls(uint32_t sending)
{
	struct setup setup = synth_setup();
	struct synth *synth;

	setup.config.record |= APMU_RECORD_SAMPLE_STACK;
	synth = synth_new(&setup);
	synth_task(synth, 100, "rx");
	synth_task(synth, 200, "tx");
	synth_kernel_symbol(synth, "entry", ENTRY, 0x100);
	synth_kernel_symbol(synth, "parse", PARSE, 0x100);
	synth_kernel_symbol(synth, "send", SEND, 0x100);
	synth_kernel_symbol(synth, "copy", COPY, 0x100);
	synth_at(synth, 0, 10000);
	sample(synth, 100, 10, (uint64_t[]){ COPY + 4, PARSE + 8, ENTRY + 8, 0 });
	sample(synth, 100, 20, (uint64_t[]){ COPY + 8, PARSE + 8, ENTRY + 8, 0 });
	sample(synth, 100, 20, (uint64_t[]){ PARSE + 4, PARSE + 16, ENTRY + 8, 0 });
	synth_at(synth, 1, 20000);
	sample(synth, 200, sending, (uint64_t[]){ COPY + 4, SEND + 8, ENTRY + 16, 0 });
	return synth;
}

/* Without the line about the samples. */
#define REPORT(synth, ...) \
	(strstr(synth_run(synth, &report_command, __VA_ARGS__, NULL), "\n\n") + 2)

UNIT_TEST(children_count_a_recursive_function_once)
{
	struct synth *synth = synth_calls(50);

	assert_string_equal(REPORT(synth, "--children", "-s", "sym"),
			    "Children    Self  Symbol\n"
			    " 100.00%   0.00%  [k] entry\n"
			    "  80.00%  80.00%  [k] copy\n"
			    "  50.00%   0.00%  [k] send\n"
			    "  50.00%  20.00%  [k] parse\n");
	synth_free(synth);
}

UNIT_TEST(trees_go_down_to_callees_or_up_to_callers)
{
	struct synth *synth = synth_calls(50);

	assert_string_equal(REPORT(synth, "-g", "-s", "sym", "-S", "entry"),
			    "Children   Self  Symbol\n"
			    " 100.00%  0.00%  [k] entry\n"
			    "    |- 50.00% parse\n"
			    "    |  |- 30.00% copy\n"
			    "    |  `- 20.00% parse\n"
			    "    `- 50.00% send\n"
			    "              copy\n");
	assert_string_equal(REPORT(synth, "-g", "callee,25", "--no-children", "--sort", "Symbol"),
			    "Overhead  Samples  Symbol\n"
			    "  80.00%        3  [k] copy\n"
			    "    |- 50.00% send\n"
			    "    |         entry\n"
			    "    `- 30.00% parse\n"
			    "              entry\n"
			    "  20.00%        1  [k] parse\n");
	synth_free(synth);
}

UNIT_TEST(keys_group_and_filters_choose)
{
	struct synth *synth = synth_calls(150);

	assert_string_equal(REPORT(synth, "--sort", "cpu,pid,tid,comm,context"),
			    "Overhead  Samples  CPU  PID  TID  Command  Context\n"
			    "  75.00%        1    1  200  200  tx       kernel\n"
			    "  25.00%        3    0  100  100  rx       kernel\n");
	assert_contains(REPORT(synth, "--comms", "r,rx"), "Symbol\n  15.00%        2  rx");
	assert_contains(REPORT(synth, "-p", "100", "--percentage", "relative"), "Symbol\n  60.00%");
	assert_contains(REPORT(synth, "-C", "0"), "Symbol\n  60.00%");
	assert_contains(REPORT(synth, "--time", "15us,"), "Symbol\n 100.00%        1  tx");
	assert_null(strstr(REPORT(synth, "--percent-limit", "12"), "parse"));
	assert_null(strstr(synth_run(synth, &report_command, "--dsos", "libc.so.6", NULL), "copy"));
	synth_free(synth);
}

UNIT_TEST(diff_puts_the_largest_change_first)
{
	struct synth *before = synth_calls(150), *after = synth_calls(0);

	synth_sample(after, 200, SEND + 4, 50, 0);
	assert_contains(synth_run(after, &diff_command, synth_finish(before), "-s", "sym", NULL),
			"Baseline     Now     Delta  Symbol\n"
			"  90.00%  30.00%   -60.00%  [k] copy\n"
			"       -  50.00%   +50.00%  [k] send\n"
			"  10.00%  20.00%   +10.00%  [k] parse\n");
	synth_free(before);
	synth_free(after);
}

UNIT_TEST(top_shows_the_usual_callers)
{
	struct synth *synth = synth_calls(50);

	assert_contains(synth_run(synth, &top_command, "-g", "--no-children", NULL),
			"  80.00%  [kernel.kallsyms]  [k] copy\n          < send < entry\n");
	synth_free(synth);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(children_count_a_recursive_function_once),
		cmocka_unit_test(trees_go_down_to_callees_or_up_to_callers),
		cmocka_unit_test(keys_group_and_filters_choose),
		cmocka_unit_test(diff_puts_the_largest_change_first),
		cmocka_unit_test(top_shows_the_usual_callers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
