// SPDX-License-Identifier: GPL-2.0
/* The interface of IFF_BACKPRESSURE, which any kernel that offers the flag must
 * keep. Stronger promises have programs of their own.
 */
#include "rig.h"

#define RING	8
#define BACKLOG	40

FIXTURE(flag) {
	struct rig rig;
};

FIXTURE_SETUP(flag)
{
	if (rig_skip(_metadata))
		return;
}

FIXTURE_TEARDOWN(flag)
{
	rig_teardown(&self->rig);
}

TEST_F(flag, is_reported)
{
	const int cases[] = { BP_TUN, IFF_TUN, BP_TAP, IFF_TAP };
	int i, fd, mask = IFF_TUN | IFF_TAP | 0x0080;

	ASSERT_EQ(0, netns_enter());
	ASSERT_EQ(0, netns_mount_sysfs());
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		fd = tun_open(RIG_NAME, cases[i]);
		ASSERT_GE(fd, 0);
		EXPECT_EQ(cases[i], tun_flags(fd) & mask);
		EXPECT_EQ(cases[i], tun_sysfs_flags(RIG_NAME) & mask);
		close(fd);
	}
}

/* Each file leaves the persistent device with a full ring. */
TEST_F(flag, follows_the_file_that_reopens)
{
	const int cases[] = { IFF_TAP, BP_TAP, BP_TAP, IFF_TAP };
	struct queue *q = self->rig.q;
	int i;

	rig_setup(_metadata, &self->rig, BP_TAP, READER_READ, RING);
	ASSERT_EQ(0, tun_persist(q->fd, true));
	queue_overfill(_metadata, q, RING, BACKLOG);

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		/* Reading the link makes a change of carrier take effect. */
		queue_close(q);
		ASSERT_GE(link_tx_dropped(self->rig.ifindex), 0);
		q->fd = tun_open(RIG_NAME, cases[i]);
		ASSERT_EQ(0, reader_open(&q->rx, READER_READ, q->fd));
		ASSERT_GE(link_tx_dropped(self->rig.ifindex), 0);
		q->next = q->tx.seq;

		EXPECT_EQ(cases[i], tun_flags(q->fd) & BP_TAP);
		if (cases[i] & IFF_BACKPRESSURE) {
			queue_overfill(_metadata, q, RING, BACKLOG);
			ASSERT_TRUE(queue_drain(q));
		} else {
			expect_tail_drop(_metadata, q, RING, BACKLOG);
		}
		ASSERT_EQ(BACKLOG, sender_burst(&q->tx, BACKLOG));
	}
}

TEST_F(flag, is_fixed_beside_another_queue)
{
	int on, flags, first, second, third;

	ASSERT_EQ(0, netns_enter());
	for (on = 0; on <= IFF_BACKPRESSURE; on += IFF_BACKPRESSURE) {
		flags = IFF_TAP | IFF_MULTI_QUEUE | on;
		first = tun_open(RIG_NAME, flags);
		ASSERT_GE(first, 0);

		second = tun_open(RIG_NAME, flags ^ IFF_BACKPRESSURE);
		ASSERT_GE(second, 0);
		EXPECT_EQ(on, tun_flags(second) & IFF_BACKPRESSURE);
		close(second);

		ASSERT_EQ(0, tun_detach(first));
		third = tun_open(RIG_NAME, flags ^ IFF_BACKPRESSURE);
		ASSERT_GE(third, 0);
		EXPECT_EQ(on, tun_flags(third) & IFF_BACKPRESSURE);
		close(third);
		close(first);
	}
}

