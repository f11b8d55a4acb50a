/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to a full ring, for the tests of what happens next. */
#ifndef TUNTAP_FULL_RING_H
#define TUNTAP_FULL_RING_H

#include "rig.h"

#define RING	8
#define BACKLOG	40

/* Bring the link up over a full ring. */
static inline void fill_and_bounce(struct __test_metadata *_metadata,
				   struct queue *q)
{
	ASSERT_EQ(RING, sender_burst(&q->tx, RING));
	ASSERT_EQ(0, link_down(q->tx.ifindex));
	ASSERT_EQ(0, link_up(q->tx.ifindex));
}

/* Have vhost-net cache a batch, from a ring of two that then takes @refill. */
static inline void fill_cache(struct __test_metadata *_metadata,
			      struct queue *q, int refill)
{
	int left = refill > VHOST_BATCH ? refill - VHOST_BATCH : 0;

	ASSERT_EQ(0, link_set_txqlen(q->tx.ifindex, 2 * VHOST_BATCH));
	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	queue_overfill(_metadata, q, 2 * VHOST_BATCH, refill);
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(queue_backlog(q) == left));
}

#endif
