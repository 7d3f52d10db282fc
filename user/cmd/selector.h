/* SPDX-License-Identifier: GPL-2.0 */
/* The names that -e takes, and what each asks of the module. */
#ifndef CMD_SELECTOR_H
#define CMD_SELECTOR_H

#include "base/error.h"
#include "model/live.h"

/*
 * Adds a comma-separated list to @request: counters, with no period yet, and
 * APMU_RECORD_* bits. The counters' names are allocated; see selector_free().
 */
struct error *selector_parse(struct live_request *request, const char *list);

void selector_free(struct live_request *request);

#endif
