// SPDX-License-Identifier: GPL-2.0
/* "ethtool -S" repeats netdev's counts of stops and wakes. That comes from a
 * patch that is not for upstream, so this is no selftest.
 */
#include "controls.h"
#include "rig.h"

#define RING	8
#define FLAGS	(BP_TAP | IFF_MULTI_QUEUE)

static void expect_counts(struct __test_metadata *_metadata, int queue,
			  int stops, int wakes)
{
	EXPECT_EQ(stops, ethtool_stat(RIG_NAME, queue, "stops"));
	EXPECT_EQ(wakes, ethtool_stat(RIG_NAME, queue, "wakes"));
}

FIXTURE(tap) {
	struct rig rig;
};

/* Queue 1 is stopped. */
FIXTURE_SETUP(tap)
{
	rig_setup(_metadata, &self->rig, FLAGS, READER_EPOLL, RING);
	rig_add_queue(_metadata, &self->rig, FLAGS, READER_EPOLL);
	queue_overfill(_metadata, &self->rig.q[1], RING, 1);
}

FIXTURE_TEARDOWN(tap)
{
	rig_teardown(&self->rig);
}

TEST_F(tap, counts_follow_stop_and_wake)
{
	expect_counts(_metadata, 1, 1, 0);
	ASSERT_TRUE(queue_drain(&self->rig.q[1]));
	expect_counts(_metadata, 1, 1, 1);
	expect_counts(_metadata, 0, 0, 0);
}

/* netdev has no counts for a queue in these two states. */
TEST_F(tap, counts_show_while_the_link_is_down)
{
	ASSERT_EQ(0, link_down(self->rig.ifindex));
	expect_counts(_metadata, 1, 1, 1);
}

TEST_F(tap, counts_outlive_their_queue)
{
	ASSERT_EQ(0, tun_detach(self->rig.q[0].fd));
	expect_counts(_metadata, 1, 1, 1);
}

TEST_HARNESS_MAIN
