/* SPDX-License-Identifier: GPL-2.0 */
/* A bridge for the tap, and the two ways by which bystanders reach it. */
#ifndef STRESS_BRIDGE_H
#define STRESS_BRIDGE_H

#include "ledger.h"

/* The bridge sends frames for this station of station.h to the tap. */
#define TAP_STATION 2

void bridge_create(int netns);
void bridge_enslave(void);
void bridge_release(void);
void bridge_await(void);
void bridge_enter(enum source source, int netns);
int bridge_entrance(enum source source);

#endif
