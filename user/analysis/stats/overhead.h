/* SPDX-License-Identifier: GPL-2.0 */
/* An estimate of the CPU time that making a recording took from its system. */
#ifndef ANALYSIS_STATS_OVERHEAD_H
#define ANALYSIS_STATS_OVERHEAD_H

#include "model/model.h"

struct overhead {
	uint64_t hooks_ns;	/* the events counted, at one instruction a cycle */
	uint64_t reader_ns;	/* as the kernel accounted it; 0 if the recording was cut */
	double percent;		/* both, of the time of all the CPUs recorded */
	bool partial;		/* some of what ran is not in it */
};

/* After the last event. Returns false if the file is not a whole session's events. */
bool overhead_estimate(struct overhead *overhead, const struct model *model);

#endif
