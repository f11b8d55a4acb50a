/* SPDX-License-Identifier: GPL-2.0 */
/* A veth pair whose receiver uses NAPI, and a flood to load it with.
 * Failures return -errno.
 */
#ifndef VETH_PAIR_H
#define VETH_PAIR_H

#include <pthread.h>
#include <stdatomic.h>

#include "deadline.h"
#include "qdisc.h"
#include "sender.h"
#include "spin.h"
#include "sysfs.h"
#include "veth.h"

#define RING_SIZE	256
#define QDISC_LIMIT	1000

struct pair {
	struct end tx, rx;
	struct sender sender;
	int sink;		/* sees what reaches the receiver's stack */
	long delivered;
	pthread_t flood;
	atomic_bool flooding;
	bool mixed;		/* the flood has quick packets too */
	long quick_sent;
};

/* The number in a sysfs file of one of the sender's queues. */
static inline long txq_read(const struct pair *p, int queue, const char *file)
{
	char path[64];

	snprintf(path, sizeof(path), "queues/tx-%d/%s", queue, file);
	return sysfs_read(p->tx.name, path);
}

static inline long txq_inflight(const struct pair *p, int queue)
{
	return txq_read(p, queue, "byte_queue_limits/inflight");
}

static inline int sink_open(struct pair *p)
{
	struct sockaddr_ll at = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_IP),
		.sll_ifindex = p->rx.ifindex,
	};

	p->sink = socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (p->sink < 0)
		return -errno;
	return sys_ret(bind(p->sink, (void *)&at, sizeof(at)));
}

/* Make a pair in a new namespace, with no qdisc. @name is the sender's. */
static inline int pair_open(struct pair *p, const char *name, int tx_queues,
			    int rx_queues)
{
	*p = (struct pair) { .tx.name = name, .rx.name = "peer0" };
	return netns_enter() ?: netns_mount_sysfs() ?:
	       veth_create(&p->tx, &p->rx, tx_queues, rx_queues) ?:
	       end_offload(&p->tx, ETHTOOL_STSO, false) ?:
	       end_offload(&p->rx, ETHTOOL_SGRO, true) ?:
	       link_up(p->rx.ifindex) ?: link_up(p->tx.ifindex) ?:
	       sink_open(p) ?:
	       sender_open(&p->sender, SENDER_PACKET, p->tx.ifindex, 0);
}

/* The packets that have reached the sink. It need not be read to count. */
static inline long pair_delivered(struct pair *p)
{
	struct tpacket_stats stats;
	socklen_t len;

	len = sizeof(stats);
	if (getsockopt(p->sink, SOL_PACKET, PACKET_STATISTICS, &stats, &len))
		return -errno;
	return p->delivered += stats.tp_packets;
}

/* Whether @n more packets arrive. */
static inline bool pair_flows(struct pair *p, int n)
{
	long goal = pair_delivered(p) + n;

	return eventually(pair_delivered(p) >= goal);
}

/* Send a frame that the sink does not see, and so does not slow down. */
static inline int send_quick(struct pair *p)
{
	struct sockaddr_ll to = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_802_EX1),
		.sll_ifindex = p->tx.ifindex,
		.sll_halen = ETH_ALEN,
	};

	return sys_ret(sendto(p->sender.fd, "", 1, 0, (void *)&to, sizeof(to)));
}

static inline void *flood_run(void *arg)
{
	struct pair *p = arg;

	/* Enough flows for every queue to get some. Each sends a long run, or
	 * a queue with no ring, which receives on this CPU, would set the pace.
	 */
	for (unsigned int i = 0; p->flooding; i++) {
		p->sender.stream = i / (2 * RING_SIZE) % 64;
		if (p->mixed && !(i % 8))
			p->quick_sent += send_quick(p) > 0;
		else
			sender_send(&p->sender);
	}
	return NULL;
}

/* Overload a receiver that runs in threads and takes @usecs a packet. */
static inline int flood_start(struct pair *p, int usecs)
{
	int err = socket_slow_down(p->sink, usecs) ?:
		  end_write(&p->rx, "threaded", "1");

	if (err)
		return err;
	p->flooding = true;
	err = pthread_create(&p->flood, NULL, flood_run, p);
	if (err)
		p->flooding = false;
	return -err;
}

static inline void flood_stop(struct pair *p)
{
	if (atomic_exchange(&p->flooding, false))
		pthread_join(p->flood, NULL);
}

static inline void pair_close(struct pair *p)
{
	flood_stop(p);
	sender_close(&p->sender);
	close(p->sink);
	link_delete(p->tx.ifindex);
}

#endif
