// SPDX-License-Identifier: GPL-2.0
/* tun's private flags and its per-queue statistics. */
#include <linux/capability.h>

#include "kselftest_harness.h"

#include "controls.h"
#include "progs.h"
#include "qdisc_counts.h"
#include "reader.h"

#define DEV		"tap0"
#define FLAGS		(IFF_TAP | IFF_MULTI_QUEUE)
#define QUEUES		2
#define MAX_QUEUES	256
#define RING		128
#define BACKLOG		20

#define STAT(queue, name)	queue_stat(DEV, queue, name)
/* A kernel without the netdev family has only STAT(). */
#define EXPECT_QSTAT(value, queue, name) \
	EXPECT_EQ(netdev_family() == -ENOENT ? -ENOENT : (value), \
		  netdev_qstat(self->ifindex, queue, QSTATS_##name))
#define SWITCH(name, on)	ASSERT_EQ(0, priv_flag_set(DEV, name, on))
#define SEND(queue, n)		send_all(_metadata, &self->tx[queue], n)
#define RECEIVE(queue, seq, n)	receive_all(_metadata, self->rx, queue, seq, n)
#define OVERFILL(queue)		overfill(_metadata, self->tx, queue)
#define AWAIT(queue, name, value) \
	ASSERT_TRUE(eventually(STAT(queue, name) == (value)))

static void send_all(struct __test_metadata *_metadata, struct sender *tx,
		     int n)
{
	ASSERT_EQ(n, sender_burst(tx, n));
}

static void receive_all(struct __test_metadata *_metadata, struct reader *rx,
			int queue, int seq, int n)
{
	ASSERT_EQ(n, reader_expect(&rx[queue], queue, seq, n));
}

/* Fill the ring of @queue, and leave BACKLOG packets in its qdisc. */
static void overfill(struct __test_metadata *_metadata, struct sender *tx,
		     int queue)
{
	send_all(_metadata, &tx[queue], RING + BACKLOG);
	AWAIT(queue, "stopped", 1);
}

/* A tap whose program has not asked for backpressure. */
FIXTURE(tap) {
	int ifindex;
	int fd[QUEUES];
	struct sender tx[QUEUES];
	struct reader rx[QUEUES];
};

FIXTURE_SETUP(tap)
{
	int i;

	ASSERT_EQ(0, netns_enter());
	for (i = 0; i < QUEUES; i++) {
		self->fd[i] = tun_open(DEV, FLAGS);
		ASSERT_LE(0, self->fd[i]);
	}
	if (ethtool_find(DEV, ETH_SS_PRIV_FLAGS, "backpressure") < 0)
		SKIP(return, "tun has no private flag for backpressure");

	self->ifindex = if_nametoindex(DEV);
	ASSERT_EQ(0, tun_steer_by_mark(self->fd[0]));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	ASSERT_EQ(0, qdisc_set_mq(self->ifindex, QUEUES, 1000));
	ASSERT_EQ(0, link_add_addr(self->ifindex, PKT_LOCAL));
	ASSERT_EQ(0, link_up(self->ifindex));
	for (i = 0; i < QUEUES; i++) {
		ASSERT_EQ(0, sender_open(&self->tx[i], SENDER_UDP,
					 self->ifindex, i));
		ASSERT_EQ(0, sender_steer(&self->tx[i], i));
		ASSERT_EQ(0, reader_open(&self->rx[i], READER_READ,
					 self->fd[i]));
	}
}

FIXTURE_TEARDOWN(tap)
{
	int i;

	for (i = 0; i < QUEUES; i++) {
		reader_close(&self->rx[i]);
		sender_close(&self->tx[i]);
		close(self->fd[i]);
	}
}

/* Close the files of a persistent device, and open one with @flags. */
static int reopen(FIXTURE_DATA(tap) * self, int flags)
{
	int i, err = tun_persist(self->fd[0], true);

	for (i = 0; i < QUEUES; i++) {
		close(self->fd[i]);
		self->fd[i] = -1;
	}
	self->fd[0] = tun_open(DEV, flags);
	/* The link's bounce spares a wait for the new carrier to be noticed. */
	return err ?: reader_open(&self->rx[0], READER_READ, self->fd[0]) ?:
	       link_down(self->ifindex) ?: link_up(self->ifindex);
}

TEST_F(tap, drops_by_default)
{
	EXPECT_EQ(0, priv_flags(DEV));
	SEND(1, RING + BACKLOG);
	AWAIT(1, "ring_drops", BACKLOG);
	EXPECT_EQ(RING, STAT(1, "ring_used"));
	EXPECT_EQ(0, STAT(1, "stops"));
	EXPECT_EQ(0, STAT(0, "ring_drops"));
}

TEST_F(tap, switch_covers_every_queue)
{
	int i;

	SWITCH("backpressure", true);
	EXPECT_EQ(0, tun_flags(self->fd[0]) & IFF_BACKPRESSURE);
	for (i = 0; i < QUEUES; i++) {
		OVERFILL(i);
		RECEIVE(i, 0, RING + BACKLOG);
	}
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, switch_on_over_full_ring)
{
	SEND(0, RING);
	AWAIT(0, "ring_used", RING);
	SWITCH("backpressure", true);
	EXPECT_EQ(1, STAT(0, "stopped"));
	SEND(0, BACKLOG);
	RECEIVE(0, 0, RING + BACKLOG);
	EXPECT_EQ(0, STAT(0, "busy"));
}

TEST_F(tap, switch_off_wakes)
{
	SWITCH("backpressure", true);
	OVERFILL(0);
	OVERFILL(1);
	SWITCH("backpressure", false);
	AWAIT(0, "ring_drops", BACKLOG);
	AWAIT(1, "ring_drops", BACKLOG);
	EXPECT_EQ(0, STAT(1, "stopped"));
	EXPECT_EQ(1, STAT(1, "wakes"));
}

TEST_F(tap, switch_survives_tunsetiff)
{
	SWITCH("backpressure", true);
	ASSERT_EQ(0, reopen(self, FLAGS));
	OVERFILL(0);
	RECEIVE(0, 0, RING + BACKLOG);
}

TEST_F(tap, switch_off_leaves_programs_flag)
{
	ASSERT_EQ(0, reopen(self, FLAGS | IFF_BACKPRESSURE));
	EXPECT_EQ(0, priv_flags(DEV));
	SWITCH("backpressure", true);
	OVERFILL(0);
	SWITCH("backpressure", false);
	AWAIT(0, "stopped", 1);
	RECEIVE(0, 0, RING + BACKLOG);
}

TEST_F(tap, switch_needs_net_admin)
{
	struct __user_cap_header_struct hdr = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[2];

	ASSERT_EQ(0, syscall(SYS_capget, &hdr, caps));
	caps[0].effective &= ~CAP_TO_MASK(CAP_NET_ADMIN);
	ASSERT_EQ(0, syscall(SYS_capset, &hdr, caps));
	EXPECT_EQ(-EPERM, priv_flag_set(DEV, "backpressure", true));
	EXPECT_EQ(-EPERM, priv_flag_set(DEV, "stall-guard", true));
	EXPECT_EQ(0, priv_flags(DEV));
	EXPECT_EQ(0, STAT(0, "stopped"));
}

TEST_F(tap, unknown_flag_is_refused)
{
	struct ethtool_value value = { ETHTOOL_SPFLAGS, ~0U };

	EXPECT_EQ(-EINVAL, ethtool(DEV, &value));
	EXPECT_EQ(0, priv_flags(DEV));
}

TEST_F(tap, stats_follow_stop_and_wake)
{
	SWITCH("backpressure", true);
	OVERFILL(1);
	EXPECT_EQ(RING, STAT(1, "ring_used"));
	EXPECT_EQ(1, STAT(1, "stops"));
	EXPECT_EQ(0, STAT(1, "wakes"));
	EXPECT_EQ(0, STAT(0, "stopped"));
	EXPECT_EQ(0, STAT(0, "stops"));

	RECEIVE(1, 0, 1);
	EXPECT_EQ(RING - 1, STAT(1, "ring_used"));
	RECEIVE(1, 1, RING + BACKLOG - 1);
	EXPECT_EQ(0, STAT(1, "ring_used"));
	EXPECT_EQ(0, STAT(1, "stopped"));
	EXPECT_EQ(1, STAT(1, "wakes"));
	EXPECT_EQ(0, STAT(1, "busy"));
	EXPECT_EQ(0, STAT(1, "ring_drops"));
}

TEST_F(tap, stats_count_xdp_drops)
{
	int i;

	ASSERT_EQ(0, tun_detach(self->fd[1]));
	ASSERT_EQ(0, xdp_reflect(self->ifindex));
	for (i = 0; i < RING + BACKLOG; i++)
		ASSERT_EQ(0, pkt_inject(self->fd[0], 0, i));
	EXPECT_EQ(RING, STAT(0, "ring_used"));
	EXPECT_EQ(BACKLOG, STAT(0, "ring_drops"));
}

/* XDP fills the ring without stopping the queue. */
TEST_F(tap, stats_count_a_packet_kept_in_the_slack)
{
	int i;

	SWITCH("backpressure", true);
	ASSERT_EQ(0, tun_detach(self->fd[1]));
	ASSERT_EQ(0, xdp_reflect(self->ifindex));
	for (i = 0; i < RING; i++)
		ASSERT_EQ(0, pkt_inject(self->fd[0], 0, i));
	SEND(0, BACKLOG);
	AWAIT(0, "stopped", 1);
	EXPECT_EQ(1, STAT(0, "busy"));
	EXPECT_EQ(RING + 1, STAT(0, "ring_used"));
	EXPECT_EQ(0, STAT(0, "ring_drops"));
}

TEST_F(tap, stats_end_stop_on_link_down)
{
	SWITCH("backpressure", true);
	OVERFILL(0);
	ASSERT_EQ(0, link_down(self->ifindex));
	EXPECT_EQ(0, STAT(0, "stopped"));
	EXPECT_QSTAT(1, WHOLE_DEVICE, TX_WAKE);
	ASSERT_EQ(0, link_up(self->ifindex));
	EXPECT_EQ(1, STAT(0, "wakes"));
	EXPECT_EQ(0, STAT(1, "wakes"));
	/* The ring is still full. */
	EXPECT_EQ(2, STAT(0, "stops"));
}

TEST_F(tap, stats_outlive_their_queue)
{
	SWITCH("backpressure", true);
	OVERFILL(1);
	/* A full ring would stop its new queue. */
	RECEIVE(1, 0, 1);

	/* The second file moves to queue 0 with its ring, but no counts. */
	ASSERT_EQ(0, tun_detach(self->fd[0]));
	EXPECT_EQ(RING - 1, STAT(0, "ring_used"));
	EXPECT_EQ(0, STAT(0, "stops"));
	EXPECT_EQ(0, STAT(1, "ring_used"));
	EXPECT_QSTAT(-ENOENT, 1, TX_STOP);
	EXPECT_QSTAT(1, WHOLE_DEVICE, TX_STOP);

	/* The core still asks about queue 0 when no file is left. */
	ASSERT_EQ(0, tun_detach(self->fd[1]));
	EXPECT_EQ(0, STAT(0, "ring_used"));
	EXPECT_QSTAT(0, 0, TX_STOP);
	EXPECT_QSTAT(1, WHOLE_DEVICE, TX_STOP);
	EXPECT_QSTAT(1, WHOLE_DEVICE, TX_WAKE);
}

TEST_F(tap, stats_list_every_queue)
{
	int i;

	EXPECT_EQ(-ENOENT, STAT(QUEUES, "stopped"));
	for (i = QUEUES; i < MAX_QUEUES; i++)
		ASSERT_LE(0, tun_open(DEV, FLAGS));
	SWITCH("backpressure", true);
	ASSERT_EQ(0, sender_steer(&self->tx[0], MAX_QUEUES - 1));
	SEND(0, RING);
	AWAIT(MAX_QUEUES - 1, "stopped", 1);
	EXPECT_EQ(0, STAT(MAX_QUEUES - 1, "stalls"));
	/* This is quicker than closing the files one by one. */
	EXPECT_EQ(0, link_delete(self->ifindex));
}

TEST_HARNESS_MAIN
