/* SPDX-License-Identifier: GPL-2.0 */
/* The screen of 'pmuread doctor'. */
#ifndef RENDER_TEXT_DOCTOR_SCREEN_H
#define RENDER_TEXT_DOCTOR_SCREEN_H

#include <stdio.h>

#include "analysis/doctor/doctor_diagnosis.h"

void diagnosis_print(const struct diagnosis *diagnosis, const struct checkup *checkup, FILE *out);
void diagnosis_json(const struct diagnosis *diagnosis, const struct checkup *checkup, FILE *out);

#endif
