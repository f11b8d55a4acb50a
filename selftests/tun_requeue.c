// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE, an skb that comes to a ring which is already full
 * stays in the qdisc, untouched and in its place.
 */
#include <linux/net_tstamp.h>

#include "controls.h"
#include "fixture_mq.h"
#include "fixture_tap.h"

TEST_F(tap, link_comes_up_over_a_full_ring)
{
	fill_and_bounce(_metadata, self->q);
	queue_overfill(_metadata, self->q, 0, BACKLOG);

	/* The refusal stopped the queue, or the qdisc would spin. */
	EXPECT_EQ(1, qdisc_requeues(self->ifindex, TC_H_ROOT));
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

TEST_F(tap, requeued_packet_is_filtered_and_stamped_once)
{
	int counter = tun_count_filter(self->q->fd);
	int stamps = 0;

	ASSERT_GE(counter, 0);
	ASSERT_EQ(0, sender_setopt(&self->q->tx, SOL_SOCKET, SO_TIMESTAMPING,
				   SOF_TIMESTAMPING_TX_SOFTWARE |
				   SOF_TIMESTAMPING_OPT_TSONLY));
	fill_and_bounce(_metadata, self->q);
	queue_overfill(_metadata, self->q, 0, RING);
	ASSERT_GT(qdisc_requeues(self->ifindex, TC_H_ROOT), 0);
	EXPECT_EQ(RING, counter_read(counter));

	ASSERT_TRUE(queue_drain(self->q));
	EXPECT_EQ(2 * RING, counter_read(counter));
	while (recv(self->q->tx.fd, NULL, 0, MSG_ERRQUEUE) >= 0)
		stamps++;
	EXPECT_EQ(2 * RING, stamps);
	close(counter);
}

/* The shrink wakes the queue over a full ring, so the driver refuses the first
 * of the segments that the qdisc has parked.
 */
TEST_F(tap, refused_gso_segment_keeps_its_place)
{
	bool refused;

	ASSERT_EQ(0, queue_set_sender(self->q, SENDER_UDP));
	ASSERT_EQ(0, queue_send_gso(self->q, 4 * RING));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING - 1));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, RING - 1, RING - 1);
	refused = eventually(qdisc_requeues(self->ifindex,
					    TC_H_ROOT) > 3 * RING);
	/* A kernel with the switches may leave the queue stopped instead. */
	if (ethtool_find(RIG_NAME, ETH_SS_PRIV_FLAGS, "backpressure") < 0)
		ASSERT_TRUE(refused);

	ASSERT_TRUE(queue_read(self->q, RING - 1));
	self->q->next++;
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(tap, qdisc_replaces_noqueue_over_a_full_ring)
{
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));

	queue_overfill(_metadata, self->q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* The queue is awake, and the ring fills behind the sender's back. */
TEST_F(tap, vhost_hands_back_more_than_fits)
{
	fill_cache(_metadata, self->q, 10);
	ASSERT_EQ(0, reader_stop(&self->q->rx));
	queue_overfill(_metadata, self->q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(mq, full_ring_moves_under_an_awake_queue)
{
	struct queue *q = self->q;
	int requeues;

	queue_overfill(_metadata, &q[1], RING, BACKLOG);
	requeues = qdisc_requeues(self->ifindex, q[1].parent);
	ASSERT_EQ(RING, sender_burst(&q[2].tx, RING));
	ASSERT_EQ(0, tun_detach(q[0].fd));

	ASSERT_EQ(0, follow(&q[2], 0));
	queue_overfill(_metadata, &q[2], 0, BACKLOG);
	EXPECT_TRUE(queue_drain(&q[2]));

	/* The bystander was neither woken nor robbed. */
	EXPECT_EQ(requeues, qdisc_requeues(self->ifindex, q[1].parent));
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
		ASSERT_TRUE(queue_read(&q[i], RING));
		q[i].next += BACKLOG;
		ASSERT_TRUE(queue_drain(&q[i]));
	}
	EXPECT_EQ(RIG_QUEUES * BACKLOG, link_tx_dropped(self->ifindex));
}

TEST_HARNESS_MAIN
