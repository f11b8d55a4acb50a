/* SPDX-License-Identifier: GPL-2.0 */
/* One run of a setup, and what came of it. */
#ifndef COMPARE_RUN_H
#define COMPARE_RUN_H

#include <stdatomic.h>

#include "common.h"
#include "setup.h"

#define MAX_DELAYS	1024

enum mode { OFF, DEFAULT, AUTO };

struct flow_result {
	long due;		/* packets that its schedule called for */
	long sent;		/* of those, accepted while the link was up */
	long delivered;		/* packets of whole datagrams, or TCP's */
	long peer_delivered;	/* datagrams, of a shared socket's other peer */
	double peer_wait;	/* the longest of theirs */
	int delays;
	double delay[MAX_DELAYS];	/* of its first datagrams, sorted */
};

struct result {
	struct flow_result flow[MAX_FLOWS];
	atomic_long read;	/* packets that the readers took */
	long driver_drops, qdisc_drops, receiver_drops;
	long flushed;		/* a backlog that the core discarded */
	long stalls;		/* the guard's count */
	double longest_rest;	/* that a reader took by its own choice */
};

/* What the threads of a run share. */
struct run {
	const struct setup *setup;
	struct result *result;
	int round;		/* seeds the jitter of senders and readers */
	double start, end;	/* of the sending */
	int netns[ORIGINS], far_netns;
	int queue[MAX_QUEUES];	/* the files of the device under test */
	int far;		/* takes what the readers have read */
	int ifindex;
	atomic_bool link_down;
	atomic_int senders;	/* that have not finished */

	_Atomic double busy_until;	/* some reader has work until then */
};

/* Waking from idle costs the emulator as much as several packets do. So a busy
 * thread sleeps for about this long at least, and then does what has come due:
 * up to 12 packets, an eighth of the ring and 20 ms.
 */
static inline double nap(const struct setup *s)
{
	double packets = MIN(s->dev[RING] / 8, 12);

	return MIN(packets / MIN(capacity(s), 5000), 0.02);
}

void run_setup(const struct setup *s, enum mode variant, int round,
	       struct result *result);

void network_build(struct run *run, enum mode variant);
void network_event(struct run *run);
void network_count(struct run *run);
int network_backlog(struct run *run);
int network_ttl(int flow);

void readers_start(struct run *run);
void flows_start(struct run *run);

#endif
