// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "base/config.h"

struct apmu_config apmu_config __read_mostly;
pid_t apmu_reader_pids[APMU_NR_READERS] __read_mostly;

/* What a tap may change, as the owner set it. */
static u64 owners_record, owners_long_wait_ns;
static u32 owners_probe_ns;

void apmu_config_set(const struct apmu_config *config)
{
	apmu_config = *config;
	owners_record = config->record;
	owners_probe_ns = config->probe_ns;
	owners_long_wait_ns = config->long_wait_ns;
	apmu_reader_pids[APMU_OWNER] = current->tgid;
}

/* A hook may see some of these changed before the others, and any mixture is sound. */
void apmu_config_tap(const struct apmu_config *tap)
{
	bool probes = tap && tap->probe_ns;

	WRITE_ONCE(apmu_reader_pids[APMU_TAP], tap ? current->tgid : 0);
	WRITE_ONCE(apmu_config.stack_copy_bytes, tap ? tap->stack_copy_bytes : 0);
	WRITE_ONCE(apmu_config.probe_ns, probes ? tap->probe_ns : owners_probe_ns);
	WRITE_ONCE(apmu_config.long_wait_ns, probes ? tap->long_wait_ns : owners_long_wait_ns);
	WRITE_ONCE(apmu_config.record, owners_record & (probes ? tap->record | ~APMU_RECORD_DEEP_IDLE : U64_MAX));
}

unsigned int apmu_cpu_from(unsigned int cpu)
{
	while (cpu < APMU_MAX_CPUS && !apmu_cpu_in(cpu, apmu_config.cpus))
		cpu++;
	return cpu;
}
