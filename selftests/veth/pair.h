/* SPDX-License-Identifier: GPL-2.0 */
/* A veth pair whose receiver uses NAPI, and a flood to load it with.
 * Failures return -errno.
 */
#ifndef VETH_PAIR_H
#define VETH_PAIR_H

#include <pthread.h>
#include <stdatomic.h>

#include "addr.h"
#include "busy_poll.h"
#include "deadline.h"
#include "qdisc.h"
#include "sender.h"
#include "spin.h"
#include "sysfs.h"
#include "veth.h"

#define RING_SIZE	256
#define QDISC_LIMIT	1000
#define POLL_BUDGET	64
#define HOUR		"3600000000000"

struct pair {
	struct end tx, rx;
	struct sender sender;
	int sink;		/* sees what reaches the receiver's stack */
	int udp;		/* busy polls, after pair_hold() */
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

static inline long txq_limit(const struct pair *p, int queue)
{
	return txq_read(p, queue, "byte_queue_limits/limit");
}

/* @bound is "min" or "max". */
static inline int txq_set_limit(const struct pair *p, int queue,
				const char *bound, int packets)
{
	char path[64], text[16];

	snprintf(path, sizeof(path), "queues/tx-%d/byte_queue_limits/limit_%s",
		 queue, bound);
	snprintf(text, sizeof(text), "%d", packets);
	return end_write(&p->tx, path, text);
}

static inline int pair_fix_limit(const struct pair *p, int packets)
{
	return txq_set_limit(p, 0, "min", packets) ?:
	       txq_set_limit(p, 0, "max", packets);
}

static inline int pair_backlog(const struct pair *p)
{
	return qdisc_qlen(p->tx.ifindex, TC_H_ROOT);
}

static inline int set_channels(const struct end *end, int count)
{
	struct ethtool_channels channels = {
		.cmd = ETHTOOL_SCHANNELS,
		.rx_count = count,
		.tx_count = count,
	};

	return ethtool(end->name, &channels);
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
	*p = (struct pair) { .tx.name = name, .rx.name = "peer0", .udp = -1 };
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

/* Whether @n more packets arrive, however slowly. */
static inline bool pair_flows(struct pair *p, int n)
{
	long seen = pair_delivered(p), goal = seen + n;

	for (; seen < goal; seen = p->delivered)
		if (!eventually(pair_delivered(p) > seen))
			return false;
	return true;
}

/* Whether the qdisc runs empty, however slowly. */
static inline bool pair_drains(struct pair *p)
{
	int left;

	while ((left = pair_backlog(p)) > 0)
		if (!eventually(pair_backlog(p) < left))
			return false;
	return !left;
}

/* Have each poll leave the next one to a timer of @ns, and not to senders. */
static inline int pair_defer(struct pair *p, const char *ns)
{
	return end_write(&p->rx, "gro_flush_timeout", ns) ?:
	       end_write(&p->rx, "napi_defer_hard_irqs", "2");
}

/* Give the receiver the addresses that the sender's packets have. */
static inline int udp_open(struct pair *p)
{
	struct sockaddr_in at = { AF_INET, htons(PKT_PORT) };
	struct rtnl_msg m;

	p->udp = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (p->udp < 0 || bind(p->udp, (void *)&at, sizeof(at)))
		return -errno;
	link_request(&m, RTM_SETLINK, p->rx.ifindex);
	rtnl_put(&m, IFLA_ADDRESS, "\2\0\0\0\0\2", ETH_ALEN);
	return rtnl_talk(&m) ?: link_add_addr(p->rx.ifindex, PKT_PEER);
}

/* Stall the receiver: leave its polls to a busy poller, for up to an hour. Its
 * NAPI must run in the sender's softirq, and so be idle when a send returns.
 */
static inline int pair_hold(struct pair *p)
{
	int err = udp_open(p) ?: pair_defer(p, HOUR) ?:
		  busy_poll_prefer(p->udp, POLL_BUDGET) ?:
		  sender_send(&p->sender);

	if (err)
		return err;
	if (!eventually(recv(p->udp, NULL, 0, 0) >= 0))
		return -ETIMEDOUT;
	err = busy_poll_once(p->udp);
	pair_delivered(p);
	p->delivered = 0;
	return err;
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
	close(p->udp);
	link_delete(p->tx.ifindex);
}

#endif
