/* SPDX-License-Identifier: GPL-2.0 */
/* The fq_codel that a device gets in place of a qdisc that nobody chose. */
#ifndef COMMAND_TUNING_H
#define COMMAND_TUNING_H

#include <stdint.h>

/* In microseconds, packets and bytes */
struct tuning {
	uint32_t target, interval, limit, memory;
};

/* For bursts. CoDel practically never drops: it would take single fragments,
 * and parts of a burst that the reader is about to get through. The limits end
 * an overload instead, and a sparse flow still passes a flood.
 */
static const struct tuning for_bursts = {
	.target = 5000000,
	.interval = 60000000,
	.limit = 4096,
	.memory = 16 << 20,
};

/* With auto-limit the standing queue is here, and CoDel has to keep it short.
 * Its usual 5 ms costs TCP on a long path a fifth of its rate, and 50 ms with
 * an interval of a second still 8% at 600 ms.
 */
static const struct tuning for_delay = {
	.target = 100000,
	.interval = 2000000,
	.limit = 10240,
	.memory = 32 << 20,
};

#endif
