/* SPDX-License-Identifier: GPL-2.0 */
/* All threads, from which the reader chooses the victims. /proc costs about 17 times as much. */
#ifndef APMU_THREAD_LIST_H
#define APMU_THREAD_LIST_H

#include "uapi/armpmu_prof.h"

/* Context: the reader's system call. */
int apmu_threads_list(struct apmu_threads *threads);

#endif
