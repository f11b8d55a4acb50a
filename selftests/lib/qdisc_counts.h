/* SPDX-License-Identifier: GPL-2.0 */
/* What a qdisc has dropped and requeued. Failures return -errno. */
#ifndef TUNTAP_QDISC_COUNTS_H
#define TUNTAP_QDISC_COUNTS_H

#include "qdisc.h"

static inline int qdisc_drops(int ifindex, __u32 parent)
{
	struct gnet_stats_queue stats = {};

	return qdisc_stats(ifindex, parent, &stats) ?: (int)stats.drops;
}

/* Not only NETDEV_TX_BUSY counts: so does the packet that an empty fifo or
 * fq_codel lets straight through to a stopped queue. prio never does that.
 */
static inline int qdisc_requeues(int ifindex, __u32 parent)
{
	struct gnet_stats_queue stats = {};

	return qdisc_stats(ifindex, parent, &stats) ?: (int)stats.requeues;
}

#endif
