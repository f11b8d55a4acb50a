// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE and mq, the file that a detach moves to another slot
 * keeps its backlog.
 */
#include "fixture_mq.h"

/* Longer than the qdisc's quota, so that it takes several runs. */
#define LONG_BACKLOG	500

/* The file of @q has moved to slot 0. What it was sent since comes last. */
static void expect_backlog_kept(struct __test_metadata *_metadata,
				struct queue *q)
{
	ASSERT_EQ(0, follow(q, 0));
	queue_overfill(_metadata, q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
	EXPECT_EQ(0, link_tx_dropped(q->tx.ifindex));
}

TEST_F(mq, last_file_keeps_its_backlog_in_a_close)
{
	queue_overfill(_metadata, &self->q[2], RING, LONG_BACKLOG);
	queue_close(&self->q[0]);
	expect_backlog_kept(_metadata, &self->q[2]);
}

/* A lockless qdisc keeps its length and its state elsewhere. */
TEST_F(mq, last_file_keeps_its_backlog_under_default_qdiscs)
{
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, LONG_BACKLOG));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "mq", 0));
	queue_overfill(_metadata, &self->q[2], LONG_BACKLOG, LONG_BACKLOG);
	ASSERT_EQ(0, tun_detach(self->q[0].fd));
	expect_backlog_kept(_metadata, &self->q[2]);
}

/* The last file moves twice, and inherits a backlog on the way. */
TEST_F(mq, every_backlog_reaches_the_only_survivor)
{
	struct queue *q = self->q;
	int i;

	for (i = 0; i < RIG_QUEUES; i++)
		queue_overfill(_metadata, &q[i], RING, BACKLOG);
	ASSERT_EQ(0, tun_detach(q[1].fd));
	ASSERT_EQ(0, tun_detach(q[0].fd));

	ASSERT_TRUE(queue_drain(&q[2]));
	EXPECT_EQ(BACKLOG, reader_expect(&q[2].rx, 1, RING, BACKLOG));
	EXPECT_EQ(BACKLOG, reader_expect(&q[2].rx, 0, RING, BACKLOG));
	EXPECT_EQ(2 * RING, link_tx_dropped(self->ifindex));
}

/* The most that detaches leave with a file, beyond its ring. */
#define DRAIN_MAX	4096
#define MOVES		10

/* A file that is never read moves down slot by slot, each with a backlog. */
TEST_F_TIMEOUT(mq, kept_backlogs_are_bounded, LONG_TEST)
{
	struct queue *q = &self->q[2];
	int i, others[MOVES];

	ASSERT_EQ(0, tun_detach(q->fd));
	for (i = 0; i < MOVES; i++) {
		others[i] = tun_open(RIG_NAME, MQ_FLAGS);
		ASSERT_GE(others[i], 0);
	}
	ASSERT_EQ(0, tun_attach(q->fd));
	for (i = 1; i <= MOVES; i++)
		ASSERT_EQ(0, qdisc_set(self->ifindex, MQ_CHILD(2 + i), "pfifo",
				       RIG_LIMIT));

	for (i = MOVES; i > 0; i--) {
		ASSERT_EQ(0, follow(q, 2 + i));
		queue_overfill(_metadata, q, i == MOVES ? RING : 0,
			       LONG_BACKLOG);
		close(others[i - 1]);
	}
	EXPECT_EQ(MOVES * LONG_BACKLOG - DRAIN_MAX,
		  link_tx_dropped(self->ifindex));
	ASSERT_TRUE(queue_read(q, RING + DRAIN_MAX));
	ASSERT_TRUE(ring_empty(q->fd));

	q->next = q->tx.seq;
	ASSERT_EQ(0, follow(q, 2));
	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(mq, kept_backlog_is_counted_when_its_file_leaves)
{
	queue_overfill(_metadata, &self->q[2], RING, BACKLOG);
	queue_close(&self->q[0]);
	ASSERT_EQ(0, tun_detach(self->q[2].fd));
	EXPECT_EQ(RING + BACKLOG, link_tx_dropped(self->ifindex));
}

TEST_HARNESS_MAIN
