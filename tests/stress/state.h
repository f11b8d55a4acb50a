/* SPDX-License-Identifier: GPL-2.0 */
/* The tap, and what we know its state to be. device.h changes it. */
#ifndef STRESS_STATE_H
#define STRESS_STATE_H

#include <stdatomic.h>

#include "settings.h"

#define DEVICE "stress0"

enum qdisc { PFIFO, FQ_CODEL, PFIFO_FAST, MQ, NOQUEUE, QDISCS };

struct file {
	int fd;
	bool open;
	bool attached;
	bool vhost;
};

struct device {
	int ifindex;
	int namespaces[2];
	atomic_int netns;		/* 0 or 1 */
	struct file files[MAX_FILES];
	struct file *queues[MAX_FILES];
	int nfiles;
	atomic_int nqueues;
	int ring;			/* txqueuelen */
	int longest;			/* since the rings were last empty */
	bool slack;			/* a ring may be longer than that */
	enum qdisc qdisc;
	bool pfifo_child[MAX_FILES];	/* under mq; else pfifo_fast */
	bool flag;			/* IFF_BACKPRESSURE */
	bool forced;			/* ethtool's "backpressure" */
	bool guard;			/* ethtool's "stall-guard" */
	bool limit;			/* ethtool's "auto-limit" */
	bool xdp;
	bool bridged;
	long long guarded_since;	/* in this round, or 0 */
};

extern struct device dev;
extern const char * const qdisc_kinds[QDISCS];

bool device_flagged(void);
bool device_shared(void);
bool device_lossless(void);
void device_enter(int netns);

#endif
