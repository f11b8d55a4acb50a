/* SPDX-License-Identifier: GPL-2.0 */
/* What the command and the service share in /run. */
#ifndef COMMAND_STATE_H
#define COMMAND_STATE_H

#include "device.h"

/* Return the file that takes the locks below. Each thread needs its own. */
int state_open(void);

/* Whoever changes a namespace's devices reads the rules under its lock. So the
 * last to leave has followed the latest rules.
 */
#define LOCK_RULES 0
void state_lock(int state, ino_t netns);
void state_unlock(int state, ino_t netns);

void state_announce_service(void);
bool state_has_service(void);

/* For each device whose switches were changed, by its id */
struct record {
	unsigned int before, wanted;
};

bool record_get(const struct device *dev, struct record *record);
int record_put(const struct device *dev, struct record record);
void record_drop(const struct device *dev);

/* Drop those of devices that are gone. Return how many are left. */
size_t records_sweep(void);
size_t records_count(void);

#endif
