// SPDX-License-Identifier: GPL-2.0
#include "analysis/doctor/doctor_wiring.h"

#include <string.h>

#include "base/mem.h"

#define IRQ_TYPE_LEVEL_HIGH 4

/* As in dts/. A second number makes them SPIs. */
static const struct {
	const char *compatible;		/* its beginning */
	uint8_t numbers[4];
} socs[] = {
	{ "fsl,imx8m", { 7 } },
	{ "fsl,imx93", { 7 } },
	{ "ti,am62", { 7 } },
	{ "qcom,ipq8074", { 7 } },
	{ "marvell,armada37", { 7 } },
	{ "renesas,r9a07g044", { 7 } },
	{ "marvell,ac5", { 12 } },
	{ "rockchip,rk3328", { 100, 101, 102, 103 } },
	{ "rockchip,rk3566", { 228, 229, 230, 231 } },
	{ "rockchip,rk3568", { 228, 229, 230, 231 } },
	{ "allwinner,sun50i-a64", { 116, 117, 118, 119 } },
	{ "allwinner,sun50i-h5", { 116, 117, 118, 119 } },
	{ "allwinner,sun50i-h6", { 140, 141, 142, 143 } },
	{ "amlogic,meson-gxbb", { 137, 138, 153, 154 } },
	{ "amlogic,meson-gxl", { 137, 138, 153, 154 } },
	{ "xlnx,zynqmp", { 143, 144, 145, 146 } },
};

static bool line_equal(struct apmu_line a, struct apmu_line b)
{
	return a.kind == b.kind && a.number == b.number;
}

static void wiring_add(struct wiring *wiring, struct apmu_line line)
{
	if (wiring->count < ARRAY_SIZE(wiring->lines))
		wiring->lines[wiring->count++] = line;
}

static void wiring_fold(struct wiring *wiring)
{
	for (size_t i = 1; i < wiring->count; i++)
		if (!line_equal(wiring->lines[i], wiring->lines[0]))
			return;
	wiring->count = wiring->count && wiring->lines[0].kind != APMU_LINE_NONE;
}

void wiring_said(struct wiring *wiring, const struct checkup *checkup)
{
	wiring->count = 0;
	if (checkup->stage == CHECKUP_TRIED) {
		checkup_for_each_cpu(cpu, checkup)
			wiring_add(wiring, checkup->wirings[cpu].said);
	} else {
		array_for_each(pmu, &checkup->tree.pmus)
			for (size_t i = 0; i < pmu->lines.count && !pmu->disabled; i++)
				wiring_add(wiring, pmu->lines.items[i]);
	}
	wiring_fold(wiring);
}

bool wiring_seen(struct wiring *wiring, const struct checkup *checkup)
{
	wiring->count = 0;
	checkup_for_each_cpu(cpu, checkup) {
		wiring_add(wiring, checkup->wirings[cpu].seen);
		if (!wiring->lines[0].kind ||
		    checkup->wirings[cpu].seen.kind != wiring->lines[0].kind)
			return false;
	}
	wiring_fold(wiring);
	/* A list goes by CPU number, so an offline CPU would shift it. */
	return wiring->count == 1 || !(checkup->cpus & (checkup->cpus + 1));
}

bool wiring_known(struct wiring *wiring, const struct checkup *checkup)
{
	wiring->count = 0;
	array_for_each(name, &checkup->tree.compatibles) {
		for (size_t i = 0; i < ARRAY_SIZE(socs) && !wiring->count; i++) {
			const uint8_t *numbers = socs[i].numbers;

			if (strncmp(*name, socs[i].compatible, strlen(socs[i].compatible)) != 0)
				continue;
			for (size_t cpu = 0; cpu < ARRAY_SIZE(socs[i].numbers) && numbers[cpu];
			     cpu++)
				wiring_add(wiring, (struct apmu_line){
					numbers[1] ? APMU_LINE_SPI : APMU_LINE_PPI, numbers[cpu] });
		}
	}
	return wiring->count;
}

bool wiring_equal(const struct wiring *a, const struct wiring *b)
{
	return a->count == b->count && !memcmp(a->lines, b->lines, a->count * sizeof(*a->lines));
}

