// SPDX-License-Identifier: GPL-2.0
#include "capture/devtree.h"

#include <dirent.h>
#include <endian.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/wildcard.h"

#define DEVTREE_ROOT	"/sys/firmware/devicetree/base"
#define DEVTREE_DEPTH	4
#define GIC_CELLS	3

struct property {
	size_t size;
	union {
		char text[2048];	/* ends in a zero byte */
		uint32_t cells[512];
	};
};

static bool property_read(struct property *property, const char *node, const char *name)
{
	char *path = mem_printf(DEVTREE_ROOT "%s/%s", node, name);
	FILE *file = fopen(path, "re");

	property->size = file ? fread(property->text, 1, sizeof(property->text) - 1, file) : 0;
	property->text[property->size] = '\0';
	if (file)
		fclose(file);
	free(path);
	return property->size;
}

#define property_for_each_text(at, property)						\
	for (const char *at = (property)->text; at < (property)->text + (property)->size;	\
	     at += strlen(at) + 1)

/* @patterns ends with NULL. */
static bool property_matches(const struct property *property, const char *const *patterns)
{
	for (; *patterns; patterns++)
		property_for_each_text(text, property)
			if (wildcard_matches(*patterns, text))
				return true;
	return false;
}

static void devtree_add_pmu(struct devtree *tree, const char *node, bool handed)
{
	struct devtree_pmu *pmu = array_push(&tree->pmus);
	struct property status;

	pmu->path = mem_strdup(node);
	pmu->handed = handed;
	pmu->disabled = property_read(&status, node, "status") &&
			strncmp(status.text, "ok", 2) != 0;
}

static void devtree_take_node(struct devtree *tree, const char *node)
{
	static const char *const pmus[] = {
		"arm,armv8-pmuv3", "arm,cortex-*-pmu", "arm,neoverse-*-pmu", "arm,arm11*-pmu", NULL,
	};
	static const char *const ours[] = { "armpmu-prof,pmu", NULL };
	static const char *const gics[] = {
		"arm,gic-v3", "arm,gic-400", "arm,cortex-a*-gic", "qcom,msm-qgic2", NULL,
	};
	struct property property;

	property_read(&property, node, "compatible");
	if (property_matches(&property, pmus) || property_matches(&property, ours)) {
		devtree_add_pmu(tree, node, !property_matches(&property, pmus));
	} else if (!tree->gic && property_matches(&property, gics) &&
		   property_read(&property, node, "#interrupt-cells")) {
		tree->gic = mem_strdup(node);
		tree->gic_cells = be32toh(property.cells[0]);
	}
}

static void devtree_walk(struct devtree *tree, const char *node, unsigned int depth)
{
	char *path = mem_printf(DEVTREE_ROOT "%s", node);
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, NULL, alphasort);

	free(path);
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_type == DT_DIR && entries[i]->d_name[0] != '.') {
			path = mem_printf("%s/%s", node, entries[i]->d_name);
			devtree_take_node(tree, path);
			if (depth > 1)
				devtree_walk(tree, path, depth - 1);
			free(path);
		}
		free(entries[i]);
	}
	free(entries);
}

static void devtree_read_lines(const struct devtree *tree, struct devtree_pmu *pmu)
{
	struct property property;
	size_t skip = property_read(&property, pmu->path, "interrupts-extended");
	size_t step = skip + tree->gic_cells;

	if (!skip)
		property_read(&property, pmu->path, "interrupts");
	if (tree->gic_cells < GIC_CELLS || tree->gic_cells > GIC_CELLS + 1)
		return;
	for (size_t at = 0; at + step <= property.size / 4; at += step)
		*array_push(&pmu->lines) = (struct apmu_line){
			.kind = property.cells[at + skip] ? APMU_LINE_PPI : APMU_LINE_SPI,
			.number = be32toh(property.cells[at + skip + 1]),
		};
}

static char *devtree_cpu_node(unsigned int cpu)
{
	char *link = mem_printf("/sys/devices/system/cpu/cpu%u/of_node", cpu);
	char target[256] = "", *node = NULL;

	if (readlink(link, target, sizeof(target) - 1) > 0)
		node = strstr(target, "/cpus/");
	free(link);
	return node ? mem_strdup(node) : NULL;
}

void devtree_read(struct devtree *tree)
{
	struct property property;

	*tree = (struct devtree){ .present = !access(DEVTREE_ROOT, F_OK) };
	if (property_read(&property, "", "model"))
		tree->model = mem_strdup(property.text);
	property_read(&property, "", "compatible");
	property_for_each_text(text, &property)
		*array_push(&tree->compatibles) = mem_strdup(text);
	devtree_walk(tree, "", DEVTREE_DEPTH);
	array_for_each(pmu, &tree->pmus)
		devtree_read_lines(tree, pmu);
	for (unsigned int cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		tree->cpus[cpu] = devtree_cpu_node(cpu);
}

void devtree_free(struct devtree *tree)
{
	array_for_each(text, &tree->compatibles)
		free(*text);
	array_for_each(pmu, &tree->pmus) {
		free(pmu->path);
		array_free(&pmu->lines);
	}
	for (unsigned int cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		free(tree->cpus[cpu]);
	array_free(&tree->compatibles);
	array_free(&tree->pmus);
	free(tree->model);
	free(tree->gic);
}
