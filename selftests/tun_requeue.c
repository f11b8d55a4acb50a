// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE, skbs stay in the qdisc while the ring is full,
 * untouched and in their place. Reconfiguration lets none into the ring's
 * slack, which would run out.
 */
#include <linux/net_tstamp.h>

#include "fixture_mq.h"
#include "fixture_tap.h"

TEST_F(tap, link_comes_up_over_a_full_ring)
{
	fill_and_bounce(_metadata, self->q);
	queue_overfill(_metadata, self->q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, bypass_sender_is_refused_by_a_full_ring)
{
	ASSERT_EQ(0, queue_set_sender(self->q, SENDER_BYPASS));
	fill_and_bounce(_metadata, self->q);
	EXPECT_EQ(-ENOBUFS, sender_send(&self->q->tx));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, sender_send(&self->q->tx));
}

TEST_F(tap, waiting_packet_is_filtered_and_stamped_once)
{
	int counter = tun_count_filter(self->q->fd);
	int stamps = 0;

	ASSERT_GE(counter, 0);
	ASSERT_EQ(0, sender_setopt(&self->q->tx, SOL_SOCKET, SO_TIMESTAMPING,
				   SOF_TIMESTAMPING_TX_SOFTWARE |
				   SOF_TIMESTAMPING_OPT_TSONLY));
	fill_and_bounce(_metadata, self->q);
	queue_overfill(_metadata, self->q, 0, RING);
	EXPECT_EQ(RING, counter_read(counter));

	ASSERT_TRUE(queue_drain(self->q));
	EXPECT_EQ(2 * RING, counter_read(counter));
	while (recv(self->q->tx.fd, NULL, 0, MSG_ERRQUEUE) >= 0)
		stamps++;
	EXPECT_EQ(2 * RING, stamps);
	close(counter);
}

/* The qdisc has parked the segments that did not fit. */
TEST_F(tap, gso_segments_keep_their_place_in_a_shrink)
{
	ASSERT_EQ(0, queue_set_sender(self->q, SENDER_UDP));
	ASSERT_EQ(0, queue_send_gso(self->q, 4 * RING));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING - 1));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, RING, RING - 1);

	EXPECT_EQ(3 * RING, queue_backlog(self->q));
	EXPECT_TRUE(queue_drain(self->q));
}

/* The driver learns of the qdisc from the first skb, which it keeps. */
TEST_F(tap, qdisc_replaces_noqueue_over_a_full_ring)
{
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));

	queue_overfill(_metadata, self->q, 1, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* The queue is awake, and the ring fills behind the sender's back. It stops at
 * a batch beyond txqueuelen.
 */
TEST_F(tap, vhost_hands_back_more_than_fits)
{
	fill_cache(_metadata, self->q, 10);
	ASSERT_EQ(0, reader_stop(&self->q->rx));
	queue_overfill(_metadata, self->q, VHOST_BATCH - 10, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(mq, full_ring_moves_under_an_awake_queue)
{
	struct queue *q = self->q;

	queue_overfill(_metadata, &q[1], RING, BACKLOG);
	ASSERT_EQ(RING, sender_burst(&q[2].tx, RING));
	ASSERT_EQ(0, tun_detach(q[0].fd));

	ASSERT_EQ(0, follow(&q[2], 0));
	queue_overfill(_metadata, &q[2], 0, BACKLOG);
	EXPECT_TRUE(queue_drain(&q[2]));

	/* The bystander was neither woken nor robbed. */
	EXPECT_EQ(BACKLOG, queue_backlog(&q[1]));
	EXPECT_TRUE(queue_drain(&q[1]));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(mq, resize_covers_every_queue)
{
	struct queue *q = self->q;
	int i;

	for (i = 0; i < RIG_QUEUES; i++)
		queue_overfill(_metadata, &q[i], RING, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 200));
	if (resize_flushes(_metadata)) {
		for (i = 0; i < RIG_QUEUES; i++)
			expect_flush(_metadata, &q[i], RING, 200);
		return;
	}
	for (i = 0; i < RIG_QUEUES; i++)
		ASSERT_TRUE(eventually(queue_backlog(&q[i]) == 0));

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	for (i = 0; i < RIG_QUEUES; i++) {
		queue_overfill(_metadata, &q[i], 0, BACKLOG);
		ASSERT_TRUE(queue_drain(&q[i]));
	}
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* More than the slack of a small machine. A single skb in it fails on any. */
#define ROUNDS	100

/* Fill the ring of queue 0, and then send to it after each @change. */
static void expect_slack_unused(struct __test_metadata *_metadata,
				struct queue *q,
				int (*change)(struct queue *q, int round))
{
	int taken = tun_count_filter(q->fd);
	int i;

	ASSERT_GE(taken, 0);
	queue_overfill(_metadata, q, RING, 1);
	for (i = 0; i < ROUNDS; i++) {
		ASSERT_EQ(0, change(q, i));
		ASSERT_EQ(0, sender_send(&q->tx));
		ASSERT_EQ(RING, counter_read(taken))
			TH_LOG("round %d", i);
	}
	EXPECT_EQ(0, link_tx_dropped(q->tx.ifindex));
	EXPECT_TRUE(queue_read(q, RING));
	close(taken);
}

static int flap(struct queue *q, int round)
{
	return link_down(q->tx.ifindex) ?: link_up(q->tx.ifindex);
}

TEST_F_TIMEOUT(tap, link_flaps_leave_the_slack_unused, LONG_TEST)
{
	expect_slack_unused(_metadata, self->q, flap);
}

static int resize(struct queue *q, int round)
{
	return link_set_txqlen(q->tx.ifindex, RING - 1 + round % 2);
}

TEST_F_TIMEOUT(tap, resizes_leave_the_slack_unused, LONG_TEST)
{
	expect_slack_unused(_metadata, self->q, resize);
}

static int open_another(struct queue *q, int round)
{
	int fd = tun_open(RIG_NAME, MQ_FLAGS);

	return fd < 0 ? fd : close(fd);
}

TEST_F_TIMEOUT(mq, tunsetiff_leaves_the_slack_unused, LONG_TEST)
{
	expect_slack_unused(_metadata, self->q, open_another);
}

static int detach_another(struct queue *q, int round)
{
	int fd = q[1 + round % 2].fd;

	return tun_detach(fd) ?: tun_attach(fd);
}

TEST_F_TIMEOUT(mq, detaches_leave_the_slack_unused, LONG_TEST)
{
	expect_slack_unused(_metadata, self->q, detach_another);
}

TEST_HARNESS_MAIN
