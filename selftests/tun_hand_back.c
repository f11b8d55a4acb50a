// SPDX-License-Identifier: GPL-2.0
/* When vhost-net stops, it hands back what the guest has not taken. With
 * IFF_BACKPRESSURE, no skb is lost or overtaken in that.
 */
#include "fixture_tap.h"

/* As when a VM is paused and resumed. Each time, the backlog has refilled the
 * ring that the cache must go back to.
 */
TEST_F(tap, vhost_stops_with_cache_and_ring_full)
{
	int i;

	fill_cache(_metadata, self->q, 4 * VHOST_BATCH);
	for (i = 0; i < 10; i++) {
		ASSERT_EQ(0, reader_stop(&self->q->rx));
		ASSERT_EQ(0, link_tx_dropped(self->ifindex));
		ASSERT_TRUE(queue_read(self->q, 1));
	}

	/* The rest of the backlog has not crept into the driver. */
	EXPECT_GE(queue_backlog(self->q), 2 * VHOST_BATCH);
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(tap, vhost_closes_with_cache_and_ring_full)
{
	fill_cache(_metadata, self->q, VHOST_BATCH + BACKLOG);
	ASSERT_EQ(0, queue_set_reader(self->q, READER_EPOLL));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* A ring never shrinks, so below a new device's txqueuelen of 1000 it has more
 * slack than the driver asks for. Here it has exactly that.
 */
TEST_F(tap, slack_holds_a_batch)
{
	const int size = 1024;
	struct queue *q = self->q;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, size));
	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	ASSERT_EQ(VHOST_BATCH, sender_burst(&q->tx, VHOST_BATCH));
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(ring_empty(q->fd)));
	ASSERT_EQ(size + 1, sender_burst(&q->tx, size + 1));
	ASSERT_EQ(1, queue_backlog(q));

	ASSERT_EQ(0, queue_set_reader(q, READER_EPOLL));
	EXPECT_TRUE(queue_drain(q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* Leave a batch in vhost-net's cache, and nothing else anywhere. */
static void cache_only(struct __test_metadata *_metadata, struct queue *q)
{
	ASSERT_EQ(0, link_set_txqlen(q->tx.ifindex, 2 * VHOST_BATCH));
	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	ASSERT_EQ(VHOST_BATCH, sender_burst(&q->tx, VHOST_BATCH));
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(ring_empty(q->fd)));
}

TEST_F(tap, vhost_hands_back_to_a_ring_of_one)
{
	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 1));
	ASSERT_EQ(0, queue_set_reader(self->q, READER_EPOLL));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, vhost_hands_back_to_a_ring_of_size_zero)
{
	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 0));
	ASSERT_EQ(0, queue_set_reader(self->q, READER_EPOLL));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, shrink_to_zero_keeps_what_was_handed_back)
{
	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	ASSERT_EQ(0, reader_stop(&self->q->rx));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 0));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* Senders may still use the room that the ring had, and no more. */
TEST_F(tap, nothing_overtakes_what_was_handed_back)
{
	int sent;

	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(0, queue_set_reader(self->q, READER_EPOLL));
	ASSERT_TRUE(queue_read(self->q, 1));

	sent = sender_burst(&self->q->tx, BACKLOG);
	EXPECT_LE(sent, RING);
	EXPECT_EQ(BACKLOG - sent, link_tx_dropped(self->ifindex));
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_HARNESS_MAIN