TEST_F(flag, covers_each_queue_separately)
{
	int flags = IFF_TAP | IFF_MULTI_QUEUE;
	struct queue *q = self->rig.q;
	int i, j;

	rig_setup(_metadata, &self->rig, flags | IFF_BACKPRESSURE, READER_READ,
		  RING);
	rig_add_queue(_metadata, &self->rig, flags, READER_VHOST);
	rig_add_queue(_metadata, &self->rig, flags, READER_EPOLL);

	for (i = 0; i < RIG_QUEUES; i++)
		queue_overfill(_metadata, &q[i], RING, BACKLOG);
	for (i = RIG_QUEUES - 1; i >= 0; i--) {
		ASSERT_TRUE(queue_drain(&q[i]));
		for (j = 0; j < i; j++)
			EXPECT_EQ(BACKLOG, queue_backlog(&q[j]));
	}
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

FIXTURE(reader) {
	struct rig rig;
};

FIXTURE_VARIANT(reader) {
	int flags;
	enum reader_kind kind;
};

FIXTURE_VARIANT_ADD(reader, tun_read) { BP_TUN, READER_READ };
FIXTURE_VARIANT_ADD(reader, tun_epoll) { BP_TUN, READER_EPOLL };
FIXTURE_VARIANT_ADD(reader, tun_vhost) { BP_TUN, READER_VHOST };
FIXTURE_VARIANT_ADD(reader, tap_read) { BP_TAP, READER_READ };
FIXTURE_VARIANT_ADD(reader, tap_epoll) { BP_TAP, READER_EPOLL };
FIXTURE_VARIANT_ADD(reader, tap_vhost) { BP_TAP | IFF_VNET_HDR, READER_VHOST };

FIXTURE_SETUP(reader)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, variant->flags, variant->kind, RING);
}

FIXTURE_TEARDOWN(reader)
{
	rig_teardown(&self->rig);
}

TEST_F_TIMEOUT(reader, wakes_the_queue_by_half_a_ring, LONG_TEST)
{
	const int sizes[] = { 1, 2, 3, 31, 32, 33, 64, 128, 129, 500 };
	struct queue *q = self->rig.q;
	int i, size;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		size = sizes[i];
		ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, size));
		queue_overfill(_metadata, q, size, size + 5);

		ASSERT_TRUE(queue_read(q, (size + 1) / 2));
		ASSERT_TRUE(eventually(queue_backlog(q) < size + 5))
			TH_LOG("ring %d", size);
		ASSERT_TRUE(queue_drain(q))
			TH_LOG("ring %d", size);
		ASSERT_EQ(0, reader_stop(&q->rx));
	}
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

FIXTURE(tap) {
	struct rig rig;
};

FIXTURE_SETUP(tap)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP, READER_READ, RING);
}

FIXTURE_TEARDOWN(tap)
{
	rig_teardown(&self->rig);
}

TEST_F(tap, any_qdisc_holds_the_backlog)
{
	const char * const kinds[] = { "pfifo_fast", "fq_codel" };
	struct queue *q = self->rig.q;
	int i;

	/* One packet each: pfifo_fast is as short as the ring, and CoDel would
	 * drop from a standing queue.
	 */
	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, kinds[i],
				       RIG_LIMIT));
		queue_overfill(_metadata, q, RING, 1);
		ASSERT_TRUE(queue_drain(q));
	}
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F(tap, full_qdisc_does_the_dropping)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "pfifo", BACKLOG));
	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_EQ(-ENOBUFS, sender_send(&q->tx));
	EXPECT_EQ(1, qdisc_drops(self->rig.ifindex, TC_H_ROOT));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(tap, paused_reader_gives_the_sender_eagain)
{
	struct queue *q = self->rig.q;
	int err;

	ASSERT_EQ(0, queue_set_sender(q, SENDER_UDP));
	ASSERT_EQ(0, sender_setopt(&q->tx, SOL_SOCKET, SO_SNDBUF, 16384));
	do {
		err = sender_send(&q->tx);
	} while (!err && q->tx.seq < 1000);

	ASSERT_EQ(-EAGAIN, err);
	EXPECT_GT(q->tx.seq, RING);
	EXPECT_TRUE(queue_drain(q));
	EXPECT_EQ(0, sender_send(&q->tx));
}

