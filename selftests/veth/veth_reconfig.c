// SPDX-License-Identifier: GPL-2.0
/* Change a veth pair while a flood keeps its queues stopped. Packets may be
 * lost, but no queue may stall and no charge may stay behind.
 */
#include "pair.h"

#include "kselftest_harness.h"

#define PACKET_USECS	100
#define ROUNDS		3

FIXTURE(load) {
	struct pair p;
};

FIXTURE_VARIANT(load) {
	int tx_queues, rx_queues;
	bool mq;
};

FIXTURE_VARIANT_ADD(load, mq) { 2, 2, true };
FIXTURE_VARIANT_ADD(load, more_tx) { 3, 2 };
FIXTURE_VARIANT_ADD(load, more_rx) { 2, 3 };

static int add_qdisc(struct pair *p, const FIXTURE_VARIANT(load) * variant)
{
	if (variant->mq)
		return qdisc_set_mq(p->tx.ifindex, variant->tx_queues,
				    QDISC_LIMIT / 2);
	return qdisc_set(p->tx.ifindex, TC_H_ROOT, "fq_codel", QDISC_LIMIT);
}

/* Make a change, and see traffic go on. */
#define CHANGE(call) do {					\
	ASSERT_EQ(0, call);					\
	ASSERT_TRUE(pair_flows(&self->p, 100));			\
} while (0)

/* A queue that stalled keeps its backlog when the flood ends. */
static void expect_drains(struct __test_metadata *_metadata, struct pair *p,
			  int queues)
{
	flood_stop(p);
	EXPECT_TRUE(pair_drains(p));
	while (queues--) {
		/* A kernel without BQL has no such file. */
		EXPECT_TRUE(eventually(txq_inflight(p, queues) <= 0));
		EXPECT_EQ(0, txq_read(p, queues, "tx_timeout"));
	}
}

FIXTURE_SETUP(load)
{
	struct pair *p = &self->p;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, pair_open(p, "veth0", variant->tx_queues,
			       variant->rx_queues));
	/* Have BQL stop the queues, if the kernel has it, and no full ring. */
	for (int i = 0; i < variant->tx_queues; i++)
		txq_set_limit(p, i, "max", RING_SIZE / 2);
	ASSERT_EQ(0, add_qdisc(p, variant));
	ASSERT_EQ(0, flood_start(p, PACKET_USECS));
	ASSERT_TRUE(eventually(qdisc_qlen(p->tx.ifindex, TC_H_ROOT) > 0));
}

FIXTURE_TEARDOWN(load)
{
	pair_close(&self->p);
}

/* The ring holds a mix of packets that were charged and that were not. */
TEST_F(load, qdisc_comes_and_goes)
{
	struct pair *p = &self->p;

	for (int i = 0; i < ROUNDS; i++) {
		CHANGE(qdisc_set(p->tx.ifindex, TC_H_ROOT, "pfifo", 100));
		CHANGE(qdisc_set(p->tx.ifindex, TC_H_ROOT, "noqueue", 0));
		CHANGE(add_qdisc(p, variant));
	}
	expect_drains(_metadata, p, variant->tx_queues);
}

TEST_F(load, gro_toggles)
{
	struct pair *p = &self->p;

	for (int i = 0; i < ROUNDS; i++) {
		CHANGE(end_offload(&p->rx, ETHTOOL_SGRO, false));
		CHANGE(end_offload(&p->rx, ETHTOOL_SGRO, true));
	}
	expect_drains(_metadata, p, variant->tx_queues);
}

/* First with GRO, which keeps the rings, and then without. */
TEST_F(load, xdp_toggles)
{
	struct pair *p = &self->p;

	/* XDP wants a ring for each of the sender's queues. */
	CHANGE(set_channels(&p->tx, 2));
	for (int i = 0; i < ROUNDS; i++) {
		CHANGE(xdp_slow_down(p->rx.ifindex, 0));
		CHANGE(link_set_xdp(p->rx.ifindex, -1));
		CHANGE(end_offload(&p->rx, ETHTOOL_SGRO, false));
	}
	expect_drains(_metadata, p, 2);
}

TEST_F(load, sender_changes_channels)
{
	struct pair *p = &self->p;

	for (int i = 0; i < ROUNDS; i++) {
		CHANGE(set_channels(&p->tx, 1));
		CHANGE(set_channels(&p->tx, variant->tx_queues));
	}
	expect_drains(_metadata, p, variant->tx_queues);
}

TEST_F(load, receiver_changes_channels)
{
	struct pair *p = &self->p;

	for (int i = 0; i < ROUNDS; i++) {
		CHANGE(set_channels(&p->rx, 1));
		CHANGE(set_channels(&p->rx, variant->rx_queues));
	}
	expect_drains(_metadata, p, variant->tx_queues);
}

TEST_F(load, either_end_goes_down)
{
	struct pair *p = &self->p;

	for (int i = 0; i < ROUNDS; i++) {
		CHANGE(link_down(p->rx.ifindex) ?: link_up(p->rx.ifindex));
		CHANGE(link_down(p->tx.ifindex) ?: link_up(p->tx.ifindex));
	}
	expect_drains(_metadata, p, variant->tx_queues);
}

/* A packet that is not freed stays charged to the socket that sent it. */
TEST_F(load, peer_is_deleted)
{
	struct pair *p = &self->p;
	int unsent = -1;

	ASSERT_EQ(0, link_delete(p->rx.ifindex));
	EXPECT_EQ(0, if_nametoindex(p->tx.name));
	flood_stop(p);
	EXPECT_TRUE(eventually(!ioctl(p->sender.fd, SIOCOUTQ, &unsent) &&
			       !unsent));
}

TEST_HARNESS_MAIN
