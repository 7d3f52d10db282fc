/* SPDX-License-Identifier: GPL-2.0 */
/* For a command line that was meant for perf or OProfile: the line to type instead. */
#ifndef CLI_RETYPE_H
#define CLI_RETYPE_H

#include "base/error.h"

/* Makes that line the cure of @err, if it is what went wrong. @argv is the program's. */
void retype_cure(struct error *err, char **argv);

#endif
