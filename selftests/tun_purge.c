// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE, a backlog moves on when its ring is taken away, and
 * what is destroyed in that counts in tx_dropped.
 */
#include "fixture_mq.h"
#include "fixture_tap.h"

/* The ring keeps its packets, and takes no more. */
TEST_F(tap, shrink_to_zero_drops_the_backlog)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 0));
	if (resize_flushes(_metadata)) {
		EXPECT_EQ(0, queue_backlog(self->q));
	} else {
		EXPECT_TRUE(eventually(link_tx_dropped(self->ifindex) ==
				       BACKLOG));
	}
	ASSERT_TRUE(queue_read(self->q, RING));
	self->q->next += BACKLOG;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
}

/* Queue 0 was stopped when its file left. Nothing but the hand-over can wake
 * it, as its new ring is empty.
 */
static void expect_hand_over(struct __test_metadata *_metadata, struct queue *q)
{
	EXPECT_EQ(RING, link_tx_dropped(q->tx.ifindex));
	ASSERT_EQ(BACKLOG, reader_expect(&q[2].rx, 0, RING, BACKLOG));

	ASSERT_EQ(0, follow(&q[2], 0));
	queue_overfill(_metadata, &q[2], RING, BACKLOG);
	EXPECT_TRUE(queue_drain(&q[2]));
	EXPECT_EQ(RING, link_tx_dropped(q->tx.ifindex));
}

TEST_F(mq, detach_hands_the_backlog_to_the_last_file)
{
	queue_overfill(_metadata, &self->q[0], RING, BACKLOG);
	ASSERT_EQ(0, tun_detach(self->q[0].fd));
	expect_hand_over(_metadata, self->q);
}

TEST_F(mq, close_hands_the_backlog_to_the_last_file)
{
	queue_overfill(_metadata, &self->q[0], RING, BACKLOG);
	queue_close(&self->q[0]);
	expect_hand_over(_metadata, self->q);
}

/* The core never takes slot 0 away, so its backlog would stay charged to the
 * senders for as long as no file is attached.
 */
TEST_F(mq, backlog_of_the_last_queue_drains_as_drops)
{
	struct queue *q = self->q;

	queue_close(&q[2]);
	queue_close(&q[1]);
	queue_overfill(_metadata, q, RING, BACKLOG);
	ASSERT_EQ(0, tun_detach(q->fd));
	ASSERT_TRUE(eventually(link_tx_dropped(self->ifindex) ==
			       RING + BACKLOG));
	q->next = q->tx.seq;

	ASSERT_EQ(0, tun_attach(q->fd));
	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(mq, close_of_a_detached_file_is_counted)
{
	detach_with_entries(_metadata, &self->q[0]);
	queue_close(&self->q[0]);
	EXPECT_EQ(RING, link_tx_dropped(self->ifindex));
}

TEST_HARNESS_MAIN
