/* SPDX-License-Identifier: GPL-2.0 */
/* A device's switches and counters. Failures return -errno. */
#ifndef COMMAND_ETHTOOL_H
#define COMMAND_ETHTOOL_H

#include "device.h"

enum {
	BACKPRESSURE = 1,
	STALL_GUARD = 2,
	AUTO_LIMIT = 4,
};

#define SWITCHES 3

/* By the number of their bit above */
extern const char *const switch_names[SWITCHES];

struct switches {
	/* Those that the driver has, which is none on a stock kernel */
	unsigned int offered, on;
	/* All its private flags, and the bit that each of ours has there */
	uint32_t flags, bits[SWITCHES];
};

int switches_get(struct visit *visit, const struct device *dev,
		 struct switches *switches);

/* Leave its other private flags as switches_get() found them. */
int switches_set(struct visit *visit, const struct device *dev,
		 const struct switches *switches, unsigned int on);

/* The sums over all queues. -EOPNOTSUPP means that the driver has none. */
int counters_get(struct visit *visit, const struct device *dev,
		 uint64_t *stops, uint64_t *stalls);

#endif
