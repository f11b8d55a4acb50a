/* SPDX-License-Identifier: GPL-2.0 */
/* The control operations. */
#ifndef STRESS_OPS_H
#define STRESS_OPS_H

#include <stdbool.h>

void ops_prepare(bool gentle);
void ops_random(bool gentle);
void ops_trip_guard(void);
void ops_excuse_lapse(void);
unsigned long ops_report(void);

#endif
