// SPDX-License-Identifier: GPL-2.0
/* The facts that come from /proc and /sys, read from a made-up tree. */
#include "capture/system.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "model/facts.h"
#include "support/unit.h"

#define PUT(root, path, text) tree_put(root, path, text, sizeof(text) - 1)

static void tree_put(const char *root, const char *path, const char *data, size_t size)
{
	char *full = mem_printf("%s%s", root, path);
	FILE *file;

	for (char *slash = full + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(full, 0700);
	}
	file = fopen(full, "w");
	fwrite(data, 1, size, file);
	fclose(file);
	free(full);
}

static int tree_remove(const char *path, const struct stat *st, int flag, struct FTW *walk)
{
	(void)st, (void)flag, (void)walk;
	return remove(path);
}

static void take_fact(void *facts, const char *key, const char *value)
{
	facts_set(facts, key, value);
}

static void tree_fill(const char *root)
{
	PUT(root, "/proc/cmdline", "quiet console=tty0 console=ttyS2,1500000n8 rw\n");
	PUT(root, "/proc/consoles", "ttyS2   -W- (EC p a)  4:66\ntty0  -WU (E  p  )  4:1\n"
	    "ttyAMA0  -W- (E  p a)  204:64\n");
	PUT(root, "/sys/firmware/devicetree/base/chosen/stdout-path", "serial0:115200n8\0");
	PUT(root, "/proc/modules", "wifi 16384 1 a,b, Live 0xffff800008a00000 (O)\nbroken\n");
	PUT(root, "/sys/kernel/notes", "\6\0\0\0\1\0\0\0\0\1\0\0Linux\0\0\0\0\0\0\0"
	    "\4\0\0\0\2\0\0\0\3\0\0\0GNU\0\xab\x01\0\0");
	PUT(root, "/sys/module/wifi/notes/.note.gnu.build-id", "\4\0\0\0\xff\0\0\0\3\0\0\0GNU\0x");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpuidle/state0/name", "WFI\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpuidle/state1/name", "cpu-sleep\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpuidle/state1/latency", "700\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpuidle/state1/disable", "0\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpuidle/state0/usage", "3\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpuidle/state1/usage", "12\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpufreq/scaling_governor", "schedutil\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpufreq/scaling_min_freq", "408000\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpufreq/scaling_max_freq", "816000\n");
	PUT(root, "/sys/devices/system/cpu/cpu1/cpufreq/cpuinfo_max_freq", "1296000\n");
}

UNIT_TEST(consoles_idle_states_clocks_modules_and_build_ids_are_found)
{
	char root[] = P_tmpdir "/pmuread-test-XXXXXX";
	struct names names = {};
	struct facts facts;
	struct system_reader probe = { root, take_fact, &facts };

	assert_non_null(mkdtemp(root));
	tree_fill(root);
	facts_init(&facts, &names);
	system_describe(&probe, 0x3);
	system_describe_modules(&probe);
	PUT(root, "/sys/devices/system/cpu/cpu1/cpuidle/state1/usage", "19\n");
	system_describe_idle_use(&probe, 0x3);
	nftw(root, tree_remove, 8, FTW_DEPTH | FTW_PHYS);

	assert_int_equal(facts_number(&facts, "console.0.baud"), 1500000);
	assert_string_equal(facts_text(&facts, "console.1.name"), "tty0");
	assert_int_equal(facts_number(&facts, "console.1.baud"), 0);
	assert_int_equal(facts_number(&facts, "console.2.baud"), 115200);
	assert_int_equal(facts_number(&facts, "idle.1.1.exit_us"), 700);
	assert_int_equal(facts_number(&facts, "idle.1.1.usage"), 12);
	assert_int_equal(facts_number(&facts, "idle.1.1.end_usage"), 19);
	assert_string_equal(facts_text(&facts, "cpufreq.0.governor"), "");
	assert_string_equal(facts_text(&facts, "cpufreq.1.governor"), "schedutil");
	assert_int_equal(facts_number(&facts, "cpufreq.1.min_khz"), 408000);
	assert_int_equal(facts_number(&facts, "cpufreq.1.max_khz"), 816000);
	assert_int_equal(facts_number(&facts, "cpufreq.1.top_khz"), 1296000);
	assert_string_equal(facts_text(&facts, "kernel.build_id"), "ab01");
	assert_int_equal(facts_number(&facts, "modules.wifi.address"), 0xffff800008a00000);
	assert_string_equal(facts_text(&facts, "modules.wifi.build_id"), "");
	facts_free(&facts);
	names_free(&names);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(consoles_idle_states_clocks_modules_and_build_ids_are_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
