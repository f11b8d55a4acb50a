// SPDX-License-Identifier: GPL-2.0
/* pfifo_fast accounts for the backlog that a lower txqueuelen has no room for. */
#include "../../selftests/veth/pair.h"

#include "kselftest_harness.h"
#include "netdev.h"
#include "qdisc_counts.h"

#define BURST	600
#define CUT	50

FIXTURE(held) {
	struct pair p;
};

FIXTURE_SETUP(held)
{
	struct pair *p = &self->p;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, pair_open(p, "veth0", 1, 1));
	ASSERT_EQ(0, link_set_txqlen(p->tx.ifindex, BURST));
	ASSERT_EQ(0, qdisc_set(p->tx.ifindex, TC_H_ROOT, "pfifo_fast", 0));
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
