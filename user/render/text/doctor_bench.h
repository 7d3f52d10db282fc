/* SPDX-License-Identifier: GPL-2.0 */
/* The report of 'doctor --bench'. It names the board, and nothing that runs on it. */
#ifndef RENDER_TEXT_DOCTOR_BENCH_H
#define RENDER_TEXT_DOCTOR_BENCH_H

#include <stdio.h>

#include "recorder/doctor_checkup.h"
#include "recorder/doctor_silicon.h"
#include "recorder/hook_cost.h"

void doctor_bench_print(FILE *out, bool as_json, const struct checkup *checkup,
			const struct silicon *silicon, const struct hook_cost costs[NR_HOOK_COSTS]);

#endif
