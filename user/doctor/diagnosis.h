/* SPDX-License-Identifier: GPL-2.0 */
/* What "latmon doctor" prints. @test is NULL if no self-test ran. */
#ifndef LATMON_DOCTOR_DIAGNOSIS_H
#define LATMON_DOCTOR_DIAGNOSIS_H

#include "doctor/findings.h"
#include "doctor/self_test.h"
#include "export/json.h"

void plain_write_diagnosis(FILE *out, const struct findings *findings,
			   const struct self_test *test);
json_t *json_of_diagnosis(const struct findings *findings, const struct self_test *test);

#endif
