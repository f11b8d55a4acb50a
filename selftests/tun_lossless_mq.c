// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE and mq, a detach costs the ring of the file that leaves
 * and the backlog of the last slot, and nothing else.
 */
#include "fixture_mq.h"

TEST_F(mq, last_file_keeps_its_ring_in_a_close)
{
	struct queue *q = &self->q[2];

	queue_overfill(_metadata, q, RING, BACKLOG);
	queue_close(&self->q[0]);
	ASSERT_EQ(0, follow(q, 0));
	queue_overfill(_metadata, q, 0, BACKLOG);

	ASSERT_TRUE(queue_read(q, RING));
	q->next += BACKLOG;
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(mq, other_slots_keep_their_backlogs)
{
	struct queue *q = self->q;
	int i;

	for (i = 0; i < RIG_QUEUES; i++)
		queue_overfill(_metadata, &q[i], RING, BACKLOG);
	ASSERT_EQ(0, tun_detach(q[0].fd));

	EXPECT_TRUE(queue_drain(&q[1]));
	ASSERT_TRUE(queue_read(&q[2], RING));
	EXPECT_EQ(BACKLOG, reader_expect(&q[2].rx, 0, RING, BACKLOG));
	EXPECT_TRUE(ring_empty(q[2].fd));
}

#define MOVES	10

/* A file that is never read moves down slot by slot. Each has a backlog, which
 * a wake would let into the full ring.
 */
TEST_F_TIMEOUT(mq, moves_leave_the_slack_unused, LONG_TEST)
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
	for (i = MOVES; i >= 0; i--) {
		ASSERT_EQ(0, follow(q, 2 + i));
		queue_overfill(_metadata, q, RING, BACKLOG);
	}

	for (i = MOVES - 1; i >= 0; i--) {
		close(others[i]);
		ASSERT_EQ(0, follow(q, 2 + i));
		ASSERT_EQ(BACKLOG, queue_backlog(q));
	}
	ASSERT_TRUE(queue_read(q, RING));
	q->next = q->tx.seq - BACKLOG;
	EXPECT_TRUE(queue_drain(q));
}

TEST_HARNESS_MAIN
