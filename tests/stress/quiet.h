/* SPDX-License-Identifier: GPL-2.0 */
/* The end of a round. */
#ifndef STRESS_QUIET_H
#define STRESS_QUIET_H

extern unsigned long backlogs_drained;

void quiet_point(void);

#endif