TEST_F(tap, gso_segments_stay_in_order)
{
	struct queue *q = self->rig.q;
	int i;

	ASSERT_EQ(0, queue_set_sender(q, SENDER_UDP));
	for (i = 0; i < 3; i++)
		ASSERT_EQ(0, queue_send_gso(q, 3 * RING + 1));
	EXPECT_TRUE(queue_drain(q));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F(tap, guest_without_buffers_loses_nothing)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	queue_overfill(_metadata, q, RING, BACKLOG);

	/* vhost-net empties the ring into its cache, once. */
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(queue_backlog(q) == BACKLOG - RING));
	ASSERT_EQ(RING, sender_burst(&q->tx, RING));
	EXPECT_EQ(BACKLOG, queue_backlog(q));

	EXPECT_TRUE(queue_drain(q));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F(tap, noqueue_drops)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(RING, sender_burst(&q->tx, RING));

	/* A stopped queue would give ENETDOWN, and outlast one read. */
	EXPECT_EQ(-ENOBUFS, sender_send(&q->tx));
	EXPECT_EQ(1, link_tx_dropped(self->rig.ifindex));
	ASSERT_TRUE(queue_read(q, 1));
	EXPECT_EQ(0, sender_send(&q->tx));
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(tap, ring_of_size_zero_drops)
{
	struct queue *q = self->rig.q;
	int kind;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 0));
	for (kind = READER_READ; kind <= READER_VHOST; kind++) {
		ASSERT_EQ(0, queue_set_reader(q, kind));
		ASSERT_EQ(0, reader_start(&q->rx));
		expect_tail_drop(_metadata, q, 0, BACKLOG);
		EXPECT_EQ(-ETIMEDOUT, reader_recv(&q->rx, &q->rx.last, 1));
	}
}

/* The tap is only the macvtap's lower device here. */
TEST_F(tap, macvtap_still_drops)
{
	struct ifreq ifr = { .ifr_flags = BP_TAP | IFF_NO_PI };
	int ifindex, fd, kind, i;
	unsigned int features;
	struct reader rx;

	ASSERT_EQ(0, netns_mount_sysfs());
	ifindex = macvtap_create("macvtap0", self->rig.ifindex, RING);
	ASSERT_GT(ifindex, 0);
	ASSERT_EQ(0, link_up(ifindex));
	fd = macvtap_open("macvtap0");
	ASSERT_GE(fd, 0);

	ASSERT_EQ(0, ioctl(fd, TUNGETFEATURES, &features));
	EXPECT_EQ(0, features & IFF_BACKPRESSURE);
	EXPECT_EQ(-EINVAL, sys_ret(ioctl(fd, TUNSETIFF, &ifr)));

	for (kind = READER_READ; kind <= READER_VHOST; kind++) {
		ASSERT_EQ(0, reader_open(&rx, kind, fd));
		for (i = 0; i < RING + BACKLOG; i++)
			ASSERT_EQ(0, pkt_inject(self->rig.q->fd, kind, i));
		EXPECT_EQ(RING, reader_expect(&rx, kind, 0, RING));
		EXPECT_TRUE(ring_empty(fd));
		ASSERT_EQ(0, pkt_inject(self->rig.q->fd, kind, i));
		EXPECT_EQ(1, reader_expect(&rx, kind, i, 1));
		reader_close(&rx);
	}

	/* vhost-net gives its cache back to a macvtap as well. */
	ASSERT_EQ(0, reader_open(&rx, READER_VHOST, fd));
	for (i = 0; i < RING; i++)
		ASSERT_EQ(0, pkt_inject(self->rig.q->fd, 0, i));
	ASSERT_EQ(1, reader_expect(&rx, 0, 0, 1));
	reader_close(&rx);
	ASSERT_EQ(0, reader_open(&rx, READER_READ, fd));
	EXPECT_EQ(RING - 1, reader_expect(&rx, 0, 1, RING - 1));
	close(fd);
}

TEST_HARNESS_MAIN