bool wiring_is_shared(const struct wiring *wiring, const struct checkup *checkup)
{
	for (size_t i = 0; i < wiring->count; i++) {
		struct apmu_line line = wiring->lines[i];

		if (line.kind != APMU_LINE_SPI && line.kind != APMU_LINE_OTHER)
			continue;
		if (wiring->count == 1)
			return checkup->cpus & (checkup->cpus - 1);
		for (size_t j = 0; j < i; j++)
			if (line_equal(line, wiring->lines[j]))
				return true;
	}
	return false;
}

char *wiring_words(const struct wiring *wiring)
{
	static const char *const kinds[] = { "", "PPI ", "SPI ", "per-core line ", "line " };
	char *text;
	size_t size;
	FILE *out = mem_open_text(&text, &size);

	for (size_t i = 0; i < wiring->count; i++) {
		struct apmu_line line = wiring->lines[i];

		fputs(i ? ", " : "", out);
		if (line.kind == APMU_LINE_NONE || line.kind >= ARRAY_SIZE(kinds))
			fputs("none", out);
		else
			fprintf(out, "%s%u", i && wiring->lines[i - 1].kind == line.kind ?
				"" : kinds[line.kind], line.number);
	}
	fclose(out);
	return text;
}

char *wiring_parameter(const struct wiring *wiring)
{
	char *text;
	size_t size;
	FILE *out = mem_open_text(&text, &size);

	fputs(wiring->lines[0].kind == APMU_LINE_PPI ? "ppi" : "spi", out);
	for (size_t i = 0; i < wiring->count; i++)
		fprintf(out, "%c%u", i ? ',' : ':', wiring->lines[i].number);
	fclose(out);
	return text;
}

static const char *wiring_compatible(const struct checkup *checkup)
{
	array_for_each(pmu, &checkup->tree.pmus)
		if (pmu->handed)
			return "armpmu-prof,pmu";
	/* A 32-bit kernel's driver may know no later core; they are all driven alike. */
	return checkup->kernel.has[KCONFIG_ARM64] ? "arm,armv8-pmuv3" : "arm,cortex-a7-pmu";
}

static void wiring_put_affinity(FILE *out, const struct wiring *wiring, const struct devtree *tree)
{
	for (size_t cpu = 0; cpu < wiring->count; cpu++)
		if (!tree->cpus[cpu])
			return;
	fputs("\tinterrupt-affinity =", out);
	for (size_t cpu = 0; cpu < wiring->count; cpu++)
		fprintf(out, "%s<&{%s}>", !cpu ? " " : cpu % 2 ? ", " : ",\n\t\t", tree->cpus[cpu]);
	fputs(";\n", out);
}

/* Nodes are named by path, so that it also fits a tree that was decompiled. */
char *wiring_node(const struct wiring *wiring, const struct checkup *checkup)
{
	const struct devtree *tree = &checkup->tree;
	char *text;
	size_t size;
	FILE *out;

	if (!tree->gic || (wiring->count > 1 && wiring->lines[0].kind == APMU_LINE_PPI))
		return NULL;
	out = mem_open_text(&text, &size);
	array_for_each(pmu, &tree->pmus)
		fprintf(out, "/delete-node/ &{%s};\n", pmu->path);
	fprintf(out, "/ { pmu {\n\tcompatible = \"%s\";\n\tinterrupt-parent = <&{%s}>;\n"
		"\tinterrupts =", wiring_compatible(checkup), tree->gic);
	for (size_t i = 0; i < wiring->count; i++)
		fprintf(out, "%s<%d %u %d%s>", !i ? " " : i % 4 ? ", " : ",\n\t\t",
			wiring->lines[i].kind == APMU_LINE_PPI, wiring->lines[i].number,
			IRQ_TYPE_LEVEL_HIGH, tree->gic_cells > 3 ? " 0" : "");
	fputs(";\n", out);
	if (wiring->count > 1)
		wiring_put_affinity(out, wiring, tree);
	fputs("}; };\n", out);
	fclose(out);
	return text;
}
