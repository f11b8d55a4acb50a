// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE, the backlog that a detach discards with a qdisc counts
 * in tx_dropped.
 */
#include "fixture_mq.h"

TEST_F(mq, backlog_of_a_last_file_that_leaves_is_counted)
{
	queue_overfill(_metadata, &self->q[1], RING, BACKLOG);
	queue_overfill(_metadata, &self->q[2], RING, BACKLOG);
	queue_close(&self->q[2]);
	EXPECT_EQ(RING + BACKLOG, link_tx_dropped(self->ifindex));
	EXPECT_TRUE(queue_drain(&self->q[1]));
}

TEST_F(mq, backlog_of_a_shared_qdisc_is_counted)
{
	struct queue *q = &self->q[1];

	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));
	q->parent = TC_H_ROOT;
	queue_overfill(_metadata, q, RING, BACKLOG);
	queue_close(&self->q[0]);
	EXPECT_EQ(BACKLOG, link_tx_dropped(self->ifindex));

	ASSERT_TRUE(queue_read(q, RING));
	q->next += BACKLOG;
	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

TEST_HARNESS_MAIN
