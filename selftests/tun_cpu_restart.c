// SPDX-License-Identifier: GPL-2.0
/* Who restarts the qdisc when the reader has made room. */
#include "restart.h"

#define FLAGS	(BP_TAP | IFF_MULTI_QUEUE)

#define SWITCH(on) ASSERT_EQ(0, priv_flag_set(RIG_NAME, "local-restart", on))
#define BY_READER(ring) count_restarts(_metadata, self->rig.q, ring)

FIXTURE(restart) {
	struct rig rig;
	int cpus[2];
};

FIXTURE_SETUP(restart)
{
	if (restart_skip(_metadata, self->cpus))
		return;
	rig_setup(_metadata, &self->rig, FLAGS, READER_READ, RING);
	ASSERT_EQ(0, run_on(self->cpus[0], self->cpus[1]));
}

FIXTURE_TEARDOWN(restart)
{
	rig_teardown(&self->rig);
}

TEST_F_TIMEOUT(restart, leaves_the_reader_alone, LONG_TEST)
{
	EXPECT_LE(BY_READER(RING), FEW);
}

TEST_F_TIMEOUT(restart, keeps_to_the_affinity_of_the_reader, LONG_TEST)
{
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, run_on(self->cpus[i], self->cpus[i]));
		EXPECT_EQ(WAKES, BY_READER(RING));
	}
}

TEST_F_TIMEOUT(restart, stays_with_the_reader_of_a_short_ring, LONG_TEST)
{
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 8));
	EXPECT_GE(BY_READER(8), WAKES - FEW);
}

TEST_F_TIMEOUT(restart, follows_the_switch, LONG_TEST)
{
	SWITCH(true);
	EXPECT_GE(BY_READER(RING), WAKES - FEW);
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
