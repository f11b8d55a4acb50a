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
static const struct tuning for_bursts = { 5000000, 60000000, 4096, 16 << 20 };

/* With auto-limit the standing queue is here, and CoDel has to keep it short.
 * Its usual 5 ms costs TCP on a long path a fifth of its rate.
 */
static const struct tuning for_delay = { 100000, 2000000, 10240, 32 << 20 };

#endif
