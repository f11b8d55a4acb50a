// SPDX-License-Identifier: GPL-2.0
/* Without IFF_BACKPRESSURE, a full ring drops. This holds on every kernel,
 * whether or not it knows the flag, so nothing here skips.
 */
#include "rig.h"

#define RING	64

FIXTURE(taildrop) {
	struct rig rig;
};

FIXTURE_VARIANT(taildrop) {
	int flags;
	enum reader_kind reader;
};

FIXTURE_VARIANT_ADD(taildrop, tun_read) { IFF_TUN, READER_READ };
FIXTURE_VARIANT_ADD(taildrop, tap_read) { IFF_TAP, READER_READ };
FIXTURE_VARIANT_ADD(taildrop, tap_vhost) {
	IFF_TAP | IFF_VNET_HDR, READER_VHOST
};

FIXTURE_SETUP(taildrop)
{
}

FIXTURE_TEARDOWN(taildrop)
{
	rig_teardown(&self->rig);
}

TEST_F(taildrop, full_ring_drops_the_excess)
{
	struct queue *q = self->rig.q;
	int i;

	rig_setup(_metadata, &self->rig, variant->flags, variant->reader, RING);
	EXPECT_EQ(0, tun_flags(q->fd) & IFF_BACKPRESSURE);

	for (i = 0; i < 3; i++) {
		expect_tail_drop(_metadata, q, RING, 100);
		ASSERT_EQ(0, reader_stop(&q->rx));
	}
	EXPECT_EQ(0, qdisc_requeues(self->rig.ifindex, TC_H_ROOT));
	EXPECT_EQ(0, qdisc_drops(self->rig.ifindex, TC_H_ROOT));
}

TEST_F(taildrop, flag_acts_only_where_offered)
{
	int features = tun_features();
	struct queue *q = self->rig.q;
	int offered;

	ASSERT_GE(features, 0);
	offered = features & IFF_BACKPRESSURE;
	rig_setup(_metadata, &self->rig, variant->flags | IFF_BACKPRESSURE,
		  variant->reader, RING);
	ASSERT_EQ(0, netns_mount_sysfs());
	ASSERT_GE(tun_sysfs_flags(RIG_NAME), 0);

	EXPECT_EQ(offered, tun_flags(q->fd) & IFF_BACKPRESSURE);
	EXPECT_EQ(offered, tun_sysfs_flags(RIG_NAME) & IFF_BACKPRESSURE);
	if (!offered)
		expect_tail_drop(_metadata, q, RING, 100);
}

TEST_HARNESS_MAIN
