// SPDX-License-Identifier: GPL-2.0
/* What a ring would have carried, auto-limit must not make a qdisc drop. */
#include <sys/param.h>

#include "controls.h"
#include "netns_fd.h"
#include "rig.h"

#define RING	1000
#define BURST	800
#define STREAMS	8

#define LIMIT()	queue_stat(RIG_NAME, 0, "limit")

static void limit_setup(struct __test_metadata *_metadata, struct rig *rig,
			int flags, const char *qdisc)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, rig, flags, READER_EPOLL, RING);
	if (ethtool_find(RIG_NAME, ETH_SS_PRIV_FLAGS, "auto-limit") < 0)
		SKIP(return, "tun has no private flag auto-limit");
	ASSERT_EQ(0, qdisc_set(rig->ifindex, TC_H_ROOT, qdisc, RIG_LIMIT));
	ASSERT_EQ(0, priv_flag_set(RIG_NAME, "auto-limit", true));
}

FIXTURE(burst) {
	struct rig rig;
};

FIXTURE_VARIANT(burst) {
	const char *qdisc;
};

FIXTURE_VARIANT_ADD(burst, fq) { "fq" };
FIXTURE_VARIANT_ADD(burst, sfq) { "sfq" };
FIXTURE_VARIANT_ADD(burst, pfifo_fast) { "pfifo_fast" };

FIXTURE_SETUP(burst)
{
	limit_setup(_metadata, &self->rig, BP_TAP, variant->qdisc);
}

FIXTURE_TEARDOWN(burst)
{
	rig_teardown(&self->rig);
}

/* Most of it comes before the reader does, and the rest while that is slow. */
static void expect_burst(struct __test_metadata *_metadata, struct queue *q)
{
	int drops = qdisc_drops(q->tx.ifindex, TC_H_ROOT);
	int i;

	q->next = q->tx.seq;
	sender_burst(&q->tx, BURST);
	usleep(50000);
	for (i = 0; i < (RING - BURST) / 4; i++) {
		ASSERT_TRUE(queue_read(q, 1));
		usleep(4000);
		sender_burst(&q->tx, 4);
	}
	EXPECT_EQ(0, queue_backlog(q));
	ASSERT_EQ(drops, qdisc_drops(q->tx.ifindex, TC_H_ROOT));
	EXPECT_TRUE(queue_read(q, RING - i));
}

TEST_F_TIMEOUT(burst, reaches_a_late_reader, LONG_TEST)
{
	expect_burst(_metadata, self->rig.q);
}

TEST_F_TIMEOUT(burst, follows_a_flood, LONG_TEST)
{
	struct queue *q = self->rig.q;
	struct pkt pkt;

	sender_burst(&q->tx, 2 * RING);
	while (LIMIT() > RING / 10) {
		ASSERT_EQ(0, reader_recv(&q->rx, &pkt, STALL_MS));
		sender_burst(&q->tx, 2);
		usleep(1000);
	}
	while (!reader_recv(&q->rx, &pkt, 100) || queue_backlog(q))
		;
	ASSERT_TRUE(eventually(LIMIT() == RING));
	expect_burst(_metadata, q);
}

/* TCP through fq_codel and a slow relay, to a tun in another namespace. */
FIXTURE(tcp) {
	struct rig rig;
	int far;
	int listener;
};

FIXTURE_SETUP(tcp)
{
	struct sockaddr_in addr = {
		AF_INET, htons(PKT_PORT), { inet_addr(PKT_PEER) }
	};
	int ifindex;

	ASSERT_EQ(0, netns_enter());
	self->far = tun_open("far0", IFF_TUN);
	ASSERT_GE(self->far, 0);
	ifindex = if_nametoindex("far0");
	ASSERT_EQ(0, link_up(ifindex));
	ASSERT_EQ(0, link_add_addr(ifindex, PKT_PEER));
	self->listener = socket(AF_INET, SOCK_STREAM, 0);
	ASSERT_EQ(0, bind(self->listener, (void *)&addr, sizeof(addr)));
	ASSERT_EQ(0, listen(self->listener, STREAMS));

	limit_setup(_metadata, &self->rig, BP_TUN, "fq_codel");

	/* A pause of the test must not cause retransmits, which do not use ECN.
	 * The second setting needs Linux 6.11.
	 */
	ASSERT_EQ(0, write_file("/proc/sys/net/ipv4/tcp_early_retrans", "0"));
	write_file("/proc/sys/net/ipv4/tcp_rto_min_us", "10000000");
}

FIXTURE_TEARDOWN(tcp)
{
	rig_teardown(&self->rig);
	close(self->far);
}

static void forward(struct __test_metadata *_metadata, int from, int to)
{
	char packet[2048];
	int len;

	if (ring_empty(from))
		return;
	len = read(from, packet, sizeof(packet));
	ASSERT_EQ(len, write(to, packet, len));
}

static int moved(ssize_t ret)
{
	return ret < 0 ? 0 : ret;
}

/* Send @bytes on each stream, and relay until they have arrived. */
static void transfer(struct __test_metadata *_metadata, struct rig *rig,
		     int far, int listener, int bytes)
{
	struct sockaddr_in addr = {
		AF_INET, htons(PKT_PORT), { inet_addr(PKT_PEER) }
	};
	int tx[STREAMS], rx[STREAMS], sent[STREAMS] = {};
	int near = rig->q->fd, i, got = 0;
	static char buf[1 << 16];

	ASSERT_EQ(0, link_add_addr(rig->ifindex, PKT_LOCAL));
	for (i = 0; i < STREAMS; i++) {
		tx[i] = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
		ASSERT_EQ(-1, connect(tx[i], (void *)&addr, sizeof(addr)));
		ASSERT_EQ(EINPROGRESS, errno);
		ASSERT_TRUE(eventually((forward(_metadata, near, far),
					forward(_metadata, far, near),
					!ring_empty(listener))));
		rx[i] = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
	}

	for (i = 0; got < STREAMS * bytes; i = (i + 1) % STREAMS) {
		int len = MIN(bytes - sent[i], sizeof(buf));

		sent[i] += moved(send(tx[i], buf, len, 0));
		got += moved(recv(rx[i], buf, sizeof(buf), 0));
		forward(_metadata, near, far);
		forward(_metadata, far, near);
		usleep(500);
	}
}

TEST_F_TIMEOUT(tcp, loses_nothing_if_it_fits_the_ring, LONG_TEST)
{
	transfer(_metadata, &self->rig, self->far, self->listener,
		 BURST / STREAMS * 1400);
	EXPECT_EQ(0, qdisc_drops(self->rig.ifindex, TC_H_ROOT));
}

/* This queue stands, so CoDel acts on it. */
TEST_F_TIMEOUT(tcp, loses_nothing_with_ecn, LONG_TEST)
{
	ASSERT_EQ(0, write_file("/proc/sys/net/ipv4/tcp_ecn", "1"));
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, RING / 10));
	transfer(_metadata, &self->rig, self->far, self->listener,
		 2 * RING / STREAMS * 1400);
	EXPECT_EQ(0, qdisc_drops(self->rig.ifindex, TC_H_ROOT));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_HARNESS_MAIN
