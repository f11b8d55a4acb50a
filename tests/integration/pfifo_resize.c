// SPDX-License-Identifier: GPL-2.0
/* pfifo_fast counts the backlog that a lower txqueuelen has no room for. */
#include "../../selftests/veth/pair.h"

#include "kselftest_harness.h"
#include "netdev.h"
#include "qdisc_counts.h"

#define BURST	600
#define CUT	50

FIXTURE(held) {
	struct pair p;
};

/* Under mq it has a lock, and keeps its statistics elsewhere. */
FIXTURE_VARIANT(held) {
	__u32 parent;
};

FIXTURE_VARIANT_ADD(held, root) { TC_H_ROOT };
FIXTURE_VARIANT_ADD(held, under_mq) { MQ_CHILD(0) };

FIXTURE_SETUP(held)
{
	struct pair *p = &self->p;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, pair_open(p, "veth0", 2, 2));
	ASSERT_EQ(0, qdisc_set(p->tx.ifindex, TC_H_ROOT, "mq", 0));
	ASSERT_EQ(0, set_channels(&p->tx, 1));
	ASSERT_EQ(0, link_set_txqlen(p->tx.ifindex, BURST));
	ASSERT_EQ(0, qdisc_set(p->tx.ifindex, variant->parent, "pfifo_fast",
			       0));
	ASSERT_EQ(0, pair_hold(p));
}

FIXTURE_TEARDOWN(held)
{
	pair_close(&self->p);
}

TEST_F(held, excess_counts_as_dropped)
{
	struct pair *p = &self->p;
	int waiting;

	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	waiting = pair_backlog(p);
	ASSERT_GT(waiting, CUT + 1);
	ASSERT_EQ(0, link_set_txqlen(p->tx.ifindex, CUT));

	/* A packet that veth has refused waits outside the bands. */
	EXPECT_LE(pair_backlog(p), CUT + 1);
	EXPECT_EQ(waiting - pair_backlog(p),
		  qdisc_drops(p->tx.ifindex, TC_H_ROOT));
}

TEST_HARNESS_MAIN
