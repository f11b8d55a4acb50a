// SPDX-License-Identifier: GPL-2.0
/* A queue that a full ring stopped must restart if ring or channel goes. */
#include "../../selftests/veth/pair.h"

#include "kselftest_harness.h"

#define BURST	300
/* A packet must take longer to receive than a debug kernel takes to send it. */
#define RX_USECS	2000

FIXTURE(full) {
	struct pair p;
};

FIXTURE_SETUP(full)
{
	if (geteuid())
		SKIP(return, "needs root");
}

FIXTURE_TEARDOWN(full)
{
	pair_close(&self->p);
}

static int open_unlimited(struct pair *p, int queues)
{
	int err = pair_open(p, "veth0", queues, queues);

	/* A kernel without BQL has no limit to lift. */
	for (int i = 0; !err && i < queues; i++)
		txq_set_limit(p, i, "min", 4 * RING_SIZE);
	return err ?: qdisc_set(p->tx.ifindex, TC_H_ROOT, "pfifo", QDISC_LIMIT);
}

/* No further packet is sent that could restart the queue. */
TEST_F(full, gro_off_releases_the_backlog)
{
	struct pair *p = &self->p;
	int waiting;

	ASSERT_EQ(0, open_unlimited(p, 1));
	ASSERT_EQ(0, pair_hold(p));
	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	waiting = pair_backlog(p);
	ASSERT_GT(waiting, 0);
	ASSERT_EQ(0, end_offload(&p->rx, ETHTOOL_SGRO, false));
	EXPECT_TRUE(eventually(pair_delivered(p) == waiting));
}

/* The flood comes to that queue by chance, and on a slow machine late. */
static bool second_queue_backs_up(struct pair *p)
{
	for (int i = 0; i < 10; i++)
		if (eventually(qdisc_qlen(p->tx.ifindex, MQ_CHILD(1)) > 0))
			return true;
	return false;
}

TEST_F_TIMEOUT(full, channel_comes_back_running, 200)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, open_unlimited(p, 2));
	ASSERT_EQ(0, qdisc_set_mq(p->tx.ifindex, 2, QDISC_LIMIT));
	ASSERT_EQ(0, flood_start(p, RX_USECS));
	for (int i = 0; i < 3; i++) {
		ASSERT_TRUE(second_queue_backs_up(p));
		ASSERT_EQ(0, set_channels(&p->tx, 1));
		ASSERT_TRUE(pair_flows(p, 2 * RING_SIZE));
		ASSERT_EQ(0, set_channels(&p->tx, 2));
	}
	ASSERT_TRUE(second_queue_backs_up(p));
	flood_stop(p);
	EXPECT_TRUE(pair_drains(p));
}

TEST_HARNESS_MAIN
