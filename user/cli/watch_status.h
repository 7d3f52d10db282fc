/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_WATCH_STATUS_H
#define CLI_WATCH_STATUS_H

#include <stdbool.h>

#include "base/error.h"

/* Says how the running watch is. It fails unless there is one, and it is healthy. */
struct error *watch_status_print(bool json);

#endif
