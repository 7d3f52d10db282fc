// SPDX-License-Identifier: GPL-2.0
/* The doctor's advice for boards that the emulator cannot play. */
#include "analysis/doctor/doctor_diagnosis.h"

#include "base/mem.h"
#include "render/text/doctor_screen.h"
#include "support/unit.h"

#define NR_CORES		4
#define CORTEX_A53	0x410fd034
#define CORTEX_A72	0x410fd083

/* A quad core whose kernel has all but a PMU node and its driver. */
static struct checkup *board_new(const char *soc)
{
	struct checkup *checkup = mem_zalloc(sizeof(*checkup));

	checkup->stage = CHECKUP_NO_MODULE;
	checkup->cpus = (1 << NR_CORES) - 1;
	for (int option = 0; option < KCONFIG_NR_OPTIONS; option++)
		checkup->kernel.has[option] = true;
	checkup->kernel.has[KCONFIG_ARM] = false;
	checkup->kernel.has[KCONFIG_HW_PERF_EVENTS] = false;
	checkup->kernel.has[KCONFIG_MODULE_SIG_FORCE] = false;
	checkup->kernel.has[KCONFIG_TRIM_UNUSED_KSYMS] = false;
	*array_push(&checkup->tree.compatibles) = mem_strdup("acme,gateway");
	*array_push(&checkup->tree.compatibles) = mem_strdup(soc);
	checkup->tree.gic = mem_strdup("/soc/gic");
	checkup->tree.gic_cells = 3;
	checkup_for_each_cpu(cpu, checkup) {
		checkup->cores[cpu].midr = CORTEX_A53;
		checkup->tree.cpus[cpu] = mem_printf("/cpus/cpu@%u", cpu);
	}
	return checkup;
}

static void board_try(struct checkup *checkup, enum apmu_reason reason)
{
	checkup->stage = CHECKUP_TRIED;
	checkup->counts = (struct counts){ .samples = 1, .irq_entries = 1, .switches = 1 };
	checkup->config = (struct apmu_config){
		.record = APMU_RECORD_WAKE,
		.sample_source = APMU_SOURCE_TIMER,
		.sample_reason = reason,
		.irq_source = APMU_SOURCE_TRACEPOINT,
		.switch_source = APMU_SOURCE_TRACEPOINT,
	};
}

/* Frees @checkup. A part that begins with '!' must be absent. */
static void board_expect(struct checkup *checkup, const char *const *parts)
{
	struct diagnosis diagnosis;
	char *text;
	size_t size;
	FILE *out = mem_open_text(&text, &size);

	diagnosis_make(&diagnosis, checkup);
	diagnosis_print(&diagnosis, checkup, out);
	diagnosis_json(&diagnosis, checkup, out);
	fclose(out);
	for (; *parts; parts++) {
		if (**parts != '!')
			assert_contains(text, *parts);
		else if (strstr(text, *parts + 1))
			fail_msg("'%s' is in:\n%s", *parts + 1, text);
	}
	free(text);
	diagnosis_free(&diagnosis);
	checkup_free(checkup);
	free(checkup);
}

#define EXPECT(checkup, ...) board_expect(checkup, (const char *const []){ __VA_ARGS__, NULL })

UNIT_TEST(a_known_soc_gets_its_node_before_the_module_loads)
{
	EXPECT(board_new("rockchip,rk3328"), "insmod armpmu_prof.ko irq=spi:100,101,102,103",
	       "interrupts = <0 100 4>, <0 101 4>, <0 102 4>, <0 103 4>;",
	       "interrupt-affinity = <&{/cpus/cpu@0}>, <&{/cpus/cpu@1}>,");
	EXPECT(board_new("allwinner,sun50i-h616"), "irq=spi:140,141,142,143");
	EXPECT(board_new("marvell,ac5"), "irq=ppi:12", "interrupts = <1 12 4>;", "!affinity");
}

UNIT_TEST(an_unknown_soc_gets_no_guess)
{
	EXPECT(board_new("mediatek,mt7981"), "no-node", "finds the interrupt by trial", "!irq=");
}

UNIT_TEST(a_trial_counts_for_more_than_the_table)
{
	struct checkup *checkup = board_new("fsl,imx8mp");

	board_try(checkup, APMU_REASON_NO_NODE);
	checkup->tree.gic_cells = 4;
	checkup_for_each_cpu(cpu, checkup)
		checkup->wirings[cpu].seen = (struct apmu_line){ APMU_LINE_PPI, 9 };
	EXPECT(checkup, "echo ppi:9 >", "<1 9 4 0>", "!ppi:7");
}

UNIT_TEST(clusters_with_different_ppis_get_no_single_node)
{
	struct checkup *checkup = board_new("acme,soc");

	board_try(checkup, APMU_REASON_NO_NODE);
	checkup->cores[2].midr = CORTEX_A72;
	checkup->cores[3].midr = CORTEX_A72;
	checkup_for_each_cpu(cpu, checkup)
		checkup->wirings[cpu].seen = (struct apmu_line){ APMU_LINE_PPI, 7 + cpu / 2 };
	EXPECT(checkup, "2 x Cortex-A53", "2 x Cortex-A72", "echo ppi:7,7,8,8 >", "!compatible",
	       "!add the node");
}

UNIT_TEST(an_spi_for_each_cluster_is_shared)
{
	struct checkup *checkup = board_new("amlogic,g12b");

	board_try(checkup, APMU_REASON_NO_NODE);
	checkup_for_each_cpu(cpu, checkup)
		checkup->wirings[cpu].seen = (struct apmu_line){ APMU_LINE_SPI, 137 + cpu / 2 };
	EXPECT(checkup, "echo spi:137,137,138,138 >", "one CPU at a time");
}

UNIT_TEST(an_offline_cpu_spoils_a_list)
{
	struct checkup *checkup = board_new("acme,soc");

	board_try(checkup, APMU_REASON_NO_NODE);
	checkup->cpus = 0xd;
	checkup_for_each_cpu(cpu, checkup)
		checkup->wirings[cpu].seen = (struct apmu_line){ APMU_LINE_SPI, 40 + cpu };
	EXPECT(checkup, "Bring every CPU online", "!echo spi");
}

UNIT_TEST(where_no_node_can_help_none_is_offered)
{
	struct checkup *checkup = board_new("acme,soc");

	board_try(checkup, APMU_REASON_IRQ_SILENT);
	EXPECT(checkup, "the line may be secure", "!compatible");

	checkup = board_new("acme,soc");
	board_try(checkup, APMU_REASON_NOT_COUNTING);
	EXPECT(checkup, "NIDEN", "!compatible");

	checkup = board_new("acme,soc");
	checkup->settings.acpi = true;
	EXPECT(checkup, "by ACPI", "CONFIG_HW_PERF_EVENTS=y", "!compatible");
}

UNIT_TEST(the_name_of_a_board_stays_text)
{
	struct checkup *checkup = board_new("acme,soc");

	checkup->tree.model = mem_strdup("Gate\033[2Jway");
	EXPECT(checkup, "Gate", "!\033");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_known_soc_gets_its_node_before_the_module_loads),
		cmocka_unit_test(an_unknown_soc_gets_no_guess),
		cmocka_unit_test(a_trial_counts_for_more_than_the_table),
		cmocka_unit_test(clusters_with_different_ppis_get_no_single_node),
		cmocka_unit_test(an_spi_for_each_cluster_is_shared),
		cmocka_unit_test(an_offline_cpu_spoils_a_list),
		cmocka_unit_test(where_no_node_can_help_none_is_offered),
		cmocka_unit_test(the_name_of_a_board_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
