// SPDX-License-Identifier: GPL-2.0
/* The private flag auto-limit: when the limit falls, rises and is lifted. */
#include "controls.h"
#include "rig.h"

#include <linux/filter.h>
#include <sys/param.h>

#define RING		64
#define FLOOD		(4 * RING)
/* The limit is what the reader takes in this time. */
#define TARGET_US	4500
/* A reader that takes so long for a packet gets a limit of one. */
#define SLOW_US		4000
#define XDP_STREAM	7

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

/* Take @n packets, each after @us, and replace them so that the queue stays. */
static bool cycle(struct queue *q, int n, int us)
{
	while (n--) {
		if (us)
			usleep(us);
		if (!queue_read(q, 1) || sender_burst(&q->tx, 1) != 1)
			return false;
	}
	return true;
}

/* Keep a flood standing until the qdisc has all of it but one packet in the
 * ring, and one in vhost-net's cache.
 */
static void stand(struct __test_metadata *_metadata, struct queue *q)
{
	int more = FLOOD - (q->tx.seq - q->next);
	int i;

	ASSERT_EQ(more, sender_burst(&q->tx, more));
	for (i = 0; LIMIT(0) > 1 || queue_backlog(q) < FLOOD - 2; i++) {
		ASSERT_LT(i, 10 * RING);
		ASSERT_TRUE(cycle(q, 1, SLOW_US));
	}
}

TEST_F_TIMEOUT(limit, is_off_by_default, LONG_TEST)
{
	queue_overfill(_metadata, self->rig.q, RING, FLOOD);
	ASSERT_TRUE(cycle(self->rig.q, 2 * RING, SLOW_US));
	EXPECT_EQ(RING, LIMIT(0));
}

TEST_F_TIMEOUT(limit, moves_a_standing_queue_to_its_qdisc, LONG_TEST)
{
	rig_add_queue(_metadata, &self->rig, BP_TAP | IFF_MULTI_QUEUE,
		      READER_EPOLL);
	SWITCH(true);
	stand(_metadata, self->rig.q);
	EXPECT_EQ(RING, LIMIT(1));
	EXPECT_TRUE(queue_drain(self->rig.q));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F_TIMEOUT(limit, moves_a_queue_that_never_fills_the_ring, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i;

	SWITCH(true);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 3 * RING));
	ASSERT_EQ(2 * RING, sender_burst(&q->tx, 2 * RING));
	for (i = 0; !queue_backlog(q); i++) {
		ASSERT_LT(i, 10 * RING);
		ASSERT_TRUE(cycle(q, 1, SLOW_US));
	}
}

/* However long it takes to read. */
TEST_F_TIMEOUT(limit, leaves_the_ring_to_a_burst, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	queue_overfill(_metadata, q, RING, 0);
	while (q->next < RING) {
		usleep(SLOW_US);
		ASSERT_TRUE(queue_read(q, 1));
		ASSERT_EQ(RING, LIMIT(0));
	}
}

TEST_F_TIMEOUT(limit, idle_time_is_not_slowness, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i;

	SWITCH(true);
	for (i = 0; i < 8; i++) {
		queue_overfill(_metadata, q, RING / 2, 0);
		ASSERT_TRUE(queue_drain(q));
		ASSERT_EQ(RING, LIMIT(0));
		usleep(50000);
	}
}

/* Read at full speed, and return whether the limit has risen above two. A debug
 * kernel may be too slow for that, so half of the pace reached will do too.
 */
static bool follows_up(struct queue *q)
{
	long long start = now_ms();
	int pace;

	if (!cycle(q, RING, 0))
		return false;
	pace = RING * TARGET_US / 1000 / (now_ms() - start + 1);
	return LIMIT(0) >= MIN(3, pace / 2);
}

TEST_F_TIMEOUT(limit, follows_a_reader_both_ways, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	stand(_metadata, q);
	ASSERT_TRUE(eventually(follows_up(q)));
	stand(_metadata, q);
}

/* A long ring has packets left when the limit falls. vhost-net hands back its
 * cache when it stops, so the read after that takes a new batch.
 */
TEST_F_TIMEOUT(limit, keeps_batches_small, LONG_TEST)
{
	struct queue *q = self->rig.q;
	long used;

	SWITCH(true);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, FLOOD));
	queue_overfill(_metadata, q, FLOOD, 1);
	while (LIMIT(0) > 1) {
		ASSERT_LT(q->next, FLOOD / 2);
		ASSERT_TRUE(cycle(q, 1, SLOW_US));
	}
	ASSERT_EQ(0, reader_stop(&q->rx));
	used = queue_stat(RIG_NAME, 0, "ring_used");
	ASSERT_TRUE(queue_read(q, 1));
	EXPECT_GE(queue_stat(RIG_NAME, 0, "ring_used"), used - 2);
}

