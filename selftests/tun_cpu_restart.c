// SPDX-License-Identifier: GPL-2.0
/* Who restarts the qdisc when the reader has made room. */
#include "restart.h"

#define FLAGS	(BP_TAP | IFF_MULTI_QUEUE)

#define SWITCH(on) ASSERT_EQ(0, priv_flag_set(RIG_NAME, "local-restart", on))
#define BY_READER(ring) \
	count_restarts(_metadata, self->rig.q, ring, self->cpus[0])

FIXTURE(restart) {
	struct rig rig;
	int cpus[2];	/* the reader's, and another */
};

FIXTURE_SETUP(restart)
{
	if (restart_skip(_metadata, self->cpus))
		return;
	rig_setup(_metadata, &self->rig, FLAGS, READER_READ, RING);
	ASSERT_EQ(0, pin(self->cpus[0]));
}

FIXTURE_TEARDOWN(restart)
{
	rig_teardown(&self->rig);
}

TEST_F_TIMEOUT(restart, leaves_a_pinned_reader_alone, LONG_TEST)
{
	EXPECT_LE(BY_READER(RING), FEW);
}

TEST_F_TIMEOUT(restart, avoids_a_reader_that_moves, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i, n = 0;

	queue_overfill(_metadata, q, RING, WAKES * RING / 2);
	for (i = 0; i < WAKES; i++) {
		ASSERT_EQ(0, pin(self->cpus[i % 2]));
		n += restarts_on(_metadata, q, RING, self->cpus[i % 2]);
	}
	EXPECT_LE(n, FEW);
}

TEST_F_TIMEOUT(restart, stays_with_the_reader_of_a_short_ring, LONG_TEST)
{
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 8));
	EXPECT_EQ(WAKES, BY_READER(8));
}

TEST_F_TIMEOUT(restart, follows_the_switch, LONG_TEST)
{
	SWITCH(true);
	EXPECT_EQ(WAKES, BY_READER(RING));
	SWITCH(false);
	EXPECT_LE(BY_READER(RING), FEW);
}

/* The file that takes over the queue must get its backlog. */
TEST_F_TIMEOUT(restart, survives_a_close_right_after_a_wake, LONG_TEST)
{
	struct queue *q = self->rig.q;

	rig_add_queue(_metadata, &self->rig, FLAGS, READER_READ);
	queue_overfill(_metadata, q, RING, RING);
	ASSERT_TRUE(queue_read(q, RING / 2));
	queue_close(q);
	EXPECT_EQ(0, reader_recv(&q[1].rx, &q[1].rx.last, STALL_MS));
	EXPECT_TRUE(eventually(queue_backlog(q) == 0));
}

TEST_HARNESS_MAIN
