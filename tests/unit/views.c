// SPDX-License-Identifier: GPL-2.0
/* The basic views, run on recordings whose contents are known. */
#include "render/format/text.h"
#include "render/format/unit.h"
#include "support/synth.h"
#include "support/unit.h"

static struct synth *synth_with_everything(const char *comm, const char *symbol)
{
	struct synth *synth = synth_new(NULL);

	synth_task(synth, 100, comm);
	synth_kernel_symbol(synth, symbol, 0x1000, 0x100);
	synth_kernel_symbol(synth, "light", 0x2000, 0x100);
	synth_irq_name(synth, 5, "radio");
	synth_at(synth, 1, 10000);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, 100);
	synth_sample(synth, 100, 0x1010, 300, 200);
	synth_sample(synth, 100, 0x2010, 50, 0);
	synth_sample(synth, 100, 0x2020, 50, 0);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_BYSTANDER, apmu_rec_sample,
		     .task = synth_field(100), .pc = 0x2010, .weight = 9999);
	for (uint64_t i = 1; i <= 2; i++) {
		synth_at(synth, 1, i * 20000);
		synth_irq_entry(synth, 5);
		synth_at(synth, 1, i * 21500);
		synth_irq_exit(synth, 5);
	}
	return synth;
}

UNIT_TEST(report_shares_by_weight_without_bystanders)
{
	struct synth *synth = synth_with_everything("app", "heavy");

	assert_string_equal(synth_run(synth, &report_command, NULL),
			    "3 samples of cycles in 42.0 us, source pmu\n\n"
			    "Overhead  Samples  Command  Object             Symbol\n"
			    "  75.00%        1  app      [kernel.kallsyms]  [k] heavy\n"
			    "  25.00%        2  app      [kernel.kallsyms]  [k] light\n");
	synth_free(synth);
}

UNIT_TEST(irq_info_and_script_agree_with_the_events)
{
	struct synth *synth = synth_with_everything("app", "heavy");

	assert_contains(synth_run(synth, &irq_command, "--csv", NULL),
			"5,,2,47619.048,4.500,2.250,1.504,3.000,3.000,3.000,radio,handler");
	assert_contains(synth_run(synth, &irq_command, NULL), "wrapped");
	assert_contains(synth_run(synth, &info_command, "--json", NULL),
			"\"samples\": 3,\n    \"irq_entries\": 2,");
	assert_contains(synth_run(synth, &script_command, "--json", NULL), "\"late_ns\": 200");
	assert_string_equal(synth_run(synth, &script_command, "--all-events", "--time", "0.000021,30us", NULL),
			    "            app   100 [001]     0.000021: irq_exit: irq=5 name=radio"
			    " duration_ns=1500\n");
	synth_free(synth);
}

UNIT_TEST(names_stay_text_in_every_format)
{
	struct synth *synth = synth_with_everything("=1+1\033[2J\"\xff",
						    "</script>\xc2\x9b\xc3\xa9");

	assert_contains(synth_run(synth, &report_command, NULL), "=1+1\\x1b[2J\"\\xff");
	assert_contains(synth_run(synth, &script_command, "--all-events", NULL),
			"</script>\\xc2\\x9b\xc3\xa9");
	assert_contains(synth_run(synth, &report_command, "--csv", NULL),
			",\"'=1+1\\x1b[2J\"\"\\xff\",");
	assert_contains(synth_run(synth, &report_command, "--json", NULL),
			"\"=1+1\\u001b[2J\\\"\\\\xff\"");
	assert_contains(synth->output, "\"\\u003c/script>");
	synth_free(synth);
}

UNIT_TEST(a_table_fits_80_columns)
{
	char symbol[300] = {};
	struct synth *synth = synth_with_everything("fifteen_letters", memset(symbol, 'x', 299));
	const char *text = synth_run(synth, &report_command, NULL);

	assert_contains(text, "xxxxxxxxxxxxxxxxxxxx..\n");
	for (; *text; text += strcspn(text, "\n") + 1)
		assert_in_range(strcspn(text, "\n"), 0, TEXT_COLUMNS);
	synth_free(synth);
}

UNIT_TEST(quantities_keep_three_figures)
{
	assert_string_equal(unit_duration(999).text, "999 ns");
	assert_string_equal(unit_duration(1000).text, "1.00 us");
	assert_string_equal(unit_duration(999600).text, "1.00 ms");
	assert_string_equal(unit_duration(99960000).text, "100 ms");
	assert_string_equal(unit_bytes(1536).text, "1.50 KiB");
	assert_string_equal(unit_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(report_shares_by_weight_without_bystanders),
		cmocka_unit_test(irq_info_and_script_agree_with_the_events),
		cmocka_unit_test(names_stay_text_in_every_format),
		cmocka_unit_test(a_table_fits_80_columns),
		cmocka_unit_test(quantities_keep_three_figures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
