// SPDX-License-Identifier: GPL-2.0
/* The private flag auto-limit. */
#include "controls.h"
#include "rig.h"

#define RING	64
#define LEAST	2
/* Longer than the time for which the ring is meant to last. */
#define SLOW_US	5000

#define LIMIT(queue)	queue_stat(RIG_NAME, queue, "limit")
#define SWITCH(on)	ASSERT_EQ(0, priv_flag_set(RIG_NAME, "auto-limit", on))

FIXTURE(limit) {
	struct rig rig;
};

FIXTURE_VARIANT(limit) {
	enum reader_kind reader;
};

FIXTURE_VARIANT_ADD(limit, epoll) { READER_EPOLL };
FIXTURE_VARIANT_ADD(limit, vhost) { READER_VHOST };

FIXTURE_SETUP(limit)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP | IFF_MULTI_QUEUE,
		  variant->reader, RING);
	if (ethtool_find(RIG_NAME, ETH_SS_PRIV_FLAGS, "auto-limit") < 0)
		SKIP(return, "tun has no private flag auto-limit");
}

FIXTURE_TEARDOWN(limit)
{
	rig_teardown(&self->rig);
}

static bool read_fast(struct queue *q)
{
	return sender_burst(&q->tx, RING) == RING && queue_drain(q);
}

/* Take one packet and replace it, so that the backlog stays. */
static bool read_slowly(struct queue *q)
{
	usleep(SLOW_US);
	return sender_burst(&q->tx, 1) == 1 && queue_read(q, 1);
}

TEST_F(limit, is_the_ring_by_default)
{
	EXPECT_EQ(RING, LIMIT(0));
	queue_overfill(_metadata, self->rig.q, RING, 10);
}

TEST_F(limit, starts_low_and_loses_nothing)
{
	SWITCH(true);
	EXPECT_EQ(LEAST, LIMIT(0));
	queue_overfill(_metadata, self->rig.q, LEAST, 10 * RING);
	EXPECT_TRUE(queue_drain(self->rig.q));
	EXPECT_LE(LIMIT(0), RING);
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F(limit, follows_the_reader_of_its_own_queue)
{
	/* The rest is in the ring, and in vhost-net's cache. */
	int held = 3 * RING - 2 * LEAST;
	struct queue *q = self->rig.q;
	int i;

	rig_add_queue(_metadata, &self->rig, BP_TAP | IFF_MULTI_QUEUE,
		      READER_EPOLL);
	SWITCH(true);
	ASSERT_TRUE(eventually(read_fast(q) && LIMIT(0) > 2 * LEAST));
	EXPECT_EQ(LEAST, LIMIT(1));

	ASSERT_EQ(3 * RING, sender_burst(&q->tx, 3 * RING));
	for (i = 0; queue_backlog(q) < held || LIMIT(0) > LEAST; i++) {
		ASSERT_LT(i, 10 * RING);
		ASSERT_TRUE(read_slowly(q));
	}
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(limit, keeps_a_batch_from_emptying_the_ring)
{
	int cached = variant->reader == READER_VHOST ? LEAST / 2 : 0;
	struct queue *q = self->rig.q;

	SWITCH(true);
	queue_overfill(_metadata, q, LEAST, RING);
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(queue_backlog(q) <= RING - cached));
	usleep(10 * SLOW_US);
	EXPECT_EQ(RING - cached, queue_backlog(q));
}

TEST_F(limit, does_not_fall_under_light_traffic)
{
	struct queue *q = self->rig.q;
	long limit;
	int i;

	SWITCH(true);
	ASSERT_TRUE(eventually(read_fast(q) && LIMIT(0) > 2 * LEAST));
	limit = LIMIT(0);
	for (i = 0; i < 2 * limit; i++)
		ASSERT_TRUE(read_slowly(q));
	EXPECT_GE(LIMIT(0), limit);
}

/* The slots of packets that were read must not count against a low limit. */
TEST_F(limit, switch_on_after_traffic)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(5, sender_burst(&q->tx, 5));
	ASSERT_TRUE(queue_drain(q));
	SWITCH(true);
	EXPECT_TRUE(read_fast(q));
}

TEST_F(limit, switch_on_over_a_full_ring)
{
	queue_overfill(_metadata, self->rig.q, RING, RING);
	SWITCH(true);
	EXPECT_TRUE(queue_drain(self->rig.q));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F(limit, switch_off_frees_the_ring)
{
	SWITCH(true);
	queue_overfill(_metadata, self->rig.q, LEAST, RING);
	SWITCH(false);
	EXPECT_EQ(RING, LIMIT(0));
	EXPECT_TRUE(eventually(queue_backlog(self->rig.q) == LEAST));
}

TEST_F(limit, does_not_apply_to_tail_drop)
{
	SWITCH(true);
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "noqueue", 0));
	EXPECT_EQ(RING, sender_burst(&self->rig.q->tx, RING + 1));
	EXPECT_EQ(1, link_tx_dropped(self->rig.ifindex));
}

TEST_HARNESS_MAIN
