/* SPDX-License-Identifier: GPL-2.0 */
/* A tun under the stall guard, and one UDP socket that can send to any of its
 * queues. Like rig.h, this header asserts.
 */
#ifndef TUNTAP_GUARDED_H
#define TUNTAP_GUARDED_H

#include "kselftest_harness.h"

#include "controls.h"
#include "progs.h"
#include "qdisc.h"
#include "reader.h"

#ifndef TUN_F_USO4
#define TUN_F_USO4	0x20
#define TUN_F_USO6	0x40
#endif

#define DEV		"tun0"
#define MAX_QUEUES	32
#define BACKLOG		20
/* Room for about BACKLOG packets */
#define SMALL_SNDBUF	8192
#define LONG_TEST	120

/* How long the guard waits for a read */
#define GUARD_MS	1000

#define STAT(queue, name)	queue_stat(DEV, queue, name)
#define SWITCH(name, on)	ASSERT_EQ(0, priv_flag_set(DEV, name, on))
#define AWAIT(queue, name, value) \
	ASSERT_TRUE(eventually(STAT(queue, name) == (value)))

struct guarded {
	int ifindex;
	int queues;
	int fd[MAX_QUEUES];
	struct reader rx[MAX_QUEUES];
	unsigned int sent[MAX_QUEUES];
	struct sender tx;
	int sink;		/* for what is sent to this host */
};

/* A @root of NULL is mq. */
static inline void guarded_setup(struct __test_metadata *_metadata,
				 struct guarded *g, int queues, int ring,
				 const char *root)
{
	struct sockaddr_in any = { AF_INET, htons(PKT_PORT) };
	int i;

	ASSERT_EQ(0, netns_enter());
	for (i = 0; i < queues; i++) {
		g->fd[i] = tun_open(DEV, IFF_TUN | IFF_MULTI_QUEUE |
					 IFF_BACKPRESSURE);
		ASSERT_LE(0, g->fd[i]);
		ASSERT_EQ(0, reader_open(&g->rx[i], READER_READ, g->fd[i]));
	}
	g->queues = queues;
	g->ifindex = if_nametoindex(DEV);
	ASSERT_EQ(0, tun_steer_by_mark(g->fd[0]));
	ASSERT_EQ(0, link_set_txqlen(g->ifindex, ring));
	ASSERT_EQ(0, root ? qdisc_set(g->ifindex, TC_H_ROOT, root, 10000) :
			    qdisc_set_mq(g->ifindex, queues, 10000));
	ASSERT_EQ(0, link_add_addr(g->ifindex, PKT_LOCAL));
	ASSERT_EQ(0, link_up(g->ifindex));
	ASSERT_EQ(0, link_up(if_nametoindex("lo")));
	ASSERT_EQ(0, sender_open(&g->tx, SENDER_UDP, g->ifindex, 0));
	g->sink = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
	ASSERT_EQ(0, bind(g->sink, (void *)&any, sizeof(any)));

	if (ethtool_find(DEV, ETH_SS_PRIV_FLAGS, "stall-guard") < 0)
		SKIP(return, "tun has no stall guard");
	SWITCH("stall-guard", true);
}

static inline void guarded_teardown(struct guarded *g)
{
	int i;

	/* This is quicker than closing the files one by one. */
	link_delete(g->ifindex);
	for (i = 0; i < g->queues; i++) {
		reader_close(&g->rx[i]);
		close(g->fd[i]);
	}
	sender_close(&g->tx);
	close(g->sink);
}

/* Have the reader take UDP GSO packets whole. Before Linux 6.2 it gets their
 * segments, and only if it takes checksum offload.
 */
static inline int guarded_offload(struct guarded *g)
{
	if (!ioctl(g->fd[0], TUNSETOFFLOAD,
		   TUN_F_CSUM | TUN_F_USO4 | TUN_F_USO6))
		return 0;
	return sys_ret(ioctl(g->fd[0], TUNSETOFFLOAD, TUN_F_CSUM));
}

static inline int connect_to(int fd, const char *addr)
{
	struct sockaddr_in to = {
		AF_INET, htons(PKT_PORT), { inet_addr(addr) }
	};

	return sys_ret(connect(fd, (void *)&to, sizeof(to)));
}

static inline int shrink_sndbuf(struct guarded *g)
{
	return sender_setopt(&g->tx, SOL_SOCKET, SO_SNDBUF, SMALL_SNDBUF);
}

/* Try to send @n packets to @queue, and return how many the socket took. */
static inline int send_to(struct guarded *g, int queue, int n)
{
	g->tx.seq = g->sent[queue];
	n = sender_steer(&g->tx, queue) ?: sender_burst(&g->tx, n);
	g->sent[queue] = g->tx.seq;
	return n;
}

static inline bool sink_gets_one(struct guarded *g)
{
	char byte;

	return eventually(recv(g->sink, &byte, 1, 0) == 1);
}

/* One step of a tunnel with one thread, whose far end is PKT_PEER: it reads
 * only when it can send. Return whether it could.
 */
static inline bool relay(struct guarded *g)
{
	struct pollfd pfd = { .fd = g->tx.fd, .events = POLLOUT };
	struct pkt pkt;

	if (poll(&pfd, 1, 0) != 1)
		return false;
	if (!reader_recv(&g->rx[0], &pkt, 0))
		send_to(g, 0, 1);
	return true;
}

#endif
