// SPDX-License-Identifier: GPL-2.0
/* What follows from the state of the tap. */
#include "netns_fd.h"

#include "history.h"
#include "state.h"

struct device dev;

const char * const qdisc_kinds[QDISCS] = {
	"pfifo", "fq_codel", "pfifo_fast", "mq", "noqueue"
};

/* Whether the driver counts the entries that it destroys. */
bool device_flagged(void)
{
	return dev.flag || dev.forced;
}

/* Whether the queues, as soon as there are two, have one qdisc between them. */
bool device_shared(void)
{
	return settings.queues > 1 && dev.qdisc != MQ;
}

/* Whether the driver must find room for every skb. */
bool device_lossless(void)
{
	if (dev.guard && device_shared() && dev.nqueues > 1)
		return false;

	return device_flagged() && dev.qdisc != NOQUEUE && dev.ring;
}

void device_enter(int netns)
{
	must(netns_join(dev.namespaces[netns]));
}