TEST_F_TIMEOUT(limit, ends_with_the_flood, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	stand(_metadata, q);
	ASSERT_TRUE(queue_drain(q));
	EXPECT_EQ(RING, LIMIT(0));
	queue_overfill(_metadata, q, RING / 2, 0);
}

/* The reader last saw a backlog, and will not look again before the burst. */
TEST_F_TIMEOUT(limit, ends_with_a_flood_that_is_discarded, LONG_TEST)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	struct sock_fprog prog = { 1, &drop };
	struct queue *q = self->rig.q;
	struct pkt pkt;

	SWITCH(true);
	stand(_metadata, q);
	ASSERT_EQ(0, ioctl(q->fd, TUNATTACHFILTER, &prog));
	ASSERT_TRUE(eventually(reader_recv(&q->rx, &pkt, 10) &&
			       !queue_backlog(q) && ring_empty(q->fd)));
	ASSERT_EQ(0, ioctl(q->fd, TUNDETACHFILTER, &prog));
	ASSERT_EQ(0, reader_stop(&q->rx));
	queue_overfill(_metadata, q, RING / 2, 0);
}

TEST_F_TIMEOUT(limit, ends_when_switched_off, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	stand(_metadata, q);
	SWITCH(false);
	EXPECT_EQ(RING, LIMIT(0));
	EXPECT_TRUE(eventually(queue_backlog(q) <= FLOOD - RING));
}

/* A stalled queue must keep as much as one without backpressure. */
TEST_F_TIMEOUT(limit, ends_with_a_stall, LONG_TEST)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, priv_flag_set(RIG_NAME, "stall-guard", true));
	SWITCH(true);
	stand(_metadata, q);
	ASSERT_TRUE(eventually(!queue_backlog(q)));
	EXPECT_EQ(RING, LIMIT(0));
	/* vhost-net may yet take a batch. */
	EXPECT_TRUE(eventually((sender_burst(&q->tx, RING),
				queue_stat(RIG_NAME, 0, "ring_used") == RING)));
}

/* Reading a frame lifts the limit, or frames would starve the skbs. */
TEST_F_TIMEOUT(limit, leaves_the_ring_to_xdp, LONG_TEST)
{
	struct queue *q = self->rig.q;
	struct pkt pkt;
	int i;

	SWITCH(true);
	ASSERT_EQ(0, xdp_reflect(self->rig.ifindex));
	stand(_metadata, q);
	for (i = 0; i < RING / 2; i++)
		ASSERT_EQ(0, pkt_inject(q->fd, XDP_STREAM, i));
	ASSERT_EQ(0, link_tx_dropped(self->rig.ifindex));
	do {
		ASSERT_EQ(0, reader_recv(&q->rx, &pkt, STALL_MS));
	} while (pkt.stream != XDP_STREAM);
	EXPECT_EQ(RING, LIMIT(0));
}

TEST_F_TIMEOUT(limit, is_switched_on_over_a_full_ring, LONG_TEST)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 3 * RING));
	queue_overfill(_metadata, q, 3 * RING, RING);
	SWITCH(true);
	EXPECT_EQ(0, queue_stat(RIG_NAME, 0, "wakes"));
	ASSERT_TRUE(cycle(q, 2 * RING, SLOW_US));
	EXPECT_GT(RING, LIMIT(0));
	EXPECT_TRUE(queue_drain(q));
}

/* A full ring takes as many packets as the reader has taken out of it. */
TEST_F_TIMEOUT(limit, does_nothing_under_noqueue, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int ring = 2 * VHOST_BATCH;
	int room = 0;

	SWITCH(true);
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, ring + VHOST_BATCH));
	ASSERT_EQ(ring, sender_burst(&q->tx, ring));
	ASSERT_TRUE(cycle(q, 2 * ring, SLOW_US));
	EXPECT_EQ(ring + VHOST_BATCH, LIMIT(0));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
	if (variant->reader != READER_VHOST)
		return;

	ASSERT_EQ(0, reader_stop(&q->rx));
	sender_burst(&q->tx, ring);
	ASSERT_EQ(0, reader_start(&q->rx));
	EXPECT_TRUE(eventually((room += sender_burst(&q->tx, ring)) >=
			       VHOST_BATCH / 2));
}

TEST_HARNESS_MAIN
