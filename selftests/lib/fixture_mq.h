/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture "mq": three queues with backpressure. When a file leaves, the
 * last one moves into its slot, and the core resets the qdisc of the last slot.
 */
#ifndef TUNTAP_FIXTURE_MQ_H
#define TUNTAP_FIXTURE_MQ_H

#include "full_ring.h"

#define MQ_FLAGS (BP_TAP | IFF_MULTI_QUEUE)

FIXTURE(mq) {
	struct rig rig;
	struct queue *q;
	int ifindex;
};

FIXTURE_SETUP(mq)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, MQ_FLAGS, READER_EPOLL, RING);
	while (self->rig.queues < RIG_QUEUES)
		rig_add_queue(_metadata, &self->rig, MQ_FLAGS, READER_EPOLL);
	self->q = self->rig.q;
	self->ifindex = self->rig.ifindex;
}

FIXTURE_TEARDOWN(mq)
{
	rig_teardown(&self->rig);
}

/* The file of @q is now in slot @index: send there. */
static inline int follow(struct queue *q, int index)
{
	q->parent = MQ_CHILD(index);
	return sender_steer(&q->tx, index);
}

/* Detach @q, and have vhost-net refill its ring afterwards. */
static inline void detach_with_entries(struct __test_metadata *_metadata,
				       struct queue *q)
{
	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	ASSERT_EQ(RING, sender_burst(&q->tx, RING));
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(ring_empty(q->fd)));
	ASSERT_EQ(0, tun_detach(q->fd));
	ASSERT_EQ(0, queue_set_reader(q, READER_READ));
	ASSERT_EQ(0, link_tx_dropped(q->tx.ifindex));
}

#endif
