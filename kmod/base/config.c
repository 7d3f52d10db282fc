// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>
#include <linux/sched.h>

#include "base/config.h"

struct apmu_config apmu_config __read_mostly;
pid_t apmu_reader __read_mostly;

void apmu_config_set(const struct apmu_config *config)
{
	apmu_config = *config;
	apmu_reader = current->tgid;
}
