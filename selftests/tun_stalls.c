// SPDX-License-Identifier: GPL-2.0
/* Reconfiguration must not leave a tap stuck: no reader sleeps over a ring that
 * has packets, and no queue is stopped without a qdisc to hold them.
 */
#include <pthread.h>

#include "rig.h"

#define RING	8
#define RESIZES	1000

FIXTURE(hand_back) {
	struct rig rig;
};

FIXTURE_VARIANT(hand_back) {
	bool close;	/* vhost-net's file, or only unset the backend */
};

FIXTURE_VARIANT_ADD(hand_back, unset) { false };
FIXTURE_VARIANT_ADD(hand_back, close) { true };

FIXTURE_SETUP(hand_back)
{
	rig_setup(_metadata, &self->rig, IFF_TAP, READER_EPOLL, RING);
}

FIXTURE_TEARDOWN(hand_back)
{
	rig_teardown(&self->rig);
}

/* The reader went to sleep on a ring that vhost-net had emptied. No packet can
 * come to rouse it, as the ring is now full.
 */
TEST_F(hand_back, hand_back_rouses_a_waiting_reader)
{
	struct queue *q = self->rig.q;
	struct reader vhost;

	ASSERT_EQ(0, reader_open(&vhost, READER_VHOST, q->fd));
	ASSERT_EQ(RING, sender_burst(&q->tx, RING));
	ASSERT_EQ(0, reader_start(&vhost));
	ASSERT_TRUE(eventually(ring_empty(q->fd)));
	ASSERT_EQ(-ETIMEDOUT, reader_recv(&q->rx, &vhost.last, 0));
	if (variant->close)
		reader_close(&vhost);
	else
		ASSERT_EQ(0, reader_stop(&vhost));

	ASSERT_EQ(1, sender_burst(&q->tx, 1));
	EXPECT_TRUE(queue_read(q, RING));
	reader_close(&vhost);
}

FIXTURE(noqueue) {
	struct rig rig;
};

FIXTURE_SETUP(noqueue)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP, READER_EPOLL, RING);
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "noqueue", 0));
}

FIXTURE_TEARDOWN(noqueue)
{
	rig_teardown(&self->rig);
}

static void *flood_thread(void *tx)
{
	for (;;) {
		sender_send(tx);
		pthread_testcancel();
	}
	return NULL;
}

/* During a resize the noop qdisc stands in for noqueue. A packet that meets a
 * full ring just then must not stop the queue.
 */
TEST_F_TIMEOUT(noqueue, noqueue_never_stops_during_a_resize, LONG_TEST)
{
	int ifindex = self->rig.ifindex;
	struct queue *q = self->rig.q;
	struct sender flood;
	pthread_t thread;
	int i;

	ASSERT_EQ(RING, sender_burst(&q->tx, RING));
	ASSERT_EQ(0, sender_open(&flood, SENDER_BYPASS, ifindex, 1));
	ASSERT_EQ(0, pthread_create(&thread, NULL, flood_thread, &flood));

	for (i = 0; i < RESIZES; i++) {
		ASSERT_EQ(0, link_set_txqlen(ifindex, RING + i % 2));
		ASSERT_NE(-ENETDOWN, sender_send(&q->tx))
			TH_LOG("stopped by resize %d", i + 1);
	}
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	sender_close(&flood);
}

TEST_HARNESS_MAIN
