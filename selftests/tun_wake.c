// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE, a stopped queue is woken in time, whatever happens to
 * its ring, and no wake costs a packet.
 */
#include "fixture_mq.h"
#include "fixture_tap.h"

FIXTURE(phase) {
	struct rig rig;
};

FIXTURE_VARIANT(phase) {
	int flags;
	enum reader_kind reader;
};

FIXTURE_VARIANT_ADD(phase, tun_read) { BP_TUN, READER_READ };
FIXTURE_VARIANT_ADD(phase, tap_epoll) { BP_TAP, READER_EPOLL };
FIXTURE_VARIANT_ADD(phase, tap_vhost) { BP_TAP | IFF_VNET_HDR, READER_VHOST };

FIXTURE_SETUP(phase)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, variant->flags, variant->reader, RING);
}

FIXTURE_TEARDOWN(phase)
{
	rig_teardown(&self->rig);
}

static int gcd(int a, int b)
{
	return b ? gcd(b, a % b) : a;
}

/* The reader looks for a stop once per half ring. Stop the queue at each point
 * of that cycle: bursts of a length coprime to it start at every one. A debug
 * kernel under emulation gets through only some of a long ring's in time.
 */
static void sweep(struct __test_metadata *_metadata, struct queue *q, int size)
{
	long long end = now_ms() + 15000;
	int half = size / 2 ?: 1;
	int burst = size + 1;
	int i, backlog;

	while (gcd(burst, half) != 1)
		burst++;

	ASSERT_EQ(0, link_set_txqlen(q->tx.ifindex, size));
	for (i = 0; i < half && now_ms() < end; i++) {
		ASSERT_EQ(burst, sender_burst(&q->tx, burst));
		backlog = queue_backlog(q);
		ASSERT_GE(backlog, burst - size);

		ASSERT_TRUE(queue_read(q, half));
		ASSERT_TRUE(eventually(queue_backlog(q) < backlog))
			TH_LOG("ring %d, burst %d: no wake in time", size, i);
		ASSERT_TRUE(queue_drain(q))
			TH_LOG("ring %d, burst %d", size, i);
		ASSERT_EQ(0, reader_stop(&q->rx));
	}
}

TEST_F_TIMEOUT(phase, finite_backlog_drains, LONG_TEST)
{
	const int sizes[] = { 1, 2, 3, 31, 32, 33, 64, 128, 129, 500 };
	int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		sweep(_metadata, self->rig.q, sizes[i]);
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

/* The barrier cannot be seen from here, but the check that needs it can. */
TEST_F(tap, reader_does_not_check_for_each_packet)
{
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 64));
	queue_overfill(_metadata, self->q, 64, BACKLOG);
	ASSERT_TRUE(queue_read(self->q, 31));
	EXPECT_EQ(BACKLOG, queue_backlog(self->q));
}

TEST_F(tap, ring_is_read_while_the_link_is_down)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, link_down(self->ifindex));
	ASSERT_TRUE(queue_read(self->q, RING - 1));
	ASSERT_EQ(0, link_up(self->ifindex));

	/* The core has discarded the backlog. */
	queue_overfill(_metadata, self->q, RING - 1, BACKLOG);
	ASSERT_TRUE(queue_read(self->q, 1));
	self->q->next += BACKLOG;
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, noqueue_replaces_the_qdisc_of_a_stopped_queue)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_TRUE(queue_read(self->q, RING));
	self->q->next += BACKLOG;

	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	EXPECT_EQ(-ENOBUFS, sender_send(&self->q->tx));
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(tap, grown_ring_takes_the_backlog_at_once)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 1000));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, RING, 1000);
	EXPECT_TRUE(eventually(queue_backlog(self->q) == 0));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* A resize wakes the queue and then deactivates the qdisc for a moment. This
 * backlog is too long for one softirq, and ksoftirqd, which has to finish it,
 * cannot run on this CPU before that moment. Only a lockless qdisc gives up.
 */
TEST_F(tap, wake_survives_deactivation_of_the_qdisc)
{
	struct sched_param param = { .sched_priority = 1 };
	cpu_set_t cpus;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 1000));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo_fast", 0));
	queue_overfill(_metadata, self->q, 1000, 1000);

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &param));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 2000));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, 1000, 2000);
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(mq, file_reattaches_to_a_slot_that_was_stopped)
{
	struct queue *q = self->q;

	ASSERT_EQ(RING, sender_burst(&q[2].tx, RING));
	ASSERT_EQ(0, tun_detach(q[0].fd));
	ASSERT_EQ(0, tun_attach(q[0].fd));

	ASSERT_EQ(0, follow(&q[0], 2));
	queue_overfill(_metadata, &q[0], RING, BACKLOG);
	EXPECT_TRUE(queue_drain(&q[0]));
	EXPECT_TRUE(queue_drain(&q[2]));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* The file last counted towards half of a much larger ring. */
TEST_F(mq, ring_shrinks_while_detached)
{
	struct queue *q = &self->q[2];

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 200));
	ASSERT_EQ(0, tun_detach(q->fd));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	ASSERT_EQ(0, tun_attach(q->fd));

	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

/* A wake would move a packet from the backlog to a ring that is full. */
TEST_F(mq, detached_file_does_not_wake_its_old_slot)
{
	struct queue *q = self->q;

	detach_with_entries(_metadata, &q[0]);
	ASSERT_EQ(0, follow(&q[2], 0));
	queue_overfill(_metadata, &q[2], RING, BACKLOG);

	ASSERT_TRUE(queue_drain(&q[0]));
	EXPECT_EQ(BACKLOG, queue_backlog(&q[2]));
	EXPECT_TRUE(queue_drain(&q[2]));
}

#define FLOWS	32

static void send_flows(struct __test_metadata *_metadata, struct sender *tx)
{
	for (tx->stream = 0; tx->stream < FLOWS; tx->stream++)
		ASSERT_EQ(0, sender_send(tx));
}

/* Flows that still named the lost queue would all pile up on queue 0. */
TEST_F(mq, flows_of_a_detached_queue_are_spread)
{
	struct queue *q = self->q;
	int i, none = -1;

	ASSERT_EQ(0, ioctl(q->fd, TUNSETSTEERINGEBPF, &none));
	for (i = 0; i < FLOWS; i++)
		ASSERT_EQ(0, pkt_inject(q[2].fd, i, 0));
	send_flows(_metadata, &q->tx);
	ASSERT_EQ(FLOWS - RING, queue_backlog(&q[2]));

	ASSERT_EQ(0, tun_detach(q[2].fd));
	send_flows(_metadata, &q->tx);
	EXPECT_FALSE(ring_empty(q[0].fd));
	EXPECT_FALSE(ring_empty(q[1].fd));
}

TEST_HARNESS_MAIN
