/* SPDX-License-Identifier: GPL-2.0 */
/* From a checkup to what works, what does not, and the cure. */
#ifndef ANALYSIS_DOCTOR_DOCTOR_DIAGNOSIS_H
#define ANALYSIS_DOCTOR_DOCTOR_DIAGNOSIS_H

#include "recorder/doctor_checkup.h"

struct shortfall {
	const char *id;		/* for scripts */
	char *problem;
	char *cure;
	char *command;		/* to run on the board; may be NULL */
	char *node;		/* device-tree source; may be NULL */
};

/* Before a trial, the sources are those to be expected. */
struct diagnosis {
	enum apmu_source samples, irq, switches;
	bool wakes;
	char *wiring;		/* in words; NULL if there is only a configuration */
	ARRAY(struct shortfall) shortfalls;	/* gravest first */
};

void diagnosis_make(struct diagnosis *diagnosis, const struct checkup *checkup);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
